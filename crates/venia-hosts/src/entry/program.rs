//! The command line and environment of a server that is a program.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::fields::{Fields, list, text};
use super::{Fault, Origin};
use crate::variables::{HOME, WORKSPACE, normalise, variable};
use crate::{Reach, Warning, WarningCode, disk, regex};

type Environment = BTreeMap<String, String>;

pub(super) fn read(fields: &mut Fields) -> Result<Reach, Fault> {
    // Zed nests the command line, and calls the program "path".
    fields.flatten("command");
    let line = fields.take(&["command", "path"], "text with its quotes closed", |value| match value {
        Value::String(line) if is_one_path(line.trim()) => Some(vec![line.trim().to_owned()]),
        Value::String(line) => split(line),
        other => list(other),
    })?;
    let mut words = line.ok_or(r#"it has neither a "command" nor a "url""#)?.into_iter();
    let mut env = fields.map(&["env", "environment"])?;
    let command = loop {
        let word = words.next().filter(|word| !word.is_empty()).ok_or(r#"its "command" names no program"#)?;
        let Some(assignment) = regex!(r"^([A-Za-z_]\w*)=(.*)$").captures(&word) else { break word };
        env.insert(assignment[1].to_owned(), assignment[2].to_owned());
    };
    let mut args: Vec<_> = words.collect();
    if args.iter().any(|word| ["&&", "||", "|", ";", ">", "<"].contains(&word.as_str())) {
        return Err(r#"its "command" needs a shell; name one program, or run the line with sh -c"#.into());
    }
    let more = fields
        .take(&["args"], "a list of texts", |value| value.as_str().map_or_else(|| list(value), split))?;
    args.extend(more.unwrap_or_default());
    // The other program runs in the project, so that is where a relative folder starts.
    let is_relative = |folder: &str| !regex!(r"^(?:[$~/\\<%]|[A-Za-z]:)").is_match(folder);
    let in_project =
        |folder: String| if is_relative(&folder) { format!("{WORKSPACE}/{folder}") } else { folder };
    let folder = fields.text(&["cwd"])?.map(in_project);
    Ok(Reach::Program { command, args, env, folder })
}

/// Tells `C:\Program Files\server.exe` from `npx -y server`.
fn is_one_path(line: &str) -> bool {
    let Some((first, _)) = line.split_once(char::is_whitespace) else { return !line.starts_with('"') };
    let starts_with_path = first.contains(['/', '\\']) && !first.contains(['"', '\'', '=']);
    let has_arguments = Path::new(first).is_file() || regex!(r"\s(?:-\S|[/.~]|[A-Z]:\\)").is_match(line);
    first.starts_with('<') || (starts_with_path && (!has_arguments || Path::new(line).is_file()))
}

fn split(line: &str) -> Option<Vec<String>> {
    // A backslash before a letter is part of a Windows path, not an escape.
    shlex::split(&regex!(r"\\([\w.])").replace_all(line, r"\\$1"))
}

/// Adds the variables that an entry names instead of giving them. Those that it gives win.
pub(super) fn complete_environment(
    env: &mut Environment,
    fields: &mut Fields,
    origin: Origin,
    warnings: &mut Vec<Warning>,
) -> Result<(), Fault> {
    let passed_on = fields.take(&["env_vars"], "a list of names", |names| {
        names
            .as_array()?
            .iter()
            .map(|name| text(name.get("name").unwrap_or(name)))
            .collect::<Option<Vec<_>>>()
    })?;
    // Codex starts the server whether or not these are set.
    let mut more: Environment =
        passed_on.into_iter().flatten().map(|name| (name.clone(), variable(&format!("{name}:-")))).collect();
    if let Some(file) = fields.text(&["envFile"])? {
        match read_env_file(&file, origin) {
            Some(variables) => more.extend(variables),
            None => warnings.push(Warning::new(WarningCode::EnvFileNotRead, "envFile")),
        }
    }
    more.append(env);
    *env = more;
    Ok(())
}

/// Libraries for this format fill in `$NAME` from our own environment, which must not happen here.
fn read_env_file(file: &str, origin: Origin) -> Option<Environment> {
    let home = origin.home?;
    let file = normalise(file, origin.source, &mut Vec::new()).replace(HOME, home.to_str()?);
    let file = match (file.strip_prefix("~/"), origin.project) {
        (Some(in_home), _) => home.join(in_home),
        (None, Some(project)) => project.join(file.replace(WORKSPACE, project.to_str()?)),
        (None, None) => Some(PathBuf::from(file)).filter(|file| file.is_absolute())?,
    };
    let text = disk::read_text(&file).ok()??;
    let assignment = regex!(
        r#"(?mx) ^[\ \t]*(?:export[\ \t]+)?([\w.-]+)[\ \t]*=[\ \t]*
           (?: "((?:[^"\\]|\\.)*)" | '([^']*)' | ([^\r\n]*?)[\ \t]*(?:[\ \t]\#.*|\r)?$ )"#
    );
    let variables = assignment.captures_iter(&text).map(|found| {
        let escaped = found.get(2).map(|value| value.as_str().replace("\\n", "\n").replace("\\\"", "\""));
        let plain = found.get(3).or(found.get(4)).map_or("", |value| value.as_str());
        (found[1].to_owned(), escaped.unwrap_or_else(|| plain.to_owned()))
    });
    Some(variables.collect())
}
