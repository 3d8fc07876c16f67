//! Building images, and moving them between registries.

use askfirst_effects::Act::{Build, ChangeLocalState, Inspect, Publish, Query};
use askfirst_effects::{Access, Arg, Run, Spec};

use super::web::download;

// e.g. write: docker build -t shop --secret id=npm,src=.env .
// e.g. write: docker buildx build --load --push=false .
// e.g. destructive: docker build -o type=local,dest=../other .
// e.g. refused: docker buildx build --platform linux/arm64 --push -t acme/shop .
// e.g. refused: docker build --output type=image,name=acme/shop,push=true .
// e.g. refused: docker buildx bake --set '*.output=type=registry'
pub(crate) fn build(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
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
pub(crate) fn save(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    run.act(Inspect);
    Spec::new("o|output=").parse(args).values("output").for_each(|path| download(run, path));
}

pub(crate) fn skopeo_copy(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::new("d|dest= s|src=").parse(args);
    let mut images = options.operands.iter().filter(|operand| operand.is_unknown() || operand.outline().contains(':'));
    let to_registry = images.clone().skip(1).any(|image| image.starts_with("docker://"))
        || options.value("dest").is_some_and(|transport| transport.could_be("docker"));
    run.act(match images.next_back() {
        _ if options.is_on("dry-run") => Query,
        _ if to_registry => Publish,
        Some(last) if last.could_be_option() => askfirst_effects::Act::MaybeRefused,
        _ => ChangeLocalState,
    });
}

pub(crate) fn ko_build(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::new("L|local").parse(args);
    let is_local = options.is_on("local")
        || run.variable("KO_DOCKER_REPO").is_some_and(|it| it.as_arg().is("ko.local|kind.local"));
    run.act(if is_local || options.has("push") && !options.is_on("push") { Build } else { Publish });
}
