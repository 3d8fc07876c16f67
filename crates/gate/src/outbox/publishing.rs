//! Which refused calls are held: those that the user could run as they stand.

use askfirst_effects::{Effect, Part};
use askfirst_policy::{Decided, GitPush, Policy};

use crate::examine::{Examined, unfailing};
use crate::{Call, Decision, Gate, Level, Verdict};

impl Examined {
    /// The decision where it is the user who runs the call. Every refusal stands but that of publishing.
    pub(crate) fn decide_for_user(&self) -> Decided {
        self.decide_under(&Policy { git_push: GitPush::ByUser, ..self.policy() })
    }

    fn first_push(&self) -> Option<usize> {
        self.analysis.parts.iter().position(|part| part.effects.iter().any(|it| matches!(it, Effect::Sends(_))))
    }

    /// Whether something that comes before its push changes this machine, and so perhaps what the push sends.
    pub(super) fn works_before_pushing(&self, decision: &Decision) -> bool {
        let Some(push) = self.first_push().and_then(|index| self.analysis.parts.get(index)) else { return false };
        let start = |span: &Option<std::ops::Range<usize>>| span.as_ref().map(|span| span.start);
        let earlier = decision.parts.iter().filter(|part| start(&part.span) < start(&push.span));
        push.script.is_some() || earlier.into_iter().any(|part| part.level > Level::Read)
    }
}

impl Gate {
    /// Holds a call that was refused only because it publishes. Gives the ticket's id, and the text that is held if that
    /// is not the whole call.
    ///
    /// Of `git commit && git push`, only the push is held. The model goes on to commit, and what the user is then shown
    /// is what goes.
    pub(crate) fn hold(&self, call: &Call, examined: &Examined) -> Option<(String, Option<String>)> {
        let for_user = examined.decide_for_user().decision;
        if for_user.verdict == Verdict::Deny || call.command().is_none() {
            return None;
        }
        let in_own_text = |index: &usize| examined.analysis.parts.get(*index).is_some_and(|it| it.script.is_none());
        match examined.first_push().filter(in_own_text).filter(|_| examined.works_before_pushing(&for_user)) {
            None => Some((self.issue_refused(call, examined)?, None)),
            Some(push) => {
                let (tail, examined) = self.tail(call, examined.analysis.parts.get(push..)?)?;
                Some((self.issue_refused(&tail, &examined)?, tail.command().map(str::to_owned)))
            }
        }
    }

    fn issue_refused(&self, call: &Call, examined: &Examined) -> Option<String> {
        let grant = examined.decide_for_user().grant;
        let pass =
            askfirst_state::Pass::new(self.surface(), examined.workspace.as_deref(), call.clone(), grant).ok()?;
        self.issue_ticket(&self.request_for(&pass, examined, &examined.decide().decision)).ok()
    }

    /// The text of `call` from its push on, as a call of its own, if that does just what `parts` do.
    fn tail(&self, call: &Call, parts: &[Part]) -> Option<(Call, Examined)> {
        let push = parts.first()?;
        let text = call.command()?.get(push.span.as_ref()?.start..)?;
        let entered = push.effects.iter().filter_map(|effect| match effect {
            Effect::Sends(refs) => Some(&refs.directory),
            _ => None,
        });
        let is_same = |(one, other): (&Part, &Part)| {
            one.subject.to_string() == other.subject.to_string() && one.effects == other.effects
        };
        std::iter::once(&call.cwd).chain(entered).find_map(|directory| {
            let mut tail = Call::shell(text, directory);
            tail.session.clone_from(&call.session);
            let examined = unfailing(|| self.examine(&tail)).ok()?;
            let alone = &examined.analysis.parts;
            (alone.len() == parts.len() && alone.iter().zip(parts).all(is_same)).then_some((tail, examined))
        })
    }
}
