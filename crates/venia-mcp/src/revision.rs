//! The protocol revisions that Venia speaks.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Revision(&'static str);

impl Revision {
    pub const LATEST: Self = Self("2025-11-25");
    pub const ALL: [Self; 4] = [Self("2024-11-05"), Self("2025-03-26"), Self("2025-06-18"), Self::LATEST];

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|revision| revision.0 == name)
    }

    pub fn as_str(self) -> &'static str {
        self.0
    }
}
