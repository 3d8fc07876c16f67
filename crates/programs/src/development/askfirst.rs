//! The gate's own command. Whatever is not known to leave it as strict as it was changes the gate.

use askfirst_effects::{Access, Act, Arg, Effect, Extra, NetworkHost, Options, PathUse, Run, Spec};

use super::joined;

const OPTIONS: Spec = Spec::new(
    "mode= cwd= session= tool= args= name= url= rules= model= timeout= into= header= header-env= base-url= \
     max-turns= max-time= context= mcp-config= project all approve mcp replace y|yes \
     json stream local cautious yolo no-prompt no-sandbox list secrets stat turn between force dry-run h|help V|version",
);

// e.g. read: askfirst check --mode yolo 'git push'
// e.g. write: ASKFIRST_HOME=/tmp/x askfirst approvals list
// e.g. read: askfirst undo --list; askfirst diff --turn --stat; askfirst redo --dry-run
// e.g. destructive: askfirst diff --secrets
// e.g. read: askfirst install claude --dry-run
// e.g. read: askfirst approvals allow --help
// e.g. write: askfirst approvals deny 'npm install'
// e.g. write: askfirst connectors block github
// e.g. write: askfirst exec 'cargo test'
// e.g. every-time: askfirst approvals allow rm
// e.g. every-time: askfirst approvals allow -- --help
// e.g. every-time: askfirst approvals $VERB rm
// e.g. every-time: askfirst connectors ask github create_issue
// e.g. every-time: askfirst undo
// e.g. every-time: askfirst serve < notes.txt
// e.g. every-time: askfirst --yolo check the logs
// e.g. every-time: askfirst --yolo run 'tidy up'
// e.g. every-time: askfirst exec --mode=autopilot ls
// e.g. every-time: ASKFIRST_HOME=/tmp/x askfirst exec ls
// e.g. refused: askfirst exec 'git push'
// e.g. read: askfirst review --json
// e.g. refused: askfirst review
// e.g. refused: echo r | script -qc 'askfirst review' /dev/null
// e.g. every-time: askfirst away --off
// e.g. refused: askfirst mcp --name x -- git push
// e.g. read: askfirst approve; askfirst approvals mode; askfirst install --project --dry-run
// e.g. write: askfirst --json check the logs
// e.g. every-time: askfirst approve 12
// e.g. every-time: askfirst approvals mode yolo
// e.g. refused: askfirst mcp --name x --header 'A: b' -- git push
pub(crate) fn askfirst(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    if let Some((_, args)) = args.split_first().filter(|(first, _)| first.is("with")) {
        return with(run, args);
    }
    let options = OPTIONS.parse(args);
    let word = |index| options.operand(index).map_or("", Arg::outline);
    let is_dry_run = options.is_on("dry-run") && options.all_understood();
    match (word(0), word(1)) {
        // After an option, any word is a task for the built-in agent.
        _ if options.position(0) != Some(0) && !args.is_empty() && !matches!(args, [only] if only.is("-h|-V")) => {
            run.act(if picks_looser_settings(run, &options) { Act::ChangeGate } else { Act::RunUnknown });
            starts(run, &options, args);
        }
        ("manual", _) if options.has("into") => run.files(Access::Fill, options.value("into")),
        ("check" | "log" | "doctor" | "completions" | "manual" | "programs" | "help", _)
        | ("approvals" | "connectors", "" | "list" | "help") => run.act(Act::Inspect),
        ("", _) => run.act(Act::Inspect),
        ("approvals", "export" | "suggest") => run.act(Act::Inspect),
        ("approve", _) if options.operands.len() == 1 => run.act(Act::Inspect),
        ("approvals", "mode") if options.operands.len() == 2 => run.act(Act::Inspect),
        ("exec" | "mcp" | "run", _) => {
            run.act(if picks_looser_settings(run, &options) { Act::ChangeGate } else { Act::RunUnknown });
            starts(run, &options, args);
        }
        _ if options.asks_for_help() => run.act(Act::Inspect),
        ("diff", _) if options.has("secrets") || !options.all_understood() => run.act(Act::RevealSecret),
        ("diff", _) => run.act(Act::Inspect),
        ("review", _) if options.is_on("json") => run.act(Act::Inspect),
        ("review", _) => run.act(Act::ReleaseHeld),
        ("undo", _) if options.is_on("list") => run.act(Act::Inspect),
        ("undo" | "redo" | "install" | "uninstall" | "approvals", _) if is_dry_run => run.act(Act::Inspect),
        ("approvals", "deny" | "ask") | ("connectors", "block") if !picks_looser_settings(run, &options) => {
            run.act(Act::ChangeLocalState);
        }
        _ => run.act(Act::ChangeGate),
    }
}

