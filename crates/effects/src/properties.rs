//! What follows from an effect, whichever program has it.

use crate::{Act, Effect, Intent, Part, Subject};

impl Act {
    /// What it is when a client of a service does it.
    pub(crate) fn at_service(self) -> Act {
        match self {
            Act::DeleteResource => Act::DeleteRemoteResource,
            Act::DropData => Act::DropRemoteData,
            Act::RevealSecret => Act::RevealRemoteSecret,
            act => act,
        }
    }

    fn is_remote(self) -> bool {
        use Act::*;
        match self {
            Query | ChangeRemote | RevealRemoteSecret | DropRemoteData | DeleteRemoteResource | MergePullRequest
            | DeployToProduction | Push | LeasedPush | UnclearPush | ForcePush | Publish => true,
            Inspect | Build | InstallLocally | RecordHistory | ShiftWork | ChangeLocalState | Signal | RunUnknown
            | InstallGlobally | ControlService | ChangeSystem | RevealSecret | RunUnseenCode | RunUnnamed
            | OpenShell | RunUnguardedAgent | DropData | DeleteResource | KillByName | SpawnWithoutEnd
            | SweepIfEmpty | Schedule | ChangeGate | MaybeRefused | WipeDevice | ForkBomb | PowerOff
            | KillEverything | GainPrivilege | GrantPrivilege | ChangeAccounts | ReleaseHeld | Described(_) => false,
        }
    }
}

impl Effect {
    /// Whether it happens on another machine.
    pub fn is_remote(&self) -> bool {
        match self {
            Effect::Act(act) => act.is_remote(),
            Effect::Request { host, .. } | Effect::Widen(crate::Extra::Host(host)) => !host.is_loopback(),
            _ => false,
        }
    }

    /// Whether it runs code that the gate has not read.
    pub fn runs_unread_code(&self) -> bool {
        use Act::*;
        match self {
            Effect::Act(Build | InstallLocally | InstallGlobally | RunUnknown | Described(_)) => true,
            effect => effect.could_be_anything() || matches!(effect, Effect::Act(OpenShell | RunUnguardedAgent)),
        }
    }

    /// Whether it stands for shell text that could not be read, and so for any effect at all.
    pub fn could_be_anything(&self) -> bool {
        matches!(self, Effect::Act(Act::MaybeRefused | Act::RunUnnamed | Act::RunUnseenCode) | Effect::Unparsed(_))
    }

    /// Whether it does something destructive that takes its program's login.
    pub fn needs_login(&self) -> bool {
        use Act::*;
        match self {
            Effect::Act(Query) | Effect::Request { intent: Intent::Fetch, .. } => false,
            Effect::Act(ChangeSystem | DeleteResource | DropData | InstallGlobally | RevealSecret) => true,
            effect => effect.is_remote(),
        }
    }
}

impl Part {
    /// Whether it may run code that the gate has not read.
    pub fn runs_unread_code(&self) -> bool {
        matches!(&self.subject, Subject::Command(command) if command.steered || command.local)
            || self.effects.iter().any(Effect::runs_unread_code)
    }

    /// The program that it runs, unless that may be a look-alike or be steered into running another.
    pub fn program(&self) -> Option<&str> {
        let Subject::Command(command) = &self.subject else { return None };
        let name = command.words.first().filter(|_| !command.steered)?.as_arg();
        if command.local { name.literal().filter(|name| name.contains('/')) } else { name.file_name().literal() }
    }

    pub fn subcommand(&self) -> Option<&str> {
        let Subject::Command(command) = &self.subject else { return None };
        command.usual_spelling.as_ref().unwrap_or(&command.words).get(1)?.as_arg().literal()
    }
}
