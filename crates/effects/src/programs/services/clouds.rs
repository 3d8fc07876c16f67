//! The other clouds.

use super::buckets::storage;
use super::copies::Transfer;
use super::databases::statements;
use super::ssh::remote_shell;
use super::verbs::{by_verb, deploy, deploy_live, mentions};
use super::web::{download, intent_of};
use crate::Act::{
    Build, ChangeLocalState, ChangeRemote, ChangeSystem, DeleteResource, DropData, Inspect, InstallGlobally,
    MergePullRequest, Publish, Query, RevealSecret,
};
use crate::options::Spec;
use crate::programs::Program;
use crate::programs::table::{Table, does, via};
use crate::reader::Run;
use crate::{Access, Arg, Intent};

pub(super) fn find(name: &str) -> Option<Program> {
    Some(match name {
        "gcloud" => gcloud,
        "az" => |run, args| AZURE.describe(run, args),
        "doctl" | "hcloud" | "oci" | "linode-cli" | "vultr-cli" | "scw" | "civo" | "openstack" | "ibmcloud"
        | "aliyun" | "exo" | "databricks" | "confluent" | "twilio" | "tailscale" | "jira" | "acli" | "upctl" | "yc"
        | "tccli" | "auth0" | "okta" | "akamai" | "flarectl" | "datadog-ci" => |run, args| CLOUD.describe(run, args),
        _ => return None,
    })
}

const GCLOUD_OPTIONS: Spec = Spec::new(
    "project= account= configuration= format= filter= zone= region= verbosity= impersonate-service-account= command= \
     q|quiet recurse tunnel-through-iap h|help",
);

// e.g. read: gcloud --project shop compute instances list
// e.g. read: gcloud compute instances describe delete-me
// e.g. read: gcloud logging read 'severity>=ERROR' --limit 5
// e.g. read: gcloud config get-value project
// e.g. destructive: gcloud compute instances stop list
// e.g. destructive: gcloud secrets versions access latest --secret db
// e.g. destructive: gcloud auth print-access-token
// e.g. destructive: gcloud container clusters get-credentials shop
// e.g. destructive: gcloud projects remove-iam-policy-binding shop --member a
// e.g. destructive: gcloud run deploy shop-staging --source .
// e.g. escalated: gcloud beta sql instances delete shop -q
// e.g. escalated: gcloud logging logs delete app
// e.g. escalated: gcloud app deploy
// e.g. escalated: gcloud compute ssh web --command 'docker volume prune'
// e.g. refused: gcloud builds submit --tag gcr.io/shop/web
const GCLOUD: Table = Table {
    options: GCLOUD_OPTIONS,
    entries: &[
        does(Inspect, "help|topic|info|version"),
        via(storage, "storage"),
        via(compute_ssh, "compute ssh"),
        via(compute_copy, "compute scp"),
        does(RevealSecret, "secrets versions access"),
        does(RevealSecret, "** print-*-token|get-key-string|config-helper"),
        does(ChangeSystem, "** get-credentials"),
        does(InstallGlobally, "components install|update|remove"),
        does(ChangeLocalState, "emulators"),
        does(Publish, "builds submit --tag|-t"),
        does(Query, "builds log"),
        does(DropData, "sql backups restore"),
        via(statements, "spanner databases execute-sql"),
        does(ChangeRemote, "app|run deploy --no-promote|--no-traffic"),
        via(deploy_live, "app deploy"),
        via(deploy, "run|functions deploy"),
        via(by_verb, ""),
    ],
    otherwise: ChangeRemote,
};

fn gcloud(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    match args {
        [track, rest @ ..] if track.is("alpha|beta") => GCLOUD.describe(run, rest),
        _ => GCLOUD.describe(run, args),
    }
}

fn compute_ssh(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = GCLOUD_OPTIONS.parse(args);
    let passed = options.operands_from(options.before_dashes.unwrap_or(usize::MAX));
    if passed.iter().any(|arg| arg.is("-N|-NL|-fN")) {
        return run.act(ChangeLocalState);
    }
    let command = passed.iter().copied().skip_while(|arg| arg.starts_with("-"));
    remote_shell(run, &options.values("command").chain(command).collect::<Vec<_>>());
}

