//! What a person is shown of a call, at the terminal and at the desk alike.

use askfirst_gate::ask::view::{Body, Kind, Side, View};
use askfirst_gate::{Answer, Call, Request};
use serde_json::{Value, json};

use crate::cautious_gate;
use crate::common::Home;

/// The lines of the view, divided by `|`. Changed words are in brackets, and escapes in angles.
fn shown(home: &Home, tool: &str, args: Value) -> String {
    let marked = |body: &Body| -> String {
        let piece = |(kind, text): &(Kind, String)| match kind {
            Kind::Changed => format!("[{text}]"),
            Kind::Escape => format!("<{text}>"),
            _ => text.replace('\n', "|"),
        };
        body.0.iter().map(piece).collect()
    };
    let gate = cautious_gate(home);
    let describe = |request: &Request| {
        let view = View::of(request, &gate);
        let lines = view.change.iter().map(|line| match (line.side, line.numbers.map(Option::unwrap_or_default)) {
            (Side::Old, [number, _]) => format!("{number}-{}", marked(&line.text)),
            (Side::New, [_, number]) => format!("{number}+{}", marked(&line.text)),
            (Side::Both, [_, number]) => format!("{number} {}", marked(&line.text)),
            (Side::Neither, _) => marked(&line.text),
        });
        Answer::No(marked(&view.body) + &lines.collect::<Vec<_>>().join("|"))
    };
    match gate.authorize(Call::new(tool, args, &home.project), &[&describe]).unwrap_err().answer {
        Some(Answer::No(shown)) => shown,
        other => panic!("{other:?}"),
    }
}

#[test]
fn an_edit_is_a_diff_of_its_file() {
    let home = Home::empty();
    home.write("a", format!("let x = 1;\n{}use(x, x);\n", "\n".repeat(8)));
    home.write("dos", "one\r\n\ttwo\r\nthree\r\n");
    let several =
        json!([{"old_string": "one", "new_string": "1"}, {"oldString": "1\n\ttwo", "newString": "1\n\t\ttwo"}]);
    let cases = [
        (
            json!({"path": "a", "old": "x", "new": "y", "all": true}),
            "path: a|3 replacements|@@ -1,4 +1,4 @@|1-let [x] = 1;|1+let [y] = 1;|2 |3 |4 |\
             @@ -7,4 +7,4 @@|7 |8 |9 |10-use([x], [x]);|10+use([y], [y]);",
        ),
        (json!({"path": "a", "old": "x", "new": "y"}), "path: a|the file holds the old text more than once|@@|0-x|0+y"),
        (
            json!({"path": "a", "old": "z", "new": "y", "all": true}),
            "path: a|the file does not hold the old text exactly|@@ at every occurrence|0-z|0+y",
        ),
        (
            json!({"path": "dos", "edits": several}),
            "path: dos|2 replacements|@@ -1,3 +1,3 @@|1-one|2-[\t]two|1+1|2+[\t\t]two|3 three",
        ),
        (
            json!({"path": "dos", "edits": [{"old": "one", "new": "1", "regex": true}]}),
            r#"path: dos|edits: [{"old":"one","new":"1","regex":true}]|"#,
        ),
    ];
    for (args, lines) in cases {
        assert_eq!(shown(&home, "edit", args), lines);
    }
}

#[test]
fn a_change_of_line_endings_shows() {
    let home = Home::empty();
    home.write("dos", "one\r\n");
    let lines = shown(&home, "write", json!({"path": "dos", "content": "one\n"}));
    assert_eq!(lines, r"path: dos|@@ -1 +1 @@|1-one<\r>|1+one");
}

#[test]
fn an_edit_tells_nothing_of_a_secret_file() {
    let home = Home::empty();
    home.write(".env", "KEY=old-value\n");
    for old in ["KEY", "absent"] {
        let lines = shown(&home, "edit", json!({"path": ".env", "old": old, "new": "NAME"}));
        assert_eq!(lines, format!("path: .env|what the file holds now is not shown|@@|0-{old}|0+NAME"));
    }
}

#[test]
fn arguments_that_differ_look_different() {
    let args = json!({"a": 10, "b": "10", "c": "null", "d": "\"10\"", "e": "x ", "f": "x\u{3164}\u{34f}\u{fe0f}", "g": r"x\u{3164}"});
    let lines = r#"a: 10|b: "10"|c: "null"|d: "\"10\""|e: "x "|f: x<\u{3164}\u{34f}\u{fe0f}>|g: x\u{3164}|"#;
    assert_eq!(shown(&Home::empty(), "deploy", args), lines);
}
