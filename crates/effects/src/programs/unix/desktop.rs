//! The clipboard, and other ways to reach the user's desktop.

use super::{Program, inspects, reads};
use crate::Act::{ChangeGate, ChangeLocalState, Inspect, InstallGlobally, RunUnknown};
use crate::options::Spec;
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
        // e.g. write: code src/main.rs
        // e.g. destructive: code --install-extension rust-lang.rust-analyzer
        // e.g. every-time: code --add-mcp '{"name": "files"}'
        "code" | "codium" | "cursor" => |run, args| {
            run.act(match Spec::new("").parse(args) {
                options if options.has("add-mcp") => ChangeGate,
                options if options.has("install-extension|uninstall-extension|update-extensions") => InstallGlobally,
                _ => RunUnknown,
            });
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

        _ => return None,
    })
}
