//! A program and everything it starts, as one process group that cannot outlive Venia.

use std::io;
use std::process::{ExitStatus, Stdio};

use rustix::process::{Pid, Signal, kill_process_group};
use tokio::process::{Child, Command};

use super::{GRACE, Pipes};

/// Leads the group, and ends it when its input closes. That happens however Venia ends, even by SIGKILL.
const WATCHDOG: &str = "trap '' HUP INT TERM; read _; kill -TERM 0; sleep 1; kill -KILL 0";

pub(crate) struct Family {
    watchdog: Child,
    group: Pid,
    program: Child,
}

impl Family {
    pub(crate) fn spawn(mut command: Command) -> io::Result<(Self, Pipes)> {
        let mut watchdog = Command::new("/bin/sh");
        watchdog.args(["-c", WATCHDOG]).env_clear().current_dir("/").process_group(0);
        let watchdog = watchdog.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        let group =
            watchdog.id().and_then(|id| Pid::from_raw(id.try_into().ok()?)).ok_or(io::ErrorKind::NotFound)?;
        let mut program = command.process_group(group.as_raw_pid()).spawn()?;
        let pipes = (|| Some((program.stdin.take()?, program.stdout.take()?, program.stderr.take()?)))();
        Ok((Self { watchdog, group, program }, pipes.ok_or(io::ErrorKind::BrokenPipe)?))
    }

    pub(super) async fn exit(&mut self) -> io::Result<ExitStatus> {
        self.program.wait().await
    }

    /// The group's id cannot be reused meanwhile, because its leader is reaped last.
    pub(super) async fn end(mut self) {
        let _ = kill_process_group(self.group, Signal::TERM);
        let _ = tokio::time::timeout(GRACE, self.program.wait()).await;
        let _ = kill_process_group(self.group, Signal::KILL);
        // By its own id too, in case it left the group.
        let _ = self.program.kill().await;
        let _ = self.watchdog.wait().await;
    }
}
