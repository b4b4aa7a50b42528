//! Codex, driven through its app server.

mod status;

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::try_join_all;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::sync::mpsc;
use tokio::time::timeout;
use venia_mcp::{Json, Object};

use self::status::{APPS, Installed};
use crate::exchange::{Call, Exchange, Failure, declined};
use crate::program::{Program, private_folder};
use crate::session::ANSWER;
use crate::{CallError, Error, Launcher, Lent, OWN_ENTRY, Options, Question, State};

/// No plugin's servers, and no project's, wherever the temporary folder lies.
const ARGS: [&str; 5] = ["app-server", "-c", "features.plugins=false", "-c", "project_root_markers=[]"];

const CALL: &str = "mcpServer/tool/call";
const STATUS: &str = "mcpServerStatus/list";
const INSTALLED: &str = "app/installed";

const METHODS: [(&str, &str); 3] = [
    (CALL, "call a tool for another program"),
    (STATUS, "list its servers"),
    (INSTALLED, "say which of its connectors are switched off"),
];

/// How long a server that has started may take to say what it has, before it counts as pending.
const STATUS_WAIT: Duration = Duration::from_secs(5);

/// For each thread, its servers and whether they are still starting.
type Startups = Mutex<HashMap<String, BTreeMap<String, bool>>>;

pub(crate) struct Codex {
    pub program: Program,
    pub version: String,
    thread: String,
    has_own_entry: bool,
    startups: Arc<Startups>,
    /// The connectors of each server that has started or failed to.
    settled: Mutex<HashMap<String, Vec<Lent>>>,
    /// Whether a tool of a ChatGPT connector is switched on, by connector and tool.
    switches: Mutex<HashMap<(String, String), bool>>,
}

impl Codex {
    pub async fn start(launcher: &dyn Launcher, options: Options) -> Result<Self, Error> {
        let apps: &[&str] =
            if options.codex_apps_blocked_by_venia { &["-c", "features.apps=true"] } else { &[] };
        let startups = Arc::<Startups>::default();
        let heard = startups.clone();
        let program = Program::start(
            launcher,
            private_folder()?,
            &[&ARGS, apps].concat(),
            &[("NO_COLOR", "1")],
            move |exchange, message| {
                hear(exchange, &heard, &message);
            },
        )?;
        let exchange = &program.exchange;
        let version = greet(exchange).await?;
        let without_own_entry = json!({ "mcp_servers": switched_off([OWN_ENTRY.into()]) });
        let no_such_entry = format!("invalid transport in `mcp_servers.{OWN_ENTRY}`");
        let (thread, has_own_entry) = match start_thread(exchange, without_own_entry).await {
            // Switching off an entry that is not there makes one with no address, which Codex refuses.
            Err(Error::Failed(why)) if why.contains(&no_such_entry) => {
                (start_thread(exchange, json!({})).await?, false)
            }
            thread => (thread?, true),
        };
        let (settled, switches) = Default::default();
        let codex = Self { program, version, thread, has_own_entry, startups, settled, switches };
        // Answered only after the thread has announced the servers that it is starting.
        codex.status(OWN_ENTRY).await?;
        Ok(codex)
    }

    /// Asks about each server by name. Asked about all, Codex starts each again and waits for the slowest.
    pub async fn list(&self) -> Result<Vec<Lent>, Error> {
        let servers = self.servers();
        let lists = servers.iter().map(|(server, &starting)| async move {
            let found =
                if starting { None } else { timeout(STATUS_WAIT, self.connectors_of(server)).await.ok() };
            found.unwrap_or_else(|| Ok(vec![status::whole(server, State::Pending)]))
        });
        Ok(try_join_all(lists).await?.concat())
    }

    fn servers(&self) -> BTreeMap<String, bool> {
        self.startups.lock().get(&self.thread).cloned().unwrap_or_default()
    }

    async fn connectors_of(&self, server: &str) -> Result<Vec<Lent>, Error> {
        if let Some(connectors) = self.settled.lock().get(server) {
            return Ok(connectors.clone());
        }
        let connectors = match status::connector(server, &self.status(server).await?)? {
            Some(all) if server == APPS && all.state == State::Ready => {
                self.installed(&self.thread).await?.split(all)
            }
            connector => Vec::from_iter(connector),
        };
        if connectors.iter().all(|lent| lent.state != State::Pending) {
            self.settled.lock().insert(server.into(), connectors.clone());
        }
        Ok(connectors)
    }

    async fn status(&self, server: &str) -> Result<Json, Failure> {
        let params = json!({ "threadId": self.thread, "serverName": server, "detail": "toolsAndAuthOnly" });
        request(&self.program.exchange, None, STATUS, Json::of(&params)).await
    }

    async fn installed(&self, thread: &str) -> Result<Installed, Error> {
        Ok(request(&self.program.exchange, None, INSTALLED, Json::of(&json!({ "threadId": thread })))
            .await?
            .read()?)
    }

    /// Codex lists and runs a connector's tool even if the person switched it off. It does say whether
    /// a connector has any tool left, so it is asked that in a thread where all the others are off.
    async fn is_switched_on(&self, lent: &Lent, tool: &str) -> Result<bool, Error> {
        let switch = (lent.key.clone(), tool.to_owned());
        if let Some(&on) = self.switches.lock().get(&switch) {
            return Ok(on);
        }
        let servers = self.servers().into_keys().filter(|name| name != APPS);
        let overrides = json!({
            "mcp_servers": switched_off(servers.chain(self.has_own_entry.then(|| OWN_ENTRY.into()))),
            "apps": { lent.id(): { "tools": switched_off(lent.tool_names().filter(|name| name != tool)) } },
        });
        let exchange = &self.program.exchange;
        let thread = start_thread(exchange, overrides).await?;
        let on = self.installed(&thread).await?.is_callable(lent.id());
        request(exchange, None, "thread/unsubscribe", Json::of(&json!({ "threadId": thread }))).await?;
        self.switches.lock().insert(switch, on);
        Ok(on)
    }

