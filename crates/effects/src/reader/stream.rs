//! What is known about the text that flows through a pipe, a redirect or a substitution.

use crate::{Arg, Value};

/// Longer text is not followed, which keeps `x=$x$x` and its kin from filling memory.
pub(crate) const MAX_TEXT: usize = askfirst_shell::MAX_LENGTH;

#[derive(Debug, Clone, PartialEq)]
pub enum Stream {
    /// It may have holes.
    Text(Value),
    /// Paths, one a line, each of which may stand for many.
    Paths(Vec<Value>),
    /// The contents of the file at this absolute path.
    File(Value),
    Unknown,
}

/// A command's standard input.
#[derive(Debug, Clone, PartialEq)]
pub enum Input {
    /// Whatever the call itself was given: a terminal, or nothing.
    Inherited,
    /// A heredoc, a here-string or `< file`.
    Redirected(Stream),
    /// Another command's output.
    Piped(Stream),
}

impl Stream {
    pub fn empty() -> Stream {
        Stream::Text(Value::default())
    }

    /// Stands for the code that a version manager or its kin prints for `eval`, which changes where programs are found.
    pub fn shell_setup() -> Stream {
        Stream::Text(Value::literal("export PATH=").followed_by(Value::some_name().as_arg()).followed_by("\n".into()))
    }

    /// What `which` prints for one name.
    // e.g. write: $(which python3) -V; "$(command -v python3)" -V
    // e.g. refused: $(which git) push
    // e.g. escalated: $(which shopctl) run
    // e.g. escalated: $(which python3 node) -V
    // e.g. escalated: rm $(which python3)
    pub fn path_of_program(names: &[Arg<'_>]) -> Stream {
        match names {
            [name] if !name.starts_with("-") => Stream::Text(Arg::UNKNOWN.join(*name).followed_by("\n".into())),
            _ => Stream::Unknown,
        }
    }

    pub fn then(self, next: Stream) -> Stream {
        match (self, next) {
            (Stream::Text(first), next) if first.outline().is_empty() => next,
            (first, Stream::Text(next)) if next.outline().is_empty() => first,
            (Stream::Text(first), Stream::Text(next)) if first.outline().len() + next.outline().len() <= MAX_TEXT => {
                Stream::Text(first.followed_by(next.as_arg()))
            }
            (Stream::Paths(mut first), Stream::Paths(next)) => {
                first.extend(next);
                Stream::Paths(first)
            }
            _ => Stream::Unknown,
        }
    }

    /// What is known of it if it may also be left out.
    pub fn perhaps(self) -> Stream {
        if matches!(self, Stream::Paths(_)) || self == Stream::empty() { self } else { Stream::Unknown }
    }
}

impl Input {
    pub fn stream(&self) -> &Stream {
        match self {
            Input::Inherited => &Stream::Unknown,
            Input::Redirected(stream) | Input::Piped(stream) => stream,
        }
    }
}
