//! Sandboxes, profilers and development shells, which run a command that can still reach this machine.

use super::Program;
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
        "perf" | "gdb" | "lldb" | "rr" | "samply" | "py-spy" | "proot" | "fakechroot" | "nsjail" | "devbox"
        | "devenv" | "flox" | "distrobox" | "toolbox" | "devcontainer" | "retry" | "daemonize" => with_any_options,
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