    pub async fn call(
        &self,
        lent: &Lent,
        tool: &str,
        (text, arguments): (&Json, Value),
        questions: mpsc::Sender<Question>,
    ) -> Result<Json, CallError> {
        if lent.account {
            let on = timeout(ANSWER, self.is_switched_on(lent, tool)).await.unwrap_or(Err(Error::Timeout));
            if !on.map_err(|error| CallError::NotSent(error.to_string()))? {
                return Err(CallError::NotSent("This tool is switched off in Codex, under [apps].".into()));
            }
        }
        let server = if lent.account { APPS } else { lent.id() };
        let params = Object::default()
            .with("threadId", Json::of(&self.thread))
            .with("server", Json::of(server))
            .with("tool", Json::of(tool))
            .with("arguments", text.clone());
        let call = Call { server: server.into(), tool: tool.into(), arguments, questions };
        let result = request(&self.program.exchange, Some(call), CALL, params.to_json()).await;
        result.map_err(|failure| {
            self.settled.lock().remove(server);
            // Codex's own refusals cannot be told from a server's errors, which it passes on as they are.
            failure.of_call(&[])
        })
    }
}

fn switched_off(names: impl IntoIterator<Item = String>) -> Value {
    names.into_iter().map(|name| (name, json!({ "enabled": false }))).collect()
}

/// The program's version, if it has every method that is needed.
async fn greet(exchange: &Exchange) -> Result<String, Error> {
    let client = json!({ "clientInfo": { "name": "venia", "version": env!("CARGO_PKG_VERSION") } });
    let greeting = request(exchange, None, "initialize", Json::of(&client)).await?.to_object()?;
    exchange.send(Json::of(&json!({ "method": "initialized" })));
    let agent: String = greeting.read("userAgent").unwrap_or_default();
    let version =
        agent.split_once('/').and_then(|(_, rest)| rest.split(' ').next()).unwrap_or("unknown").to_owned();
    for (method, missing) in METHODS {
        // Codex lists no capabilities. It refuses these parameters either way, but in different words.
        let refusal = request(exchange, None, method, Json::of(&json!({ "threadId": 0 }))).await;
        if matches!(refusal, Err(Failure::Refused { words, .. }) if words.contains("unknown variant")) {
            return Err(Error::Unsupported { version, missing: missing.into() });
        }
    }
    Ok(version)
}

/// Servers belong to a thread. This one is never saved or given a turn, and brings its questions to us.
async fn start_thread(exchange: &Exchange, overrides: Value) -> Result<String, Error> {
    #[derive(serde::Deserialize)]
    struct Started {
        thread: Thread,
    }
    #[derive(serde::Deserialize)]
    struct Thread {
        id: String,
    }
    let params = json!({
        "ephemeral": true,
        "sandbox": "read-only",
        "approvalPolicy": "on-request",
        "approvalsReviewer": "user",
        "config": overrides,
    });
    Ok(request(exchange, None, "thread/start", Json::of(&params)).await?.read::<Started>()?.thread.id)
}

async fn request(
    exchange: &Exchange,
    call: Option<Call>,
    method: &str,
    params: Json,
) -> Result<Json, Failure> {
    let request = |id: &str| {
        Object::default()
            .with("id", Json::of(id))
            .with("method", Json::of(method))
            .with("params", params)
            .to_json()
    };
    exchange.request(call, request, |_| None).await
}

fn hear(exchange: &Arc<Exchange>, startups: &Startups, message: &Object) -> Option<()> {
    let params = || message.get("params")?.to_object().ok();
    match (message.read::<String>("method").as_deref(), message.get("id")) {
        (None, Some(id)) => {
            let words = || message.get("error")?.to_object().ok()?.read("message");
            let outcome = message.get("result").cloned().ok_or_else(|| words().unwrap_or_default());
            exchange.settle(&id.read::<String>().ok()?, outcome);
        }
        (Some("mcpServer/startupStatus/updated"), None) => {
            let params = params()?;
            let starting = params.read::<String>("status")? == "starting";
            startups
                .lock()
                .entry(params.read("threadId")?)
                .or_default()
                .insert(params.read("name")?, starting);
        }
        (Some(method), Some(id)) => {
            let reply = Object::default().with("id", id.clone());
            if method != "mcpServer/elicitation/request" {
                let error = json!({ "code": -32601, "message": "Venia does not answer this request." });
                exchange.send(reply.with("error", Json::of(&error)).to_json());
                return None;
            }
            let reply = |answer| reply.with("result", answer).to_json();
            match params().and_then(question) {
                Some((server, question)) => exchange.relay(&server, question, reply),
                None => exchange.send(reply(declined())),
            }
        }
        _ => {}
    }
    Some(())
}

/// The server that asks, and its question as MCP has it. Codex's own kinds of form are not relayed.
fn question(mut params: Object) -> Option<(String, Json)> {
    let server = params.read("serverName")?;
    for key in ["serverName", "threadId", "turnId", "environmentId"] {
        params.take(key);
    }
    if params.get("_meta") == Some(&Json::NULL) {
        params.take("_meta");
    }
    matches!(params.read::<String>("mode")?.as_str(), "form" | "url").then(|| (server, params.to_json()))
}
