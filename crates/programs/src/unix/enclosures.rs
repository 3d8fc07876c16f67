//! Sandboxes, debuggers, job queues and development shells, which run a command that can still reach this machine.

use askfirst_effects::{Access, Act, Arg, Run, Spec};

use super::output::joined;

pub(crate) fn unshare(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    const OPTIONS: Spec = Spec::gnu(
        "R|root= w|wd= S|setuid= G|setgid= map-user= map-group= map-users= map-groups= propagation= \
                 setgroups= monotonic= boottime=",
    );
    let options = OPTIONS.in_order().parse(args);
    options.values("wd").for_each(|folder| run.enter(folder));
    run.act(if options.operands.is_empty() { Act::OpenShell } else { Act::Build });
    run.runs(&options.operands);
}

pub(crate) fn cmd(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    run.act(Act::RunUnknown);
    args.splitn(2, |arg| arg.is("/c|/C|//c|/k")).skip(1).for_each(|words| run.runs_shell(&joined(words), &[]));
}

pub(crate) fn asciinema(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::new("c|command=").parse(args);
    run.act(if options.operand(0).is_some_and(|it| it.is("upload")) { Act::ChangeRemote } else { Act::Build });
    options.values("command").for_each(|text| run.runs_shell(text, &[]));
}

pub(crate) fn sandbox_runtime(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::new("s|settings= c= control-fd=").in_order().parse(args);
    run.act(Act::Build);
    match (options.value("c"), options.operands.as_slice()) {
        (Some(text), _) | (None, &[text]) => run.runs_shell(text, &[]),
        (None, command) => run.runs(command),
    }
}

pub(crate) fn mispipe(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    args.iter().for_each(|text| run.runs_shell(text, &[]));
}

pub(crate) fn expect(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let input = run.input_text();
    run.act(Act::RunUnknown);
    for script in Spec::new("c=").parse(args).values("c").chain([input.as_arg()]) {
        starts_after(run, script, "spawn |exec |system ");
    }
}

pub(crate) fn gdb(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    with_any_options(run, args);
    let options = Spec::new("ex|iex|eval-command|o|one-line=").single_dash().parse(args);
    options.values("ex").for_each(|script| starts_after(run, script, "shell |platform shell |!"));
}

// e.g. write: bwrap --ro-bind / / --dev /dev --setenv A b cargo test
// e.g. refused: bwrap --bind / / rm -rf ~
// e.g. destructive: bwrap --ro-bind / / --bind ~/Documents /tmp/x touch /tmp/x/a
pub(crate) fn bubblewrap(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    const OPTIONS: Spec = Spec::new(
        "bind|bind-try|dev-bind|dev-bind-try== ro-bind|ro-bind-try|bind-fd|ro-bind-fd|bind-data|ro-bind-data== \
         setenv|symlink|file|chmod== chdir= proc|dev|tmpfs|mqueue|dir|remount-ro|overlay-src|tmp-overlay|ro-overlay= \
         args|argv0|userns|userns2|pidns|uid|gid|hostname|unsetenv|lock-file|seccomp|cap-add|cap-drop|perms|size= \
         sync-fd|block-fd|info-fd|json-status-fd|add-seccomp-fd|userns-block-fd|exec-label|file-label=",
    );
    let options = OPTIONS.in_order().parse(args);
    run.act(Act::Build);
    // Under another name, the command's own paths do not show that a folder is written.
    for bind in options.values("bind").collect::<Vec<_>>().chunks(2) {
        run.files(Access::Fill, bind.first().filter(|source| bind.last() != Some(source)));
    }
    options.values("chdir").for_each(|folder| run.enter(folder));
    run.runs(&options.operands);
}

/// The command begins after `--`, or else at the first word that can only be a program.
pub(crate) fn with_any_options(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let after_dashes = args.iter().position(|arg| arg.is("--|--args")).map(|at| at + 1);
    let is_program = |arg: &Arg<'_>| crate::naming::is_never_an_operand(arg.file_name().outline()) || arg.is("sh|bash");
    run.act(Act::RunUnknown);
    match after_dashes.or(args.iter().position(is_program)).and_then(|at| args.get(at..)) {
        Some(command) => run.runs(command),
        None => crate::wrapped::may_wrap(run, args),
    }
}

/// Runs the rest of each statement of `script` that begins with one of the `|`-separated `keywords`.
fn starts_after(run: &mut Run<'_, '_>, script: Arg<'_>, keywords: &str) {
    for statement in script.outline().split([';', '\n']).map(str::trim_start) {
        if let Some(command) = keywords.split('|').find_map(|keyword| statement.strip_prefix(keyword)) {
            run.runs_shell(Arg::new(command.trim_start_matches("-noecho ")), &[]);
        }
    }
}
