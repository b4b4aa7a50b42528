//! Claude Code, driven over its stream-json control channel.

mod roll;
pub(crate) mod schemas;

use std::sync::Arc;

use serde_json::{Map, Value, json};
use tokio::sync::{Mutex, mpsc, watch};
use venia_mcp::{Json, Object};

use crate::exchange::{Call, Exchange, Failure};
use crate::program::{Program, private_folder};
use crate::{CallError, Error, Launcher, Lent, OWN_ENTRY, Question};

/// No built-in tools, no saved session, and only the person's own settings, not a project's.
const ARGS: [&str; 15] = [
    "-p",
    "--verbose",
    "--input-format",
    "stream-json",
    "--output-format",
    "stream-json",
    "--permission-prompt-tool",
    "stdio",
    "--permission-mode",
    "manual",
    "--tools",
    "",
    "--no-session-persistence",
    "--setting-sources",
    "user",
];

/// A version without one of these ignores the request for it, and runs the tool all the same.
const CAPABILITIES: [(&str, &str); 3] = [
    ("mcp_call_check_permissions_v1", "apply your deny rules to a borrowed call"),
    ("mcp_call_result_not_for_model_v1", "pass on a tool's result unchanged"),
    ("mcp_call_soft_error_result_v1", "pass on a tool's own error"),
];

const REFUSALS: [&str; 2] = ["The tool did not run: ", "MCP server not connected: "];

/// What the program said of its latest turn.
#[derive(Default)]
struct Turn {
    opening: Option<Json>,
    finished: bool,
}

pub(crate) struct Claude {
    pub program: Program,
    pub version: String,
    turn: watch::Sender<Turn>,
    speaking: Mutex<()>,
}

impl Claude {
    pub async fn start(launcher: &dyn Launcher, args: &[&str], env: &[(&str, &str)]) -> Result<Self, Error> {
        let folder = private_folder()?;
        // Its temporary files then go with the folder.
        let path = folder.path().to_string_lossy().into_owned();
        let env = [env, &[("CLAUDE_CODE_TMPDIR", &path)]].concat();
        // A hook could rewrite approved arguments. Asking about every tool lets us see each call as it
        // will be made. The variables are repeated here to outrank the person's settings.
        let settings = json!({
            "disableAllHooks": true,
            "deniedMcpServers": [{ "serverName": OWN_ENTRY }],
            "permissions": { "ask": ["mcp__*"] },
            "env": env.iter().map(|&(name, value)| (name.into(), value.into())).collect::<Map<_, _>>(),
        })
        .to_string();
        let turn = watch::Sender::new(Turn { opening: None, finished: true });
        let heard = turn.clone();
        let args = [&ARGS, args, &["--settings", &settings]].concat();
        let program = Program::start(launcher, folder, &args, &env, move |exchange, message| {
            hear(exchange, &heard, &message);
        })?;
        let greeting = match control(&program.exchange, None, Json::of(&json!({ "subtype": "initialize" })))
            .await
        {
            Err(Failure::Lost(why) | Failure::Unsent(why)) if is_about_options(&why) => {
                return Err(Error::Failed(format!("This version is too old to lend its connectors. {why}")));
            }
            greeting => greeting?.to_object()?,
        };
        let version = greeting.read("claude_code_version");
        let mut claude = Self { program, version: String::new(), turn, speaking: Mutex::new(()) };
        claude.version = match version {
            Some(version) => version,
            None => {
                claude.opening().await?.to_object()?.read("claude_code_version").unwrap_or("unknown".into())
            }
        };
        let capabilities: Vec<String> = greeting.read("capabilities").unwrap_or_default();
        match CAPABILITIES.iter().find(|(needed, _)| !capabilities.iter().any(|it| it == needed)) {
            Some(&(_, missing)) => {
                Err(Error::Unsupported { version: claude.version, missing: missing.into() })
            }
            None => Ok(claude),
        }
    }

    pub async fn list(&self) -> Result<Vec<Lent>, Error> {
        Ok(self.opening().await?.read::<roll::Roll>()?.connectors())
    }

    /// The `system/init` message that opens a turn, here one that asks no model.
    async fn opening(&self) -> Result<Json, Error> {
        let _speaking = self.speaking.lock().await;
        self.turn_finished().await?;
        self.say(false);
        self.turn_finished().await?;
        self.turn.borrow().opening.clone().ok_or_else(|| Error::Failed("The program listed nothing.".into()))
    }

    fn say(&self, to_model: bool) {
        self.turn.send_replace(Turn::default());
        let message = json!({ "role": "user", "content": "." });
        self.program
            .exchange
            .send(Json::of(&json!({ "type": "user", "shouldQuery": to_model, "message": message })));
    }

