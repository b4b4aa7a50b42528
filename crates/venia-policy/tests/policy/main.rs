//! The policy's promises, through its public interface.

mod addresses;
mod conditions;
mod effects;
mod paths;
mod promises;
mod tables;
mod typed;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use serde_json::Value;

/// The same cases on every run, so that a failure is never a matter of luck.
fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

/// Strings made of the pieces that addresses, paths and lists are made of.
fn awkward_text() -> impl Strategy<Value = String> {
    #[rustfmt::skip]
    const PIECES: &[&str] = &[
        "/", "/srv/app", "\\", "..", ".", "~", "C:", "file:", "https://", "www.", "example.com", "ana@", ":", "7070",
        "[", "]", "%2e", "#", ",", " ", "\t", "é", "İ", "notes", "A",
    ];
    prop::collection::vec(select(PIECES), 0..6).prop_map(|pieces| pieces.concat())
}

/// Nested arguments with no floats and no lists that mix objects with plain values.
fn awkward_arguments() -> impl Strategy<Value = Value> {
    const KEYS: &[&str] =
        &["to", "To", "path", "url", "command", "body", "options", "a.b", "a", "b", "", "id"];
    let plain = prop_oneof![
        6 => awkward_text().prop_map(Value::from),
        1 => any::<i64>().prop_map(Value::from),
        1 => any::<Option<bool>>().prop_map(Value::from),
    ];
    let object_of = |values: BoxedStrategy<Value>| {
        prop::collection::vec((select(KEYS), values), 0..4).prop_map(Value::from_iter)
    };
    let flat = prop_oneof![plain.clone(), prop::collection::vec(plain, 0..3).prop_map(Value::from)].boxed();
    let objects = prop::collection::vec(object_of(flat.clone()), 0..3).prop_map(Value::from);
    object_of(prop_oneof![3 => flat.clone(), 1 => object_of(flat), 1 => objects].boxed())
}
