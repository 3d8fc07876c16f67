//! `docker compose`, and its stand-alone forms.

use askfirst_effects::{Access, Act, Arg, Run, Spec};

use super::containers::{copy, create, exec};
use super::web::download;

const GLOBAL: Spec = Spec::new(
    "f|file|env-file= p|project-name= project-directory= profile= ansi= progress= parallel= dry-run v|version h|help",
);
const OWN: Spec = Spec::new("v|volumes V|renew-anon-volumes o|output= t|timeout= rmi= dry-run push h|help");

// e.g. read: docker compose -f compose.dev.yml logs -f web
// e.g. read: docker compose --dry-run down -v
// e.g. read: docker-compose config --services; docker compose config > /dev/null
// e.g. write: docker compose up -d --build
// e.g. write: docker compose down --remove-orphans
// e.g. write: docker compose run --rm -v "$PWD":/app web pytest -v
// e.g. escalated: docker-compose -p shop down --rmi all --volumes
// e.g. escalated: docker compose rm -fsv db
// e.g. escalated: docker compose exec -T ops terraform destroy
// e.g. refused: docker compose push
// e.g. refused: docker compose build --push
pub(crate) fn compose(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let global = GLOBAL.in_order().parse(args);
    run.files(Access::Load, global.values("file").filter(|path| !path.is("-")));
    let Some((verb, rest)) = global.operands.split_first() else { return run.act(Act::Inspect) };
    let group = (!run.name().ends_with("compose")).then_some(Arg::new("compose"));
    run.is_usually_spelled(&group.into_iter().chain(global.operands.iter().copied()).collect::<Vec<_>>());
    let own = if verb.is("run|exec") { super::containers::START } else { OWN }.parse(rest);
    let act = match verb.outline() {
        _ if [&global, &own].iter().any(|it| it.asks_for_help() || it.is_on("dry-run")) => Act::Inspect,
        "run" => return create(run, rest),
        "exec" => return exec(run, rest),
        "cp" => return copy(run, rest),
        "config" | "convert" => {
            own.values("output").for_each(|path| download(run, path));
            // e.g. destructive: docker compose config
            let only_names = "q|quiet|services|volumes|images|profiles|networks|hash|no-interpolate|output";
            if !own.has(only_names) && run.exists(".env") {
                run.prints_secret();
            }
            Act::Inspect
        }
        "ps" | "ls" | "logs" | "top" | "images" | "port" | "events" | "stats" | "volumes" | "version" | "help" => {
            Act::Inspect
        }
        "push" | "publish" => Act::Publish,
        "build" if own.is_on("push") => Act::Publish,
        "down" | "rm" if own.is_on("volumes") => Act::DeleteResource,
        "up" if own.is_on("renew-anon-volumes") => Act::DeleteResource,
        _ if verb.is_unknown() => Act::MaybeRefused,
        _ => Act::ChangeLocalState,
    };
    run.act(act);
}
