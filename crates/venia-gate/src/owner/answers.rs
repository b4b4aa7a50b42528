//! Seeing and answering cards.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use venia_mcp::{Arguments, Json};
use venia_policy::{Reason, RuleKind, Verdict};
use venia_store::{Card, CardState, Id, Outcome, Rule, now};

use super::{Error, Owner, Result};
use crate::CardView;
use crate::cards::{Held, Resolution, card_call};
use crate::case::{Approval, Case, Kind};

const LONGEST_NOTE: usize = 10_000;

#[derive(Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Allow {
    /// Words for the model. They never change the answer.
    pub note: Option<String>,
    /// Which of the card's offers to make into a rule.
    pub offer: Option<usize>,
    /// The edited arguments, as JSON text.
    pub arguments: Option<String>,
    /// Accepts the new reason for which the edited call asks.
    pub confirm: Option<Reason>,
}

#[derive(Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Deny {
    /// Words for the model.
    pub reason: Option<String>,
    /// Makes a `never` rule for this tool.
    #[serde(default)]
    pub remember: bool,
}

impl Owner {
    /// The open cards, oldest first.
    pub fn cards(&self) -> Vec<CardView> {
        let mut open = self.core.cards.all_open();
        open.retain(|held| held.recorded.initialized() && self.owns(held.card.ownership));
        open.sort_by_key(|held| held.case.id);
        open.iter().map(|held| held.view()).collect()
    }

    pub async fn card(&self, id: Id) -> Result<CardView> {
        match self.open_card(id) {
            Some(held) => Ok(held.view()),
            None => Ok(self.closed_card(id).await?.into()),
        }
    }

    pub async fn allow(&self, id: Id, answer: Allow) -> Result<CardView> {
        let held = self.card_to_answer(id).await?;
        let _turn = held.turn.lock().await;
        self.check_open(&held).await?;

        let note = words(answer.note)?;
        let mut card =
            Card { state: CardState::Allowed, note, answered_at: Some(now()), ..held.card.clone() };
        let mut case = held.case.clone();
        let rule = match answer.offer {
            Some(_) if answer.arguments.is_some() => return Err(Error::NotOffered),
            Some(index) => Some(held.offers.get(index).ok_or(Error::NotOffered)?.rule(&case)),
            None => None,
        };
        if let Some(edit) = answer.arguments {
            self.edit(&mut case, &mut card, edit, answer.confirm).await?;
        }
        card.calls.iter_mut().for_each(|call| call.outcome = Outcome::Allowed);
        let fingerprint = held.case.tool.record.fingerprint;
        case.approval = Some(Box::new(Approval { card: card.clone(), fingerprint }));
        self.settle(&held, Resolution { card, allowed: Some(case) }, rule).await
    }

    pub async fn deny(&self, id: Id, answer: Deny) -> Result<CardView> {
        let held = self.card_to_answer(id).await?;
        let _turn = held.turn.lock().await;
        self.check_open(&held).await?;

        let rule = answer.remember.then(|| held.case.rule_for_its_tool(RuleKind::Never));
        self.settle(&held, Resolution::ended(&held.card, CardState::Denied, words(answer.reason)?), rule)
            .await
    }

    /// Puts the owner's arguments in place of the agent's, if the schema and the rules accept them.
    async fn edit(
        &self,
        case: &mut Case,
        card: &mut Card,
        edit: String,
        confirmed: Option<Reason>,
    ) -> Result<()> {
        if case.kind == Kind::Sampling {
            return Err(Error::BadEdit(
                "a connector's request to the model can only be allowed or denied".into(),
            ));
        }
        let arguments = Json::parse(edit).and_then(Arguments::parse);
        case.matter.arguments = arguments.map_err(|problem| Error::BadEdit(problem.to_string()))?;
        let (tool, arguments) = (case.tool.clone(), case.arguments.clone());
        let objection = tokio::task::spawn_blocking(move || tool.objection_to(arguments.value())).await;
        if let Some(objection) = objection.unwrap_or_else(|crash| Some(crash.to_string())) {
            return Err(Error::BadEdit(objection));
        }

        self.core.judge(case).await?;
        let reason = case.decision.reason;
        if case.decision.verdict == Verdict::Refuse {
            return Err(Error::EditRefused(reason));
        }
        if reason != card.reason && matches!(reason, Reason::Secret | Reason::Destructive | Reason::Address) {
            card.reason = confirmed.filter(|it| *it == reason).ok_or(Error::EditNeedsConfirmation(reason))?;
        }
        card.calls = vec![card_call(case)?];
        card.calls.iter_mut().for_each(|call| call.edited = true);
        Ok(())
    }

    /// Writes the answer, and only then lets the waiting call hear it.
    async fn settle(&self, held: &Held, resolution: Resolution, rule: Option<Rule>) -> Result<CardView> {
        let (registry, card) = (&self.core.registry, resolution.card.clone());
        let lines = [match &resolution.allowed {
            Some(case) => case.line(Outcome::Allowed),
            None => held.case.line_with_card(Some(&card), Outcome::NotRun),
        }];
        let write = registry.store.answer_card(&card, &lines, rule.as_ref());
        let was_open = if rule.is_some() {
            let change = registry.change().await?;
            // A grant revoked a moment ago must not be outlived by a rule.
            self.check_open(held).await?;
            change.apply(write).await?
        } else {
            write.await?
        };
        if !was_open {
            self.core.cards.end_in_turn(held, CardState::Cancelled);
            return Err(Error::CardClosed(CardState::Cancelled));
        }
        self.core.cards.resolve(held, resolution);
        Ok(held.view_as(card))
    }

    /// Only for the holder of the card's turn.
    async fn check_open(&self, held: &Held) -> Result<()> {
        if let Some(state) = held.lapse(&*self.core.registry.snapshot().await?) {
            self.core.cards.end_in_turn(held, state);
        }
        held.resolution.get().map_or(Ok(()), |ended| Err(Error::CardClosed(ended.card.state)))
    }

    async fn card_to_answer(&self, id: Id) -> Result<Arc<Held>> {
        match self.open_card(id) {
            Some(held) => Ok(held),
            None => Err(Error::CardClosed(self.closed_card(id).await?.state)),
        }
    }

    fn open_card(&self, id: Id) -> Option<Arc<Held>> {
        self.core.cards.find_open(id).filter(|held| self.owns(held.card.ownership))
    }

    async fn closed_card(&self, id: Id) -> Result<Card> {
        self.catch_up().await;
        self.core.registry.store.card(self.me.owner, id).await?.ok_or_else(|| Error::not_found("card", id))
    }
}

fn words(text: Option<String>) -> Result<Option<String>> {
    let words = text.map(|text| text.trim().to_owned()).filter(|text| !text.is_empty());
    if words.as_ref().is_some_and(|words| words.chars().count() > LONGEST_NOTE) {
        return Err(Error::BadValue(format!("a note or reason has at most {LONGEST_NOTE} characters")));
    }
    Ok(words)
}
