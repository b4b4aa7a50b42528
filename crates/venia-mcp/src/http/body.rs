//! HTTP bodies that hold one message.

use std::convert::Infallible;
use std::pin::Pin;
use std::task::{Context, Poll};

use bytes::Bytes;
use http_body_util::BodyExt;
use hyper::body::{Body, Frame, SizeHint};

use crate::Wire;
use crate::limits::MIB;

/// A message sent in pieces, so that a large payload is never copied.
#[derive(Default)]
pub struct WireBody(std::array::IntoIter<Bytes, 3>);

impl From<Wire> for WireBody {
    fn from(message: Wire) -> Self {
        Self(message.into_pieces().into_iter())
    }
}

impl Body for WireBody {
    type Data = Bytes;
    type Error = Infallible;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        _: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Infallible>>> {
        Poll::Ready(self.0.next().map(|piece| Ok(Frame::data(piece))))
    }

    fn is_end_stream(&self) -> bool {
        self.0.len() == 0
    }

    fn size_hint(&self) -> SizeHint {
        SizeHint::with_exact(self.0.as_slice().iter().map(|piece| piece.len() as u64).sum())
    }
}

#[derive(Debug, thiserror::Error)]
pub enum BodyError {
    #[error("the message is too large: the limit is {} MiB", .0.div_ceil(MIB))]
    TooLarge(usize),
    #[error("the connection broke: {0}")]
    Broken(String),
}

impl From<hyper::Error> for BodyError {
    fn from(error: hyper::Error) -> Self {
        Self::Broken(super::with_causes(&error))
    }
}

/// The whole body, refused as soon as it is known to be over `limit` bytes.
pub async fn read_body(body: &mut hyper::body::Incoming, limit: usize) -> Result<Bytes, BodyError> {
    let announced = usize::try_from(body.size_hint().lower()).unwrap_or(usize::MAX);
    if announced > limit {
        return Err(BodyError::TooLarge(limit));
    }
    let mut whole = Vec::new();
    while let Some(frame) = body.frame().await {
        let Ok(data) = frame?.into_data() else { continue };
        if whole.len() + data.len() > limit {
            return Err(BodyError::TooLarge(limit));
        }
        if whole.is_empty() {
            if body.is_end_stream() {
                return Ok(data);
            }
            whole.reserve_exact(announced);
        }
        whole.extend_from_slice(&data);
    }
    Ok(whole.into())
}
