//! One call, with the facts gathered about it and the decision that follows from them.

use std::ops::Deref;
use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;
use venia_mcp::{Arguments, LookupKind, Object};
use venia_policy::{Address, Decision, Effect, Facts, Reason, RuleKind, Test, Verdict, decide};
use venia_store::{Asks, Card, Digest, Entry, Id, Line, Outcome, Rule, digest};

use crate::paths::Paths;
use crate::setback::Setback;
use crate::{Agent, Connector, Instance, Permit, Request, Snapshot, Tool};

/// The owner's yes.
#[derive(Clone)]
pub(crate) struct Approval {
    pub(crate) card: Card,
    /// The tool as it was when the owner was asked.
    pub(crate) fingerprint: Digest,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    ToolCall,
    /// `is_listed`: the connector itself offered this very resource, so its address was not made up.
    Lookup {
        kind: LookupKind,
        is_listed: bool,
    },
    /// The connector wants the client's model to write something for it.
    Sampling,
}

/// What is asked, and of whom.
#[derive(Clone)]
pub(crate) struct Matter {
    pub(crate) kind: Kind,
    pub(crate) agent: Arc<Agent>,
    pub(crate) project: Option<Id>,
    pub(crate) connector: Arc<Connector>,
    pub(crate) tool: Arc<Tool>,
    pub(crate) arguments: Arguments,
    /// What the client sent beside the arguments.
    pub(crate) extras: Object,
}

#[derive(Clone)]
pub(crate) struct Case {
    /// The id of its line in the log.
    pub(crate) id: Id,
    pub(crate) request: Arc<Request>,
    pub(crate) matter: Matter,
    pub(crate) facts: Facts,
    pub(crate) decision: Decision,
    pub(crate) approval: Option<Box<Approval>>,
    /// An equal call was sent and never answered.
    pub(crate) may_be_done_already: bool,
    paths: Paths,
    /// The generation of the snapshot that the facts came from.
    judged_at: Option<u64>,
}

impl Deref for Case {
    type Target = Matter;

    fn deref(&self) -> &Matter {
        &self.matter
    }
}

impl Case {
    /// A case starts out refused, until it is judged.
    pub(crate) fn new(request: Arc<Request>, matter: Matter) -> Self {
        let facts = Facts { granted: false, ..Facts::default() };
        let (approval, may_be_done_already, paths, judged_at) = Default::default();
        let (id, decision) = (Id::timed(), decide(&facts));
        Self { id, request, matter, facts, decision, approval, may_be_done_already, paths, judged_at }
    }

    /// Takes what the disk says of the arguments. [`Self::judge`] establishes every other fact.
    pub(crate) fn set_paths(&mut self, paths: Paths) {
        self.paths = paths;
        self.judged_at = None;
    }

    /// Gathers the facts as `snapshot` has them, and decides.
    pub(crate) fn judge(&mut self, snapshot: &Snapshot) {
        if self.judged_at == Some(snapshot.generation) && self.is_plain_read() {
            return;
        }
        self.judged_at = Some(snapshot.generation);
        let granted = self.find_again(snapshot).is_some()
            && self.connector.serves(self.project)
            && self.tool.record.enabled;
        let call = self.tool.judge_call(self.arguments_on_disk());
        let has_address = call.has_address && !matches!(self.kind, Kind::Lookup { is_listed: true, .. });
        self.facts = Facts {
            granted,
            names_venia: self.paths.name_venia,
            effect: call.effect,
            secret: call.secret,
            // An outside client's conversation is hidden from us: no address in it is known, and
            // it may have read anything.
            address: if has_address { Address::Unknown } else { Address::None },
            outside_text: true,
            ..Facts::default()
        };
        self.facts.rule = self.strictest_rule();
        self.decision = decide(&self.facts);
    }

    fn find_again(&mut self, snapshot: &Snapshot) -> Option<()> {
        let matter = &mut self.matter;
        matter.agent = snapshot.agent(matter.agent.record.id)?.clone();
        matter.connector = matter.agent.connector(matter.connector.record.id)?.clone();
        if matter.kind == Kind::ToolCall {
            matter.tool = matter.connector.tool(&matter.tool.name)?.clone();
        }
        Some(())
    }

    /// The arguments together with where their paths really lead. Only ever used to tighten.
    fn arguments_on_disk(&self) -> &Value {
        self.paths.widened_arguments.as_deref().unwrap_or(self.arguments.value())
    }

    fn strictest_rule(&self) -> Option<RuleKind> {
        let remembered = self.agent.rules_for(self.connector.record.id, &self.tool.name);
        let remembered = remembered.filter(|rule| self.matches(rule)).map(|rule| rule.kind);
        let shorthand = match self.agent.record.asks {
            Asks::Everything => Some(RuleKind::Ask),
            Asks::Changes => None,
            Asks::Risky => (!self.tool.record.is_new && self.may_loosen()).then_some(RuleKind::Always),
        };
        remembered.chain(shorthand).chain(self.tool.has_changed().then_some(RuleKind::Ask)).min()
    }

