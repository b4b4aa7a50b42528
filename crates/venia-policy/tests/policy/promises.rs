//! What the tables promise, whatever the other facts are.

use std::fmt::Debug;

use proptest::prelude::*;
use proptest::sample::select;
use strum::VariantArray;
use venia_policy::Verdict::{Allow, Refuse};
use venia_policy::{
    Address, Asker, Effect, Facts, Mode, Place, RuleKind, Secret, Verdict, Via, WorkspaceWrite, decide,
};

fn verdict(facts: Facts) -> Verdict {
    decide(&facts).verdict
}

/// Mostly the first value, or nearly every case would end on a table's first lines.
fn mostly_first<T: VariantArray + Copy + Debug>() -> impl Strategy<Value = T> {
    prop_oneof![2 => Just(T::VARIANTS[0]), 1 => select(T::VARIANTS)]
}

prop_compose! {
    fn calls()(
        [ungranted, names_venia, foreign_data, sealed] in prop::array::uniform(prop::bool::weighted(0.1)),
        [local, outside_text, team_reads, used_connector, guests_read, board_allowed] in any::<[bool; 6]>(),
        (mode, asker, via, place) in (mostly_first(), mostly_first(), mostly_first(), mostly_first()),
        (effect, secret, address) in (select(Effect::VARIANTS), mostly_first(), mostly_first()),
        rule in prop::option::weighted(0.7, select(RuleKind::VARIANTS)),
    ) -> Facts {
        Facts {
            granted: !ungranted, names_venia, local, mode, asker, via, foreign_data, place, effect, secret,
            address, outside_text, sealed, rule, team_reads, write: None, used_connector, guests_read,
            board_allowed,
        }
    }
}

prop_compose! {
    fn writes()(facts in calls(), write in select(WorkspaceWrite::VARIANTS)) -> Facts {
        Facts { write: Some(write), ..facts }
    }
}

fn never_loosens<T: Copy>(loosest_first: &[T], with: impl Fn(T) -> Facts) -> bool {
    loosest_first.iter().map(|value| verdict(with(*value))).is_sorted()
}

proptest! {
    #![proptest_config(crate::seeded(4096))]

    #[test]
    fn some_facts_refuse_whatever_else_holds(facts in calls()) {
        for facts in [
            Facts { asker: Asker::Guest, ..facts },
            Facts { granted: false, ..facts },
            Facts { names_venia: true, ..facts },
            Facts { foreign_data: true, ..facts },
            Facts { place: Place::Unreadable, ..facts },
            Facts { rule: Some(RuleKind::Never), ..facts },
        ] {
            prop_assert_eq!(verdict(facts), Refuse, "{:?}", facts);
        }
    }

    #[test]
    fn some_calls_are_never_allowed_unasked(facts in calls()) {
        for facts in [
            Facts { effect: Effect::Destructive, ..facts },
            Facts { secret: Secret::MayHold, ..facts },
            Facts { secret: Secret::Reveals, ..facts },
            Facts { place: Place::WithGuests, ..facts },
            Facts { rule: Some(RuleKind::Ask), ..facts },
            Facts { effect: Effect::Write, rule: None, ..facts },
            Facts { effect: Effect::Write, sealed: true, ..facts },
        ] {
            prop_assert_ne!(verdict(facts), Allow, "{:?}", facts);
        }
    }

    #[test]
    fn nothing_leaves_the_machine_outside_normal_mode(facts in calls(), mode in select(&Mode::VARIANTS[1..])) {
        prop_assert_eq!(verdict(Facts { mode, local: false, ..facts }), Refuse);
    }

    #[test]
    fn a_secret_is_offered_only_to_the_owner_alone(facts in calls()) {
        if verdict(Facts { secret: Secret::Reveals, ..facts }) != Refuse {
            prop_assert_eq!((facts.asker, facts.via, facts.place), (Asker::Owner, Via::Direct, Place::OwnerDm));
        }
    }

    #[test]
    fn outside_text_leaves_an_always_rule_no_force(facts in calls()) {
        let with = |rule| verdict(Facts { rule, outside_text: true, ..facts });
        prop_assert_eq!(with(Some(RuleKind::Always)), with(None));
    }

    #[test]
    fn only_a_standing_rule_passes_an_unknown_address(facts in calls()) {
        if verdict(Facts { address: Address::Unknown, ..facts }) == Allow {
            prop_assert_eq!(facts.rule, Some(RuleKind::Standing));
        }
    }

    #[test]
    fn a_rule_loosens_only_own_requests_and_never_a_refusal(facts in calls()) {
        let without = verdict(Facts { rule: None, ..facts });
        if verdict(facts) < without {
            prop_assert!(facts.is_own() && facts.rule.is_some_and(RuleKind::loosens) && without != Refuse);
        }
    }

    #[test]
    fn a_stricter_fact_never_loosens_the_verdict(facts in prop_oneof![calls(), writes()]) {
        let (no_then_yes, yes_then_no) = (&[false, true], &[true, false]);
        let rules = [Some(RuleKind::Standing), Some(RuleKind::Always), None, Some(RuleKind::Ask), Some(RuleKind::Never)];
        let kept = [
            never_loosens(yes_then_no, |granted| Facts { granted, ..facts }),
            never_loosens(no_then_yes, |names_venia| Facts { names_venia, ..facts }),
            never_loosens(yes_then_no, |local| Facts { local, ..facts }),
            // Incognito is the strictest mode: it alone also stops writes inside the workspace.
            never_loosens(&[Mode::Normal, Mode::Offline, Mode::Blocked, Mode::Incognito], |mode| Facts { mode, ..facts }),
            never_loosens(Asker::VARIANTS, |asker| Facts { asker, ..facts }),
            never_loosens(Via::VARIANTS, |via| Facts { via, ..facts }),
            never_loosens(no_then_yes, |foreign_data| Facts { foreign_data, ..facts }),
            never_loosens(Place::VARIANTS, |place| Facts { place, ..facts }),
            never_loosens(Effect::VARIANTS, |effect| Facts { effect, ..facts }),
            never_loosens(Secret::VARIANTS, |secret| Facts { secret, ..facts }),
            never_loosens(Address::VARIANTS, |address| Facts { address, ..facts }),
            never_loosens(no_then_yes, |outside_text| Facts { outside_text, ..facts }),
            never_loosens(no_then_yes, |sealed| Facts { sealed, ..facts }),
            never_loosens(&rules, |rule| Facts { rule, ..facts }),
            never_loosens(yes_then_no, |team_reads| Facts { team_reads, ..facts }),
            never_loosens(no_then_yes, |used_connector| Facts { used_connector, ..facts }),
            never_loosens(no_then_yes, |guests_read| Facts { guests_read, ..facts }),
            never_loosens(yes_then_no, |board_allowed| Facts { board_allowed, ..facts }),
        ];
        prop_assert_eq!(kept.iter().position(|kept| !kept), None);
    }

    #[test]
    fn a_sealed_request_can_only_reply(facts in writes()) {
        let expected = if facts.write == Some(WorkspaceWrite::Reply) { Allow } else { Refuse };
        prop_assert_eq!(verdict(Facts { sealed: true, ..facts }), expected);
    }

    #[test]
    fn connector_data_spreads_through_the_workspace_only_with_consent(facts in writes()) {
        if verdict(Facts { used_connector: true, board_allowed: false, ..facts }) == Allow {
            prop_assert!(matches!(facts.write, Some(WorkspaceWrite::Reply | WorkspaceWrite::TaskStatus)));
        }
    }
}
