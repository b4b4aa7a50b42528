//! Every server that the other programs list, in every scope.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::document::{Document, at, path, strings};
use crate::entry::{Origin, read_list};
use crate::places::Location;
use crate::{OWN_NAME, Places, Problem, Reach, Server, Source, Warning, WarningCode, claude, disk};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Findings {
    pub servers: Vec<Found>,
    pub problems: Vec<Problem>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Found {
    pub source: Source,
    pub file: PathBuf,
    /// The only project that has this server, unless it is user-wide.
    pub project: Option<PathBuf>,
    pub server: Server,
}

/// Leaves out Venia's own entries. A bad entry or file becomes a problem, and hides nothing else.
pub fn find(places: &Places) -> Findings {
    let mut findings = Findings::default();
    for source in Source::ALL {
        let Survey { listed, problems } = survey(source, places);
        findings.servers.extend(listed.into_iter().map(|it| it.found).filter(|it| !is_venia(&it.server)));
        findings.problems.extend(problems);
    }
    findings
}

/// All that one program lists, Venia included.
#[derive(Default)]
pub(crate) struct Survey {
    pub listed: Vec<Listed>,
    pub problems: Vec<Problem>,
}

pub(crate) struct Listed {
    pub found: Found,
    /// The keys that lead to the entry in its file.
    pub path: Vec<String>,
    pub entry: Value,
}

pub(crate) fn survey(source: Source, places: &Places) -> Survey {
    let mut survey = Survey::default();
    let mut claude_state = Value::Null;
    let mut seen = HashSet::new();
    // In the home folder, a project's file is the user-wide one.
    for location in places.locations(source).into_iter().filter(|it| seen.insert(disk::resolve(&it.file))) {
        match Document::read(&location.file) {
            Ok(document) => {
                survey.add_file(source, places, &location, &document, &claude_state);
                if source == Source::ClaudeCode {
                    claude_state = document.value;
                }
            }
            Err(problem) => survey.problems.push(problem),
        }
    }
    let mut seen = HashSet::new();
    survey.problems.retain(|problem| seen.insert(problem.to_string()));
    survey
}

impl Survey {
    fn add_file(
        &mut self,
        source: Source,
        places: &Places,
        location: &Location,
        document: &Document,
        state: &Value,
    ) {
        let is_shared = location.project.is_some();
        for (list, project) in lists(source, location, &document.value) {
            let project = project.as_deref();
            let origin = Origin {
                source: Some(source),
                home: Some(&places.home),
                project: project.or(places.folder.as_deref()),
            };
            let servers = read_list(document, &list, origin);
            let settings = (source == Source::ClaudeCode && !servers.is_empty())
                .then(|| claude::Settings::read(places, project, &mut self.problems));
            for server in servers {
                let Ok(mut server) =
                    server.map_err(|problem| self.problems.push(problem.in_file(&location.file)))
                else {
                    continue;
                };
                if let Some(settings) = &settings {
                    let state =
                        claude::project_state(if is_shared { state } else { &document.value }, project);
                    settings.restrict(&mut server, state, is_shared);
                    if project.is_none() && claude::is_off_in_a_project(&document.value, &server.name) {
                        server.warnings.push(Warning::new(WarningCode::OffInAProject, "disabledMcpServers"));
                    }
                }
                if source == Source::Gemini {
                    server.enabled &= gemini_allows(&document.value, &server.name);
                }
                let path = [list.as_slice(), &path([&server.name])].concat();
                let entry = at(&document.value, &path).cloned().unwrap_or_default();
                let found = Found {
                    source,
                    file: location.file.clone(),
                    project: project.map(Path::to_owned),
                    server,
                };
                self.listed.push(Listed { found, path, entry });
            }
        }
    }
}

/// Where a file keeps lists of servers, and the project that each is for.
fn lists(source: Source, location: &Location, settings: &Value) -> Vec<(Vec<String>, Option<PathBuf>)> {
    let list = match source {
        Source::VsCode if location.file.ends_with("settings.json") => path(["mcp", "servers"]),
        Source::VsCode if location.file.ends_with("mcp-config.json") => path(["mcpServers"]),
        _ => path([source.servers_key()]),
    };
    let has_local_scope = source == Source::ClaudeCode && location.project.is_none();
    let projects = settings["projects"].as_object().filter(|_| has_local_scope).into_iter().flatten();
    let local =
        projects.map(|(project, _)| (path(["projects", project, "mcpServers"]), Some(project.into())));
    [(list, location.project.clone())].into_iter().chain(local).collect()
}

fn gemini_allows(settings: &Value, name: &str) -> bool {
    let lists = |key| strings(&settings["mcp"][key]).any(|listed| listed == name);
    !lists("excluded") && (!settings["mcp"]["allowed"].is_array() || lists("allowed"))
}

/// By its name, or by what it runs, directly or through a wrapper such as `cmd /c`.
pub(crate) fn is_venia(server: &Server) -> bool {
    let is_our_program = |word: &str| crate::regex!(r"(?i)(?:^|[/\\])venia(?:\.exe)?$").is_match(word);
    let runs_venia = match &server.reach {
        Reach::Program { command, args, .. } => {
            is_our_program(command)
                || args.windows(2).any(|pair| is_our_program(&pair[0]) && pair[1] == "mcp")
                || args.iter().any(|line| crate::regex!(r"(?:^|[/\\\s])venia mcp ").is_match(line))
        }
        Reach::Service { .. } => false,
    };
    runs_venia || server.name.eq_ignore_ascii_case(OWN_NAME)
}
