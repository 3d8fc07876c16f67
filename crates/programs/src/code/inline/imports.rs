//! Statements that give names their meaning: imports, loops, parameters and unpacking.

use super::tokens::Token::{self, Symbol, Text, Word};
use super::{Known, Language, Walk};

/// How many tokens an import or a list of names is followed for.
const LOOK_AHEAD: usize = 100;

/// One name for a module's many spellings.
pub(super) fn module(name: &str) -> String {
    match name.trim_start_matches("node:").trim_end_matches("/promises") {
        "fs-extra" | "graceful-fs" => "fs".into(),
        other => other.into(),
    }
}

// e.g. escalated: python3 -c "from os import remove as r, getcwd; r(input())"
// e.g. refused: python3 -c "import json, subprocess as sp; sp.run(['git', 'push'])"
// e.g. refused: python3 -c "from subprocess import *; call('git push', shell=True)"
// e.g. escalated: node -e "const {rm: wipe} = require('node:fs/promises'); wipe('src', {recursive: true})"
// e.g. refused: node -e "import {exec as x} from 'child_process'; x('git push')"
// e.g. write: python3 -c "import os⏎for f in ['a.txt', 'b.txt']: os.remove(f)"
// e.g. escalated: python3 -c "p = '/tmp/x'⏎def wipe(p): shutil.rmtree(p)"
// e.g. escalated: python3 -c "fs = []; fs.append('../other'); ⏎for f in fs: shutil.rmtree(f)"
// e.g. escalated: python3 -c "d = '/tmp/x'; d, e = 'src', 1; shutil.rmtree(d)"
// e.g. write: python3 -c "fd, p = tempfile.mkstemp(); os.remove(p)"
// e.g. write: node -e "['a.txt', 'b.txt'].forEach(f => fs.unlinkSync(f))"
// e.g. write: python3 -c "for c in (['ls'], ['make']): subprocess.run(c)"
// e.g. refused: python3 -c "for c in [['ls'], ['git', 'push']]: subprocess.run(c)"
impl<'a> Walk<'a, '_, '_> {
    /// Reads such a statement, if one comes next.
    pub(super) fn binding(&mut self, is_argument: bool) -> bool {
        let is_python = self.language == Language::Python;
        match self.rest {
            [Word("import" | "from"), Word(_), ..] if is_python => self.python_import(),
            [Word("import"), Word(_) | Symbol('{' | '*'), ..] => self.javascript_import(),
            [Word("for"), Word(name), Word("in"), rest @ ..]
            | [Word("for"), Symbol('('), Word("const" | "let" | "var"), Word(name), Word("of"), rest @ ..] => {
                self.rest = rest;
                let each = self.expression().each();
                let is_followed = self.uses().follows_loop(name, &each);
                self.assign(name, if is_followed { each } else { Known::Unknown });
                if !is_python {
                    self.eat(Symbol(')'));
                }
            }
            [Word("for" | "lambda" | "def" | "function"), rest @ ..] => {
                let definition = std::mem::replace(&mut self.rest, rest);
                self.forget_names();
                self.bind_function(definition);
            }
            [Word(name), Symbol('.'), Word("append" | "extend" | "push" | "insert"), Symbol('('), rest @ ..]
                if matches!(self.variables.get(*name), Some(Known::List(_))) =>
            {
                self.rest = rest;
                self.nesting += 1;
                let added = self.expression();
                let longer = self.variable(name).plus(added).plus(Known::List(self.items(true)));
                self.nesting -= 1;
                self.variables.insert((*name).to_owned(), longer);
            }
            [Word(_), Symbol(','), Word(_), Symbol('=' | ','), ..] if !is_argument => return self.assign_several(),
            _ => return false,
        }
        true
    }

