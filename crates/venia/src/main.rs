//! The `venia` program: its command line, and the wiring of the server.

mod bridge;
mod cli;
mod client;
mod commands;
mod home;
mod launch;
mod serve;
mod terminal;

use std::io::ErrorKind;
use std::process::ExitCode;

use clap::Parser;

use crate::cli::Cli;
use crate::terminal::Output;

fn main() -> ExitCode {
    let cli = Cli::parse();
    let output = Output { json: cli.json };
    match run(cli, output) {
        Ok(()) => ExitCode::SUCCESS,
        // Whoever was reading has seen enough, as with `venia log | head`.
        Err(error)
            if error
                .downcast_ref::<std::io::Error>()
                .is_some_and(|it| it.kind() == ErrorKind::BrokenPipe) =>
        {
            ExitCode::SUCCESS
        }
        Err(error) => {
            output.failure(&error);
            ExitCode::FAILURE
        }
    }
}

fn run(cli: Cli, output: Output) -> anyhow::Result<()> {
    // A gateway mostly waits, and one thread spares it the cost of handing work between threads.
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let result = runtime.block_on(commands::run(cli, output));
    // A read of standard input cannot be interrupted, so it is not waited for.
    runtime.shutdown_background();
    result
}
