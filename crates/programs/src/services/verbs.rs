//! The grammar that most clients of remote services share: some nouns, a verb, and what it applies to.

use askfirst_effects::{Act, Arg, Run, Spec};

const READS: &str = "list|ls|describe|show|get|view|inspect|whoami";
/// These may also name a group of commands, so they count only near the end, where no other verb stands.
const MAY_READ: &str = "logs|tail|read|info|status|history|search|query|scan|lookup|head|filter|wait|exists|check|\
    validate|verify|diff|top|ps|stats|events|version|help|estimate|simulate|select|retrieve|count|members|tree|\
    explain|doctor|what-if|preview";
pub(super) const DELETES: &str = "delete|del|destroy|remove|rm|terminate|purge|drop|deregister|uninstall|undeploy|teardown|\
    prune|wipe|erase|truncate|nuke";
const CHANGES: &str = "create|add|new|update|set|unset|put|patch|edit|apply|import|upload|start|stop|restart|reboot|\
    reset|resize|scale|enable|disable|attach|detach|invoke|execute|exec|send|submit|renew|rotate|regenerate|\
    restore|rollback|cancel|write|clear|rename|move|copy|login|logout";
/// Taking one of these off a resource deletes nothing that it holds.
pub(super) const TRIMMINGS: &str = "tag|tags|label|labels|binding|metadata|message|permission";

/// Flags that most of them have. After any other option, a word may be its value.
const FLAGS: Spec = Spec::new("q|quiet y|yes f|force json debug verbose no-wait async all help").single_dash();

/// With a word after it, `-h` may name a host.
// e.g. read: az vm delete -h
// e.g. escalated: kamal app remove -h 10.0.0.5
// e.g. escalated: consul kv delete -http-addr=consul:8500 app/
fn asks_for_help(args: &[Arg<'_>]) -> bool {
    FLAGS.parse(args).asks_for_help() || args.last().is_some_and(|last| last.is("-h"))
}

/// What a verb such as `delete`, `describe-instances` or `batch-get-item` does, if it is one for certain.
fn certain(word: &str) -> Option<Act> {
    let mut parts = word.split(['-', '_']).map(Arg::new).skip_while(|part| part.is("batch|bulk|admin|force"));
    match parts.next()? {
        verb if verb.is(DELETES) && parts.any(|noun| noun.is(TRIMMINGS)) => Some(Act::ChangeRemote),
        verb if verb.is(DELETES) => Some(Act::DeleteResource),
        verb if verb.is(CHANGES) => Some(Act::ChangeRemote),
        verb => verb.is(READS).then_some(Act::Query),
    }
}

fn may_read(word: &str) -> bool {
    Arg::new(word).is(MAY_READ) || word.split_once('-').is_some_and(|(verb, _)| Arg::new(verb).is(MAY_READ))
}

/// What one word does that is known to be the verb.
pub(super) fn act_of(verb: Arg<'_>) -> Act {
    certain(verb.outline()).unwrap_or(if may_read(verb.outline()) { Act::Query } else { Act::ChangeRemote })
}

/// The first verb decides. With none, it changes the service.
pub(crate) fn by_verb(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = FLAGS.parse(args);
    if asks_for_help(args) || args.is_empty() || matches!(args, [only] if only.is("-v|-V|-version")) {
        return run.act(Act::Inspect);
    }
    let is_sure = |index| options.position(index).is_some_and(|at| !options.follows_unlisted(at));
    let own = options.operands.iter().take(options.before_dashes.unwrap_or(usize::MAX)).enumerate();
    // In `apps:destroy`, a colon stands for a space.
    let words = own.flat_map(|(index, operand)| operand.outline().split(':').map(move |word| (word, is_sure(index))));
    let words: Vec<_> = words.collect();
    let counts = |act: &Act, is_sure: bool| is_sure || *act != Act::Query;
    let verb = words.iter().find_map(|(word, is_sure)| certain(word).filter(|act| counts(act, *is_sure)));
    let reads = words.iter().rev().filter(|(_, is_sure)| *is_sure).take(2).any(|(word, _)| may_read(word))
        || words.first().is_some_and(|(word, _)| Arg::new(word).is("help|logs|status"));
    run.act(verb.unwrap_or(if reads { Act::Query } else { Act::ChangeRemote }));
}

/// Whether one of the `|`-separated `words` is a word of `text`, in any case.
pub(super) fn mentions(text: Arg<'_>, words: &str) -> bool {
    let mut own = text.outline().split(|it: char| !it.is_ascii_alphabetic());
    own.any(|word| words.split('|').any(|it| it.eq_ignore_ascii_case(word)))
}

pub(super) fn names_production(name: Arg<'_>) -> bool {
    // `ShopProdStack` has the word too.
    let is_camel = |word: &str| name.outline().split(word).skip(1).any(|rest| !rest.starts_with(char::is_lowercase));
    (mentions(name, "prod|production|prd|live") || is_camel("Prod") || is_camel("Production"))
        && !["nonprod", "preprod"]
            .iter()
            .any(|it| name.outline().to_ascii_lowercase().replace(['-', '_'], "").contains(it))
}

/// A deploy to the stage that `names` name.
pub(super) fn deploys_to<'a>(run: &mut Run<'_, '_>, names: impl IntoIterator<Item = Arg<'a>>) {
    run.act(if names.into_iter().any(names_production) { Act::DeployToProduction } else { Act::ChangeRemote });
}

