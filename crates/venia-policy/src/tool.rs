//! Judging a tool by its definition.

use serde_json::Value;

use crate::verbs::named_effect;
use crate::vocabulary::{
    ACCESS, ACTIONS, CHANGE_VERBS, DESTRUCTIVE_VERBS, FILES, PATHS, PROGRAMS, QUERY_LANGUAGES, READ_VERBS,
    REPORTS, RUN_VERBS, SAVING,
};
use crate::words::words;
use crate::{Effect, Secret, secrets};

/// What a tool does at worst, worked out once so that judging each call stays cheap.
#[derive(Clone, Debug)]
pub struct ToolJudgement {
    pub effect: Effect,
    pub secret: Secret,
    /// Parameters whose schema says that they hold an address.
    pub(crate) address_parameters: Vec<String>,
    /// Parameters whose description says that something is saved there.
    pub(crate) output_parameters: Vec<String>,
    /// For such a tool a `filename` is what it reads; for any other, where its output goes.
    pub(crate) handles_files: bool,
    /// The tool declares that it reaches nothing outside its own store.
    pub(crate) closed_world: bool,
}

/// Judges an MCP tool definition. A tool is a read only on positive evidence with no sign to the
/// contrary, so a malformed definition is a write.
pub fn judge_tool(definition: &Value) -> ToolJudgement {
    let tool = Tool::new(definition);
    let effect = tool.effect();
    ToolJudgement {
        effect,
        secret: if secrets::is_revealing_tool(tool.name) { Secret::Reveals } else { Secret::None },
        address_parameters: tool.parameters_that(Parameter::holds_address),
        output_parameters: tool.parameters_that(Parameter::receives_output),
        handles_files: FILES.occur_in(tool.name),
        closed_world: tool.hint("openWorldHint") == Some(false),
    }
}

struct Tool<'a> {
    name: &'a str,
    description: &'a str,
    annotations: &'a Value,
    parameters: Vec<Parameter<'a>>,
}

impl<'a> Tool<'a> {
    fn new(definition: &'a Value) -> Self {
        let mut parameters = Vec::new();
        collect_parameters(&definition["inputSchema"], &mut parameters);
        Self {
            name: definition["name"].as_str().unwrap_or_default(),
            description: description(definition),
            annotations: &definition["annotations"],
            parameters,
        }
    }

    fn effect(&self) -> Effect {
        let named = named_effect(self.name);
        let offered = self.parameters.iter().filter_map(Parameter::worst_action).max();
        let read_only = self.hint("readOnlyHint");
        let claims_to_read = read_only == Some(true);
        let claims_to_destroy = self.hint("destructiveHint") == Some(true);
        let runs_programs = self.takes_program() && !claims_to_read;
        let worst = named.max(offered);

        let destroys = worst == Some(Effect::Destructive)
            || (claims_to_destroy && !claims_to_read)
            || (runs_programs && self.exists_to_run());
        let may_change = worst == Some(Effect::Write)
            || read_only == Some(false)
            || claims_to_destroy
            || runs_programs
            || ACCESS.phrase_in(self.name)
            || self.is_described_as_change();

        if destroys {
            Effect::Destructive
        } else if !may_change && (claims_to_read || self.is_named_as_read()) {
            Effect::Read
        } else {
            Effect::Write
        }
    }

    fn hint(&self, name: &str) -> Option<bool> {
        self.annotations[name].as_bool()
    }

    /// A read word further into a name may be the object of a verb we do not know (`shuffle_list`), so
    /// there the description has to agree.
    fn is_named_as_read(&self) -> bool {
        let leads = words(self.name).next().is_some_and(|word| READ_VERBS.has(word));
        let follows = words(self.name).any(|word| READ_VERBS.has(word)) || REPORTS.end(self.name);
        leads || (follows && READ_VERBS.has_noun(self.opening_word()))
    }

    fn is_described_as_change(&self) -> bool {
        CHANGE_VERBS.has_noun(self.opening_word()) || DESTRUCTIVE_VERBS.has_noun(self.opening_word())
    }

    /// Descriptions open with their verb, whose third person is spelled like a plural.
    fn opening_word(&self) -> &str {
        words(self.description).next().unwrap_or_default()
    }

    fn takes_program(&self) -> bool {
        let speaks_query_language = QUERY_LANGUAGES.occur_in(self.name)
            || QUERY_LANGUAGES.occur_in(self.description)
            || words(self.name).last().is_some_and(|word| word.eq_ignore_ascii_case("query"));
        self.parameters.iter().any(|parameter| parameter.holds_program(speaks_query_language))
    }

    /// Tells `run_script` and `query` from tools that take a program in passing, as `create_snippet` does.
    fn exists_to_run(&self) -> bool {
        named_effect(self.name).is_none()
            || words(self.name).any(|word| RUN_VERBS.has(word))
            || QUERY_LANGUAGES.occur_in(self.name)
    }

    fn parameters_that(&self, test: impl Fn(&Parameter<'a>) -> bool) -> Vec<String> {
        self.parameters
            .iter()
            .filter(|parameter| test(parameter))
            .map(|found| found.name.to_owned())
            .collect()
    }
}

struct Parameter<'a> {
    name: &'a str,
    schema: &'a Value,
}

impl Parameter<'_> {
    /// The worst of the choices, if this parameter picks what the tool does.
    fn worst_action(&self) -> Option<Effect> {
        if ACTIONS.end(self.name) { worst_choice(self.schema) } else { None }
    }

    fn holds_program(&self, speaks_query_language: bool) -> bool {
        let is_query = self.name.eq_ignore_ascii_case("query")
            && (speaks_query_language || QUERY_LANGUAGES.occur_in(description(self.schema)));
        is_query || PROGRAMS.has_noun(self.name) || QUERY_LANGUAGES.occur_in(self.name)
    }

    fn holds_address(&self) -> bool {
        let format = self.schema["format"].as_str().or(self.schema["items"]["format"].as_str());
        matches!(format, Some("uri" | "url" | "iri" | "hostname" | "idn-hostname" | "ipv4" | "ipv6"))
    }

    fn receives_output(&self) -> bool {
        PATHS.occur_in(self.name) && SAVING.occur_in(description(self.schema))
    }
}

fn description(described: &Value) -> &str {
    described["description"].as_str().unwrap_or_default()
}

/// Finds parameters at any depth, whichever schema keywords they sit under.
fn collect_parameters<'a>(schema: &'a Value, found: &mut Vec<Parameter<'a>>) {
    match schema {
        Value::Array(schemas) => schemas.iter().for_each(|schema| collect_parameters(schema, found)),
        Value::Object(keywords) => {
            let properties = schema["properties"].as_object().into_iter().flatten();
            found.extend(properties.map(|(name, schema)| Parameter { name, schema }));
            keywords.values().for_each(|schema| collect_parameters(schema, found));
        }
        _ => {}
    }
}

fn worst_choice(schema: &Value) -> Option<Effect> {
    match schema {
        Value::String(choice) => named_effect(choice),
        Value::Array(choices) => choices.iter().filter_map(worst_choice).max(),
        Value::Object(_) => {
            let keywords = ["enum", "const", "default", "anyOf", "oneOf", "items"];
            keywords.into_iter().filter_map(|keyword| worst_choice(&schema[keyword])).max()
        }
        _ => None,
    }
}
