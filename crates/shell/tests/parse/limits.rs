//! Long and deep text, on the 2 MiB stack of a test's thread.

use askfirst_shell::{Limit, MAX_DEPTH, MAX_LENGTH, Node, parse};

use crate::show::tree;

const NESTINGS: [(&str, &str); 13] = [
    ("( ", " )"),
    ("{ ", "; }"),
    ("if a; then ", "; fi"),
    ("for a in b; do ", "; done"),
    ("while ", "; do a; done"),
    ("case a in a) ", ";; esac"),
    ("f() { ", "; }"),
    ("a && ! b | { ", "; } >f & a"),
    ("a | \"$(", ")\""),
    ("a <(", ")"),
    ("${a:-", "}"),
    ("\"${a:-", "}\""),
    ("$((", "))"),
];

#[test]
fn the_depth_limit_is_exact() {
    for (open, close) in NESTINGS {
        let nest = |depth| parse(&format!("{}marker{}", open.repeat(depth), close.repeat(depth)));
        let script = nest(MAX_DEPTH).unwrap();
        assert_eq!(script.gap, None, "{open}");
        assert!(tree(&script.body).contains("marker"), "{open}");
        assert_eq!(nest(MAX_DEPTH + 1), Err(Limit::Depth), "{open}");
        assert_eq!(parse(&open.repeat(MAX_LENGTH / open.len())), Err(Limit::Depth), "{open}");
    }
}

#[test]
fn a_heredoc_reaches_a_deep_command() {
    let text = format!("{}a <<A{}\n$(marker)\nA", "( ".repeat(12), " )".repeat(12));
    assert!(tree(&parse(&text).unwrap().body).contains("[marker]"));
}

#[test]
fn the_length_limit_is_exact() {
    assert_eq!(parse(&"a".repeat(MAX_LENGTH)).unwrap().gap, None);
    assert_eq!(parse(&"a".repeat(MAX_LENGTH + 1)), Err(Limit::Length));
}

#[test]
fn brackets_in_text_are_not_nesting() {
    let brackets = "({[".repeat(1000);
    let text = format!("a '$({brackets}' \"{brackets}\" <<A # {brackets}\n{brackets}\nA");
    assert_eq!(parse(&text).unwrap().gap, None);
}

#[test]
fn a_long_chain_keeps_every_command() {
    for link in ["&&", "|"] {
        let chain = |links| parse(&(format!("a {link} ").repeat(links) + "a")).unwrap();
        assert_eq!(chain(999).gap, None);
        let script = chain(5000);
        assert!(script.gap.is_some());
        assert!(matches!(script.body, Node::Sequence(commands) if commands.len() == 5001));
    }
}

/// Trying both readings at each level would take 2^30 steps.
#[test]
fn nested_guesses_end() {
    for (open, close) in [("$((", ") )"), ("a[$(", ")]")] {
        assert!(parse(&format!("{}a{}", open.repeat(30), close.repeat(30))).unwrap().gap.is_some());
    }
}