/// A deploy that goes to production only if an argument says so.
pub(crate) fn deploy(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::new("m|message|description=").parse(args);
    let is_stage = |arg: &Arg<'_>| !options.values("message").any(|message| arg.outline().ends_with(message.outline()));
    if asks_for_help(args) {
        return run.act(Act::Inspect);
    }
    deploys_to(run, args.iter().copied().filter(is_stage));
}

/// A deploy that goes to production unless an argument that chooses where it goes names another stage.
// e.g. escalated: fly deploy --image-label dev -e MODE=test --build-arg ENV=staging
// e.g. escalated: wrangler deploy src/dev.ts --var STAGE:dev
// e.g. escalated: gcloud app deploy --version test
// e.g. escalated: firebase deploy --only functions:test,hosting:staging
// e.g. escalated: supabase functions deploy review
// e.g. escalated: fly deploy -a shop-prod -c fly.staging.toml
// e.g. destructive: fly deploy -a shop-staging --image registry.fly.io/shop:prod
// e.g. destructive: wrangler deploy --env=dev; kamal deploy -d staging; gcloud app deploy staging.yaml
// e.g. destructive: firebase deploy --only hosting:staging; firebase deploy -P shop-dev
pub(crate) fn deploy_live(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    const OTHER_STAGES: &str =
        "staging|stage|stg|dev|development|preview|test|qa|uat|sandbox|preprod|nonprod|review|pr";
    const PLACES: Spec = Spec::new(
        "a|app|e|env|environment|stage|P|project|project-ref|c|config|config-file|d|destination|r|remote|to|name|\
         domain|branch|target|profile|store|theme= only=",
    );
    let options = PLACES.parse(args);
    let is_operand = |index: &usize| options.position(*index).is_some_and(|at| !options.follows_unlisted(at));
    // An operand may also name the function or the source file that is deployed.
    let is_code =
        |name: &Arg<'_>| run.name() == "supabase" || [".js", ".ts"].iter().any(|it| name.outline().ends_with(it));
    let operands = (0..options.operands.len()).filter(is_operand).filter_map(|index| options.operand(index));
    let site = options.value("only").and_then(|only| only.strip_prefix("hosting:"));
    let places = options.values("app").chain(operands.filter(|name| !is_code(name))).chain(site);
    let places: Vec<_> = places.filter(|place| !place.outline().contains([' ', '=', ','])).collect();
    match places.iter().any(|place| mentions(*place, OTHER_STAGES)) {
        _ if asks_for_help(args) => run.act(Act::Inspect),
        true => deploys_to(run, places),
        false => run.act(Act::DeployToProduction),
    }
}

/// Starts the command after `--`, or else the operands, with secrets in its environment.
pub(crate) fn run_with_secrets(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    const OPTIONS: Spec = Spec::new("command= p|project= c|config= s|service= e|env|environment= env-file= stage=");
    let options = OPTIONS.in_order().parse(args);
    let command = args.splitn(2, |arg| arg.is("--")).nth(1).unwrap_or(&options.operands);
    run.act(if command.first().is_some_and(|name| name.is("env|printenv")) { Act::RevealSecret } else { Act::Query });
    options.values("command").for_each(|text| run.runs_shell(text, &[]));
    run.launches(command);
}
