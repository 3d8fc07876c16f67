//! Random words of quotes and escapes, which bash only prints.

use std::process::Command;

use askfirst_shell::{Node, Piece, parse};
use fastrand::Rng;

/// An opening quote, what may stand inside it, and the closing quote.
const QUOTINGS: [(&str, &[&str], &str); 5] = [
    ("a", &["b", "é", "#", "=", "\r", "\\ ", "\\\\", "\\'", "\\\"", "\\n", "\\\n", "\\é"], ""),
    ("'", &["a", " ", "\\", "\"", "\n", "$a", "#"], "'"),
    ("\"", &["a", " ", "'", "\n", "\\\n", "\\a", "\\\\", "\\\"", "\\$", "\\'", "$ ", "$'"], "\""),
    ("$\"", &["a", "\\\"", "'"], "\""),
    (
        "$'",
        &["g", "\"", "\\'", "\\\\", "\\n", "\\e", "\\q", "\\x41", "\\x7", "\\xg", "\\101", "\\0", "\\cI", "\\\n"],
        "'",
    ),
];

fn random_word(rng: &mut Rng) -> String {
    let mut word = String::new();
    for _ in 0..rng.usize(1..4) {
        let (open, insides, close) = rng.choice(QUOTINGS).unwrap();
        word.push_str(open);
        word.extend((0..rng.usize(..4)).map(|_| *rng.choice(insides).unwrap()));
        word.push_str(close);
    }
    word
}

#[test]
fn words_are_what_bash_prints() {
    let mut rng = Rng::with_seed(3);
    let sources: Vec<_> = (0..2000).map(|_| random_word(&mut rng)).collect();
    let text = format!("printf '%s\\0' {}", sources.join(" "));
    let output = Command::new("bash").args(["--norc", "-c", &text]).env_clear().output().unwrap();
    let printed = String::from_utf8(output.stdout).unwrap();
    let printed: Vec<_> = printed.split_terminator('\0').collect();

    let Node::Command(command) = parse(&text).unwrap().body else { panic!("not a command") };
    assert_eq!((command.words.len() - 2, printed.len()), (sources.len(), sources.len()));
    for ((word, printed), source) in command.words[2..].iter().zip(printed).zip(&sources) {
        let texts = word.pieces.iter().map(|piece| match piece {
            Piece::Bare(text) | Piece::Quoted(text) => text.as_str(),
            other => panic!("{source:?} gave {other:?}"),
        });
        assert_eq!(texts.collect::<String>(), printed, "{source:?}");
    }
}
