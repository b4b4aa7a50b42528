//! A card as text. Nothing is folded or cut: what is not shown could not have been agreed to.

use venia_gate::{Offer, Scope, Span};
use venia_mcp::Json;
use venia_policy::{Condition, Effect, RuleKind, Secret, Test};
use venia_store::{Card, CardCall, CardState};

use super::{time_left, visible, word};

/// More empty lines than this in a row are counted, so that they cannot scroll the rest away.
const MOST_EMPTY_LINES: usize = 2;

pub fn describe(card: &Card) -> String {
    let mut lines = Vec::new();
    for call in &card.calls {
        lines.push(headline(card, call));
        lines.extend(fields(call.arguments()));
        lines.extend(warnings(call).map(String::from));
    }
    lines.push(format!("Asks because {} ({}).", card.reason.explanation(), card.reason));
    let client = card.client.as_deref().map_or("its MCP client".into(), visible);
    lines.push(format!("Your own request; the reply goes to {client} alone."));
    lines.extend(card.note.as_deref().map(|note| format!("You said: {}", visible(note))));
    let standing = match card.state {
        CardState::Open => format!("{} left", time_left(card.expires_at)),
        ended => word(ended),
    };
    format!("┌ {}\n└ Card {} · {standing}", lines.join("\n│ "), card.id)
}

fn headline(card: &Card, call: &CardCall) -> String {
    let subject = &call.subject;
    let effect = match subject.effect {
        Effect::Read => "reads",
        Effect::Write => "changes",
        Effect::Destructive => "DELETES OR OVERWRITES",
    };
    let (tool, address) = (visible(&subject.tool), visible(&subject.goes_to.address));
    format!("{} wants to {tool} with {} ({address}) · {effect}", card.agent, subject.connector)
}

fn warnings(call: &CardCall) -> impl Iterator<Item = &'static str> {
    [
        (
            call.subject.secret != Secret::None,
            "What it reads goes to the agent's model, and may hold a secret.",
        ),
        (
            call.subject.tool_changed,
            "This tool has changed since you trusted it: see `venia connector show`.",
        ),
        (
            call.subject.may_be_done_already,
            "The same call was sent before and never answered: it may be done already.",
        ),
        (call.edited, "You edited these arguments."),
    ]
    .into_iter()
    .filter_map(|(applies, warning)| applies.then_some(warning))
}

/// The arguments as indented lines, set off by an empty one on each side.
pub fn fields(arguments: &str) -> Vec<String> {
    let mut lines = vec![String::new()];
    let members = Json::parse(arguments).and_then(|arguments| arguments.to_object()).unwrap_or_default();
    members.iter().for_each(|(name, value)| field(&format!("{}:", visible(name)), value, 1, &mut lines));
    if lines.len() == 1 {
        lines.push("  (no arguments)".into());
    }
    lines.push(String::new());
    lines
}

fn field(label: &str, value: &Json, depth: usize, lines: &mut Vec<String>) {
    let indent = "  ".repeat(depth);
    let parts: Vec<(String, Json)> = match (value.to_object(), value.to_items()) {
        (Ok(members), _) => {
            members.iter().map(|(name, value)| (format!("{}:", visible(name)), value.clone())).collect()
        }
        (_, Ok(items)) => items.into_iter().map(|item| ("-".into(), item)).collect(),
        _ => Vec::new(),
    };
    match value.read::<String>() {
        Ok(text) if text.contains('\n') => {
            lines.push(format!("{indent}{label}"));
            lines.extend(paragraph(&text).map(|line| format!("{indent}  ┆ {line}")));
        }
        Ok(text) if !text.trim().is_empty() => lines.push(format!("{indent}{label} {}", visible(&text))),
        _ if parts.is_empty() => lines.push(format!("{indent}{label} {}", visible(value.as_str()))),
        _ => {
            lines.push(format!("{indent}{label}"));
            parts.iter().for_each(|(label, part)| field(label, part, depth + 1, lines));
        }
    }
}

fn paragraph(text: &str) -> impl Iterator<Item = String> {
    let lines: Vec<&str> = text.split('\n').collect();
    let runs = lines.chunk_by(|one, next| one.trim().is_empty() && next.trim().is_empty());
    let shown = runs.flat_map(|run| match run.len() {
        ..=MOST_EMPTY_LINES => run.iter().map(|line| visible(line)).collect(),
        empty => vec![format!("⟨{empty} empty lines⟩")],
    });
    shown.collect::<Vec<_>>().into_iter()
}

pub fn describe_offer(offer: &Offer, call: &CardCall) -> String {
    let what = match offer.scope {
        Scope::Tool | Scope::Site => visible(&call.subject.tool),
        Scope::Connector => format!("every change of {}", call.subject.connector),
    };
    let span = match (offer.span, offer.kind) {
        (Span::While, _) => "for 30 minutes, in this session",
        (Span::Always, RuleKind::Always) => "from now on, until the agent has read outside text",
        (Span::Always, _) => "from now on",
    };
    format!("{what}{}, {span}", describe_conditions(&offer.conditions))
}

/// Empty, or a clause that begins with a space.
pub fn describe_conditions(conditions: &[Condition]) -> String {
    let clause = |condition: &Condition| {
        let test = match condition.test {
            Test::Equals => "is",
            Test::Under => "is under",
            Test::Site => "is on",
        };
        visible(&format!("{} {test} {}", condition.argument, condition.values.join(" or ")))
    };
    let clauses: Vec<String> = conditions.iter().map(clause).collect();
    if clauses.is_empty() { String::new() } else { format!(" when {}", clauses.join(" and ")) }
}
