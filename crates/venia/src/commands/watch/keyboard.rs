//! Lines typed at the terminal. Only what is typed after a question answers it.

use std::io::Write;

use anyhow::Result;
use tokio::sync::mpsc;

#[derive(Debug, thiserror::Error)]
#[error("the input ended")]
pub struct EndOfInput;

pub struct Keyboard(mpsc::UnboundedReceiver<String>);

impl Keyboard {
    pub fn listen() -> Self {
        Self(crate::terminal::typed_lines())
    }

    /// Drops all that was typed so far, an unfinished line included.
    pub fn forget(&mut self) {
        #[cfg(unix)]
        let _ = rustix::termios::tcflush(std::io::stdin(), rustix::termios::QueueSelector::IFlush);
        while self.0.try_recv().is_ok() {}
    }

    pub async fn ask(&mut self, question: &str) -> Result<String> {
        let mut stdout = std::io::stdout();
        write!(stdout, "{question} ")?;
        stdout.flush()?;
        Ok(self.0.recv().await.ok_or(EndOfInput)?.trim().into())
    }

    /// Returns only when the input ends.
    pub async fn ignore_all(&mut self) -> anyhow::Error {
        while self.0.recv().await.is_some() {}
        EndOfInput.into()
    }
}
