//! Clients of the stateless revision.

use std::sync::Arc;

use axum::response::Response;
use futures_util::{StreamExt, stream};
use hyper::StatusCode;
use serde::{Deserialize, Serialize};
use serde_json::json;
use venia_gate::{Caller, Change, Client, Request};
use venia_mcp::http::mirror;
use venia_mcp::stateless::{self, Introduction};
use venia_mcp::{ClientRequest, Json, Lookup, LookupKind, Object, Revision, RpcError, Wire, sse};

use super::call::{Manner, severity};
use super::responses::{Rejection, event_stream, one_message};
use super::rounds::{Call, Round};
use super::{AGENT_HEADER, Endpoint, INSTRUCTIONS, Visit, capabilities, notices, patience};

impl Endpoint {
    pub(super) async fn answer_stateless(
        &self,
        visit: &Visit<'_>,
        id: Json,
        method: &str,
        mut params: Object,
    ) -> Result<Response, Rejection> {
        let bad = |error: RpcError| Rejection::of(StatusCode::BAD_REQUEST, error).answering(&id);
        let Introduction { version, capabilities: abilities, client, log_level } =
            Introduction::take_from(&mut params).map_err(bad)?;
        check_version(visit, &version, method, &params).map_err(bad)?;
        let least_severity = log_level.as_deref().and_then(severity);
        let name = client.map(|name| format!("{name:.64}"));
        let folder = self.folder_of(visit).await?;
        let client =
            Arc::new(Client { name, capabilities: abilities, is_stateless: true, log_level, folder });
        let at_once = |result: Json| Ok(one_message(Wire::response(&id, Ok(complete(&result, method)))));

        let unknown =
            || Rejection::of(StatusCode::NOT_FOUND, RpcError::method_not_found(method)).answering(&id);
        match method {
            "server/discover" => {
                let mut capabilities = capabilities();
                capabilities["extensions"] = json!({stateless::TASKS: {}});
                let versions = Revision::ALL.map(Revision::as_str);
                return at_once(Json::of(
                    &json!({"supportedVersions": versions, "capabilities": capabilities, "instructions": INSTRUCTIONS}),
                ));
            }
            "subscriptions/listen" => {
                return Ok(self
                    .subscribe(visit, &id, client, params.read("notifications").unwrap_or_default())
                    .await);
            }
            "tasks/get" | "tasks/update" | "tasks/cancel" => {
                return at_once(
                    self.attend_to_task(&visit.agent, &client, method, &params).await.map_err(bad)?,
                );
            }
            "resources/subscribe" | "resources/unsubscribe" => return Err(unknown()),
            _ => {}
        }

        let progress_token = params.object("_meta").take("progressToken");
        let round_time = patience::for_one_round(&visit.agent, &client);
        let mut call = match params.take("requestState") {
            Some(state) => self.parking.take_up(&visit.agent, &state, method, &params).map_err(bad)?,
            None => {
                let request = ClientRequest::parse(method, params.clone())
                    .map_err(|it| Rejection::malformed(it, id.clone()))?;
                let request = request.ok_or_else(unknown)?;
                let run = self.sessions.for_run(self.gate.run_of(visit.agent.record.id).await);
                let seat = run.seat_call(None).map_err(|busy| busy.answering(&id))?;
                let tasks = (abilities.tasks && method == "tools/call").then(|| self.tasks.clone());
                let (patience, hang_up) =
                    (tasks.is_none().then_some(patience::ROUNDS * round_time), seat.cancel.clone());
                Call::new(
                    self.start(request, seat, client, patience),
                    hang_up,
                    &visit.agent,
                    method,
                    params,
                    tasks,
                )
            }
        };
        call.running.answer_to(id, progress_token, least_severity);
        Ok(Round::new(call, self.parking.clone(), round_time).respond(visit.accepts_events()).await)
    }

