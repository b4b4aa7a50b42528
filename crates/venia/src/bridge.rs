//! `venia mcp`: carries a stdio client's messages to the server's MCP endpoint, and back.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use bytes::Bytes;
use hyper::header::AUTHORIZATION;
use hyper::{HeaderMap, StatusCode};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::sync::{Mutex, mpsc};
use tokio::task::{AbortHandle, JoinSet};
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;
use venia_mcp::http::{BodyError, HttpError, HttpPeer, Incoming, mirror};
use venia_mcp::{Json, Line, Lines, Message, Object, RpcError, Wire, limits, stateless};
use venia_server::{AGENT_HEADER, FOLDER_HEADER, MCP_PATH};

use crate::client::{Client, escaped};
use crate::home::Home;
use crate::launch;

/// How long calls that wait for nobody get to finish once the input has ended.
const TIME_TO_FINISH: Duration = Duration::from_secs(10);

struct Bridge {
    home: Home,
    agent: String,
    output: mpsc::Sender<Bytes>,
    input_ended: CancellationToken,
    session: Mutex<Session>,
}

struct Session {
    peer: Arc<HttpPeer>,
    /// The client's `initialize`, kept to greet a restarted server with.
    hello: Option<Wire>,
}

pub async fn run(home: Home, agent: String) -> Result<()> {
    launch::ensure_running(&home, None).await?;
    // Fails now, where the client shows it, if there is no such agent.
    Client::new(&home)?.get(&format!("/api/agents/{}/tools", escaped(&agent))).await?;
    let (output, lines) = mpsc::channel(64);
    let writing = tokio::spawn(write_output(lines));
    let session = Mutex::new(Session { peer: peer(&home, &agent)?, hello: None });
    let bridge = Arc::new(Bridge { home, agent, output, input_ended: CancellationToken::new(), session });

    let mut calls = Calls::default();
    let (mut stdin, mut input) = (tokio::io::stdin(), Lines::new(limits::CLIENT_MESSAGE));
    while stdin.read_buf(input.buffer()).await? > 0 {
        while let Some(line) = input.next_line() {
            for message in bridge.read(line).await {
                bridge.forward(message, &mut calls).await;
            }
        }
    }

    bridge.input_ended.cancel();
    let _ = timeout(TIME_TO_FINISH, async { while calls.tasks.join_next().await.is_some() {} }).await;
    calls.tasks.shutdown().await;
    bridge.peer().await.close().await;
    drop(bridge);
    Ok(writing.await??)
}

#[derive(Default)]
struct Calls {
    tasks: JoinSet<()>,
    by_id: HashMap<Json, AbortHandle>,
}

impl Bridge {
    async fn read(&self, line: Line) -> Vec<Message> {
        let (id, error) = match line {
            Line::Whole(line) if line.trim_ascii().is_empty() => return Vec::new(),
            Line::Whole(line) => match Message::parse(line.clone()) {
                Ok(messages) => return messages,
                Err(problem) => (Message::id_in(&line), problem.into()),
            },
            Line::TooLong { id } => {
                let too_large = BodyError::TooLarge(limits::CLIENT_MESSAGE).to_string();
                (id.unwrap_or(Json::NULL), RpcError::new(RpcError::INVALID_REQUEST, too_large))
            }
        };
        self.write(Wire::response(&id, Err(error.into()))).await;
        Vec::new()
    }

    async fn forward(self: &Arc<Self>, message: Message, calls: &mut Calls) {
        let (wire, bridge) = (message.to_wire(), self.clone());
        match message {
            Message::Request { id, method, .. } if method == "initialize" => {
                self.reply(&id, self.initialize(wire)).await;
                calls.tasks.spawn(async move {
                    bridge.input_ended.run_until_cancelled(bridge.listen()).await.unwrap_or(())
                });
            }
            Message::Request { id, method, params } => {
                let version = stateless::version_of(&params);
                let headers =
                    version.map(|it| mirror::headers(&it, &method, &params, &[])).unwrap_or_default();
                while calls.tasks.try_join_next().is_some() {}
                calls.by_id.retain(|_, call| !call.is_finished());
                let id = id.detached();
                calls.by_id.insert(
                    id.clone(),
                    calls.tasks.spawn(async move { bridge.reply(&id, bridge.post(wire, headers)).await }),
                );
            }
            Message::Notification { method, params } => {
                let _expects_no_reply = self.post(wire, HeaderMap::new()).await;
                // The notice may have overtaken its call, but a dropped connection ends a card too.
                if method == "notifications/cancelled" {
                    params
                        .get("requestId")
                        .and_then(|id| calls.by_id.remove(id))
                        .inspect(|call| call.abort());
                }
            }
            Message::Response { .. } => drop(self.post(wire, HeaderMap::new()).await),
        }
    }

