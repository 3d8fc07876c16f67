//! Job schedulers, fleets of machines, and the services that keep experiments and data sets.

use askfirst_effects::Act::{ChangeLocalState, ChangeRemote, DeleteResource, DeployToProduction, DropData, Query};
use askfirst_effects::{Arg, Run, Spec};

use super::ssh::remote_shell;
use super::verbs::names_production;

pub(crate) fn salt(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    run.act(ChangeRemote);
    if let Some([command, ..]) = args.splitn(2, |arg| arg.is("cmd.run|cmd.shell")).nth(1) {
        remote_shell(run, &[*command]);
    }
}

pub(crate) fn hdfs(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    match args {
        [tool, verb, ..] if tool.is("dfs|fs") => run.act(match verb.outline() {
            "-ls" | "-cat" | "-du" | "-df" | "-count" | "-head" | "-tail" | "-stat" | "-test" => Query,
            "-get" | "-getmerge" | "-copyToLocal" => ChangeLocalState,
            "-rm" | "-rmr" | "-expunge" => DeleteResource,
            _ => ChangeRemote,
        }),
        _ => run.act(if args.contains(&"-format".into()) { DropData } else { ChangeLocalState }),
    }
}

pub(crate) fn dbt(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::new("t|target= s|select= profiles-dir= project-dir=").parse(args);
    let writes = options.operand(0).is_some_and(|verb| verb.is("run|build|seed|snapshot|run-operation"));
    let is_live = options.value("target").is_some_and(names_production);
    run.act(if writes && is_live { DeployToProduction } else { ChangeLocalState });
}

pub(crate) fn ray(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    match args.first() {
        Some(verb) if verb.is("down") => run.act(DeleteResource),
        verb => {
            run.act(if verb.is_some_and(|it| it.is("up|launch|exec|submit")) { ChangeRemote } else { ChangeLocalState })
        }
    }
}
