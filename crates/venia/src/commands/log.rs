//! `venia log`.

use anyhow::Result;
use venia_store::Logged;

use crate::client::{Client, escaped};
use crate::terminal::{Output, local_time, table, word};

const PAGE: usize = 1000;

pub async fn run(limit: Option<usize>, agent: Option<String>, client: &Client, output: Output) -> Result<()> {
    let agent = agent.map(|agent| format!("&agent={}", escaped(&agent))).unwrap_or_default();
    let mut lines: Vec<Logged> = Vec::new();
    loop {
        let wanted = limit.map_or(PAGE, |limit| PAGE.min(limit - lines.len()));
        let before = lines.last().map(|line| format!("&before={}", line.id)).unwrap_or_default();
        let page: Vec<Logged> =
            client.get(&format!("/api/activity?limit={wanted}{agent}{before}")).await?.read()?;
        let is_last = page.len() < PAGE;
        lines.extend(page);
        if is_last {
            break;
        }
    }
    lines.reverse();
    output.say(&lines, &if output.json { String::new() } else { describe(&lines) })
}

fn describe(lines: &[Logged]) -> String {
    let row = |line: &Logged| {
        [
            local_time(line.at),
            line.agent.clone(),
            line.connector.clone(),
            line.tool.clone(),
            format!("{} ({})", line.verdict, line.reason),
            line.card
                .zip(line.card_state)
                .map(|(id, state)| format!("{id} {}", word(state)))
                .unwrap_or_default(),
            word(line.outcome),
            line.size.map(|size| size.to_string()).unwrap_or_default(),
        ]
    };
    let headings = ["WHEN", "AGENT", "SENT TO", "TOOL", "VERDICT", "CARD", "OUTCOME", "BYTES"];
    table(headings, lines.iter().map(row), "No calls yet.")
}