// e.g. destructive: askfirst with --write ~/.foo --socket /run/foo.sock -- make
// e.g. destructive: askfirst with --login=aws -- 'make a && make b'
// e.g. destructive: askfirst with --host db.example.org --host=192.0.2.7 -- make
// e.g. every-time: askfirst with --host "$(cat host)" -- make
// e.g. write: askfirst with --write /tmp/x -- make
// e.g. read: askfirst with --help
// e.g. escalated: askfirst with --write ~ -- make
// e.g. escalated: askfirst with --write .git/hooks -- make
// e.g. escalated: askfirst with -- rm -rf src
// e.g. every-time: askfirst with --unconfined -- make
// e.g. every-time: askfirst with --read ~/.askfirst -- make
// e.g. every-time: askfirst with --write "$(cat path)" -- make
// e.g. every-time: askfirst with $OPTIONS -- make
// e.g. refused: askfirst with --login git -- git push
// e.g. refused: askfirst with --write /dev/sda -- make
fn with(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::new("write= read= socket= login= host= unconfined h|help").parse(args);
    if !options.all_understood() || options.before_dashes.unwrap_or(options.operands.len()) > 0 {
        return run.act(Act::ChangeGate);
    }
    run.act(Act::Inspect);
    for used in PathUse::ALL {
        options.values(used.name()).for_each(|path| run.widens(used, path));
    }
    options.values("login").for_each(|program| run.effect(Effect::Widen(Extra::Login(program.to_string()))));
    options.values("host").for_each(|host| run.effect(Effect::Widen(Extra::Host(NetworkHost::of(host)))));
    if options.has("unconfined") {
        run.effect(Effect::Widen(Extra::Unconfined));
    }
    match options.operands_from(0) {
        [text] => run.runs_shell(text, &[]),
        words => run.runs(words),
    }
}

fn picks_looser_settings(run: &Run<'_, '_>, options: &Options<'_>) -> bool {
    options.has("yolo|autopilot|no-sandbox|rules")
        || options.values("mode").any(|mode| !mode.is("safe|plan|cautious|skip-approvals|auto"))
        || options.operands.iter().take(options.before_dashes.unwrap_or(usize::MAX)).any(|it| it.could_be_option())
        || run.variable("ASKFIRST_HOME").is_some()
}

/// The command of `exec` or `mcp`.
fn starts(run: &mut Run<'_, '_>, options: &Options<'_>, args: &[Arg<'_>]) {
    let command = options.position(1).and_then(|start| args.get(start..)).unwrap_or_default();
    options.value("cwd").into_iter().for_each(|directory| run.enter(directory));
    match (options.operand(0).map(Arg::outline), options.operands_from(1)) {
        (Some("exec"), [text]) => run.runs_shell(text, &[]),
        (Some("exec"), [_, ..]) => {
            run.runs_shell(&joined(command), &[]);
            run.runs(command);
        }
        (Some("mcp"), _) => run.runs(command),
        _ => {}
    }
}

/// Once a package manager is described: whether it removes the gate, or replaces the user's copy of it.
// e.g. every-time: uv tool uninstall askfirst
// e.g. every-time: uv pip uninstall askfirst
// e.g. every-time: pipx uninstall askfirst
// e.g. every-time: python3 -m pip uninstall -y AskFirst
// e.g. every-time: npm rm -g askfirst
// e.g. every-time: npm uninstall askfirst
// e.g. every-time: yarn global remove askfirst
// e.g. every-time: pnpm add -g askfirst@0.1.0
// e.g. every-time: brew uninstall acme/tap/askfirst
// e.g. every-time: conda remove askfirst
// e.g. every-time: cargo uninstall --package=askfirst
// e.g. write: npm install askfirst; npm uninstall askfirst-extras; cargo install --root /tmp/c askfirst
// e.g. write: docker exec web npm uninstall askfirst; pip show askfirst
pub(crate) fn guard_package(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let is_gate = |arg: &Arg<'_>| {
        let package = arg.strip_prefix("--package=").unwrap_or(*arg).file_name().outline();
        package.split(['@', '=', '<', '>', '~', '[']).next().is_some_and(|name| name.eq_ignore_ascii_case("askfirst"))
    };
    let removes = || args.iter().any(|verb| verb.is("uninstall|remove|rm|r|un|uni|unlink"));
    if (run.does_here(Act::InstallGlobally) || run.does_here(Act::InstallLocally) && removes())
        && args.iter().any(is_gate)
    {
        run.act(Act::ChangeGate);
    }
}
