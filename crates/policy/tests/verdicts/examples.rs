//! Judges the examples in programs' records, and each `// e.g. KIND: COMMAND` beside the code. They are model-labelled.

use std::path::{Path, PathBuf};

use askfirst_effects::{Fact, Registry};
use askfirst_policy::Mode;
use askfirst_programs::BUILT_IN;

use crate::machine::{judge, kind, policy};

/// Each example's file or program, kind and command.
pub(crate) fn examples() -> Vec<(PathBuf, String, String)> {
    let mut pending =
        Vec::from(["../effects/src", "../programs/src"].map(|it| Path::new(env!("CARGO_MANIFEST_DIR")).join(it)));
    let mut examples = Vec::new();
    let mut add = |source: &Path, example: &str| {
        let (wanted, command) = example.split_once(": ").unwrap_or_else(|| panic!("no kind in {example}"));
        examples.push((
            source.to_owned(),
            wanted.to_owned(),
            command.replace(
                '⏎', "
",
            ),
        ));
    };
    for program in BUILT_IN.stating(Fact::Examples) {
        BUILT_IN.fact(program, Fact::Examples).iter().for_each(|example| add(program.as_ref(), example));
    }
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            pending.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
            continue;
        }
        for example in
            std::fs::read_to_string(&path).unwrap().lines().filter_map(|line| line.trim().strip_prefix("// e.g. "))
        {
            add(&path, example);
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
