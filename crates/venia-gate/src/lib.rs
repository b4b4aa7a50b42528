//! The one road from a request for a call to its execution.
//!
//! [`open`] hands out two handles. A [`Gate`] can ask for calls and nothing else. A [`Desk`] answers
//! cards and changes permissions, and is given only to routes that have proof of the person.

mod backchannel;
mod cards;
mod case;
mod doubts;
mod events;
mod gate;
mod itself;
mod journal;
mod lookups;
mod owner;
mod paths;
mod permit;
mod projects;
mod request;
mod runs;
mod setback;
mod setup;
mod watch;

use std::sync::Arc;

pub use backchannel::Backchannel;
pub use cards::{CardView, Offer, Scope, Span};
pub use events::{Event, Events};
pub use gate::Gate;
pub use itself::Itself;
pub use owner::{
    AgentChange, Allow, ConnectorChange, Correction, Deny, Desk, Error, NewRule, NoticeView, Owner, RuleView,
    ToolChange, usable_name,
};
pub use paths::with_home;
pub use permit::{Executor, Failure, Instance, Permit};
pub use request::{Caller, Client, Questions, Request, Update};
pub use setup::{Agent, Connector, Registry, Snapshot, Tool, Toolset};
pub use watch::{Change, Notice, Watch};

use crate::cards::Cards;
use crate::doubts::Doubts;
use crate::journal::Journal;
use crate::runs::Runs;

/// What both handles share.
struct Core {
    registry: Arc<Registry>,
    executor: Arc<dyn Executor>,
    itself: Arc<Itself>,
    journal: Arc<Journal>,
    cards: Arc<Cards>,
    runs: Runs,
    doubts: Doubts,
}

pub async fn open(
    registry: Arc<Registry>,
    executor: Arc<dyn Executor>,
    itself: Itself,
) -> venia_store::Result<(Gate, Desk)> {
    let journal = Journal::start(registry.clone());
    let cards = Arc::new(Cards::new(registry.clone(), journal.clone()));
    let runs = Runs::resume(registry.store.clone()).await?;
    let doubts = Doubts::recall(&registry.store).await?;
    let core = Arc::new(Core { registry, executor, itself: Arc::new(itself), journal, cards, runs, doubts });
    Ok((Gate(core.clone()), Desk(core)))
}
