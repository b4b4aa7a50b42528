//! What the name of a tool or an action says it does.

use crate::Effect;
use crate::vocabulary::{
    CHANGE_VERBS, CHANGE_VERBS_OR_NOUNS, CONJUNCTIONS, DESTRUCTIVE_VERBS, DESTRUCTIVE_VERBS_OR_NOUNS,
    PARTICLES, PAYMENTS, PROGRAMS, QUERY_LANGUAGES, READ_VERBS, TIES,
};
use crate::words::words;

/// The worst effect that any word of `name` points to, if any does.
pub(crate) fn named_effect(name: &str) -> Option<Effect> {
    let mut worst = None;
    // Once a clause has its verb, a word that could be a verb or a noun is a noun.
    let mut verb = None;
    let mut previous = "";
    for word in words(name) {
        let effect = match verb {
            _ if DESTRUCTIVE_VERBS.has(word) => Some(Effect::Destructive),
            _ if CHANGE_VERBS.has(word) => Some(Effect::Write),
            None if DESTRUCTIVE_VERBS_OR_NOUNS.has(word) => Some(Effect::Destructive),
            None if CHANGE_VERBS_OR_NOUNS.has(word) => Some(Effect::Write),
            None if READ_VERBS.has(word) => Some(Effect::Read),
            // In `get_and_shred` an unknown word is a second verb; in `list_files_and_folders` it is not.
            None if CONJUNCTIONS.has(previous) && !is_plural(word) => Some(Effect::Write),
            Some(_) if previous.eq_ignore_ascii_case("check") && PARTICLES.has(word) => Some(Effect::Write),
            _ => None,
        };
        worst = worst.max(effect);
        verb = if CONJUNCTIONS.has(word) { None } else { verb.or(effect) };
        previous = word;
    }
    if worst == Some(Effect::Write) && destroys_its_object(name) { Some(Effect::Destructive) } else { worst }
}

fn is_plural(word: &str) -> bool {
    word.ends_with('s') && !word.ends_with("ss")
}

/// Some verbs are as grave as what they act on: `remove_file` but not `remove_label`, `run_script` but
/// not `run_report`, and `create_refund`.
fn destroys_its_object(name: &str) -> bool {
    let says = |verb| words(name).any(|word| word.eq_ignore_ascii_case(verb));
    (says("remove") && !TIES.occur_in(name))
        || (says("run") && (PROGRAMS.occur_in(name) || QUERY_LANGUAGES.occur_in(name)))
        || PAYMENTS.end(name)
}
