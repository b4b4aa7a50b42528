//! The protocol revisions that Venia speaks.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Revision(&'static str);

impl Revision {
    /// The last one that opens with `initialize`.
    pub const LAST_HANDSHAKE: Self = Self("2025-11-25");
    /// No handshake and no session: each request introduces itself.
    pub const STATELESS: Self = Self("2026-07-28");
    pub const ALL: [Self; 5] =
        [Self("2024-11-05"), Self("2025-03-26"), Self("2025-06-18"), Self::LAST_HANDSHAKE, Self::STATELESS];

    /// The revision of this name, if it is one that opens with `initialize`.
    pub fn with_handshake(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|revision| revision.0 == name && *revision != Self::STATELESS)
    }

    pub fn as_str(self) -> &'static str {
        self.0
    }
}
