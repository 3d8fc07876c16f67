//! Masks the strings in JSON, so that it stays JSON however they are escaped.

use std::borrow::Cow;

use serde_json::Value as Json;

use crate::Secrets;

impl Secrets {
    /// Masks every string and key in `value`. Says whether any held a secret.
    pub fn mask_json(&self, value: &mut Json) -> bool {
        if self.is_empty() {
            return false;
        }
        let Some(masked) = self.mask_json_text(&value.to_string()) else { return false };
        // Only what is nested too deeply cannot be read back, and then it goes as one string.
        *value = serde_json::from_str(&masked).unwrap_or(Json::String(masked));
        true
    }

    /// `json` with its strings masked and all else as it was written. `None` if it holds no secret.
    pub fn mask_json_text(&self, json: &str) -> Option<String> {
        let (mut masked, mut copied, mut at) = (String::new(), 0, 0);
        while !self.is_empty()
            && let Some(start) = json.get(at..).and_then(|rest| rest.find('"')).map(|offset| at + offset)
        {
            let literal = string_at(json.split_at(start).1);
            at = start + literal.len();
            if let Some(replacement) = self.mask_literal(literal) {
                masked.extend([json.get(copied..start).unwrap_or_default(), &replacement]);
                copied = at;
            }
        }
        (copied > 0).then(|| masked + json.split_at(copied).1)
    }

    fn mask_literal(&self, literal: &str) -> Option<String> {
        let changed = |text: &str| match self.mask(text) {
            Cow::Owned(masked) => Some(masked),
            Cow::Borrowed(_) => None,
        };
        // With no escape in it, or one that cannot be read such as half a surrogate pair, it is masked as it stands.
        match literal.contains('\\').then(|| serde_json::from_str::<String>(literal)) {
            Some(Ok(text)) => changed(&text).map(|masked| Json::from(masked).to_string()),
            _ => changed(literal),
        }
    }
}

/// The string with which `json` begins, with its quotes.
fn string_at(json: &str) -> &str {
    let mut is_escaped = true;
    let closing = json.bytes().position(|byte| {
        let closes = byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        closes
    });
    json.split_at(closing.map_or(json.len(), |place| place + 1)).0
}
