//! Live news for a person's screens.

use std::sync::Arc;

use tokio::sync::broadcast;
use venia_store::Id;

use crate::CardView;

/// How far a listener may fall behind before it must start over.
const BACKLOG: usize = 1024;

#[derive(Clone, Debug)]
pub enum Event {
    /// A card opened or ended, or its call moved on.
    Card(Arc<CardView>),
    /// Connectors, agents, rules or settings changed.
    Setup,
    Activity,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Audience {
    Owner(Id),
    /// Only for events that carry nothing.
    Workspace,
}

pub(crate) struct Announcer(broadcast::Sender<(Audience, Event)>);

impl Announcer {
    pub(crate) fn new() -> Self {
        Self(broadcast::Sender::new(BACKLOG))
    }

    pub(crate) fn announce(&self, audience: Audience, event: Event) {
        let _nobody_listens = self.0.send((audience, event));
    }

    pub(crate) fn card(&self, card: CardView) {
        self.announce(Audience::Owner(card.card.ownership.owner), Event::Card(Arc::new(card)));
    }

    pub(crate) fn listen(&self, person: Id) -> Events {
        Events { person, receiver: self.0.subscribe() }
    }
}

/// The events that one person may see.
pub struct Events {
    person: Id,
    receiver: broadcast::Receiver<(Audience, Event)>,
}

impl Events {
    /// `None` once events were missed.
    pub async fn next(&mut self) -> Option<Event> {
        loop {
            let (audience, event) = self.receiver.recv().await.ok()?;
            if [Audience::Workspace, Audience::Owner(self.person)].contains(&audience) {
                return Some(event);
            }
        }
    }
}
