//! `venia watch`: answers cards in a terminal, one at a time, as they come.

mod dialogue;
mod keyboard;

use std::collections::HashSet;
use std::io::IsTerminal;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use bytes::Bytes;
use http_body_util::BodyExt;
use hyper::body::Incoming;
use serde::Deserialize;
use venia_gate::CardView;
use venia_mcp::sse::Events;
use venia_store::{CardState, Id};

use self::keyboard::{EndOfInput, Keyboard};
use crate::client::{Answer, Client};
use crate::terminal::{Output, card, print, word};

/// After a card ends by itself, an answer meant for it must not land on the next.
const TIME_TO_NOTICE: Duration = Duration::from_secs(1);

pub async fn run(client: &Client, output: Output) -> Result<()> {
    let mut feed = Feed { body: client.stream("/api/events").await?, events: Events::new(usize::MAX / 2) };
    if output.json {
        loop {
            output.show(&Answer(feed.next().await?), |_: serde_json::Value| String::new())?;
        }
    }
    ensure!(
        std::io::stdin().is_terminal(),
        "`venia watch` needs a terminal; with --json it prints events instead"
    );
    client.proof().await?;
    print("Watching for cards. Ctrl-D leaves.")?;
    match answer_cards(client, &mut feed, &mut Keyboard::listen()).await {
        Err(error) if error.is::<EndOfInput>() => Ok(()),
        ended => ended,
    }
}

async fn answer_cards(client: &Client, feed: &mut Feed, keyboard: &mut Keyboard) -> Result<()> {
    let mut seen = HashSet::new();
    loop {
        let open: Vec<CardView> = client.get("/api/cards").await?.read()?;
        let Some(view) = open.iter().find(|view| seen.insert(view.card.id)) else {
            tokio::select! {
                opened = feed.card_where(|card| card.state == CardState::Open) => opened.map(drop)?,
                error = keyboard.ignore_all() => return Err(error),
            }
            continue;
        };
        print(&format!("\n{}", card::describe(&view.card)))?;
        let is_over = |card: &Brief| card.id == view.card.id && card.state != CardState::Open;
        let mut problem = None;
        loop {
            let answer = tokio::select! {
                answer = dialogue::ask(view, problem.take(), keyboard) => answer?,
                ended = feed.card_where(is_over) => {
                    print(&format!("\nThis card has ended: {}.", word(ended?.state)))?;
                    tokio::time::sleep(TIME_TO_NOTICE).await;
                    break;
                }
            };
            match answer.send(view.card.id, client).await {
                Ok(done) => break print(done)?,
                Err(error) => problem = Some((answer, error)),
            }
        }
    }
}

struct Feed {
    body: Incoming,
    events: Events,
}

#[derive(Deserialize)]
struct Brief {
    id: Id,
    state: CardState,
}

impl Feed {
    async fn next(&mut self) -> Result<Bytes> {
        loop {
            if let Some(event) = self.events.next_data()? {
                return Ok(event);
            }
            let Some(frame) = self.body.frame().await else {
                bail!("the server has stopped, or signed you out")
            };
            self.events.push(frame.context("the server has stopped")?.data_ref().map_or(&[], |data| data));
        }
    }

    async fn card_where(&mut self, is_wanted: impl Fn(&Brief) -> bool) -> Result<Brief> {
        #[derive(Deserialize)]
        struct Event {
            card: Option<Brief>,
        }
        loop {
            if let Some(card) = Answer(self.next().await?).read::<Event>()?.card.filter(&is_wanted) {
                return Ok(card);
            }
        }
    }
}
