//! kubectl, and the clients that share its commands.

use super::copies::Transfer;
use super::verbs::{deploys_to, mentions};
use crate::Act::{ChangeLocalState, ChangeRemote, ChangeSystem, DeleteResource, Inspect, Query, RevealSecret};
use crate::options::Spec;
use crate::programs::Program;
use crate::programs::table::{Table, does, via};
use crate::reader::{Run, Site};
use crate::{Access, Act, Arg};

pub(super) fn find(name: &str) -> Option<Program> {
    matches!(name, "kubectl" | "oc" | "k" | "kubecolor").then_some(kubectl)
}

const OPTIONS: Spec = Spec::new(
    "n|namespace= context= cluster= user= s|server= token= as= as-group= as-uid= kubeconfig= request-timeout= v= cache-dir= \
     certificate-authority= client-certificate= client-key= o|output= template= l|selector= field-selector= \
     f|filename= k|kustomize= c|container= image= from-file|from-env-file= from-literal= p|patch= type= replicas= \
     grace-period= timeout= sort-by= output-directory|profile-output|log-file= A|all-namespaces i|stdin t|tty w|watch \
     R|recursive all force prune dry-run insecure-skip-tls-verify h|help",
);

const KUBECTL: Table = Table {
    options: OPTIONS,
    entries: &[
        via(get, "get"),
        via(exec, "exec|debug|run|rsh"),
        via(copy, "cp|rsync"),
        // e.g. read: kubectl -n shop logs -f deploy/web
        // e.g. read: kubectl describe secret db
        // e.g. read: kubectl rollout status deploy/web
        // e.g. read: kubectl auth can-i delete pods
        does(Query, "describe|logs|top|events|explain|diff|wait|version|cluster-info|api-*|whoami|status|projects"),
        does(Query, "rollout status|history"),
        does(Query, "auth can-i|whoami"),
        does(Query, "apply view-last-applied"),
        does(Query, "adm top"),
        via(super::clusters::render, "kustomize"),
        does(Inspect, "help|options|completion|plugin"),
        does(Inspect, "$"),
        // e.g. read: kubectl config get-contexts
        // e.g. destructive: kubectl config view --raw
        // e.g. destructive: kubectl config use-context prod
        does(RevealSecret, "config view --raw|--flatten"),
        does(Inspect, "config view|current-context|get-*"),
        does(ChangeSystem, "config|login|logout|krew"),
        // e.g. read: kubectl delete ns shop --dry-run=server
        // e.g. escalated: kubectl delete ns shop --dry-run=none
        does(Query, "--dry-run"),
        does(RevealSecret, "create token"),
        // e.g. write: kubectl port-forward svc/web 8080:80
        does(ChangeLocalState, "port-forward|proxy"),
        // e.g. escalated: k --context dev delete -f k8s/
        // e.g. escalated: kubectl drain node-1
        // e.g. escalated: kubectl replace --force -f pod.yml
        // e.g. escalated: kubectl apply --prune -l app=shop -f k8s/
        does(DeleteResource, "delete|drain"),
        does(DeleteResource, "adm drain|prune"),
        does(DeleteResource, "replace --force"),
        does(DeleteResource, "apply --prune"),
        via(apply, "apply"),
        via(apply, "set image"),
    ],
    otherwise: ChangeRemote,
};

// e.g. write: kubectl --kubeconfig ./other.yml get pods
// e.g. destructive: kubectl create secret generic app --from-env-file=.env --dry-run=client -o yaml
fn kubectl(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = OPTIONS.parse(args);
    let sent = options.values("from-file").map(|file| file.split_once('=').map_or(file, |(_, path)| path));
    run.files(Access::ShowTree, sent);
    run.files(Access::Fill, options.values("output-directory"));
    // Such a file can name a program to run for credentials. Those in `~/.kube` are the user's own.
    if options.values("kubeconfig").any(|path| !path.outline().contains("/.kube/")) {
        run.steer();
    }
    KUBECTL.describe(run, args);
}

// e.g. read: kubectl get secrets -n shop
// e.g. read: kubectl get pod secret-sync -o yaml
// e.g. read: kubectl get secret db -o jsonpath='{.metadata.name}'
// e.g. destructive: kubectl get secret/db -o jsonpath='{.data.password}'
// e.g. destructive: kubectl get cm,secrets -oyaml
// e.g. destructive: kubectl get --raw /api/v1/namespaces/shop/secrets
fn get(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = OPTIONS.parse(args);
    let is_secret = |kind: &str| Arg::new(&kind.to_ascii_lowercase()).is("secret|secrets");
    let kinds = options.operands.iter().enumerate().filter(|(index, it)| *index == 0 || it.outline().contains('/'));
    let names_secrets = kinds.flat_map(|(_, it)| it.outline().split([',', '/', '.'])).any(is_secret);
    let shows_data = |format: Arg<'_>| match format.split_once('=') {
        Some((_, fields)) => mentions(fields, "data|annotations") || !mentions(fields, "metadata|type"),
        None => !format.is("name|wide"),
    };
    let is_shown = options.has("raw") || options.values("output|template").any(shows_data);
    run.act(if names_secrets && is_shown { RevealSecret } else { Query });
}

// e.g. destructive: kubectl apply -f k8s/ -n shop
// e.g. escalated: kubectl --context prod-eu apply -f k8s/
fn apply(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    deploys_to(run, OPTIONS.parse(args).values("context|namespace|kustomize"));
}

// e.g. destructive: kubectl exec -it web -c app -- ls /app
// e.g. read: kubectl run web --image nginx --dry-run=client -o yaml
// e.g. escalated: kubectl exec ops -- terraform destroy --dry-run
fn exec(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = OPTIONS.parse(args);
    if options.is_on("dry-run") {
        return run.act(Act::Query);
    }
    run.act(ChangeRemote);
    run.moves_to(Site::Remote);
    run.launches(options.operands_from(options.before_dashes.unwrap_or(1)));
}

// e.g. write: kubectl cp shop/web:/tmp/heap.bin heap.bin
// e.g. destructive: kubectl cp notes.txt shop/web:/tmp/
fn copy(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let operands = OPTIONS.parse(args).operands;
    let recursive = operands.first().is_some_and(|source| run.is_folder(source));
    Transfer { is_far: |operand| operand.outline().contains(':'), recursive, ..Transfer::FILES }
        .describe(run, &operands);
}
