//! A request as a person is shown it. The terminal and the desk draw the same view, and all its text is escaped.
//! A secret that is in sight is masked, since a view is also drawn in a browser and in an MCP client.

use std::ops::Range;
use std::path::Path;

use serde::Serialize;
use serde_json::Value as Json;

use super::diff;
use crate::{Answer, Gate, Level, PartDecision, Request, Secrets, Verdict, escaped};

/// Past this many, further reasons are counted. The call itself is always shown whole.
const MAX_REASONS: usize = 5;

/// What to show for a [`Request`].
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct View {
    /// The tool's name.
    pub tool: String,
    /// What the call puts at risk.
    pub level: Level,
    /// The agent or command that asks.
    pub surface: String,
    /// With `~` for home.
    pub workspace: Option<String>,
    /// Where the call runs, likewise.
    pub directory: String,
    /// The exact arguments.
    pub body: Body,
    /// Why it asks, the deciding reason first.
    pub reasons: Vec<String>,
    /// What would be lost.
    pub stakes: Option<String>,
    /// The yeses beyond "once" that are on offer.
    pub offers: Vec<Offer>,
}

/// A yes that outlasts its call.
#[derive(Debug, Clone, Serialize)]
pub struct Offer {
    /// The answer that takes the offer.
    pub answer: Answer,
    /// The rules or globs that it would store.
    pub stores: Vec<String>,
}

/// Lines of text, in pieces of one kind each. The line feed is the only control character left in them.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Body(pub Vec<(Kind, String)>);

/// How a piece of a [`Body`] is drawn.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    /// The call's own text.
    Plain,
    /// The part of a command that needs approval.
    Risky,
    /// A line that an edit adds.
    Added,
    /// A line that it removes.
    Removed,
    /// Our own words, such as an argument's name.
    Label,
}

impl View {
    /// `gate` says whether the file that a write replaces may be shown.
    pub fn of(request: &Request, gate: &Gate) -> View {
        let path = |path: &Path| match path.strip_prefix(&gate.environment.home) {
            Ok(below) => shown(Path::new("~").join(below).to_string_lossy().trim_end_matches('/')),
            Err(_) => shown(&path.to_string_lossy()),
        };
        let secrets = Secrets::in_sight(&gate.environment.variables, request.workspace.as_deref(), &request.call.cwd);
        let mut body = body(request, gate);
        body.0.iter_mut().for_each(|(_, piece)| *piece = secrets.mask(piece).into_owned());
        View {
            tool: shown(&request.call.tool),
            level: request.decision.level,
            surface: shown(&request.surface),
            workspace: request.workspace.as_deref().map(path),
            directory: path(&request.call.cwd),
            body,
            reasons: reasons(request, &secrets).into_iter().chain(request.terms().as_deref().map(shown)).collect(),
            stakes: request.stakes.sentence(),
            offers: offers(request),
        }
    }

    /// Whether a person who sees this view can give `answer`.
    pub fn accepts(&self, answer: &Answer) -> bool {
        matches!(answer, Answer::Once | Answer::No(_)) || self.offers.iter().any(|offer| offer.answer == *answer)
    }
}

impl Body {
    pub(super) fn push(&mut self, kind: Kind, text: &str) {
        let text = text.split('\n').map(escaped).collect::<Vec<_>>().join("\n");
        match self.0.last_mut() {
            Some((last, piece)) if *last == kind => piece.push_str(&text),
            _ if text.is_empty() => {}
            _ => self.0.push((kind, text)),
        }
    }

    pub(super) fn push_line(&mut self, kind: Kind, text: &str) {
        self.push(kind, text);
        self.push(kind, "\n");
    }

    /// One line for each, so that a value cannot pose as another argument.
    fn push_argument(&mut self, name: &str, value: &Json) {
        self.push(Kind::Label, &format!("{}: ", escaped(name)));
        match value.as_str() {
            Some(text) if text.contains('\n') => {
                text.split('\n').for_each(|line| self.push(Kind::Plain, &format!("\n    {line}")));
                self.push_line(Kind::Plain, "");
            }
            Some(text) => self.push_line(Kind::Plain, text),
            None => self.push_line(Kind::Plain, &value.to_string()),
        }
    }

    fn push_command(&mut self, command: &str, mut risky: Vec<Range<usize>>) {
        risky.sort_by_key(|span| span.start);
        let mut done = 0;
        for span in risky {
            let start = span.start.max(done);
            if let (Some(before), Some(part)) = (command.get(done..start), command.get(start..span.end)) {
                self.push(Kind::Plain, before);
                self.push(Kind::Risky, part);
                done = span.end;
            }
        }
        self.push_line(Kind::Plain, command.get(done..).unwrap_or_default());
    }
}

fn shown(text: &str) -> String {
    escaped(text).into_owned()
}

fn body(Request { call, decision, .. }: &Request, gate: &Gate) -> Body {
    let mut main = Body::default();
    let drawn = match call.command() {
        Some(command) => {
            let asking = decision.parts.iter().filter(|part| part.verdict != Verdict::Allow);
            main.push_command(command, asking.filter_map(|part| part.span.clone()).collect());
            &["command"]
        }
        None => diff::draw(&mut main, call, gate),
    };
    let mut body = Body::default();
    match call.args.as_object() {
        Some(args) if args.is_empty() => body.push_line(Kind::Label, "no arguments"),
        Some(args) => args
            .iter()
            .filter(|(name, _)| !drawn.contains(&name.as_str()))
            .for_each(|(name, value)| body.push_argument(name, value)),
        None => body.push_argument("arguments", &call.args),
    }
    body.0.append(&mut main.0);
    body
}

/// The reason that decided, and then that of each other part which needs approval.
fn reasons(Request { decision, .. }: &Request, secrets: &Secrets) -> Vec<String> {
    // A sentence quotes only the start of its part, and so could hold half of a value.
    let sentence = |part: &PartDecision| {
        let mut part = part.clone();
        part.text = secrets.mask(&part.text).into_owned();
        shown(&secrets.mask(&part.sentence()))
    };
    let asking = decision.parts.iter().filter(|part| part.verdict != Verdict::Allow);
    let quoted = decision.deciding_part().filter(|part| part.sentence() == decision.reason);
    let mut reasons = vec![quoted.map_or_else(|| shown(&secrets.mask(&decision.reason)), sentence)];
    let mut unlisted = 0;
    for part in asking {
        let reason = sentence(part);
        if !reasons.contains(&reason) {
            if reasons.len() < MAX_REASONS { reasons.push(reason) } else { unlisted += 1 }
        }
    }
    reasons.extend((unlisted > 0).then(|| format!("And {unlisted} more")));
    reasons
}

fn offers(request: &Request) -> Vec<Offer> {
    let for_session = if request.call.session.is_some() { request.grants.as_slice() } else { &[] };
    [(Answer::Session, for_session), (Answer::Always, &request.grants), (Answer::Disposable, &request.disposable)]
        .into_iter()
        .filter(|(_, stores)| !stores.is_empty())
        .map(|(answer, stores)| Offer { answer, stores: stores.iter().map(|rule| shown(rule)).collect() })
        .collect()
}
