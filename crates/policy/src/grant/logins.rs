//! Which of the user's logins a call gets.
//!
//! One sandbox holds the whole call, so what one command gets, its neighbours get. A program therefore gets its own only
//! if no other program in the call runs code that the gate cannot read: `git fetch` does, `git fetch; make` does not.
//! The exception is a destructive act, which someone approved with its neighbours in view.

use askfirst_effects::{Act, Effect, Fact, Moves, Part, Registry};

use super::{Judged, Login};
use crate::Policy;

/// What a login opens.
const OPENED: [Fact; 2] = [Fact::Login, Fact::Sockets];
/// The programs whose keys git signs with.
const SIGNERS: [&str; 2] = ["gpg", "ssh"];

pub(super) fn due_and_withheld(judged: &[Judged<'_>], policy: &Policy<'_>) -> (Vec<Login>, Vec<Login>) {
    let programs = policy.programs;
    let mut wanted: Vec<_> = judged.iter().flat_map(|judged| needs(judged.part, programs)).flatten().collect();
    wanted.sort_unstable();
    wanted.dedup();
    let (mut due, mut withheld) = (Vec::new(), Vec::new());
    for (program, only_to_sign) in wanted {
        let lenders = if only_to_sign { SIGNERS.to_vec() } else { lenders_of(program, programs) };
        let specs = listed(&lenders, &OPENED, programs);
        if specs.is_empty() {
            continue;
        }
        // A program that would get all of it anyway is no stranger.
        let shares = |part: &Part| {
            part.program().is_some_and(|other| {
                let own = || listed(&lenders_of(other, programs), &OPENED, programs);
                other == program || specs.iter().all(|spec| own().contains(spec))
            })
        };
        let is_stranger =
            |it: &Judged<'_>| it.part.runs_unread_code() && !is_package_script(it.part) && !shares(it.part);
        let was_approved = |it: &Judged<'_>| it.risks.iter().any(|risk| risk.effect.needs_login()) && shares(it.part);
        let is_due = judged.iter().any(was_approved) || !judged.iter().any(is_stranger);
        (if is_due { &mut due } else { &mut withheld }).push(login(program, &lenders, only_to_sign, policy));
    }
    (due, withheld)
}

/// All that `program` may need, whatever it is asked to do.
pub(super) fn of_program(program: &str, policy: &Policy<'_>) -> Option<Login> {
    Some(login(program, &lenders_of(program, policy.programs), false, policy)).filter(|login| !login.uses.is_empty())
}

fn login(program: &str, lenders: &[&str], only_to_sign: bool, policy: &Policy<'_>) -> Login {
    let moves = Moves::of(policy.programs, policy.variables, policy.roots.home.as_ref());
    let paths = |facts| listed(lenders, facts, policy.programs).iter().flat_map(|spec| moves.all(spec)).collect();
    Login { program: program.to_owned(), uses: paths(&OPENED), renews: paths(&[Fact::Renews]), only_to_sign }
}

/// The part's program if it needs its login, and again, with `true`, if it may sign.
fn needs<'p>(part: &'p Part, programs: &dyn Registry) -> [Option<(&'p str, bool)>; 2] {
    let Some(program) = part.program() else { return [None, None] };
    let is_listed = |fact| part.subcommand().is_some_and(|name| programs.fact(program, fact).contains(&name));
    let takes_login =
        |effect: &Effect| effect.needs_login() || matches!(effect, Effect::Act(Act::InstallLocally | Act::Query));
    let logs_in =
        !programs.has(program, Fact::LoginFor) || part.effects.iter().any(takes_login) || is_listed(Fact::LoginFor);
    [logs_in.then_some((program, false)), is_listed(Fact::Signs).then_some((program, true))]
}

fn lenders_of<'p>(program: &'p str, programs: &'p dyn Registry) -> Vec<&'p str> {
    [vec![program], programs.fact(program, Fact::Borrows)].concat()
}

fn listed<'p>(lenders: &[&str], facts: &[Fact], programs: &'p dyn Registry) -> Vec<&'p str> {
    lenders.iter().flat_map(|lender| facts.iter().flat_map(|fact| programs.fact(lender, *fact))).collect()
}

/// Such a part stands or falls with the package manager that runs it.
fn is_package_script(part: &Part) -> bool {
    part.script.as_ref().and_then(|script| script.chain.first()).is_some_and(|it| it.file.ends_with("package.json"))
}
