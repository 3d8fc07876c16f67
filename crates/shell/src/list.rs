//! Scans a list of commands into an outline: operators and keywords here, the headers they begin in `compound`.

use crate::outline::{Outline, Part, Place, sequence};
use crate::scanner::Scanner;
use crate::{Node, Word};

const KEYWORDS: [&str; 22] = [
    "if", "then", "elif", "else", "fi", "for", "select", "while", "until", "do", "done", "case", "esac", "{", "}",
    "[[", "!", "time", "function", "coproc", "in", "]]",
];

/// The grammar takes much stack for each level, so it is shown only this many at once.
const LEVELS_AT_ONCE: usize = 8;

/// What closes a list.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum End {
    Text,
    Parenthesis,
    Brace,
}

/// A compound command that is not closed yet.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Open {
    Subshell,
    Group,
    If,
    Loop,
    /// `for x in a; { …; }`.
    BracedLoop,
    Case,
}

/// What came last, which decides what may come next.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum After {
    /// `;`, `&`, a newline, a pattern or nothing: the list may end.
    Separator,
    /// `&&`, `||` or a keyword: a pipeline must follow.
    Link,
    /// `|`, `!` or a function's name: a command must follow.
    Pipe,
    Command,
}

/// A scanner at work on one list.
pub(crate) struct List<'s, 'a> {
    pub(crate) scanner: &'s mut Scanner<'a>,
    pub(crate) outline: Outline,
    pub(crate) after: After,
    /// Where the current token began.
    pub(crate) token: usize,
    /// How long the outline was then.
    place: Place,
    open: Vec<(Open, Place)>,
    end: End,
    /// The statements before the outline.
    settled: Vec<Node>,
    /// Where the outline began.
    statement: usize,
    /// How many heredocs had been read when the list began.
    earlier_heredocs: usize,
}

impl Scanner<'_> {
    /// Reads commands up to `end`, and that too.
    pub(crate) fn list(&mut self, end: End) -> Node {
        let start = self.at;
        let (outline, place, open, settled) = Default::default();
        let mut list = List {
            earlier_heredocs: self.heredocs_read(),
            scanner: self,
            outline,
            after: After::Separator,
            token: start,
            place,
            open,
            end,
            settled,
            statement: start,
        };
        while list.step() {}
        list.finish(start)
    }

    /// Takes a reserved word, if one is next.
    pub(crate) fn keyword(&mut self) -> Option<&'static str> {
        let first = self.peek();
        KEYWORDS.into_iter().find(|keyword| keyword.bytes().next() == first && self.eat_word(keyword))
    }
}

impl List<'_, '_> {
    /// Reads one operator, keyword or simple command, unless the list ends here.
    fn step(&mut self) -> bool {
        if self.after == After::Separator && self.open.is_empty() && !self.outline.awaits_body() {
            self.settle();
        }
        self.scanner.skip_blanks();
        self.token = self.scanner.at;
        self.place = self.outline.place();
        match self.scanner.peek() {
            None => return false,
            Some(b')') if self.end == End::Parenthesis && self.innermost() != Some(Open::Subshell) => return false,
            Some(b'}') if self.end == End::Brace && self.open.is_empty() => return false,
            Some(b'\n') => self.newline(),
            Some(b'(') => self.parenthesis(),
            Some(b')') if self.scanner.eat(")") => self.close(Open::Subshell, ") "),
            Some(b'&') if self.scanner.ahead(|scanner| scanner.eat("&>")) => self.command(),
            Some(b';' | b'&' | b'|') => self.operator(),
            Some(_) => match self.scanner.keyword() {
                Some(keyword) => self.keyword(keyword),
                None => self.command(),
            },
        }
        true
    }

    fn finish(mut self, start: usize) -> Node {
        self.token = start;
        if !self.open.is_empty() || matches!(self.after, After::Link | After::Pipe) {
            self.reject("a command is not finished");
        }
        self.scanner.ascend(self.open.len());
        match self.end {
            End::Text => self.read_heredocs(),
            End::Parenthesis => self.scanner.close(")", start),
            End::Brace => self.scanner.close("}", start),
        }
        if self.outline.awaits_body() {
            self.scanner.gap(start, "a heredoc whose body lies outside its substitution");
        }
        self.settle();
        sequence(self.settled)
    }

    /// Nests each statement as it ends, so that a later error cannot flatten it and the grammar's tree stays small.
    fn settle(&mut self) {
        let outline = std::mem::take(&mut self.outline);
        if outline.is_empty() {
            return;
        }
        let (node, is_nested) = outline.into_tree();
        if !is_nested {
            self.scanner.gap(self.statement, "a syntax error, or a chain of over 1,000 commands");
        }
        self.settled.push(node);
        self.statement = self.scanner.at;
    }

    /// Notes a syntax error. Scanning goes on, so that the commands after it are found too.
    pub(crate) fn reject(&mut self, cause: &str) {
        self.scanner.gap(self.token, cause);
        self.outline.abandon();
    }

    pub(crate) fn require(&mut self, is_allowed: bool) {
        if !is_allowed {
            self.reject("a syntax error");
        }
    }

    pub(crate) fn write(&mut self, text: &str, after: After) {
        self.outline.write(text);
        self.after = after;
    }

    fn newline(&mut self) {
        self.skip_lines();
        self.end_command();
    }

    fn end_command(&mut self) {
        if self.after == After::Command {
            self.write("\n", After::Separator);
        }
    }

