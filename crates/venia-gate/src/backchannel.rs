//! The way from a running call back to its client.

use std::sync::{Arc, LazyLock};

use venia_mcp::{Arguments, Json, Object, RpcError};
use venia_policy::Effect;
use venia_store::Id;

use crate::case::{Case, Kind, Matter};
use crate::{Caller, Client, Core, Tool, Update};

const SAMPLING: &str = "sampling/createMessage";

#[derive(Clone)]
pub struct Backchannel(Arc<Inner>);

struct Inner {
    core: Arc<Core>,
    caller: Caller,
    id: Id,
    call: Matter,
}

impl Backchannel {
    pub(crate) fn new(core: Arc<Core>, caller: &Caller, case: &Case) -> Self {
        // A connector that is waiting for its answer cannot be told to come back later.
        let caller = Caller { patient_until: None, ..caller.clone() };
        Self(Arc::new(Inner { core, caller, id: case.id, call: case.matter.clone() }))
    }

    pub fn client(&self) -> &Client {
        &self.0.caller.client
    }

    /// The same for the calls of one client. Those with no session may come from anyone who has the token.
    pub fn origin(&self) -> Id {
        let Inner { caller, id, .. } = &*self.0;
        if caller.request.has_session { caller.request.id } else { *id }
    }

    /// What a slow client has no room for is dropped.
    pub fn progress(&self, params: Object) {
        let _ = self.0.caller.updates.try_send(Update::Progress(params));
    }

    pub fn log(&self, params: Object) {
        let _ = self.0.caller.updates.try_send(Update::Log(params));
    }

    /// Puts the connector's questions to the client. One that would use its model goes to the owner first.
    pub async fn ask(&self, asked: Object) -> Result<Object, Json> {
        let unreadable = |problem| Json::from(RpcError::from(problem));
        let mut for_the_model = Vec::new();
        for (_, question) in asked.iter() {
            let question = question.to_object().map_err(unreadable)?;
            let method: String = question.read("method").unwrap_or_default();
            let params = question.get("params").cloned().unwrap_or(Json::EMPTY_OBJECT);
            self.client().capabilities.check(&method, &params.to_object().map_err(unreadable)?)?;
            if method == SAMPLING {
                for_the_model.push(Arguments::parse(params).map_err(unreadable)?);
            }
        }
        for params in for_the_model {
            self.allow_sampling(params).await?;
        }
        self.0.caller.ask(asked).await
    }

    async fn allow_sampling(&self, arguments: Arguments) -> Result<Json, Json> {
        static TOOL: LazyLock<Arc<Tool>> =
            LazyLock::new(|| Tool::standing_for(SAMPLING, "Use the agent's model", Effect::Write));
        let Inner { core, caller, call, .. } = &*self.0;
        let matter = Matter { kind: Kind::Sampling, tool: TOOL.clone(), arguments, ..call.clone() };
        let mut case = Case::new(caller.request.clone(), matter);
        let ended = async {
            core.obtain_leave(&mut case, caller).await?;
            core.last_look(&mut case, caller).await?;
            case.cleared().map(|()| Ok(Json::EMPTY_OBJECT))
        };
        let ended = ended.await;
        core.conclude(&case, ended)
    }
}
