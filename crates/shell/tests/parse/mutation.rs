//! Seeded random scripts, which are only parsed.

use askfirst_shell::parse;
use fastrand::Rng;

use crate::show::tree;

/// `@` is a list that runs, and `%` a word that is expanded.
const COMMANDS: [&str; 21] = [
    "a %",
    "v=%",
    "a[%]=1",
    "export v=(%)",
    "a >%.log",
    "a <<<%",
    "a; @",
    "a && { @\n}",
    "a | ( @\n)",
    "time { @\n}",
    "coproc { @\n}",
    "if @\nthen a; fi",
    "if a; then b; else @\nfi",
    "until a; do @\ndone",
    "for v in %; do a; done",
    "case % in a) ;; esac",
    "case a in b|%) ;; esac",
    "case a in a) @\nesac",
    "function f { @\n}",
    "[[ a =~ % ]]",
    "(( % ))",
];
const WORDS: [&str; 7] = ["$( @\n)", "\"a$( @\n)\"", "${v:-%}", "\"${v:+%}\"", "${v#%}", "${a[%]}", "$((1+%))"];
const DAMAGE: [&str; 30] = [
    "'", "\"", "`", "\\", "\\\n", "\n", "$", "$(", "${", "$'", "((", "(", ")", "{ ", "}", "[", "]", "[[ ", "#", ";",
    ";;", "&", "|", "<<A", "\nA\n", ">", " esac ", " fi ", "é", "\0",
];

/// A script with the command `marker` in a place where it runs.
fn script(rng: &mut Rng) -> String {
    let mut text = String::from("@");
    for _ in 0..rng.usize(1..8) {
        text = match text.contains('@') {
            true => text.replace('@', rng.choice(COMMANDS).unwrap()),
            false => text.replace('%', rng.choice(WORDS).unwrap()),
        };
    }
    text.replace('@', "marker").replace('%', rng.choice(["$(marker)", "`marker`"]).unwrap())
}

fn insert(rng: &mut Rng, text: &mut String, addition: &str) {
    text.insert_str(text.floor_char_boundary(rng.usize(..=text.len())), addition);
}

#[test]
fn a_planted_command_is_found_across_continued_lines() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..3000 {
        let whole = script(&mut rng);
        let expected = parse(&whole).unwrap();
        assert!(expected.gap.is_none() && tree(&expected.body).contains("[marker]"), "{whole:?}: {expected:?}");
        let mut continued = whole.clone();
        insert(&mut rng, &mut continued, "\\\n");
        assert_eq!(tree(&parse(&continued).unwrap().body), tree(&expected.body), "{continued:?}");
    }
}

#[test]
fn damage_never_drops_the_marker_in_silence() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..10_000 {
        let mut text = script(&mut rng);
        for _ in 0..rng.usize(1..4) {
            let damage = rng.choice(DAMAGE).unwrap();
            insert(&mut rng, &mut text, damage);
        }
        let script = parse(&text).unwrap();
        if let Some(gap) = script.gap {
            assert!(text.get(gap.span).is_some(), "{text:?}");
        } else if text.contains("marker") && !text.contains(['#', '\\']) {
            // Quotes can turn it into text; only a comment or an escape can take it away.
            assert!(tree(&script.body).contains("marker") || text.contains("<<"), "{text:?}");
        }
    }
}
