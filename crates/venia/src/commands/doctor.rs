//! `venia doctor`: what is wrong with each connector and client, and how to mend it.

use anyhow::{Result, ensure};
use serde::Serialize;
use venia_connectors::{FaultKind, State};
use venia_hosts::{FindingCode, Places};
use venia_server::api::{AgentView, CLIENTS, ClientView, ConnectorView};

use crate::client::Client;
use crate::home::Home;
use crate::terminal::{Output, count};

#[derive(Serialize)]
struct Check {
    subject: String,
    ok: bool,
    finding: String,
    remedy: Option<String>,
}

impl Check {
    fn fine(subject: &str, finding: impl Into<String>) -> Self {
        Self { subject: subject.into(), ok: true, finding: finding.into(), remedy: None }
    }

    fn wrong(subject: &str, finding: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { subject: subject.into(), ok: false, finding: finding.into(), remedy: Some(remedy.into()) }
    }
}

/// Works with no server too, since that may be the very problem.
pub async fn run(home: &Home, output: Output) -> Result<()> {
    let (mut checks, mut agents) = (Vec::new(), None);
    match Client::new(home) {
        Ok(client) => {
            checks.push(Check::fine("Venia", "It is running."));
            checks.extend(
                client
                    .get("/api/connectors?probe=true")
                    .await?
                    .read::<Vec<ConnectorView>>()?
                    .iter()
                    .map(connector),
            );
            agents = Some(client.get("/api/agents").await?.read::<Vec<AgentView>>()?);
        }
        Err(_) => checks.push(Check::wrong("Venia", "It is not running.", "Start it with `venia`.")),
    }
    let (places, venia) = (Places::from_env(std::env::current_dir().ok()), std::env::current_exe()?);
    let clients = CLIENTS.map(|program| ClientView::of(program, &places, &venia));
    checks.extend(clients.into_iter().filter(|it| it.installed).flat_map(|it| client(it, agents.as_deref())));

    let line = |check: &Check| {
        let mark = match (check.ok, &check.remedy) {
            (true, None) => "✓",
            (true, Some(_advice)) => "·",
            (false, _) => "✗",
        };
        let remedy = check.remedy.as_ref().map(|remedy| format!("\n    {remedy}")).unwrap_or_default();
        format!("{} {}: {}{remedy}", mark, check.subject, check.finding.replace('\n', "\n    "))
    };
    output.say(&checks, &checks.iter().map(line).collect::<Vec<_>>().join("\n"))?;
    let problems = checks.iter().filter(|check| !check.ok).count();
    ensure!(problems == 0, "found {}", count(problems, "problem"));
    Ok(())
}

fn connector(connector: &ConnectorView) -> Check {
    let name = &connector.name;
    let command = |verb: &str| format!("`venia connector {verb} {name}`");
    let Some(fault) = &connector.health.failure else {
        return match connector.health.state {
            State::Off => Check::fine(name, "It is switched off."),
            State::Starting => Check::fine(name, "It is starting."),
            _ if connector.sign_in.as_ref().is_some_and(|it| it.wants_more) => Check::wrong(
                name,
                "The service asks for more access.",
                format!("Run {}.", command("sign-in")),
            ),
            _ if connector.changed_count > 0 => {
                let finding = format!("{} changed or appeared.", count(connector.changed_count, "tool"));
                Check::wrong(name, finding, format!("Look at the difference with {}.", command("show")))
            }
            _ => Check::fine(name, format!("It is ready, with {}.", count(connector.tool_count, "tool"))),
        };
    };
    let remedy = match fault.code {
        FaultKind::SignIn => format!("Run {}.", command("sign-in")),
        FaultKind::Unauthorized | FaultKind::MissingVariable => {
            format!("Give it its key with `venia connector key {name} KEY`.")
        }
        FaultKind::HostSignIn | FaultKind::Unsupported => {
            "Mend it in that program, then run `venia borrow --check`.".into()
        }
        FaultKind::NotFound => {
            format!("Install it, or add it again by its whole path; then run {}.", command("reconnect"))
        }
        FaultKind::Locked => "Start Venia with the master key that it had before.".into(),
        FaultKind::Storage => "Make room on the disk, or check the database.".into(),
        FaultKind::Unreachable | FaultKind::Timeout => {
            format!("Check that it is up and within reach, then run {}.", command("reconnect"))
        }
        FaultKind::Exited | FaultKind::Protocol => {
            format!("Compare its settings with its README, then run {}.", command("reconnect"))
        }
    };
    Check::wrong(name, &fault.detail, remedy)
}

fn client(client: ClientView, agents: Option<&[AgentView]>) -> Vec<Check> {
    let subject = &client.program.to_string();
    // Not using Venia in a program is a choice, and no fault.
    let finding = |code, problem, remedy| Check {
        ok: !client.registered && code != FindingCode::Unreadable,
        ..Check::wrong(subject, problem, remedy)
    };
    let mut checks: Vec<Check> =
        client.findings.into_iter().map(|it| finding(it.code, it.problem, it.remedy)).collect();
    if let Some((name, agents)) = client.agent.zip(agents) {
        let setup = format!("Run `venia setup {}`.", client.program.id());
        checks.push(match agents.iter().find(|agent| agent.name == name) {
            None => {
                Check::wrong(subject, format!("It connects as {name}, and there is no such agent."), setup)
            }
            Some(agent) if agent.connectors.is_empty() => Check {
                ok: true,
                ..Check::wrong(
                    subject,
                    format!("It connects as {name}, which has no connectors yet."),
                    format!("Run `venia grant {name} NAME`."),
                )
            },
            Some(agent) => Check::fine(
                subject,
                format!("It connects as {name}, with {}.", count(agent.tool_count, "tool")),
            ),
        });
    }
    checks
}
