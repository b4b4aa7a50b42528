//! `venia cards`, `venia allow` and `venia deny`.

use anyhow::{Context, Result};
use clap::Args;
use hyper::Method;
use serde::Serialize;
use venia_gate::{CardView, Scope, Span};
use venia_policy::Reason;
use venia_server::api::{ApiError, Code};
use venia_store::Id;

use super::spelled;
use crate::client::{Answer, Client};
use crate::terminal::card::{describe, describe_offer};
use crate::terminal::{Output, print};

#[derive(Args)]
pub struct Allow {
    id: Id,
    /// Words for the model
    #[arg(long, value_name = "TEXT")]
    note: Option<String>,
    /// Run the call with these arguments instead
    #[arg(long, value_name = "JSON", group = "more")]
    edit: Option<String>,
    /// Accept that the edited call asks for this new reason
    #[arg(long, value_name = "REASON", requires = "edit", value_parser = spelled::<Reason>)]
    confirm: Option<Reason>,
    /// Also allow this tool, site or connector for 30 minutes in this session
    #[arg(long, value_name = "SCOPE", group = "more", num_args = 0..=1, value_parser = spelled::<Scope>)]
    for_a_while: Option<Option<Scope>>,
    /// Also allow calls to the same destination from now on
    #[arg(long, group = "more")]
    always: bool,
}

#[derive(Args)]
pub struct Deny {
    id: Id,
    /// Words for the model
    #[arg(long, value_name = "TEXT")]
    reason: Option<String>,
    /// Refuse this tool from now on
    #[arg(long)]
    remember: bool,
}

pub async fn show(id: Option<Id>, client: &Client, output: Output) -> Result<()> {
    match id {
        Some(id) => output.show(&fetch(id, client).await?, |view: CardView| describe(&view.card)),
        None => output.show(&client.get("/api/cards").await?, |open: Vec<CardView>| {
            let cards = open.iter().map(|view| describe(&view.card));
            cards.reduce(|all, card| all + "\n\n" + &card).unwrap_or("Nothing is waiting.".into())
        }),
    }
}

pub async fn allow(options: Allow, client: &Client, output: Output) -> Result<()> {
    let view: CardView = fetch(options.id, client).await?.read()?;
    let wanted = options
        .for_a_while
        .map(|scope| (Span::While, scope))
        .or(options.always.then_some((Span::Always, None)));
    let offer = wanted.map(|(span, scope)| {
        let mut offers = view.offers.iter();
        let offer =
            offers.position(|offer| offer.span == span && scope.is_none_or(|scope| scope == offer.scope));
        offer.context("this card does not offer such a rule, because it would not have let the call through")
    });
    let offer = offer.transpose()?;
    let rule =
        offer.zip(view.card.calls.first()).map(|(offer, call)| describe_offer(&view.offers[offer], call));
    let rule = rule.map(|rule| format!("\nAlso allowed: {rule}.")).unwrap_or_default();
    if client.will_ask_for_passphrase() && !output.json {
        print(&format!("{}{rule}", describe(&view.card)))?;
    }
    let answer =
        venia_gate::Allow { note: options.note, offer, arguments: options.edit, confirm: options.confirm };
    let allowed =
        answer_card(options.id, "allow", &answer, client).await.map_err(|error| match new_reason(&error) {
            Some(reason) => error.context(format!("add --confirm {reason} to go ahead")),
            None => error,
        });
    output.show(&allowed?, |view: CardView| format!("{}{rule}", self::allowed(&view)))
}

pub async fn deny(Deny { id, reason, remember }: Deny, client: &Client, output: Output) -> Result<()> {
    let denied = answer_card(id, "deny", &venia_gate::Deny { reason, remember }, client).await?;
    output.show(&denied, |_: CardView| {
        (if remember { "Denied, now and from now on." } else { "Denied." }).into()
    })
}

pub(super) fn allowed(view: &CardView) -> &'static str {
    if view.pending {
        "Allowed. Its client could not wait, so it runs when the agent asks again."
    } else {
        "Allowed."
    }
}

pub(super) async fn fetch(id: Id, client: &Client) -> Result<Answer> {
    client.get(&format!("/api/cards/{id}")).await
}

pub(super) async fn answer_card(
    id: Id,
    verb: &str,
    answer: &impl Serialize,
    client: &Client,
) -> Result<Answer> {
    client.change(Method::POST, &format!("/api/cards/{id}/{verb}"), answer).await
}

/// The reason for which an edited call must be confirmed, if that is what `error` says.
pub(super) fn new_reason(error: &anyhow::Error) -> Option<Reason> {
    let error = error.downcast_ref::<ApiError>().filter(|error| error.code == Code::EditNeedsConfirmation)?;
    error.detail.as_ref()?.parse().ok()
}
