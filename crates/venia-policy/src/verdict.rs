//! What the rules answer.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// A verdict with the one reason that the card, the log and the model are all shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
pub struct Decision {
    pub verdict: Verdict,
    pub reason: Reason,
}

// Neither has a default: a verdict only ever comes from the tables.
crate::spelled! { "kebab-case":
    /// What happens to a call, loosest first.
    #[derive(PartialOrd, Ord)]
    pub enum Verdict {
        Allow,
        Ask,
        Refuse,
    }

    /// Why a call got its verdict.
    pub enum Reason {
        NotGranted,
        VeniaItself,
        Mode,
        Guest,
        ForeignData,
        UnreadablePlace,
        GuestsPresent,
        OwnerRule,
        SecretElsewhere,
        Sealed,
        Secret,
        Destructive,
        GuestsReading,
        StandingRule,
        Address,
        AlwaysRule,
        OutsideText,
        Change,
        Read,
        TeamRead,
        Reply,
        CarriesNothing,
        Brain,
        Whiteboard,
        AfterConnector,
        Workspace,
    }
}

impl Reason {
    /// The reason as a clause that can follow "because". Models read it, so it never tells how to
    /// answer a card.
    pub fn explanation(self) -> &'static str {
        match self {
            Self::NotGranted => {
                "the tool is not granted to this agent, not used in this project, or switched off"
            }
            Self::VeniaItself => "the call points at Venia's own data folder or address",
            Self::Mode => "the current privacy mode rules it out",
            Self::Guest => "a guest's request cannot use connectors",
            Self::ForeignData => "the request carries data from someone else's connectors",
            Self::UnreadablePlace => "the owner cannot read the place where the request was made",
            Self::GuestsPresent => "guests would read the result and the request is not the owner's own",
            Self::OwnerRule => "the owner has a rule that holds back calls like this one",
            Self::SecretElsewhere => "secrets are shown only when the owner asks directly and in private",
            Self::Sealed => "a secret was revealed earlier in this request and could be carried out",
            Self::Secret => "the result may contain a secret",
            Self::Destructive => "the call can delete, overwrite, move money or run code",
            Self::GuestsReading => "guests will read the reply",
            Self::StandingRule => "a standing rule of the owner's covers the call",
            Self::Address => "the call carries a web address that could take data to another site",
            Self::AlwaysRule => "the owner always allows this change",
            Self::OutsideText => "the agent may have read text that the owner did not write",
            Self::Change => "the call sends or changes something",
            Self::Read => "the call only reads",
            Self::TeamRead => "the read is for someone other than the owner",
            Self::Reply => "the agent is answering where it was asked",
            Self::CarriesNothing => "a status or priority carries no text",
            Self::Brain => "only the owner's own requests may put connector data in the Brain",
            Self::Whiteboard => "drawing on a whiteboard takes the owner's consent for each request",
            Self::AfterConnector => "the text may contain what a connector returned",
            Self::Workspace => "the text stays in the workspace and no connector was used",
        }
    }
}
