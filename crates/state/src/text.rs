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

/// As [`escaped`], but line feeds and tabs stay, for a place that keeps lines of text apart from its own words.
pub fn escaped_lines(text: &str) -> String {
    let is_layout = |character| matches!(character, '\n' | '\t');
    let mut shown = String::with_capacity(text.len());
    for run in text.split_inclusive(is_layout) {
        let words = run.strip_suffix(is_layout).unwrap_or(run);
        shown.extend([&escaped(words), run.get(words.len()..).unwrap_or_default()]);
    }
    shown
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

/// Whether [`escaped`] writes `character` as an escape.
pub fn is_hazardous(character: char) -> bool {
    if character.is_ascii() {
        return character.is_ascii_control();
    }
    // Unicode's default-ignorable characters, which a font may draw as nothing.
    let is_ignorable = matches!(character,
        '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{115f}'..='\u{1160}' | '\u{17b4}'..='\u{17b5}' | '\u{180b}'..='\u{180f}'
        | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{206f}' | '\u{3164}'
        | '\u{fe00}'..='\u{fe0f}' | '\u{feff}' | '\u{ffa0}' | '\u{fff0}'..='\u{fff8}' | '\u{1bca0}'..='\u{1bca3}'
        | '\u{1d173}'..='\u{1d17a}' | '\u{e0000}'..='\u{e0fff}');
    // These pass for a space, which divides a command's words while they do not.
    let is_blank = character.is_whitespace() || matches!(character, '\u{2800}' | '\u{fff9}'..='\u{fffc}');
    character.is_control() || is_ignorable || is_blank
}

#[cfg(test)]
mod tests {
    #[test]
    fn escapes_only_what_could_mislead() {
        assert_eq!(super::escaped("é \\ '\x1b[2J\r\u{202e}"), r"é \ '\u{1b}[2J\r\u{202e}");
    }

    #[test]
    fn what_is_drawn_as_nothing_or_as_a_space_shows() {
        let shown = super::escaped("a\u{3164}\u{34f}\u{fe0f}\u{e0100}\u{a0}\u{2028}\u{2800} 한😀");
        assert_eq!(shown, r"a\u{3164}\u{34f}\u{fe0f}\u{e0100}\u{a0}\u{2028}\u{2800} 한😀");
    }

    #[test]
    fn json_keeps_its_meaning() {
        let text = "\\\u{9b}\u{202e}\u{e0041}";
        let json = super::escaped_json(&text).unwrap();
        assert!(json.is_ascii());
        assert_eq!(serde_json::from_str::<String>(&json).unwrap(), text);
    }
}
