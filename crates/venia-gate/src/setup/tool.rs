//! A tool, and what Venia makes of it.

use std::sync::{Arc, OnceLock};

use serde_json::Value;
use venia_policy::{CallJudgement, Effect, Secret, ToolJudgement, judge_call, judge_tool};
use venia_store::{Digest, ToolRecord};

pub struct Tool {
    pub record: ToolRecord,
    pub(crate) name: Arc<str>,
    /// Worked out on first use: of a large catalog, most tools are never called.
    reading: OnceLock<Reading>,
}

struct Reading {
    title: Option<String>,
    description: Option<String>,
    judgement: ToolJudgement,
}

fn parse(definition: &str) -> Value {
    serde_json::from_str(definition).unwrap_or_default()
}

impl Tool {
    pub(super) fn new(record: ToolRecord) -> Self {
        Self { name: record.name.as_str().into(), record, reading: OnceLock::new() }
    }

    /// Stands for a request that is not a tool call, so that it passes the gate like one.
    pub(crate) fn standing_for(method: &str, title: &str, effect: Effect) -> Arc<Self> {
        let name = if effect == Effect::Read { "read" } else { "create" };
        Arc::new(Self::new(ToolRecord {
            name: method.into(),
            definition: serde_json::json!({"name": name, "title": title}).to_string().into(),
            fingerprint: Digest::default(),
            trusted_definition: None,
            is_new: false,
            listed: true,
            enabled: true,
            corrected_effect: Some(effect),
            first_seen_at: 0,
        }))
    }

    fn reading(&self) -> &Reading {
        self.reading.get_or_init(|| {
            let definition = parse(&self.record.definition);
            let mut judgement = judge_tool(&definition);
            // A tool cannot talk itself down: until a change is accepted, the worse reading holds.
            if let Some(trusted) = self.record.trusted_definition.as_deref().map(|it| judge_tool(&parse(it)))
            {
                judgement.effect = judgement.effect.max(trusted.effect);
                judgement.secret = judgement.secret.max(trusted.secret);
            }
            let text = |value: &Value| value.as_str().map(String::from);
            let title = text(&definition["title"]).or_else(|| text(&definition["annotations"]["title"]));
            Reading { title, description: text(&definition["description"]), judgement }
        })
    }

    pub fn title(&self) -> Option<&str> {
        self.reading().title.as_deref()
    }

    pub fn description(&self) -> Option<&str> {
        self.reading().description.as_deref()
    }

    /// Its definition differs from the one that the owner trusted.
    pub fn has_changed(&self) -> bool {
        self.record.trusted_definition.is_some()
    }

    /// The effect before the owner's correction.
    pub fn judged_effect(&self) -> Effect {
        self.reading().judgement.effect
    }

    pub fn effect(&self) -> Effect {
        match self.record.corrected_effect {
            Some(corrected) if self.has_changed() => corrected.max(self.judged_effect()),
            Some(corrected) => corrected,
            None => self.judged_effect(),
        }
    }

    pub fn secret(&self) -> Secret {
        self.reading().judgement.secret
    }

    pub(crate) fn judge_call(&self, arguments: &Value) -> CallJudgement {
        judge_call(&self.reading().judgement, self.effect(), arguments)
    }

    /// False only if its schema names all its arguments, and `argument` begins with none of them.
    pub(crate) fn may_take(&self, argument: &str) -> bool {
        let schema = parse(&self.record.definition)["inputSchema"].take();
        let is_named = |name: &String| argument.to_lowercase().starts_with(&name.to_lowercase());
        schema["additionalProperties"] != false
            || schema["properties"].as_object().is_none_or(|it| it.keys().any(is_named))
    }

    /// The first thing that the tool's schema finds wrong with `arguments`. A schema that cannot be
    /// used finds nothing: the connector still has the last word.
    pub(crate) fn objection_to(&self, arguments: &Value) -> Option<String> {
        let validator = jsonschema::validator_for(parse(&self.record.definition).get("inputSchema")?).ok()?;
        let error = validator.validate(arguments).err()?;
        let place = error.instance_path().to_string();
        let place = if place.is_empty() { place } else { format!("at {place}: ") };
        Some(format!("{place}{:.300}", error.to_string()))
    }
}
