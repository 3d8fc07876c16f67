//! What begins with `$` or a backtick.

use crate::arithmetic::{number, reads_as_commands};
use crate::list::End;
use crate::scanner::Scanner;
use crate::word::{EXPANDED_TWICE, Quoting, Unquoted};
use crate::{Excerpt, Modifier, Piece, Word};

/// What follows the parameter in `${…}`.
enum Operation {
    None,
    Known(Modifier),
    /// `:+word`, which gives nothing of the value.
    Alternative(Word),
    /// `:offset:length`.
    Substring(Word),
    Other(Word),
}

fn max_length(range: &Word) -> Option<usize> {
    let text = Some(range).filter(|range| range.is_literal())?.written_text();
    let length = text.split_once(':').map(|(_, length)| length).or(text.trim_start().strip_prefix('-'))?;
    length.trim().parse().ok()
}

/// Whether this code may hold a parenthesis that has no partner.
fn has_loose_parentheses(code: &str) -> bool {
    let code = code.replace("\\\n", "");
    ["#", "<<", "case"].iter().any(|sign| code.contains(sign))
}

impl Scanner<'_> {
    pub(crate) fn expansion(&mut self, word: &mut Word, quoting: Quoting) {
        let start = self.at;
        let quoted = quoting != Quoting::None;
        if self.take_char() == "`" {
            return word.pieces.push(self.backticks(start, quoting));
        }
        let takes_quotes = matches!(quoting, Quoting::None | Quoting::Loose);
        let piece = match self.peek() {
            Some(b'\'') if takes_quotes => return self.ansi(word, start, quoting),
            Some(b'"') if takes_quotes => return self.double_quoted(word),
            Some(b'(') => self.parenthesized(quoted),
            Some(b'[') if self.eat("[") => number(self.subscript()),
            Some(b'{') if self.eat("{") => self.nested(|scanner| scanner.braced(start, quoted)),
            _ => match self.parameter() {
                name if name.is_empty() => return word.push_text("$", quoting),
                name => Piece::Variable { name, every_element: false, modifier: None, quoted },
            },
        };
        word.pieces.push(piece);
    }

    fn ansi(&mut self, word: &mut Word, start: usize, quoting: Quoting) {
        let text = self.ansi_quoted();
        let is_inert = |text: &String| !text.contains(['$', '`', '\\', '\'', '"', '(', '}']);
        if quoting == Quoting::Loose && !text.as_ref().is_some_and(is_inert) {
            self.gap(start, EXPANDED_TWICE);
        }
        match text {
            Some(text) => word.push_quoted(&text),
            None => {
                word.pieces.push(Piece::Opaque { inner: Vec::new(), assigns: Vec::new(), quoted: true, excerpt: None })
            }
        }
    }

    /// Bash finds the closing backtick first, removes a layer of backslashes, and only then parses.
    fn backticks(&mut self, start: usize, quoting: Quoting) -> Piece {
        let mut text = String::new();
        while self.peek().is_some_and(|byte| byte != b'`') {
            if !self.eat("\\") {
                text.push_str(self.take_while(|byte| !matches!(byte, b'`' | b'\\')));
                continue;
            }
            let escaped = self.take_char();
            match (escaped, quoting) {
                ("$" | "`" | "\\", _) | ("\"", Quoting::Double) => {}
                ("\"", Quoting::Loose) => self.gap(start, "an escaped quote that can be read in two ways"),
                _ => text.push('\\'),
            }
            text.push_str(escaped);
        }
        self.close("`", start);
        let body = self.inner(&text, start..self.at).nested(|scanner| scanner.list(End::Text));
        Piece::Output { body: Box::new(body), quoted: quoting != Quoting::None }
    }

    fn parenthesized(&mut self, quoted: bool) -> Piece {
        let start = self.at;
        let doubled = self.ahead(|scanner| scanner.eat("(("));
        if let Some(number) = self.double_parentheses() {
            // Bash gives up the rest of the line there, assignments included, and goes on with the next.
            if reads_as_commands(&number) {
                self.gap(start, "a `$((…))` that holds commands; write `$( (…) )`");
            }
            return number;
        }
        self.at += 1;
        let body = Box::new(self.nested(|scanner| scanner.list(End::Parenthesis)));
        // Bash finds the end of `$((a) | b)` by counting parentheses, blind to comments, heredocs and patterns.
        if doubled && has_loose_parentheses(self.since(start)) {
            self.gap(start, "a `$((` that is not arithmetic and whose end is not certain");
        }
        Piece::Output { body, quoted }
    }

    /// A name, one digit or one special character; empty if there is none.
    fn parameter(&mut self) -> String {
        match self.peek() {
            Some(b'0'..=b'9' | b'@' | b'*' | b'#' | b'?' | b'-' | b'$' | b'!') => self.take_char().into(),
            _ => self.name(),
        }
    }

    fn braced_parameter(&mut self) -> String {
        match self.peek() {
            Some(b'0'..=b'9') => self.take_joined(|byte| byte.is_ascii_digit()),
            // Only `$$` can stand here: any other expansion has to be read as one.
            Some(b'$') if self.ahead(|scanner| scanner.eat("$") && scanner.at_expansion_opener()) => String::new(),
            _ => self.parameter(),
        }
    }

    fn at_expansion_opener(&mut self) -> bool {
        matches!(self.peek(), Some(b'(' | b'{' | b'[' | b'\'' | b'"'))
    }

    /// Takes the `#` of `${#x}` or the `!` of `${!x}`, but not of `${#}` or `${!:-word}`.
    fn eat_prefix(&mut self, prefix: &str) -> bool {
        self.eat_if(|scanner| {
            scanner.eat(prefix)
                && scanner.ahead(|scanner| match scanner.braced_parameter().as_str() {
                    "" => false,
                    "#" | "?" | "-" => scanner.eat("}"),
                    _ => true,
                })
        })
    }

    /// Reads from after `${` to after `}`.
    fn braced(&mut self, start: usize, quoted: bool) -> Piece {
        if self.eat("|") || matches!(self.peek(), Some(b' ' | b'\t' | b'\n')) {
            self.gap(start, "`${ command; }`, which only some shells run");
            return Piece::Output { body: Box::new(self.list(End::Brace)), quoted };
        }
        if self.eat_if(Self::eat_zsh_flags) {
            let operand = if quoted { self.quoted_operand() } else { self.unquoted(Unquoted::Operand) };
            if operand.written_text().contains(['=', '~', '(', '[']) {
                self.gap(start, "a `${…}` that bash does not know");
            }
            self.close("}", start);
            let excerpt = Some(Excerpt { variable: operand.written_text(), max_length: None });
            return Piece::Opaque { inner: vec![operand], assigns: Vec::new(), quoted, excerpt };
        }
        let measures = self.eat_prefix("#");
        let indirect = !measures && self.eat_prefix("!");
        let name = self.braced_parameter();
        if name.is_empty() {
            self.gap(start, "a `${…}` that bash does not know");
        }
        let every_element = self.eat("[@]");
        let mut inner = Vec::from_iter(self.braced_subscript());
        let lists_names = indirect && self.eat_if(|scanner| scanner.eat("*") && scanner.peek() == Some(b'}'));
        let operation = if lists_names { Operation::None } else { self.operation(start, quoted) };
        self.close("}", start);

        let is_variable = !measures && !indirect && inner.is_empty();
        let mut assigns = Vec::new();
        let excerpt = match &operation {
            _ if measures || indirect => None,
            Operation::Alternative(_) => None,
            Operation::Substring(range) => Some(Excerpt { variable: name.clone(), max_length: max_length(range) }),
            _ => Some(Excerpt { variable: name.clone(), max_length: None }),
        };
        match operation {
            Operation::None if measures => return Piece::Number { inner, assigns },
            Operation::None if is_variable => return Piece::Variable { name, every_element, modifier: None, quoted },
            Operation::Known(modifier) if is_variable => {
                return Piece::Variable { name, every_element, modifier: Some(modifier), quoted };
            }
            Operation::None => {}
            Operation::Known(Modifier::Default { word, assigns: true, .. }) => {
                assigns.push(name);
                inner.push(word);
            }
            Operation::Known(
                Modifier::Default { word, .. } | Modifier::Required(word) | Modifier::Trim { pattern: word, .. },
            )
            | Operation::Alternative(word)
            | Operation::Other(word) => inner.push(word),
            Operation::Substring(range) => inner.push(Word::of(number(range))),
        }
        Piece::Opaque { inner, assigns, quoted, excerpt }
    }

    /// Takes the flags of `${(U)x}` or `${(j:,:)x}`, if they only change case, split, join or sort. `e` runs code.
    fn eat_zsh_flags(&mut self) -> bool {
        self.eat("(")
            && !self.take_while(|byte| b"@CFLOUafijknoqsuvz:,./|_- ".contains(&byte)).is_empty()
            && self.eat(")")
    }

    fn braced_subscript(&mut self) -> Option<Word> {
        let start = self.at;
        let subscript = self.eat("[").then(|| self.subscript())?;
        if subscript.written_text().contains('}') {
            self.gap(start, "a `}` in a subscript");
        }
        Some(Word::of(number(subscript)))
    }

    fn operation(&mut self, start: usize, quoted: bool) -> Operation {
        if self.peek() == Some(b'}') {
            return Operation::None;
        }
        let if_empty = self.eat(":");
        match self.peek() {
            Some(sign @ (b'-' | b'=' | b'?' | b'+')) => {
                self.at += 1;
                let word = if quoted { self.quoted_operand() } else { self.unquoted(Unquoted::Operand) };
                match sign {
                    b'+' => Operation::Alternative(word),
                    b'?' => Operation::Known(Modifier::Required(word)),
                    _ => Operation::Known(Modifier::Default { word, if_empty, assigns: sign == b'=' }),
                }
            }
            _ if if_empty => Operation::Substring(self.expression(None, b'}')),
            Some(sign @ (b'#' | b'%')) => {
                let operator = self.take_char();
                let longest = self.eat(operator);
                let pattern = self.unquoted(Unquoted::Operand);
                Operation::Known(Modifier::Trim { pattern, from_end: sign == b'%', longest })
            }
            sign => {
                if self.eat("@P") {
                    self.gap(start, "`${…@P}` runs the commands in a variable");
                } else if !matches!(sign, Some(b'/' | b'^' | b',' | b'~' | b'@')) {
                    self.gap(start, "a `${…}` that bash does not know");
                }
                Operation::Other(self.unquoted(Unquoted::Operand))
            }
        }
    }

    fn quoted_operand(&mut self) -> Word {
        let start = self.at;
        let mut word = Word::default();
        while self.peek().is_some_and(|byte| byte != b'}') {
            if self.at_process() {
                self.gap(start, "a process substitution in a quoted `${…}`");
            }
            self.loose_part(&mut word);
        }
        self.distrust_text(&word, start);
        word
    }
}
