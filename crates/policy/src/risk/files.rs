//! The same for paths: an access and a place give the risk.

use askfirst_effects::{Access, Analysis, Effect, Extent, Level, MAX_NAMED_FILES, Place, Roots, Target};

use super::Grade::{Destructive, Escalated, EveryTime, Read, Refused, Write};
use super::Risk;
use crate::Policy;

const NAME_THEM: &str = "Name the files to remove; those are saved first.";

/// Whether the call as a whole removes, or overwrites, more named files than that.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Bulk {
    removes: bool,
    overwrites: bool,
}

impl Bulk {
    pub(crate) fn of(analysis: &Analysis) -> Bulk {
        let exceeds = |wanted: Access| {
            let effects = analysis.parts.iter().filter(|part| part.script.is_none()).flat_map(|part| &part.effects);
            let paths = effects.filter_map(|effect| match effect {
                Effect::File { access, target } if *access == wanted && target.place == Place::Workspace => {
                    Some(&target.path)
                }
                _ => None,
            });
            paths.collect::<std::collections::BTreeSet<_>>().len() > MAX_NAMED_FILES
        };
        Bulk { removes: exceeds(Access::Remove), overwrites: exceeds(Access::Overwrite) }
    }
}

pub(super) fn risk<'e>(
    effect: &'e Effect,
    access: Access,
    target: &Target,
    bulk: Bulk,
    policy: &Policy<'_>,
) -> Risk<'e> {
    let roots = policy.roots;
    let is = |grade, why: &str| Risk::new(effect, grade, format!("{} {}{why}", verb(access), short(target, roots)));
    let removes = matches!(access, Access::Remove | Access::RemoveTree);
    let is_many = target.extent == Extent::Many;
    let is_sweeping = matches!(access, Access::RemoveTree | Access::SetModeTree) || removes && is_many;
    let holds_unsaved = || policy.unsaved.iter().any(|path| target.bound().is_some_and(|it| path.starts_with(it)));
    match (target.place, target.extent) {
        (Place::Stream, _) => Risk::new(effect, Read, "changes nothing"),
        _ if target.secret && matches!(access, Access::Show | Access::ShowTree) => {
            is(Destructive, ", which holds secrets").safer("Let the program that needs it load it, without showing it.")
        }
        _ if !access.changes() => Risk::new(effect, Read, "changes nothing"),

        (Place::Device, _) => is(Refused, ", a device"),
        (Place::Accounts, _) => is(Refused, ", which holds the machine's accounts"),
        (Place::Vital, _) => is(Refused, ", which is a home or a system tree"),
        (Place::Gate, _) => is(EveryTime, ", which holds the gate's or an agent's own settings"),
        (Place::RunsLater, _) => is(Escalated, ", which decides what runs later"),

        (_, Extent::Unknown) if removes || is_sweeping => {
            is(Escalated, "").safer("Write the path out literally.").because_unknown()
        }
        (_, Extent::Unknown) => is(Destructive, "").safer("Write the path out literally.").because_unknown(),

        (Place::Scratch, _) => is(Write, ", in scratch"),
        _ if is_sweeping && removes => {
            is(Escalated, if is_many { ", in bulk" } else { " with all that it holds" }).safer(NAME_THEM)
        }
        _ if is_sweeping => is(Escalated, " and of all that it holds"),
        (Place::Workspace, _) if removes && !policy.can_save => is(Escalated, ", which cannot be saved first"),
        (Place::Workspace, _) if matches!(access, Access::Overwrite | Access::MoveAway) && holds_unsaved() => {
            is(Destructive, ", which cannot be saved first")
        }
        (Place::Workspace, _) if removes && bulk.removes => {
            is(Escalated, &format!(", among more than {MAX_NAMED_FILES} files"))
        }
        (Place::Workspace, _) if access == Access::Overwrite && bulk.overwrites => {
            is(Destructive, &format!(", among more than {MAX_NAMED_FILES} files"))
        }
        (Place::Workspace | Place::Foreign, _) => is(Write, ""),
        (Place::Outside, _) => {
            is(Destructive, ", outside the workspace").safer("Keep it in the workspace or under /tmp.")
        }
    }
}

/// Ends the reason of the first of `risks` with the other paths to which the same happens.
pub(crate) fn likewise(risks: &[Risk<'_>], roots: Roots<'_>) -> String {
    const NAMED: usize = 2;
    let mut files = risks.iter().map_while(|risk| match risk.effect {
        Effect::File { access, target } if risk.level > Level::Read => Some(((risk.class, risk.level, access), target)),
        _ => None,
    });
    let Some((fate, first)) = files.next() else { return String::new() };
    let others: Vec<_> = files.filter(|(other, target)| *other == fate && target.path != first.path).collect();
    let names: Vec<_> = others.iter().take(NAMED).map(|(_, target)| short(target, roots)).collect();
    match others.len().saturating_sub(NAMED) {
        _ if others.is_empty() => String::new(),
        0 => format!("; likewise {}", names.join(" and ")),
        rest => format!("; likewise {} and {rest} more", names.join(", ")),
    }
}

fn verb(access: Access) -> &'static str {
    match access {
        Access::List | Access::Load => "reads",
        Access::Show | Access::ShowTree => "shows or sends",
        Access::Add | Access::Overwrite => "writes",
        Access::Fill => "writes into",
        Access::Remove | Access::RemoveTree => "removes",
        Access::MoveAway => "moves",
        Access::SetMode | Access::SetModeTree => "changes the mode or owner of",
    }
}

/// The path from the workspace or from home, where it lies in one.
pub(super) fn short(target: &Target, roots: Roots<'_>) -> String {
    let path = target.to_string();
    let below = |root: &str| path.strip_prefix(root).filter(|rest| rest.is_empty() || rest.starts_with('/'));
    match (roots.workspace.and_then(below), below(roots.home)) {
        _ if target.extent == Extent::Unknown => "a path that is not known".into(),
        (Some(""), _) => "the workspace".into(),
        (Some(rest), _) => rest.trim_start_matches('/').into(),
        (None, Some(rest)) => format!("~{rest}"),
        (None, None) => path,
    }
}
