//! One call, with the facts gathered about it and the decision that follows from them.

use std::sync::Arc;
use std::time::Duration;

use venia_mcp::{Arguments, Object};
use venia_policy::{Address, Decision, Effect, Facts, Reason, RuleKind, Test, Verdict, decide};
use venia_store::{Asks, Card, Digest, Entry, Id, Line, Outcome, Rule, digest};

use crate::setback::Setback;
use crate::{Agent, Connector, Instance, Permit, Request, Snapshot, Tool};

/// The owner's yes.
#[derive(Clone)]
pub(crate) struct Approval {
    pub(crate) card: Card,
    /// The tool as it was when the owner was asked.
    pub(crate) fingerprint: Digest,
}

#[derive(Clone)]
pub(crate) struct Case {
    /// The id of its line in the log.
    pub(crate) id: Id,
    pub(crate) request: Arc<Request>,
    pub(crate) agent: Arc<Agent>,
    pub(crate) connector: Arc<Connector>,
    pub(crate) tool: Arc<Tool>,
    pub(crate) arguments: Arguments,
    pub(crate) facts: Facts,
    pub(crate) decision: Decision,
    pub(crate) approval: Option<Box<Approval>>,
    /// An equal call was sent and never answered.
    pub(crate) may_be_done_already: bool,
    /// The generation of the snapshot that the facts came from.
    judged_at: Option<u64>,
}

impl Case {
    /// A case starts out refused, until it is judged.
    pub(crate) fn new(
        request: Arc<Request>,
        agent: Arc<Agent>,
        (connector, tool): (Arc<Connector>, Arc<Tool>),
        arguments: Arguments,
    ) -> Self {
        let facts = Facts { granted: false, ..Facts::default() };
        let decision = decide(&facts);
        let (id, approval, may_be_done_already, judged_at) = (Id::timed(), None, false, None);
        Self {
            id,
            request,
            agent,
            connector,
            tool,
            arguments,
            facts,
            decision,
            approval,
            may_be_done_already,
            judged_at,
        }
    }

    /// Takes what the disk says of the arguments. [`Self::judge`] establishes every other fact.
    pub(crate) fn set_names_venia(&mut self, names_venia: bool) {
        self.facts.names_venia = names_venia;
        self.judged_at = None;
    }

    /// Gathers the facts as `snapshot` has them, and decides.
    pub(crate) fn judge(&mut self, snapshot: &Snapshot) {
        if self.judged_at == Some(snapshot.generation) && self.is_plain_read() {
            return;
        }
        self.judged_at = Some(snapshot.generation);
        let granted =
            self.find_again(snapshot).is_some() && self.connector.record.enabled && self.tool.record.enabled;
        let call = self.tool.judge_call(self.arguments.value());
        self.facts = Facts {
            granted,
            names_venia: self.facts.names_venia,
            effect: call.effect,
            secret: call.secret,
            // An outside client's conversation is hidden from us: no address in it is known, and
            // it may have read anything.
            address: if call.has_address { Address::Unknown } else { Address::None },
            outside_text: true,
            ..Facts::default()
        };
        self.facts.rule = self.strictest_rule();
        self.decision = decide(&self.facts);
    }

    fn find_again(&mut self, snapshot: &Snapshot) -> Option<()> {
        self.agent = snapshot.agent(self.agent.record.id)?.clone();
        self.connector = self.agent.connector(self.connector.record.id)?.clone();
        self.tool = self.connector.tool(&self.tool.name)?.clone();
        Some(())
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
        !self.request.has_seen_secret() && !self.may_be_done_already
    }

    fn matches(&self, rule: &Rule) -> bool {
        let arguments = self.arguments.value();
        if !rule.kind.loosens() {
            return venia_policy::catches(&rule.conditions, arguments);
        }
        let covers_tool = rule.tool.is_some()
            || self.facts.effect != Effect::Read
            || rule.conditions.iter().any(|condition| condition.test == Test::Site);
        covers_tool
            && self.may_loosen()
            && self.tool.record.first_seen_at <= rule.created_at
            && rule.request.is_none_or(|request| request == self.request.id)
            && !rule.has_expired()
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
        self.connector.instance()
    }

    /// The one place where a permit is made.
    pub(crate) fn permit(&self, extras: Object) -> Result<Permit, Setback> {
        self.unless_refused()?;
        let cleared = match &self.approval {
            Some(approval) => approval.fingerprint == self.tool.record.fingerprint,
            None => self.decision.verdict == Verdict::Allow,
        };
        if !cleared {
            return Err(Setback::Overtaken);
        }
        let (tool, arguments) = (self.tool.name.clone(), self.arguments.exact().clone());
        let time_limit = Duration::from_secs(self.connector.record.timeout_seconds.into());
        Ok(Permit { instance: self.instance(), tool, time_limit, arguments, extras })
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
