//! Our plugin makes a link OpenCode's shell, and passes the call's id, its session and the real shell in variables.

use std::process::Command;

use askfirst_gate::{Call, Claim};

use crate::wrapper::{Launch, ShellSetting, Start, users_shell};

const CALL: &str = "ASKFIRST_HOST_CALL";
const SESSION: &str = "ASKFIRST_HOST_SESSION";
const SHELL: &str = "ASKFIRST_HOST_SHELL";

pub(super) const SETTING: ShellSetting = ShellSetting {
    // OpenCode tells the model its shell by the file's name.
    link_name: "bash",
    variable: "ASKFIRST_HOST_WRAPPER",
    claim: |call| Claim::HostCall(call),
    launch,
    sample: |command| vec!["-c".into(), command.into()],
};

fn launch(&Start { args, environment, directory, .. }: &Start<'_>) -> Launch {
    let variable = |name| environment.variables.get(name);
    let mut shell = Command::new(variable(SHELL).unwrap_or_else(|| users_shell(environment)));
    shell.args(args).env_remove(CALL).env_remove(SESSION).env_remove(SHELL);
    // With nothing to run, it is a terminal that the user has opened.
    if args.iter().all(|arg| arg == "-l") {
        return Launch::AsItIs(shell);
    }
    let command = args.iter().skip_while(|arg| *arg != "-c").nth(1).cloned().unwrap_or_default();
    let mut call = Call::shell(&command.to_string_lossy(), directory);
    (call.id, call.session) = (variable(CALL).map(str::to_owned), variable(SESSION).map(str::to_owned));
    Launch::Confined(shell, call.into())
}
