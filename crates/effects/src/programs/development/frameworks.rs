//! The command-line tools of frameworks: those that start a project, and those that start another tool inside one.

use super::{Program, launches_after, launches_as};
use crate::Act::*;
use crate::options::Spec;
use crate::programs::table::{Table, does, via};
use crate::reader::Run;
use crate::{Access, Arg};

pub(super) fn find(name: &str) -> Option<Program> {
    Some(match name {
        // e.g. write: npx create-next-app web/shop --use-npm
        // e.g. destructive: npx create-next-app ~/shop
        "create-next-app" | "create-react-app" | "create-vite" | "create-expo-app" | "create-astro" | "degit" => {
            scaffolds
        }
        // e.g. write: ng build; foreman start
        // e.g. destructive: laravel new ~/shop
        // e.g. escalated: foreman run rails db:drop
        // e.g. escalated: melos exec -- rm -rf src
        "ng" | "nest" | "laravel" | "foreman" | "honcho" | "overmind" | "melos" => |run, args| TOOL.describe(run, args),
        // e.g. escalated: bin/spring rails db:drop
        // e.g. refused: fvm flutter pub publish --force
        // e.g. refused: fvm exec git push
        "spring" | "zeus" | "fvm" => |run, args| match args.first() {
            Some(tool) if tool.is("rails|rake|rspec|flutter|dart") => run.launches(args),
            _ => TOOL.describe(run, args),
        },
        // e.g. escalated: microk8s kubectl delete namespace shop
        "microk8s" | "k3s" | "k0s" => |run, args| match args.split_first() {
            Some((tool, rest)) if tool.is("helm|helm3") => launches_as(run, "helm".into(), rest),
            Some((tool, _)) if tool.is("kubectl") => run.launches(args),
            Some((verb, _)) if verb.is("reset") => run.act(DeleteResource),
            Some((verb, _)) if verb.is("status|version") => run.act(Inspect),
            _ => run.act(ControlService),
        },
        // e.g. write: jupyter nbconvert --to script ~/Documents/a.ipynb --output-dir /tmp
        // e.g. destructive: jupyter nbconvert --clear-output ~/Documents/a.ipynb
        // e.g. destructive: python3 -m ipykernel install --user
        // e.g. read: jupyter kernelspec list
        "jupyter" | "ipykernel" => |run, args| JUPYTER.describe(run, args),
        _ => return None,
    })
}

/// Makes a project in the folder that an operand names. Any other, such as a template, is no path out of the workspace.
pub(in crate::programs) fn scaffolds(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::new("t|template= e|example= import-alias=").parse(args);
    run.act(InstallLocally);
    run.files(Access::Fill, options.operands.iter().filter(|path| !path.is_unknown()));
}

const TOOL: Table = Table {
    options: Spec::new("e|env= f|procfile= c|concurrency= scope= ignore="),
    entries: &[
        via(scaffolds, "new"),
        via(|run, args| launches_after(run, TOOL.options, args), "run|exec"),
        // Melos only rehearses unless it is told otherwise.
        does(Publish, "publish --no-dry-run"),
    ],
    otherwise: Build,
};

const JUPYTER: Table = Table {
    options: Spec::new("to= output= output-dir= name= display-name= prefix="),
    entries: &[
        does(Inspect, "kernelspec|server|lab|notebook list"),
        does(InstallGlobally, "** install|uninstall|remove !--sys-prefix|--prefix"),
        via(
            |run, args| run.files(Access::Overwrite, JUPYTER.options.parse(args).operands),
            "nbconvert --inplace|--clear-output",
        ),
    ],
    otherwise: Build,
};