    async fn turn_finished(&self) -> Result<(), Error> {
        let (exchange, mut turn) = (&self.program.exchange, self.turn.subscribe());
        let finished = exchange.ended.run_until_cancelled(turn.wait_for(|turn| turn.finished)).await;
        finished.map(drop).ok_or_else(|| Error::Failed(exchange.why_ended()))
    }

    pub async fn call(
        &self,
        lent: &Lent,
        tool: &str,
        (text, arguments): (&Json, Value),
        questions: mpsc::Sender<Question>,
    ) -> Result<Json, CallError> {
        let tool = roll::prefix(lent.id()) + tool;
        let request = Object::default()
            .with("subtype", Json::of("mcp_call"))
            .with("tool", Json::of(&tool))
            .with("arguments", text.clone())
            .with("check_permissions", Json::of(&true))
            .with("result_not_for_model", Json::of(&true))
            .with("soft_error_result", Json::of(&true));
        let call = Call { server: lent.id().into(), tool, arguments, questions };
        let result = control(&self.program.exchange, Some(call), request.to_json()).await;
        result.map(with_content_blocks).map_err(|failure| failure.of_call(&REFUSALS))
    }
}

fn is_about_options(complaint: &str) -> bool {
    complaint.contains("error: unknown option") || complaint.contains("error: option '")
}

/// The result of a server from before content blocks comes as a bare string.
fn with_content_blocks(result: Json) -> Json {
    match result.to_object() {
        Ok(object) => match object.read::<String>("content") {
            Some(text) => {
                object.with("content", Json::of(&json!([{ "type": "text", "text": text }]))).to_json()
            }
            None => result,
        },
        Err(_) => result,
    }
}

async fn control(exchange: &Exchange, call: Option<Call>, request: Json) -> Result<Json, Failure> {
    fn envelope(kind: &str, id: &str) -> Object {
        Object::default().with("type", Json::of(kind)).with("request_id", Json::of(id))
    }
    let request = |id: &str| envelope("control_request", id).with("request", request).to_json();
    exchange.request(call, request, |id| Some(envelope("control_cancel_request", id).to_json())).await
}

fn hear(exchange: &Arc<Exchange>, turn: &watch::Sender<Turn>, message: &Object) -> Option<()> {
    match message.read::<String>("type")?.as_str() {
        "control_response" => {
            let response = message.get("response")?.to_object().ok()?;
            let outcome = match response.read("error") {
                Some(words) => Err(words),
                None => Ok(response.get("response").cloned().unwrap_or(Json::EMPTY_OBJECT)),
            };
            exchange.settle(&response.read::<String>("request_id")?, outcome);
        }
        "control_request" => {
            answer(exchange, message.get("request_id")?.clone(), &message.get("request")?.to_object().ok()?);
        }
        "system" if message.read::<String>("subtype")? == "init" => {
            turn.send_modify(|turn| turn.opening = Some(message.to_json()));
        }
        "result" => turn.send_modify(|turn| turn.finished = true),
        _ => {}
    }
    Some(())
}

fn answer(exchange: &Arc<Exchange>, id: Json, request: &Object) {
    let reply = move |subtype: &str, member, value| {
        let response = Object::default().with("subtype", Json::of(subtype)).with("request_id", id);
        let response = response.with(member, value).to_json();
        Object::default().with("type", Json::of("control_response")).with("response", response).to_json()
    };
    match request.read::<String>("subtype").as_deref() {
        Some("can_use_tool") => {
            let verdict = match permitted_input(exchange, request) {
                Some(input) => Object::default()
                    .with("behavior", Json::of("allow"))
                    .with("updatedInput", input)
                    .to_json(),
                None => Json::of(
                    &json!({ "behavior": "deny", "message": "It is not the call that was approved." }),
                ),
            };
            exchange.send(reply("success", "response", verdict));
        }
        Some("elicitation") => {
            let mut params = Object::default();
            for (ours, theirs) in [
                ("mode", "mode"),
                ("message", "message"),
                ("requestedSchema", "requested_schema"),
                ("url", "url"),
                ("elicitationId", "elicitation_id"),
            ] {
                if let Some(value) = request.get(theirs) {
                    params.set(ours, value.clone());
                }
            }
            let server: String = request.read("mcp_server_name").unwrap_or_default();
            exchange.relay(&server, params.to_json(), |answer| reply("success", "response", answer));
        }
        _ => exchange.send(reply("error", "error", Json::of("Venia does not answer this request."))),
    }
}

fn permitted_input(exchange: &Exchange, request: &Object) -> Option<Json> {
    let server: String = request.get("mcp_server")?.to_object().ok()?.read("name")?;
    let input = request.get("input")?;
    exchange
        .permit(&server, &request.read::<String>("tool_name")?, &input.to_value().ok()?)
        .then(|| input.clone())
}
