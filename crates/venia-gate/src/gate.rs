//! The story of a call: gather facts, decide, ask, record, execute.

use std::sync::Arc;

use tokio::sync::watch;
use venia_mcp::{Arguments, Object, Reply, ToolCall, ToolResult};
use venia_policy::{Effect, Secret, Verdict};
use venia_store::{Id, Line, Outcome, digest};

use crate::case::{Case, unknown_tool_line};
use crate::setback::Setback;
use crate::{Agent, Caller, Core, Request, Snapshot, Toolset};

/// The handle for those who ask for calls.
///
/// ```
/// fn ask(gate: venia_gate::Gate, agent: venia_store::Id) {
///     let _ = gate.run_of(agent);
/// }
/// ```
///
/// It cannot answer a card:
///
/// ```compile_fail,E0599
/// fn answer(gate: venia_gate::Gate, card: venia_store::Id) {
///     let _ = gate.allow(card, venia_gate::Allow::default());
/// }
/// ```
#[derive(Clone)]
pub struct Gate(pub(crate) Arc<Core>);

impl Gate {
    pub async fn call(&self, call: ToolCall, caller: Caller) -> Reply {
        let ToolCall { name, arguments, extras } = call;
        let opened = self.0.open_case(&name, arguments, &caller).await;
        match opened {
            Ok(mut case) => {
                let ended = self.0.conduct(&mut case, extras, &caller).await;
                self.0.conclude(&case, ended)
            }
            Err(setback) => setback.into_reply(),
        }
    }

    pub async fn agent_with_token(&self, token: &str) -> venia_store::Result<Option<Arc<Agent>>> {
        Ok(self.0.registry.snapshot().await?.agent_with_token(&digest(token)).cloned())
    }

    pub async fn agent_named(&self, name: &str) -> venia_store::Result<Option<Arc<Agent>>> {
        Ok(self.0.registry.snapshot().await?.agent_named(name).cloned())
    }

    /// The request that a call with no session belongs to.
    pub async fn run_of(&self, agent: Id) -> Arc<Request> {
        self.0.runs.join(agent).await
    }

    /// Ends the rules that held for a while in `request`.
    pub async fn end(&self, request: &Request) -> venia_store::Result<()> {
        let change = self.0.registry.change().await?;
        let rules = change.agent(request.agent).into_iter().flat_map(|agent| &agent.rules);
        let ended: Vec<Id> =
            rules.filter(|rule| rule.request == Some(request.id)).map(|rule| rule.id).collect();
        if ended.is_empty() { Ok(()) } else { change.apply(self.0.registry.store.remove_rules(&ended)).await }
    }

    /// Follows an agent's tools from now on.
    pub fn watch_tools(&self, agent: &Agent) -> ToolWatch {
        ToolWatch { agent: agent.record.id, seen: agent.toolset.clone(), snapshots: self.0.registry.watch() }
    }
}

pub struct ToolWatch {
    agent: Id,
    seen: Arc<Toolset>,
    snapshots: watch::Receiver<Arc<Snapshot>>,
}

impl ToolWatch {
    /// Waits for the list of tools to change. `None` once the agent is gone.
    pub async fn changed(&mut self) -> Option<()> {
        loop {
            let present = self.snapshots.borrow_and_update().agent(self.agent)?.toolset.clone();
            let seen = std::mem::replace(&mut self.seen, present);
            if !Arc::ptr_eq(&seen, &self.seen) && seen.listing() != self.seen.listing() {
                return Some(());
            }
            self.snapshots.changed().await.ok()?;
        }
    }
}

impl Core {
    async fn conduct(&self, case: &mut Case, extras: Object, caller: &Caller) -> Result<Reply, Setback> {
        self.examine(case, caller).await?;

        let card = match self.cards.pick_up(case) {
            None if case.decision.verdict == Verdict::Ask => Some(self.cards.open(case).await?),
            pending => pending,
        };
        if let Some(card) = card {
            *case = self.cards.wait(card, caller).await?;
            self.examine(case, caller).await?;
        }

        match self.send(case, extras.clone(), caller).await {
            Err(Setback::Reconnecting) => {
                self.examine(case, caller).await?;
                self.send(case, extras, caller).await
            }
            sent => sent,
        }
    }

