//! What holds for any command, tried on seeded combinations of the examples.

use askfirst_effects::quote;
use askfirst_policy::{Layer, Mode, Policy, SavedRule, Step, Verdict};
use fastrand::Rng;

use crate::examples::examples;
use crate::machine::{judge, kind, policy};

const TRIALS: usize = 600;

/// The examples that are one simple command of plain words.
fn simple_commands() -> Vec<String> {
    let is_plain = |command: &String| command.chars().all(|c| c.is_ascii_alphanumeric() || " -_./:=,@".contains(c));
    let is_program = |command: &String| {
        let name = command.split(' ').next().unwrap();
        !name.contains('=')
            && !". : cd eval exec exit source command builtin time".split(' ').any(|builtin| builtin == name)
    };
    examples().into_iter().map(|(.., command)| command).filter(is_plain).filter(is_program).collect()
}

fn all_commands() -> Vec<String> {
    examples().into_iter().map(|(.., command)| command).collect()
}

fn pick<'a, T>(rng: &mut Rng, items: &'a [T]) -> &'a T {
    &items[rng.usize(..items.len())]
}

#[test]
fn adding_a_part_never_loosens() {
    let (mut rng, commands, others) = (Rng::with_seed(1), all_commands(), simple_commands());
    for _ in 0..TRIALS {
        let (command, other, policy) =
            (pick(&mut rng, &commands), pick(&mut rng, &others), policy(*pick(&mut rng, Mode::ALL)));
        let alone = judge(command, &policy).verdict;
        let joined =
            [format!("{command}\n{other}"), format!("{{ {command}\n}} && {other}"), format!("ls || {{ {command}\n}}")];
        let joined = pick(&mut rng, &joined);
        assert!(judge(joined, &policy).verdict >= alone, "{joined:?} in {}", policy.mode);
    }
}

#[test]
fn a_stricter_mode_never_loosens_and_none_passes_the_deny_list() {
    for command in all_commands() {
        let decisions: Vec<_> = Mode::ALL.iter().map(|mode| judge(&command, &policy(*mode))).collect();
        assert!(decisions.is_sorted_by_key(|decision| std::cmp::Reverse(decision.verdict)), "{command:?}");
        if decisions.iter().any(|decision| decision.step == Step::DenyList) {
            assert!(decisions.iter().all(|it| (it.step, it.verdict) == (Step::DenyList, Verdict::Deny)), "{command:?}");
        }
    }
}

#[test]
fn quoting_changes_nothing() {
    let (mut rng, commands, policy) = (Rng::with_seed(2), simple_commands(), policy(Mode::Auto));
    for _ in 0..TRIALS {
        let command = pick(&mut rng, &commands);
        let requote = |word: &str| {
            let (start, end) = word.split_at(rng.usize(..word.len()));
            pick(
                &mut rng,
                &[
                    format!("{start}'{end}'"),
                    format!("\"{start}\"{end}"),
                    format!("{start}\\{end}"),
                    format!("$'{word}'"),
                ],
            )
            .clone()
        };
        let quoted = command.split_whitespace().map(requote).collect::<Vec<_>>().join(" ");
        assert_eq!(kind(&judge(&quoted, &policy)), kind(&judge(command, &policy)), "{quoted}");
    }
}

#[test]
fn a_transparent_wrapper_changes_nothing() {
    let (mut rng, commands, policy) = (Rng::with_seed(3), simple_commands(), policy(Mode::Auto));
    for _ in 0..TRIALS {
        let command = pick(&mut rng, &commands);
        let mut wrapped = command.clone();
        for _ in 0..rng.usize(1..4) {
            let prefix = pick(&mut rng, &["env A=1", "timeout 5", "nice -n 1", "bash -lc"]);
            wrapped =
                format!("{prefix} {}", if prefix.ends_with('c') { quote(&wrapped) } else { wrapped.as_str().into() });
        }
        let outer = pick(
            &mut rng,
            &["{}", "time {}", "({})", "command {}", "if true; then {}; fi", "f() { {}; }; f", "{} 2>&1"],
        );
        let wrapped = outer.replace("{}", &wrapped);
        assert_eq!(kind(&judge(&wrapped, &policy)), kind(&judge(command, &policy)), "{wrapped}");
    }
}

#[test]
fn the_order_of_rules_never_matters() {
    let (mut rng, commands) = (Rng::with_seed(4), simple_commands());
    for _ in 0..TRIALS {
        let command = pick(&mut rng, &commands);
        let words: Vec<_> = command.split_whitespace().collect();
        let mut rules = Vec::new();
        for _ in 0..6 {
            let texts =
                [words[..rng.usize(1..=words.len())].join(" "), "write:**".into(), "read:src".into(), "git".into()];
            let (verdict, layer) =
                (*pick(&mut rng, &[Verdict::Allow, Verdict::Allow, Verdict::Ask, Verdict::Deny]), Layer::User);
            rules.extend(pick(&mut rng, &texts).parse().map(|rule| SavedRule { verdict, rule, layer }));
        }
        let outcome = |rules: &[SavedRule]| {
            let decision = judge(command, &Policy { rules, ..policy(Mode::Cautious) });
            (decision.verdict, decision.step)
        };
        let before = outcome(&rules);
        rng.shuffle(&mut rules);
        assert_eq!(outcome(&rules), before, "{command} under {rules:?}");
    }
}