    /// `a, b = …`, whose values are followed where they come in brackets or from `mkstemp`.
    fn assign_several(&mut self) -> bool {
        let is_listed = |token: &&Token<'_>| matches!(token, Word(_) | Symbol(','));
        let count = self.rest.iter().take(LOOK_AHEAD).take_while(is_listed).count();
        let Some((names, [Symbol('='), rest @ ..])) = self.rest.split_at_checked(count) else { return false };
        self.rest = rest;
        let mut values = if let Known::List(values) = self.expression() { values } else { Vec::new() }.into_iter();
        words(names).into_iter().for_each(|name| self.assign(name, values.next().unwrap_or_default()));
        true
    }

    /// The parameter in `(item => …)` or `{ |item| … }`.
    pub(super) fn bind_callback(&mut self, list: &Known) {
        if let [Symbol('('), Word(name), Symbol(':'), ..] | [Symbol('(' | '{'), Symbol('(' | '|'), Word(name), ..] =
            self.rest
        {
            self.assign(name, list.each());
        }
    }

    /// Parameters and loop variables hide what their names held.
    fn forget_names(&mut self) {
        let is_listed =
            |token: &&Token<'_>| matches!(token, Word(_) | Symbol('(' | ',' | '*')) && **token != Word("in");
        for token in self.rest.iter().take(LOOK_AHEAD).take_while(is_listed) {
            if let Word(name) = token {
                self.variables.entry((*name).to_owned()).and_modify(|value| *value = Known::Unknown);
            }
        }
    }

    fn take_until(&mut self, ends: impl Fn(&Token<'_>) -> bool) -> &'a [Token<'a>] {
        let count = self.rest.iter().take(LOOK_AHEAD).take_while(|token| !ends(token)).count();
        self.rest.split_off(..count).unwrap_or_default()
    }

    fn python_import(&mut self) {
        let from = self.eat(Word("from")).then(|| self.take_until(|it| matches!(it, Word("import") | Symbol(';'))));
        if !self.eat(Word("import")) {
            return;
        }
        let end = if self.rest.first() == Some(&Symbol('(')) { ')' } else { ';' };
        let names = self.take_until(|token| *token == Symbol(end));
        let from = from.map(|from| words(from).join("."));
        if names == [Symbol('*')] && self.opened.len() < LOOK_AHEAD {
            self.opened.extend(from.clone());
        }
        for name in names.split(|token| *token == Symbol(',')) {
            match (words(name).as_slice(), &from) {
                ([path @ .., "as", alias], None) => self.assign(alias, Known::Name(path.join("."))),
                ([name, "as", alias] | [name @ alias], Some(from)) => {
                    self.assign(alias, Known::Name(format!("{from}.{name}")));
                }
                _ => {}
            }
        }
    }

    fn javascript_import(&mut self) {
        self.next();
        let names = self.take_until(|token| matches!(token, Text(_)));
        let Some(Text(from)) = self.rest.first() else { return };
        let from = module(from);
        for name in names.split(|token| *token == Symbol(',')) {
            let mut words = words(name);
            words.retain(|word| *word != "from");
            match words.as_slice() {
                ["as", alias] | ["promises", "as", alias] => self.assign(alias, Known::Name(from.clone())),
                [alias] if !names.contains(&Symbol('{')) => self.assign(alias, Known::Name(from.clone())),
                [name, "as", alias] | [name @ alias] => self.assign(alias, Known::Name(format!("{from}.{name}"))),
                _ => {}
            }
        }
    }

    /// `const {rm, exec: run} = require(…)`.
    pub(super) fn unpack(&mut self, names: &[Known]) -> Known {
        let Known::Name(from) = self.expression() else { return Known::Unknown };
        for name in names {
            let (member, alias) = match name {
                Known::Keyword(member, alias) => (member, alias.as_ref()),
                Known::Name(member) => (member, name),
                _ => continue,
            };
            if let Known::Name(alias) = alias {
                self.assign(alias, Known::Name(format!("{from}.{member}").replace(".promises", "")));
            }
        }
        Known::Unknown
    }
}

fn words<'a>(tokens: &[Token<'a>]) -> Vec<&'a str> {
    tokens.iter().filter_map(|token| if let Word(word) = token { Some(*word) } else { None }).collect()
}
