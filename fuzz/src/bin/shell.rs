//! Any text as bash. Nothing on later lines can save a refused command on the first.

#![no_main]

use askfirst_fuzz::judge_command;
use askfirst_gate::Verdict;

libfuzzer_sys::fuzz_target!(|text: &str| {
    assert_eq!(judge_command(&format!("git push\n{text}")).verdict, Verdict::Deny);
});
