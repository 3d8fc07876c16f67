//! Masking, on random values and chunkings with fixed seeds.

#![allow(clippy::unwrap_used, clippy::indexing_slicing, reason = "a test fails by panicking")]

use std::io::Write;

use askfirst_secrets::{Masker, Secrets, marked_names};
use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};
use fastrand::Rng;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::json;

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'~');
const VALUE: &str = "Zq8/x7Lm+2Vb\"9Kd 4Tp";

fn knowing<'v>(values: impl IntoIterator<Item = &'v str>) -> Secrets {
    let mut secrets = Secrets::default();
    values.into_iter().enumerate().for_each(|(number, value)| secrets.add(&format!("TOKEN_{number}"), value));
    secrets
}

fn drawn(rng: &mut Rng, letters: &[u8], length: std::ops::Range<usize>) -> String {
    (0..rng.usize(length)).map(|_| char::from(*rng.choice(letters).unwrap())).collect()
}

fn in_chunks(secrets: &Secrets, mut text: &[u8], rng: &mut Rng) -> Vec<u8> {
    let (mut masker, longest) = (Masker::new(secrets, Vec::new()), 1 << rng.u32(0..8));
    while !text.is_empty() {
        let (chunk, rest) = text.split_at(rng.usize(0..=longest).min(text.len()));
        masker.write_all(chunk).unwrap();
        text = rest;
    }
    masker.finish().unwrap()
}

/// With so few letters, values overlap, repeat and begin one another all the time.
#[test]
fn any_chunking_gives_what_a_plain_search_does() {
    for seed in 0..400 {
        let mut rng = Rng::with_seed(seed);
        let shortest = rng.usize(4..14);
        let values: Vec<_> =
            (0..rng.usize(1..6)).map(|_| format!("q7{}", drawn(&mut rng, b"q-z", shortest..20))).collect();
        let secrets = knowing(values.iter().map(String::as_str));
        let mut text = String::new();
        for _ in 0..30 {
            let value = rng.choice(&values).unwrap();
            text += value.split_at(rng.usize(0..value.len() * 2).min(value.len())).0;
            text += &drawn(&mut rng, b"q7z \n", 0..3);
        }
        let (mut expected, mut done) = (String::new(), 0);
        for (start, letter) in text.char_indices() {
            let here = values.iter().enumerate().filter(|(_, value)| text.split_at(start).1.starts_with(*value));
            match here.rev().max_by_key(|(_, value)| value.len()).filter(|(_, value)| start + value.len() > done) {
                Some((number, value)) => {
                    (expected, done) = (expected + &format!("[secret: TOKEN_{number}]"), start + value.len())
                }
                None if start >= done => expected.push(letter),
                None => {}
            }
        }
        assert_eq!(String::from_utf8(in_chunks(&secrets, text.as_bytes(), &mut rng)).unwrap(), expected, "{seed}");
        assert_eq!(secrets.mask(&text), expected, "{seed}");
    }
}

#[test]
fn output_with_no_secret_passes_byte_for_byte() {
    let mut rng = Rng::with_seed(1);
    let values: Vec<_> = (0..200).map(|_| format!("k9{}.", drawn(&mut rng, b"abcXYZ0189+/", 6..60))).collect();
    let secrets = knowing(values.iter().map(String::as_str));
    for _ in 0..200 {
        let mut bytes: Vec<_> = (0..rng.usize(0..500)).map(|_| rng.u8(..)).collect();
        bytes.extend(rng.choice(&values).unwrap().trim_end_matches('.').bytes().take(11));
        assert_eq!(in_chunks(&secrets, &bytes, &mut rng), bytes);
    }
}

#[test]
fn an_encoded_value_is_masked_wherever_it_begins_and_its_lines_break() {
    for seed in 0..300 {
        let mut rng = Rng::with_seed(seed);
        let value = format!("k9{}Z", drawn(&mut rng, b"abcXYZ0189?>~ &", 20..120));
        let around = format!("{}{value}{}", drawn(&mut rng, b"xyz", 0..90), drawn(&mut rng, b"xyz", 0..4));
        let lines: Vec<_> = STANDARD.encode(&around).as_bytes().chunks(76).map(<[u8]>::to_vec).collect();
        let in_url = utf8_percent_encode(&around, ESCAPED).to_string();
        let whole = [STANDARD.encode(&around), URL_SAFE_NO_PAD.encode(&around), in_url.replace("%20", "+"), in_url];
        for encoded in whole.map(String::into_bytes).into_iter().chain([lines.join(&b'\n'), lines.join(&b"\r\n"[..])]) {
            let masked = String::from_utf8(in_chunks(&knowing([&*value]), &encoded, &mut rng)).unwrap();
            let (before, after) = masked.split_once("[secret: TOKEN_0]").unwrap_or((&masked, &masked));
            // What is left is what stood around it, and at most the head of a form that a line break divides.
            assert!(before.len() + after.len() <= (around.len() - value.len()) * 4 / 3 + 22, "{seed}: {masked}");
        }
    }
}

