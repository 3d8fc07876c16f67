//! What each approved effect earns.

use std::path::PathBuf;

use askfirst_effects::{Access, Act, Effect, Extent, Fact, GitLoss, Level, Part, Place, Subject, Target};

use super::{ApprovedPart, Grant, Hosts, Network, Opening, Reveal, Unguarded, listed, logins};
use crate::risk::Risk;
use crate::{Policy, Reach};

/// A part, with the risks in it that were put to the policy.
pub(crate) struct Judged<'a> {
    pub(crate) part: &'a Part,
    pub(crate) risks: &'a [Risk<'a>],
}

impl Grant {
    pub(crate) fn of(judged: &[Judged<'_>], relies_on_sandbox: bool, policy: &Policy<'_>) -> Grant {
        let parts = || judged.iter().map(|judged| judged.part);
        let mut grant = Grant {
            was_judged: true,
            runs_unread_code: parts().any(Part::runs_unread_code),
            programs: parts().filter_map(Part::program).map(str::to_owned).collect(),
            losses: parts().flat_map(losses).collect(),
            network: if relies_on_sandbox { Network::Closed } else { network(policy) },
            relies_on_sandbox,
            denied: policy.denied_reads().map(|(_, glob)| glob.clone()).collect(),
            relies_on_hiding: policy.sweeps.iter().any(|sweep| sweep.is_hidden),
            ..Grant::default()
        };
        grant.programs.sort_unstable();
        grant.programs.dedup();
        for Judged { part, risks } in judged.iter().filter(|judged| !judged.risks.is_empty()) {
            risks.iter().for_each(|risk| grant.allow(risk.effect, part, policy));
            let level = risks.iter().map(|risk| risk.level).fold(Level::Read, Level::max);
            let mut effects: Vec<&Effect> = risks.iter().map(|risk| risk.effect).collect();
            // Risks come gravest first. This puts the effects back in the order in which they lie in the part.
            effects.sort_by_key(|effect| std::ptr::from_ref(*effect));
            grant.approved.push(ApprovedPart { level, effects: effects.into_iter().cloned().collect() });
        }
        if parts().any(|part| configures_git(part, grant.runs_unread_code, policy)) {
            grant.git_config = Unguarded::All;
        }
        if !grant.runs_unread_code && only_moves_through_history(judged) {
            grant.settings.add(policy.roots.workspace.map(PathBuf::from));
        }
        // A script that stops its own server does no more than a typed `kill`, which is a write.
        grant.signals |= parts().any(|part| part.effects.contains(&Effect::Act(Act::Signal)));
        grant.reads_state |= !grant.runs_unread_code && grant.programs.iter().any(|name| name == "askfirst");
        let (due, withheld) = logins::due_and_withheld(judged, policy);
        grant.logins.extend(due);
        grant.allow_by_saved_rules(policy);
        grant.listed = listed::paths(parts(), policy);
        grant.withheld = withheld.into_iter().filter(|login| !grant.logins.contains(login)).collect();
        grant.hosts = Hosts::of(&grant, judged, policy);
        grant
    }

    /// For a command that nobody judged, such as one that the user typed into a host.
    pub fn unjudged(policy: &Policy<'_>) -> Grant {
        let approved = vec![ApprovedPart { level: Level::Write, effects: vec![Effect::Act(Act::RunUnknown)] }];
        let mut grant = Grant { approved, runs_unread_code: true, network: network(policy), ..Grant::default() };
        grant.allow_by_saved_rules(policy);
        grant.hosts = Hosts::of(&grant, &[], policy);
        grant.listed = listed::paths([].into_iter(), policy);
        grant.denied.extend(policy.denied_reads().map(|(_, glob)| glob.clone()));
        grant
    }

    fn allow(&mut self, effect: &Effect, part: &Part, policy: &Policy<'_>) {
        match effect {
            Effect::File { access, target } => self.allow_file(*access, target, part),
            Effect::Discard { directory, loss: GitLoss::WorkTree(_) | GitLoss::IgnoredFiles } => {
                self.writable.extend(directory.exact().map(|path| Opening::Entry(path.to_owned())));
            }
            Effect::Discard { loss: GitLoss::Commits { .. }, .. } => {}
            Effect::Discard { directory, .. } => {
                self.writes_anywhere |= is_anywhere(directory);
                self.writable.extend(directory.exact().map(|path| Opening::WorkTree(path.to_owned())));
            }
            Effect::Act(act) => self.allow_act(*act, part),
            Effect::Widen(extra) => self.allow_extra(extra, policy),
            Effect::Unparsed(_) => self.writes_anywhere = true,
            Effect::Sends(_) => {}
            Effect::Request { .. } | Effect::Connector(_) | Effect::Registered(_) | Effect::UnknownTool => {}
        }
    }

    fn allow_act(&mut self, act: Act, part: &Part) {
        use Act::*;
        match act {
            RevealSecret | RevealRemoteSecret => self.shown.requests.push(part.span.clone().unwrap_or_default()),
            InstallLocally => self.installs = true,
            Signal | KillByName => self.signals = true,
            ChangeSystem | ControlService | InstallGlobally => {
                (self.administers, self.signals, self.writes_anywhere) = (true, true, true);
            }
            OpenShell | RunUnguardedAgent | RunUnnamed | RunUnseenCode => self.writes_anywhere = true,
            Schedule => {
                (self.git_hooks, self.git_config, self.writes_anywhere) = (Unguarded::All, Unguarded::All, true)
            }
            ChangeGate => (self.settings, self.reads_state, self.writes_anywhere) = (Unguarded::All, true, true),

            // These stay within what every command may do, or need only their program's login.
            Inspect | Query | Build | RecordHistory | ShiftWork | ChangeLocalState | RunUnknown | MaybeRefused => {}
            ChangeRemote | DropData | DeleteResource | MergePullRequest | DeployToProduction | Push => {}
            DropRemoteData | DeleteRemoteResource | LeasedPush | UnclearPush | Publish | Described(_) => {}
            SpawnWithoutEnd | SweepIfEmpty => {}
            // These never run.
            WipeDevice | ForkBomb | PowerOff | KillEverything | GainPrivilege | GrantPrivilege | ChangeAccounts
            | ForcePush | ReleaseHeld => {}
        }
    }

    fn allow_file(&mut self, access: Access, target: &Target, part: &Part) {
        let takes_contents = access.changes_contents() && target.exact().is_some();
        // Naming a key beside unread code, as in `test -f KEY; make`, must not lend it to that code.
        let is_shown = target.secret && matches!(access, Access::Show | Access::ShowTree);
        self.shown.files.extend(paths(target).filter(|_| is_shown));
        if !self.runs_unread_code || access.changes() || is_shown {
            let is_tree = takes_contents || access == Access::ShowTree && target.secret;
            self.revealed.extend(paths(target).map(if is_tree { Reveal::Tree } else { Reveal::Itself }));
        }
        if !access.changes() {
            return;
        }
        self.writes_anywhere |= is_anywhere(target);
        self.writable.extend(opening(access, target, part));
        self.unguard(target, target.place >= Place::RunsLater || takes_contents);
    }

    pub(super) fn unguard(&mut self, target: &Target, may_hold_gits_own: bool) {
        if target.place == Place::Gate {
            self.settings.add(paths(target));
        }
        if may_hold_gits_own {
            self.git_hooks.add(paths(target));
            self.git_config.add(paths(target));
        }
    }
}

fn network(policy: &Policy<'_>) -> Network {
    if policy.reach == Reach::Local { Network::Closed } else { Network::Open }
}

fn is_anywhere(target: &Target) -> bool {
    target.extent == Extent::Unknown && target.place != Place::Foreign
}

/// With symlinks resolved, and as it was named.
fn paths(target: &Target) -> impl Iterator<Item = PathBuf> {
    target.bound().into_iter().flat_map(|bound| [Some(bound), target.alias.clone()]).flatten()
}

fn opening(access: Access, target: &Target, part: &Part) -> Option<Opening> {
    let kind = match access {
        _ if target.extent != Extent::Exact => Opening::Contents,
        Access::Remove | Access::RemoveTree | Access::MoveAway => Opening::Entry,
        // A redirect, which is no command, writes into the file.
        Access::Overwrite if matches!(part.subject, Subject::Command(_)) => Opening::Replacement,
        _ => Opening::Contents,
    };
    match target.place {
        Place::Scratch | Place::Workspace | Place::Outside | Place::RunsLater | Place::Gate => target.bound().map(kind),
        Place::Stream | Place::Foreign | Place::Vital | Place::Accounts | Place::Device => None,
    }
}

/// Text that cannot be read may overwrite anything. What is unknown in a script does not count.
fn losses(part: &Part) -> impl Iterator<Item = Effect> {
    let in_script = part.script.is_some();
    part.effects.iter().filter_map(move |effect| match effect {
        Effect::File { target, .. } if in_script && target.extent == Extent::Unknown => None,
        Effect::File { access, .. } => access.changes().then(|| effect.clone()),
        Effect::Discard { .. } | Effect::Act(Act::ShiftWork) => Some(effect.clone()),
        _ if effect.could_be_anything() && !in_script => {
            let (path, extent, place) = (PathBuf::new(), Extent::Unknown, Place::Outside);
            let target = Target { path, alias: None, extent, place, secret: false };
            Some(Effect::File { access: Access::Overwrite, target })
        }
        _ => None,
    })
}

/// The gate has read git's own arguments. Beside code that it has not read, only the subcommands that need to may.
fn configures_git(part: &Part, is_beside_code: bool, policy: &Policy<'_>) -> bool {
    let configuring = part.program().map(|name| policy.programs.fact(name, Fact::Configures)).unwrap_or_default();
    !configuring.is_empty()
        && part.effects.iter().any(|effect| *effect != Effect::Act(Act::Inspect))
        && (!is_beside_code || configuring.contains(&part.subcommand().unwrap_or("$")))
}

/// A project may track its hosts' settings. A checkout, merge or stash that could not replace them would stop halfway.
fn only_moves_through_history(judged: &[Judged<'_>]) -> bool {
    let is_history =
        |effect: &Effect| matches!(effect, Effect::Act(Act::RecordHistory | Act::ShiftWork) | Effect::Discard { .. });
    let mut changing = judged.iter().filter(|it| it.risks.iter().any(|risk| risk.level > Level::Read)).peekable();
    changing.peek().is_some() && changing.all(|it| it.part.effects.iter().any(is_history))
}
