//! kubectl, and the clients that share its commands.

use askfirst_effects::Act::{ChangeRemote, Query, RevealSecret};
use askfirst_effects::{Access, Act, Arg, Run, Site};

use super::copies::Transfer;
use super::verbs::{deploys_to, mentions};
use crate::records;

// e.g. write: kubectl --kubeconfig ./other.yml get pods
// e.g. destructive: kubectl create secret generic app --from-env-file=.env --dry-run=client -o yaml
pub(crate) fn kubectl(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = records::KUBECTL.options().parse(args);
    let sent = options.values("from-file").map(|file| file.split_once('=').map_or(file, |(_, path)| path));
    run.files(Access::ShowTree, sent);
    run.files(Access::Fill, options.values("output-directory"));
    // Such a file can name a program to run for credentials. Those in `~/.kube` are the user's own.
    if options.values("kubeconfig").any(|path| !path.outline().contains("/.kube/")) {
        run.steer();
    }
    records::KUBECTL.describe(run, args);
}

// e.g. read: kubectl get secrets -n shop
// e.g. read: kubectl get pod secret-sync -o yaml
// e.g. read: kubectl get secret db -o jsonpath='{.metadata.name}'
// e.g. destructive: kubectl get secret/db -o jsonpath='{.data.password}'
// e.g. destructive: kubectl get cm,secrets -oyaml
// e.g. destructive: kubectl get --raw /api/v1/namespaces/shop/secrets
pub(crate) fn get(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = records::KUBECTL.options().parse(args);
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
pub(crate) fn apply(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    deploys_to(run, records::KUBECTL.options().parse(args).values("context|namespace|kustomize"));
}

// e.g. destructive: kubectl exec -it web -c app -- ls /app
// e.g. read: kubectl run web --image nginx --dry-run=client -o yaml
// e.g. escalated: kubectl exec ops -- terraform destroy --dry-run
pub(crate) fn exec(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = records::KUBECTL.options().parse(args);
    if options.is_on("dry-run") {
        return run.act(Act::Query);
    }
    run.act(ChangeRemote);
    run.moves_to(Site::Remote);
    run.launches(options.operands_from(options.before_dashes.unwrap_or(1)));
}

// e.g. write: kubectl cp shop/web:/tmp/heap.bin heap.bin
// e.g. destructive: kubectl cp notes.txt shop/web:/tmp/
pub(crate) fn copy(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let operands = records::KUBECTL.options().parse(args).operands;
    let recursive = operands.first().is_some_and(|source| run.is_folder(source));
    Transfer { is_far: |operand| operand.outline().contains(':'), recursive, ..Transfer::FILES }
        .describe(run, &operands);
}