    fn may_loosen(&self) -> bool {
        self.kind != Kind::Sampling && !self.request.has_seen_secret() && !self.may_be_done_already
    }

    fn matches(&self, rule: &Rule) -> bool {
        let arguments = self.arguments.value();
        if !rule.kind.loosens() {
            return venia_policy::catches(&rule.conditions, self.arguments_on_disk());
        }
        let covers_tool = rule.tool.is_some()
            || (self.kind == Kind::ToolCall && self.facts.effect != Effect::Read)
            || rule.conditions.iter().any(|condition| condition.test == Test::Site);
        covers_tool
            && self.may_loosen()
            && self.tool.record.first_seen_at <= rule.created_at
            && rule.request.is_none_or(|request| request == self.request.id)
            && !rule.has_expired()
            && !rule.conditions.iter().any(|condition| self.paths.slip_out_of(condition))
            && venia_policy::permits(&rule.conditions, arguments)
    }

    /// Whether this very call would have run unasked, had `rule` existed.
    pub(crate) fn would_pass_with(&self, rule: &Rule) -> bool {
        let strictest = self.facts.rule.into_iter().chain([rule.kind]).min();
        self.matches(rule) && decide(&Facts { rule: strictest, ..self.facts }).verdict == Verdict::Allow
    }

    /// The only kind of call that may be logged after it ran.
    pub(crate) fn is_plain_read(&self) -> bool {
        self.decision.reason == Reason::Read && self.approval.is_none()
    }

    pub(crate) fn unless_refused(&self) -> Result<(), Setback> {
        match self.decision.verdict {
            Verdict::Refuse => Err(Setback::Refused(self.decision.reason)),
            _ => Ok(()),
        }
    }

    /// The same for calls of one agent to one tool with arguments that mean the same.
    pub(crate) fn likeness(&self) -> i64 {
        let (agent, connector) = (self.agent.record.id, self.connector.record.id);
        let digest = digest(format!("{agent} {connector} {:?} {}", self.tool.name, self.arguments.value()));
        i64::from_le_bytes(std::array::from_fn(|index| digest[index]))
    }

    pub(crate) fn instance(&self) -> Instance {
        self.connector.instance(self.project)
    }

    /// Whether it may go ahead: allowed by the rules, or by the owner for this very tool.
    pub(crate) fn cleared(&self) -> Result<(), Setback> {
        self.unless_refused()?;
        let is_cleared = match &self.approval {
            Some(approval) => approval.fingerprint == self.tool.record.fingerprint,
            None => self.decision.verdict == Verdict::Allow,
        };
        if is_cleared { Ok(()) } else { Err(Setback::Overtaken) }
    }

    /// The one place where a permit is made.
    pub(crate) fn permit(&self) -> Result<Permit, Setback> {
        self.cleared()?;
        Ok(Permit {
            instance: self.instance(),
            lookup: if let Kind::Lookup { kind, .. } = self.kind { Some(kind) } else { None },
            tool: self.tool.clone(),
            time_limit: Duration::from_secs(self.connector.record.timeout_seconds.into()),
            arguments: self.arguments.exact().clone(),
            extras: self.extras.clone(),
        })
    }

    pub(crate) fn line(&self, outcome: Outcome) -> Line {
        let card = self.approval.as_ref().map(|approval| &approval.card);
        self.line_with_card(card, outcome)
    }

    pub(crate) fn line_with_card(&self, card: Option<&Card>, outcome: Outcome) -> Line {
        let entry = Entry {
            ownership: self.agent.record.ownership,
            request: self.request.id,
            asker: self.facts.asker,
            audience: self.facts.place,
            agent: self.agent.name.clone(),
            connector: self.connector.name.clone(),
            tool: self.tool.name.clone(),
            effect: self.facts.effect,
            verdict: card.map_or(self.decision.verdict, |_| Verdict::Ask),
            reason: card.map_or(self.decision.reason, |card| card.reason),
            card: card.map(|card| card.id),
            outcome,
            likeness: None,
        };
        Line { id: self.id, entry, size: None }
    }
}

/// The line for a name that is none of the agent's tools.
pub(crate) fn unknown_tool_line(request: &Request, agent: &Agent, name: &str) -> Line {
    let facts = Facts { granted: false, effect: Effect::Write, ..Facts::default() };
    let Decision { verdict, reason } = decide(&facts);
    let (connector, tool) = name.split_once("__").unwrap_or(("", name));
    let entry = Entry {
        ownership: agent.record.ownership,
        request: request.id,
        asker: facts.asker,
        audience: facts.place,
        agent: agent.name.clone(),
        connector: connector.into(),
        tool: tool.into(),
        effect: facts.effect,
        verdict,
        reason,
        card: None,
        outcome: Outcome::NotRun,
        likeness: None,
    };
    Line { id: Id::timed(), entry, size: None }
}
