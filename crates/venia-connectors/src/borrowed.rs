//! Connectors that Claude Code and Codex lend, made to look like any other server.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use futures_util::{Stream, stream};
use serde_json::json;
use tokio::sync::{mpsc, watch};
use venia_borrow::{CallError, Host, Inventory, Launcher, Lender, Options, Process, Question, State};
use venia_gate::{Backchannel, Registry, Snapshot};
use venia_mcp::{Json, Object, Reply, Revision, RpcError};
use venia_store::{Borrowed, Endpoint, Lender as Program};

use crate::fault::Undelivered;
use crate::program::Family;
use crate::program::search::{self, Found};
use crate::receive::ask_one;
use crate::{Fault, FaultKind};

/// What the last look at one program found.
#[derive(Clone, Default)]
pub struct Look {
    pub is_checking: bool,
    pub is_installed: bool,
    /// `None` before the first look has ended.
    pub found: Option<Result<Arc<Inventory>, Fault>>,
}

pub struct Lenders {
    registry: Arc<Registry>,
    programs: [Lending; 2],
}

struct Lending {
    program: Program,
    lender: Arc<Lender>,
    look: watch::Sender<Look>,
}

/// Finds the program anew at each start, so that one installed later is found too.
struct Locator(Program);

impl Locator {
    fn find(&self) -> Option<Found> {
        let (variable, name) = match self.0 {
            Program::Claude => ("VENIA_CLAUDE", "claude"),
            Program::Codex => ("VENIA_CODEX", "codex"),
        };
        Some(std::env::var(variable).unwrap_or(name.into()))
            .filter(|it| !it.is_empty())
            .and_then(|it| search::find_quietly(&it))
    }
}

impl Launcher for Locator {
    fn launch(&self, args: &[String], env: &[(String, String)], folder: &Path) -> std::io::Result<Process> {
        let mut command = self.find().ok_or(std::io::ErrorKind::NotFound)?.command(folder);
        command.args(args).envs(env.iter().cloned());
        let (family, (stdin, stdout, stderr)) = Family::spawn(command)?;
        Ok(Process { stdin, stdout, stderr, guard: Box::new(family) })
    }
}

pub fn host(program: Program) -> Host {
    match program {
        Program::Claude => Host::Claude,
        Program::Codex => Host::Codex,
    }
}

impl Lenders {
    pub(crate) fn new(registry: Arc<Registry>, snapshot: &Snapshot) -> Self {
        let programs = [Program::Claude, Program::Codex].map(|program| {
            let lender = Lender::new(host(program), Arc::new(Locator(program)));
            lender.remember(known_tools(snapshot, program));
            Lending { program, lender, look: watch::Sender::default() }
        });
        Self { registry, programs }
    }

    pub fn looks(&self) -> [(Program, Look); 2] {
        self.programs.each_ref().map(|it| (it.program, it.look.borrow().clone()))
    }

    /// Asks both programs, side by side, what they have.
    pub(crate) async fn look_again(&self, codex_apps_blocked_by_venia: bool) {
        let look_at = async |Lending { program, lender, look }: &Lending| {
            let is_installed = Locator(*program).find().is_some();
            look.send_modify(|look| (look.is_checking, look.is_installed) = (true, is_installed));
            self.registry.announce();
            let found = match is_installed {
                true => {
                    lender.discover(Options { codex_apps_blocked_by_venia }).await.map_err(
                        |error| match error {
                            venia_borrow::Error::Unsupported { .. } => FaultKind::Unsupported.because(error),
                            _ => FaultKind::Exited.because(error),
                        },
                    )
                }
                false => Err(FaultKind::NotFound.because(format!("{program} was not found on this machine"))),
            };
            look.send_replace(Look { is_checking: false, is_installed, found: Some(found) });
            self.registry.announce();
        };
        tokio::join!(look_at(&self.programs[0]), look_at(&self.programs[1]));
    }

