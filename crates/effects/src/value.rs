//! Words after expansion: literal, or with holes where the text is unknown.
//!
//! A hole is a Unicode noncharacter, so that `--output=$X` can be split like any other option and stay unknown. A
//! command that holds one of these characters itself has it turned into [`ANY`], the hole that promises nothing.

use std::fmt;

/// Any text at all.
pub const ANY: char = '\u{FDD0}';
/// Part of one file name, so no `/` and no `..`: a process id, a date, the suffix that `mktemp` picks.
pub const NAME: char = '\u{FDD1}';
/// Each of many paths below the folder before it, as `find` prints them.
pub const EACH: char = '\u{FDD2}';

/// One of these after a hole says which secret fills it. The last stands for any.
const SECRET_TAGS: std::ops::RangeInclusive<char> = '\u{FDD3}'..='\u{FDEF}';

pub fn is_hole(character: char) -> bool {
    matches!(character, ANY | NAME | EACH) || SECRET_TAGS.contains(&character)
}

pub(crate) fn secret_tag(index: usize) -> char {
    { SECRET_TAGS }.nth(index).unwrap_or(*SECRET_TAGS.end())
}

/// The index of each tag in `text`.
pub(crate) fn secret_tags(text: &str) -> impl Iterator<Item = usize> {
    let characters = if text.is_ascii() { "" } else { text }.chars();
    characters.filter(|it| SECRET_TAGS.contains(it)).map(|tag| tag as usize - *SECRET_TAGS.start() as usize)
}

pub fn has_hole(text: &str) -> bool {
    !text.is_ascii() && text.contains(is_hole)
}

/// An owned word.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Default)]
pub struct Value(String);

impl Value {
    /// Text from outside: a command, an argument or a file.
    pub fn literal(text: &str) -> Self {
        Value(if has_hole(text) { text.replace(is_hole, ANY.encode_utf8(&mut [0; 4])) } else { text.to_owned() })
    }

    pub fn unknown() -> Self {
        Value(ANY.into())
    }

    /// A number, a hash or a name: unknown, and yet no option and no way out of a folder.
    pub fn some_name() -> Self {
        Value(NAME.into())
    }

    /// One word that says what all of `values` have in common.
    pub fn standing_for(values: &[Value]) -> Self {
        let folder =
            |value: &Value| value.0.rsplit_once('/').map_or(".".to_owned(), |(folder, _)| format!("{folder}/"));
        match values.first().map(folder) {
            _ if values.iter().all(|value| value.as_arg().is_number()) => Value::some_name(),
            Some(first)
                if values
                    .iter()
                    .all(|it| folder(it) == first && !it.as_arg().is_unknown() && !it.0.ends_with("..")) =>
            {
                Arg(&first).some_below("*".into())
            }
            _ => Value::unknown(),
        }
    }

    pub fn followed_by(mut self, more: Arg<'_>) -> Self {
        self.0.push_str(more.0);
        self
    }

    /// Text that was put together from outlines, holes included.
    pub fn from_outline(outline: impl Into<String>) -> Self {
        Value(outline.into())
    }

    pub fn as_arg(&self) -> Arg<'_> {
        Arg(&self.0)
    }

    pub fn outline(&self) -> &str {
        &self.0
    }
}

/// A borrowed word, or a stretch of one.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Arg<'a>(&'a str);

impl<'a> Arg<'a> {
    pub const UNKNOWN: Arg<'static> = Arg("\u{FDD0}");

    /// A constant, or a stretch of another word's outline.
    pub const fn new(outline: &'a str) -> Self {
        Arg(outline)
    }

