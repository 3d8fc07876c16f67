//! An MCP tool's schema, in the shape that providers take: one object at the root. One tool that they reject would
//! fail every request. The server still checks each call against the whole schema.

use serde_json::{Map, Value as Json, json};

const COMBINERS: [&str; 3] = ["allOf", "anyOf", "oneOf"];
const ALSO_REJECTED: [&str; 4] = ["$ref", "const", "enum", "not"];
/// References can fan out, so only so many parts are visited.
const MAX_PARTS: usize = 256;

/// The schema, and words for the tool's description that keep what it no longer says.
pub(super) fn plain(schema: &Json) -> (Json, String) {
    let mut root = schema.as_object().cloned().unwrap_or_default();
    let keys = COMBINERS.iter().chain(&ALSO_REJECTED);
    let removed: Map<_, _> = keys.filter_map(|key| root.shift_remove_entry(*key)).collect();
    let mut gathered = Gathered { whole: schema, properties: Map::new(), visited: 0, within: Vec::new() };
    let required = gathered.add(schema);
    root.extend([("type".into(), "object".into()), ("properties".into(), gathered.properties.into())]);
    root.extend((!required.is_empty()).then(|| ("required".into(), required.into())));
    let note = (!removed.is_empty()).then(|| format!("\n\nThe arguments must also fit: {}", Json::from(removed)));
    (root.into(), note.unwrap_or_default())
}

struct Gathered<'s> {
    whole: &'s Json,
    properties: Map<String, Json>,
    visited: usize,
    /// The parts that lead to the one in hand, which a reference may point back to.
    within: Vec<&'s Json>,
}

impl<'s> Gathered<'s> {
    /// Takes in the properties of `part` and its branches, and gives those that every call needs.
    fn add(&mut self, part: &'s Json) -> Vec<&'s str> {
        self.visited += 1;
        if self.visited > MAX_PARTS || self.within.iter().any(|outer| std::ptr::eq(*outer, part)) {
            return Vec::new();
        }
        self.within.push(part);
        for (name, shape) in part["properties"].as_object().into_iter().flatten() {
            let known = self.properties.entry(name).or_insert_with(|| shape.clone());
            if known != shape {
                *known = json!({ "anyOf": [known.take(), shape] });
            }
        }
        let list = |key: &str| part[key].as_array().into_iter().flatten();
        let mut required: Vec<_> = list("required").filter_map(Json::as_str).collect();
        let referred = part["$ref"].as_str().and_then(|place| self.whole.pointer(place.strip_prefix('#')?));
        required.extend(list("allOf").chain(referred).flat_map(|branch| self.add(branch)));
        for choice in ["anyOf", "oneOf"] {
            let shared = |some: Vec<_>, others: Vec<_>| some.into_iter().filter(|name| others.contains(name)).collect();
            required.extend(list(choice).map(|branch| self.add(branch)).reduce(shared).unwrap_or_default());
        }
        self.within.pop();
        required.sort_unstable();
        required.dedup();
        required
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn branches_become_one_object() {
        let by = |kind: &str, key: &str| json!({ "properties": { "kind": { "const": kind }, key: {} }, "required": ["kind", key] });
        let (schema, note) = plain(&json!({
            "oneOf": [by("a", "id"), { "$ref": "#/$defs/b" }],
            "allOf": [{ "required": ["team"] }, { "$ref": "#" }],
            "$defs": { "b": by("b", "name") },
        }));
        assert_eq!(schema["required"], json!(["kind", "team"]));
        assert!(["id", "kind", "name"].iter().all(|name| schema["properties"].get(name).is_some()));
        assert!(schema["type"] == "object" && schema.get("oneOf").or(schema.get("allOf")).is_none());
        assert!(note.contains("oneOf"));
    }

    #[test]
    fn a_plain_schema_stays() {
        let schema = json!({ "type": "object", "properties": { "a": { "anyOf": [{}] } }, "required": ["a"] });
        assert_eq!(plain(&schema), (schema, String::new()));
    }
}
