//! Whether a program is set up to use Venia, and what stands in the way.

use std::collections::BTreeSet;
use std::path::Path;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::document::{Document, strings};
use crate::find::{Listed, Survey, is_venia, survey};
use crate::setup::TIMEOUT_SECONDS;
use crate::{Finding, FindingCode, OWN_NAME, Places, Reach, Server, Source, claude, disk};

const CODEX_DEFAULT_SECONDS: u32 = 300;
const CLAUDE_HTTP_DEFAULT_SECONDS: u32 = 60;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Diagnosis {
    /// Whether the program has left its settings on this machine.
    pub installed: bool,
    pub registered: bool,
    /// The agent that the entry names in its `mcp AGENT` arguments.
    pub agent: Option<String>,
    pub findings: Vec<Finding>,
}

type Faults = Vec<(FindingCode, String)>;

/// Judges the program as it would behave in `places.folder`. One that is not installed has no findings.
pub fn diagnose(source: Source, places: &Places, venia_program: &Path) -> Diagnosis {
    let user_file = places.user_file(source);
    let Survey { listed, mut problems } = survey(source, places);
    let has_user_wide = listed.iter().any(|it| it.found.project.is_none());
    if !has_user_wide && !user_file.exists() && !places.own_folder(source).exists() {
        return Diagnosis::default();
    }
    let (ours, others): (Vec<_>, Vec<_>) = listed.iter().partition(|it| is_venia(&it.found.server));
    // A project's entry takes the place of the user-wide one.
    let in_force =
        ours.into_iter().filter(|it| it.found.project.is_none() || it.found.project == places.folder);
    let own = in_force.min_by_key(|it| (it.found.server.name != OWN_NAME, it.found.project.is_none()));

    let mut faults = Faults::new();
    if let Some(own) = own {
        faults.extend(entry_faults(own, venia_program));
        if source == Source::ClaudeCode {
            let settings = claude::Settings::read(places, places.folder.as_deref(), &mut problems);
            faults.extend(claude_faults(own, places, &settings));
        }
    } else if source.can_be_set_up()
        && !problems.iter().any(|problem| problem.file.as_ref() == Some(&user_file))
    {
        faults.push((FindingCode::NotRegistered, user_file.display().to_string()));
    }
    let direct = others.iter().map(|it| &it.found.server).filter(|server| server.enabled);
    let direct: BTreeSet<_> = direct.map(|server| server.name.escape_debug().to_string()).collect();
    if !direct.is_empty() {
        faults.push((FindingCode::SkipsGate, Vec::from_iter(direct).join(", ")));
    }
    let unreadable: BTreeSet<_> = problems.iter().map(ToString::to_string).collect();
    let faults = unreadable.into_iter().map(|problem| (FindingCode::Unreadable, problem)).chain(faults);
    Diagnosis {
        installed: true,
        registered: own.is_some(),
        agent: own.and_then(|own| agent(&own.found.server)),
        findings: faults.map(|(code, detail)| Finding { source, code, detail }).collect(),
    }
}

fn agent(server: &Server) -> Option<String> {
    let Reach::Program { args, .. } = &server.reach else { return None };
    args.windows(2).find(|pair| pair[0] == "mcp").map(|pair| pair[1].clone())
}

fn entry_faults(Listed { found, entry, .. }: &Listed, venia_program: &Path) -> Faults {
    let (server, file) = (&found.server, found.file.display().to_string());
    let mut faults = Faults::new();
    if let Reach::Program { command, .. } = &server.reach
        && !command.contains("${")
    {
        match which::which(command) {
            Err(_) => faults.push((FindingCode::ProgramGone, command.clone())),
            Ok(program) if is_other_copy(&program, venia_program) => {
                faults.push((FindingCode::OtherProgram, program.display().to_string()));
            }
            Ok(_) => {}
        }
    }
    if !server.enabled {
        faults.push((FindingCode::Disabled, file.clone()));
    }
    let default_timeout = match (found.source, &server.reach) {
        (Source::Codex, _) => Some(CODEX_DEFAULT_SECONDS),
        (Source::ClaudeCode, Reach::Service { .. }) => Some(CLAUDE_HTTP_DEFAULT_SECONDS),
        _ => None,
    };
    let timeout = server.timeout_seconds.or(default_timeout).filter(|_| found.source.waits_an_hour());
    if let Some(seconds) = timeout.filter(|seconds| *seconds < TIMEOUT_SECONDS) {
        faults.push((FindingCode::ShortTimeout, seconds.to_string()));
    }
    if found.source == Source::Codex && entry["default_tools_approval_mode"] != "approve" {
        faults.push((FindingCode::AsksTwice, file));
    }
    faults
}

/// A wrapper such as `cmd` is not a copy of Venia.
fn is_other_copy(program: &Path, ours: &Path) -> bool {
    program.file_stem() == ours.file_stem() && disk::resolve(program) != disk::resolve(ours)
}

fn claude_faults(Listed { found, .. }: &Listed, places: &Places, settings: &claude::Settings) -> Faults {
    let (name, file) = (&found.server.name, found.file.display().to_string());
    let covers_all = |kind| settings.tools_under(kind, name).iter().any(|tool| tool == "*");
    let state = Document::read(&places.user_file(found.source)).map(|it| it.value).unwrap_or_default();
    let switched_off = &claude::project_state(&state, places.folder.as_deref())["disabledMcpServers"];
    let is_off_here = covers_all("deny") || strings(switched_off).any(|listed| listed == name);
    let faults = [
        (found.server.enabled && is_off_here).then(|| (FindingCode::Disabled, file.clone())),
        (!covers_all("allow") || covers_all("ask")).then_some((FindingCode::AsksTwice, file)),
        settings.has_idle_blocking_hook().then(|| (FindingCode::BlockIdle, "disableAllHooks".to_owned())),
    ];
    faults.into_iter().flatten().collect()
}
