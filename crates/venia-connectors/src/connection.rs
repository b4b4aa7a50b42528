//! Opens a link, whatever its transport, and closes it again.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use tokio::task::JoinHandle;
use tokio::time::timeout;
use tokio_util::task::AbortOnDropHandle;
use venia_mcp::http::{Authority, HttpPeer};
use venia_store::{Endpoint, Service, Transport as Wanted};

use crate::handshake::greet;
use crate::link::{Link, Seat, Transport};
use crate::secrets::Secrets;
use crate::{Fault, FaultKind, Lenders, SignIn, endpoint, listen, program, service, streams, variables};

/// All that it takes to connect.
pub(crate) struct Plan {
    pub(crate) seat: Arc<Seat>,
    /// `None` if it was sealed under another master key.
    pub(crate) endpoint: Option<Endpoint>,
    pub(crate) sign_in: Option<Arc<SignIn>>,
    pub(crate) lenders: Arc<Lenders>,
    /// The service is known to speak an older revision, so it is spared the new greeting.
    pub(crate) needs_handshake: AtomicBool,
}

/// Filled in as it opens, so that whatever was started is closed, however far it got.
#[derive(Default)]
pub(crate) struct Connection {
    link: Option<Arc<Link>>,
    secrets: Secrets,
    program: Option<JoinHandle<()>>,
    listener: Option<AbortOnDropHandle<()>>,
}

impl Connection {
    pub(crate) async fn open(&mut self, plan: &Plan) -> Result<Arc<Link>, Fault> {
        let locked =
            "its settings were saved under another master key: restore that key, or add the connector again";
        let (seat, root) = (&plan.seat, plan.seat.folder.as_deref());
        let link = match plan.endpoint.as_ref().ok_or_else(|| FaultKind::Locked.because(locked))? {
            Endpoint::Service(service) => {
                let service = variables::in_service(service, root)?;
                self.secrets = Secrets::of(&Endpoint::Service(service.clone()), plan.sign_in.clone());
                self.open_service(plan, &service).await?
            }
            Endpoint::Program(program) => {
                let program = variables::in_program(program, root)?;
                self.secrets = Secrets::of(&Endpoint::Program(program.clone()), None);
                let (link, task) = program::start(seat, &program, &self.secrets).await?;
                self.program = Some(task);
                self.greet(link, false).await?
            }
            Endpoint::Borrowed(borrowed) => {
                let loan = plan.lenders.loan(borrowed).await?;
                self.greet(Link::new(seat, Transport::Borrowed(loan), &self.secrets), false).await?
            }
        };
        // The stream of notices gets a moment to open, so that none falls between it and the first list.
        let listening = link.listening.notified();
        self.listener = Some(AbortOnDropHandle::new(tokio::spawn(listen::listen(link.clone()))));
        let _ = timeout(Duration::from_millis(250), listening).await;
        Ok(link)
    }

    async fn open_service(&mut self, plan: &Plan, service: &Service) -> Result<Arc<Link>, Fault> {
        let (seat, secrets) = (&plan.seat, &self.secrets.clone());
        let peer = || {
            let (address, headers) =
                endpoint::reach(service).map_err(|problem| FaultKind::Unreachable.because(problem))?;
            let authority = plan.sign_in.clone().map(|sign_in| sign_in as Arc<dyn Authority>);
            HttpPeer::new(address, headers, authority).map_err(service::fault)
        };
        let wanted = if service.url.starts_with("ws") { Wanted::WebSocket } else { service.transport };
        match wanted {
            Wanted::WebSocket => {
                return self.greet(streams::web_socket(seat, peer()?, secrets).await?, false).await;
            }
            Wanted::Sse => {
                return self.greet(streams::event_stream(seat, peer()?, secrets).await?, false).await;
            }
            Wanted::Http | Wanted::Auto => {}
        }
        let link = Link::new(seat, Transport::Http(Box::new(peer()?)), secrets);
        let greeted = self.greet(link, !plan.needs_handshake.load(Ordering::Relaxed)).await;
        if greeted.as_ref().err().is_none_or(|fault| fault.code == FaultKind::Unreachable) {
            plan.needs_handshake
                .store(!greeted.as_ref().is_ok_and(|link| link.is_stateless()), Ordering::Relaxed);
        }
        match greeted {
            Err(fault) if wanted == Wanted::Auto && fault.code == FaultKind::Protocol => {
                let link =
                    match timeout(Duration::from_secs(10), streams::event_stream(seat, peer()?, secrets))
                        .await
                    {
                        Ok(Ok(link)) => link,
                        Ok(Err(denial)) if denial.code != FaultKind::Protocol => return Err(denial),
                        _ => streams::web_socket(seat, peer()?, secrets).await.or(Err(fault))?,
                    };
                self.greet(link, false).await
            }
            settled => settled,
        }
    }

    async fn greet(&mut self, link: Arc<Link>, discover_first: bool) -> Result<Arc<Link>, Fault> {
        self.link = Some(link.clone());
        match greet(&link, discover_first).await {
            // A program that ended may be noticed first by its closed input; its last words say more.
            Err(fault) if fault.code == FaultKind::Exited => {
                Err(timeout(Duration::from_secs(2), link.closed.wait()).await.cloned().unwrap_or(fault))
            }
            greeted => greeted.map(|()| link),
        }
    }

    /// The fault as the owner may see it: without keys, and with what a silent program printed instead.
    pub(crate) fn explain(&self, fault: &Fault) -> Fault {
        let detail = self.secrets.hide(&fault.detail);
        let silent = self.link.as_ref().filter(|_| fault.code == FaultKind::Timeout);
        fault.code.because(silent.map(|link| link.last_words.after(&detail, &self.secrets)).unwrap_or(detail))
    }

    pub(crate) async fn close(self) {
        drop(self.listener);
        let Some(link) = self.link else { return };
        link.close(Fault::stopped());
        if let Transport::Http(peer) = &link.transport {
            peer.close().await;
        }
        if let Some(program) = self.program {
            let _ = program.await;
        }
    }
}
