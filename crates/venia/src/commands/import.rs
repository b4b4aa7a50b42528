//! `venia import` and `venia borrow`: connectors that the person already has elsewhere.

use std::collections::BTreeMap;
use std::io::IsTerminal;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use hyper::Method;
use serde_json::json;
use venia_hosts::Source;
use venia_server::api::{CandidateView, HostView, Imported, Preview};

use super::{in_this_folder, key_and_value, spelled};
use crate::client::Client;
use crate::terminal::{self, Output, table, visible, warn, word};

#[derive(Args)]
pub struct Import {
    /// Which to copy
    #[arg(value_name = "NAME", conflicts_with = "all")]
    names: Vec<String>,
    /// Only show what there is
    #[arg(long, conflicts_with_all = ["names", "all"])]
    list: bool,
    /// Copy all that Venia does not have yet
    #[arg(long)]
    all: bool,
    /// Only from this program: claude, codex, claude_desktop, cursor, vscode, gemini or windsurf
    #[arg(long, value_name = "SOURCE", value_parser = spelled::<Source>)]
    from: Option<Source>,
    /// Read an `mcpServers` block from a file, or `-` for standard input
    #[arg(long, value_name = "FILE", conflicts_with = "from")]
    paste: Option<PathBuf>,
    /// The name for the one connector that is copied
    #[arg(long = "as", value_name = "NAME")]
    rename: Option<String>,
    /// A value that an entry leaves open, such as its key
    #[arg(long, value_name = "KEY=VALUE", value_parser = key_and_value)]
    input: Vec<(String, String)>,
}

pub async fn run(import: Import, client: &Client, output: Output) -> Result<()> {
    let text = import.paste.as_ref().map(|file| match file.to_str() {
        Some("-") => std::io::read_to_string(std::io::stdin()).context("cannot read standard input"),
        _ => std::fs::read_to_string(file).with_context(|| format!("cannot read {}", file.display())),
    });
    let text = text.transpose()?;
    let preview = match &text {
        Some(text) => {
            client
                .change(
                    Method::POST,
                    "/api/imports/preview",
                    &json!({"text": text, "folder": std::env::current_dir()?}),
                )
                .await?
        }
        None => client.get(&in_this_folder("/api/imports")?).await?,
    };
    let Preview { mut candidates, problems } = preview.read()?;
    problems.iter().for_each(|problem| warn(problem));
    candidates.retain(|candidate| import.from.is_none() || candidate.source == import.from);
    let takes_all = import.all || (text.is_some() && import.names.is_empty());
    if import.list || (!takes_all && import.names.is_empty()) {
        return output.say(&candidates, &describe(&candidates));
    }

    let chosen = match takes_all {
        true => candidates.iter().filter(|candidate| !candidate.added || import.rename.is_some()).collect(),
        false => {
            import.names.iter().map(|name| the_one_named(name, &candidates)).collect::<Result<Vec<_>>>()?
        }
    };
    ensure!(
        import.rename.is_none() || chosen.len() == 1,
        "--as names one connector, and there are {}",
        chosen.len()
    );
    let mut choices = Vec::new();
    for candidate in chosen {
        candidate.warnings.iter().for_each(|warning| warn(&format!("{}: {warning}", candidate.name)));
        choices.push(json!({"id": candidate.id, "name": import.rename, "inputs": inputs_for(candidate, &import.input)?}));
    }
    let request = json!({"text": text, "folder": std::env::current_dir()?, "choices": choices});
    let imported: Vec<Imported> = client.change(Method::POST, "/api/imports", &request).await?.read()?;
    let lines = imported.iter().map(|Imported { name, error, .. }| match error {
        None => format!("Added {name}. No agent can use it until `venia grant`."),
        Some(error) => format!("{name} was not added: {error}"),
    });
    output.say(
        &imported,
        &lines.reduce(|all, line| all + "\n" + &line).unwrap_or("There is nothing new to add.".into()),
    )?;
    match imported.into_iter().find_map(|it| Some((it.name, it.error?))) {
        Some((name, error)) if output.json => Err(error).context(format!("{name} was not added")),
        Some(_) => bail!("not all could be added"),
        None => Ok(()),
    }
}

fn the_one_named<'a>(name: &str, candidates: &'a [CandidateView]) -> Result<&'a CandidateView> {
    match candidates.iter().filter(|it| it.name == name || it.id == name).collect::<Vec<_>>()[..] {
        [one] => Ok(one),
        [] => bail!("no other program has {name}: see `venia import --list`"),
        _ => bail!("there is more than one {name}: add --from, or give its id from `venia import --list`"),
    }
}

fn inputs_for(candidate: &CandidateView, given: &[(String, String)]) -> Result<BTreeMap<String, String>> {
    let mut inputs: BTreeMap<_, _> = given.iter().cloned().collect();
    let missing: Vec<&String> = candidate.inputs.iter().filter(|name| !inputs.contains_key(*name)).collect();
    let flags: String = missing.iter().map(|name| format!(" --input '{name}=…'")).collect();
    ensure!(
        missing.is_empty() || std::io::stderr().is_terminal(),
        "{} needs a value: add{flags}",
        candidate.name
    );
    for name in missing {
        inputs
            .insert(name.clone(), terminal::secret(&format!("{} for {}: ", visible(name), candidate.name))?);
    }
    Ok(inputs)
}

fn describe(candidates: &[CandidateView]) -> String {
    let row = |it: &CandidateView| {
        let note = [(it.added, "added"), (!it.enabled, "off"), (!it.inputs.is_empty(), "needs input")];
        let note = note.into_iter().find(|(applies, _)| *applies).map_or("", |(_, note)| note);
        let source = it.source.map(|source| source.to_string()).unwrap_or_default();
        [
            it.id.clone(),
            it.name.clone(),
            source,
            it.project.clone().unwrap_or_default(),
            note.into(),
            it.address.clone(),
        ]
    };
    table(
        ["ID", "NAME", "FROM", "PROJECT", "NOTE", "ADDRESS"],
        candidates.iter().map(row),
        "No other program has any connectors.",
    )
}

pub async fn borrow(checks_again: bool, client: &Client, output: Output) -> Result<()> {
    let mut hosts = if checks_again {
        client.change(Method::POST, "/api/hosts/check", &()).await?
    } else {
        client.get("/api/hosts").await?
    };
    while hosts.read::<Vec<HostView>>()?.iter().any(|host| host.checking) {
        tokio::time::sleep(std::time::Duration::from_millis(100)).await;
        hosts = client.get("/api/hosts").await?;
    }
    output.show(&hosts, |hosts: Vec<HostView>| {
        hosts.into_iter().map(describe_host).collect::<Vec<_>>().join("\n\n")
    })
}

fn describe_host(HostView { host, installed, version, error, connectors, .. }: HostView) -> String {
    let rows = connectors.into_iter().map(|lent| {
        let name = lent.connector.unwrap_or(format!("{} (removed)", lent.name));
        [name, word(lent.state), lent.tool_count.to_string(), lent.remedy.unwrap_or_default()]
    });
    match (installed, error) {
        (false, _) => format!("{host} was not found on this machine."),
        (_, Some(error)) => format!("{host}: {error}"),
        _ => format!(
            "{host} {}\n{}",
            version.unwrap_or_default(),
            table(["CONNECTOR", "STATE", "TOOLS", ""], rows, "It has nothing to lend.")
        ),
    }
}
