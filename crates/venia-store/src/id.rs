//! Ids and times.

use std::fmt;
use std::str::FromStr;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicI64, Ordering};
use std::time::{SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::vault::random_bytes;

/// Milliseconds since the epoch.
pub type Millis = i64;

pub fn now() -> Millis {
    micros() / 1000
}

fn micros() -> i64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_micros() as i64)
}

/// The low bits of a timed id, which keep apart those of different servers.
const SERVER_BITS: u32 = 10;

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, ToSchema,
)]
#[serde(into = "String", try_from = "String")]
#[schema(value_type = String)]
pub struct Id(pub(crate) i64);

impl Id {
    /// Short enough to type, and too sparse for a typing mistake to hit another.
    pub fn random() -> Self {
        Self((u64::from_le_bytes(random_bytes()) >> 16) as i64)
    }

    /// An id that holds the present time, and is greater than any this process made before.
    pub fn timed() -> Self {
        static SERVER: LazyLock<i64> = LazyLock::new(|| Id::random().0 % (1 << SERVER_BITS));
        static LAST: AtomicI64 = AtomicI64::new(0);
        let now = micros();
        let next = |last: i64| now.max(last + 1);
        let last = LAST.update(Ordering::Relaxed, Ordering::Relaxed, next);
        Self(next(last) << SERVER_BITS | *SERVER)
    }

    pub(crate) fn first_at(time: Millis) -> Self {
        Self((time * 1000) << SERVER_BITS)
    }

    pub(crate) fn time(self) -> Millis {
        (self.0 >> SERVER_BITS) / 1000
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:012x}", self.0)
    }
}

#[derive(Debug, thiserror::Error)]
#[error("an id is made of the digits 0 to 9 and a to f")]
pub struct NotAnId;

impl FromStr for Id {
    type Err = NotAnId;

    fn from_str(text: &str) -> Result<Self, NotAnId> {
        i64::from_str_radix(text, 16).map(Self).map_err(|_| NotAnId)
    }
}

impl TryFrom<String> for Id {
    type Error = NotAnId;

    fn try_from(text: String) -> Result<Self, NotAnId> {
        text.parse()
    }
}

impl From<Id> for String {
    fn from(id: Id) -> Self {
        id.to_string()
    }
}
