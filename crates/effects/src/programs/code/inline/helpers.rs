//! A function that is only ever called with literals, such as `def run(command)`, has them as its first parameter.

use std::collections::HashMap;

use super::tokens::Token::{self, Symbol, Text, Word};
use super::{Known, Language, Walk};

/// A call with more tokens than this is not followed.
const MAX_TOKENS: usize = 100;

/// For each name that no `.` or `def` comes before, the tokens after each of its uses.
pub(super) struct Uses<'a>(HashMap<&'a str, Vec<&'a [Token<'a>]>>);

impl<'a> Uses<'a> {
    pub(super) fn of(mut tokens: &'a [Token<'a>]) -> Self {
        let (mut uses, mut previous) = (HashMap::<_, Vec<_>>::new(), &Symbol(';'));
        while let Some(token) = tokens.split_off_first() {
            if let Word(name) = token
                && !matches!(previous, Symbol('.') | Word("def" | "function" | "const"))
            {
                uses.entry(*name).or_default().push(tokens);
            }
            previous = token;
        }
        Uses(uses)
    }

    /// What the calls of `name` pass first or, for `*parameter`, in all. A second definition gets nothing.
    fn passed_to(&mut self, name: &str, takes_all: bool) -> Option<Known> {
        let passed = |after: &[Token<'_>]| match after.get(..MAX_TOKENS).unwrap_or(after) {
            [Symbol('('), rest @ ..] if takes_all => list(rest, ')').map(|(all, _)| all),
            [Symbol('('), Text(text), Symbol(',' | ')'), ..] => Some(Known::text(text)),
            [Symbol('('), Symbol('['), rest @ ..] => {
                list(rest, ']').filter(|(_, after)| matches!(after, [Symbol(',' | ')'), ..])).map(|(all, _)| all)
            }
            _ => None,
        };
        self.0.remove(name)?.into_iter().map(passed).collect::<Option<_>>().map(Known::any_of)
    }
}

/// The strings up to `close`, if there is nothing else, and what follows it.
fn list<'t>(tokens: &'t [Token<'t>], close: char) -> Option<(Known, &'t [Token<'t>])> {
    let (items, after) = tokens.split_at(tokens.iter().position(|token| *token == Symbol(close))?);
    let item = |tokens: &[Token<'_>]| if let [Text(text)] = tokens { Some(Known::text(text)) } else { None };
    let items = items.split(|token| *token == Symbol(',')).map(item).collect::<Option<_>>()?;
    Some((Known::List(items), after.get(1..)?))
}

// e.g. refused: python3 -c "def run(c): subprocess.run(c, shell=True)⏎run('git add -A')⏎run('git push')"
// e.g. write: python3 -c "def run(c): subprocess.run(c)⏎run(['make'])⏎run(['cargo', 'test'])"
// e.g. write: python3 -c "def git(*a): return subprocess.check_output(['git', *a])⏎print(git('log', '-1'))"
// e.g. refused: node -e "const sh = c => require('child_process').execSync(c); sh('npm publish')"
// e.g. escalated: python3 -c "def run(c): os.system(c)⏎run('ls')⏎run(input())"
// e.g. escalated: python3 -c "def run(c): os.system(c)⏎run('ls')⏎list(map(run, commands))"
impl Walk<'_, '_, '_> {
    pub(super) fn bind_function(&mut self, definition: &[Token<'_>]) {
        match definition {
            [Word("def"), Word(name), Symbol('('), Symbol('*'), Word(all), ..] => self.bind(name, all, true),
            [Word("def" | "function"), Word(name), Symbol('('), Word(first), ..] => self.bind(name, first, false),
            _ => {}
        }
    }

    pub(super) fn bind_arrow(&mut self) {
        if let [Word("const"), Word(name), Symbol('='), function @ ..] = self.rest
            && let [Word(only), Symbol(':'), ..] | [Symbol('('), Word(only), Symbol(')'), Symbol(':'), ..] = function
            && self.language == Language::JavaScript
        {
            self.bind(name, only, false);
        }
    }

    fn bind(&mut self, function: &str, parameter: &str, takes_all: bool) {
        if let Some(passed) = self.uses.passed_to(function, takes_all) {
            self.assign(parameter, passed);
        }
    }
}
