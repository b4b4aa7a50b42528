//! The story of a call: gather facts, decide, ask, record, execute.

use std::path::PathBuf;
use std::sync::Arc;

use venia_mcp::{ClientRequest, Json, Lookup, LookupKind, Reply, ToolCall, ToolResult};
use venia_policy::{Effect, Secret, Verdict};
use venia_store::{Id, Line, Millis, Outcome, digest};

use crate::case::{Case, Kind, Matter, unknown_tool_line};
use crate::lookups::Shelves;
use crate::paths::Paths;
use crate::projects::reach_of;
use crate::setback::Setback;
use crate::setup::Reach;
use crate::{Agent, Backchannel, Caller, Core, Request, Watch};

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
    pub async fn serve(&self, request: ClientRequest, caller: &Caller) -> Reply {
        let core = &self.0;
        let is_tool_call = matches!(request, ClientRequest::Call(_));
        let is_list = matches!(
            request,
            ClientRequest::Tools
                | ClientRequest::List(_)
                | ClientRequest::Lookup(Lookup { kind: LookupKind::Subscription, .. })
        );
        let (agent, reach) = match core.find_agent(caller, is_list).await {
            Ok(found) => found,
            Err(setback) => return setback.into_reply(is_tool_call),
        };
        let shelves = Shelves { core, agent: &agent, reach };
        match request {
            ClientRequest::Tools => Ok(agent.toolset.listing(reach, caller.client.is_stateless)),
            ClientRequest::Call(call) => core.call_tool(call, agent, reach, caller).await,
            // Boxed, or their size would be paid for in every tool call's future.
            ClientRequest::List(listing) => Ok(Box::pin(shelves.list(listing)).await),
            ClientRequest::Lookup(lookup) => Box::pin(shelves.look_up(lookup, caller)).await,
            ClientRequest::Unsubscribe { uri } => {
                caller.request.subscriptions.lock().retain(|_, shown| *shown != uri);
                Ok(Json::EMPTY_OBJECT)
            }
        }
    }

    pub async fn agent_with_token(&self, token: &str) -> venia_store::Result<Option<Arc<Agent>>> {
        Ok(self.0.registry.snapshot().await?.agent_with_token(&digest(token)).cloned())
    }

    pub async fn agent_named(&self, name: &str) -> venia_store::Result<Option<Arc<Agent>>> {
        Ok(self.0.registry.snapshot().await?.agent_named(name).cloned())
    }

    pub async fn folder_of_project(&self, name: &str) -> venia_store::Result<Option<PathBuf>> {
        let snapshot = self.0.registry.snapshot().await?;
        Ok(snapshot
            .projects
            .iter()
            .find(|project| project.name == name)
            .map(|project| project.folder.clone()))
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

    /// What to tell an agent whose call waited on `card` and is no longer held, and when it began.
    pub async fn last_word_on(&self, agent: &Agent, card: Id) -> venia_store::Result<Option<(Json, Millis)>> {
        let card = self.0.registry.store.card(agent.record.ownership.owner, card).await?;
        Ok(card.filter(|card| card.agent == agent.record.name).map(|card| {
            let text = match card.calls.first().map(|call| call.outcome) {
                Some(Outcome::Done | Outcome::Failed) => {
                    "This call ran, but its result is no longer kept.".into()
                }
                Some(Outcome::NotRun) => {
                    Setback::CardEnded { state: card.state, reason: card.reason, words: card.note }
                        .to_string()
                }
                _ => Setback::Unanswered("its answer never came".into()).to_string(),
            };
            (ToolResult::error(&text), card.created_at)
        }))
    }

    /// Follows what `request` has to be told from now on.
    pub fn watch(&self, request: Arc<Request>) -> Watch {
        Watch::new(&self.0.registry, request)
    }
}

impl Core {
    /// Takes a matter from its facts to its reply.
    pub(crate) async fn conduct(
        self: &Arc<Self>,
        case: &mut Case,
        caller: &Caller,
    ) -> Result<Reply, Setback> {
        self.obtain_leave(case, caller).await?;
        match self.send(case, caller).await {
            // Nothing was sent, but the connector may come back with other tools.
            Err(Setback::Reconnecting) => {
                self.examine(case, caller).await?;
                self.send(case, caller).await
            }
            ended => ended,
        }
    }

