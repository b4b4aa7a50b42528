//! Changes that were sent and never answered. They may have happened, so no rule lets a repeat through.

use std::collections::HashMap;

use parking_lot::Mutex;
use venia_store::{Millis, Store, now};

use crate::case::Case;

const REMEMBERED_FOR: Millis = 60 * 60 * 1000;

/// When each doubt arose, by the likeness of its call.
pub(crate) struct Doubts(Mutex<HashMap<i64, Millis>>);

impl Doubts {
    pub(crate) async fn recall(store: &Store) -> venia_store::Result<Self> {
        Ok(Self(Mutex::new(store.unanswered_since(now() - REMEMBERED_FOR).await?.into_iter().collect())))
    }

    pub(crate) fn hang_over(&self, case: &Case) -> bool {
        let mut doubts = self.0.lock();
        doubts.retain(|_, since| now() - *since < REMEMBERED_FOR);
        !doubts.is_empty() && doubts.contains_key(&case.likeness())
    }

    pub(crate) fn raise(&self, likeness: i64) {
        self.0.lock().insert(likeness, now());
    }

    pub(crate) fn lay_to_rest(&self, likeness: i64) {
        self.0.lock().remove(&likeness);
    }
}
