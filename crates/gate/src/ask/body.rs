//! Text that is safe to draw, in pieces of one kind each.

use std::ops::Range;

use askfirst_state::is_hazardous;
use serde::Serialize;
use serde_json::Value as Json;

use crate::{Secrets, escaped};

/// The only control characters left in it are the line feed, and the tab in a file's text.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct Body(pub Vec<(Kind, String)>);

/// How a piece of a [`Body`] is drawn.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    /// The call's own text.
    Plain,
    /// The part of a command that needs approval.
    Risky,
    /// The words in which a line differs from its other version.
    Changed,
    /// Stands for a character that cannot be shown. It is drawn unlike the same letters in the text.
    Escape,
    /// Our own words, such as an argument's name.
    Label,
}

impl Body {
    pub(super) fn push(&mut self, kind: Kind, text: &str) {
        self.push_keeping('\n', kind, text);
    }

    /// Escapes every hazardous character but `kept`.
    pub(super) fn push_keeping(&mut self, kept: char, kind: Kind, text: &str) {
        let is_escaped = |character| character != kept && is_hazardous(character);
        for run in text.split_inclusive(is_escaped) {
            let (safe, hazard) = run.split_at(run.strip_suffix(is_escaped).unwrap_or(run).len());
            self.append(kind, safe);
            self.append(Kind::Escape, &escaped(hazard));
        }
    }

    fn append(&mut self, kind: Kind, text: &str) {
        match self.0.last_mut() {
            Some((last, piece)) if *last == kind => piece.push_str(text),
            _ if text.is_empty() => {}
            _ => self.0.push((kind, text.to_owned())),
        }
    }

    /// One line for each, so that a value cannot pose as another argument.
    pub(super) fn push_argument(&mut self, name: &str, value: &Json, secrets: &Secrets) {
        self.push(Kind::Label, &format!("{}: ", escaped(&secrets.mask(name))));
        let text = match value.as_str().map(|text| secrets.mask(text)) {
            Some(text) if text.contains('\n') => text.split('\n').flat_map(|line| ["\n    ", line]).collect(),
            Some(text) if !needs_quotes(&text) => text.into_owned(),
            _ => secrets.mask(&value.to_string()).into_owned(),
        };
        self.push(Kind::Plain, &(text + "\n"));
    }

    pub(super) fn push_command(&mut self, command: &str, mut risky: Vec<Range<usize>>, secrets: &Secrets) {
        risky.sort_by_key(|span| span.start);
        let mut done = 0;
        for span in risky {
            let start = span.start.max(done);
            if let (Some(before), Some(part)) = (command.get(done..start), command.get(start..span.end)) {
                self.push(Kind::Plain, &secrets.mask(before));
                self.push(Kind::Risky, &secrets.mask(part));
                done = span.end;
            }
        }
        self.push(Kind::Plain, &secrets.mask(command.get(done..).unwrap_or_default()));
        self.push(Kind::Plain, "\n");
    }
}

/// Whether `text`, written bare, would pass for a number or another value of JSON's, or hide where it ends.
fn needs_quotes(text: &str) -> bool {
    text.is_empty() || text.trim() != text || serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok()
}
