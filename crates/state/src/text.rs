//! Keeps text from a model or a file from acting on the terminal or hiding part of itself.

use std::borrow::Cow;

/// `text` with control, bidirectional and invisible characters written as escapes such as `\n` and `\u{202e}`.
pub fn escaped(text: &str) -> Cow<'_, str> {
    if !text.contains(is_hazardous) {
        return text.into();
    }
    let mut shown = String::with_capacity(text.len() + 8);
    for character in text.chars() {
        if is_hazardous(character) { shown.extend(character.escape_default()) } else { shown.push(character) }
    }
    shown.into()
}

/// `value` as one line of JSON, with the same characters written as JSON's own escapes.
pub fn escaped_json(value: &impl serde::Serialize) -> serde_json::Result<String> {
    let json = serde_json::to_string(value)?;
    let mut shown = String::with_capacity(json.len());
    for character in json.chars() {
        if is_hazardous(character) {
            shown.extend(character.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")));
        } else {
            shown.push(character);
        }
    }
    Ok(shown)
}

fn is_hazardous(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{ad}' | '\u{61c}' | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}')
        || matches!(character, '\u{2060}'..='\u{2069}' | '\u{feff}' | '\u{e0000}'..='\u{e007f}')
}

#[cfg(test)]
mod tests {
    #[test]
    fn escapes_only_what_could_mislead() {
        assert_eq!(super::escaped("é \\ '\x1b[2J\r\u{202e}"), r"é \ '\u{1b}[2J\r\u{202e}");
    }

    #[test]
    fn json_keeps_its_meaning() {
        let text = "\\\u{9b}\u{202e}\u{e0041}";
        let json = super::escaped_json(&text).unwrap();
        assert!(json.is_ascii());
        assert_eq!(serde_json::from_str::<String>(&json).unwrap(), text);
    }
}
