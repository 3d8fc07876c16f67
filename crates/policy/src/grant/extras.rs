//! What `askfirst with`, and the user's saved `access:` rules, add to a grant.

use std::path::PathBuf;

use askfirst_effects::{Extra, PathUse, Place};

use super::{Grant, Opening, Reveal, logins};
use crate::{Layer, Policy, Rule, Verdict};

impl Grant {
    pub(super) fn allow_extra(&mut self, extra: &Extra, policy: &Policy<'_>) {
        match extra {
            Extra::Path(used, target) => {
                let Some(path) = target.exact().map(PathBuf::from) else { return };
                if *used == PathUse::Write {
                    self.unguard(target, target.place >= Place::RunsLater);
                }
                self.open(*used, path, Opening::Replacement);
            }
            Extra::Login(program) => self.logins.extend(logins::of_program(program, policy)),
            // `Hosts` finds it among the approved effects.
            Extra::Host(_) => {}
            Extra::Unconfined => self.unconfined = true,
        }
    }

    /// A saved rule opens the sandbox for every command. One of a session answers only for calls that ask again.
    pub(super) fn allow_by_saved_rules(&mut self, policy: &Policy<'_>) {
        let saved = policy.rules.iter().filter(|it| it.verdict == Verdict::Allow && it.layer != Layer::Session);
        for rule in saved {
            let Rule::Access(access) = &rule.rule else { continue };
            match access.here(policy.roots) {
                Some(Extra::Path(used, path)) => self.open(used, path, Opening::Existing),
                Some(Extra::Login(program)) => self.logins.extend(logins::of_program(&program, policy)),
                Some(Extra::Host(_) | Extra::Unconfined) | None => {}
            }
        }
    }

    fn open(&mut self, used: PathUse, path: PathBuf, opening: fn(PathBuf) -> Opening) {
        match used {
            PathUse::Write => self.writable.push(opening(path.clone())),
            PathUse::Socket => self.sockets.push(path.clone()),
            PathUse::Read => {}
        }
        // What is hidden can be neither written nor connected to. Only a read reaches the credentials further down.
        self.revealed.push(if used == PathUse::Read { Reveal::Tree(path) } else { Reveal::Itself(path) });
    }
}
