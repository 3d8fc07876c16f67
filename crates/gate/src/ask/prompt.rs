//! The words of the terminal prompt, and what a typed line means.

use super::view::{Body, Kind, Line, Offer, Side, View};
use crate::{Answer, Level};

pub(super) const ESCAPE: u8 = 0x1b;
pub(super) const CTRL_C: u8 = 0x03;

const BOLD: &str = "1";
const DIM: &str = "2";
const UNDERLINED: &str = "4";
const REVERSED: &str = "7";
const RED: &str = "31";
const GREEN: &str = "32";
const BOLD_RED: &str = "1;31";
const BOLD_YELLOW: &str = "1;33";

pub(super) struct Prompt<'a> {
    pub(super) view: &'a View,
    pub(super) coloured: bool,
}

impl View {
    /// As the terminal draws it, in colour and with no question, then `more` lines.
    pub fn text(&self, more: &[String]) -> String {
        Prompt { view: self, coloured: true }.account(more)
    }
}

impl Prompt<'_> {
    /// Everything above the question.
    pub(super) fn description(&self) -> String {
        let mut answers: Vec<_> = self.view.offers.iter().map(|offer| self.offer(offer)).collect();
        answers.push(self.paint(DIM, "n WORDS  no, and tell the model why"));
        self.account(&answers)
    }

    /// The call and what is known about it, then `more` lines.
    pub(super) fn account(&self, more: &[String]) -> String {
        let view = self.view;
        let colour = if view.level == Level::Destructive { BOLD_RED } else { BOLD_YELLOW };
        let heading = self.paint(colour, &format!("⚠ {}  -  {}", view.tool, view.level));
        let mut lines = self.body();
        lines.push(self.paint(DIM, &format!("in {}", view.directory)));
        lines.extend(view.reasons.iter().cloned());
        lines.extend(view.stakes.iter().map(|stakes| self.paint(BOLD, stakes)));
        lines.extend_from_slice(more);
        format!("\n{heading}\n  {}\n", lines.join("\n  "))
    }

    pub(super) fn question(&self) -> String {
        format!("  {}  [y/N] ", self.paint(BOLD, "Approve this call?"))
    }

    /// Only a whole line that names a yes on offer is one.
    pub(super) fn answer(&self, typed: &[u8]) -> Answer {
        let Some(line) = typed.strip_suffix(b"\n") else { return Answer::No(String::new()) };
        let line = String::from_utf8_lossy(line);
        let line = line.trim();
        let (first, rest) = line.split_once([' ', ',', ':']).unwrap_or((line, ""));
        let answer = match (first.to_lowercase().as_str(), rest.trim()) {
            ("y" | "yes", "") => Answer::Once,
            ("s" | "session", "") => Answer::Session,
            ("a" | "always", "") => Answer::Always,
            ("d" | "disposable", "") => Answer::Disposable,
            ("n" | "no", words) => Answer::No(words.to_owned()),
            _ => Answer::No(line.to_owned()),
        };
        if self.view.accepts(&answer) { answer } else { Answer::No(String::new()) }
    }

    /// Several lines get a bar down their side, so that none of them can pose as a line of the prompt.
    fn body(&self) -> Vec<String> {
        let mut text = self.pieces(&self.view.body, "");
        for Line { side, text: pieces, .. } in &self.view.change {
            let (style, sign) = match side {
                Side::Both => ("", " "),
                Side::New => (GREEN, "+"),
                Side::Old => (RED, "-"),
                Side::Neither => (DIM, ""),
            };
            text.extend([&self.paint(style, sign), &self.pieces(pieces, style), "\n"]);
        }
        let bar = if text.lines().nth(1).is_some() { self.paint(DIM, "│ ") } else { String::new() };
        text.lines().map(|line| format!("{bar}{line}")).collect()
    }

    fn pieces(&self, body: &Body, plain: &str) -> String {
        let piece = |(kind, text): &(Kind, String)| {
            let style = match kind {
                Kind::Plain => plain,
                Kind::Risky => BOLD_RED,
                Kind::Changed => &format!("{plain};{UNDERLINED}"),
                Kind::Escape => REVERSED,
                Kind::Label => DIM,
            };
            text.split('\n').map(|line| self.paint(style, line)).collect::<Vec<_>>().join("\n")
        };
        body.0.iter().map(piece).collect()
    }

    fn offer(&self, offer: &Offer) -> String {
        let meaning = match offer.answer {
            Answer::Session => "s        yes, and for this session allow:",
            Answer::Disposable => "d        yes, and from now on count as scratch:",
            _ => "a        yes, and always allow:",
        };
        format!("{} {}", self.paint(DIM, meaning), offer.stores.join(", "))
    }

    fn paint(&self, style: &str, text: &str) -> String {
        if self.coloured && !style.is_empty() && !text.is_empty() {
            format!("\x1b[{style}m{text}\x1b[0m")
        } else {
            text.to_owned()
        }
    }
}
