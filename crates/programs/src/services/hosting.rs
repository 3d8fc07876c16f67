//! Platforms that host an application.

use askfirst_effects::Act::{Build, ChangeRemote, DeployToProduction, Publish};
use askfirst_effects::{Arg, Run, Spec};

use super::ssh::remote_shell;
use super::verbs::{by_verb, deploy, deploy_live};

pub(crate) fn cap(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let deploys = args.iter().any(|arg| arg.starts_with("deploy") && !arg.is("deploy:check"));
    if deploys && !args.iter().any(|arg| arg.is("-n|--dry-run")) {
        deploy(run, args)
    }
}

pub(crate) fn surge(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    match args.first() {
        Some(verb) if verb.is("list|whoami|teardown|login|logout") => by_verb(run, args),
        _ => deploy_live(run, args),
    }
}

/// Many a project has a script of this name.
pub(crate) fn render_command(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    match args {
        [group, verb, rest @ ..] if group.is("deploys") && verb.is("create") => deploy_live(run, rest),
        [group, ..] if group.is("deploys|services|jobs|logs|restart") => by_verb(run, args),
        _ => {}
    }
}

/// It pushes a branch.
pub(crate) fn gh_pages(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    run.act(if args.iter().any(|it| it.is("-n|--no-push")) { Build } else { Publish });
}

pub(crate) fn firebase_emulators_exec(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    args.iter().filter(|it| !it.starts_with("-")).for_each(|it| run.runs_shell(it, &[]));
}

pub(crate) fn fly_console(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    remote_shell(run, Spec::new("C|command= a|app=").parse(args).value("command").as_slice());
}

pub(crate) fn heroku_run(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::new("a|app= r|remote= s|size= e|env=").in_order().parse(args);
    remote_shell(run, &options.operands);
}

pub(crate) fn pages_deploy(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let branch = Spec::new("branch=").parse(args).value("branch");
    let is_preview = branch.is_some_and(|name| !name.is("main|master|production|prod"));
    run.act(if is_preview { ChangeRemote } else { DeployToProduction });
}
