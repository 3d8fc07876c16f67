//! cargo, rustup and go.

use askfirst_effects::Act::*;
use askfirst_effects::{Access, Act, Arg, Run, Spec, Value};

use super::{builds_into, changes_project, installs_globally_unless_into, launches_as};
use crate::records;

pub(crate) fn cargo_fmt(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    if args.iter().any(|arg| arg.is("--check")) { run.act(Inspect) } else { changes_crate(run, args, Build) }
}

pub(crate) fn cargo_add(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    changes_crate(run, args, InstallLocally);
}

pub(crate) fn cargo_new(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    run.file(Access::Fill, Spec::new("name= vcs= edition=").parse(args).operand(0).unwrap_or(".".into()))
}

pub(crate) fn cargo_sqlx(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    launches_as(run, "sqlx".into(), args);
}

pub(crate) fn rustup_run(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    run.launches(Spec::new("").in_order().parse(args).operands_from(1));
}

pub(crate) fn go_install(run: &mut Run<'_, '_>, _: &[Arg<'_>]) {
    installs_globally_unless_into(run, run.exported("GOBIN").as_ref().map(Value::as_arg));
}

pub(crate) fn go_get(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    records::GO.options().parse(args).value("C").into_iter().for_each(|folder| run.enter(folder));
    changes_project(run, InstallLocally);
}

// e.g. refused: cargo +nightly publish
// e.g. write: cargo --config 'build.rustc="./x"' tree
pub(crate) fn cargo(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let args = args.split_first().filter(|(first, _)| first.starts_with("+")).map_or(args, |(_, rest)| rest);
    if args.iter().take_while(|arg| !arg.is("--")).any(|arg| arg.starts_with("--config")) {
        run.steer();
    }
    records::CARGO.describe(run, args);
}

fn changes_crate(run: &mut Run<'_, '_>, args: &[Arg<'_>], act: Act) {
    if let Some(manifest) = records::CARGO.options().parse(args).value("manifest-path") {
        run.enter(&manifest.join("..".into()));
    }
    changes_project(run, act);
}

pub(crate) fn cargo_build(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    run.act(Build);
    run.files(Access::Fill, records::CARGO.options().parse(args).values("target-dir"));
}

pub(crate) fn cargo_clean(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = records::CARGO.options().parse(args);
    run.act(Build);
    run.files(Access::RemoveTree, options.value("target-dir").filter(|_| !options.is_on("dry-run")));
}

pub(crate) fn cargo_install(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = records::CARGO.options().parse(args);
    let moved = run.exported("CARGO_INSTALL_ROOT").or(run.exported("CARGO_HOME"));
    installs_globally_unless_into(run, options.value("root").or(moved.as_ref().map(Value::as_arg)));
}

pub(crate) fn cargo_watch(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::new("s|shell= x|exec= w|watch= i|ignore= d|delay=").parse(args);
    run.act(Build);
    options.values("shell").for_each(|text| run.runs_shell(text, &[]));
    options.values("exec").for_each(|text| run.runs_shell(&Value::literal("cargo ").followed_by(text), &[]));
    run.runs(options.operands_from(options.before_dashes.unwrap_or(usize::MAX)));
}

pub(crate) fn go_build(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = records::GO.options().parse(args);
    options.value("C").into_iter().for_each(|folder| run.enter(folder));
    builds_into(run, &options, "o");
    options.values("exec").for_each(|command| run.runs_shell(command, &[]));
}

// e.g. write: go run ./cmd/shop -o ~/x
// e.g. refused: go run github.com/goreleaser/goreleaser/v2@latest release
pub(crate) fn go_run(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    run.act(Build);
    let options = records::GO.options().in_order().parse(args);
    options.values("exec").for_each(|command| run.runs_shell(command, &[]));
    let Some((module, _)) = options.operand(0).and_then(|package| package.split_once('@')) else { return };
    let is_version = |part: &&str| part.strip_prefix('v').is_some_and(|number| Arg::new(number).is_number());
    if let Some(name) = module.outline().rsplit('/').find(|part| !is_version(part)) {
        launches_as(run, Arg::new(name), options.operands_from(1));
    }
}
