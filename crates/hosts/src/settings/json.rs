//! JSON, with the comments and trailing commas that some hosts allow.

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject, CstRootNode};
use serde_json::{Map, Value};

/// No host reads more than this, so more would be a mistake that the user should hear of.
const SYNTAX: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

pub(super) fn parse(text: &str) -> Result<Value, String> {
    jsonc_parser::parse_to_serde_value(text, &SYNTAX).map_err(|error| format!("it is not valid JSON: {error}"))
}

pub(super) fn rewritten(text: &str, old: &Value, new: &Value) -> Option<String> {
    let root = CstRootNode::parse(text, &SYNTAX).ok()?;
    update_object(&root.object_value_or_set(), old.as_object()?, new.as_object()?)?;
    Some(root.to_string())
}

/// `None` where the node cannot be changed in place, and must be replaced.
fn update(node: &CstNode, old: &Value, new: &Value) -> Option<()> {
    match (old, new) {
        _ if old == new => Some(()),
        (Value::Object(old), Value::Object(new)) => update_object(&node.as_object()?, old, new),
        (Value::Array(old), Value::Array(new)) => update_array(&node.as_array()?, old, new),
        _ => None,
    }
}

fn update_object(object: &CstObject, old: &Map<String, Value>, new: &Map<String, Value>) -> Option<()> {
    for key in old.keys().filter(|key| !new.contains_key(*key)) {
        object.get(key)?.remove();
    }
    for (index, (key, value)) in new.iter().enumerate() {
        match old.get(key) {
            Some(before) if before == value => {}
            Some(before) => {
                let property = object.get(key)?;
                update(&property.value()?, before, value).unwrap_or_else(|| property.set_value(input(value)));
            }
            None => drop(object.insert(index.min(object.properties().len()), key, input(value))),
        }
    }
    Some(())
}

fn update_array(array: &CstArray, old: &[Value], new: &[Value]) -> Option<()> {
    let (changed, replacements) = super::difference(old, new);
    let nodes = array.elements();
    let nodes = nodes.get(changed.clone())?;
    if nodes.len() == replacements.len() {
        let mut pairs = nodes.iter().zip(old.get(changed)?).zip(replacements);
        return pairs.try_for_each(|((node, before), value)| update(node, before, value));
    }
    nodes.iter().cloned().for_each(CstNode::remove);
    for (index, value) in (changed.start..).zip(replacements) {
        array.insert(index, input(value));
    }
    Some(())
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(switch) => CstInputValue::Bool(*switch),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(fields) => {
            CstInputValue::Object(fields.iter().map(|(key, it)| (key.clone(), input(it))).collect())
        }
    }
}
