//! What installs onto clusters and schedulers, and the clusters and virtual machines of one's own.

use askfirst_effects::Act::{Build, ChangeLocalState, ChangeSystem, Inspect};
use askfirst_effects::{Access, Arg, Run, Site, Spec};

use super::verbs::deploys_to;
use crate::records;

pub(crate) fn kubectx(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    run.act(if args.iter().all(|arg| arg.is("-c|--current")) { Inspect } else { ChangeSystem });
}

pub(crate) fn helm_render(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = records::HELM.options().parse(args);
    run.act(if options.has("post-renderer|dependency-update") { Build } else { Inspect });
    run.files(Access::Fill, options.values("output-dir"));
}

pub(crate) fn helm_save(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    run.file(Access::Fill, records::HELM.options().parse(args).value("destination").unwrap_or(".".into()));
}

pub(crate) fn helm_install(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    deploys_to(run, records::HELM.options().parse(args).values("namespace|kube-context|values"));
}

pub(crate) fn render(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::new("o|output=").parse(args);
    run.act(if options.has("enable-exec|enable-alpha-plugins|helm-command") { Build } else { Inspect });
    run.files(Access::Overwrite, options.values("output"));
}

pub(crate) fn bundled_kubectl(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let rest = args.splitn(2, |arg| arg.is("--")).last().unwrap_or_default();
    run.launches(&[&["kubectl".into()], rest].concat());
}

pub(crate) fn guest_shell(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::new("c|command= p|profile= n|node=").parse(args);
    let names_machine = !Arg::new(run.name()).is("minikube|colima");
    let words = options.operands_from(options.before_dashes.unwrap_or(names_machine.into()));
    run.act(ChangeLocalState);
    run.moves_to(Site::Container);
    match (options.value("command"), words) {
        (Some(text), _) | (None, &[text]) => run.runs_shell(text, &[]),
        (None, []) => run.runs_shell_from_input(&[]),
        (None, _) => run.launches(words),
    }
}
