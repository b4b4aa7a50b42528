//! How a program is started. Finding it and ending it are the caller's business.

use std::path::Path;

use tokio::process::{ChildStderr, ChildStdin, ChildStdout};

pub trait Launcher: Send + Sync {
    /// Starts the program in `folder`, with `env` on top of the person's own environment.
    fn launch(&self, args: &[String], env: &[(String, String)], folder: &Path) -> std::io::Result<Process>;
}

pub struct Process {
    pub stdin: ChildStdin,
    pub stdout: ChildStdout,
    pub stderr: ChildStderr,
    /// Dropping this ends the program and all that it started.
    pub guard: Box<dyn Send + Sync>,
}
