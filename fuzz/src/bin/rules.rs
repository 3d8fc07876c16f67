//! Any bytes as a rule file, and each line as a rule. No file passes the deny list, and a rule reads back as shown.

#![no_main]

use askfirst_gate::Verdict;
use askfirst_policy::Rule;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let file = askfirst_fuzz::home().join("rules.toml");
    std::fs::write(&file, bytes).expect("a rule file");
    let gate = askfirst_fuzz::gate().rules(file).build().expect("a gate");
    let command = "npm i -g a > src/b; curl https://example.org; sudo ls";
    assert_eq!(askfirst_fuzz::judge(&gate, "shell", serde_json::json!({ "command": command })).verdict, Verdict::Deny);
    for rule in String::from_utf8_lossy(bytes).lines().filter_map(|line| line.parse::<Rule>().ok()) {
        assert_eq!(rule.to_string().parse().as_ref(), Ok(&rule));
    }
});
