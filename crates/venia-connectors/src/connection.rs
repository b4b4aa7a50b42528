//! A link with the tasks that serve it, whatever its transport.

use std::sync::Arc;
use std::time::Duration;

use tokio::task::JoinHandle;
use tokio::time::timeout;
use tokio_util::task::AbortOnDropHandle;
use venia_store::Endpoint;

use crate::link::{Link, Transport};
use crate::secrets::Secrets;
use crate::{Fault, FaultKind, program, service};

pub(crate) struct Connection {
    pub(crate) link: Arc<Link>,
    program: Option<JoinHandle<()>>,
    listener: Option<AbortOnDropHandle<()>>,
}

impl Connection {
    pub(crate) fn open(endpoint: Option<&Endpoint>) -> Result<Self, Fault> {
        let locked =
            "its settings were saved under another master key: restore that key, or add the connector again";
        let endpoint = endpoint.ok_or_else(|| FaultKind::Locked.because(locked))?;
        let (link, program) = match endpoint {
            Endpoint::Service(service) => (service::connect(service, Secrets::of(endpoint))?, None),
            Endpoint::Program(program) => {
                program::start(program, Secrets::of(endpoint)).map(|(link, task)| (link, Some(task)))?
            }
        };
        Ok(Self { link, program, listener: None })
    }

    /// A program that ended may be noticed first by its closed input; its last words say more.
    pub(crate) async fn explain(&self, fault: Fault) -> Fault {
        if fault.code != FaultKind::Exited {
            return fault;
        }
        timeout(Duration::from_secs(2), self.link.closed.wait()).await.cloned().unwrap_or(fault)
    }

    /// Opens a service's stream of notices, and gives it a moment so that none falls before the first list.
    pub(crate) async fn listen(&mut self) {
        let link = self.link.clone();
        let (opening, opened) = tokio::sync::oneshot::channel::<()>();
        self.listener = Some(AbortOnDropHandle::new(tokio::spawn(async move {
            if let Transport::Http(peer) = &link.transport {
                let stream = peer.listen(None).await;
                drop(opening);
                service::listen(&link, peer, stream).await;
            }
        })));
        let _ = timeout(Duration::from_millis(250), opened).await;
    }

    pub(crate) async fn close(self) {
        drop(self.listener);
        self.link.close(Fault::stopped());
        if let Transport::Http(peer) = &self.link.transport {
            peer.close().await;
        }
        if let Some(program) = self.program {
            let _ = program.await;
        }
    }
}
