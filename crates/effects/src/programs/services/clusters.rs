//! What installs onto clusters and schedulers, and the clusters and virtual machines of one's own.

use super::verbs::{by_verb, deploy, deploys_to};
use crate::Act::{
    Build, ChangeLocalState, ChangeRemote, ChangeSystem, DeleteResource, Inspect, InstallGlobally, InstallLocally,
    Publish, Query, RevealSecret, RunUnknown,
};
use crate::options::Spec;
use crate::programs::Program;
use crate::programs::table::{Table, does, via};
use crate::reader::{Run, Site};
use crate::{Access, Arg};

pub(super) fn find(name: &str) -> Option<Program> {
    Some(match name {
        "helm" => |run, args| HELM.describe(run, args),
        "kustomize" => |run, args| KUSTOMIZE.describe(run, args),
        "helmfile" | "skaffold" | "tilt" | "devspace" | "kapp" => |run, args| ROLLOUT.describe(run, args),
        "flux" | "argocd" | "argo" | "eksctl" | "kops" | "istioctl" | "linkerd" | "velero" | "kn" | "tkn" | "nomad"
        | "consul" | "talosctl" | "kubeadm" => |run, args| OPERATOR.describe(run, args),
        "kind" | "k3d" | "minikube" | "vagrant" | "colima" | "limactl" | "multipass" | "virsh" | "lxc" | "incus" => {
            |run, args| MACHINES.describe(run, args)
        }
        // e.g. read: stern -n shop web
        "stern" | "kubetail" => |run, _| run.act(Query),
        // e.g. read: kubectx
        // e.g. destructive: kubens shop
        "kubectx" | "kubens" => {
            |run, args| run.act(if args.iter().all(|arg| arg.is("-c|--current")) { Inspect } else { ChangeSystem })
        }
        _ => return None,
    })
}

const HELM_OPTIONS: Spec = Spec::new(
    "n|namespace= kube-context= kubeconfig= f|values= set= set-string= set-file= version= timeout= post-renderer= \
     o|output= output-dir|d|destination|untardir= i|install debug wait atomic dry-run h|help",
);

// e.g. read: helm -n shop list
// e.g. read: helm upgrade --install shop ./chart --dry-run
// e.g. write: helm dependency update ./chart
// e.g. write: helm template shop ./chart --post-renderer ./patch
// e.g. write: helm repo add bitnami https://charts.example.com
// e.g. destructive: helm upgrade --install shop ./chart -n staging
// e.g. escalated: helm upgrade shop ./chart -f values-prod.yaml
// e.g. escalated: helm del shop
// e.g. refused: helm push shop-1.0.0.tgz oci://ghcr.io/acme
const HELM: Table = Table {
    options: HELM_OPTIONS,
    entries: &[
        does(Publish, "push|cm-push"),
        does(Publish, "chart|s3|gcs push"),
        does(Query, "list=ls|status|history=hist|get|show=inspect|search|diff"),
        does(Inspect, "lint|version|env|verify|help|completion"),
        does(Inspect, "repo|dependency=dep|plugin list=ls"),
        via(helm_render, "template"),
        via(helm_render, "install|upgrade|uninstall|delete|rollback --dry-run"),
        via(helm_save, "pull=fetch|package|create"),
        does(InstallLocally, "dependency=dep=dependencies"),
        does(ChangeLocalState, "repo"),
        does(InstallGlobally, "plugin"),
        does(ChangeSystem, "registry"),
        does(DeleteResource, "uninstall=delete=del=un"),
        via(helm_install, "install|upgrade"),
    ],
    otherwise: ChangeRemote,
};

fn helm_render(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = HELM_OPTIONS.parse(args);
    run.act(if options.has("post-renderer|dependency-update") { Build } else { Inspect });
    run.files(Access::Fill, options.values("output-dir"));
}

fn helm_save(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    run.file(Access::Fill, HELM_OPTIONS.parse(args).value("destination").unwrap_or(".".into()));
}

fn helm_install(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    deploys_to(run, HELM_OPTIONS.parse(args).values("namespace|kube-context|values"));
}

