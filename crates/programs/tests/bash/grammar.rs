//! Seeded scripts from the shell's grammar. Their only programs are the stubs `yes1`, `yes2` and `no1`, and a few
//! harmless wrappers. Every loop ends, and the only files written are `out` and `run.sh`.

use askfirst_effects::quote;
use fastrand::Rng;

/// Each `%` and letter is filled in by `Grammar::fill`.
const STATEMENTS: &[&str] = &[
    "%S && %S",
    "%S || %S",
    "! { %S; }",
    "{ %L\n}",
    "( %L\n)",
    "%C | { %S; }",
    "{ %S; } & wait",
    "if %S; then %L\nfi",
    "if %S; then %S; elif %S; then %S; else %S; fi",
    "for %V in %W %W; do %L\ndone",
    "for %V in %W %W; do %S; %J; %S; done",
    "for ((n%D = 0; n%D < 2; n%D++)); do %L\ndone",
    "while yes1 %W; do %L\nbreak; done",
    "until no1; do %S; break; done",
    "case %W in a*) %S ;& b) %S ;; *) %S ;; esac",
    "f%D() { %L\n}; f%D %W %W",
    "function f%D { local %V=%W; %S; return; %S; }; f%D",
    "%V=%W",
    "%V=%W",
    "%V+=%W",
    "%V=(%W %W)",
    "export %V=%W",
    "unset %V",
    "set -- %W %W",
    "shift",
    "read %V <<< %W",
    "printf -v %V %%s %W",
    "cd sub",
    "cd gone",
    "eval %Q",
    "bash -c %Q name %W",
    "( trap %Q EXIT; %S )",
    "echo %Q > run.sh; . ./run.sh",
    "echo %Q > run.sh; bash run.sh %W",
    "{ bash <<'E%D'\n%L\nE%D\n}",
    "{ cat <<E%D\n$(%C) `yes2 t` \\$(no1)\nE%D\n}",
    "{ cat <<'E%D' && %C\n$(no1 quoted)\nE%D\n}",
    "[[ %W == a || -n $(%C) ]]",
    "(( $(%C) + 1 ))",
    "cat <(%L\n)",
    "{ %S; } > out",
    "{ %S; # $(no1 comment)\n}",
];

const COMMANDS: &[&str] = &[
    "%N",
    "%N %W",
    "%N %W %W",
    "%N %W %W %W",
    "%N %W \\\n %W",
    "%N 2>out %W",
    "%V=%W %N %W",
    "env %V=%W %N %W",
    "timeout 9 %N %W",
    "nice -n 1 %N %W",
    "command %N %W",
    "xargs %N %W <<< 'a b'",
];

const NAMES: &[&str] =
    &["yes1", "yes2", "no1", "yes1", "no1", "'yes'1", "\\no1", "y\"es\"2", "$(echo yes1)", "{yes1,a}", "$'no\\x31'"];

const PIECES: &[&str] = &[
    "a",
    "b",
    "-x",
    "a",
    "b",
    "--long=c",
    "'s q'",
    "\"d q\"",
    "''",
    "\\ ",
    "\\$u",
    "'$u'",
    "\"\\\"\"",
    "$'t\\tx'",
    "$%V",
    "\"$%V\"",
    "${%V}",
    "\"${%V[@]}\"",
    "${%V:-d e}",
    "\"${%V-%P}\"",
    "${%V:=z}",
    "${%V%%.*}",
    "${%V#a}",
    "${%V/a/b}",
    "${#%V}",
    "$1",
    "\"$2\"",
    "\"$@\"",
    "$*",
    "$(%C)",
    "\"$(%S)\"",
    "$(echo %W)",
    "\"$(printf %%s %W)\"",
    "`yes2 t`",
    "$((1 + 2))",
    "{p,q}",
    "{1..3}",
    "{,r}",
    "*.txt",
    "?",
    "[ab].txt",
    "'*'",
    "~",
    "~/x",
    "x.y",
    "#",
    "=",
];

pub(crate) struct Grammar {
    rng: Rng,
}

impl Grammar {
    pub(crate) fn script(seed: u64) -> String {
        format!("u=one v='two words'\n{}\n", Grammar { rng: Rng::with_seed(seed) }.fill("%L; %S", 3))
    }

    fn one_of(&mut self, templates: &[&str], depth: u32) -> String {
        let template = templates[self.rng.usize(..templates.len())];
        self.fill(template, depth)
    }

    fn fill(&mut self, template: &str, depth: u32) -> String {
        let (mut text, mut characters) = (String::new(), template.chars());
        let below = depth.saturating_sub(1);
        while let Some(character) = characters.next() {
            if character != '%' {
                text.push(character);
                continue;
            }
            text += &match characters.next().unwrap() {
                'L' => self.one_of(&["%S", "%S; %S", "%S\n%S"], depth),
                'S' if depth > 0 && self.rng.u8(..3) > 0 => self.one_of(STATEMENTS, below),
                'S' | 'C' => self.one_of(COMMANDS, below),
                'Q' => quote(&self.fill("%S", below)).into_owned(),
                'W' => {
                    self.one_of(&["%P", "%P", "%P%P"], depth).trim_start_matches('#').to_owned()
                        + ["", "a"][usize::from(self.rng.u8(..4) == 0)]
                }
                'P' if depth == 0 && self.rng.bool() => self.one_of(&PIECES[..14], 0),
                'P' => self.one_of(PIECES, below),
                'N' => self.one_of(NAMES, depth),
                'V' => self.one_of(&["u", "v"], depth),
                'J' => self.one_of(&["break", "continue", "no1 || break", "yes1 && continue"], depth),
                'D' => depth.to_string(),
                other => other.to_string(),
            };
        }
        text
    }
}
