//! The clipboard, and other ways to reach the user's desktop.

use super::{Program, inspects, reads};
use crate::Act::{ChangeLocalState, GainPrivilege, Inspect, PowerOff, RunUnknown};
use crate::options::Spec;
use crate::reader::Run;
use crate::{Access, Arg, Intent};

pub(super) fn find(name: &str) -> Option<Program> {
    Some(match name {
        // e.g. read: pbpaste
        // e.g. write: ls | pbcopy
        // e.g. destructive: xclip -selection clipboard ~/.ssh/id_ed25519
        "pbpaste" | "wl-paste" => |run, args| if args.is_empty() { inspects(run, args) } else { run.act(RunUnknown) },
        "pbcopy" | "wl-copy" | "xsel" | "say" | "notify-send" => |run, _| run.act(ChangeLocalState),
        "xclip" => |run, args| {
            let options = Spec::new("selection|sel|se= t|target= d|display=").single_dash().parse(args);
            reads(run, Access::Show, &options.operands);
            run.act(if options.has("o|out") { Inspect } else { ChangeLocalState });
        },
        // e.g. write: open https://example.com; xdg-open README.md
        "open" | "xdg-open" | "wslview" => |run, args| {
            run.act(RunUnknown);
            for operand in Spec::new("a= b=").parse(args).operands {
                if operand.starts_with("http") {
                    run.request(Intent::Fetch, operand)
                } else {
                    run.file(Access::Load, operand)
                }
            }
        },
        // e.g. write: gio trash notes.txt
        "gio" => |run, args| match args.split_first() {
            Some((verb, paths)) if verb.is("trash|remove") => {
                let options = Spec::new("").parse(paths);
                run.files(if verb.is("trash") { Access::MoveAway } else { Access::Remove }, &options.operands);
                run.files(Access::RemoveTree, options.has("empty").then_some(Arg::UNKNOWN));
            }
            _ => run.act(RunUnknown),
        },
        "osascript" => osascript,
        _ => return None,
    })
}

// e.g. write: osascript -e 'display notification "shut down done"'
// e.g. refused: osascript -e 'do shell script "ls" with administrator privileges'
// e.g. refused: osascript -e 'do shell script "git push"'
// e.g. refused: osascript -e 'tell app "System Events" to shut down'
fn osascript(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    run.act(RunUnknown);
    for script in Spec::new("e= l= s=").parse(args).values("e") {
        // Code and strings alternate.
        let mut pieces = script.outline().split('"');
        while let Some(code) = pieces.next().map(str::trim) {
            let string = pieces.next().map_or(Arg::UNKNOWN, Arg::new);
            if code.ends_with("do shell script") || code.ends_with("do script") {
                run.runs_shell(string, &[]);
            } else if code.contains("administrator privileges") {
                run.act(GainPrivilege);
            } else if ["shut down", "restart", "sleep", "log out"].iter().any(|verb| code.ends_with(verb)) {
                run.act(PowerOff);
            }
        }
    }
}
