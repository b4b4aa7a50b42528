//! A running program that speaks one JSON object per line.

use std::sync::Arc;
use std::time::Duration;

use tempfile::TempDir;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::process::{ChildStderr, ChildStdin, ChildStdout};
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use venia_mcp::{Json, Line, Lines, Object, limits};

use crate::error::quote;
use crate::exchange::Exchange;
use crate::{Error, Launcher};

const STDERR_KEPT: usize = 2000;

/// How long the last words of a program may take, since its children can hold its stderr open.
const LAST_WORDS: Duration = Duration::from_millis(200);

/// Dropping it ends the program, and then removes its folder.
pub(crate) struct Program {
    pub exchange: Arc<Exchange>,
    _guard: Box<dyn Send + Sync>,
    _pipes: JoinSet<()>,
    _folder: TempDir,
}

impl Program {
    /// Starts it in `folder`, which is empty so that it finds no project. `hear` gets each of its messages.
    pub fn start(
        launcher: &dyn Launcher,
        folder: TempDir,
        args: &[&str],
        env: &[(&str, &str)],
        hear: impl Fn(&Arc<Exchange>, Object) + Send + Sync + 'static,
    ) -> Result<Self, Error> {
        let args: Vec<_> = args.iter().map(|&arg| arg.into()).collect();
        let env: Vec<_> = env.iter().map(|&(name, value)| (name.into(), value.into())).collect();
        let process = launcher
            .launch(&args, &env, folder.path())
            .map_err(|cause| Error::Failed(format!("The program could not be started: {cause}")))?;
        let (outgoing, queued) = mpsc::unbounded_channel();
        let exchange = Exchange::new(outgoing);
        let mut pipes = JoinSet::new();
        pipes.spawn(write(process.stdin, queued));
        pipes.spawn(listen(process.stdout, process.stderr, exchange.clone(), hear));
        Ok(Self { exchange, _guard: process.guard, _pipes: pipes, _folder: folder })
    }
}

pub(crate) fn private_folder() -> Result<TempDir, Error> {
    let mut folder = tempfile::Builder::new();
    #[cfg(unix)]
    folder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    let made = folder.prefix("venia-").tempdir();
    made.map_err(|cause| Error::Failed(format!("A temporary folder could not be made: {cause}")))
}

async fn write(mut stdin: ChildStdin, mut queued: mpsc::UnboundedReceiver<Json>) {
    while let Some(message) = queued.recv().await {
        // In valid JSON a line break can only stand between tokens.
        let line = message.as_str().replace(['\n', '\r'], " ") + "\n";
        if stdin.write_all(line.as_bytes()).await.is_err() || stdin.flush().await.is_err() {
            return;
        }
    }
}

async fn listen(
    stdout: ChildStdout,
    stderr: ChildStderr,
    exchange: Arc<Exchange>,
    hear: impl Fn(&Arc<Exchange>, Object) + Sync,
) {
    let mut tail = Vec::new();
    {
        let mut reading = std::pin::pin!(read(stdout, &exchange, &hear));
        let mut keeping = std::pin::pin!(keep_tail(stderr, &mut tail));
        tokio::select! {
            () = &mut reading => drop(tokio::time::timeout(LAST_WORDS, keeping).await),
            () = &mut keeping => reading.await,
        }
    }
    exchange.end(match quote(&String::from_utf8_lossy(&tail)) {
        words if words.is_empty() => "The program stopped.".into(),
        words => format!("The program stopped: {words}"),
    });
}

async fn read(mut stdout: ChildStdout, exchange: &Arc<Exchange>, hear: &impl Fn(&Arc<Exchange>, Object)) {
    let mut lines = Lines::new(limits::CONNECTOR_MESSAGE);
    while stdout.read_buf(lines.buffer()).await.is_ok_and(|count| count > 0) {
        while let Some(line) = lines.next_line() {
            match line {
                Line::Whole(line) => {
                    let json = str::from_utf8(&line).ok().and_then(|line| Json::parse(line).ok());
                    if let Some(message) = json.and_then(|json| json.to_object().ok()) {
                        hear(exchange, message);
                    }
                }
                Line::TooLong { id } => {
                    let id: String = id.and_then(|id| id.read().ok()).unwrap_or_default();
                    exchange.settle(&id, Err("The answer is too large.".into()));
                }
            }
        }
    }
}

/// Keeps whole lines only, since `quote` could not recognise half of an address.
async fn keep_tail(mut stderr: ChildStderr, tail: &mut Vec<u8>) {
    let mut lines = Lines::new(STDERR_KEPT);
    let mut open = true;
    while open {
        open = stderr.read_buf(lines.buffer()).await.is_ok_and(|count| count > 0);
        if !open {
            lines.buffer().extend_from_slice(b"\n");
        }
        while let Some(line) = lines.next_line() {
            let Line::Whole(line) = line else { continue };
            tail.extend(line.iter().chain(b"\n"));
            while tail.len() > STDERR_KEPT {
                tail.drain(..=tail.iter().position(|&byte| byte == b'\n').unwrap_or_default());
            }
        }
    }
}
