//! What is printed to and asked of the person at the terminal.

pub mod card;
mod visible;

use std::io::Write;

use anyhow::{Context, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};
use unicode_width::UnicodeWidthStr;
use venia_server::api::ApiError;
use venia_store::Millis;

pub use self::visible::visible;
use crate::client::Answer;
use crate::home::OWNER_TOKEN;

/// All output goes through here, so that no text from outside can steer the terminal.
#[derive(Clone, Copy)]
pub struct Output {
    pub json: bool,
}

impl Output {
    /// Prints the server's answer as it is, or as `describe` words it.
    pub fn show<T: DeserializeOwned>(
        self,
        answer: &Answer,
        describe: impl FnOnce(T) -> String,
    ) -> Result<()> {
        if self.json {
            print_json(&String::from_utf8_lossy(&answer.0))
        } else {
            print(&describe(answer.read()?))
        }
    }

    pub fn say(self, value: &impl Serialize, text: &str) -> Result<()> {
        if self.json { print_json(&serde_json::to_string(value)?) } else { print(text) }
    }

    pub fn failure(self, error: &anyhow::Error) {
        let message = format!("{error:#}");
        if self.json {
            let code = error.downcast_ref::<ApiError>().map(|error| error.code);
            eprintln!("{}", visible::inert_json(&json!({"code": code, "message": message}).to_string()));
        } else {
            warn(&message);
        }
    }
}

pub fn print(text: &str) -> Result<()> {
    Ok(writeln!(std::io::stdout(), "{}", visible::inert_lines(text))?)
}

fn print_json(json: &str) -> Result<()> {
    Ok(writeln!(std::io::stdout(), "{}", visible::inert_json(json))?)
}

pub fn passphrase(prompt: &str) -> Result<String> {
    let needed =
        || format!("only the owner can do this: it takes the passphrase, at a terminal, or {OWNER_TOKEN}");
    rpassword::prompt_password(prompt).ok().with_context(needed)
}

/// Typed without being shown.
pub fn secret(prompt: &str) -> Result<String> {
    rpassword::prompt_password(prompt).context("cannot read from the terminal")
}

pub fn agrees(question: &str) -> Result<bool> {
    print!("{question} [y/N] ");
    std::io::stdout().flush()?;
    Ok(is_yes(&std::io::stdin().lines().next().transpose()?.unwrap_or_default()))
}

pub fn is_yes(answer: &str) -> bool {
    matches!(answer.trim().to_lowercase().as_str(), "y" | "yes")
}

/// Standard input, for code that waits on other things too.
pub fn typed_lines() -> UnboundedReceiver<String> {
    let (lines, receiver) = unbounded_channel();
    std::thread::spawn(move || {
        std::io::stdin().lines().map_while(Result::ok).try_for_each(|line| lines.send(line))
    });
    receiver
}

pub fn warn(text: &str) {
    eprintln!("venia: {}", visible::inert_lines(text));
}

/// Rows in aligned columns under `headings`, or `when_empty`.
pub fn table<const N: usize>(
    headings: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
    when_empty: &str,
) -> String {
    let rows = [headings.map(String::from)].into_iter().chain(rows);
    let rows: Vec<[String; N]> = rows.map(|row| row.map(|cell| visible(&cell))).collect();
    if rows.len() == 1 {
        return when_empty.into();
    }
    let widths: [usize; N] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].width()).max().unwrap_or(0));
    let line = |row: &[String; N]| {
        let cells = row
            .iter()
            .zip(widths)
            .map(|(cell, width)| format!("{cell}{}", " ".repeat(width - cell.width() + 2)));
        cells.collect::<String>().trim_end().to_owned()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}

pub fn local_time(at: Millis) -> String {
    let time = jiff::ZonedDateTime::new(
        jiff::Timestamp::from_millisecond(at).unwrap_or_default(),
        jiff::tz::TimeZone::system(),
    );
    time.strftime("%Y-%m-%d %H:%M:%S").to_string()
}

pub fn time_left(until: Millis) -> String {
    let seconds = (until - venia_store::now()).max(0) / 1000;
    format!("{}:{:02}", seconds / 60, seconds % 60)
}

/// A value of one of the API's enums, as the API spells it.
pub fn word(value: impl Serialize) -> String {
    json!(value).as_str().unwrap_or_default().replace('_', " ")
}

pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
