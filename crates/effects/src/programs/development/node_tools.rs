//! The small programs that package scripts are made of.

use super::package_scripts::Scripts;
use super::{Program, joined, launches_after, launches_as, launches_rest};
use crate::options::Spec;
use crate::reader::Run;
use crate::{Access, Act, Arg};

pub(super) fn find(name: &str) -> Option<Program> {
    Some(match name {
        "rimraf" | "del" | "del-cli" | "premove" => remove,
        // e.g. escalated: npx shx rm -rf src
        "shx" | "c8" | "nyc" => launches_rest,
        // e.g. refused: cross-env NODE_ENV=production npm publish
        "cross-env" => |run, args| launches_as(run, "env".into(), args),
        "cross-env-shell" => |run, args| run.runs_shell(&joined(args), &[]),
        // e.g. refused: dotenv -e .env.ci -- npm publish
        // e.g. destructive: dotenv list
        "dotenv" | "dotenvx" | "env-cmd" => with_env_file,
        // e.g. escalated: concurrently -n a,b 'tsc -w' npm:nuke
        "concurrently" | "conc" => |run, args| {
            for command in
                Spec::new("n|names= c|prefix-colors= p|prefix= s|success= m|max-processes=").parse(args).operands
            {
                match command.split_once(':').filter(|(manager, _)| manager.is("npm|pnpm|yarn|bun")) {
                    Some((_, pattern)) => scripts_matching(run, &[pattern]),
                    None => run.runs_shell(command, &[]),
                }
            }
        },
        // e.g. refused: run-s test 'sh*'
        "npm-run-all" | "npm-run-all2" | "run-s" | "run-p" => scripts_matching,
        "nodemon" => |run, args| {
            run.act(Act::Build);
            Spec::new("x|exec=").parse(args).values("exec").for_each(|command| run.runs_shell(command, &[]));
        },
        // e.g. write: npx kill-port 3000
        "kill-port" => |run, _| run.act(Act::Signal),
        _ => return None,
    })
}

// e.g. write: rimraf notes.txt /tmp/out
// e.g. read: del-cli --dry-run dist
// e.g. escalated: rimraf dist
// e.g. escalated: rimraf --glob '**/*.js'
fn remove(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::new("d|dry-run cwd=").parse(args);
    if run.name().starts_with("del") && options.is_on("dry-run") {
        return run.act(Act::Inspect);
    }
    options.value("cwd").into_iter().for_each(|folder| run.enter(folder));
    for path in options.operands {
        if let Some((start, _)) = path.split_once('*') {
            let folder = start.outline().rfind('/').and_then(|end| start.outline().get(..=end)).unwrap_or(".");
            run.file(Access::RemoveTree, &Arg::new(folder).some_below(path));
        } else {
            let is_file = run.exists(path) && !run.is_folder(path);
            run.file(if is_file { Access::Remove } else { Access::RemoveTree }, path);
        }
    }
    run.only_touches_files();
}

fn with_env_file(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    const OPTIONS: Spec = Spec::new("e|f|file|env-file= v= p= c=?");
    let options = OPTIONS.in_order().parse(args);
    match options.operands.split_first() {
        Some((verb, rest)) if verb.is("run") => launches_after(run, OPTIONS, rest),
        Some((verb, _)) if verb.is("list|get") => {
            run.file(Access::Show, options.value("file").unwrap_or(".env".into()))
        }
        Some((verb, _)) if verb.is("set|unset") => {
            run.file(Access::Overwrite, options.value("f").unwrap_or(".env".into()))
        }
        _ if options.has("p") => run.act(Act::RevealSecret),
        // `-c` may have taken the first operand for its value.
        Some((_, [dashes, command @ ..])) if options.has("c") && dashes.is("--") => run.launches(command),
        _ => run.launches(&options.operands),
    }
}

pub(super) fn scripts_matching(run: &mut Run<'_, '_>, patterns: &[Arg<'_>]) {
    let scripts = Scripts::nearest(run);
    run.act(Act::Build);
    for pattern in patterns.iter().filter_map(|it| it.outline().split(' ').next()) {
        scripts.matching(pattern).for_each(|name| scripts.run(run, name, &[]));
    }
}
