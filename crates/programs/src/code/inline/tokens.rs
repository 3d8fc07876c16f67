//! One tokenizer for every language. It spells their differences one way, so that the rest need not know them:
//! `::` and `->` become `.`, `"a#{b}"` becomes `("a" + (b) + "")`, and backticks become a call of `qx`.

use super::Language::{self, JavaScript, Perl, Php, Python, Ruby};
use super::MAX_NESTING;
use askfirst_effects::is_hole;

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Token<'a> {
    Word(&'a str),
    Text(String),
    /// A newline is `;`, `=>` is `:`, and `~` stands for any operator that is not followed.
    Symbol(char),
}
use Token::{Symbol, Text, Word};

/// The tokens of `code`, unless it nests too deeply.
pub(super) fn tokens(code: &str, language: Language) -> Option<Vec<Token<'_>>> {
    let mut lexer = Lexer { rest: code, language, tokens: Vec::new(), too_deep: false };
    lexer.code(0);
    (!lexer.too_deep).then_some(lexer.tokens)
}

struct Lexer<'a> {
    rest: &'a str,
    language: Language,
    tokens: Vec<Token<'a>>,
    too_deep: bool,
}

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || "_$".contains(character) || is_hole(character)
}

impl<'a> Lexer<'a> {
    fn next(&mut self) -> Option<char> {
        let mut characters = self.rest.chars();
        let next = characters.next();
        self.rest = characters.as_str();
        next
    }

    fn eat(&mut self, text: &str) -> bool {
        self.rest.strip_prefix(text).map(|rest| self.rest = rest).is_some()
    }

