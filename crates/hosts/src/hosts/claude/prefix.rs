//! Claude Code starts the program in `CLAUDE_CODE_SHELL_PREFIX` with one argument: a script around a command, or the
//! plain command line of a hook, an MCP server or the status line.

use std::path::{Path, PathBuf};
use std::process::Command;

use askfirst_effects::quote;
use askfirst_gate::{Call, Claim};
use askfirst_state::Environment;
use serde_json::{Map, Value};

use super::{HOST, SETTINGS};
use crate::doctor::{Examination, Finding};
use crate::install::{Draft, InstallScope};
use crate::wrapper::{Launch, ShellSetting, Start, users_shell};
use crate::{SettingsError, settings};

const PREFIX: &str = "CLAUDE_CODE_SHELL_PREFIX";
/// The prefix that stood in the same file, which `uninstall` puts back.
const REPLACED: &str = "ASKFIRST_REPLACED_PREFIX";
/// One from the user's environment or another file, which ours overrides.
const OVERRIDDEN: &str = "ASKFIRST_OVERRIDDEN_PREFIX";
/// With these a command could talk to the host, which is not confined.
const MESSAGING: [&str; 2] = ["CLAUDE_CODE_MESSAGING_SOCKET", "CLAUDE_CODE_MESSAGING_TOKEN"];

pub(super) const SETTING: ShellSetting = ShellSetting {
    link_name: "askfirst-prefix",
    variable: PREFIX,
    claim: |call| Claim::Command(call),
    launch,
    sample: |command| vec![format!("true && eval {} < /dev/null && pwd -P >| /dev/null", quote(command))],
};

fn launch(&Start { link, args, environment, directory }: &Start<'_>) -> Launch {
    let variable = |name| environment.variables.get(name);
    let argument = args.first().cloned().unwrap_or_default();
    let text = argument.to_string_lossy();
    // None of these marks is promised, so any one of them is enough to confine.
    let is_command = text.contains("&& pwd -P >|")
        || variable("CLAUDE_PROJECT_DIR").is_none()
        || variable("AI_AGENT").is_some_and(|it| it.ends_with("_agent"));
    let mut shell = Command::new(if is_command { users_shell(environment) } else { "/bin/sh" });
    shell.arg("-c").env_remove(REPLACED).env_remove(OVERRIDDEN);

    // The user's prefix stays outside, with the rights that it always had, and starts this link once more.
    if let Some(own) = variable(REPLACED).or(variable(OVERRIDDEN)) {
        let inner =
            if is_command { format!("{} {}", quote(&link.to_string_lossy()), quote(&text)) } else { text.into() };
        let (program, flags) = own.split_at(own.rfind(" -").unwrap_or(own.len()));
        shell.arg(format!("{}{flags} \"$1\"", quote(program))).args(["sh", &inner]);
        return Launch::AsItIs(shell);
    }
    shell.arg(&argument);
    if !is_command {
        return Launch::AsItIs(shell);
    }
    // The link is hidden in the sandbox, so a Claude Code that the command starts could not run it.
    for name in MESSAGING.into_iter().chain([PREFIX]) {
        shell.env_remove(name);
    }
    let mut call = Call::shell(command_in(&text).as_deref().unwrap_or(&text), directory);
    call.session = variable("CLAUDE_CODE_SESSION_ID").map(str::to_owned);
    Launch::Confined(shell, call.into())
}

/// The script ends in `&& eval 'COMMAND' && pwd -P >| FILE`. A mistake here finds no pass, and so grants nothing.
fn command_in(script: &str) -> Option<String> {
    let words = shlex::split(script)?;
    words.windows(3).rev().find_map(|words| match words {
        [and, eval, command] if and == "&&" && eval == "eval" => Some(command.clone()),
        _ => None,
    })
}

/// A project's shared settings cannot name this machine's link, so there it goes in the local ones.
fn settings_file(scope: InstallScope<'_>) -> PathBuf {
    SETTINGS.of(&HOST, scope).pop().unwrap_or_default()
}

fn prefix_in(path: &Path) -> Option<String> {
    Some(settings::read(path).ok()?.get("env")?.get(PREFIX)?.as_str()?.to_owned())
}

