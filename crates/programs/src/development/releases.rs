//! Tools whose job is to publish, and the monorepo tools that can.

use askfirst_effects::Act::*;
use askfirst_effects::{Arg, Run, Spec};

use super::launches_rest;
use super::node_tools::scripts_matching;
use crate::records;

pub(crate) fn bumpp(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    run.act(if Spec::new("no-push").parse(args).has("no-push") { RecordHistory } else { Push });
}

pub(crate) fn ghp_import(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    run.act(if Spec::gnu("p|push m= r= b=").parse(args).has("p") { Push } else { Build });
}

pub(crate) fn docusaurus(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    match args.split_first() {
        Some((verb, rest)) if verb.is("deploy|shipit|release|canary|next|latest") => releases(run, rest),
        _ => run.act(Build),
    }
}

pub(crate) fn electron_builder(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::new("p|publish= push").parse(args);
    let publishes = options.is_on("push") || options.value("publish").is_some_and(|when| !when.is("never"));
    run.act(if publishes { Publish } else { Build });
}

pub(crate) fn luarocks(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    if let [verb, command @ ..] = args
        && verb.is("exec")
    {
        return launches_rest(run, command);
    }
    records::QUARTO.describe(run, args);
    if args.first().is_some_and(|verb| verb.is("install|remove"))
        && !Spec::new("").parse(args).has("tree|deps-only|help")
    {
        run.act(InstallGlobally);
    }
}

pub(crate) fn turbo(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::new("F|filter= concurrency= dry|dry-run=?").parse(args);
    scripts_matching(run, if options.has("dry-run") { &[] } else { &options.operands });
}

pub(crate) fn releases(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::new("d|dry-run").parse(args);
    let only_looks = options.is_on("dry-run|noop|preview|print|release-version|changelog") || options.has("h|help");
    run.act(if only_looks { Build } else { Publish });
}

pub(crate) fn goreleaser(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = records::GORELEASER.options().parse(args);
    let skips = options.values("skip").any(|steps| steps.outline().split(',').any(|step| step == "publish"));
    run.act(if skips || options.is_on("snapshot|skip-publish|v|h") { Build } else { Publish });
}
