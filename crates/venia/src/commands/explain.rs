//! `venia explain`: the tables, with no server.

use std::io::{BufRead, BufReader, BufWriter, Read, Write};

use anyhow::{Context, Result, ensure};
use venia_policy::{Facts, decide};

const LONGEST_LINE: usize = 1 << 20;

pub fn run() -> Result<()> {
    let mut input = BufReader::new(std::io::stdin().lock());
    let mut output = BufWriter::new(std::io::stdout().lock());
    let mut line = String::new();
    for number in 1.. {
        line.clear();
        let read = input.by_ref().take(LONGEST_LINE as u64 + 1).read_line(&mut line);
        if read.with_context(|| format!("line {number} is not UTF-8 text"))? == 0 {
            break;
        }
        if let Some(facts) = facts_in(&line).with_context(|| format!("line {number}"))? {
            writeln!(output, "{}", serde_json::to_string(&decide(&facts))?)?;
        }
        // A program may wait for this verdict before it sends more.
        if input.buffer().is_empty() {
            output.flush()?;
        }
    }
    Ok(output.flush()?)
}

fn facts_in(line: &str) -> Result<Option<Facts>> {
    ensure!(line.len() <= LONGEST_LINE, "a line is at most 1 MiB long");
    let line = line.trim_start_matches('\u{FEFF}').trim();
    if line.is_empty() {
        return Ok(None);
    }
    ensure!(line.starts_with('{'), "expected a JSON object of facts, such as {{\"effect\": \"write\"}}");
    Ok(Some(serde_json::from_str(line)?))
}
