//! Server-sent events.

use std::time::Duration;

use bytes::Bytes;

use crate::{Line, Lines, Wire};

pub const MEDIA_TYPE: &str = "text/event-stream";

/// Keeps a connection busy without being an event.
pub const COMMENT: Bytes = Bytes::from_static(b":\n\n");

pub fn event(message: &Wire) -> Bytes {
    message.framed("data: ", "\n\n")
}

#[derive(Debug, PartialEq, thiserror::Error)]
#[error("an event is over the size limit")]
pub struct TooLarge;

/// Reads the data of events from a stream that arrives in arbitrary pieces.
pub struct Events {
    lines: Lines,
    limit: usize,
    data: Vec<Bytes>,
    size: usize,
    id: Option<Bytes>,
    /// The id of the last whole event, from which a broken stream can be resumed.
    pub last_id: Option<Bytes>,
    /// How long the server asks us to wait before resuming.
    pub retry: Option<Duration>,
}

impl Events {
    pub fn new(limit: usize) -> Self {
        let lines = Lines::of_events(limit + "data: ".len());
        Self { lines, limit, data: Vec::new(), size: 0, id: None, last_id: None, retry: None }
    }

    pub fn push(&mut self, bytes: &[u8]) {
        self.lines.buffer().extend_from_slice(bytes);
    }

    /// The next event that carries data, if a whole one has arrived.
    pub fn next_data(&mut self) -> Result<Option<Bytes>, TooLarge> {
        while let Some(line) = self.lines.next_line() {
            let Line::Whole(line) = line else { return Err(TooLarge) };
            if !line.is_empty() {
                self.read_field(&line)?;
            } else if let Some(data) = self.end_event() {
                return Ok(Some(data));
            }
        }
        if self.lines.is_overlong() { Err(TooLarge) } else { Ok(None) }
    }

    fn read_field(&mut self, line: &Bytes) -> Result<(), TooLarge> {
        let colon = memchr::memchr(b':', line).unwrap_or(line.len());
        let value = line.get(colon + 1..).unwrap_or_default();
        let value = line.slice_ref(value.strip_prefix(b" ").unwrap_or(value));
        match &line[..colon] {
            b"data" => {
                // Each further line costs its slot as well as its bytes.
                self.size += value.len() + if self.data.is_empty() { 0 } else { size_of::<Bytes>() };
                self.data.push(value);
            }
            b"id" => self.id = Some(Bytes::copy_from_slice(&value)),
            b"retry" => {
                let millis = str::from_utf8(&value).ok().and_then(|millis| millis.parse().ok());
                self.retry = millis.map(Duration::from_millis).or(self.retry);
            }
            _ => {}
        }
        if self.size > self.limit { Err(TooLarge) } else { Ok(()) }
    }

    fn end_event(&mut self) -> Option<Bytes> {
        self.size = 0;
        self.last_id = self.id.take().or(self.last_id.take());
        let data = match &self.data[..] {
            [only] => only.clone(),
            lines => lines.join(&b'\n').into(),
        };
        self.data.clear();
        (!data.trim_ascii().is_empty()).then_some(data)
    }
}
