//! The questions that lead from a card to its answer.

use anyhow::{Context, Result};
use venia_gate::{Allow, CardView, Deny, Span};
use venia_mcp::Json;
use venia_store::{CardCall, Id};

use super::keyboard::Keyboard;
use crate::client::Client;
use crate::commands::cards::{allowed, answer_card, new_reason};
use crate::terminal::{card, is_yes, print};

pub enum Choice {
    Allow(Allow),
    Deny(Deny),
    Skip,
}

impl Choice {
    /// Returns what to tell the person.
    pub async fn send(&self, id: Id, client: &Client) -> Result<&'static str> {
        match self {
            Self::Allow(answer) => Ok(allowed(&answer_card(id, "allow", answer, client).await?.read()?)),
            Self::Deny(answer) => answer_card(id, "deny", answer, client).await.map(|_| "Denied."),
            Self::Skip => Ok("Skipped. It can still be answered elsewhere."),
        }
    }
}

/// `turned_down` is the last answer to this card, and why the server did not take it.
pub async fn ask(
    view: &CardView,
    turned_down: Option<(Choice, anyhow::Error)>,
    keyboard: &mut Keyboard,
) -> Result<Choice> {
    keyboard.forget();
    if let Some((choice, error)) = turned_down {
        print(&format!("Not done: {error}"))?;
        if let (Choice::Allow(edit), Some(reason)) = (choice, new_reason(&error))
            && agrees("Allow it all the same?", keyboard).await?
        {
            return Ok(Choice::Allow(Allow { confirm: Some(reason), ..edit }));
        }
    }
    let call = view.card.calls.first().context("the card has no call")?;
    let offers = |span| view.offers.iter().any(|offer| offer.span == span);
    let for_a_while = if offers(Span::While) { "[w] for a while  " } else { "" };
    let always = if offers(Span::Always) { "[l] always  " } else { "" };
    let menu = format!("[a] allow once  {for_a_while}{always}[e] edit  [d] deny  [s] skip, then Enter:");
    loop {
        let choice = match keyboard.ask(&menu).await?.to_lowercase().as_str() {
            "a" => Some(Choice::Allow(Allow::default())),
            "w" if offers(Span::While) => choose_offer(view, call, Span::While, keyboard).await?,
            "l" if offers(Span::Always) => choose_offer(view, call, Span::Always, keyboard).await?,
            "e" => edit(call, keyboard).await?,
            "d" => Some(deny(keyboard).await?),
            "s" => Some(Choice::Skip),
            _ => None,
        };
        if let Some(choice) = choice {
            return Ok(choice);
        }
    }
}

async fn agrees(question: &str, keyboard: &mut Keyboard) -> Result<bool> {
    Ok(is_yes(&keyboard.ask(&format!("{question} [y/N]")).await?))
}

async fn choose_offer(
    view: &CardView,
    call: &CardCall,
    span: Span,
    keyboard: &mut Keyboard,
) -> Result<Option<Choice>> {
    let offers: Vec<_> = view.offers.iter().enumerate().filter(|(_, offer)| offer.span == span).collect();
    for (number, (_, offer)) in (1..).zip(&offers) {
        print(&format!("  [{number}] Allow {}", card::describe_offer(offer, call)))?;
    }
    let number = keyboard.ask("Which? (Enter goes back)").await?.parse::<usize>().ok();
    let chosen = number.and_then(|number| offers.get(number.checked_sub(1)?));
    Ok(chosen.map(|&(offer, _)| Choice::Allow(Allow { offer: Some(offer), ..Allow::default() })))
}

async fn deny(keyboard: &mut Keyboard) -> Result<Choice> {
    let reason = Some(keyboard.ask("Reason for the agent (Enter for none):").await?);
    Ok(Choice::Deny(Deny { reason, remember: agrees("Refuse this tool from now on?", keyboard).await? }))
}

async fn edit(call: &CardCall, keyboard: &mut Keyboard) -> Result<Option<Choice>> {
    let mut arguments = Json::parse(call.arguments())?.to_object()?;
    loop {
        let name = keyboard.ask("Field to change (Enter when done):").await?;
        if name.is_empty() {
            break;
        }
        let Some(value) = arguments.get_mut(&name) else {
            print("There is no such field.")?;
            continue;
        };
        if value.read::<String>().is_ok() {
            *value = Json::of(&keyboard.ask("New text:").await?);
        } else {
            match Json::parse(keyboard.ask("New value, as JSON:").await?) {
                Ok(typed) => *value = typed,
                Err(problem) => print(&format!("That is {problem}"))?,
            }
        }
    }
    let arguments = arguments.to_json().to_string();
    print(&card::fields(&arguments).join("\n"))?;
    let allow = Allow { arguments: Some(arguments), ..Allow::default() };
    Ok(agrees("Allow it with these arguments?", keyboard).await?.then_some(Choice::Allow(allow)))
}
