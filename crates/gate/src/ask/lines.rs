//! A diff as lines to draw, with their numbers and the words that changed.

use std::time::Duration;

use serde::Serialize;
use similar::{ChangeTag, TextDiff};

use super::body::{Body, Kind};
use crate::undo::Hunk;

/// Words are compared only where that helps a reader, which also bounds the time that it takes.
const MAX_COMPARED_LINES: usize = 50;
const MAX_COMPARED_BYTES: usize = 1000;
const MAX_COMPARING: Duration = Duration::from_millis(20);

/// One line of a diff.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Line {
    /// Which version holds it.
    pub side: Side,
    /// Its number in the old and in the new file, where that is known.
    pub numbers: [Option<usize>; 2],
    /// Without its sign and its line feed.
    pub text: Body,
}

/// The versions of a file that hold a [`Line`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Side {
    /// It stays.
    Both,
    /// It is removed.
    Old,
    /// It is added.
    New,
    /// It is a heading or a remark.
    Neither,
}

impl Line {
    /// The lines of `hunk`, under its heading. Mask its secrets first.
    pub fn of_hunk(hunk: &Hunk) -> Vec<Line> {
        let mut lines = vec![Line::remark(&hunk.header)];
        let mut next = hunk.starts;
        for (mut line, source) in Line::of_patch(&hunk.lines).into_iter().zip(&hunk.lines) {
            for ((number, next), absent) in line.numbers.iter_mut().zip(&mut next).zip([Side::New, Side::Old]) {
                *number = (line.side != absent).then_some(*next);
                *next += usize::from(number.is_some());
            }
            lines.push(line);
            lines.extend((!source.ends_with('\n')).then(|| Line::remark("\\ no newline at the end")));
        }
        lines
    }

    /// One line for each of `signed`, with no numbers. Carriage returns show unless every line ends in one.
    pub(super) fn of_patch(signed: &[impl AsRef<str>]) -> Vec<Line> {
        let signed = || signed.iter().map(AsRef::as_ref);
        let ending =
            if signed().filter(|it| it.ends_with('\n')).all(|it| it.ends_with("\r\n")) { "\r\n" } else { "\n" };
        let sided: Vec<_> = signed().map(|line| unsigned(line.strip_suffix(ending).unwrap_or(line))).collect();
        let mut lines = Vec::with_capacity(sided.len());
        for run in sided.chunk_by(|(one, _), (next, _)| one == next || (*one, *next) == (Side::Old, Side::New)) {
            let (old, new) = run.split_at(run.partition_point(|(side, _)| *side == Side::Old));
            let pairs = old.iter().zip(new).take(MAX_COMPARED_LINES).map(|((_, old), (_, new))| compared(old, new));
            let (mut olds, mut news): (Vec<_>, Vec<_>) = pairs.map(|pair| pair.map(<(_, _)>::from).unzip()).unzip();
            for (part, marked) in [(old, &mut olds), (new, &mut news)] {
                let mut marked = marked.drain(..);
                let line = |&(side, text)| Line::new(side, marked.next().flatten().unwrap_or_else(|| plain(text)));
                lines.extend(part.iter().map(line));
            }
        }
        lines
    }

    pub(super) fn remark(text: &str) -> Line {
        Line::new(Side::Neither, plain(text))
    }

    fn new(side: Side, text: Body) -> Line {
        Line { side, numbers: [None; 2], text }
    }
}

fn unsigned(line: &str) -> (Side, &str) {
    match line.split_at_checked(1) {
        Some((" ", text)) => (Side::Both, text),
        Some(("-", text)) => (Side::Old, text),
        Some(("+", text)) => (Side::New, text),
        _ => (Side::Neither, line),
    }
}

fn plain(text: &str) -> Body {
    let mut body = Body::default();
    body.push_keeping('\t', Kind::Plain, text);
    body
}

/// Both lines with their differing words marked, if they have enough in common for that to say something.
fn compared(old: &str, new: &str) -> Option<[Body; 2]> {
    let [old, new] = [old, new].map(|line| (line.len() <= MAX_COMPARED_BYTES).then(|| words(line)));
    let (old, new) = old.zip(new)?;
    let diff = TextDiff::configure().timeout(MAX_COMPARING).diff_slices(&old, &new);
    let [mut before, mut after] = <[Body; 2]>::default();
    for change in diff.iter_all_changes() {
        let kind = if change.tag() == ChangeTag::Equal { Kind::Plain } else { Kind::Changed };
        for (body, absent) in [(&mut before, ChangeTag::Insert), (&mut after, ChangeTag::Delete)] {
            if change.tag() != absent {
                body.push_keeping('\t', kind, change.value());
            }
        }
    }
    (diff.ratio() >= 0.5).then_some([before, after])
}

/// Runs of letters and digits, runs of blanks, and each other character alone.
fn words(mut line: &str) -> Vec<&str> {
    let mut words = Vec::new();
    while let Some(first) = line.chars().next() {
        let run = |belongs: fn(char) -> bool| line.len() - line.trim_start_matches(belongs).len();
        let length = run(char::is_alphanumeric).max(run(char::is_whitespace)).max(first.len_utf8());
        let (word, rest) = line.split_at(length);
        words.push(word);
        line = rest;
    }
    words
}
