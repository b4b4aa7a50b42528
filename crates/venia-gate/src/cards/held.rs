//! One call held on a card.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use tokio::sync::{Mutex, SetOnce};
use tokio::time::Instant;
use venia_policy::Verdict;
use venia_store::{Card, CardCall, CardState, Id, Outcome, Subject, now};

use super::{CardView, Offer, offers};
use crate::Snapshot;
use crate::case::{Case, Kind};

pub(crate) struct Held {
    pub(crate) case: Case,
    /// As it was opened.
    pub(crate) card: Card,
    pub(crate) offers: Vec<Offer>,
    pub(crate) deadline: Instant,
    pub(crate) is_parked: AtomicBool,
    /// Nobody is shown a card before it is on disk.
    pub(crate) recorded: SetOnce<()>,
    /// Answers and endings take turns, so that a card has exactly one.
    pub(crate) turn: Mutex<()>,
    pub(crate) resolution: SetOnce<Resolution>,
}

pub(crate) struct Resolution {
    pub(crate) card: Card,
    pub(crate) allowed: Option<Case>,
}

impl Resolution {
    pub(crate) fn ended(card: &Card, state: CardState, note: Option<String>) -> Self {
        let mut card = Card { state, note, answered_at: Some(now()), ..card.clone() };
        card.calls.iter_mut().for_each(|call| call.outcome = Outcome::NotRun);
        Self { card, allowed: None }
    }
}

impl Held {
    pub(super) fn new(case: &Case, client: Option<String>, lifetime: Duration) -> venia_store::Result<Self> {
        let created_at = now();
        let card = Card {
            id: Id::random(),
            ownership: case.agent.record.ownership,
            request: case.request.id,
            agent: case.agent.record.name.clone(),
            client,
            asker: case.facts.asker,
            place: case.facts.place,
            reason: case.decision.reason,
            state: CardState::Open,
            note: None,
            created_at,
            expires_at: created_at + lifetime.as_millis() as i64,
            answered_at: None,
            calls: vec![card_call(case)?],
        };
        let (is_parked, recorded, turn, resolution) = Default::default();
        let deadline = Instant::now() + lifetime;
        Ok(Self {
            case: case.clone(),
            card,
            offers: offers::for_case(case),
            deadline,
            is_parked,
            recorded,
            turn,
            resolution,
        })
    }

    pub(crate) fn agent(&self) -> Id {
        self.case.agent.record.id
    }

    pub(crate) fn view(&self) -> CardView {
        CardView { offers: self.offers.clone(), ..self.view_as(self.card.clone()) }
    }

    pub(crate) fn view_as(&self, card: Card) -> CardView {
        CardView { pending: self.is_parked.load(Ordering::SeqCst), ..card.into() }
    }

    pub(super) fn is_repeated_by(&self, repeat: &Case) -> bool {
        let first = &self.case;
        (first.connector.record.id, first.project) == (repeat.connector.record.id, repeat.project)
            && first.tool.name == repeat.tool.name
            && first.arguments.value() == repeat.arguments.value()
    }

    /// Why the card can no longer be allowed, if it cannot.
    pub(crate) fn lapse(&self, snapshot: &Snapshot) -> Option<CardState> {
        // Timers stand still while a machine sleeps, so the wall clock is asked too.
        if now() >= self.card.expires_at || Instant::now() >= self.deadline {
            return Some(CardState::Expired);
        }
        self.is_overruled(snapshot)
    }

    pub(super) fn is_overruled(&self, snapshot: &Snapshot) -> Option<CardState> {
        let mut case = self.case.clone();
        case.judge(snapshot);
        if case.decision.verdict == Verdict::Refuse {
            return Some(CardState::Revoked);
        }
        (case.tool.record.fingerprint != self.case.tool.record.fingerprint).then_some(CardState::ToolChanged)
    }
}

pub(crate) fn card_call(case: &Case) -> venia_store::Result<CardCall> {
    let destinations = match case.kind {
        Kind::Sampling => Vec::new(),
        _ => venia_policy::destinations(case.arguments.value()),
    };
    let subject = Subject {
        connector: case.connector.record.name.clone(),
        tool: case.tool.record.name.clone(),
        title: case.tool.title().map(Into::into),
        description: case.tool.description().map(Into::into),
        effect: case.facts.effect,
        secret: case.facts.secret,
        goes_to: case.connector.goes_to(),
        destinations: destinations.into_iter().map(|condition| condition.argument).collect(),
        may_be_done_already: case.may_be_done_already,
        tool_changed: case.tool.has_changed(),
    };
    CardCall::new(case.id, subject, case.arguments.exact().as_str())
}