fn is_ours(prefix: &str) -> bool {
    SETTING.is_link(Path::new(prefix))
}

/// Makes our link the prefix, and keeps the one that it displaces. If it is not `wanted`, undoes that.
pub(super) fn set(draft: &mut Draft, scope: InstallScope<'_>, wanted: bool) -> Result<(), SettingsError> {
    let (path, link) = (settings_file(scope), SETTING.link(&HOST, scope.environment));
    // A file that we never touched is none of our business, even if it is broken.
    if !wanted && !draft.text(&path).ok().flatten().is_some_and(|text| text.contains(SETTING.link_name)) {
        return Ok(());
    }
    if wanted && scope.project.is_some() {
        draft.note("Do not commit .claude/settings.local.json: it names a path on this machine. Add it to .gitignore.");
    }
    draft.edit(&path, |settings| {
        let variables = settings::object_at(settings, &["env"])?;
        let lines = if wanted { put_in(variables, &link, overridden(scope, &path)) } else { take_out(variables) };
        settings::drop_if_empty(settings, "env");
        Ok(lines)
    })
}

/// The prefix that would hold but for the file at `path`.
fn overridden(scope: InstallScope<'_>, path: &Path) -> Option<String> {
    let files = [scope, InstallScope { project: None, ..scope }].into_iter().flat_map(|it| SETTINGS.of(&HOST, it));
    let in_file = files.filter(|it| it != path).find_map(|it| prefix_in(&it));
    let prefix = in_file.or_else(|| scope.environment.variables.get(PREFIX).map(str::to_owned));
    prefix.filter(|it| !it.is_empty() && !is_ours(it))
}

fn put_in(variables: &mut Map<String, Value>, link: &Path, overridden: Option<String>) -> Vec<String> {
    let mut lines = vec![format!("+ env.{PREFIX}: {}", link.display())];
    let own =
        variables.insert(PREFIX.into(), link.to_string_lossy().into()).filter(|it| !it.as_str().is_some_and(is_ours));
    if let Some((key, prefix)) = own.map(|it| (REPLACED, it)).or(overridden.map(|it| (OVERRIDDEN, it.into()))) {
        variables.insert(key.into(), prefix);
        lines.push(format!("+ env.{key}: the prefix that you had, which still runs"));
    }
    lines
}

fn take_out(variables: &mut Map<String, Value>) -> Vec<String> {
    if !variables.get(PREFIX).and_then(Value::as_str).is_some_and(is_ours) {
        return Vec::new();
    }
    variables.shift_remove(OVERRIDDEN);
    match variables.shift_remove(REPLACED) {
        Some(own) => variables.insert(PREFIX.into(), own),
        None => variables.shift_remove(PREFIX),
    };
    vec![format!("- env.{PREFIX}: askfirst's wrapper")]
}

/// A file of the project's that sets another prefix over the user's, which is ours.
pub(super) fn displaced(examination: &Examination<'_>) -> Option<Finding> {
    let environment: &Environment = examination.environment();
    prefix_in(&settings_file(InstallScope { environment, project: None })).filter(|it| is_ours(it))?;
    let files = SETTINGS.of(&HOST, InstallScope { environment, project: Some(examination.project?) });
    let (path, prefix) = files.iter().rev().find_map(|path| Some((path, prefix_in(path)?)))?;
    (!is_ours(&prefix)).then(|| {
        Finding::problem(
            format!("{} sets {PREFIX} over the wrapper, so shell commands are refused here", path.display()),
            "take it out, or run `askfirst install claude --project`, which keeps it in the chain",
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_command_is_the_word_after_the_last_eval() {
        for (tail, command) in [
            (r#"'echo "it'"'"'s"; exit 7' < /dev/null"#, r#"echo "it's"; exit 7"#),
            ("eval < /dev/null", "eval"),
            ("'cat < a && eval b # c\nd'", "cat < a && eval b # c\nd"),
        ] {
            let script = format!("source s 2>/dev/null || true && eval 'set up' && eval {tail} && pwd -P >| /tmp/x");
            assert_eq!(command_in(&script).as_deref(), Some(command));
        }
    }
}
