//! What each effect puts at risk: its level, and the list that it is on.

mod acts;
mod extras;
mod files;

use std::borrow::Cow;

use askfirst_effects::{Effect, GitLoss, Guess, Intent, Level, Part, Place};
pub(crate) use files::{Bulk, likewise};

use crate::Policy;
use crate::policy::ConnectorStanding;

#[derive(Debug, Clone)]
pub(crate) struct Risk<'e> {
    pub(crate) effect: &'e Effect,
    pub(crate) class: Class,
    pub(crate) level: Level,
    /// A phrase that follows the part's text.
    pub(crate) reason: Cow<'static, str>,
    pub(crate) safer: Option<&'static str>,
    /// The risk is only that something is not known.
    from_unknown: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Class {
    /// Its level says it all.
    Plain,
    Escalated,
    EveryTime,
    Refused,
}

/// A class and a level together.
#[derive(Debug, Clone, Copy)]
enum Grade {
    Read,
    Write,
    Destructive,
    Escalated,
    EveryTime,
    Refused,
}

impl<'e> Risk<'e> {
    fn new(effect: &'e Effect, grade: Grade, reason: impl Into<Cow<'static, str>>) -> Self {
        let (class, level) = match grade {
            Grade::Read => (Class::Plain, Level::Read),
            Grade::Write => (Class::Plain, Level::Write),
            Grade::Destructive => (Class::Plain, Level::Destructive),
            Grade::Escalated => (Class::Escalated, Level::Destructive),
            Grade::EveryTime => (Class::EveryTime, Level::Destructive),
            Grade::Refused => (Class::Refused, Level::Destructive),
        };
        Risk { effect, class, level, reason: reason.into(), safer: None, from_unknown: false }
    }

    fn safer(self, safer: &'static str) -> Self {
        Risk { safer: Some(safer), ..self }
    }

    fn because_unknown(self) -> Self {
        Risk { from_unknown: true, ..self }
    }

    fn of(effect: &'e Effect, bulk: Bulk, policy: &Policy<'_>) -> Self {
        let at_level = |level, reason: &'static str| Risk { level, ..Risk::new(effect, Grade::Read, reason) };
        match effect {
            Effect::Act(act) => acts::risk(effect, *act, policy.git_push),
            Effect::File { access, target } => files::risk(effect, *access, target, bulk, policy),
            Effect::Widen(extra) => extras::risk(effect, extra, policy.roots),
            Effect::Request { host, intent } => match intent {
                Intent::Fetch => Risk::new(effect, Grade::Read, format!("reads from {host}")),
                _ if host.is_loopback() => Risk::new(effect, Grade::Write, "sends a request to this machine"),
                Intent::Change => {
                    Risk::new(effect, Grade::Destructive, format!("changes or sends something to {host}"))
                }
                Intent::SendSecret => Risk::new(
                    effect,
                    Grade::Destructive,
                    format!("sends a secret to {host}, which is not known to be its own"),
                ),
                Intent::Delete => Risk::new(effect, Grade::Escalated, format!("deletes something at {host}")),
            },
            Effect::Discard { directory, .. } if directory.place == Place::Scratch => {
                Risk::new(effect, Grade::Write, "changes a repository in scratch")
            }
            Effect::Discard { loss, .. } => discard(effect, loss),
            Effect::Sends(_) => Risk::new(effect, Grade::Read, "changes nothing"),
            Effect::Connector(connector) if policy.standing(connector) == ConnectorStanding::Trusted => {
                at_level(Level::Read, "is a connector tool")
            }
            Effect::Connector(connector) => at_level(connector.level, "is a connector tool"),
            Effect::Registered(level) => at_level(*level, "is a tool of this agent's own"),
            Effect::UnknownTool => Risk::new(effect, Grade::Destructive, "is a tool that the gate does not know"),
            Effect::Unparsed(cause) => Risk::new(effect, Grade::EveryTime, format!("cannot be fully parsed ({cause})"))
                .safer("Check the quoting, or split it into simpler commands.")
                .because_unknown(),
        }
    }
}

/// The risks of `part` that count, the gravest first.
pub(crate) fn risks<'e>(part: &'e Part, bulk: Bulk, policy: &Policy<'_>) -> Vec<Risk<'e>> {
    let mut risks: Vec<Risk<'e>> = part.effects.iter().map(|effect| Risk::of(effect, bulk, policy)).collect();
    if let Some(script) = &part.script {
        risks.retain(|risk| risk.class > Class::Plain && !risk.from_unknown);
        for risk in risks.iter_mut().filter(|_| script.conditional) {
            risk.class = risk.class.min(Class::EveryTime);
        }
    }
    if part.may_not_be_run() {
        let least = if part.guess == Some(Guess::Wrapped) { Class::Plain } else { Class::Escalated };
        risks.retain(|risk| risk.level == Level::Destructive && risk.class >= least && !risk.from_unknown);
        risks.iter_mut().for_each(|risk| risk.class = risk.class.min(Class::EveryTime));
    }
    if part.guess == Some(Guess::ToolArgument) {
        let shows_secret = |risk: &Risk<'_>| matches!(risk.effect, Effect::File { access, target } if target.secret && !access.changes());
        risks.retain(|risk| risk.class >= Class::EveryTime && !risk.from_unknown || shows_secret(risk));
    }
    risks.sort_by_key(|risk| std::cmp::Reverse((risk.class, risk.level)));
    risks
}

fn discard<'e>(effect: &'e Effect, loss: &GitLoss) -> Risk<'e> {
    let (reason, safer) = match loss {
        GitLoss::Resolutions => return Risk::new(effect, Grade::Write, "gives up edits, which are saved first"),
        GitLoss::Commits { .. } => {
            return Risk::new(effect, Grade::Write, "moves a branch, whose reflog keeps its commits");
        }
        GitLoss::IgnoredFiles => return Risk::new(effect, Grade::Write, "removes a work tree that has no changes"),
        GitLoss::Changes { .. } => {
            ("throws away any uncommitted changes", "`git stash` sets changes aside and keeps them.")
        }
        GitLoss::Clean { .. } => {
            ("removes files that git does not track", "`git stash -u` sets them aside; `git clean -n` lists them.")
        }
        GitLoss::Stash(_) => ("throws away stashed work", "Leave the stash, or `git stash pop` it."),
        GitLoss::Ref(_) => {
            ("deletes a branch whether or not it was merged", "`git branch -d` deletes only what was merged.")
        }
        GitLoss::WorkTree(_) => {
            ("removes a work tree with its uncommitted changes", "Without `--force`, only a clean one is removed.")
        }
        GitLoss::History => ("throws away history that git could otherwise recover", "Work in a fresh clone."),
    };
    Risk::new(effect, Grade::Escalated, reason).safer(safer)
}
