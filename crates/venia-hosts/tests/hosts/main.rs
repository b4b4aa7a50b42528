//! The crate as its callers see it, on made-up homes.

mod diagnosing;
mod finding;
mod home;
mod pasting;
mod round_trip;
mod setting_up;
mod undoing;