fn compute_copy(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = GCLOUD_OPTIONS.parse(args);
    Transfer { recursive: options.has("recurse"), ..Transfer::FILES }.describe(run, &options.operands);
}

// e.g. read: az vm list -g shop -o table
// e.g. read: az deployment group what-if -g shop
// e.g. read: az keyvault secret list --vault-name shop
// e.g. destructive: az vm start --name list
// e.g. destructive: az keyvault secret show --name db
// e.g. destructive: az storage account keys list -n shop
// e.g. escalated: az search service delete -n shop
// e.g. escalated: az group delete -n shop --yes
// e.g. escalated: az rest --method delete --url https://management.azure.com/x
// e.g. refused: az acr build -r shop -t web:1 .
const AZURE: Table = Table {
    options: Spec::new("subscription= o|output= query= n|name= g|resource-group= h|help"),
    entries: &[
        does(RevealSecret, "keyvault secret show|download"),
        does(RevealSecret, "** get-access-token|list-keys|show-connection-string|list-publishing-*|generate-sas"),
        does(RevealSecret, "** keys|credential|admin-key|appsettings|connection-string list|show"),
        does(ChangeSystem, "** get-credentials"),
        does(InstallGlobally, "extension add|remove|update"),
        does(Build, "bicep"),
        does(Publish, "acr build !--no-push"),
        does(Publish, "acr import"),
        does(Query, "deployment --what-if"),
        via(deployment, "deployment * create"),
        via(pull_request, "repos pr update|create"),
        via(rest, "rest"),
        via(blob_download, "storage blob|file download|download-batch"),
        via(deploy, "webapp|functionapp|containerapp deploy|up"),
        via(by_verb, ""),
    ],
    otherwise: ChangeRemote,
};

fn rest(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::new("m|method= u|url|uri= output-file=").parse(args);
    let url = options.value("url").filter(|url| !url.starts_with("/")).unwrap_or("management.azure.com".into());
    run.request(intent_of(options.values("method")).unwrap_or(Intent::Fetch), url);
    options.values("output-file").for_each(|path| download(run, path));
}

/// In complete mode, it deletes whatever the template does not name.
// e.g. escalated: az deployment group create -g shop --mode Complete -f main.bicep
// e.g. destructive: az deployment group create -g shop -f main.bicep
fn deployment(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let mode = Spec::new("mode=").parse(args).value("mode");
    run.act(if mode.is_some_and(|mode| mentions(mode, "complete")) { DeleteResource } else { ChangeRemote });
}

// e.g. escalated: az repos pr update --id 12 --status completed
// e.g. destructive: az repos pr create --title completed
fn pull_request(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::new("status= auto-complete=").parse(args);
    let merges = options.value("status").is_some_and(|it| it.could_be("completed")) || options.is_on("auto-complete");
    run.act(if merges { MergePullRequest } else { ChangeRemote });
}

fn blob_download(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::new("f|file|dest= d|destination=").parse(args);
    run.act(Query);
    options.values("file").for_each(|path| download(run, path));
    run.files(Access::Fill, options.values("destination"));
}

// e.g. read: doctl compute ssh-key list
// e.g. destructive: hcloud server poweroff web
// e.g. destructive: doctl kubernetes cluster kubeconfig show shop
// e.g. escalated: oci compute instance terminate --instance-id a
// e.g. escalated: hcloud server rebuild web --image debian-12
const CLOUD: Table = Table {
    options: Spec::new("context= profile= region= o|output= format="),
    entries: &[
        does(RevealSecret, "** kubeconfig|secret-bundle|token show|get"),
        does(RevealSecret, "auth token"),
        does(RevealSecret, "databases connection"),
        does(DeleteResource, "server|linodes rebuild"),
        via(by_verb, ""),
    ],
    otherwise: ChangeRemote,
};
