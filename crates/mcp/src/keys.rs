//! Finds keys that two JSON readers would take differently, so that a server cannot run what the gate did not see.
//!
//! This walks the text and decodes only keys. Decoding values too would refuse results that a client accepts, such as
//! a string cut in the middle of a surrogate pair.

use std::borrow::Cow;
use std::collections::HashSet;

const MAX_DEPTH: usize = 1000;

/// The keys that decide what runs. Go's reader, among others, matches keys in any letter case.
const ENVELOPE: &[&str] = &["id", "method", "params"];
const PARAMS: &[&str] = &["name", "arguments", "uri"];

struct Object<'t> {
    seen: HashSet<Cow<'t, str>>,
    reserved: &'static [&'static str],
}

/// Says what is wrong with the keys of `json`, which is known to be valid JSON.
pub(crate) fn check(json: &str) -> Result<(), String> {
    let mut open: Vec<Object<'_>> = Vec::new();
    let (mut string, mut in_params) = ("", false);
    let mut bytes = json.bytes().enumerate();
    while let Some((start, byte)) = bytes.next() {
        let depth = open.len();
        match (byte, open.last_mut()) {
            (b'"', _) => string = json.get(start..=closing_quote(&mut bytes)).unwrap_or_default(),
            (b'{', _) if depth == MAX_DEPTH => return Err(format!("objects nest past the limit of {MAX_DEPTH}")),
            (b'{', _) => {
                let reserved = match depth {
                    0 => ENVELOPE,
                    1 if in_params => PARAMS,
                    _ => &[],
                };
                open.push(Object { seen: HashSet::new(), reserved });
            }
            (b'}', _) => drop(open.pop()),
            (b':', Some(object)) => {
                let key = decoded(string);
                in_params = depth == 1 && key == "params";
                object.add(key)?;
            }
            _ => {}
        }
    }
    Ok(())
}

fn closing_quote(bytes: &mut impl Iterator<Item = (usize, u8)>) -> usize {
    while let Some((index, byte)) = bytes.next() {
        match byte {
            b'"' => return index,
            b'\\' => drop(bytes.next()),
            _ => {}
        }
    }
    0
}

fn decoded(quoted: &str) -> Cow<'_, str> {
    match quoted.contains('\\') {
        true => serde_json::from_str::<String>(quoted).map_or(quoted.into(), Cow::Owned),
        false => quoted.trim_matches('"').into(),
    }
}

impl<'t> Object<'t> {
    fn add(&mut self, key: Cow<'t, str>) -> Result<(), String> {
        if let Some(reserved) = self.reserved.iter().find(|reserved| resembles(&key, reserved)) {
            return Err(format!("the key {key:?} could be taken for `{reserved}`"));
        }
        self.seen.replace(key).map_or(Ok(()), |key| Err(format!("the key {key:.80?} occurs twice in one object")))
    }
}

/// Whether `text` is not the lower-case `word`, yet a lenient reader could take it for that.
pub(crate) fn resembles(text: &str, word: &str) -> bool {
    let plain = text.split('\0').next().unwrap_or_default().trim();
    text != word && plain.chars().flat_map(char::to_uppercase).flat_map(char::to_lowercase).eq(word.chars())
}

#[cfg(test)]
mod tests {
    use super::check;

    #[test]
    fn a_key_may_occur_once_in_each_object() {
        let fine = [
            r#"{"a":{"a":1},"b":[{"a":1},{"a":2}]}"#,
            r#"{"a":"\"a\":{","b":"\\","c":"\ud83d"}"#,
            r#"{"params":{"arguments":{"Name":1,"name":2}},"result":{"Name":1}}"#,
        ];
        let faulty = [
            r#"{"a":1,"a":1}"#,
            r#"{"a":[{"b":{},"\u0062":2}]}"#,
            r#"{"a":"\\","a":1}"#,
            r#"{"Method":"x"}"#,
            r#"{"paramſ":{}}"#,
            r#"{"params":{"_meta":{},"NAME":"x"}}"#,
        ];
        fine.iter().for_each(|json| assert_eq!(check(json), Ok(()), "{json}"));
        faulty.iter().for_each(|json| assert!(check(json).is_err(), "{json}"));
    }
}
