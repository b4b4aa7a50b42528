//! Everything a verdict may depend on.

use serde::de::IntoDeserializer;
use serde::{Deserialize, Deserializer};

crate::spelled! { "snake_case":
    /// What may leave this machine, and what is kept.
    #[derive(Default)]
    pub enum Mode {
        #[default]
        Normal,
        Offline,
        Incognito,
        Blocked,
    }

    /// The person whose message began the request.
    #[derive(Default)]
    pub enum Asker {
        #[default]
        Owner,
        Teammate,
        Guest,
    }

    /// Which agents passed the request on.
    #[derive(Default)]
    pub enum Via {
        #[default]
        Direct,
        OwnAgents,
        OtherAgent,
    }

    /// Where the reply will be read.
    #[derive(Default)]
    pub enum Place {
        #[default]
        OwnerDm,
        Team,
        WithGuests,
        Unreadable,
    }

    /// What a call does, mildest first.
    #[derive(Default, PartialOrd, Ord)]
    pub enum Effect {
        #[default]
        Read,
        Write,
        /// Deletes, overwrites for good, moves money or runs arbitrary code.
        Destructive,
    }

    /// How close a call comes to a secret, mildest first.
    #[derive(Default, PartialOrd, Ord)]
    pub enum Secret {
        #[default]
        None,
        MayHold,
        Reveals,
    }

    /// Whether a read carries a web address, and whether the model could have made it up.
    #[derive(Default)]
    pub enum Address {
        #[default]
        None,
        Known,
        Unknown,
    }

    /// A remembered rule. Of several that match a call, the least in this order counts.
    #[derive(Default, PartialOrd, Ord)]
    pub enum RuleKind {
        #[default]
        Never,
        Ask,
        /// Fixes where the call goes, and so holds after outside text.
        Standing,
        /// Paused by outside text.
        Always,
    }

    /// What an agent writes with Venia's own tools.
    #[derive(Default)]
    pub enum WorkspaceWrite {
        #[default]
        Reply,
        Message,
        Handoff,
        Channel,
        Task,
        TaskStatus,
        Canvas,
        Comment,
        Notebook,
        Brain,
        Whiteboard,
    }
}

impl RuleKind {
    /// Whether the rule lets calls through that would otherwise ask.
    pub fn loosens(self) -> bool {
        matches!(self, Self::Standing | Self::Always)
    }
}

/// What is known about one call. The default is the owner's own plain read, so whoever cannot
/// establish a fact must set its stricter value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Facts {
    /// The agent may use this connector here, and connector and tool are switched on.
    pub granted: bool,
    /// An argument points at Venia's own data folder or address.
    pub names_venia: bool,
    /// A file or command tool that stays on this machine.
    pub local: bool,
    pub mode: Mode,
    pub asker: Asker,
    pub via: Via,
    /// An agent earlier in the hand-off used someone else's connectors.
    pub foreign_data: bool,
    pub place: Place,
    pub effect: Effect,
    pub secret: Secret,
    pub address: Address,
    /// The model has been shown something that the owner did not write.
    pub outside_text: bool,
    /// A call that reveals a secret was allowed earlier in this request.
    pub sealed: bool,
    #[serde(deserialize_with = "rule_or_none")]
    pub rule: Option<RuleKind>,
    /// The agent may read for its owner's team without asking.
    pub team_reads: bool,
    /// Set for a write inside the workspace, which has a table of its own.
    pub write: Option<WorkspaceWrite>,
    /// A connector's result is in the model's context.
    pub used_connector: bool,
    /// Guests can read where the text would go.
    pub guests_read: bool,
    /// This whiteboard was allowed in this request, and no connector has been read since.
    pub board_allowed: bool,
}

impl Facts {
    /// Whether the owner began the request and nobody else's agent passed it on.
    pub fn is_own(&self) -> bool {
        self.asker == Asker::Owner && self.via != Via::OtherAgent
    }
}

impl Default for Facts {
    fn default() -> Self {
        Self {
            granted: true,
            names_venia: false,
            local: false,
            mode: Mode::Normal,
            asker: Asker::Owner,
            via: Via::Direct,
            foreign_data: false,
            place: Place::OwnerDm,
            effect: Effect::Read,
            secret: Secret::None,
            address: Address::None,
            outside_text: false,
            sealed: false,
            rule: None,
            team_reads: false,
            write: None,
            used_connector: false,
            guests_read: false,
            board_allowed: false,
        }
    }
}

fn rule_or_none<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<RuleKind>, D::Error> {
    match String::deserialize(deserializer)?.as_str() {
        "none" => Ok(None),
        kind => RuleKind::deserialize(kind.into_deserializer()).map(Some),
    }
}
