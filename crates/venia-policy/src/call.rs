//! Judging one call by its arguments.

use serde_json::Value;

use crate::address::{holds_web_address, is_host};
use crate::arguments::{Leaf, any_leaf, any_string};
use crate::paths::{any_path, real_path_test, starts_like_path};
use crate::secrets::is_secret_file;
use crate::verbs::named_effect;
use crate::vocabulary::{ACTIONS, ADDRESSES, FILE_NAMES, OUTPUTS, PATHS, PATTERNS, SAVING};
use crate::words::words;
use crate::{Effect, Secret, ToolJudgement};

/// The facts that a call's tool and arguments establish between them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CallJudgement {
    pub effect: Effect,
    pub secret: Secret,
    /// The call is a read, and carries a web address.
    pub has_address: bool,
}

/// Judges a call to a tool whose effect, after any correction by the owner, is `effect`. Arguments
/// only ever make the judgement stricter.
pub fn judge_call(tool: &ToolJudgement, effect: Effect, arguments: &Value) -> CallJudgement {
    // A read that the owner has marked as a change still returns what it reads.
    let reads = effect.min(tool.effect) == Effect::Read;
    let reads_secret = reads && any_path(arguments, |path| is_secret_file(&path));
    let secret = tool.secret.max(if reads_secret { Secret::MayHold } else { Secret::None });

    let effect = match effect.max(chosen_action(arguments)) {
        Effect::Read if saves_output(tool, arguments) => Effect::Write,
        effect => effect,
    };
    CallJudgement { effect, secret, has_address: effect == Effect::Read && has_address(tool, arguments) }
}

fn chosen_action(arguments: &Value) -> Effect {
    let mut worst = Effect::Read;
    any_string(
        arguments,
        |name| ACTIONS.end(name),
        |is_action, action| {
            if is_action && let Some(effect) = named_effect(action) {
                worst = worst.max(effect);
            }
            worst == Effect::Destructive
        },
    );
    worst
}

/// What a parameter's name says about saving a read's output.
#[derive(Clone, Copy)]
enum Saves {
    No,
    /// `output` may be `json` or `report.json`.
    IfGivenFile,
    IfGiven,
}

fn saves_output(tool: &ToolJudgement, arguments: &Value) -> bool {
    let classify = |name: &str| {
        let saves = tool.output_parameters.iter().any(|known| known == name)
            || words(name).next().is_some_and(|word| SAVING.has(word))
            || (OUTPUTS.occur_in(name) && PATHS.occur_in(name) && words(name).count() > 1)
            || (!tool.handles_files && FILE_NAMES.has(name));
        match (saves, OUTPUTS.end(name)) {
            (true, _) => Saves::IfGiven,
            (false, true) => Saves::IfGivenFile,
            (false, false) => Saves::No,
        }
    };
    let is_real_path = real_path_test(arguments);
    any_leaf(arguments, classify, |saves, leaf| match (saves, leaf) {
        (_, Leaf::Text(text)) if is_real_path(text) => false,
        (Saves::IfGiven, Leaf::Text(text)) => !text.is_empty(),
        (Saves::IfGiven, Leaf::Other(value)) => value == true,
        (Saves::IfGivenFile, Leaf::Text(text)) => {
            starts_like_path(text) || (text.contains(['.', '/']) && !text.contains([' ', ':']))
        }
        _ => false,
    })
}

#[derive(Clone, Copy)]
enum Holds {
    Address,
    LocalPattern,
    Anything,
}

fn has_address(tool: &ToolJudgement, arguments: &Value) -> bool {
    let classify = |name: &str| {
        if ADDRESSES.occur_in(name) || tool.address_parameters.iter().any(|known| known == name) {
            Holds::Address
        } else if tool.closed_world && PATTERNS.end(name) {
            Holds::LocalPattern
        } else {
            Holds::Anything
        }
    };
    let is_real_path = real_path_test(arguments);
    any_string(arguments, classify, |holds, text| match holds {
        _ if is_real_path(text) => false,
        Holds::Address => holds_web_address(text) || is_host(text),
        Holds::LocalPattern => false,
        Holds::Anything => holds_web_address(text),
    })
}
