//! Version control, package managers, task runners and agents.

pub(crate) mod agent_tools;
pub(crate) mod agents;
pub(crate) mod askfirst;
pub(crate) mod forges;
pub(crate) mod frameworks;
pub(crate) mod git;
pub(crate) mod languages;
pub(crate) mod node;
pub(crate) mod node_tools;
pub(crate) mod other_vcs;
pub(crate) mod package_scripts;
pub(crate) mod python;
mod recipes;
pub(crate) mod releases;
pub(crate) mod rust_and_go;
pub(crate) mod scaffolds;
pub(crate) mod source_tools;
pub(crate) mod task_runners;

pub(crate) use package_scripts::scripts_in;

use askfirst_effects::{Access, Act, Arg, Options, Run, Spec};

use super::output::joined;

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
        .any(|value| !value.as_arg().is("") && !value.as_arg().says_off())
}

/// Launches the command that follows the options in `spec`.
fn launches_after(run: &mut Run<'_, '_>, spec: Spec, args: &[Arg<'_>]) {
    run.launches(&spec.in_order().parse(args).operands);
}

/// `bundle exec COMMAND` and its kin, which have no options that take a value.
pub(crate) fn launches_rest(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    launches_after(run, Spec::new(""), args);
}

/// Launches `program` with `args`, for a name that stands for another.
fn launches_as(run: &mut Run<'_, '_>, program: Arg<'_>, args: &[Arg<'_>]) {
    run.launches(&[&[program], args].concat());
}
