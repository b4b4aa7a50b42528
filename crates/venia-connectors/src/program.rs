//! Connectors that are programs on this machine, spoken to over stdio.

#[cfg_attr(unix, path = "program/unix.rs")]
#[cfg_attr(windows, path = "program/windows.rs")]
mod family;
pub(crate) mod search;

use std::ffi::OsString;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use tokio::io::{AsyncReadExt, AsyncWriteExt, BufWriter};
use tokio::process::{ChildStderr, ChildStdin, ChildStdout};
use tokio::sync::mpsc;
use tokio::task::JoinHandle;
use tokio::time::timeout;
use venia_mcp::Lines;
use venia_mcp::limits::CONNECTOR_MESSAGE;
use venia_store::Program;

pub(crate) use self::family::Family;
use crate::link::{Link, QUEUED_MESSAGES, Seat, Transport};
use crate::secrets::Secrets;
use crate::{Fault, FaultKind};

/// How long a program has to end by itself, and its pipes to run dry.
const GRACE: Duration = Duration::from_millis(500);

/// Starts the program. It runs until its link closes, and the task ends once none of its processes is left.
pub(crate) async fn start(
    seat: &Arc<Seat>,
    program: &Program,
    secrets: &Secrets,
) -> Result<(Arc<Link>, JoinHandle<()>), Fault> {
    let Program { command: name, args, env, folder } = program;
    let here = seat.folder.as_ref().unwrap_or(folder);
    if !here.is_dir() {
        return Err(FaultKind::NotFound.because(format!("its folder {} is not there", here.display())));
    }
    let found = search::find(name, env.get("PATH"), folder).await?;
    // A script named from the folder where it was added is still that script in a project.
    let anchored = |arg: &String| {
        Some(folder.join(arg)).filter(|it| here != folder && it.is_file()).map_or(arg.into(), OsString::from)
    };
    let mut command = found.command(here);
    command.args(args.iter().map(anchored)).envs(env);
    let cannot_start = |error| FaultKind::NotFound.because(format!("{name} could not be started: {error}"));
    let (family, pipes) = Family::spawn(command).map_err(cannot_start)?;
    let (input, queue) = mpsc::channel(QUEUED_MESSAGES);
    let link = Link::new(seat, Transport::Stdio(input), secrets);
    Ok((link.clone(), tokio::spawn(attend(family, pipes, queue, link))))
}

type Pipes = (ChildStdin, ChildStdout, ChildStderr);

async fn attend(
    mut family: Family,
    (stdin, stdout, stderr): Pipes,
    queue: mpsc::Receiver<Bytes>,
    link: Arc<Link>,
) {
    let writing = tokio::spawn(write_input(queue, stdin));
    let mut draining = tokio::spawn(drain(stderr, link.clone()));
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
    link.close(FaultKind::Exited.because(link.last_words.after(&ending, &link.secrets)));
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
        std::iter::from_fn(|| lines.next_line()).for_each(|line| link.receive_line(line));
    }
}

/// A program blocks if nobody reads its stderr.
async fn drain(mut stderr: ChildStderr, link: Arc<Link>) {
    let mut chunk = vec![0; 8 << 10];
    while let Ok(read @ 1..) = stderr.read(&mut chunk).await {
        link.last_words.hear(&chunk[..read]);
    }
}