    /// Yields whenever a connector that was still starting at the last look has come up or failed.
    pub(crate) fn late_arrivals(&self) -> impl Stream<Item = ()> {
        stream::select_all(self.programs.each_ref().map(|Lending { lender, look, .. }| {
            Box::pin(stream::unfold(lender.updates(), move |mut updates| async move {
                updates.changed().await.ok()?;
                let inventory = updates.borrow_and_update().clone();
                look.send_modify(|look| look.found = inventory.map(Ok).or(look.found.take()));
                Some(((), updates))
            }))
        }))
    }

    pub(crate) async fn loan(&self, borrowed: &Borrowed) -> Result<Loan, Fault> {
        let Lending { program, lender, look } = &self.programs[borrowed.host as usize];
        let found = look
            .subscribe()
            .wait_for(|look| look.found.is_some())
            .await
            .ok()
            .and_then(|look| look.found.clone());
        let inventory = found.ok_or_else(Fault::stopped)??;
        let gone = || {
            FaultKind::NotFound.because(format!("{program} no longer has it, or it is switched off there"))
        };
        let lent = inventory.connectors.iter().find(|lent| lent.key == borrowed.key).ok_or_else(gone)?;
        let remedy = lent.remedy(host(*program)).unwrap_or_default();
        match lent.state {
            State::Ready => {
                Ok(Loan { lender: lender.clone(), key: lent.key.clone(), tools: Json::array(&lent.tools) })
            }
            State::NeedsSignIn => Err(FaultKind::HostSignIn.because(remedy)),
            State::Failed | State::Pending => Err(FaultKind::Unreachable.because(remedy)),
        }
    }
}

fn known_tools(snapshot: &Snapshot, program: Program) -> HashMap<String, Vec<Json>> {
    let lent = snapshot.connectors().filter_map(|connector| match &connector.endpoint {
        Some(Endpoint::Borrowed(borrowed)) if borrowed.host == program => {
            Some((borrowed.key.clone(), connector))
        }
        _ => None,
    });
    lent.map(|(key, connector)| {
        (key, connector.tools().flat_map(|tool| Json::parse(&*tool.record.definition)).collect())
    })
    .collect()
}

pub(crate) struct Loan {
    lender: Arc<Lender>,
    key: String,
    tools: Json,
}

impl Loan {
    pub(crate) async fn request(
        &self,
        method: &str,
        params: &Object,
        back: Option<&Backchannel>,
    ) -> Result<Reply, Undelivered> {
        Ok(match (method, back) {
            ("initialize", _) => Ok(Json::of(
                &json!({"protocolVersion": Revision::LAST_HANDSHAKE.as_str(), "capabilities": {"tools": {}}}),
            )),
            ("tools/list", _) => Ok(Object::default().with("tools", self.tools.clone()).to_json()),
            ("tools/call", Some(back)) => Ok(self.call(params, back).await.map_err(|error| match error {
                CallError::NotSent(cause) => Undelivered::NotSent(FaultKind::Unreachable.because(cause)),
                CallError::Unanswered(cause) => {
                    Undelivered::Unanswered(FaultKind::Unreachable.because(cause))
                }
            })?),
            (other, _) => Err(RpcError::method_not_found(other).into()),
        })
    }

    async fn call(&self, params: &Object, back: &Backchannel) -> Result<Json, CallError> {
        let tool: String = params.read("name").unwrap_or_default();
        let arguments = params.get("arguments").cloned().unwrap_or(Json::EMPTY_OBJECT);
        let (asker, mut questions) = mpsc::channel(4);
        let relay = async {
            while let Some(Question { params, answer }) = questions.recv().await {
                let answered = ask_one(back, "elicitation/create", params).await;
                let _ = answer.send(answered.unwrap_or_else(|_| Json::of(&json!({"action": "cancel"}))));
            }
            std::future::pending().await
        };
        tokio::select! {
            result = self.lender.call(&self.key, &tool, &arguments, asker) => result,
            never = relay => never,
        }
    }
}
