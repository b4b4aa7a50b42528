//! Writes the activity log in batches, so that a read never waits for the disk.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::Notify;
use venia_store::{Card, Line};

use crate::events::Audience;
use crate::{Event, Registry};

const BATCH_TIME: Duration = Duration::from_millis(100);

/// With this many lines unwritten the log has stopped working, and so does the gate.
const BACKLOG: usize = 100_000;

#[derive(Default)]
struct Unwritten {
    lines: Vec<Line>,
    ended: Vec<Card>,
}

pub(crate) struct Journal {
    registry: Arc<Registry>,
    unwritten: Mutex<Unwritten>,
    has_work: Notify,
    writing: tokio::sync::Mutex<()>,
}

impl Journal {
    pub(crate) fn start(registry: Arc<Registry>) -> Arc<Self> {
        let (unwritten, has_work, writing) = Default::default();
        let journal = Arc::new(Self { registry, unwritten, has_work, writing });
        tokio::spawn(journal.clone().keep_writing());
        journal
    }

    pub(crate) fn is_full(&self) -> bool {
        self.unwritten.lock().lines.len() >= BACKLOG
    }

    /// Queues the last state of a line.
    pub(crate) fn note(&self, line: Line) {
        let mut unwritten = self.unwritten.lock();
        unwritten.lines.push(line);
        if unwritten.lines.len() == 1 {
            self.has_work.notify_one();
        }
    }

    /// Queues a card that ended with no answer.
    pub(crate) fn note_ending(&self, card: Card, line: Line) {
        self.unwritten.lock().ended.push(card);
        self.note(line);
    }

    /// Writes all that is queued. What cannot be written stays queued.
    pub(crate) async fn flush(&self) -> venia_store::Result<()> {
        let _turn = self.writing.lock().await;
        // Copied, not taken: nothing is lost if this future is dropped, and the backlog stays counted.
        let (lines, ended) = {
            let unwritten = self.unwritten.lock();
            (unwritten.lines.clone(), unwritten.ended.clone())
        };
        if lines.is_empty() && ended.is_empty() {
            return Ok(());
        }
        self.registry.store.record(&lines, &ended).await?;
        let mut unwritten = self.unwritten.lock();
        unwritten.lines.drain(..lines.len());
        unwritten.ended.drain(..ended.len());
        self.registry.announcer.announce(Audience::Workspace, Event::Activity);
        Ok(())
    }

    async fn keep_writing(self: Arc<Self>) {
        let mut failing = false;
        loop {
            if self.unwritten.lock().lines.is_empty() {
                self.has_work.notified().await;
            }
            tokio::time::sleep(if failing { 10 * BATCH_TIME } else { BATCH_TIME }).await;
            match self.flush().await {
                Ok(()) => failing = false,
                Err(_) if failing => {}
                Err(error) => {
                    tracing::error!("the activity log cannot be written, and will be retried: {error}");
                    failing = true;
                }
            }
        }
    }
}
