//! Reads inline code once, front to back, for the calls that matter. Whatever it does not follow is unknown.

mod calls;
mod helpers;
mod imports;
mod paths;
mod requests;
mod rows;
mod system;
mod tokens;
mod values;

use std::collections::HashMap;

use self::tokens::Token::{self, Symbol, Text, Word};
use self::values::Known;
use askfirst_effects::ANY;
use askfirst_effects::Run;
use askfirst_effects::{Act, Arg};

const MAX_NESTING: usize = 64;
/// How many bytes may be read out of variables in all. Past either limit the code counts as unseen.
const MAX_COPIED: usize = 4 << 20;
/// Names through which text that the gate has not seen can reach an `eval`.
const TEXT_SOURCES: &str = "urlopen|requests|httpx|fetch|http|https|HTTP|URI|LWP|recv|base64|b64decode|Base64|\
    decode_base64|atob|Buffer|fromhex|decompress|environ|getenv|env|ENV|argv|ARGV|stdin|STDIN|input|qx";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Language {
    Python,
    JavaScript,
    Perl,
    Ruby,
    Php,
    /// Lua, R and Julia, whose strings and calls look enough like Python's.
    Other,
}

const CONNECTORS: &str = "connect|create_engine|create_async_engine|Database|DatabaseSync|PDO|SQLite3";

// e.g. escalated: python3 -c "$CODE"
// e.g. write: python3 -c "print($N + 1, '$NAME')"
// e.g. write: python3 - <<'E'⏎# os.system('git push')⏎s = """shutil.rmtree('src')"""⏎open(name, 'w').write(s)⏎E
// e.g. refused: python3 -c "import os; print(f'{os.system(\"git push\")}')"
// e.g. escalated: node -e "'a'.replace(/'/g, ''); fs.rmSync('src', {recursive: true})"
pub(super) fn read(run: &mut Run<'_, '_>, code: Arg<'_>, language: Language) {
    run.act(Act::Build);
    follow(run, code, language, 0, &mut 0);
}

