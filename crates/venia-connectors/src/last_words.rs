//! The end of what a program printed besides its messages, kept to explain a failure.

use parking_lot::Mutex;

use crate::secrets::Secrets;

const SHOWN: usize = 2000;

/// More than is shown, so that a key is hidden whole before the cut.
const KEPT: usize = 4 * SHOWN;

#[derive(Default)]
pub(crate) struct LastWords(Mutex<Vec<u8>>);

impl LastWords {
    pub(crate) fn hear(&self, printed: &[u8]) {
        let mut kept = self.0.lock();
        kept.extend_from_slice(&printed[printed.len().saturating_sub(KEPT)..]);
        let excess = kept.len().saturating_sub(KEPT);
        kept.drain(..excess);
    }

    /// `failure`, followed by what the program said if it said anything.
    pub(crate) fn after(&self, failure: &str, secrets: &Secrets) -> String {
        let said = secrets.hide(&String::from_utf8_lossy(&self.0.lock()));
        match said[said.ceil_char_boundary(said.len().saturating_sub(SHOWN))..].trim() {
            "" => failure.into(),
            said => format!("{failure}, saying: {said}"),
        }
    }
}