    /// Skips blanks, comments and newlines, and reads the heredocs that begin there.
    pub(crate) fn skip_lines(&mut self) {
        self.scanner.skip_blanks();
        while self.scanner.eat("\n") {
            self.read_heredocs();
            self.scanner.skip_blanks();
        }
    }

    fn read_heredocs(&mut self) {
        self.outline.fill_bodies(|heredoc| self.scanner.heredoc_body(heredoc, self.end == End::Parenthesis));
    }

    fn operator(&mut self) {
        if let Some(ending) = [";;&", ";;", ";&"].into_iter().find(|ending| self.scanner.eat(ending)) {
            self.end_clause(Open::Case);
            self.write(if ending == ";;" { ";;\n" } else { ";&\n" }, After::Separator);
            if self.innermost() == Some(Open::Case) {
                self.patterns();
            }
            return;
        }
        let operators = [
            ("&&", "&& ", After::Link),
            ("||", "|| ", After::Link),
            ("|&", "| ", After::Pipe),
            ("|", "| ", After::Pipe),
            ("&", "&\n", After::Separator),
            (";", "\n", After::Separator),
        ];
        if let Some((operator, text, after)) = operators.into_iter().find(|(operator, ..)| self.scanner.eat(operator)) {
            self.require(self.after == After::Command);
            self.write(text, after);
            // Bash 5.2 rewrites a substitution before it runs it, and joins the commands around such a `;` into one.
            if operator == ";" && self.end == End::Parenthesis && self.scanner.heredocs_read() > self.earlier_heredocs {
                self.scanner.gap(self.token, "a `;` after a heredoc inside `$(…)`; use a new line");
            }
        }
    }

    fn keyword(&mut self, keyword: &str) {
        match keyword {
            "if" => self.open(Open::If, "if "),
            "while" => self.open(Open::Loop, "while "),
            "until" => self.open(Open::Loop, "until "),
            "{" => self.open(Open::Group, "{ "),
            "then" | "elif" | "else" | "do" => {
                self.end_clause(if keyword == "do" { Open::Loop } else { Open::If });
                self.outline.write(keyword);
                self.write(" ", After::Link);
            }
            "fi" => self.close(Open::If, "fi "),
            "done" => self.close(Open::Loop, "done "),
            "esac" => self.close(Open::Case, "esac "),
            "}" if self.innermost() == Some(Open::BracedLoop) => self.close(Open::BracedLoop, "done "),
            "}" => self.close(Open::Group, "} "),
            "for" | "select" => self.for_loop(),
            "case" => self.case(),
            "[[" => self.conditional(),
            "function" => self.function(),
            "coproc" => self.coprocess(),
            "!" | "time" => self.pipeline_prefix(),
            _ => self.require(false),
        }
    }

    /// Writes the start of a command.
    pub(crate) fn begin(&mut self, text: &str, after: After) {
        self.require(self.after != After::Command);
        self.write(text, after);
    }

    pub(crate) fn command(&mut self) {
        let command = self.scanner.command(&mut self.outline);
        if let Some(name) = command.only_word()
            && self.scanner.eat_if(eat_empty_parentheses)
        {
            return self.function_named(name);
        }
        if self.end == End::Parenthesis && command.sets_array() && escapes_syntax(self.scanner.since(self.token)) {
            self.scanner.gap(self.token, "a backslash in an array inside `$(…)`, which some versions of bash drop");
        }
        self.outline.push(Part::Leaf(Node::Command(command)));
        self.begin("x ", After::Command);
    }

    fn parenthesis(&mut self) {
        match self.scanner.double_parentheses() {
            Some(number) => self.test(vec![Word::of(number)]),
            None => {
                self.scanner.at += 1;
                self.open(Open::Subshell, "( ");
            }
        }
    }

    pub(crate) fn open(&mut self, open: Open, text: &str) {
        self.begin(text, After::Link);
        self.open.push((open, self.place));
        self.scanner.descend();
    }

    fn innermost(&self) -> Option<Open> {
        self.open.last().map(|&(open, _)| open)
    }

    /// Ends the list of commands that is a clause of `open`.
    fn end_clause(&mut self, open: Open) {
        self.end_command();
        self.require(self.after == After::Separator && self.innermost() == Some(open));
    }

    fn close(&mut self, open: Open, text: &str) {
        self.end_clause(open);
        self.write(text, After::Command);
        if let Some((_, start)) = self.open.pop() {
            self.scanner.ascend(1);
            if (self.open.len() + 1).is_multiple_of(LEVELS_AT_ONCE) {
                self.outline.fold(start);
            }
        }
        self.trailing_redirects();
    }

    pub(crate) fn trailing_redirects(&mut self) {
        let mut redirects = Vec::new();
        self.scanner.skip_blanks();
        while self.scanner.redirect_into(&mut redirects, &mut self.outline) {
            self.scanner.skip_blanks();
        }
        if !redirects.is_empty() {
            self.outline.push(Part::Redirects(redirects));
            self.outline.write(">x ");
        }
    }
}

fn escapes_syntax(code: &str) -> bool {
    code.split('\\').skip(1).any(|escaped| escaped.starts_with([' ', ';', '&', '|', '(', ')', '<', '>', '"', '\'']))
}

pub(crate) fn eat_empty_parentheses(scanner: &mut Scanner) -> bool {
    ["(", ")"].into_iter().all(|parenthesis| {
        scanner.skip_blanks();
        scanner.eat(parenthesis)
    })
}