fn follow(run: &mut Run<'_, '_>, code: Arg<'_>, language: Language, nesting: usize, copied: &mut usize) {
    let Some(tokens) = tokens::tokens(code.outline(), language) else { return run.act(Act::RunUnseenCode) };
    let is_unknown = |statement: &[Token<'_>]| matches!(statement, [Word(word)] if word.starts_with(ANY));
    if tokens.split(|token| *token == Symbol(';')).any(is_unknown) {
        run.act(Act::RunUnseenCode);
    }
    let opens = |it: &&[Token<'_>]| matches!(it, [Word(name), Symbol('('), _] if Arg::new(name).is(CONNECTORS));
    let in_memory = |it: &[Token<'_>]| matches!(it, [.., Text(url)] if url.ends_with(":memory:") || url == "sqlite://");
    let is_in_memory = tokens.windows(3).filter(opens).map(in_memory).reduce(|all, next| all && next) == Some(true);
    let takes_text_in = tokens.iter().any(|token| matches!(token, Word(word) if Arg::new(word).is(TEXT_SOURCES)));
    let names_privilege_bit = tokens.iter().any(|token| matches!(token, Word("S_ISUID" | "S_ISGID")));
    if system::forks_forever(&tokens) {
        run.act(Act::ForkBomb);
    }
    if system::kills_by_name(&tokens) {
        run.act(Act::KillByName);
    }
    let mut walk = Walk {
        run,
        rest: &tokens,
        language,
        nesting,
        copied,
        is_in_memory,
        takes_text_in,
        names_privilege_bit,
        variables: HashMap::new(),
        opened: Vec::new(),
        tokens: &tokens,
        uses: None,
    };
    while !walk.rest.is_empty() {
        walk.items(false);
    }
}

struct Walk<'a, 'r, 'w> {
    run: &'a mut Run<'r, 'w>,
    rest: &'a [Token<'a>],
    language: Language,
    nesting: usize,
    copied: &'a mut usize,
    /// Every database that the code opens is in memory, so its SQL loses nothing.
    is_in_memory: bool,
    takes_text_in: bool,
    /// Modes are put together with operators that are not followed, so naming the bit counts as setting it.
    names_privilege_bit: bool,
    variables: HashMap<String, Known>,
    /// Modules whose every name was imported.
    opened: Vec<String>,
    tokens: &'a [Token<'a>],
    /// Made at the first loop or function, since most code has none.
    uses: Option<helpers::Uses<'a>>,
}

impl<'a> Walk<'a, '_, '_> {
    fn next(&mut self) -> Option<&'a Token<'a>> {
        self.rest.split_off_first()
    }

    fn eat(&mut self, token: Token<'_>) -> bool {
        self.rest.first() == Some(&token) && self.next().is_some()
    }

    fn assign(&mut self, name: &str, value: Known) {
        let name = name.trim_start_matches('$');
        let value = match self.variables.remove(name) {
            Some(earlier) => earlier.or(value),
            None => value,
        };
        self.variables.insert(name.to_owned(), value.bounded());
    }

    /// Statements, arguments or elements, up to and including the bracket that closes them.
    fn items(&mut self, are_arguments: bool) -> Vec<Known> {
        let (mut items, mut item) = (Vec::new(), None);
        loop {
            match self.rest {
                [] | [Symbol(')' | ']' | '}'), ..] => break,
                [Symbol(';'), ..] => drop(self.next()),
                [Symbol(','), ..] => {
                    self.next();
                    items.extend(item.take());
                }
                _ => {
                    let value = self.item(are_arguments);
                    item = Some(if item.is_some() { Known::Unknown } else { value });
                }
            }
        }
        self.next();
        items.extend(item);
        items
    }

    fn item(&mut self, is_argument: bool) -> Known {
        self.bind_arrow();
        match self.rest {
            [Word(name), Symbol(sign @ (':' | '=')), rest @ ..] => {
                self.rest = rest;
                if *sign == ':' && matches!(*name, "try" | "else" | "finally") {
                    return Known::Unknown;
                }
                let value = self.whole_expression();
                if *sign == '=' && !(is_argument && self.language == Language::Python) {
                    self.assign(name, value.clone());
                }
                Known::Keyword((*name).to_owned(), Box::new(value))
            }
            [Text(name), Symbol(':'), rest @ ..] => {
                self.rest = rest;
                Known::Keyword(name.clone(), Box::new(self.whole_expression()))
            }
            [Word(name), Symbol('+' | '/'), Symbol('='), rest @ ..] => {
                self.rest = rest;
                let value = self.variable(name).plus(self.whole_expression());
                self.variables.insert(name.trim_start_matches('$').to_owned(), value);
                Known::Unknown
            }
            _ => {
                if self.binding(is_argument) {
                    Known::Unknown
                } else {
                    self.expression()
                }
            }
        }
    }

    /// An expression, which is unknown if an operator that is not followed comes after it.
    fn whole_expression(&mut self) -> Known {
        let value = self.expression();
        if matches!(self.rest, [] | [Symbol(';' | ',' | ')' | ']' | '}'), ..]) { value } else { Known::Unknown }
    }

    fn expression(&mut self) -> Known {
        if self.nesting > MAX_NESTING || *self.copied > MAX_COPIED {
            self.rest = &[];
            self.run.act(Act::RunUnseenCode);
        }
        self.nesting += 1;
        let mut value = self.operand();
        loop {
            value = match self.rest {
                [Text(_), ..] if matches!(value, Known::Text(_)) => value.plus(self.operand()),
                [Symbol(sign @ ('+' | '/' | '%')), rest @ ..] => {
                    self.rest = rest;
                    match (sign, self.operand()) {
                        ('+', right) => value.plus(right),
                        ('/', right) => value.combine(&right, |folder, path| folder.join(path)),
                        (_, right) => paths::formatted(&value, "%s", &[right]),
                    }
                }
                [Word("as"), Word(name), rest @ ..] => {
                    self.rest = rest;
                    self.assign(name, value.clone());
                    value
                }
                _ => break,
            };
        }
        self.nesting -= 1;
        value
    }

    fn variable(&mut self, name: &str) -> Known {
        let bare = name.trim_start_matches('$');
        *self.copied += self.variables.get(bare).map_or(0, Known::size);
        self.variables.get(bare).cloned().unwrap_or_else(|| self.named(name.to_owned()))
    }

    fn operand(&mut self) -> Known {
        while self.eat(Word("await")) || self.eat(Word("new")) {}
        if matches!(self.rest, [Symbol(';' | ',' | ')' | ']' | '}'), ..]) {
            return Known::Unknown;
        }
        let first = match self.next() {
            Some(Text(text)) => Known::text(text),
            Some(Word(name)) => self.variable(name),
            Some(Symbol('(')) => match <[Known; 1]>::try_from(self.items(false)) {
                Ok([only]) => only,
                Err(items) => Known::List(items),
            },
            Some(Symbol('[' | '{')) => Known::List(self.items(false)),
            Some(Symbol('*')) if matches!(self.rest, [Word(_), Symbol(',' | ']'), ..]) => self.operand(),
            Some(Symbol('-')) if self.eat(Word("1")) => Known::Name("-1".into()),
            // A chain of calls that goes on after a line break.
            Some(Symbol('.')) if matches!(self.rest, [Word(_), ..]) => self.member(Known::Unknown),
            _ => return Known::Unknown,
        };
        self.suffixes(first)
    }

    fn suffixes(&mut self, mut value: Known) -> Known {
        loop {
            value = match (self.rest, value) {
                ([Symbol('.'), rest @ ..], owner) if matches!(rest, [Word(_), ..]) => {
                    self.rest = rest;
                    self.member(owner)
                }
                ([Symbol('('), rest @ ..], Known::Name(name)) => {
                    self.rest = rest;
                    let args = self.items(true);
                    self.call(&name, None, &args)
                }
                ([Text(template), rest @ ..], Known::Name(tag))
                    if self.language == Language::JavaScript && (tag.ends_with('$') || self.action(&tag).is_some()) =>
                {
                    self.rest = rest;
                    self.call(&tag, None, &[Known::text(template)])
                }
                (_, Known::Name(name)) if self.is_called_without_brackets(&name) => {
                    let mut args = vec![self.item(true)];
                    while self.eat(Symbol(',')) {
                        args.push(self.item(true));
                    }
                    return self.call(&name, None, &args);
                }
                ([Symbol('['), rest @ ..], owner) => {
                    self.rest = rest;
                    let key = self.items(false);
                    match owner {
                        Known::Name(name) => self.computed(&name, &key),
                        _ => Known::Unknown,
                    }
                }
                ([Symbol('='), rest @ ..], Known::List(names)) => {
                    self.rest = rest;
                    return self.unpack(&names);
                }
                ([Symbol('{'), Word(key), Symbol('}'), rest @ ..], Known::Name(name)) if name == "$ENV" => {
                    self.rest = rest;
                    self.computed("ENV", &[Known::text(key)])
                }
                (_, value) => return value,
            };
        }
    }

    fn is_called_without_brackets(&self, name: &str) -> bool {
        matches!(self.language, Language::Perl | Language::Ruby)
            && (matches!(self.rest, [Word(_) | Text(_) | Symbol('[' | '@' | '<'), ..]) || name.ends_with("_all"))
            && (self.action(name).is_some() || name == "glob")
    }

    fn member(&mut self, owner: Known) -> Known {
        let Some(Word(member)) = self.next() else { return Known::Unknown };
        if matches!((*member, &owner), ("forEach" | "each" | "map", Known::List(_) | Known::Text(_))) {
            self.bind_callback(&owner);
        }
        match owner {
            Known::Name(_) if matches!(*member, "promises" | "default") => owner,
            Known::Name(name) if name.len() < 100 => self.named(format!("{name}.{member}")),
            _ if self.eat(Symbol('(')) => {
                let args = self.items(true);
                self.call(&format!(".{member}"), Some(&owner), &args)
            }
            _ if self.language == Language::Ruby => self.call(&format!(".{member}"), Some(&owner), &[]),
            _ => paths::of_method(member, &owner, &[]),
        }
    }
}

/// JavaScript with no blanks or comments, and with every string emptied.
pub(super) fn without_strings(code: Arg<'_>) -> Option<String> {
    let spelling = |token: &Token<'_>| match token {
        Word(word) => (*word).to_owned(),
        Text(_) => "''".to_owned(),
        Symbol(';') => String::new(),
        Symbol(symbol) => symbol.to_string(),
    };
    Some(tokens::tokens(code.outline(), Language::JavaScript)?.iter().map(spelling).collect())
}