// e.g. read: kustomize build overlays/prod
// e.g. write: kubectl kustomize overlays/prod -o all.yml
// e.g. write: kustomize edit set image shop:2
const KUSTOMIZE: Table =
    Table { options: Spec::new(""), entries: &[via(render, "build"), does(Inspect, "version|help")], otherwise: Build };

pub(super) fn render(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::new("o|output=").parse(args);
    run.act(if options.has("enable-exec|enable-alpha-plugins|helm-command") { Build } else { Inspect });
    run.files(Access::Overwrite, options.values("output"));
}

// e.g. write: helmfile -e prod diff
// e.g. destructive: skaffold dev
// e.g. escalated: helmfile -e production apply
// e.g. escalated: skaffold delete
// e.g. refused: skaffold build --push
const ROLLOUT: Table = Table {
    options: Spec::new("e|environment= f|file|filename= l|selector= n|namespace= p|profile= kube-context="),
    entries: &[
        does(Publish, "build --push"),
        does(Query, "list|ls|status|version|help|inspect|get|describe|logs|diagnose|doctor"),
        does(Build, "build|render|template|lint|diff|deps|repos|init|test|fix"),
        does(DeleteResource, "delete|destroy|down|purge"),
        via(deploy, "apply|sync|deploy|run"),
    ],
    otherwise: ChangeRemote,
};

// e.g. read: flux get kustomizations -A
// e.g. read: argocd app diff shop
// e.g. read: nomad job plan shop.hcl
// e.g. read: eksctl create cluster --dry-run
// e.g. destructive: argocd app sync shop
// e.g. destructive: consul kv put app/mode on
// e.g. escalated: argocd app sync shop --prune
// e.g. escalated: eksctl delete cluster --name shop
// e.g. escalated: nomad job stop -purge shop
// e.g. refused: flux push artifact oci://ghcr.io/acme/shop:1
const OPERATOR: Table = Table {
    options: Spec::new("n|namespace= context= kubeconfig= server= address= region= profile=").single_dash(),
    entries: &[
        does(Publish, "push artifact"),
        does(Query, "create|delete|install|uninstall|app|apply --dry-run|--export"),
        does(RevealSecret, "admin initial-password"),
        does(DeleteResource, "app sync --prune"),
        does(DeleteResource, "** stop --purge"),
        does(DeleteResource, "reset|drain"),
        does(DeleteResource, "node drain"),
        via(deploy, "app sync"),
        does(Query, "plan|analyze|proxy-status|proxy-config|trace|export|build|catalog"),
        does(Query, "job|app|kv plan|manifests|resources|export"),
        does(ChangeLocalState, "fmt|agent|dashboard"),
        via(by_verb, ""),
    ],
    otherwise: ChangeRemote,
};

// e.g. read: kind get clusters
// e.g. write: kind create cluster
// e.g. write: vagrant up
// e.g. write: minikube image rm shop
// e.g. escalated: k3d cluster delete dev
// e.g. escalated: vagrant destroy -f
// e.g. escalated: minikube kubectl -- delete ns shop
// e.g. escalated: vagrant ssh -c 'docker volume prune'
// e.g. refused: vagrant cloud publish acme/box 1.0 virtualbox a.box
const MACHINES: Table = Table {
    options: Spec::new("p|profile= c|connect= name="),
    entries: &[
        does(Publish, "cloud publish"),
        does(Publish, "image push"),
        does(ChangeRemote, "share|push"),
        via(bundled_kubectl, "kubectl"),
        via(guest_shell, "ssh|shell|exec"),
        does(RevealSecret, "get kubeconfig"),
        does(Inspect, "get|list|ls|status|global-status|info|ip|logs|version|validate|ssh-config|docker-env|dominfo"),
        does(DeleteResource, "delete|destroy|purge|undefine|rm|remove|vol-delete|vol-wipe|pool-delete|factory-reset"),
        does(DeleteResource, "cluster|node|storage|snapshot|volume delete=rm"),
        does(Inspect, "cluster|node|profile|addons|image|box|snapshot|service list=ls"),
    ],
    otherwise: RunUnknown,
};

fn bundled_kubectl(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let rest = args.splitn(2, |arg| arg.is("--")).last().unwrap_or_default();
    run.launches(&[&["kubectl".into()], rest].concat());
}

fn guest_shell(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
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
