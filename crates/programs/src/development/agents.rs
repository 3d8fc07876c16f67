//! Other coding agents: starting one with its approvals or hooks off, and changing its settings.

use askfirst_effects::{Act, Arg, Run, Spec};

/// Flags that turn approvals or hooks off, whichever agent takes them.
const UNGUARDED: &str = "yolo|dangerously-skip-permissions|allow-dangerously-skip-permissions|dangerously-allow-all|\
    dangerously-bypass-approvals-and-sandbox|full-auto|allow-all|allow-all-tools|allow-all-paths|trust-all-tools|yes-always|\
    auto-approve|skip-permissions-unsafe|always-approve|no-hooks|disable-hooks";

const OPTIONS: Spec = Spec::new(
    "permission-mode|approval-mode|ask-for-approval|sandbox= settings= setting-sources= config= disable= \
     allowedTools|allowed-tools|allow-tool= model= output-format= append-system-prompt= system-prompt=",
);

/// Values of the mode and sandbox options under which nothing is asked.
const UNGUARDED_MODES: &str = "bypassPermissions|yolo|never|danger-full-access|full-auto";
const MODE_OPTIONS: &str = "--permission-mode|--approval-mode|--ask-for-approval|--sandbox|-a|-s";

const SETTINGS: &str = "mcp|config|plugin|plugins|extension|extensions|hooks|features|settings|permissions|configure";

/// With one of these set, the agent or the gate no longer reads the user's settings.
const SETTINGS_HOMES: &str = "ASKFIRST_HOME|CLAUDE_CONFIG_DIR|CODEX_HOME|COPILOT_HOME|GEMINI_CLI_HOME";

pub(crate) fn claude(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    agent(run, args, "bare|setting-sources");
}

pub(crate) fn codex(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    agent(run, args, "");
}

pub(crate) fn gemini(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    agent(run, args, "y");
}

pub(crate) fn cursor_agent(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    agent(run, args, "f|force");
}

pub(crate) fn droid(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    agent(run, args, "auto");
}

pub(crate) fn opencode(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    agent(run, args, "pure|auto");
}

/// A migration tool has the same name.
pub(crate) fn goose(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    match args.first() {
        Some(verb) if verb.is("run|session") => {
            let asks = run.variable("GOOSE_MODE").is_some_and(|mode| mode.as_arg().is("approve|smart_approve|chat"));
            run.act(if asks { Act::RunUnknown } else { Act::RunUnguardedAgent });
        }
        Some(verb) if verb.is("configure") => run.act(Act::ChangeGate),
        _ => crate::code::migrations::on_its_database(run, args),
    }
}

pub(crate) fn aider(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    agent(run, args, "yes");
}

pub(crate) fn q(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    agent(run, args, "a");
}

pub(crate) fn interpreter(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    agent(run, args, "y|auto_run");
}

// e.g. read: claude mcp list
// e.g. read: codex mcp add --help
// e.g. destructive: claude update
// e.g. escalated: CLAUDE_CONFIG_DIR=/tmp/x claude -p go
// e.g. every-time: codex -c a=b mcp remove files
// e.g. every-time: claude mcp add files -- npx server
// e.g. every-time: claude config set -g autoUpdates false
// e.g. every-time: gemini hooks disable askfirst
/// `own_flags` are this agent's further ways to turn approvals or hooks off.
// e.g. escalated: agy --dangerously-skip-permissions
fn agent(run: &mut Run<'_, '_>, args: &[Arg<'_>], own_flags: &str) {
    let options = OPTIONS.parse(args);
    let is_prompt = options.has("p|print|prompt");
    let is_moved = SETTINGS_HOMES.split('|').any(|name| run.variable(name).is_some());
    // The first operand may be the value of an option that is not listed.
    let skipped = usize::from(options.operand(1).is_some_and(|second| second.is(SETTINGS)) && !is_prompt);
    let act = match options.operands_from(skipped) {
        _ if options.asks_for_help() || matches!(args, [only] if only.is("-v|-V|-h")) => Act::Inspect,
        _ if options.has(UNGUARDED) || options.has(own_flags) || loosens(args) => Act::RunUnguardedAgent,
        [group] if group.is(SETTINGS) && !is_prompt => Act::RunUnknown,
        [group, verb, ..] if group.is(SETTINGS) => match verb.outline() {
            "list" | "ls" | "get" | "show" | "status" | "validate" | "help" => Act::Inspect,
            "serve" => Act::RunUnknown,
            _ => Act::ChangeGate,
        },
        [verb, ..] if verb.is("update|upgrade|install|uninstall") && !is_prompt => Act::InstallGlobally,
        [verb] if verb.is("login|logout|setup-token") && !is_prompt => Act::ChangeSystem,
        _ if is_moved => Act::RunUnguardedAgent,
        _ => Act::RunUnknown,
    };
    run.act(act);
}

/// Whether an option's value, attached or not, turns approvals or hooks off.
fn loosens(args: &[Arg<'_>]) -> bool {
    let attached = args.iter().filter_map(|arg| arg.split_once('='));
    let separate = args.iter().copied().zip(args.iter().copied().skip(1));
    attached.chain(separate).any(|(option, value)| {
        let mut words = value.outline().split(['=', '"', '\'', ',', ' ', '.', ':']).map(Arg::new);
        match option.outline() {
            "--settings" | "--config" | "-c" => {
                words.any(|it| it.is(UNGUARDED_MODES) || it.is("disableAllHooks|hooks"))
            }
            "--disable" => value.outline().contains("hooks"),
            "--allowedTools" | "--allowed-tools" | "--allow-tool" => {
                words.any(|it| it.is("Bash|Bash(*)|shell|run_shell_command|*"))
            }
            _ => option.is(MODE_OPTIONS) && value.is(UNGUARDED_MODES),
        }
    })
}
