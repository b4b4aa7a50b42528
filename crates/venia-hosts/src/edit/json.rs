//! Changes JSON text in one place, and leaves the rest as it was written.

use jsonc_parser::cst::{CstInputValue, CstObject, CstObjectProp, CstRootNode};
use serde_json::Value;

use super::Operation;
use crate::document::JSONC;

/// `None` if something of the wrong kind is in the way.
pub(super) fn perform(text: &str, path: &[String], operation: Operation) -> Option<String> {
    let (key, parents) = path.split_last()?;
    let root = CstRootNode::parse(text, &JSONC).ok()?;
    let parent = object_at(&root, parents)?;
    match operation {
        Operation::Put(value) => put(&parent, key, usize::MAX, input(value)),
        Operation::Restore(earlier) => {
            let earlier = CstRootNode::parse(earlier, &JSONC).ok()?;
            let original = property(&object_at(&earlier, parents)?, key)?;
            // A number is the one kind of input that is written out untouched, here with its comments.
            let verbatim = CstInputValue::Number(original.value()?.to_string());
            put(&parent, key, original.property_index(), verbatim);
        }
        Operation::Delete => {
            while let Some(property) = property(&parent, key) {
                property.remove();
            }
        }
        Operation::Push(element) => {
            let list = property(&parent, key)
                .unwrap_or_else(|| parent.append(key, CstInputValue::Array(Vec::new())));
            list.array_value()?.append(input(element));
        }
        Operation::Pull(element) => {
            let elements = property(&parent, key)?.array_value()?.elements();
            elements.into_iter().rfind(|node| node.to_serde_value().as_ref() == Some(element))?.remove();
        }
    }
    Some(root.to_string())
}

/// Makes the objects that are missing on the way.
fn object_at(root: &CstRootNode, path: &[String]) -> Option<CstObject> {
    path.iter().try_fold(root.object_value_or_create()?, |object, key| {
        property(&object, key)
            .unwrap_or_else(|| object.append(key, CstInputValue::Object(Vec::new())))
            .object_value()
    })
}

/// Of a key that is given twice, programs read the last.
fn property(object: &CstObject, key: &str) -> Option<CstObjectProp> {
    object.properties().into_iter().rfind(|property| property.decoded_name().as_deref() == Some(key))
}

fn put(object: &CstObject, key: &str, index: usize, value: CstInputValue) {
    match property(object, key) {
        Some(property) => property.set_value(value),
        None => drop(object.insert(index.min(object.properties().len()), key, value)),
    }
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(list) => CstInputValue::Array(list.iter().map(input).collect()),
        Value::Object(map) => {
            CstInputValue::Object(map.iter().map(|(key, value)| (key.clone(), input(value))).collect())
        }
    }
}