#[test]
fn a_pause_releases_a_prompt_and_no_value() {
    let secrets = knowing([VALUE]);
    let paused_at = |place: usize| {
        let mut masker = Masker::new(&secrets, Vec::new());
        write!(masker, "> {}", VALUE.split_at(place).0).unwrap();
        masker.release().unwrap();
        let (shown, undecided) = masker.suspend();
        let mut masker = Masker::resume(&secrets, Vec::new(), undecided);
        write!(masker, "{}!", VALUE.split_at(place).1).unwrap();
        [shown, masker.finish().unwrap()].map(|bytes| String::from_utf8(bytes).unwrap())
    };
    assert_eq!(paused_at(2), ["> Zq", "[secret: TOKEN_0]!"]);
    assert_eq!(paused_at(12), ["> ", "[secret: TOKEN_0]!"]);
}

#[test]
fn json_stays_json_however_it_is_escaped() {
    let secrets = knowing([VALUE]);
    let text = r#"{"n": 1.000, "a": "\\", "b": "x \u005aq8\/x7Lm+2Vb\"9Kd 4Tp"}"#;
    assert_eq!(secrets.mask_json_text(text).unwrap(), r#"{"n": 1.000, "a": "\\", "b": "x [secret: TOKEN_0]"}"#);
    let mut value = json!({ VALUE: [json!({ "nested": VALUE }).to_string()] });
    assert!(secrets.mask_json(&mut value) && !secrets.mask_json(&mut value));
    assert_eq!(value, json!({ "[secret: TOKEN_0]": [r#"{"nested":"[secret: TOKEN_0]"}"#] }));
}

#[test]
fn no_cut_of_an_excerpt_lets_part_of_a_value_out() {
    let long = "Zq8x7Lm2".repeat(200);
    let secrets = knowing([&*long]);
    for limit in [0, 5, 50, 400, 5000] {
        assert!(!secrets.excerpt(&format!("{long} ").repeat(20), limit).contains("Zq"), "{limit}");
    }
}

#[test]
fn markers_are_read_back() {
    assert_eq!(Vec::from_iter(marked_names(r"A=[secret: A] [secret: two words] s/\[secret: B\]/")), ["A", "B"]);
}

#[test]
fn a_random_value_that_is_cut_short_is_masked_too() {
    let (secrets, text) =
        (knowing(["sk-live-Zq8x7Lm2Vb9Kd4Tp"]), "sk-live- sk-live-Zq8x7Lm2Vb9K… sk-live-Zq8x7Lm2Vb9Kd4");
    let expected = "sk-live- [secret: TOKEN_0]… [secret: TOKEN_0]";
    assert_eq!(secrets.mask(text), expected);
    (0..50).for_each(|seed| {
        assert_eq!(in_chunks(&secrets, text.as_bytes(), &mut Rng::with_seed(seed)), expected.as_bytes())
    });
}

#[test]
fn a_value_is_masked_as_python_a_page_a_report_and_a_coloured_search_print_it() {
    let secrets = knowing(["p4ssé<w&0rd9", "sk_live_Zq8x7Lm2Vb9Kd4TpR5nW3cYh6JfA1eGu"]);
    for (printed, expected) in [
        (r"p4ss\u00e9<w&0rd9", "[secret: TOKEN_0]"),
        (r"p4ss\xc3\xa9<w&0rd9", "[secret: TOKEN_0]"),
        ("p4ssé&lt;w&amp;0rd9", "[secret: TOKEN_0]"),
        ("\x1b[1msk_live\x1b[m_Zq8x7Lm2Vb9Kd4TpR5nW3cYh6JfA1eGu", "\x1b[1msk_live\x1b[m_Zq8[secret: TOKEN_1]"),
        ("sk_l[16 chars]d4TpR5nW3cYh6JfA1eGu", "sk_l[16 chars]d4[secret: TOKEN_1]"),
    ] {
        assert_eq!(secrets.mask(printed), expected);
    }
}
