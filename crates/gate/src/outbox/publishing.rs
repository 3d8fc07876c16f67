//! Which refused calls are held: those that the user could run as they stand.

use std::ops::Range;
use std::path::Path;

use askfirst_effects::{Act, Effect, Part};
use askfirst_policy::{Decided, GitPush, Policy};
use askfirst_state::Pass;

use super::push;
use crate::examine::{Examined, unfailing};
use crate::{Call, Decision, Gate, Level, PartDecision, Refusal, Verdict};

const NOT_HELD: &str = "Then make the refused command a call of its own, which will be held for the user.";

pub(super) fn publishes(effect: &Effect) -> bool {
    matches!(effect, Effect::Act(Act::Push | Act::LeasedPush | Act::UnclearPush | Act::Publish))
}

impl Examined {
    /// The decision where it is the user who runs the call. Every refusal stands but that of publishing.
    pub(crate) fn decide_for_user(&self) -> Decided {
        self.decide_under(&Policy { git_push: GitPush::ByUser, ..self.policy() })
    }

    /// The parts before the first that publishes, and those from there on.
    fn around_publishing(&self) -> (&[Part], &[Part]) {
        let parts = &self.analysis.parts;
        parts.split_at(parts.iter().position(|part| part.effects.iter().any(publishes)).unwrap_or(parts.len()))
    }

    /// Whether something that comes before it publishes changes this machine, and so perhaps what is published.
    pub(super) fn works_before_publishing(&self, decision: &Decision) -> bool {
        let (_, [first, ..]) = self.around_publishing() else { return false };
        let start = |span: &Option<Range<usize>>| span.as_ref().map(|span| span.start);
        first.script.is_some() || changing(decision).any(|part| start(&part.span) < start(&first.span))
    }
}

impl Gate {
    /// Holds a call that was refused only because it publishes, and says so in its `refusal`.
    ///
    /// Of `git commit && git push | tail`, only the push is held. The model goes on to commit, and what the user is then
    /// shown is what goes.
    pub(crate) fn hold(&self, call: &Call, examined: &Examined, refusal: Refusal) -> Refusal {
        let for_user = examined.decide_for_user().decision;
        let Some(text) = call.command().filter(|_| for_user.verdict != Verdict::Deny) else { return refusal };
        let is_in_own_text = examined.around_publishing().1.first().is_some_and(|part| part.script.is_none());
        let is_after_work = is_in_own_text && examined.works_before_publishing(&for_user);
        let starts = if is_after_work { push_alone(text, call, examined) } else { vec![(0, &*call.cwd)] };
        let parts = if is_after_work { examined.around_publishing().1 } else { &examined.analysis.parts };
        let alone = |span: Range<usize>, directory: &Path| {
            let mut excerpt = call.clone();
            (excerpt.args, excerpt.cwd) = (Call::shell(text.get(span)?, directory).args, directory.to_owned());
            let examined = unfailing(|| self.examine(&excerpt)).ok()?;
            begin(&examined.analysis.parts, parts).then_some((excerpt, examined))
        };
        let held = starts.into_iter().find_map(|(start, directory)| {
            // A push that stands inside an `if` or a loop leaves text behind it that does not parse.
            let to_the_end = alone(start..text.len(), directory)?;
            let trimmed = end_of_work(text, &for_user).and_then(|end| alone(start..end, directory));
            let (excerpt, examined) = trimmed.unwrap_or(to_the_end);
            Some((self.issue_refused(&excerpt, &examined)?, excerpt.command()?.to_owned()))
        });
        match held {
            Some((id, held)) => Refusal { id: Some(id), held_part: (held != text).then_some(held), ..refusal },
            None => Refusal { remedy: is_after_work.then(|| NOT_HELD.into()), ..refusal },
        }
    }

    fn issue_refused(&self, call: &Call, examined: &Examined) -> Option<String> {
        let grant = examined.decide_for_user().grant;
        let pass = Pass::new(self.surface(), examined.workspace.as_deref(), call.clone(), grant).ok()?;
        self.issue_ticket(&self.request_for(&pass, examined, &examined.decide().decision)).ok()
    }
}

fn changing(decision: &Decision) -> impl Iterator<Item = &PartDecision> {
    decision.parts.iter().filter(|part| part.level > Level::Read)
}

/// Where the text of a push begins, with each directory in which it might do the same by itself. Nothing shows in which
/// directory another publisher runs, nor which branch a checkout will have reached.
fn push_alone<'a>(text: &str, call: &'a Call, examined: &'a Examined) -> Vec<(usize, &'a Path)> {
    let (earlier, [push, ..]) = examined.around_publishing() else { return Vec::new() };
    let is_switch = |word: &str| matches!(word, "checkout" | "switch");
    let switches = earlier.iter().any(|part| part.subject.to_string().split(' ').any(is_switch));
    let refs = push::pushes(&push.effects).find(|refs| !(switches && push::goes_by_head(refs)));
    let is_fallback = |start: &usize| text.get(..*start).is_none_or(|before| before.trim_end().ends_with("||"));
    let start = push.span.as_ref().map(|span| span.start).filter(|start| !is_fallback(start));
    refs.zip(start).map(|(refs, start)| vec![(start, &*call.cwd), (start, &refs.directory)]).unwrap_or_default()
}

/// What follows only shows or filters output, and would hide a failure. Input that is given later must stay.
fn end_of_work(text: &str, decision: &Decision) -> Option<usize> {
    let end =
        changing(decision).map(|part| Some(part.span.as_ref()?.end)).collect::<Option<Vec<_>>>()?.into_iter().max()?;
    let (work, rest) = text.split_at_checked(end)?;
    (!rest.contains(['<', '\n'])).then(|| work.trim_end_matches("2>&1").trim_end().len())
}

/// Whether `first` do just what `all` begin with.
fn begin(first: &[Part], all: &[Part]) -> bool {
    let is_same = |(one, other): (&Part, &Part)| {
        one.subject.to_string() == other.subject.to_string() && one.effects == other.effects
    };
    first.len() <= all.len() && first.iter().zip(all).all(is_same)
}
