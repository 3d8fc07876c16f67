//! The ways in which ordinary programs write a value out.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::plausible::{self, SHORTEST};

/// A form is looked for by this many of its first bytes at most, so no line break may fall among them.
pub(crate) const HEAD: usize = 11;

const MOST_ENDINGS: usize = 10;

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
/// What the standard escapes, and what Python's `quote`, JavaScript's `encodeURIComponent` and a web form do.
const URL_ESCAPES: [&AsciiSet; 4] = [
    RESERVED,
    &RESERVED.remove(b'/'),
    &RESERVED.remove(b'!').remove(b'\'').remove(b'(').remove(b')').remove(b'*'),
    &RESERVED.add(b'~').remove(b'*'),
];

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Form {
    pub(crate) bytes: Vec<u8>,
    /// It is base64, which programs break into lines.
    pub(crate) may_wrap: bool,
    /// This many of its first bytes give it away, where a program has cut the rest off.
    enough: usize,
    /// Which of the known secrets it is a form of.
    pub(crate) secret: usize,
}

/// How some text compares with a form.
pub(crate) enum Likeness {
    /// It begins with the form or enough of it, which takes this many bytes there.
    Whole(usize),
    /// It ends before the form does, with enough of the form or not.
    Begun {
        is_enough: bool,
    },
    None,
}

impl Form {
    pub(crate) fn compare(&self, text: &[u8]) -> Likeness {
        let mut rest = text;
        for (place, byte) in self.bytes.iter().enumerate() {
            if self.may_wrap && place >= HEAD {
                rest = rest.strip_prefix(b"\r").unwrap_or(rest);
                rest = rest.strip_prefix(b"\n").unwrap_or(rest);
            }
            match rest.split_first() {
                Some((first, others)) if first == byte => rest = others,
                Some(_) if place >= self.enough => break,
                Some(_) => return Likeness::None,
                None => return Likeness::Begun { is_enough: place >= self.enough },
            }
        }
        Likeness::Whole(text.len() - rest.len())
    }
}

pub(crate) fn of(value: &str, secret: usize) -> impl Iterator<Item = Form> {
    let forms = escaped(value).into_iter().map(|it| (it, false)).chain(in_base64(value).map(|it| (it, true)));
    let forms = forms.filter(|(text, _)| text.len() >= SHORTEST);
    let whole = forms.map(move |(text, may_wrap)| {
        let enough = telling_length(value).filter(|_| text == value).unwrap_or(text.len());
        Form { bytes: text.into(), may_wrap, enough, secret }
    });
    whole.chain(endings(value).map(move |(text, enough)| Form { bytes: text.into(), may_wrap: false, enough, secret }))
}

/// Of a random value, each with its telling length. A test's report cuts out the middle, and a search puts colour there.
fn endings(value: &str) -> impl Iterator<Item = (&str, usize)> {
    let count = telling_length(value).map_or(0, |_| MOST_ENDINGS);
    let endings = (HEAD..value.len()).step_by(HEAD).take(count).filter_map(|start| value.get(start..));
    endings.filter_map(|ending| Some((ending, telling_length(ending)?)))
}

/// The length of the shortest beginning that no other text has by chance. All web tokens begin alike.
fn telling_length(value: &str) -> Option<usize> {
    let is_telling = |length: &usize| value.get(..*length).is_some_and(plausible::looks_random);
    (HEAD + 1..value.len().min(64)).find(is_telling).filter(|_| !value.starts_with("eyJ"))
}

fn escaped(value: &str) -> Vec<String> {
    let mut forms = vec![value.to_owned()];
    if value.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-._".contains(&byte)) {
        return forms;
    }
    for escapes in URL_ESCAPES {
        let pieces = || utf8_percent_encode(value, escapes);
        let small = pieces().map(|piece| if piece.starts_with('%') { piece.to_lowercase() } else { piece.to_owned() });
        forms.extend([pieces().collect(), pieces().collect::<String>().replace("%20", "+"), small.collect()]);
    }
    let quoted = serde_json::Value::from(value).to_string();
    let in_json = quoted.get(1..quoted.len() - 1).unwrap_or_default();
    forms.extend([in_json.to_owned(), in_json.replace('/', "\\/")]);
    // As Python writes JSON and bytes, and as a page holds it.
    let in_ascii =
        |unit: u16| char::from_u32(unit.into()).filter(char::is_ascii).map_or(format!("\\u{unit:04x}"), String::from);
    forms.extend([in_json.encode_utf16().map(in_ascii).collect(), value.as_bytes().escape_ascii().to_string()]);
    let in_page = value.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;");
    forms.extend(["'", "&#39;", "&#x27;"].map(|apostrophe| in_page.replace('\'', apostrophe)));
    // As the shell's `set` and `export` print it.
    forms.extend([value.replace('\'', r"'\''"), in_json.replace('$', "\\$").replace('`', "\\`")]);
    forms
}

/// At each of the three places where a value can begin, the characters that depend on no byte beside it.
fn in_base64(value: &str) -> impl Iterator<Item = String> {
    (0..3).flat_map(move |before: usize| {
        let encoded = STANDARD_NO_PAD.encode(" ".repeat(before) + value);
        let own = encoded.get((before * 8).div_ceil(6)..(before + value.len()) * 8 / 6).unwrap_or_default();
        let for_urls = own.contains(['+', '/']).then(|| own.replace('+', "-").replace('/', "_"));
        // If a line does break within the head, the rest is still found.
        let past_head = own.get(HEAD..).filter(|rest| rest.len() >= HEAD);
        [Some(own.to_owned()), for_urls, past_head.map(str::to_owned)].into_iter().flatten()
    })
}
