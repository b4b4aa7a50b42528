//! `venia setup`.

use std::io::IsTerminal;

use anyhow::Result;
use clap::Args;
use hyper::Method;
use serde_json::json;
use venia_hosts::Source;
use venia_server::api::{SetupReport, SetupWish};

use super::spelled;
use crate::client::Client;
use crate::terminal::{Output, agrees, print, visible};

#[derive(Args)]
pub struct Setup {
    #[arg(value_parser = ["claude", "codex", "cursor", "vscode"])]
    program: String,
    /// The agent that it connects as, made if missing [default: the program's name]
    #[arg(long)]
    agent: Option<String>,
    /// Also move its own servers into Venia, so that their calls pass the gate
    #[arg(long = "move")]
    move_servers: bool,
    /// Also stop it from calling its account connectors directly
    #[arg(long)]
    block_direct: bool,
    /// Put back all that setup changed
    #[arg(long, conflicts_with_all = ["agent", "move_servers", "block_direct"])]
    undo: bool,
    /// Make the change without asking
    #[arg(long, short)]
    yes: bool,
}

pub async fn run(setup: Setup, client: &Client, output: Output) -> Result<()> {
    let program: Source = spelled(&setup.program)?;
    let Setup { agent, move_servers, block_direct, undo, yes, .. } = setup;
    let path = format!("/api/clients/{}/{}", program.id(), if undo { "undo" } else { "setup" });
    let send = async |wish: &SetupWish| {
        let body = if undo { json!({"apply": wish.apply}) } else { json!(wish) };
        client.change(Method::POST, &path, &body).await?.read::<SetupReport>()
    };
    let mut wish =
        SetupWish { agent, move_servers, block_direct, folder: Some(std::env::current_dir()?), apply: yes };
    let mut report = send(&wish).await?;
    if yes || output.json || !std::io::stdin().is_terminal() {
        return output.say(&report, &format!("{}{}", changes(&report), outcome(program, &report)));
    }

    if !undo {
        let own = visible(&report.movable.join(", "));
        let question = format!("{program} calls these itself, past the gate: {own}. Move them into Venia?");
        wish.move_servers = wish.move_servers || (!own.is_empty() && agrees(&question)?);
        let question = format!(
            "Stop {program} from calling its account connectors directly? Venia can still borrow them."
        );
        wish.block_direct = wish.block_direct
            || (matches!(program, Source::ClaudeCode | Source::Codex) && agrees(&question)?);
        report = send(&wish).await?;
    }
    print(&changes(&report))?;
    if !agrees("Make this change?")? {
        return print("Nothing was changed.");
    }
    print(&outcome(program, &send(&SetupWish { apply: true, ..wish }).await?))
}

fn changes(report: &SetupReport) -> String {
    report
        .changes
        .iter()
        .flat_map(|change| change.diff.lines().chain([""]))
        .map(|line| visible(line) + "\n")
        .collect()
}

fn outcome(program: Source, report: &SetupReport) -> String {
    let mut lines: Vec<String> =
        report.left.iter().map(|left| format!("{} stays in {program}: {}.", left.name, left.why)).collect();
    lines.extend(
        (!report.moved.is_empty()).then(|| format!("Moved into Venia: {}.", report.moved.join(", "))),
    );
    lines.extend(report.projects.iter().map(|project| {
        format!("Made the project {project}. A connector added later reaches its folder with `venia connector set NAME --projects {project}`.")
    }));
    lines.push(match (&report.agent, report.applied) {
        (_, false) => "Nothing was changed. Add --yes to make this change.".into(),
        (None, true) => format!("{program} is as it was. Restart it."),
        (Some(agent), true) => format!("Restart {program}: it now connects as the agent {agent}. Give it connectors with `venia grant {agent} NAME`."),
    });
    lines.join("\n")
}
