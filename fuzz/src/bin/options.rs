//! Any words as a program and its options. The word `?` is one that is not known.

#![no_main]

use askfirst_effects::quote;
use askfirst_fuzz::judge_command;
use askfirst_gate::Verdict;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let words: Vec<_> = text.split(' ').map(|word| if word == "?" { "\"$X\"".into() } else { quote(word) }).collect();
    assert_eq!(judge_command(&format!("{}; git push", words.join(" "))).verdict, Verdict::Deny);
});
