//! A request as a person is shown it. The terminal and the desk draw the same view, and all its text is escaped.
//! A secret that is in sight is masked, since a view is also drawn in a browser and in an MCP client.

use std::path::Path;

use serde::Serialize;

pub use super::body::{Body, Kind};
use super::diff;
pub use super::lines::{Line, Side};
use crate::{Answer, Gate, Level, PartDecision, Request, Secrets, Verdict, escaped};

/// Past this many, further reasons are counted. The call itself is always shown whole.
const MAX_REASONS: usize = 5;

/// What to show for a [`Request`].
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct View {
    /// The tool's name.
    pub tool: String,
    /// What the call puts at risk.
    pub level: Level,
    /// The agent or command that asks.
    pub surface: String,
    /// The id of its session.
    pub session: Option<String>,
    /// With `~` for home.
    pub workspace: Option<String>,
    /// Where the call runs, likewise.
    pub directory: String,
    /// The exact arguments.
    pub body: Body,
    /// What a write or an edit does to its file. The arguments that this shows are not in the body.
    pub change: Vec<Line>,
    /// Why it asks, the deciding reason first.
    pub reasons: Vec<String>,
    /// What would be lost.
    pub stakes: Option<String>,
    /// The yeses beyond "once" that are on offer.
    pub offers: Vec<Offer>,
}

/// A yes that outlasts its call.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Offer {
    /// The answer that takes the offer.
    pub answer: Answer,
    /// The rules or globs that it would store.
    pub stores: Vec<String>,
}

impl View {
    /// `gate` says whether the file that a write replaces may be shown.
    pub fn of(request: &Request, gate: &Gate) -> View {
        let path = |path: &Path| shown(&from_home(path, &gate.environment.home));
        let secrets = Secrets::in_sight(&gate.environment.variables, request.workspace.as_deref(), &request.call.cwd);
        let (change, drawn) = diff::of(&request.call, gate, &secrets).unwrap_or_default();
        View {
            tool: shown(&request.call.tool),
            level: request.decision.level,
            surface: shown(&request.surface),
            session: request.call.session.as_deref().map(shown),
            workspace: request.workspace.as_deref().map(path),
            directory: path(&request.call.cwd),
            body: body(request, drawn, &secrets),
            change,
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

/// `path` with `~` for home. It still has to be escaped.
pub fn from_home(path: &Path, home: &Path) -> String {
    match path.strip_prefix(home) {
        Ok(below) => Path::new("~").join(below).to_string_lossy().trim_end_matches('/').to_owned(),
        Err(_) => path.to_string_lossy().into_owned(),
    }
}

fn shown(text: &str) -> String {
    escaped(text).into_owned()
}

/// The arguments that are not `drawn` as a change, and then the command.
fn body(Request { call, decision, .. }: &Request, drawn: &[&str], secrets: &Secrets) -> Body {
    let (mut body, command) = (Body::default(), call.command());
    let is_listed = |name: &str| !drawn.contains(&name) && (name != "command" || command.is_none());
    match call.args.as_object() {
        Some(args) if args.is_empty() => body.push(Kind::Label, "no arguments\n"),
        Some(args) => {
            let listed = args.iter().filter(|(name, _)| is_listed(name));
            listed.for_each(|(name, value)| body.push_argument(name, value, secrets));
        }
        None => body.push_argument("arguments", &call.args, secrets),
    }
    if let Some(command) = command {
        let asking = decision.parts.iter().filter(|part| part.verdict != Verdict::Allow);
        body.push_command(command, asking.filter_map(|part| part.span.clone()).collect(), secrets);
    }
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
