//! The same for access beyond the sandbox's default. The code that gets it is unread, so it counts as used in full.

use std::path::Path;

use askfirst_effects::{Effect, Extra, NetworkHost, PathUse, Place, Roots};

use super::Grade::{Destructive, Escalated, EveryTime, Refused, Write};
use super::Risk;
use super::files::short;

pub(super) fn risk<'e>(effect: &'e Effect, extra: &Extra, roots: Roots<'_>) -> Risk<'e> {
    let (used, target) = match extra {
        Extra::Path(used, target) => (used, target),
        Extra::Login(program) => {
            return Risk::new(effect, Destructive, format!("lets the whole call use your login for {program}"));
        }
        Extra::Host(NetworkHost::Unknown) => {
            let risk = Risk::new(effect, EveryTime, "lets the whole call connect to a host that is not known");
            return risk.safer("Write the host's name out literally.").because_unknown();
        }
        Extra::Host(host) => {
            let grade = if host.is_loopback() { Write } else { Destructive };
            return Risk::new(
                effect,
                grade,
                format!("lets the whole call connect to {host}, with the secrets that it sees"),
            );
        }
        Extra::Unconfined => {
            let reason = "runs the whole call outside the sandbox, with all your rights; a yes is for this once";
            return Risk::new(effect, EveryTime, reason);
        }
    };
    let verb = match used {
        PathUse::Write => "change anything in",
        PathUse::Read => "read the credentials in",
        PathUse::Socket => "connect to",
    };
    let is = |grade, why: &str| {
        Risk::new(effect, grade, format!("lets the whole call {verb} {}{why}", short(target, roots)))
    };
    match (used, target.place) {
        _ if target.exact().is_none() => is(EveryTime, "").safer("Write the path out literally.").because_unknown(),
        (PathUse::Write, Place::Device | Place::Accounts | Place::Vital) => is(Refused, ", which the machine needs"),
        (PathUse::Write | PathUse::Read, Place::Gate) => is(EveryTime, ", which is the gate's or an agent's own"),
        _ if Path::new(roots.home).starts_with(&target.path) => {
            is(Escalated, ", which holds all of home").safer("Name the one path that it needs.")
        }
        (PathUse::Write, Place::RunsLater) => is(Escalated, ", which decides what runs later"),
        (PathUse::Write | PathUse::Socket, _) if target.secret => is(Destructive, ", and read the credentials there"),
        (PathUse::Write, Place::Stream | Place::Scratch | Place::Workspace) => is(Write, ""),
        (PathUse::Write, _) => is(Destructive, ", where changes cannot be undone"),
        (PathUse::Read | PathUse::Socket, _) => is(Destructive, ""),
    }
}
