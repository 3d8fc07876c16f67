//! Bash as the gate sees it: only what decides which commands run, and with which words.

use std::ops::Range;

/// Byte offsets into the parsed text.
pub type Span = Range<usize>;

/// The result of parsing. Where there is a `gap`, `body` holds what could be read around it.
#[derive(Debug, Clone, PartialEq)]
pub struct Script {
    pub body: Node,
    pub gap: Option<Gap>,
}

/// Text that bash may run and that the tree does not account for.
#[derive(Debug, Clone, PartialEq)]
pub struct Gap {
    pub span: Span,
    pub cause: String,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Node {
    Command(Command),
    /// Lines, `a; b`, `{ …; }` and the body of `time`.
    Sequence(Vec<Node>),
    /// `a && b || c`, flat, so that a long chain costs no depth.
    Chain {
        first: Box<Node>,
        rest: Vec<(Link, Node)>,
    },
    /// Two or more stages.
    Pipeline(Vec<Node>),
    Not(Box<Node>),
    Subshell(Box<Node>),
    /// `a &` and `coproc a`.
    Background(Box<Node>),
    /// A compound command with redirects of its own.
    Redirected {
        body: Box<Node>,
        redirects: Vec<Redirect>,
    },
    /// Each arm is a condition and its body.
    If {
        arms: Vec<(Node, Node)>,
        otherwise: Option<Box<Node>>,
    },
    /// `while`, `until` (its condition wrapped in `Not`) and `for ((…))` (its header as a `Test`).
    While {
        condition: Box<Node>,
        body: Box<Node>,
    },
    /// `for` and `select`. With no `in`, the items are the one word `"$@"`.
    For {
        variable: String,
        items: Vec<Word>,
        body: Box<Node>,
    },
    /// An arm that falls through (`;&`, `;;&`) says so.
    Case {
        subject: Word,
        arms: Vec<CaseArm>,
    },
    Function {
        name: String,
        body: Box<Node>,
    },
    /// `[[ … ]]` and `(( … ))`: these words are expanded, and nothing else runs.
    Test(Vec<Word>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Link {
    And,
    Or,
}

#[derive(Debug, Clone, PartialEq)]
pub struct CaseArm {
    pub patterns: Vec<Word>,
    pub body: Node,
    pub falls_through: bool,
}

/// A simple command. Builtins such as `exit`, `break` and `export` are commands like any other.
#[derive(Debug, Clone, PartialEq)]
pub struct Command {
    /// The assignments before the name.
    pub assignments: Vec<Assignment>,
    /// The name and its arguments; empty for bare assignments or redirects.
    pub words: Vec<Word>,
    /// The `NAME=value` operands of `export`, `local`, `declare`, `typeset` and `readonly`, which are not in `words`.
    pub declarations: Vec<Assignment>,
    pub redirects: Vec<Redirect>,
    /// From the first word to the last redirect operator and its word, without heredoc bodies. Inside backticks or
    /// other text that bash unescapes before parsing, this is the span of the whole substitution.
    pub span: Span,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Assignment {
    pub name: String,
    pub value: Assigned,
    /// `+=`.
    pub appends: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Assigned {
    Scalar(Word),
    /// `a=(x y)`.
    Array(Vec<Word>),
    /// `a[i]=x` and `a=([k]=x)`: these words are expanded, and the variable is no longer known.
    Elements(Vec<Word>),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Redirect {
    /// The descriptor, with the default filled in. `&>` is 1, and `{name}>` is `None`.
    pub descriptor: Option<u32>,
    pub kind: RedirectKind,
    /// The path, the other descriptor, or the text.
    pub word: Word,
    /// The operator and its word, without a heredoc's body.
    pub span: Span,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RedirectKind {
    Read,
    /// `>`, `>|`, `&>`, `<>`.
    Write,
    /// `>>`, `&>>`.
    Append,
    /// `>&`. With a word that is no number and not `-`, bash writes to that path.
    DuplicateOutput,
    /// `<&`.
    DuplicateInput,
    /// A heredoc (tabs stripped for `<<-`) or a here-string (with its final newline). Every piece counts as quoted.
    Text,
}

/// One word before expansion. Quotes and backslashes are gone, and `$'…'` is decoded.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct Word {
    pub pieces: Vec<Piece>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Piece {
    /// Unquoted text: tildes, braces and globs in it are still to be expanded. Never two in a row.
    Bare(String),
    /// Quoted or escaped text. `""` gives an empty one.
    Quoted(String),
    /// `$x`, `${x}`, `$1`, `$@`, `$?` and the like; `${x[@]}` has `every_element` set.
    Variable { name: String, every_element: bool, modifier: Option<Modifier>, quoted: bool },
    /// `$(…)` and backticks.
    Output { body: Box<Node>, quoted: bool },
    /// `<(…)` and zsh's `=(…)`, or `>(…)` if `writable`.
    Process { body: Box<Node>, writable: bool },
    /// `$((…))` and `${#x}`: some number, after expanding `inner`. It may change the variables in `assigns`.
    Number { inner: Vec<Word>, assigns: Vec<String> },
    /// Any other expansion: unknown text, after expanding `inner`. It may change the variables in `assigns`.
    Opaque { inner: Vec<Word>, assigns: Vec<String>, quoted: bool, excerpt: Option<Excerpt> },
}

/// What an expansion such as `${x:1}` or `${x/a/b}` keeps of a variable's text.
#[derive(Debug, Clone, PartialEq)]
pub struct Excerpt {
    pub variable: String,
    /// Known where it is a literal number, as in `${x:0:4}` and `${x: -4}`.
    pub max_length: Option<usize>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Modifier {
    /// `${x:-word}` and `${x-word}`; with `assigns`, `${x:=word}` and `${x=word}`.
    Default { word: Word, if_empty: bool, assigns: bool },
    /// `${x:?word}` and `${x?word}`.
    Required(Word),
    /// `${x#word}`, `${x##word}`, `${x%word}` and `${x%%word}`. `Bare` pieces of the pattern are globs.
    Trim { pattern: Word, from_end: bool, longest: bool },
}
