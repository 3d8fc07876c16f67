//! Version control, package managers, task runners and agents.

mod agents;
mod askfirst;
mod forges;
mod frameworks;
mod git;
mod languages;
mod node;
mod node_tools;
mod other_vcs;
mod package_scripts;
mod python;
mod releases;
mod rust_and_go;
mod source_tools;
mod task_runners;

pub(super) use frameworks::scaffolds;
pub(super) use package_scripts::scripts_in;

use super::Program;
use super::output::joined;
use crate::options::{Options, Spec};
use crate::reader::Run;
use crate::{Access, Act, Arg};

pub(super) fn find(name: &str) -> Option<Program> {
    let families = [
        git::find,
        rust_and_go::find,
        node::find,
        python::find,
        forges::find,
        task_runners::find,
        source_tools::find,
        node_tools::find,
        languages::find,
        frameworks::find,
        releases::find,
        other_vcs::find,
        agents::find,
        askfirst::find,
    ];
    families.into_iter().find_map(|find| find(name))
}

/// Builds, and writes to whatever the options called `outputs` name.
fn builds_into(run: &mut Run<'_, '_>, options: &Options<'_>, outputs: &str) {
    run.act(Act::Build);
    for path in options.values(outputs).filter(|path| !path.is("-")) {
        let is_folder = path.outline().ends_with('/') || run.is_folder(path);
        run.file(if is_folder { Access::Fill } else { Access::Overwrite }, path);
    }
}

/// Rewrites the sources or the manifest of the project in the working directory, where that is known.
fn changes_project(run: &mut Run<'_, '_>, act: Act) {
    run.act(act);
    if run.is_folder(".") && !run.is_ordinary(".") {
        run.file(Access::Fill, ".");
    }
}

/// Installs into `folder` if one is given, and else for the whole machine or user.
fn installs_globally_unless_into(run: &mut Run<'_, '_>, folder: Option<Arg<'_>>) {
    run.act(if folder.is_some() { Act::InstallLocally } else { Act::InstallGlobally });
    run.files(Access::Fill, folder);
}

/// Whether the call sets one of the variables `names`, which stand for an option, to something other than "off".
fn is_switched_on(run: &Run<'_, '_>, names: &str) -> bool {
    names
        .split('|')
        .filter_map(|name| run.variable(name))
        .any(|value| !value.as_arg().is("|0|false|False|FALSE|no|off"))
}

/// Launches the command that follows the options in `spec`.
fn launches_after(run: &mut Run<'_, '_>, spec: Spec, args: &[Arg<'_>]) {
    run.launches(&spec.in_order().parse(args).operands);
}

/// `bundle exec COMMAND` and its kin, which have no options that take a value.
fn launches_rest(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    launches_after(run, Spec::new(""), args);
}

/// Launches `program` with `args`, for a name that stands for another.
fn launches_as(run: &mut Run<'_, '_>, program: Arg<'_>, args: &[Arg<'_>]) {
    run.launches(&[&[program], args].concat());
}
