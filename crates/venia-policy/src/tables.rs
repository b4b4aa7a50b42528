//! The two tables. In each, the first line that matches decides.

use crate::Effect::{Destructive, Read, Write};
use crate::RuleKind::{Always, Never, Standing};
use crate::Verdict::{Allow, Ask, Refuse};
use crate::WorkspaceWrite::{Brain, Reply, TaskStatus, Whiteboard};
use crate::{
    Address, Asker, Decision, Facts, Mode, Place, Reason, RuleKind, Secret, Verdict, Via, WorkspaceWrite,
};

/// Gives a call its verdict and the reason for it.
pub fn decide(facts: &Facts) -> Decision {
    let (verdict, reason) = match facts.write {
        None => connector_call(facts),
        Some(write) => workspace_write(write, facts),
    };
    Decision { verdict, reason }
}

#[rustfmt::skip]
fn connector_call(facts: &Facts) -> (Verdict, Reason) {
    let Facts {
        granted, names_venia, local, mode, asker, via, foreign_data, place,
        effect, secret, address, outside_text, sealed, rule, team_reads, ..
    } = *facts;
    let own = facts.is_own();
    let in_private = asker == Asker::Owner && via == Via::Direct && place == Place::OwnerDm;
    let carries_out = effect != Read || address != Address::None;
    let always_allowed = effect == Write && own && rule == Some(Always);

    match () {
        _ if !granted                                      => (Refuse, Reason::NotGranted),
        _ if names_venia                                   => (Refuse, Reason::VeniaItself),
        _ if mode != Mode::Normal && !local                => (Refuse, Reason::Mode),
        _ if asker == Asker::Guest                         => (Refuse, Reason::Guest),
        _ if foreign_data                                  => (Refuse, Reason::ForeignData),
        _ if place == Place::Unreadable                    => (Refuse, Reason::UnreadablePlace),
        _ if place == Place::WithGuests && !own            => (Refuse, Reason::GuestsPresent),
        _ if rule == Some(Never)                           => (Refuse, Reason::OwnerRule),
        _ if secret == Secret::Reveals && !in_private      => (Refuse, Reason::SecretElsewhere),
        _ if sealed && carries_out                         => (if local { Ask } else { Refuse }, Reason::Sealed),
        _ if secret != Secret::None                        => (Ask,    Reason::Secret),
        _ if effect == Destructive                         => (Ask,    Reason::Destructive),
        _ if place == Place::WithGuests                    => (Ask,    Reason::GuestsReading),
        _ if rule == Some(RuleKind::Ask)                   => (Ask,    Reason::OwnerRule),
        _ if own && rule == Some(Standing)                 => (Allow,  Reason::StandingRule),
        _ if address == Address::Unknown                   => (Ask,    Reason::Address),
        _ if always_allowed && !outside_text               => (Allow,  Reason::AlwaysRule),
        _ if always_allowed                                => (Ask,    Reason::OutsideText),
        _ if effect == Write                               => (Ask,    Reason::Change),
        _ if own || (team_reads && via != Via::OtherAgent) => (Allow,  Reason::Read),
        _                                                  => (Ask,    Reason::TeamRead),
    }
}

#[rustfmt::skip]
fn workspace_write(write: WorkspaceWrite, facts: &Facts) -> (Verdict, Reason) {
    let Facts { mode, sealed, foreign_data, place, used_connector, guests_read, board_allowed, .. } = *facts;
    let own = facts.is_own();

    match write {
        Reply                                      => (Allow,  Reason::Reply),
        _ if mode == Mode::Incognito               => (Refuse, Reason::Mode),
        _ if sealed                                => (Refuse, Reason::Sealed),
        _ if foreign_data                          => (Refuse, Reason::ForeignData),
        TaskStatus                                 => (Allow,  Reason::CarriesNothing),
        _ if used_connector && !own && guests_read => (Refuse, Reason::GuestsPresent),
        Brain if used_connector && !own            => (Refuse, Reason::Brain),
        Whiteboard if place == Place::Unreadable   => (Refuse, Reason::UnreadablePlace),
        Whiteboard                                 => (if board_allowed { Allow } else { Ask }, Reason::Whiteboard),
        _ if used_connector                        => (Ask,    Reason::AfterConnector),
        _                                          => (Allow,  Reason::Workspace),
    }
}