    async fn subscribe(
        &self,
        visit: &Visit<'_>,
        id: &Json,
        client: Arc<Client>,
        mut wanted: Wanted,
    ) -> Response {
        let request = Arc::new(Request::in_session(visit.agent.record.id));
        let watch = self.gate.watch(request.clone());
        let (updates, _unheard) = tokio::sync::mpsc::channel(1);
        let caller =
            Caller { request, client, patient_until: None, cancel: self.stop.child_token(), updates };
        let mut followed = Vec::new();
        for uri in std::mem::take(&mut wanted.resource_subscriptions) {
            let wanted = Object::default().with("uri", Json::of(&uri));
            let lookup = Lookup { kind: LookupKind::Subscription, wanted, extras: Object::default() };
            followed.extend(self.gate.serve(ClientRequest::Lookup(lookup), &caller).await.ok().map(|_| uri));
        }
        wanted.resource_subscriptions = followed;

        let tag = Object::default()
            .with("_meta", Object::default().with(stateless::SUBSCRIPTION, id.clone()).to_json());
        let acknowledgement = tag.clone().with("notifications", Json::of(&wanted));
        let acknowledgement =
            sse::event(&Wire::notification("notifications/subscriptions/acknowledged", &acknowledgement));
        let farewell = sse::event(&Wire::response(id, Ok(complete(&tag.to_json(), ""))));
        let changes = notices::frames(watch, move |change| wanted.includes(change).then(|| tag.clone()));
        let changes = changes.take_until(caller.cancel.cancelled_owned());
        event_stream(stream::iter([acknowledgement]).chain(changes).chain(stream::iter([farewell])))
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Wanted {
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    tools_list_changed: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    prompts_list_changed: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    resources_list_changed: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    resource_subscriptions: Vec<String>,
}

impl Wanted {
    fn includes(&self, change: &Change) -> bool {
        match change {
            Change::Tools => self.tools_list_changed,
            Change::Prompts => self.prompts_list_changed,
            Change::Resources => self.resources_list_changed,
            Change::Resource { .. } => true,
        }
    }
}

fn check_version(visit: &Visit<'_>, version: &str, method: &str, params: &Object) -> Result<(), RpcError> {
    let headers = &visit.head.headers;
    let is_ours = version == Revision::STATELESS.as_str();
    if !is_ours && headers.get(venia_mcp::http::PROTOCOL_VERSION).is_some_and(|header| header == version) {
        let data = json!({"supported": Revision::ALL.map(Revision::as_str), "requested": version});
        return Err(
            RpcError::new(RpcError::UNSUPPORTED_VERSION, "Unsupported protocol version").with_data(data)
        );
    }
    // `venia mcp` speaks for a client on stdio, which has no headers to mirror arguments in.
    let tool = params
        .read::<String>("name")
        .filter(|_| method == "tools/call" && !headers.contains_key(AGENT_HEADER));
    let marks = tool.and_then(|tool| mirror::marks(&visit.agent.toolset.definition(&tool)?));
    mirror::check(headers, version, method, params, &marks.unwrap_or_default())
}

/// A finished result of `method`, tagged as this revision wants it.
pub(super) fn complete(result: &Json, method: &str) -> Json {
    let mut result = result.to_object().unwrap_or_default().with("resultType", Json::of("complete"));
    result.set(
        "_meta",
        result.object("_meta").with(stateless::SERVER, Json::of(&stateless::venia())).to_json(),
    );
    if method.ends_with("/list") || matches!(method, "server/discover" | "resources/read") {
        // What an agent may see can be revoked at any moment, and is nobody else's.
        result.set("ttlMs", Json::of(&0));
        result.set("cacheScope", Json::of("private"));
    }
    result.to_json()
}

/// An error without the codes that this revision retired.
pub(super) fn current(error: Json) -> Json {
    let code = match RpcError::code_of(&error) {
        Some(RpcError::RESOURCE_NOT_FOUND) => RpcError::INVALID_PARAMS,
        Some(RpcError::URL_ELICITATION_REQUIRED) => RpcError::STOPPED,
        _ => return error,
    };
    error.to_object().unwrap_or_default().with("code", Json::of(&code)).to_json()
}
