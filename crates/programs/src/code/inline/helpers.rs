//! A function that is only ever called with literals, such as `def run(command)`, has them as its first parameter.

use std::collections::{HashMap, HashSet};

use super::tokens::Token::{self, Symbol, Text, Word};
use super::{Known, Language, Walk};
use askfirst_effects::Arg;

/// A call with more tokens than this is not followed.
const MAX_TOKENS: usize = 100;

/// Where each name occurs. Scopes are not followed, so only a name that is put to no other use can be trusted.
#[derive(Default)]
pub(super) struct Uses<'a> {
    /// The tokens after each use, apart from definitions, members of other things and the argument of a `print`.
    after: HashMap<&'a str, Vec<&'a [Token<'a>]>>,
    /// A comprehension uses its variable before it says what that holds.
    in_comprehensions: HashSet<&'a str>,
    /// Those that a method, an index or an operator may change.
    changeable: HashSet<&'a str>,
    /// A function may be called out of sight, or in another directory than where it is defined.
    is_opaque: bool,
}

impl<'a> Uses<'a> {
    fn of(tokens: &'a [Token<'a>]) -> Self {
        let mut uses = Uses::default();
        for (before, rest) in (0..tokens.len()).map(|at| tokens.split_at(at)) {
            let [Word(name), after @ ..] = rest else { continue };
            uses.is_opaque |= *name == "chdir";
            match (before, after) {
                ([.., Word(owner), Symbol('.')], _) if !Arg::new(owner).is("this|self|global|globalThis") => continue,
                ([.., Word("def" | "function" | "const")], _) | ([.., Symbol(')'), Symbol('.')], _) => continue,
                ([.., Word("def" | "function"), _, Symbol('(')], _) => {}
                ([.., Word("print" | "log"), Symbol('(')], [Symbol(')'), ..]) => continue,
                ([.., previous, Word("for")], _) if *previous != Symbol(';') => _ = uses.in_comprehensions.insert(name),
                (_, [Symbol('.' | '[' | '+'), ..]) => _ = uses.changeable.insert(name),
                _ => {}
            }
            uses.is_opaque |= Arg::new(name).is("eval|exec|globals|locals|vars");
            uses.after.entry(name).or_default().push(after);
        }
        uses
    }

    /// Whether the loop variable `name` can be taken to hold `each`.
    // e.g. escalated: python3 -c "for i in range(3): print(i)⏎[os.remove(i) for i in os.listdir('.')]"
    // e.g. escalated: python3 -c "for c in [['git', 'reset']]:⏎  c.append('--hard')⏎  subprocess.run(c)"
    pub(super) fn follows_loop(&self, name: &str, each: &Known) -> bool {
        let may_change = matches!(each, Known::OneOf(_)) && self.changeable.contains(name);
        !may_change && !self.in_comprehensions.contains(name)
    }

    /// Whether a parameter is used just once, after the place where it is declared.
    fn is_only_passed_on(&self, parameter: &str) -> bool {
        self.after.get(parameter).is_some_and(|uses| uses.len() == 2)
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
        self.after.remove(name)?.into_iter().map(passed).collect::<Option<_>>().map(Known::any_of)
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
// e.g. escalated: python3 -c "def run(c): os.system(c)⏎os.chdir('..')⏎run('rm *')"
// e.g. escalated: python3 -c "def run(c):⏎  c.insert(0, 'sudo')⏎  subprocess.run(c)⏎run(['ls'])"
// e.g. escalated: node -e "const a = c => cp.execSync(c); a('ls'); const b = (c, o) => cp.execSync(c); b('git push')"
// e.g. refused: node -e "function sh(c) { cp.execSync(c) }; sh('ls'); this.sh('git push')"
// e.g. escalated: node -e "function log(p) { console.log(p) }; log('a'); const rm = (p) => fs.unlinkSync(p); rm(x)"
impl<'a> Walk<'a, '_, '_> {
    pub(super) fn uses(&mut self) -> &mut Uses<'a> {
        self.uses.get_or_insert_with(|| Uses::of(self.tokens))
    }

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
        if matches!(self.language, Language::Python | Language::JavaScript)
            && !self.uses().is_opaque
            && self.uses().is_only_passed_on(parameter)
            && let Some(passed) = self.uses().passed_to(function, takes_all)
        {
            self.assign(parameter, passed);
        }
    }
}
