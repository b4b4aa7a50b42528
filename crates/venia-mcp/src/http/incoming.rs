//! The messages in an HTTP response, whether it is plain JSON or an event stream.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use http_body_util::BodyExt;
use hyper::body::Body;
use hyper::header::CONTENT_TYPE;
use hyper::{Response, StatusCode};
use tokio::sync::Mutex;
use tokio::time::timeout;

use super::{BodyError, HttpError, read_body};
use crate::Message;
use crate::limits::CONNECTOR_MESSAGE;
use crate::sse::{self, Events};

/// Large bodies from one server are read in turn, so that few are in memory at once. None waits long.
const LARGE: u64 = 256 << 10;
const LONGEST_WAIT_FOR_TURN: Duration = Duration::from_millis(250);

pub struct Incoming {
    large_reads: Arc<Mutex<()>>,
    body: Option<hyper::body::Incoming>,
    events: Option<Box<Events>>,
    parsed: std::vec::IntoIter<Message>,
}

impl Incoming {
    pub(super) fn new(response: Response<hyper::body::Incoming>, large_reads: Arc<Mutex<()>>) -> Self {
        let media_type = response.headers().get(CONTENT_TYPE);
        let streams = media_type.is_some_and(|it| it.as_bytes().starts_with(sse::MEDIA_TYPE.as_bytes()));
        Self {
            large_reads,
            events: streams.then(|| Box::new(Events::new(CONNECTOR_MESSAGE))),
            body: (response.status() != StatusCode::ACCEPTED).then(|| response.into_body()),
            parsed: Vec::new().into_iter(),
        }
    }

    pub fn is_stream(&self) -> bool {
        self.events.is_some()
    }

    pub async fn next(&mut self) -> Result<Option<Message>, HttpError> {
        loop {
            if let Some(message) = self.parsed.next() {
                return Ok(Some(message));
            }
            let Some(bytes) = self.next_bytes().await? else { return Ok(None) };
            match Message::parse(bytes) {
                Ok(messages) => self.parsed = messages.into_iter(),
                // Streams also carry events that are not for us, such as a proxy's heartbeat.
                Err(_) if self.events.is_some() => {}
                Err(problem) => return Err(problem.into()),
            }
        }
    }

    pub(super) async fn next_bytes(&mut self) -> Result<Option<Bytes>, BodyError> {
        let Some(body) = &mut self.body else { return Ok(None) };
        let Some(events) = &mut self.events else {
            let _turn = match body.size_hint().lower() > LARGE {
                true => timeout(LONGEST_WAIT_FOR_TURN, self.large_reads.lock()).await.ok(),
                false => None,
            };
            let whole = read_body(body, CONNECTOR_MESSAGE).await?;
            self.body = None;
            return Ok(Some(whole).filter(|whole| !whole.is_empty()));
        };
        loop {
            if let Some(data) = events.next_data().map_err(|_| BodyError::TooLarge(CONNECTOR_MESSAGE))? {
                return Ok(Some(data));
            }
            let Some(frame) = body.frame().await.transpose()? else { return Ok(None) };
            events.push(frame.data_ref().map_or(&[], |data| data));
        }
    }

    /// Where a stream that ended early can be picked up, and how long to wait first.
    pub fn resume_point(&self) -> Option<(Bytes, Duration)> {
        let events = self.events.as_ref()?;
        Some((events.last_id.clone()?, events.retry.unwrap_or(Duration::from_secs(1))))
    }

    /// Lets the stream run out in the background, so that its connection can be used again.
    pub fn release(self) {
        if let Some(mut body) = self.body {
            tokio::spawn(timeout(Duration::from_secs(1), async move {
                while let Some(Ok(_)) = body.frame().await {}
            }));
        }
    }
}
