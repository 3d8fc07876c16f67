//! The small programs that package scripts are made of.

use askfirst_effects::{Access, Act, Arg, Run, Spec};

use super::package_scripts::Scripts;
use super::{joined, launches_after, launches_as};

pub(crate) fn cross_env(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    launches_as(run, "env".into(), args);
}

pub(crate) fn cross_env_shell(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    run.runs_shell(&joined(args), &[]);
}

pub(crate) fn concurrently(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    for command in Spec::new("n|names= c|prefix-colors= p|prefix= s|success= m|max-processes=").parse(args).operands {
        match command.split_once(':').filter(|(manager, _)| manager.is("npm|pnpm|yarn|bun")) {
            Some((_, pattern)) => scripts_matching(run, &[pattern]),
            None => run.runs_shell(command, &[]),
        }
    }
}

pub(crate) fn nodemon(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    run.act(Act::Build);
    Spec::new("x|exec=").parse(args).values("exec").for_each(|command| run.runs_shell(command, &[]));
}

// e.g. write: rimraf notes.txt /tmp/out
// e.g. read: del-cli --dry-run dist
// e.g. escalated: rimraf dist
// e.g. escalated: rimraf --glob '**/*.js'
pub(crate) fn remove(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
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

pub(crate) fn with_env_file(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    const OPTIONS: Spec = Spec::new("e|f|file|env-file= v= p= c=?");
    let options = OPTIONS.in_order().parse(args);
    let own = args.split(|arg| arg.is("--")).next().unwrap_or_default();
    OPTIONS.parse(own).values("file").take(1).for_each(|file| run.loads_dotenv(file));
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

pub(crate) fn scripts_matching(run: &mut Run<'_, '_>, patterns: &[Arg<'_>]) {
    let scripts = Scripts::nearest(run);
    run.act(Act::Build);
    for pattern in patterns.iter().filter_map(|it| it.outline().split(' ').next()) {
        scripts.matching(pattern).for_each(|name| scripts.run(run, name, &[]));
    }
}
