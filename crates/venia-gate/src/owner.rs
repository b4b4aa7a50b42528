//! What a person can see and do. Every read and change here is limited to what is theirs.

mod agents;
mod answers;
mod connectors;
mod notices;
mod projects;
mod rules;

use std::sync::Arc;

use venia_policy::Reason;
use venia_store::{CardState, LineFilter, Logged, Ownership, Settings};

pub use self::agents::AgentChange;
pub use self::answers::{Allow, Deny};
pub use self::connectors::{ConnectorChange, Correction, ToolChange};
pub use self::notices::NoticeView;
pub use self::rules::{NewRule, RuleView};
use crate::{Agent, Connector, Core, Events, Snapshot};

const LONGEST_NAME: usize = 64;
const A_DAY: u32 = 24 * 60 * 60;

pub(crate) type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("there is no {kind} \"{name}\"")]
    NotFound { kind: &'static str, name: String },
    #[error(
        "a name is 1 to {LONGEST_NAME} letters, digits, spaces or \"_-.\", and starts with a letter or digit"
    )]
    BadName,
    #[error("the name \"{0}\" is taken or reserved")]
    NameTaken(String),
    #[error("{0}")]
    BadValue(String),
    #[error("the folder cannot be used: {0}")]
    BadFolder(String),
    #[error("the card is no longer open ({0}), so this answer changed nothing")]
    CardClosed(CardState),
    #[error("the edit cannot be used: {0}")]
    BadEdit(String),
    #[error("the edited call is refused ({0}): {why}", why = .0.explanation())]
    EditRefused(Reason),
    #[error("the edited call asks for a new reason ({0}): {why}", why = .0.explanation())]
    EditNeedsConfirmation(Reason),
    #[error("the card does not offer that rule")]
    NotOffered,
    #[error("{0}")]
    BadRule(String),
    #[error("the tools are not the ones you looked at any more: look again before accepting")]
    UpdateMoved,
    #[error("the database failed: {0}")]
    Storage(#[from] venia_store::Error),
}

impl Error {
    fn not_found(kind: &'static str, name: impl ToString) -> Self {
        Self::NotFound { kind, name: format!("{:.128}", name.to_string()) }
    }
}

/// The handle that answers cards and changes permissions.
#[derive(Clone)]
pub struct Desk(pub(crate) Arc<Core>);

impl Desk {
    /// The caller vouches that `person` has proved who they are.
    pub fn seat(&self, person: Ownership) -> Owner {
        Owner { core: self.0.clone(), me: person }
    }

    /// Ends every open card, because the server is stopping.
    pub async fn end_cards(&self) {
        for held in self.0.cards.all_open() {
            self.0.cards.end(&held, CardState::Restarted).await;
        }
    }

    /// Writes what is left of the log.
    pub async fn close(&self) -> venia_store::Result<()> {
        self.0.journal.flush().await
    }
}

#[derive(Clone)]
pub struct Owner {
    core: Arc<Core>,
    me: Ownership,
}

impl Owner {
    pub fn events(&self) -> Events {
        self.core.registry.announcer.listen(self.me.owner)
    }

    /// Newest first.
    pub async fn activity(&self, filter: &LineFilter) -> Result<Vec<Logged>> {
        self.catch_up().await;
        Ok(self.core.registry.store.activity(self.me.owner, filter).await?)
    }

    pub async fn settings(&self) -> Result<Settings> {
        Ok(self.core.registry.snapshot().await?.settings)
    }

    pub async fn save_settings(&self, settings: Settings) -> Result<()> {
        check_seconds("the time to answer a card", settings.card_seconds)?;
        let registry = &self.core.registry;
        Ok(registry.change().await?.apply(registry.store.save_settings(settings)).await?)
    }

    /// On a full disk, what is already written can still be read.
    async fn catch_up(&self) {
        let _ = self.core.journal.flush().await;
    }

    fn owns(&self, thing: Ownership) -> bool {
        thing.owner == self.me.owner
    }

    fn my_agents<'a>(&self, snapshot: &'a Snapshot) -> impl Iterator<Item = &'a Arc<Agent>> {
        snapshot.agents().filter(|agent| self.owns(agent.record.ownership))
    }

    fn my_connectors<'a>(&self, snapshot: &'a Snapshot) -> impl Iterator<Item = &'a Arc<Connector>> {
        snapshot.connectors().filter(|connector| self.owns(connector.record.ownership))
    }

    fn agent_in(&self, snapshot: &Snapshot, name: &str) -> Result<Arc<Agent>> {
        let found = self.my_agents(snapshot).find(|agent| agent.record.name == name);
        found.cloned().ok_or_else(|| Error::not_found("agent", name))
    }

    fn connector_in(&self, snapshot: &Snapshot, name: &str) -> Result<Arc<Connector>> {
        let found = self.my_connectors(snapshot).find(|connector| connector.record.name == name);
        found.cloned().ok_or_else(|| Error::not_found("connector", name))
    }
}

fn fits_in_name(character: char) -> bool {
    character.is_alphanumeric() || " _-.".contains(character)
}

/// The valid name nearest to one that another program gave. A space would spoil its tools' names.
pub fn usable_name(name: &str) -> String {
    let name = name.trim_start_matches(|character: char| !character.is_alphanumeric());
    let name = format!(
        "{:.LONGEST_NAME$}",
        name.replace(|character| character == ' ' || !fits_in_name(character), "-")
    );
    if name.is_empty() { "connector".into() } else { name }
}

/// The name without the blanks around it, if it is valid and unlike all that are `taken`.
fn new_name<'a>(name: &str, mut taken: impl Iterator<Item = &'a str>) -> Result<String> {
    let name = name.trim();
    let is_valid = name.starts_with(char::is_alphanumeric)
        && name.chars().count() <= LONGEST_NAME
        && name.chars().all(fits_in_name);
    if !is_valid {
        return Err(Error::BadName);
    }
    match taken.find(|other| other.to_lowercase() == name.to_lowercase()) {
        Some(other) => Err(Error::NameTaken(other.into())),
        None => Ok(name.into()),
    }
}

fn check_seconds(what: &str, seconds: u32) -> Result<u32> {
    match seconds {
        1..=A_DAY => Ok(seconds),
        _ => Err(Error::BadValue(format!("{what} must be from 1 to {A_DAY} seconds"))),
    }
}
