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
}
