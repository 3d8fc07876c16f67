//! What earlier parts of a call leave behind that decides about later ones: sourced secrets and downloaded files.

use std::collections::HashSet;

use super::Reader;
use super::state::State;
use crate::{Access, Act, Arg, Effect, Intent, Place, Target};

#[derive(Default)]
pub(super) struct Traces {
    /// The latest secret file whose values went into the shell's variables.
    sourced_secret: Option<Target>,
    downloads: HashSet<String>,
}

impl Reader<'_> {
    fn effects_from(&self, first_part: usize) -> impl Iterator<Item = &Effect> {
        self.parts.get(first_part..).unwrap_or_default().iter().flat_map(|part| &part.effects)
    }

    /// What the parts from `first_part` on print goes where nobody sees it, so the project's files are only loaded.
    pub(super) fn count_as_loaded(&mut self, first_part: usize) {
        for effect in self.parts.iter_mut().skip(first_part).flat_map(|part| &mut part.effects) {
            if let Effect::File { access: access @ Access::Show, target } = effect
                && target.place == Place::Workspace
            {
                *access = Access::Load;
            }
        }
    }

    /// Whether the parts from `first_part` on do nothing but print files.
    pub(super) fn only_prints(&self, first_part: usize) -> bool {
        self.effects_from(first_part)
            .all(|effect| matches!(effect, Effect::Act(Act::Inspect) | Effect::File { access: Access::Show, .. }))
    }

    /// The files that the parts from `first_part` on have loaded are now in the shell's variables.
    pub(super) fn note_sourced(&mut self, first_part: usize) {
        let secret = self.effects_from(first_part).find_map(|effect| match effect {
            Effect::File { access: Access::Load, target } if target.secret => Some(target.clone()),
            _ => None,
        });
        self.traces.sourced_secret = secret.or(self.traces.sourced_secret.take());
    }

    // e.g. destructive: . ./.env && env | grep TOKEN
    // e.g. destructive: export $(cat .env | xargs); printenv
    // e.g. write: source .env; env make
    // e.g. read: env | sort
    pub(super) fn show_environment(&mut self, part: usize) {
        if let Some(target) = self.traces.sourced_secret.clone() {
            self.add_effect(part, Effect::File { access: Access::Show, target });
        }
    }

    /// If the parts from `first_part` on fetch from another machine, the files that they write are downloads.
    pub(super) fn note_downloads(&mut self, first_part: usize) {
        let fetches =
            |effect: &Effect| matches!(effect, Effect::Request { host, intent: Intent::Fetch } if !host.is_loopback());
        if !self.effects_from(first_part).any(fetches) {
            return;
        }
        let written = self.effects_from(first_part).filter_map(|effect| match effect {
            Effect::File { access, target } if access.changes() => Some(target.path.to_string_lossy().into_owned()),
            _ => None,
        });
        self.traces.downloads.extend(written.collect::<Vec<_>>());
    }

    pub(super) fn is_download(&self, path: Arg<'_>, state: &State) -> bool {
        !self.traces.downloads.is_empty()
            && self.resolved(path, true, state).iter().any(|file| self.traces.downloads.contains(file))
    }
}