    async fn send(self: &Arc<Self>, case: &mut Case, caller: &Caller) -> Result<Reply, Setback> {
        self.last_look(case, caller).await?;
        let execution = self.executor.execute(case.permit()?, Backchannel::new(self.clone(), caller, case));
        Ok(caller.cancel.run_until_cancelled(execution).await.ok_or(Setback::Interrupted)??)
    }

    /// Judges the case, and asks the owner if that is the verdict.
    pub(crate) async fn obtain_leave(&self, case: &mut Case, caller: &Caller) -> Result<(), Setback> {
        self.examine(case, caller).await?;
        let pending = self.cards.pick_up(case);
        if pending.is_none() && case.decision.verdict == Verdict::Allow {
            return Ok(());
        }
        // Boxed, or its size would be paid for by every read.
        Box::pin(async {
            let card = match pending {
                Some(card) => card,
                None => self.cards.open(case, caller).await?,
            };
            *case = self.cards.wait(card, caller).await?;
            self.examine(case, caller).await
        })
        .await
    }

    /// Judges the case on the present facts, the connector's present tools among them.
    async fn examine(&self, case: &mut Case, caller: &Caller) -> Result<(), Setback> {
        self.judge(case).await?;
        case.unless_refused()?;
        if case.kind != Kind::Sampling {
            let ready = self.executor.ready(case.instance());
            caller.cancel.run_until_cancelled(ready).await.ok_or(Setback::Withdrawn)??;
        }
        case.judge(&*self.registry.snapshot().await?);
        case.unless_refused()
    }

    pub(crate) async fn judge(&self, case: &mut Case) -> venia_store::Result<()> {
        case.may_be_done_already = self.doubts.hang_over(case);
        case.set_paths(Paths::of(case, &self.itself, &*self.registry.snapshot().await?).await);
        case.judge(&*self.registry.snapshot().await?);
        Ok(())
    }

    /// Records the call and judges it once more. Nothing may wait between this and the sending.
    pub(crate) async fn last_look(&self, case: &mut Case, caller: &Caller) -> Result<(), Setback> {
        if !case.is_plain_read() {
            Box::pin(self.record(case)).await?;
            case.judge(&*self.registry.snapshot().await?);
        }
        if caller.has_left() { Err(Setback::Withdrawn) } else { Ok(()) }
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

    /// Logs how the case ended, and words that for its caller.
    pub(crate) fn conclude(&self, case: &Case, ended: Result<Reply, Setback>) -> Reply {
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
        let is_tool_call = case.kind == Kind::ToolCall;
        let reply = ended.unwrap_or_else(|setback| setback.into_reply(is_tool_call));
        match owners_words(case).filter(|_| is_tool_call) {
            Some(words) => reply.map(|result| ToolResult::with_text(&result, &words).unwrap_or(result)),
            None => reply,
        }
    }

    async fn find_agent(&self, caller: &Caller, is_for_list: bool) -> Result<(Arc<Agent>, Reach), Setback> {
        if self.journal.is_full() {
            return Err(Setback::NotRecorded("the activity log cannot be written".into()));
        }
        let snapshot = self.registry.snapshot().await?;
        let removed = Setback::Refused(venia_policy::Reason::NotGranted);
        let agent = snapshot.agent(caller.request.agent).ok_or(removed)?.clone();
        Ok((agent, reach_of(caller, &snapshot, is_for_list).await?))
    }

    async fn call_tool(
        self: &Arc<Self>,
        call: ToolCall,
        agent: Arc<Agent>,
        reach: Reach,
        caller: &Caller,
    ) -> Reply {
        let ToolCall { name, arguments, extras } = call;
        let Some((connector, tool)) = agent.toolset.find(&name) else {
            let name = format!("{name:.128}");
            self.journal.note(unknown_tool_line(&caller.request, &agent, &name));
            return Setback::UnknownTool(name).into_reply(true);
        };
        let matter = Matter {
            kind: Kind::ToolCall,
            agent,
            project: reach.project(),
            connector,
            tool,
            arguments,
            extras,
        };
        let mut case = Case::new(caller.request.clone(), matter);
        let ended = self.conduct(&mut case, caller).await;
        self.conclude(&case, ended)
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
