//! A program and everything it starts, as one job that the system ends with Venia.

use std::io;
use std::process::ExitStatus;

use process_wrap::tokio::{ChildWrapper, CommandWrap, JobObject, KillOnDrop};
use tokio::process::Command;

use super::Pipes;

pub(crate) struct Family(Box<dyn ChildWrapper>);

impl Family {
    pub(crate) fn spawn(command: Command) -> io::Result<(Self, Pipes)> {
        let mut job = CommandWrap::from(command).wrap(KillOnDrop).wrap(JobObject).spawn()?;
        let pipes = (|| Some((job.stdin().take()?, job.stdout().take()?, job.stderr().take()?)))();
        Ok((Self(job), pipes.ok_or(io::ErrorKind::BrokenPipe)?))
    }

    pub(super) async fn exit(&mut self) -> io::Result<ExitStatus> {
        self.0.inner_mut().wait().await
    }

    pub(super) async fn end(mut self) {
        let _ = Box::into_pin(self.0.kill()).await;
    }
}