    /// The text, if all of it is known.
    pub fn literal(self) -> Option<&'a str> {
        (!has_hole(self.0)).then_some(self.0)
    }

    /// The text with its holes. It equals no literal unless all of it is known.
    pub fn outline(self) -> &'a str {
        self.0
    }

    /// Whether some of it could be any text at all.
    pub fn is_unknown(self) -> bool {
        !self.0.is_ascii() && self.0.contains(ANY)
    }

    /// Whether it is `text`, or could be once its holes are filled.
    pub fn could_be(self, text: &str) -> bool {
        match (self.0.split_once(is_hole), self.0.rsplit_once(is_hole)) {
            (Some((start, _)), Some((_, end))) => text.strip_prefix(start).is_some_and(|rest| rest.ends_with(end)),
            _ => self.0 == text,
        }
    }

    pub fn is_number(self) -> bool {
        !self.0.is_empty() && self.0.chars().all(|character| character.is_ascii_digit() || character == NAME)
    }

    /// Whether it begins with unknown text, and so could be an option.
    pub fn could_be_option(self) -> bool {
        self.0.starts_with(ANY)
    }

    pub fn starts_with(self, prefix: &str) -> bool {
        self.0.starts_with(prefix)
    }

    pub fn strip_prefix(self, prefix: &str) -> Option<Arg<'a>> {
        self.0.strip_prefix(prefix).map(Arg)
    }

    pub fn split_once(self, separator: char) -> Option<(Arg<'a>, Arg<'a>)> {
        self.0.split_once(separator).map(|(before, after)| (Arg(before), Arg(after)))
    }

    /// Whether it is one of the `|`-separated `names`.
    pub fn is(self, names: &str) -> bool {
        // As bytes, since a search for a character is slow to start and these names are short.
        names.as_bytes().split(|byte| *byte == b'|').any(|name| name == self.0.as_bytes())
    }

    /// Whether, as the value of a switch, it turns that off.
    pub fn says_off(self) -> bool {
        self.is("0|false|False|FALSE|no|none|off")
    }

    /// Whether it names a program by a path outside the system's folders, which need not be what its name says.
    pub fn may_be_look_alike(self) -> bool {
        const SYSTEM_FOLDERS: &str = "/bin|/sbin|/usr/bin|/usr/sbin|/usr/local/bin|/usr/local/sbin|/opt/homebrew/bin";
        self.0.rsplit_once('/').is_some_and(|(folder, _)| !Arg(folder).is(SYSTEM_FOLDERS))
    }

    /// The path, with `home` for a leading `~`. The shell does this for its own words, and some programs for theirs.
    pub fn with_home(self, home: Arg<'_>) -> Value {
        match self.strip_prefix("~").filter(|rest| rest.0.is_empty() || rest.starts_with("/")) {
            Some(rest) => home.to_value().followed_by(rest),
            None => self.to_value(),
        }
    }

    /// The last component of a path.
    pub fn file_name(self) -> Arg<'a> {
        let trimmed = self.0.trim_end_matches('/');
        Arg(trimmed.rsplit('/').next().unwrap_or(trimmed))
    }

    /// `path` as seen from this folder.
    pub fn join(self, path: Arg<'_>) -> Value {
        let stands_alone = path.0.starts_with(['/', ANY]) || self.0.is_empty();
        Value(if stands_alone { path.0.to_owned() } else { format!("{}/{}", self.0.trim_end_matches('/'), path.0) })
    }

    /// Every path below this folder.
    pub fn everything_below(self) -> Value {
        self.join(Arg("\u{FDD2}"))
    }

    /// Some of the paths below this folder: those whose name matches `glob`, such as `*.rs` or `*`.
    pub fn some_below(self, glob: Arg<'_>) -> Value {
        let name = glob.file_name().0.replace(['*', '?', '[', ']', ANY], NAME.encode_utf8(&mut [0; 4]));
        self.join(Arg(&format!("{EACH}/{name}")))
    }

    pub fn to_value(self) -> Value {
        Value(self.0.to_owned())
    }
}

impl<'a> From<&'a Value> for Arg<'a> {
    fn from(value: &'a Value) -> Self {
        value.as_arg()
    }
}

impl<'a> From<&Arg<'a>> for Arg<'a> {
    fn from(arg: &Arg<'a>) -> Self {
        *arg
    }
}

impl From<&'static str> for Arg<'_> {
    fn from(constant: &'static str) -> Self {
        Arg(constant)
    }
}

impl fmt::Display for Arg<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.literal() {
            Some(text) => f.write_str(text),
            None => f.write_str(&self.0.replace(ANY, "…").replace(NAME, "*").replace(EACH, "**").replace(is_hole, "")),
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_arg().fmt(f)
    }
}
