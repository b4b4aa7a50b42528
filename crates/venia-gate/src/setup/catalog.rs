//! Compares the tools that a connector lists with those on record.

use std::collections::BTreeMap;

use venia_mcp::Json;
use venia_store::{Digest, ToolRecord, digest, now};

use super::Connector;

/// The records that must change. `is_granted` says whether anything yet rests on the old definitions.
pub(super) fn differences(connector: &Connector, definitions: &[Json], is_granted: bool) -> Vec<ToolRecord> {
    let listed = by_name(connector, definitions);
    let dropped = connector.tools().filter(|tool| !listed.contains_key(&*tool.name));
    let mut changed: Vec<_> =
        dropped.map(|tool| ToolRecord { listed: false, ..tool.record.clone() }).collect();
    for (name, (definition, fingerprint)) in listed {
        let definition = definition.as_str();
        changed.push(match connector.known_tool(&name).map(|tool| &tool.record) {
            Some(known) if known.fingerprint == fingerprint && known.listed => continue,
            Some(known) => {
                let trusted = known.trusted_definition.as_ref().unwrap_or(&known.definition);
                let is_trusted = fingerprint_of(trusted) == Some(fingerprint);
                let is_relied_on = is_granted || known.corrected_effect.is_some();
                ToolRecord {
                    definition: definition.into(),
                    fingerprint,
                    trusted_definition: (is_relied_on && !is_trusted).then(|| trusted.clone()),
                    listed: true,
                    ..known.clone()
                }
            }
            None => ToolRecord {
                name,
                definition: definition.into(),
                fingerprint,
                trusted_definition: None,
                is_new: is_granted,
                listed: true,
                enabled: true,
                corrected_effect: None,
                first_seen_at: now(),
            },
        });
    }
    changed
}

/// A definition that cannot be read one way only is left out, and so are two that differ under one name.
fn by_name<'a>(connector: &Connector, definitions: &'a [Json]) -> BTreeMap<String, (&'a Json, Digest)> {
    let mut listed = BTreeMap::new();
    let mut ambiguous = Vec::new();
    for definition in definitions {
        let (name, fingerprint) = match identify(definition) {
            Ok(identity) => identity,
            Err(problem) => {
                let start = format!("{definition:.100}");
                tracing::warn!("a tool of {:?} is left out: {problem}. It begins {start:?}", connector.name);
                continue;
            }
        };
        if listed
            .insert(name.clone(), (definition, fingerprint))
            .is_some_and(|(_, other)| other != fingerprint)
        {
            tracing::warn!("{:?} lists different tools under the name {name:?}", connector.name);
            ambiguous.push(name);
        }
    }
    for name in ambiguous {
        listed.remove(&name);
    }
    listed
}

/// The fingerprint is of the meaning: spacing and the order of keys do not count.
fn identify(definition: &Json) -> Result<(String, Digest), String> {
    let value = definition.to_value().map_err(|problem| problem.to_string())?;
    let name = value["name"].as_str().filter(|name| (1..=512).contains(&name.len()) && !name.contains('\0'));
    Ok((name.ok_or("it has no usable name")?.into(), digest(value.to_string())))
}

fn fingerprint_of(definition: &str) -> Option<Digest> {
    Some(identify(&Json::parse(definition).ok()?).ok()?.1)
}
