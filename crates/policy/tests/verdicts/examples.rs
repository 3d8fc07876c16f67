//! Judges every `// e.g. KIND: COMMAND` that stands beside the code in the effects crate. They are model-labelled.

use std::path::{Path, PathBuf};

use askfirst_policy::Mode;

use crate::machine::{judge, kind, policy};

/// Each example's file, kind and command.
pub(crate) fn examples() -> Vec<(PathBuf, String, String)> {
    let mut pending = vec![Path::new(env!("CARGO_MANIFEST_DIR")).join("../effects/src")];
    let mut examples = Vec::new();
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            pending.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
            continue;
        }
        for example in
            std::fs::read_to_string(&path).unwrap().lines().filter_map(|line| line.trim().strip_prefix("// e.g. "))
        {
            let (wanted, command) = example.split_once(": ").unwrap_or_else(|| panic!("no kind in {example}"));
            examples.push((path.clone(), wanted.to_owned(), command.replace('⏎', "\n")));
        }
    }
    examples.sort();
    examples
}

#[test]
fn every_example_has_its_kind() {
    let examples = examples();
    let mut wrong = 0;
    for (file, wanted, command) in &examples {
        let decision = judge(command, &policy(Mode::Auto));
        if kind(&decision) != wanted {
            wrong += 1;
            println!(
                "{}: wanted {wanted}, got {}: {command:?}\n    {}",
                file.file_name().unwrap().display(),
                kind(&decision),
                decision.reason
            );
        }
    }
    assert!(!examples.is_empty() && wrong == 0, "{wrong} of {} examples are wrong", examples.len());
}
