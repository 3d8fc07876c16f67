//! TOML, which Codex uses.

use serde_json::{Map, Value};
use toml_edit::{DocumentMut, Item, Table, TableLike};

/// The error quotes no line, since the line may hold a secret.
pub(super) fn parse(text: &str) -> Result<Value, String> {
    ::toml::from_str(text).map_err(|error: ::toml::de::Error| {
        let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
        format!("it is not valid TOML: {} on line {}", error.message(), before.matches('\n').count() + 1)
    })
}

pub(super) fn rewritten(text: &str, old: &Value, new: &Value) -> Option<String> {
    let mut document: DocumentMut = text.parse().ok()?;
    update_table(document.as_table_mut(), old.as_object()?, new.as_object()?)?;
    let body = document.to_string();
    Some(if text.contains("\r\n") { body.replace("\r\n", "\n").replace('\n', "\r\n") } else { body })
}

fn update_table(table: &mut dyn TableLike, old: &Map<String, Value>, new: &Map<String, Value>) -> Option<()> {
    for key in old.keys().filter(|key| !new.contains_key(*key)) {
        table.remove(key);
    }
    for (key, value) in new {
        match old.get(key) {
            Some(before) if before == value => {}
            Some(before) => update(table.get_mut(key)?, before, value)?,
            None => drop(table.insert(key, item(value)?)),
        }
    }
    Some(())
}

fn update(existing: &mut Item, old: &Value, new: &Value) -> Option<()> {
    match (old, new) {
        (Value::Object(old), Value::Object(new)) => update_table(existing.as_table_like_mut()?, old, new)?,
        (Value::Array(old), Value::Array(new)) => {
            let (array, (changed, replacements)) = (existing.as_array_mut()?, super::difference(old, new));
            changed.clone().for_each(|_| drop(array.remove(changed.start)));
            for (index, value) in (changed.start..).zip(replacements) {
                array.insert(index, plain(value)?);
            }
        }
        _ => {
            let (existing, mut value) = (existing.as_value_mut()?, plain(new)?);
            *value.decor_mut() = existing.decor().clone();
            *existing = value;
        }
    }
    Some(())
}

fn item(value: &Value) -> Option<Item> {
    let Value::Object(fields) = value else { return plain(value).map(Item::Value) };
    let mut table = fields.iter().map(|(key, field)| Some((key, item(field)?))).collect::<Option<Table>>()?;
    table.set_implicit(!fields.is_empty());
    Some(Item::Table(table))
}

fn plain(value: &Value) -> Option<toml_edit::Value> {
    match value {
        Value::Bool(switch) => Some((*switch).into()),
        Value::String(text) => Some(text.into()),
        Value::Array(items) => items.iter().map(plain).collect(),
        Value::Null | Value::Number(_) | Value::Object(_) => None,
    }
}