    async fn send(&self, case: &mut Case, extras: Object, caller: &Caller) -> Result<Reply, Setback> {
        if !case.is_plain_read() {
            self.record(case).await?;
            // Nothing waits between this last look and the sending.
            case.judge(&*self.registry.snapshot().await?);
        }
        if caller.has_left() {
            return Err(Setback::Withdrawn);
        }
        let execution = self.executor.execute(case.permit(extras)?, &caller.updates);
        Ok(caller.cancel.run_until_cancelled(execution).await.ok_or(Setback::Interrupted)??)
    }

    async fn open_case(&self, name: &str, arguments: Arguments, caller: &Caller) -> Result<Case, Setback> {
        if self.journal.is_full() {
            return Err(Setback::NotRecorded("the activity log cannot be written".into()));
        }
        let snapshot = self.registry.snapshot().await?;
        let agent = snapshot.agent(caller.request.agent);
        match agent.and_then(|agent| Some((agent, agent.toolset.find(name)?))) {
            Some((agent, target)) => Ok(Case::new(caller.request.clone(), agent.clone(), target, arguments)),
            None => {
                let name = format!("{name:.128}");
                if let Some(agent) = agent {
                    self.journal.note(unknown_tool_line(&caller.request, agent, &name));
                }
                Err(Setback::UnknownTool(name))
            }
        }
    }

    /// Judges the case on the present facts, the connector's present tools among them.
    async fn examine(&self, case: &mut Case, caller: &Caller) -> Result<(), Setback> {
        self.judge(case).await?;
        case.unless_refused()?;
        let ready = self.executor.ready(case.instance());
        caller.cancel.run_until_cancelled(ready).await.ok_or(Setback::Withdrawn)??;
        case.judge(&*self.registry.snapshot().await?);
        case.unless_refused()
    }

    pub(crate) async fn judge(&self, case: &mut Case) -> venia_store::Result<()> {
        case.may_be_done_already = self.doubts.hang_over(case);
        case.set_names_venia(self.itself.is_named(case.arguments.value(), &case.connector).await);
        case.judge(&*self.registry.snapshot().await?);
        Ok(())
    }

    /// Puts on disk that the call is about to be sent. Found like that after a crash, its outcome is unknown.
    async fn record(&self, case: &Case) -> venia_store::Result<()> {
        if case.facts.secret == Secret::Reveals {
            self.runs.note_secret(&case.request, case.agent.record.ownership).await?;
        }
        let mut line = case.line(Outcome::Running);
        line.entry.likeness = (case.facts.effect != Effect::Read).then(|| case.likeness());
        self.registry.store.record(&[line], &[]).await?;
        self.cards.announce_outcome(case, Outcome::Running);
        Ok(())
    }

    fn conclude(&self, case: &Case, ended: Result<Reply, Setback>) -> Reply {
        let (outcome, size) = match &ended {
            Ok(Ok(result)) if !ToolResult::is_error(result) => {
                (Some(Outcome::Done), Some(result.as_str().len()))
            }
            Ok(Ok(failure) | Err(failure)) => (Some(Outcome::Failed), Some(failure.as_str().len())),
            Err(setback) => (setback.outcome(), None),
        };
        match outcome {
            _ if case.facts.effect == Effect::Read => {}
            Some(Outcome::Unknown | Outcome::Cancelled) => self.doubts.raise(case.likeness()),
            Some(Outcome::Done) if case.may_be_done_already => self.doubts.lay_to_rest(case.likeness()),
            _ => {}
        }
        if let Some(outcome) = outcome {
            self.journal.note(Line { size, ..case.line(outcome) });
            self.cards.announce_outcome(case, outcome);
        }
        let reply = ended.unwrap_or_else(Setback::into_reply);
        match owners_words(case) {
            Some(words) => reply.map(|result| ToolResult::with_text(&result, &words).unwrap_or(result)),
            None => reply,
        }
    }
}

/// What the model should know of how the owner allowed its call.
fn owners_words(case: &Case) -> Option<String> {
    let card = &case.approval.as_ref()?.card;
    let edited = card.calls.iter().any(|call| call.edited);
    let edit =
        edited.then(|| format!("The owner edited this call. Its arguments were: {}", case.arguments.exact()));
    let note = card.note.as_ref().map(|note| format!("The owner allowed this call, and said: \"{note}\""));
    edit.into_iter().chain(note).reduce(|edit, note| format!("{edit}\n{note}"))
}