    fn take_while(&mut self, keeps: impl Fn(char) -> bool) -> &'a str {
        let (taken, rest) = self.rest.split_at(self.rest.find(|it| !keeps(it)).unwrap_or(self.rest.len()));
        self.rest = rest;
        taken
    }

    /// Reads to the end, or inside a string to the `}` that ends the interpolation.
    fn code(&mut self, nesting: usize) {
        self.too_deep |= nesting > MAX_NESTING;
        let mut braces = 0_usize;
        while let Some(first) = self.rest.chars().next().filter(|_| !self.too_deep) {
            let has_slash_comments = matches!(self.language, JavaScript | Php);
            if first == '#' && self.language != JavaScript && nesting == 0 || has_slash_comments && self.eat("//") {
                self.take_while(|it| it != '\n');
            } else if has_slash_comments && self.eat("/*") {
                self.rest = self.rest.split_once("*/").map_or("", |(_, rest)| rest);
            } else if is_in_word(first) {
                self.word(nesting);
            } else {
                self.next();
                match first {
                    '}' if braces == 0 && nesting > 0 => return,
                    '}' => braces = braces.saturating_sub(1),
                    '{' => braces += 1,
                    _ => {}
                }
                self.punctuation(first, nesting);
            }
        }
    }

    fn word(&mut self, nesting: usize) {
        let word = self.take_while(is_in_word);
        let next = self.rest.chars().next().unwrap_or(' ');
        let is_prefix = word.len() < 3 && word.chars().all(|it| "rbfuRBFU".contains(it));
        let is_operator = self.language == Perl && "/{([|!#'\"~@,:<".contains(next);
        match word {
            _ if self.language == Python && is_prefix && "'\"".contains(next) => {
                self.next();
                self.string(next, word.contains(['f', 'F']), nesting);
            }
            "q" | "qq" | "qw" | "qx" | "qr" | "m" | "s" | "tr" | "y" if is_operator => self.quote_like(word, nesting),
            // Perl's `$#`, `$'` and `$"` are variables.
            "$" if self.language == Perl && "#'\"`/".contains(next) => {
                self.next();
                self.tokens.push(Word(word));
            }
            _ => self.tokens.push(Word(word)),
        }
    }

    fn punctuation(&mut self, first: char, nesting: usize) {
        let expects_value = match self.tokens.last() {
            Some(Word(word)) => matches!(*word, "if" | "unless" | "and" | "or" | "not" | "return" | "split" | "grep"),
            Some(Text(_) | Symbol(')' | ']' | '}')) => false,
            _ => true,
        };
        let symbol = match (first, self.language) {
            ('"', Perl | Ruby | Php) | ('`', JavaScript) => return self.string(first, true, nesting),
            ('"' | '\'', _) => return self.string(first, false, nesting),
            ('`', Perl | Ruby | Php) => return self.command(first, nesting),
            ('/', JavaScript | Perl | Ruby) if expects_value => return self.pattern('/'),
            ('%', Ruby) if expects_value || self.rest.starts_with(['x', 'w', 'q', 'Q']) => {
                let kind = self.take_while(char::is_alphabetic);
                return self.quote_like(kind, nesting);
            }
            ('\\', _) if self.eat("\n") => return,
            ('\n', _) => ';',
            _ if first.is_whitespace() => return,
            (':', _) if self.eat(":") => '.',
            ('-', Perl | Php) if self.eat(">") => '.',
            ('?', JavaScript) if self.eat(".") => '.',
            ('.', Perl | Php) => '+',
            ('=', _) if self.eat(">") => ':',
            ('=' | '!' | '<' | '>', _) if self.eat("=") || self.eat("~") => '~',
            _ => first,
        };
        self.tokens.push(Symbol(symbol));
    }

    /// Perl's `qx{…}` and `s/…/…/`, and Ruby's `%x(…)`.
    fn quote_like(&mut self, kind: &str, nesting: usize) {
        let Some(open) = self.next() else { return };
        match kind {
            "qx" | "x" => self.command(open, nesting),
            "qq" | "Q" | "" => self.string(open, true, nesting),
            "q" => self.string(open, false, nesting),
            "qw" | "w" => {
                let words = self.take_while(|it| it != closer(open)).split_whitespace();
                self.next();
                self.tokens.push(Symbol('['));
                self.tokens.extend(words.flat_map(|word| [Text(word.into()), Symbol(',')]));
                self.tokens.push(Symbol(']'));
            }
            "s" | "tr" | "y" => {
                self.pattern(open);
                let second = if closer(open) == open { Some(open) } else { self.next() };
                second.into_iter().for_each(|open| self.pattern(open));
                self.take_while(char::is_alphabetic);
            }
            _ => self.pattern(open),
        }
    }

    fn pattern(&mut self, open: char) {
        let mut in_class = false;
        while let Some(character) = self.next().filter(|it| *it != closer(open) || in_class) {
            match character {
                '\\' => drop(self.next()),
                '\n' if self.language != Perl => break,
                '[' | ']' if self.language == JavaScript => in_class = character == '[',
                _ => {}
            }
        }
        self.tokens.push(Word("/pattern/"));
    }

    fn command(&mut self, open: char, nesting: usize) {
        self.tokens.extend([Word("qx"), Symbol('(')]);
        self.string(open, true, nesting);
        self.tokens.push(Symbol(')'));
    }

    fn string(&mut self, open: char, interpolates: bool, nesting: usize) {
        let pair = String::from_iter([open, open]);
        let is_triple = self.language == Python && self.eat(&pair);
        let (mut text, mut brackets, mut is_joined) = (String::new(), 0_usize, false);
        while let Some(character) = self.next() {
            let starts_code = interpolates
                && match (character, self.language) {
                    ('{', Python) => !self.eat("{"),
                    ('$', JavaScript) | ('#', Ruby) => self.eat("{"),
                    ('$' | '@', Perl) | ('$', Php) => self.rest.starts_with(|it| is_in_word(it) || it == '{'),
                    _ => false,
                };
            match character {
                _ if character == closer(open) && brackets == 0 && (!is_triple || self.eat(&pair)) => break,
                '\\' => self.escape(open, &mut text),
                _ if starts_code => {
                    self.tokens.extend((!is_joined).then_some(Symbol('(')));
                    is_joined = true;
                    self.tokens.extend([Text(std::mem::take(&mut text)), Symbol('+'), Symbol('(')]);
                    self.interpolation(nesting);
                    self.tokens.extend([Symbol(')'), Symbol('+')]);
                }
                _ => {
                    if open != closer(open) {
                        brackets += usize::from(character == open);
                        brackets -= usize::from(character == closer(open));
                    }
                    text.push(character);
                }
            }
        }
        self.tokens.push(Text(text));
        self.tokens.extend(is_joined.then_some(Symbol(')')));
    }

    fn interpolation(&mut self, nesting: usize) {
        if matches!(self.language, Perl | Php) && !self.eat("{") {
            let name = self.take_while(|it| is_in_word(it) && it != '$');
            self.tokens.push(Word(name));
            if name == "ENV" && self.eat("{HOME}") {
                self.tokens.extend([Symbol('['), Text("HOME".into()), Symbol(']')]);
            }
        } else {
            self.code(nesting + 1);
        }
    }

    fn escape(&mut self, quote: char, text: &mut String) {
        match self.next() {
            Some('n') => text.push('\n'),
            Some('t') => text.push('\t'),
            Some('\n') | None => {}
            // A character given by its number.
            Some('x' | 'u' | '0'..='9') => text.push(askfirst_effects::ANY),
            Some(plain) if plain == quote || "\\\"'$@".contains(plain) => text.push(plain),
            Some(other) => text.extend(['\\', other]),
        }
    }
}

fn closer(open: char) -> char {
    match open {
        '(' => ')',
        '[' => ']',
        '{' => '}',
        '<' => '>',
        _ => open,
    }
}
