//! Cards while they are alive: opening, waiting and ending.

mod held;
mod offers;

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::time::{Instant, sleep_until, timeout_at};
use utoipa::ToSchema;
use venia_mcp::limits::MIB;
use venia_store::{Card, CardState, Id, Outcome};

pub(crate) use self::held::{Held, Resolution, card_call};
pub use self::offers::{Offer, Scope, Span};
use crate::case::Case;
use crate::journal::Journal;
use crate::setback::Setback;
use crate::{Caller, Registry, Update};

const OPEN_CARDS_PER_AGENT: usize = 1000;
const OPEN_BYTES_PER_AGENT: usize = 64 * MIB;

/// However late the answer came, a caller that was told "pending" has this long to come back for it.
const TIME_TO_PICK_UP: Duration = Duration::from_secs(60);

/// A card with the rules that its answer could make.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = Card)]
pub struct CardView {
    #[serde(flatten)]
    pub card: Card,
    pub offers: Vec<Offer>,
    /// Its client could not wait. If it is allowed, the call runs when the agent repeats it.
    pub pending: bool,
}

impl From<Card> for CardView {
    fn from(card: Card) -> Self {
        Self { card, offers: Vec::new(), pending: false }
    }
}

pub(crate) struct Cards {
    registry: Arc<Registry>,
    journal: Arc<Journal>,
    open: Mutex<HashMap<Id, Arc<Held>>>,
    /// Cards whose caller was told "pending", by agent. Whoever takes one out is the only one to use it.
    parked: Mutex<HashMap<Id, Vec<Arc<Held>>>>,
}

impl Cards {
    pub(crate) fn new(registry: Arc<Registry>, journal: Arc<Journal>) -> Self {
        Self { registry, journal, open: Mutex::default(), parked: Mutex::default() }
    }

    pub(crate) fn all_open(&self) -> Vec<Arc<Held>> {
        self.open.lock().values().cloned().collect()
    }

    pub(crate) fn find_open(&self, id: Id) -> Option<Arc<Held>> {
        self.open.lock().get(&id).cloned()
    }

    pub(crate) async fn open(self: &Arc<Self>, case: &Case, caller: &Caller) -> Result<Arc<Held>, Setback> {
        let lifetime = self.registry.snapshot().await?.settings.card_seconds;
        let held =
            Arc::new(Held::new(case, caller.client.name.clone(), Duration::from_secs(lifetime.into()))?);
        let turn = held.turn.lock().await;
        self.admit(&held)?;
        let line = case.line_with_card(Some(&held.card), Outcome::Waiting);
        if let Err(error) = self.registry.store.open_card(&held.card, &[line]).await {
            self.open.lock().remove(&held.card.id);
            let _ = held.resolution.set(Resolution::ended(&held.card, CardState::Cancelled, None));
            return Err(error.into());
        }
        let _ = held.recorded.set(());
        self.registry.announcer.card(held.view());
        drop(turn);
        tokio::spawn(self.clone().keep(held.clone()));
        Ok(held)
    }

    fn admit(&self, held: &Arc<Held>) -> Result<(), Setback> {
        let mut open = self.open.lock();
        let siblings = open.values().chain([held]).filter(|other| other.agent() == held.agent());
        let sizes: Vec<usize> = siblings.map(|other| other.case.arguments.exact().as_str().len()).collect();
        if sizes.len() > OPEN_CARDS_PER_AGENT || sizes.iter().sum::<usize>() > OPEN_BYTES_PER_AGENT {
            return Err(Setback::TooManyCards);
        }
        open.insert(held.card.id, held.clone());
        Ok(())
    }

    /// The card of an earlier, equal call whose caller could not wait.
    pub(crate) fn pick_up(&self, case: &Case) -> Option<Arc<Held>> {
        let held = self.unpark(case.agent.record.id, |held| held.is_repeated_by(case))?;
        self.set_parked(&held, false);
        Some(held)
    }

    fn set_parked(&self, held: &Held, is_parked: bool) {
        held.is_parked.store(is_parked, Ordering::SeqCst);
        if !held.resolution.initialized() {
            self.registry.announcer.card(held.view());
        }
    }

