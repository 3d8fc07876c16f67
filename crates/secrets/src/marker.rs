//! What stands in place of a value: `[secret: NAME]`.

pub(crate) const OPENING: &str = "[secret: ";
const LONGEST_NAME: usize = 64;

pub(crate) fn of(name: &str) -> String {
    format!("{OPENING}{name}]")
}

/// A name comes from a file that anybody may have written, and its marker must not end a string or steer a terminal.
pub(crate) fn plain(name: &str) -> String {
    name.chars().take(LONGEST_NAME).map(|it| if is_plain(it) { it } else { '_' }).collect()
}

fn is_plain(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '_' | '-' | '.')
}

/// The name in each marker that `text` holds.
pub fn marked_names(text: &str) -> impl Iterator<Item = &str> {
    // In a pattern or a bare shell word, the closing bracket is escaped.
    text.split(OPENING).skip(1).filter_map(|rest| {
        let (name, after) = rest.split_at(rest.find(|it| !is_plain(it))?);
        after.trim_start_matches('\\').starts_with(']').then_some(name)
    })
}

/// The length of the marker with which `text` begins, if it does.
pub(crate) fn length_at(text: &str) -> Option<usize> {
    let rest = text.strip_prefix(OPENING)?.trim_start_matches(is_plain).strip_prefix(']')?;
    Some(text.len() - rest.len())
}