    /// Relays all that a request brings, and makes sure that it is answered.
    async fn reply(&self, id: &Json, posted: impl Future<Output = Result<Incoming>>) {
        let relayed = async {
            let mut incoming = posted.await?;
            // A stream means a wait, perhaps for the owner, and a client that has left must not be served.
            let abandoned =
                if incoming.is_stream() { self.input_ended.clone() } else { CancellationToken::new() };
            abandoned.run_until_cancelled(self.relay(&mut incoming)).await.unwrap_or(Ok(()))
        };
        if let Err(error) = relayed.await {
            self.write(Wire::response(id, Err(rpc_error(&error)))).await;
        }
    }

    async fn relay(&self, incoming: &mut Incoming) -> Result<()> {
        while let Some(message) = incoming.next().await? {
            self.write(message.to_wire()).await;
        }
        Ok(())
    }

    async fn initialize(&self, hello: Wire) -> Result<Incoming> {
        let mut session = self.session.lock().await;
        *session = Session { peer: peer(&self.home, &self.agent)?, hello: Some(hello.clone()) };
        Ok(session.peer.open(hello).await?)
    }

    async fn post(&self, message: Wire, headers: HeaderMap) -> Result<Incoming> {
        let peer = self.peer().await;
        match peer.post(message.clone(), headers.clone()).await {
            Err(error) if server_restarted(&error) => {
                Ok(self.rejoin(&peer).await?.post(message, headers).await?)
            }
            posted => Ok(posted?),
        }
    }

    /// Passes on the server's notices, over its restarts.
    async fn listen(&self) {
        loop {
            let peer = self.peer().await;
            match peer.listen(None).await {
                Ok(mut notices) => drop(self.relay(&mut notices).await),
                Err(error) if server_restarted(&error) => drop(self.rejoin(&peer).await),
                Err(_) => {}
            }
            sleep(Duration::from_secs(1)).await;
        }
    }

    /// A new session in place of `lost`, shared by all who noticed the loss.
    async fn rejoin(&self, lost: &Arc<HttpPeer>) -> Result<Arc<HttpPeer>> {
        let mut session = self.session.lock().await;
        if Arc::ptr_eq(&session.peer, lost) {
            let peer = peer(&self.home, &self.agent)?;
            if let Some(hello) = session.hello.clone() {
                peer.open(hello).await?.release();
                self.write(Wire::notification("notifications/tools/list_changed", &Object::default())).await;
            }
            session.peer = peer;
        }
        Ok(session.peer.clone())
    }

    async fn peer(&self) -> Arc<HttpPeer> {
        self.session.lock().await.peer.clone()
    }

    async fn write(&self, message: Wire) {
        let _client_is_gone = self.output.send(message.to_line()).await;
    }
}

fn peer(home: &Home, agent: &str) -> Result<Arc<HttpPeer>> {
    let server = home.running_server()?;
    let credential = format!("Bearer {}", server.key);
    let folder = escaped(&std::env::current_dir().unwrap_or_default().to_string_lossy());
    let headers = [
        (AUTHORIZATION, credential.parse()?),
        (AGENT_HEADER, escaped(agent).parse()?),
        (FOLDER_HEADER, folder.parse()?),
    ];
    Ok(Arc::new(HttpPeer::new(
        format!("{}{MCP_PATH}", server.url).parse()?,
        HeaderMap::from_iter(headers),
        None,
    )?))
}

/// In each of these cases the message was not acted on, so it can be sent again.
fn server_restarted(error: &HttpError) -> bool {
    matches!(
        error,
        HttpError::Unreachable(_)
            | HttpError::Status { status: StatusCode::NOT_FOUND | StatusCode::UNAUTHORIZED, .. }
    )
}

fn rpc_error(error: &anyhow::Error) -> Json {
    let text = match error.downcast_ref() {
        Some(HttpError::Status { body, .. }) => {
            match Message::parse(body.clone()).ok().and_then(|mut it| it.pop()) {
                Some(Message::Response { reply: Err(refusal), .. }) => return refusal,
                _ => error.to_string(),
            }
        }
        Some(HttpError::Body(_)) => {
            "Venia stopped before it replied. Unless the call was still waiting for the \
            owner, its outcome is unknown: check before repeating it."
                .into()
        }
        _ => format!("This did not run: {error}"),
    };
    RpcError::new(RpcError::INTERNAL, text).into()
}

async fn write_output(mut lines: mpsc::Receiver<Bytes>) -> std::io::Result<()> {
    let mut stdout = tokio::io::BufWriter::new(tokio::io::stdout());
    while let Some(line) = lines.recv().await {
        stdout.write_all(&line).await?;
        if lines.is_empty() {
            stdout.flush().await?;
        }
    }
    Ok(())
}
