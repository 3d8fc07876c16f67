//! A call taken apart: each command, redirect and path, with what it does.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use crate::{Effect, Value};

#[derive(Debug, Clone, PartialEq, Eq, Default)]
pub struct Analysis {
    /// In the order in which they would run. Never empty.
    pub parts: Vec<Part>,
    /// The shell text holds a newline or a carriage return.
    pub multiline: bool,
    /// Of the folders that are workspace beside the first, those that it runs in, names or makes.
    pub folders: Vec<PathBuf>,
    /// The tops of the repositories outside the workspace in which it changes files.
    pub repositories: Vec<PathBuf>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Part {
    pub subject: Subject,
    pub effects: Vec<Effect>,
    /// Where it stands in the call's shell text. For nested text, where the command that holds it stands.
    pub span: Option<Range<usize>>,
    /// Set if it was found in a script that the call runs.
    pub script: Option<InScript>,
    /// Set if it may be no part of the call at all.
    pub guess: Option<Guess>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Guess {
    /// It looks like a path, URL or command, in the arguments of a tool that does not say what they mean.
    ToolArgument,
    /// It looks like a command, in the arguments of a program that may be a wrapper.
    Wrapped,
    /// The same, where its name may be the value of an option.
    WrappedOrValue,
}

impl Part {
    pub fn may_not_be_run(&self) -> bool {
        matches!(self.guess, Some(Guess::Wrapped | Guess::WrappedOrValue))
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Subject {
    /// The tool as a whole, by name.
    Tool(String),
    Command(Command),
    /// A redirect, a line of inline code, or text that could not be parsed.
    Text(String),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Command {
    /// The name as typed, then the arguments.
    pub words: Vec<Value>,
    /// The same command as its manual spells it, where that differs: `git rebase main` for `git -C . rebase main`,
    /// `npm install x` for `npm i x`.
    pub usual_spelling: Option<Vec<Value>>,
    /// The part that names this one as the rest of its own arguments, as `uv run pytest` does.
    pub launcher: Option<usize>,
    /// A variable such as `PATH`, or an option such as `git -c core.pager=…`, may make it run other code.
    pub steered: bool,
    /// It is named by a path outside the system's folders, so it may be a look-alike, as `./git` is.
    pub local: bool,
    /// It does nothing but what its file effects say, like `cp` or `touch`.
    pub only_files: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct InScript {
    /// The script that holds the part, after those that led to it.
    pub chain: Vec<Arc<ScriptText>>,
    /// Some condition in the script stands before it.
    pub conditional: bool,
}

/// A shell script, package script or git alias, as it was read.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ScriptText {
    pub file: PathBuf,
    /// The script's name within the file, if the file holds several.
    pub entry: Option<String>,
    pub text: String,
}

impl std::fmt::Display for ScriptText {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let file = self.file.file_name().unwrap_or_default().display();
        match &self.entry {
            Some(entry) => write!(f, "`{entry}` in {file}"),
            None => write!(f, "{file}"),
        }
    }
}

impl std::fmt::Display for Subject {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Subject::Tool(text) | Subject::Text(text) => f.write_str(text),
            Subject::Command(command) => {
                let words: Vec<_> = command.words.iter().map(|word| quote(word.outline())).collect();
                crate::Arg::new(&words.join(" ")).fmt(f)
            }
        }
    }
}

/// `word` as bash needs it written to read it back as one word.
pub fn quote(word: &str) -> std::borrow::Cow<'_, str> {
    let is_plain = |c: char| {
        c.is_alphanumeric()
            || matches!(c, '_' | '-' | '+' | '=' | '.' | ',' | '/' | ':' | '@' | '%' | '^')
            || crate::value::is_hole(c)
    };
    if !word.is_empty() && word.chars().all(is_plain) {
        word.into()
    } else {
        format!("'{}'", word.replace('\'', r"'\''")).into()
    }
}
