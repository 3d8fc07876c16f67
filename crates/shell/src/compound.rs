//! The parts of compound commands that hold words: loop headers, patterns, tests, names and options.

use crate::arithmetic::number;
use crate::list::{After, List, Open, eat_empty_parentheses};
use crate::outline::Part;
use crate::scanner::Scanner;
use crate::word::Unquoted;
use crate::{Node, Piece, Word};

/// The operators of `[[ … ]]` that evaluate their operands as arithmetic, subscripts included.
const EVALUATING: [&str; 7] = ["-eq", "-ne", "-lt", "-le", "-gt", "-ge", "-v"];

impl List<'_, '_> {
    pub(crate) fn for_loop(&mut self) {
        self.scanner.skip_blanks();
        let header = match self.scanner.double_parentheses() {
            Some(number) => {
                self.outline.push(Part::Leaf(Node::Test(vec![Word::of(number)])));
                "while x\ndo "
            }
            None => {
                self.loop_items();
                "for x in x\ndo "
            }
        };
        self.scanner.skip_blanks();
        self.scanner.eat(";");
        self.skip_lines();
        let is_braced = self.scanner.eat_word("{");
        let has_body = is_braced || self.scanner.eat_word("do");
        self.require(has_body);
        self.open(if is_braced { Open::BracedLoop } else { Open::Loop }, header);
    }

    fn loop_items(&mut self) {
        let variable = self.scanner.name();
        let is_named = !variable.is_empty() && self.scanner.at_word_end();
        self.require(is_named);
        self.skip_lines();
        let mut items = Vec::new();
        if self.scanner.eat_word("in") {
            self.scanner.skip_blanks();
            while !self.scanner.at_word_end() {
                items.push(self.scanner.word());
                self.scanner.skip_blanks();
            }
        } else {
            items.push(Word::of(Piece::Variable {
                name: "@".into(),
                every_element: false,
                modifier: None,
                quoted: true,
            }));
        }
        self.outline.push(Part::Loop(variable, items));
    }

    pub(crate) fn case(&mut self) {
        let subject = self.scanner.required_word(self.token);
        self.outline.push(Part::Words(vec![subject]));
        self.skip_lines();
        let has_in = self.scanner.eat_word("in");
        self.require(has_in);
        self.open(Open::Case, "case x in\n");
        self.patterns();
    }

    /// Reads the patterns of the next arm, if there is one.
    pub(crate) fn patterns(&mut self) {
        self.after = After::Separator;
        self.skip_lines();
        if self.scanner.ahead(|scanner| scanner.eat_word("esac")) {
            return;
        }
        let start = self.scanner.at;
        self.scanner.eat("(");
        let mut patterns = Vec::new();
        while patterns.is_empty() || self.scanner.eat("|") {
            patterns.push(self.scanner.required_word(start));
            self.scanner.skip_blanks();
        }
        self.scanner.close(")", start);
        self.outline.push(Part::Words(patterns));
        self.outline.write("x) ");
    }

    /// Reads from after `[[` to after `]]`.
    pub(crate) fn conditional(&mut self) {
        let mut words: Vec<Word> = Vec::new();
        let mut groups = 0_isize;
        loop {
            self.scanner.skip_inner_lines(&self.outline);
            if self.scanner.eat_word("]]") {
                break;
            }
            let is_regex = words.last().and_then(Word::as_bare) == Some("=~");
            let word = self.scanner.unquoted(if is_regex { Unquoted::Regex } else { Unquoted::Word });
            if !word.pieces.is_empty() {
                words.push(word);
                continue;
            }
            match ["&&", "||", "(", ")", "<", ">"].into_iter().find(|operator| self.scanner.eat(operator)) {
                Some(operator) => groups += isize::from(operator == "(") - isize::from(operator == ")"),
                None => {
                    self.reject("a closing ]] is missing");
                    break;
                }
            }
        }
        self.require(groups == 0 && !words.is_empty());
        self.evaluate_operands(&mut words);
        self.test(words);
    }

    fn evaluate_operands(&mut self, words: &mut [Word]) {
        let evaluates = |word: &Word| word.as_bare().is_some_and(|text| EVALUATING.contains(&text));
        let mut follows_operator = false;
        let mut words = words.iter_mut().peekable();
        while let Some(word) = words.next() {
            let is_operand = follows_operator || words.peek().is_some_and(|next| evaluates(next));
            follows_operator = evaluates(word);
            if is_operand {
                self.scanner.distrust_text(word, self.token);
                *word = Word::of(number(std::mem::take(word)));
            }
        }
    }

    pub(crate) fn test(&mut self, words: Vec<Word>) {
        self.begin("", After::Command);
        self.outline.push_compound(Node::Test(words));
        self.trailing_redirects();
    }

    pub(crate) fn function(&mut self) {
        let name = self.scanner.required_word(self.token);
        self.scanner.eat_if(eat_empty_parentheses);
        self.function_named(&name);
    }

    pub(crate) fn function_named(&mut self, name: &Word) {
        let text = self.scanner.unexpanded(name, self.token);
        self.outline.push(Part::Function(text));
        self.begin("x() ", After::Pipe);
        self.skip_lines();
        let has_body = self.scanner.ahead(eat_compound_opener);
        self.require(has_body);
    }

    /// Reads `!` and `time`, in any order and number.
    pub(crate) fn pipeline_prefix(&mut self) {
        self.scanner.at = self.token;
        let mut negates = false;
        while self.after != After::Pipe {
            if self.scanner.eat_word("!") {
                negates = !negates;
            } else if !self.scanner.eat_if(eat_time) {
                break;
            }
            self.scanner.skip_blanks();
        }
        if self.scanner.at == self.token {
            let is_negation = self.scanner.eat_word("!");
            return if is_negation { self.require(false) } else { self.command() };
        }
        self.begin(if negates { "! " } else { "" }, After::Pipe);
        if matches!(self.scanner.peek(), None | Some(b'\n' | b';' | b')')) {
            self.outline.push(Part::Leaf(Node::Sequence(Vec::new())));
            self.write("x ", After::Command);
        }
    }

    pub(crate) fn coprocess(&mut self) {
        self.scanner.skip_blanks();
        let is_compound = self.scanner.ahead(eat_compound_opener)
            || self.scanner.eat_if(|scanner| {
                let is_named = !scanner.name().is_empty() && scanner.at_word_end();
                is_named && scanner.ahead(eat_compound_opener)
            });
        if is_compound {
            return self.begin("coproc x ", After::Pipe);
        }
        let has_command = !self.scanner.at_word_end() || matches!(self.scanner.peek(), Some(b'<' | b'>'));
        self.require(has_command);
        self.begin("coproc x { ", After::Pipe);
        self.command();
        self.outline.write("\n} ");
    }
}

/// With any other option, `time` is left to be a command: that is how `sh` runs it.
fn eat_time(scanner: &mut Scanner) -> bool {
    if !scanner.eat_word("time") {
        return false;
    }
    for option in ["-p", "--"] {
        scanner.skip_blanks();
        scanner.eat_word(option);
    }
    scanner.skip_blanks();
    scanner.peek() != Some(b'-')
}

fn eat_compound_opener(scanner: &mut Scanner) -> bool {
    scanner.skip_blanks();
    scanner.eat("(")
        || matches!(scanner.keyword(), Some("{" | "[[" | "if" | "for" | "select" | "while" | "until" | "case"))
}
