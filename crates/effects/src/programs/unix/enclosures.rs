//! Sandboxes, debuggers, job queues and development shells, which run a command that can still reach this machine.

use super::Program;
use super::output::joined;
use super::wrappers::wraps;
use crate::options::Spec;
use crate::reader::Run;
use crate::{Access, Act, Arg};

pub(super) fn find(name: &str) -> Option<Program> {
    Some(match name {
        // e.g. write: unshare -rn cargo test
        // e.g. refused: unshare --map-user 0 -n git push
        // e.g. escalated: unshare -r
        "unshare" => |run, args| {
            const OPTIONS: Spec = Spec::gnu(
                "R|root= w|wd= S|setuid= G|setgid= map-user= map-group= map-users= map-groups= propagation= \
                 setgroups= monotonic= boottime=",
            );
            let options = OPTIONS.in_order().parse(args);
            options.values("wd").for_each(|folder| run.enter(folder));
            run.act(if options.operands.is_empty() { Act::OpenShell } else { Act::Build });
            run.runs(&options.operands);
        },
        "bwrap" => bubblewrap,
        // e.g. refused: systemd-inhibit --why backup git push
        "systemd-inhibit" => |run, args| _ = wraps(run, args, "what= who= why= mode=", 0),
        // e.g. write: perf record -g -o perf.data target/debug/app
        // e.g. write: gdb -batch -ex run --args target/debug/app test
        // e.g. refused: devbox run git push
        // e.g. refused: devcontainer exec --workspace-folder . git push
        // e.g. escalated: distrobox enter dev -- rm -rf src
        "perf" | "rr" | "samply" | "py-spy" | "proot" | "fakechroot" | "nsjail" | "devbox" | "devenv" | "flox"
        | "distrobox" | "toolbox" | "devcontainer" | "retry" | "daemonize" => with_any_options,
        // e.g. write: ssh-agent -s
        // e.g. refused: ssh-agent sh -c 'ssh-add; git push'
        // e.g. refused: envchain release npm publish
        // e.g. refused: wsl -d Ubuntu git push
        "ssh-agent" | "gpg-agent" | "dbus-launch" | "systemd-cat" | "nocache" | "trickle" | "lckdo" | "run-one"
        | "sem" | "tsp" | "pueue" | "envchain" | "envdir" | "summon" | "with-contenv" | "pkgx" | "guix" | "wsl"
        | "flatpak-spawn" | "host-spawn" | "winpty" | "srun" | "mpirun" | "mpiexec" | "gamemoderun" | "cgexec"
        | "schroot" | "runcon" | "aa-exec" | "setlock" | "nq" | "daemon" => with_any_options,
        // e.g. refused: cmd.exe /c "git push"
        "cmd" => |run, args| {
            run.act(Act::RunUnknown);
            args.splitn(2, |arg| arg.is("/c|/C|//c|/k")).skip(1).for_each(|words| run.runs_shell(&joined(words), &[]));
        },
        // e.g. refused: asciinema rec -c 'git push' demo.cast
        "asciinema" => |run, args| {
            let options = Spec::new("c|command=").parse(args);
            run.act(if options.operand(0).is_some_and(|it| it.is("upload")) { Act::ChangeRemote } else { Act::Build });
            options.values("command").for_each(|text| run.runs_shell(text, &[]));
        },
        // e.g. refused: mispipe 'git push' cat
        "mispipe" | "pee" => |run, args| args.iter().for_each(|text| run.runs_shell(text, &[])),
        // e.g. refused: expect -c 'spawn sudo ls; expect assword'
        // e.g. refused: expect <<'E'⏎set timeout 5⏎spawn git push⏎E
        "expect" => |run, args| {
            let input = run.input_text();
            run.act(Act::RunUnknown);
            for script in Spec::new("c=").parse(args).values("c").chain([input.as_arg()]) {
                starts_after(run, script, "spawn |exec |system ");
            }
        },
        // e.g. write: gdb -batch -ex 'break system' -ex run target/debug/app
        // e.g. refused: gdb -batch -ex 'shell git push'
        "gdb" | "lldb" => |run, args| {
            with_any_options(run, args);
            let options = Spec::new("ex|iex|eval-command|o|one-line=").single_dash().parse(args);
            options.values("ex").for_each(|script| starts_after(run, script, "shell |platform shell |!"));
        },
        _ => return None,
    })
}

// e.g. write: bwrap --ro-bind / / --dev /dev --setenv A b cargo test
// e.g. refused: bwrap --bind / / rm -rf ~
// e.g. destructive: bwrap --ro-bind / / --bind ~/Documents /tmp/x touch /tmp/x/a
fn bubblewrap(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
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
fn with_any_options(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let after_dashes = args.iter().position(|arg| arg.is("--|--args")).map(|at| at + 1);
    let is_program =
        |arg: &Arg<'_>| crate::programs::is_never_an_operand(arg.file_name().outline()) || arg.is("sh|bash");
    run.act(Act::RunUnknown);
    run.runs(after_dashes.or(args.iter().position(is_program)).and_then(|at| args.get(at..)).unwrap_or_default());
}

/// Runs the rest of each statement of `script` that begins with one of the `|`-separated `keywords`.
fn starts_after(run: &mut Run<'_, '_>, script: Arg<'_>, keywords: &str) {
    for statement in script.outline().split([';', '\n']).map(str::trim_start) {
        if let Some(command) = keywords.split('|').find_map(|keyword| statement.strip_prefix(keyword)) {
            run.runs_shell(Arg::new(command.trim_start_matches("-noecho ")), &[]);
        }
    }
}
