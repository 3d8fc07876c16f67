//! Simple commands and their assignments.

use crate::arithmetic::number;
use crate::outline::Outline;
use crate::scanner::{Scanner, is_name, is_separator};
use crate::{Assigned, Assignment, Command, Piece, Redirect, RedirectKind, Word};

const DECLARING: [&str; 5] = ["export", "local", "declare", "typeset", "readonly"];

/// What stands before the value of an assignment.
struct AssignedName {
    subscript: Option<Word>,
    appends: bool,
}

impl Scanner<'_> {
    pub(crate) fn command(&mut self, outline: &mut Outline) -> Command {
        let start = self.at;
        let mut end = start;
        let (mut assignments, mut words, mut declarations, mut redirects) = (vec![], vec![], vec![], vec![]);
        let mut declares = false;
        loop {
            while self.redirect_into(&mut redirects, outline) {
                end = self.at;
                self.skip_blanks();
                self.add_forced_target(&mut redirects);
            }
            if self.at_word_end() {
                break;
            }
            if words.is_empty() || declares {
                let is_leading = !declares && (redirects.is_empty() || assignments.is_empty());
                match self.assignment(is_leading, outline) {
                    Ok(assignment) if declares => declarations.push(assignment),
                    Ok(assignment) => assignments.push(assignment),
                    Err(word) => {
                        declares |= word.as_bare().is_some_and(|name| DECLARING.contains(&name));
                        words.push(word);
                    }
                }
            } else if self.rest().starts_with("=(") {
                // zsh puts a command's output in a file. To bash it is a syntax error.
                words.push(Word::of(self.process()));
            } else {
                words.push(self.argument());
            }
            end = self.at;
            self.skip_blanks();
        }
        Command { assignments, words, declarations, redirects, span: self.locate(start..end) }
    }

    /// Reads a redirect, if one is next, for the part that `outline` is given next.
    pub(crate) fn redirect_into(&mut self, redirects: &mut Vec<Redirect>, outline: &mut Outline) -> bool {
        let Some((redirect, heredoc)) = self.redirect() else { return false };
        if let Some(heredoc) = heredoc {
            outline.await_body(heredoc, redirects.len());
        }
        redirects.push(redirect);
        true
    }

    /// To zsh, `>! FILE` writes FILE. To bash, it writes `!`, and FILE is an argument. Both readings are kept.
    fn add_forced_target(&mut self, redirects: &mut Vec<Redirect>) {
        let writes = |redirect: &&Redirect| matches!(redirect.kind, RedirectKind::Write | RedirectKind::Append);
        let Some(redirect) = redirects.last().filter(writes) else { return };
        let Some(Piece::Bare(first)) = redirect.word.pieces.first() else { return };
        let Some(attached) = first.strip_prefix('!') else { return };
        let start = self.at;
        let text = match (attached, redirect.word.pieces.len()) {
            ("", 1) => self.rest().split(|it| u8::try_from(it).is_ok_and(is_separator)).next().unwrap_or_default(),
            (attached, 1) => attached,
            _ => return self.gap(start, "a `>!`, which zsh and bash read differently"),
        };
        if text.contains('`') {
            return self.gap(start, "a `>!`, which zsh and bash read differently");
        }
        let word = self.inner(text, redirect.span.clone()).word();
        redirects.push(Redirect { word, ..redirect.clone() });
    }

    fn argument(&mut self) -> Word {
        let start = self.at;
        let word = self.word();
        if matches!(self.peek(), Some(b'<' | b'>')) {
            let text = word.written_text();
            if text.starts_with('{') && text.ends_with("]}") {
                self.gap(start, "a descriptor kept in an array");
            }
        }
        word
    }

    /// Reads an assignment, or else the word that stands there. Only where it `is_leading` does bash let a subscript
    /// run across blanks and operators.
    fn assignment(&mut self, is_leading: bool, outline: &Outline) -> Result<Assignment, Word> {
        // Most words here are a program's name, which is not worth copying twice.
        let may_assign = self.ahead(|scanner| {
            scanner.take_while(is_name);
            matches!(scanner.rest().bytes().next(), Some(b'=' | b'+' | b'[' | b'\\'))
        });
        let start = self.at;
        let name = if may_assign { self.name() } else { String::new() };
        if name.is_empty() {
            return Err(self.argument());
        }
        let AssignedName { subscript, appends } = self.target_from(start, is_leading)?;
        let value = match (subscript, self.eat("(")) {
            (None, false) => Assigned::Scalar(self.word()),
            (Some(subscript), false) => Assigned::Elements(vec![subscript, self.word()]),
            (subscript, true) => self.nested(|scanner| scanner.array(subscript, outline)),
        };
        Ok(Assignment { name, value, appends })
    }

    /// Reads `[subscript]=` or `=`. If neither is next, reads the word that began at `start`.
    fn target_from(&mut self, start: usize, is_leading: bool) -> Result<AssignedName, Word> {
        let mark = self.mark();
        let subscript = self.eat("[").then(|| self.subscript());
        let text = subscript.as_ref().map(Word::written_text).unwrap_or_default();
        let is_split = !is_leading && text.bytes().any(is_separator);
        let subscript = subscript.map(|word| Word::of(number(word)));
        let end = self.at;
        let appends = self.eat("+=");
        let assigns = appends || self.eat("=");
        let is_doubtful = assigns && (is_split || text.contains("<(") || text.contains(">("));
        if assigns && !is_doubtful {
            return Ok(AssignedName { subscript, appends });
        }
        if let Some(subscript) = subscript
            && !self.rewind(mark)
        {
            return Err(subscript);
        }
        self.at = start;
        let word = self.word();
        if is_doubtful || self.at < end {
            self.gap(start, "a subscript that can be read in two ways");
        }
        Err(word)
    }

    /// Reads from after `(` to after `)`.
    fn array(&mut self, subscript: Option<Word>, outline: &Outline) -> Assigned {
        let start = self.at;
        let mut has_keys = subscript.is_some();
        let mut words = Vec::from_iter(subscript);
        loop {
            self.skip_inner_lines(outline);
            if self.at_word_end() {
                break;
            }
            if self.peek() == Some(b'[') {
                let target = self.target_from(self.at, true);
                has_keys |= target.is_ok();
                match target {
                    Ok(AssignedName { subscript, .. }) => words.extend(subscript.into_iter().chain([self.word()])),
                    Err(word) => words.push(word),
                }
            } else {
                words.push(self.word());
            }
        }
        self.close(")", start);
        if !self.at_word_end() {
            self.gap(start, "text after an array");
        }
        if has_keys { Assigned::Elements(words) } else { Assigned::Array(words) }
    }

    /// Skips blank lines and comments inside an array or `[[ … ]]`.
    pub(crate) fn skip_inner_lines(&mut self, outline: &Outline) {
        self.skip_blanks();
        while self.eat("\n") {
            if outline.awaits_body() {
                self.gap(self.at - 1, "a heredoc that begins in the middle of a command");
            }
            self.skip_blanks();
        }
    }
}

impl Command {
    pub(crate) fn sets_array(&self) -> bool {
        self.assignments.iter().chain(&self.declarations).any(|it| !matches!(it.value, Assigned::Scalar(_)))
    }

    /// Whether this could be the name in `name() { …; }`.
    pub(crate) fn only_word(&self) -> Option<&Word> {
        let is_alone = self.assignments.is_empty() && self.declarations.is_empty() && self.redirects.is_empty();
        match self.words.as_slice() {
            [word] if is_alone && matches!(word.pieces.first(), Some(Piece::Bare(_))) => Some(word),
            _ => None,
        }
    }
}