    /// Lets go of parked cards. A yes that nobody came back for runs nothing.
    pub(crate) fn discard_parked(&self, agent: Id, is_void: impl Fn(&Held) -> bool) {
        while let Some(held) = self.unpark(agent, &is_void) {
            if let Some(case) = held.resolution.get().and_then(|resolution| resolution.allowed.as_ref()) {
                self.journal.note(case.line(Outcome::NotRun));
                self.announce_outcome(case, Outcome::NotRun);
            }
        }
    }

    fn unpark(&self, agent: Id, is_wanted: impl Fn(&Held) -> bool) -> Option<Arc<Held>> {
        let mut parked = self.parked.lock();
        let parked = parked.get_mut(&agent)?;
        Some(parked.remove(parked.iter().position(|held| is_wanted(held))?))
    }

    /// Waits for the card's end, and returns the call as the owner allowed it.
    pub(crate) async fn wait(&self, held: Arc<Held>, caller: &Caller) -> Result<Case, Setback> {
        let _ = caller.updates.try_send(Update::Waiting(held.card.id));
        tokio::select! {
            biased;
            _ = held.resolution.wait() => {}
            () = caller.leaves() => self.end(&held, CardState::Cancelled).await,
            () = sleep_until(caller.patient_until.unwrap_or(held.deadline)), if caller.patient_until.is_some() => {
                let reason = held.card.reason;
                self.set_parked(&held, true);
                self.parked.lock().entry(held.agent()).or_default().push(held);
                return Err(Setback::Pending(reason));
            }
        }
        let Resolution { card, allowed } = held.resolution.wait().await;
        let Some(case) = allowed else {
            return Err(Setback::CardEnded {
                state: card.state,
                reason: card.reason,
                words: card.note.clone(),
            });
        };
        let _ = caller.updates.try_send(Update::Allowed);
        let mut case = case.clone();
        case.request = caller.request.clone();
        Ok(case)
    }

    /// Ends the card with no answer, unless it has already ended.
    pub(crate) async fn end(&self, held: &Held, state: CardState) {
        let _turn = held.turn.lock().await;
        self.end_in_turn(held, state);
    }

    /// An ending lets nothing run, so it need not wait for the disk.
    pub(crate) fn end_in_turn(&self, held: &Held, state: CardState) {
        if !held.resolution.initialized() {
            let ended = Resolution::ended(&held.card, state, None);
            let line = held.case.line_with_card(Some(&ended.card), Outcome::NotRun);
            self.journal.note_ending(ended.card.clone(), line);
            self.resolve(held, ended);
        }
    }

    /// Only for the holder of the card's turn.
    pub(crate) fn resolve(&self, held: &Held, resolution: Resolution) {
        self.open.lock().remove(&held.card.id);
        self.registry.announcer.card(held.view_as(resolution.card.clone()));
        let _already_resolved = held.resolution.set(resolution);
    }

    pub(crate) fn announce_outcome(&self, case: &Case, outcome: Outcome) {
        if let Some(approval) = &case.approval {
            let mut card = approval.card.clone();
            card.calls.iter_mut().for_each(|call| call.outcome = outcome);
            self.registry.announcer.card(card.into());
        }
    }

    /// Ends a card when its time is up or its facts no longer hold, and clears up after it.
    async fn keep(self: Arc<Self>, held: Arc<Held>) {
        let mut snapshots = self.registry.watch();
        while !held.resolution.initialized() {
            let snapshot = snapshots.borrow_and_update().clone();
            if let Some(state) = held.lapse(&snapshot) {
                self.end(&held, state).await;
            }
            tokio::select! {
                _ = held.resolution.wait() => {}
                () = sleep_until(held.deadline) => self.end(&held, CardState::Expired).await,
                _ = snapshots.changed() => {}
            }
        }

        let (agent, id) = (held.agent(), held.card.id);
        let last_chance = held.deadline.max(Instant::now() + TIME_TO_PICK_UP);
        drop(held);
        while let Ok(Ok(())) = timeout_at(last_chance, snapshots.changed()).await {
            let snapshot = snapshots.borrow().clone();
            self.discard_parked(agent, |held| held.card.id == id && held.is_overruled(&snapshot).is_some());
        }
        self.discard_parked(agent, |held| held.card.id == id);
    }
}
