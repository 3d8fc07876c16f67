//! The paths from programs' records that whoever runs a call cannot look up for itself.

use std::path::PathBuf;

use askfirst_effects::{Act, Effect, Fact, Moves, Part, WORKSPACE};

use crate::Policy;

/// What the sandbox hides, guards or opens for every call.
const FOR_EVERY_CALL: [Fact; 5] = [Fact::Login, Fact::Sockets, Fact::Settings, Fact::Writes, Fact::Locks];

pub(super) fn paths<'p>(parts: impl Iterator<Item = &'p Part>, policy: &Policy<'_>) -> Vec<(Fact, PathBuf)> {
    let programs = policy.programs;
    let only_looks = |part: &&Part| part.effects.iter().all(|it| matches!(it, Effect::Act(Act::Inspect | Act::Query)));
    let acting = parts.filter(|part| !only_looks(part)).filter_map(Part::program);
    let kept = acting.flat_map(|name| programs.fact(name, Fact::Keeps)).map(|spec| (Fact::Writes, spec));
    let added =
        FOR_EVERY_CALL.into_iter().flat_map(|fact| programs.added(fact).into_iter().map(move |spec| (fact, spec)));
    let moves = std::cell::LazyCell::new(|| Moves::of(programs, policy.variables, policy.roots.home.as_ref()));
    let expand = |fact, spec: &str| match spec.strip_prefix(WORKSPACE) {
        Some(rest) => policy.roots.workspace.iter().map(|folder| format!("{folder}{rest}").into()).collect(),
        None if matches!(fact, Fact::Writes | Fact::Locks) => Vec::from_iter(moves.current(spec)),
        None => {
            let in_project = policy.roots.workspace.filter(|_| !spec.starts_with(['~', '/', '$']));
            moves.all(spec).into_iter().chain(in_project.map(|folder| PathBuf::from(folder).join(spec))).collect()
        }
    };
    kept.chain(added).flat_map(|(fact, spec)| expand(fact, spec).into_iter().map(move |path| (fact, path))).collect()
}
