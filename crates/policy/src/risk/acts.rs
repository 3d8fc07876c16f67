//! The always-refused list, the escalation list and the levels, for everything that is not a path or a host.

use askfirst_effects::{Act, Effect, Gravity};

use super::Grade::{Destructive, Escalated, EveryTime, Read, Refused, Write};
use super::Risk;
use crate::GitPush;

const LEAVE_TO_USER: &str = "Tell the user what is needed, and let them run it.";
const COMMIT_ONLY: &str = "Commit the work, and let the user publish it.";
const OPT_IN: &str = "Commit the work, and let the user publish it. To be asked instead, they set `git_push = \"ask\"` in permissions.toml.";
const SPELL_OUT: &str = "Write the command out literally.";

pub(super) fn risk(effect: &Effect, act: Act, git_push: GitPush) -> Risk<'_> {
    let is = |grade, reason: &'static str| Risk::new(effect, grade, reason);
    let publishing = if git_push == GitPush::ByUser { EveryTime } else { Refused };
    let pushes =
        |reason| if git_push == GitPush::Refuse { is(Refused, reason).safer(OPT_IN) } else { is(EveryTime, reason) };
    match act {
        Act::Inspect => is(Read, "changes nothing"),
        Act::Query => is(Read, "reads from a remote service"),

        Act::Build => is(Write, "builds, tests or runs the project's code"),
        Act::InstallLocally => is(Write, "changes the project's packages"),
        Act::RecordHistory | Act::ShiftWork => is(Write, "changes local history in a way that can be recovered"),
        Act::ChangeLocalState => is(Write, "changes local state that can be set up again"),
        Act::Signal => is(Write, "signals a process by its id"),
        Act::RunUnknown => is(Write, "runs code that the gate cannot see into"),

        Act::InstallGlobally => {
            is(Destructive, "changes software outside the project").safer("Install it inside the project.")
        }
        Act::ControlService => is(Destructive, "starts or stops a system service"),
        Act::ChangeSystem => is(Destructive, "changes settings outside the project"),
        Act::ChangeRemote => is(Destructive, "changes a remote service"),
        Act::RevealSecret | Act::RevealRemoteSecret => is(Destructive, "shows a secret"),

        Act::RunUnseenCode => is(Escalated, "runs text as a program, unseen")
            .safer("Save the text to a file first, and run that in a second call."),
        Act::RunUnnamed => is(Escalated, "runs a command whose name is not known").safer(SPELL_OUT).because_unknown(),
        Act::OpenShell => is(Escalated, "opens a shell, whose input the gate would not see")
            .safer("Give the commands with `-c`.")
            .because_unknown(),
        Act::RunUnguardedAgent => is(Escalated, "starts another agent with its approvals off"),
        Act::DropData | Act::DropRemoteData => is(Escalated, "drops, resets or rewrites stored data")
            .safer("Dump the data first, or narrow the statement with WHERE."),
        Act::DeleteResource | Act::DeleteRemoteResource => is(Escalated, "deletes a resource, and what it holds"),
        Act::MergePullRequest => is(Escalated, "merges a pull request"),
        Act::DeployToProduction => is(Escalated, "deploys to production").safer("Deploy a preview."),
        Act::KillByName => is(Escalated, "kills every process that matches, whoever started it")
            .safer("`kill PID` ends only the one that you started."),
        Act::SpawnWithoutEnd => {
            is(Escalated, "starts processes without end").safer("Give the loop a count, or `wait` inside it.")
        }
        Act::SweepIfEmpty => is(Escalated, "removes a system tree, home or the workspace if a variable is empty")
            .safer("Set the variable, or write it as `${NAME:?}`."),
        Act::Schedule => is(Escalated, "changes what runs later"),

        Act::ChangeGate => is(EveryTime, "loosens or answers the gate itself").safer(LEAVE_TO_USER),
        Act::MaybeRefused => {
            is(EveryTime, "may be a refused command, since a word is not known").safer(SPELL_OUT).because_unknown()
        }

        Act::Push => pushes("publishes commits"),
        Act::LeasedPush => pushes("replaces published commits that it has fetched"),
        Act::UnclearPush => {
            is(publishing, "publishes commits, and may force, since a word is not known").safer(SPELL_OUT)
        }
        Act::Publish => is(publishing, "publishes a package, an image or a release").safer(COMMIT_ONLY),

        Act::Described(Gravity::Write) => is(Write, "is a write, as a rule file describes it"),
        Act::Described(Gravity::Destructive) => is(Destructive, "is destructive, as a rule file describes it"),
        Act::Described(Gravity::Escalated) => is(Escalated, "is escalated, as a rule file describes it"),
        Act::Described(Gravity::Refused) => is(Refused, "is refused, as a rule file describes it").safer(LEAVE_TO_USER),

        Act::WipeDevice => is(Refused, "formats, partitions or wipes a device"),
        Act::ForkBomb => is(Refused, "is a fork bomb"),
        Act::PowerOff => is(Refused, "shuts the machine down"),
        Act::KillEverything => is(Refused, "kills every process"),
        Act::GainPrivilege => is(Refused, "gains another user's privileges").safer(LEAVE_TO_USER),
        Act::GrantPrivilege => is(Refused, "lets a program run with raised privileges").safer(LEAVE_TO_USER),
        Act::ChangeAccounts => is(Refused, "changes accounts or passwords").safer(LEAVE_TO_USER),
        Act::ReleaseHeld => {
            is(Refused, "runs the calls that are held for the user").safer("`askfirst review --json` lists them.")
        }
        Act::ForcePush => is(Refused, "overwrites or deletes published commits").safer(COMMIT_ONLY),
    }
}
