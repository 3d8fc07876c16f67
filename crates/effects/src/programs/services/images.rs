//! Building images, and moving them between registries.

use super::web::download;
use crate::Act::{
    Build, ChangeLocalState, ChangeSystem, DeleteResource, Inspect, Publish, Query, RevealSecret, RunUnknown,
};
use crate::options::Spec;
use crate::programs::Program;
use crate::programs::table::{Table, does, guarded};
use crate::reader::Run;
use crate::{Access, Arg};

pub(super) fn find(name: &str) -> Option<Program> {
    Some(match name {
        "buildah" | "buildx" | "docker-buildx" | "buildctl" | "pack" | "depot" => {
            |run, args| BUILDER.describe(run, args)
        }
        "skopeo" => |run, args| SKOPEO.describe(run, args),
        "crane" | "gcrane" | "oras" | "regctl" | "cosign" => |run, args| REGISTRY.describe(run, args),
        "ko" => |run, args| KO.describe(run, args),
        _ => return None,
    })
}

// e.g. write: docker build -t shop --secret id=npm,src=.env .
// e.g. write: docker buildx build --load --push=false .
// e.g. destructive: docker build -o type=local,dest=../other .
// e.g. refused: docker buildx build --platform linux/arm64 --push -t acme/shop .
// e.g. refused: docker build --output type=image,name=acme/shop,push=true .
// e.g. refused: docker buildx bake --set '*.output=type=registry'
pub(super) fn build(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::new("o|output= set= t|tag= f|file= build-arg= label= iidfile|metadata-file=").parse(args);
    let pushes = |output: Arg<'_>| ["type=registry", "push=true"].iter().any(|it| output.outline().contains(it));
    let publishes = options.is_on("push|publish") || options.values("output|set").any(pushes);
    run.act(if publishes && !options.has("print|check") { Publish } else { Build });
    for output in options.values("output") {
        let named = output.outline().split(',').find_map(|field| field.strip_prefix("dest=")).map(Arg::new);
        let folder = named.or(output.split_once('=').is_none().then_some(output));
        run.files(Access::Fill, folder.filter(|folder| !folder.is("-")));
    }
    run.files(Access::Overwrite, options.values("iidfile"));
}

// e.g. write: docker save -o shop.tar shop
// e.g. destructive: docker export web --output ~/web.tar
pub(super) fn save(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    run.act(Inspect);
    Spec::new("o|output=").parse(args).values("output").for_each(|path| download(run, path));
}

// e.g. write: buildah bud -t shop .
// e.g. refused: buildah push shop docker://ghcr.io/acme/shop
// e.g. refused: pack build acme/shop --publish
const BUILDER: Table = Table {
    options: Spec::new("addr= builder="),
    entries: &[
        guarded(build, "build=bud|bake"),
        does(Publish, "push"),
        does(Publish, "manifest push"),
        does(Inspect, "images|containers|inspect|info|ls|du|version"),
        does(ChangeSystem, "login|logout"),
    ],
    otherwise: RunUnknown,
};

// e.g. read: skopeo inspect docker://alpine
// e.g. write: skopeo copy docker://alpine oci:alpine
// e.g. escalated: skopeo delete docker://ghcr.io/acme/shop:1
// e.g. refused: skopeo copy oci:shop docker://ghcr.io/acme/shop
// e.g. refused: skopeo sync --src dir --dest docker images ghcr.io/acme
const SKOPEO: Table = Table {
    options: Spec::new("override-os= override-arch= policy="),
    entries: &[
        does(Query, "inspect|list-tags"),
        does(DeleteResource, "delete"),
        does(ChangeSystem, "login|logout"),
        guarded(skopeo_copy, "copy|sync"),
    ],
    otherwise: RunUnknown,
};

fn skopeo_copy(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::new("d|dest= s|src=").parse(args);
    let mut images = options.operands.iter().filter(|operand| operand.is_unknown() || operand.outline().contains(':'));
    let to_registry = images.clone().skip(1).any(|image| image.starts_with("docker://"))
        || options.value("dest").is_some_and(|transport| transport.could_be("docker"));
    run.act(match images.next_back() {
        _ if options.is_on("dry-run") => Query,
        _ if to_registry => Publish,
        Some(last) if last.could_be_option() => crate::Act::MaybeRefused,
        _ => ChangeLocalState,
    });
}

// e.g. read: crane ls ghcr.io/acme/shop
// e.g. write: oras pull ghcr.io/acme/data:1
// e.g. escalated: regctl tag delete ghcr.io/acme/shop:1
// e.g. refused: crane copy acme/shop:rc acme/shop:1
const REGISTRY: Table = Table {
    options: Spec::new("platform="),
    entries: &[
        does(Publish, "push|copy=cp|attach|mutate|rebase|flatten|upload"),
        does(Publish, "image|manifest|blob|artifact|index push|put|copy|import|create"),
        does(Publish, "append !-o|--output"),
        does(DeleteResource, "delete|gc|clean"),
        does(DeleteResource, "* delete=rm"),
        does(RevealSecret, "auth get|token"),
        does(ChangeSystem, "auth|login|logout|registry"),
        does(Query, "tag ls=list"),
        does(Publish, "tag"),
        does(crate::Act::ChangeRemote, "sign|attest"),
        does(Query, "ls|catalog|digest|config|manifest|repo|discover|resolve|validate|verify*|tree|version"),
    ],
    otherwise: RunUnknown,
};

/// ko pushes what it builds, unless it is told not to.
// e.g. write: ko build --local ./cmd/app
// e.g. write: ko build --push=false ./cmd/app
// e.g. write: KO_DOCKER_REPO=ko.local ko build ./cmd/app
// e.g. refused: ko build ./cmd/app
const KO: Table = Table {
    options: Spec::new(""),
    entries: &[guarded(ko_build, "build=publish|resolve|apply|create|run"), does(DeleteResource, "delete")],
    otherwise: RunUnknown,
};

fn ko_build(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::new("L|local").parse(args);
    let is_local = options.is_on("local")
        || run.variable("KO_DOCKER_REPO").is_some_and(|it| it.as_arg().is("ko.local|kind.local"));
    run.act(if is_local || options.has("push") && !options.is_on("push") { Build } else { Publish });
}
