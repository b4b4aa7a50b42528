//! Searching a call's arguments.

use serde_json::Value;

/// Whether any string in the arguments, keys included, contains `text`.
pub fn mentions(arguments: &Value, text: &str) -> bool {
    any_string(arguments, |_| (), |(), found| found.contains(text))
}

/// A key, or a value that holds no other.
#[derive(Clone, Copy)]
pub(crate) enum Leaf<'a> {
    Text(&'a str),
    Other(&'a Value),
}

/// Whether any leaf passes `test`, which is also given what `classify` made of the leaf's parameter
/// name. A name is classified once however long its array, which keeps the search linear. Keys count
/// as the strings of a nameless parameter.
pub(crate) fn any_leaf<'a, Kind: Copy>(
    arguments: &'a Value,
    classify: impl Fn(&str) -> Kind,
    mut test: impl FnMut(Kind, Leaf<'a>) -> bool,
) -> bool {
    fn search<'a, Kind: Copy>(
        value: &'a Value,
        kind: Kind,
        classify: &impl Fn(&str) -> Kind,
        test: &mut impl FnMut(Kind, Leaf<'a>) -> bool,
    ) -> bool {
        match value {
            Value::Object(fields) => fields.iter().any(|(name, value)| {
                test(classify(""), Leaf::Text(name)) || search(value, classify(name), classify, test)
            }),
            Value::Array(values) => values.iter().any(|value| search(value, kind, classify, test)),
            Value::String(text) => test(kind, Leaf::Text(text)),
            other => test(kind, Leaf::Other(other)),
        }
    }
    search(arguments, classify(""), &classify, &mut test)
}

/// Like [`any_leaf`], for strings alone.
pub(crate) fn any_string<'a, Kind: Copy>(
    arguments: &'a Value,
    classify: impl Fn(&str) -> Kind,
    mut test: impl FnMut(Kind, &'a str) -> bool,
) -> bool {
    any_leaf(arguments, classify, |kind, leaf| matches!(leaf, Leaf::Text(text) if test(kind, text)))
}
