//! What earlier parts of a call leave behind that decides about later ones: sourced secrets and downloaded files.

use std::collections::HashSet;

use super::state::State;
use super::{Reader, Stream};
use crate::{Access, Act, Arg, Effect, Intent, Part, Place, Subject, Target};

#[derive(Default)]
pub(super) struct Traces {
    /// The latest secret file whose values went into the shell's variables.
    pub(super) sourced_secret: Option<Target>,
    /// Some command has had its output sent to another descriptor, which may lead past a redirect around it.
    pub(super) diverts_output: bool,
    /// What the latest `<(…)` prints.
    pub(super) substituted: Option<Stream>,
    /// A file whose path is not known has been written, so any script may now say anything.
    pub(super) saved_blindly: bool,
    downloads: HashSet<String>,
    /// The latest file that a program such as `dotenv` has loaded for another.
    pub(super) dotenv_file: Option<crate::Value>,
    pub(super) emptiness: super::emptiness::Emptiness,
}

impl Reader<'_> {
    pub(super) fn effects_from(&self, first_part: usize) -> impl Iterator<Item = &Effect> {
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

    /// A plain filter from one of the project's secret files into another shows nothing.
    // e.g. write: grep -v OLD .env > .env.tmp && mv .env.tmp .env
    // e.g. destructive: cat .env > .env.example
    // e.g. destructive: (cat .env >&2) > .env.tmp
    // e.g. destructive: jq -R debug .env > .env.tmp
    // e.g. destructive: ln -s README.md .env.tmp; cat .env > .env.tmp
    pub(super) fn note_filter_into(&mut self, path: Arg<'_>, first_part: usize, state: &State) {
        let Some([Part { subject: Subject::Command(command), effects, .. }]) = self.parts.get(first_part..) else {
            return;
        };
        let only_prints =
            |effect: &Effect| matches!(effect, Effect::Act(Act::Inspect) | Effect::File { access: Access::Show, .. });
        let is_secret = |target: &Target| target.secret && target.alias.is_none() && target.place == Place::Workspace;
        if command.words.first().is_some_and(|name| name.as_arg().is("cat|grep|head|sed|tail"))
            && effects.iter().all(only_prints)
            && effects.iter().any(|effect| matches!(effect, Effect::File { target, .. } if target.secret))
            && !self.traces.diverts_output
            && self.targets(path, Access::Add, state).iter().all(is_secret)
        {
            self.count_as_loaded(first_part);
        }
    }

    /// The files that the parts from `first_part` on have loaded are now in the shell's variables.
    // e.g. destructive: set -x; source .env
    // e.g. destructive: bash -xc 'export $(cat .env)'
    // e.g. write: (set -x; make); source .env; set -x; make; set +x; . ./.env
    pub(super) fn note_sourced(&mut self, first_part: usize, state: &State) {
        let secret = self.effects_from(first_part).find_map(|effect| match effect {
            Effect::File { access: Access::Load, target } if target.secret => Some(target.clone()),
            _ => None,
        });
        if let Some(target) = secret.clone().filter(|_| state.echoes_commands) {
            self.add_effect(first_part, Effect::File { access: Access::Show, target });
        }
        self.traces.sourced_secret = secret.or(self.traces.sourced_secret.take());
    }

    /// If the parts from `first_part` on fetch from another machine, those from `first_writer` on write downloads.
    // e.g. write: (curl -s https://example.com/a; sed -i s/1/2/ repro.py) > log.txt; python3 repro.py
    pub(super) fn note_downloads(&mut self, first_part: usize, first_writer: usize) {
        let fetches =
            |effect: &Effect| matches!(effect, Effect::Request { host, intent: Intent::Fetch } if !host.is_loopback());
        if !self.effects_from(first_part).any(fetches) {
            return;
        }
        let written = self.effects_from(first_writer).filter_map(|effect| match effect {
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
