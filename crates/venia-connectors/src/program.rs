//! Connectors that are programs on this machine, spoken to over stdio.

#[cfg_attr(unix, path = "program/unix.rs")]
#[cfg_attr(windows, path = "program/windows.rs")]
mod family;

use std::ffi::OsString;
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use parking_lot::Mutex;
use tokio::io::{AsyncReadExt, AsyncWriteExt, BufWriter};
use tokio::process::{ChildStderr, ChildStdin, ChildStdout, Command};
use tokio::sync::mpsc;
use tokio::task::JoinHandle;
use tokio::time::timeout;
use venia_mcp::limits::{CONNECTOR_MESSAGE, MIB};
use venia_mcp::{Json, Line, Lines, Message};
use venia_store::Program;

use self::family::Family;
use crate::link::{Link, Transport};
use crate::secrets::Secrets;
use crate::{Fault, FaultKind};

const QUEUED_MESSAGES: usize = 64;

/// How much of stderr is kept to explain a failure.
const LAST_WORDS: usize = 2000;

/// How long a program has to end by itself, and its pipes to run dry.
const GRACE: Duration = Duration::from_millis(500);

/// Starts the program. It runs until its link closes, and the task ends once none of its processes is left.
pub(crate) fn start(program: &Program, secrets: Secrets) -> Result<(Arc<Link>, JoinHandle<()>), Fault> {
    let cannot_start =
        |error| FaultKind::NotFound.because(format!("{} could not be started: {error}", program.command));
    let (family, pipes) = Family::spawn(command(program)?).map_err(cannot_start)?;
    let (input, queue) = mpsc::channel(QUEUED_MESSAGES);
    let link = Link::new(Transport::Pipe(input), secrets);
    Ok((link.clone(), tokio::spawn(attend(family, pipes, queue, link))))
}

fn command(program: &Program) -> Result<Command, Fault> {
    let Program { command: name, args, env, folder } = program;
    if !folder.is_dir() {
        return Err(FaultKind::NotFound.because(format!("its folder {} is not there", folder.display())));
    }
    let search_path =
        env.get("PATH").map(OsString::from).or_else(|| std::env::var_os("PATH")).unwrap_or_default();
    let found = which::which_in(name, Some(&search_path), folder).map_err(|_| {
        let place = if name.contains(std::path::is_separator) { folder.as_os_str() } else { &search_path };
        FaultKind::NotFound
            .because(format!("the program {name} was not found; Venia looked in {}", place.display()))
    })?;
    let inherited = std::env::vars_os().filter(|(name, _)| !name.as_encoded_bytes().starts_with(b"VENIA_"));
    let mut command = Command::new(found);
    command.args(args).current_dir(folder).env_clear().envs(inherited).envs(env);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    Ok(command)
}

type Pipes = (ChildStdin, ChildStdout, ChildStderr);

async fn attend(
    mut family: Family,
    (stdin, stdout, stderr): Pipes,
    queue: mpsc::Receiver<Bytes>,
    link: Arc<Link>,
) {
    let last_words = Arc::new(Mutex::new(Vec::new()));
    let writing = tokio::spawn(write_input(queue, stdin));
    let mut draining = tokio::spawn(drain(stderr, last_words.clone()));
    let mut reading = tokio::spawn(read_output(stdout, link.clone()));
    tokio::select! {
        _ = link.closed.wait() => {}
        _ = &mut reading => {}
        // Its last reply may still be in the pipe.
        _ = family.exit() => drop(timeout(GRACE, &mut reading).await),
    }

    // The end of its input asks a server to leave.
    writing.abort();
    let ending = match timeout(GRACE, family.exit()).await {
        Ok(Ok(status)) => format!("the program ended ({status})"),
        _ => "the program closed its output".into(),
    };
    family.end().await;
    let _ = timeout(GRACE, &mut draining).await;
    reading.abort();
    draining.abort();
    // Hidden before the cut, which could otherwise leave half a key.
    let said = link.secrets.hide(&String::from_utf8_lossy(&last_words.lock()));
    let said = said[said.ceil_char_boundary(said.len().saturating_sub(LAST_WORDS))..].trim();
    link.close(FaultKind::Exited.because(if said.is_empty() {
        ending
    } else {
        format!("{ending}, saying: {said}")
    }));
}

async fn write_input(mut queue: mpsc::Receiver<Bytes>, stdin: ChildStdin) -> std::io::Result<()> {
    let mut stdin = BufWriter::new(stdin);
    while let Some(line) = queue.recv().await {
        stdin.write_all(&line).await?;
        if queue.is_empty() {
            stdin.flush().await?;
        }
    }
    Ok(())
}

async fn read_output(mut stdout: ChildStdout, link: Arc<Link>) {
    let mut lines = Lines::new(CONNECTOR_MESSAGE);
    while stdout.read_buf(lines.buffer()).await.is_ok_and(|read| read > 0) {
        while let Some(line) = lines.next_line() {
            match line {
                // What is not a message is a banner or a log line.
                Line::Whole(line) => {
                    for message in Message::parse(line).unwrap_or_default() {
                        link.receive(message).await;
                    }
                }
                Line::TooLong { id } => {
                    let fault =
                        format!("its reply is too large: the limit is {} MiB", CONNECTOR_MESSAGE / MIB);
                    link.settle(&id.unwrap_or(Json::NULL), Err(FaultKind::Protocol.because(fault)));
                }
            }
        }
    }
}

/// A program blocks if nobody reads its stderr.
async fn drain(mut stderr: ChildStderr, last_words: Arc<Mutex<Vec<u8>>>) {
    let mut chunk = vec![0; 4 * LAST_WORDS];
    while let Ok(read @ 1..) = stderr.read(&mut chunk).await {
        let mut kept = last_words.lock();
        kept.extend_from_slice(&chunk[..read]);
        let excess = kept.len().saturating_sub(chunk.len());
        kept.drain(..excess);
    }
}
