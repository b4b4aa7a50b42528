//! Expands `${VAR}`, `${VAR:-default}` and `${workspaceFolder}`. Settings are stored as they were typed.

use std::collections::BTreeMap;
use std::path::Path;

use venia_store::{Program, Service};

use crate::{Fault, FaultKind};

/// Fails with the name of a variable that is not set.
fn expand(text: &str, folder: Option<&Path>) -> Result<String, String> {
    let (mut expanded, mut rest) = (String::new(), text);
    while let Some((before, (inside, after))) =
        rest.split_once("${").and_then(|(before, it)| Some((before, it.split_once('}')?)))
    {
        let (name, default) =
            inside.split_once(":-").map_or((inside, None), |(name, default)| (name, Some(default)));
        let value = match name {
            "workspaceFolder" => {
                folder.map(Path::to_path_buf).or_else(std::env::home_dir).map(|it| it.display().to_string())
            }
            _ if name.starts_with("VENIA_") => None,
            _ => std::env::var(name).ok().filter(|value| !value.is_empty() || default.is_none()),
        };
        expanded.extend([before, value.as_deref().or(default).ok_or(name)?]);
        rest = after;
    }
    Ok(expanded + rest)
}

fn required(text: &str, folder: Option<&Path>) -> Result<String, Fault> {
    let unset =
        |name| format!("the variable {name} is not set where Venia runs: set it there, or change the key");
    expand(text, folder).map_err(|name| FaultKind::MissingVariable.because(unset(name)))
}

fn all_required(
    values: &BTreeMap<String, String>,
    folder: Option<&Path>,
) -> Result<BTreeMap<String, String>, Fault> {
    values.iter().map(|(name, value)| Ok((name.clone(), required(value, folder)?))).collect()
}

pub(crate) fn in_service(service: &Service, root: Option<&Path>) -> Result<Service, Fault> {
    let client_secret = service.client_secret.as_deref().map(|secret| required(secret, root)).transpose()?;
    Ok(Service {
        url: required(&service.url, root)?,
        headers: all_required(&service.headers, root)?,
        client_secret,
        ..service.clone()
    })
}

pub(crate) fn in_program(program: &Program, root: Option<&Path>) -> Result<Program, Fault> {
    let folder = std::path::PathBuf::from(required(&program.folder.to_string_lossy(), root)?);
    let here = Some(root.unwrap_or(&folder));
    // What we cannot expand in an argument is meant for the program: a script's own variable, perhaps.
    let argument = |arg: &String| expand(arg, here).unwrap_or_else(|_| arg.clone());
    let (command, env) = (required(&program.command, here)?, all_required(&program.env, here)?);
    Ok(Program { command, args: program.args.iter().map(argument).collect(), env, folder })
}
