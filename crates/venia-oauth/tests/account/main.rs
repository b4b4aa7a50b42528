//! What real providers cannot be made to do on demand.

mod fake;
mod renewal;
mod sign_in;
