//! The other clouds.

use askfirst_effects::Act::{ChangeLocalState, ChangeRemote, DeleteResource, MergePullRequest, Query};
use askfirst_effects::{Access, Arg, Intent, Run, Spec};

use super::copies::Transfer;
use super::ssh::remote_shell;
use super::verbs::mentions;
use super::web::{download, intent_of};
use crate::records;

pub(crate) fn gcloud(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    match args {
        [track, rest @ ..] if track.is("alpha|beta") => records::GCLOUD.describe(run, rest),
        _ => records::GCLOUD.describe(run, args),
    }
}

pub(crate) fn compute_ssh(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = records::GCLOUD.options().parse(args);
    let passed = options.operands_from(options.before_dashes.unwrap_or(usize::MAX));
    if passed.iter().any(|arg| arg.is("-N|-NL|-fN")) {
        return run.act(ChangeLocalState);
    }
    let command = passed.iter().copied().skip_while(|arg| arg.starts_with("-"));
    remote_shell(run, &options.values("command").chain(command).collect::<Vec<_>>());
}

pub(crate) fn compute_copy(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = records::GCLOUD.options().parse(args);
    Transfer { recursive: options.has("recurse"), ..Transfer::FILES }.describe(run, &options.operands);
}

pub(crate) fn rest(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::new("m|method= u|url|uri= output-file=").parse(args);
    let url = options.value("url").filter(|url| !url.starts_with("/")).unwrap_or("management.azure.com".into());
    run.request(intent_of(options.values("method")).unwrap_or(Intent::Fetch), url);
    options.values("output-file").for_each(|path| download(run, path));
}

/// In complete mode, it deletes whatever the template does not name.
// e.g. escalated: az deployment group create -g shop --mode Complete -f main.bicep
// e.g. destructive: az deployment group create -g shop -f main.bicep
pub(crate) fn deployment(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let mode = Spec::new("mode=").parse(args).value("mode");
    run.act(if mode.is_some_and(|mode| mentions(mode, "complete")) { DeleteResource } else { ChangeRemote });
}

// e.g. escalated: az repos pr update --id 12 --status completed
// e.g. destructive: az repos pr create --title completed
pub(crate) fn pull_request(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::new("status= auto-complete=").parse(args);
    let merges = options.value("status").is_some_and(|it| it.could_be("completed")) || options.is_on("auto-complete");
    run.act(if merges { MergePullRequest } else { ChangeRemote });
}

pub(crate) fn blob_download(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::new("f|file|dest= d|destination=").parse(args);
    run.act(Query);
    options.values("file").for_each(|path| download(run, path));
    run.files(Access::Fill, options.values("destination"));
}
