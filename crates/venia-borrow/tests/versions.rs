//! Programs that cannot lend, played by shell scripts.
#![cfg(unix)]

use std::path::Path;
use std::process::Stdio;
use std::sync::Arc;

use tokio::process::Command;
use tokio::sync::mpsc;
use venia_borrow::{CallError, Error, Host, Launcher, Lender, Options, Process};
use venia_mcp::Json;

struct Script(&'static str);

impl Launcher for Script {
    fn launch(&self, _: &[String], _: &[(String, String)], folder: &Path) -> std::io::Result<Process> {
        let mut command = Command::new("sh");
        command.args(["-c", self.0]).current_dir(folder).kill_on_drop(true);
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        match (child.stdin.take(), child.stdout.take(), child.stderr.take()) {
            (Some(stdin), Some(stdout), Some(stderr)) => {
                Ok(Process { stdin, stdout, stderr, guard: Box::new(child) })
            }
            _ => Err(std::io::ErrorKind::BrokenPipe.into()),
        }
    }
}

/// Why the program's connectors are not listed, which is also why a call is not sent.
async fn refusal(host: Host, script: &'static str) -> Error {
    let lender = Lender::new(host, Arc::new(Script(script)));
    let error = lender.discover(Options::default()).await.expect_err("nothing is listed");
    let outcome = lender.call("server:notes", "send", &Json::EMPTY_OBJECT, mpsc::channel(1).0).await;
    assert_eq!(outcome, Err(CallError::NotSent(error.to_string())));
    assert_eq!(lender.inventory(), None);
    error
}

#[tokio::test]
async fn a_claude_code_that_would_ignore_deny_rules_is_refused() {
    let script = r#"
        read -r _; echo '{"type":"control_response","response":{"subtype":"success","request_id":"1","response":{}}}'
        read -r _; echo '{"type":"system","subtype":"init","claude_code_version":"2.1.80"}'; echo '{"type":"result"}'
        read -r _"#;
    let missing = "apply your deny rules to a borrowed call".into();
    assert_eq!(refusal(Host::Claude, script).await, Error::Unsupported { version: "2.1.80".into(), missing });
}

#[tokio::test]
async fn a_codex_that_cannot_call_tools_is_refused() {
    let script = r#"
        read -r _; echo '{"id":"1","result":{"userAgent":"venia/0.90.0 (Linux)"}}'
        read -r _; read -r _; echo '{"id":"2","error":{"message":"Invalid request: unknown variant"}}'
        read -r _"#;
    let missing = "call a tool for another program".into();
    assert_eq!(refusal(Host::Codex, script).await, Error::Unsupported { version: "0.90.0".into(), missing });
}

#[tokio::test]
async fn a_program_that_stops_is_quoted() {
    let error = refusal(Host::Codex, "printf 'cannot reach https://example.com/?key=k' >&2").await;
    assert_eq!(error, Error::Failed("The program stopped: cannot reach [address]".into()));
}
