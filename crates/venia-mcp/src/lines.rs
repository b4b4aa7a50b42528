//! Splits a byte stream into lines of bounded length.

use bytes::{Buf, Bytes, BytesMut};

use crate::Json;

/// How much of each end of an overlong line is kept.
const ENDS: usize = 128;

#[derive(Debug, PartialEq)]
pub enum Line {
    Whole(Bytes),
    /// Past the limit. If it was a message, its two ends often still show its id.
    TooLong {
        id: Option<Json>,
    },
}

impl Line {
    /// The id of what was plainly meant as a reply, and is not valid JSON.
    pub fn id_of_damaged_reply(line: &[u8]) -> Option<Json> {
        let holds = |word: &[u8]| memchr::memmem::find(line, word).is_some();
        let is_reply = line.starts_with(b"{") && holds(b"\"jsonrpc\"") && holds(b"\"result\"");
        is_reply.then(|| id_at_either_end(&head_of(line), tail_of(line)))?
    }
}

pub struct Lines {
    buffer: BytesMut,
    limit: usize,
    /// The byte that ends a line besides `\n`.
    other_ending: u8,
    scanned: usize,
    after_return: bool,
    overlong_head: Option<Bytes>,
}

impl Lines {
    /// Lines as stdio has them, ended by `\n`.
    pub fn new(limit: usize) -> Self {
        let buffer = BytesMut::new();
        Self { buffer, limit, other_ending: b'\n', scanned: 0, after_return: false, overlong_head: None }
    }

    /// Lines as event streams have them, ended by `\n`, `\r` or both.
    pub(crate) fn of_events(limit: usize) -> Self {
        Self { other_ending: b'\r', ..Self::new(limit) }
    }

    /// Where to put the next bytes, with room for a good read.
    pub fn buffer(&mut self) -> &mut BytesMut {
        self.buffer.reserve(16 << 10);
        &mut self.buffer
    }

    pub fn next_line(&mut self) -> Option<Line> {
        if !self.buffer.is_empty() && std::mem::take(&mut self.after_return) && self.buffer[0] == b'\n' {
            self.buffer.advance(1);
        }
        let Some(found) = memchr::memchr2(b'\n', self.other_ending, &self.buffer[self.scanned..]) else {
            self.drop_excess();
            self.scanned = self.buffer.len();
            return None;
        };
        let end = std::mem::take(&mut self.scanned) + found;
        self.after_return = self.buffer[end] == b'\r';
        let line = self.buffer.split_to(end + 1).freeze().slice(..end);
        // A buffer that grew for one large line is let go with it.
        if line.len() > 1 << 20 && self.buffer.len() < line.len() {
            self.buffer = BytesMut::from(&self.buffer[..]);
        }
        let head = self.overlong_head.take().or_else(|| (line.len() > self.limit).then(|| head_of(&line)));
        Some(match head {
            Some(head) => Line::TooLong { id: id_at_either_end(&head, tail_of(&line)) },
            None => Line::Whole(line),
        })
    }

    pub(crate) fn is_overlong(&self) -> bool {
        self.overlong_head.is_some()
    }

    fn drop_excess(&mut self) {
        if self.overlong_head.is_some() || self.buffer.len() > self.limit {
            self.overlong_head.get_or_insert_with(|| head_of(&self.buffer));
            self.buffer = BytesMut::from(tail_of(&self.buffer));
        }
    }
}

fn head_of(line: &[u8]) -> Bytes {
    Bytes::copy_from_slice(&line[..line.len().min(ENDS)])
}

fn tail_of(line: &[u8]) -> &[u8] {
    &line[line.len().saturating_sub(ENDS)..]
}

/// An envelope's id stands before any nested object, or else last of all.
fn id_at_either_end(head: &[u8], tail: &[u8]) -> Option<Json> {
    let (head, tail) = (String::from_utf8_lossy(head), String::from_utf8_lossy(tail));
    let id_in = |members: &str| {
        let value = members.split_once("\"id\"")?.1.trim_start().strip_prefix(':')?;
        Json::parse(value.split(',').next()?).ok()
    };
    head.split('{').nth(1).and_then(id_in).or_else(|| id_in(tail.rsplit('}').nth(1)?))
}
