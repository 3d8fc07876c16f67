//! The subcommands that reach another repository, or make a new one.

use askfirst_effects::{Access, Act, Arg, GitLoss, Intent, Options, Run, Spec, Value};

use super::repository::{self, discards};
use super::work_tree::{discards_if, is_dry_prune};
use super::{records, records_unless, runs_each, settings};
use crate::development::joined;

pub(crate) fn fetch_command(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    fetch(run, args, false);
}

pub(crate) fn ls_remote(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    fetch(run, args, true);
}

pub(crate) fn review(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    match Spec::gnu("d|download l|list s|setup n|dry-run x|cherrypick").parse(args).has("d|l|s|n|x") {
        true => records(run),
        false => run.act(Act::Push),
    }
}

pub(crate) fn send_email(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    run.act(if Spec::gnu("dry-run").parse(args).is_on("dry-run") { Act::Inspect } else { Act::ChangeRemote });
}

const PUSH: Spec = Spec::gnu(
    "n|dry-run no-dry-run f|force force-with-lease=? force-if-includes d|delete mirror prune o|push-option= repo= \
     receive-pack|exec= recurse-submodules= u|set-upstream v|verbose q|quiet follow-tags tags all branches porcelain progress",
);

// e.g. read: git push --dry-run origin main
// e.g. read: git push -fn
// e.g. refused: git push -o -n
// e.g. refused: git push -n --no-dry-run
// e.g. refused: git push origin :old
// e.g. refused: git send-pack host:repo main
pub(crate) fn push(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = PUSH.parse(args);
    runs_each(run, options.values("exec"));
    if options.is_on("dry-run") {
        return run.act(Act::Query);
    }
    let forces = |arg: &Arg<'_>| arg.starts_with("+") || arg.starts_with(":");
    let is_unclear = options.operands.iter().any(|arg| arg.could_be_option())
        || args.iter().any(|arg| arg.starts_with("-") && arg.is_unknown());
    run.act(match () {
        () if options.has("force|delete|mirror|prune") || options.operands.iter().any(forces) => Act::ForcePush,
        () if is_unclear => Act::UnclearPush,
        () if options.has("force-with-lease") => Act::LeasedPush,
        () => Act::Push,
    });
    let source = |refspec: &Arg<'_>| {
        let source = refspec.literal()?.split(':').next()?;
        (!source.contains('*') && source != "tag").then(|| source.to_owned())
    };
    let sources: Option<Vec<_>> = options.operands_from(1).iter().map(source).collect();
    let remote = options.operand(0).or(options.value("repo")).map(|remote| remote.to_string());
    run.sends(remote, sources.filter(|_| !is_unclear && !options.has("all|branches|tags|mirror")));
}

/// Reports the host, if `source` is an address and not a remote's name or a path.
fn reaches(run: &mut Run<'_, '_>, source: Arg<'_>) {
    if let Some(command) = source.strip_prefix("ext::") {
        runs_each(run, [command]);
    } else if source.outline().contains(':') && !source.starts_with("file:") {
        run.request(Intent::Fetch, source);
    }
}

// e.g. read: git ls-remote --tags https://example.com/a.git
// e.g. read: git fetch --dry-run
// e.g. write: git pull --rebase origin main
// e.g. write: git fetch --all --prune
// e.g. refused: git ls-remote --upload-pack='npm publish' .
fn fetch(run: &mut Run<'_, '_>, args: &[Arg<'_>], only_lists: bool) {
    let options = Spec::gnu("upload-pack|exec= depth= j|jobs= s|strategy= X= o= dry-run no-dry-run").parse(args);
    runs_each(run, options.values("upload-pack"));
    options.operand(0).into_iter().for_each(|source| reaches(run, source));
    if only_lists || options.is_on("dry-run") { run.act(Act::Query) } else { records(run) }
}

const CLONE: Spec = Spec::gnu(
    "b|branch= o|origin= u|upload-pack= c|config= j|jobs= depth= filter= template= reference= reference-if-able= \
     separate-git-dir= shallow-since= shallow-exclude= server-option= revision= ref-format= bundle-uri=",
);

// e.g. write: git clone --depth 1 https://example.com/a.git
// e.g. write: git clone . /tmp/copy && cd /tmp/copy && git reset --hard && rm -rf .git
// e.g. destructive: git clone https://example.com/a.git ~/a
// e.g. destructive: cd .. && git clone git@example.com:acme/a.git
pub(crate) fn clone(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = CLONE.parse(args);
    runs_each(run, options.values("upload-pack"));
    options.values("config").for_each(|setting| settings::for_this_run(run, setting));
    let Some(source) = options.operand(0) else { return };
    reaches(run, source);
    clones_into(run, source, options.operand(1));
}

/// A clone of `source` appears in `folder`, or else here under the source's name.
pub(crate) fn clones_into(run: &mut Run<'_, '_>, source: Arg<'_>, folder: Option<Arg<'_>>) {
    let name = source.file_name().literal().and_then(|name| name.trim_end_matches(".git").rsplit(':').next());
    run.act(Act::RecordHistory);
    match folder.or(name.filter(|name| !name.is_empty()).map(Arg::new)) {
        Some(folder) => {
            run.file(Access::Fill, folder);
            repository::will_be_at(run, folder);
        }
        None => run.file(Access::Fill, "."),
    }
}

// e.g. write: git init -b main /tmp/new && git -C /tmp/new clean -fd
// e.g. destructive: git init ~/new
pub(crate) fn init(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::gnu("b|initial-branch= template= separate-git-dir= object-format= ref-format=").parse(args);
    let folder = options.operand(0).unwrap_or(".".into());
    clones_into(run, folder, Some(folder));
}

// e.g. read: git remote -v
// e.g. read: git remote show origin
// e.g. write: git remote set-url origin https://example.com/a.git
pub(crate) fn remote(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::gnu("n|dry-run").parse(args);
    match options.operand(0).map_or("", Arg::outline) {
        "show" => run.act(Act::Query),
        verb => records_unless(run, matches!(verb, "" | "get-url") || is_dry_prune(verb, &options)),
    }
}

// e.g. read: git submodule status
// e.g. write: git submodule update --init --recursive
// e.g. escalated: git submodule deinit -f lib
// e.g. escalated: git submodule update --force
// e.g. escalated: git submodule foreach --recursive git reset --hard
// e.g. refused: git submodule foreach 'git push || :'
pub(crate) fn submodule(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let verb_and_rest = Spec::new("").in_order().parse(args).operands;
    let Some((verb, rest)) = verb_and_rest.split_first() else { return run.act(Act::Inspect) };
    let options = Spec::gnu("f|force b|branch= name= reference= depth= j|jobs=").parse(rest);
    match verb.outline() {
        "status" | "summary" => run.act(Act::Inspect),
        "deinit" | "update" => discards_if(run, options.has("force"), &options.operands),
        "foreach" => in_each_submodule(run, &Spec::new("").in_order().parse(rest).operands),
        _ => {
            options.operand(0).into_iter().for_each(|source| reaches(run, source));
            records(run);
        }
    }
}

fn in_each_submodule(run: &mut Run<'_, '_>, words: &[Arg<'_>]) {
    let text = if let [text] = words { text.to_value() } else { joined(words) };
    let top = repository::top(run).unwrap_or_else(|| Value::literal("."));
    let listing = run.read_settings(&top.as_arg().join(".gitmodules".into()));
    let settings = listing.as_ref().map_or("", |it| it.outline()).lines().filter_map(|line| line.split_once('='));
    let paths =
        settings.filter(|(key, _)| key.trim() == "path").map(|(_, path)| top.as_arg().join(Arg::new(path.trim())));
    let mut folders: Vec<_> = paths.filter(|folder| run.exists(&folder.as_arg().join(".git".into()))).collect();
    folders.extend(folders.is_empty().then(|| Value::literal(".")));
    for folder in &folders {
        run.scoped(|run| {
            run.enter(folder);
            run.runs_shell(&text, &[]);
        });
    }
}

// e.g. read: git lfs ls-files
// e.g. write: git lfs pull
// e.g. escalated: git lfs migrate import --everything
// e.g. refused: git lfs push --all origin
pub(crate) fn lfs(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::new("d|dry-run").parse(args);
    match (options.operand(0).map_or("", Arg::outline), options.operand(1).map_or("", Arg::outline)) {
        ("" | "ls-files" | "status" | "env" | "version" | "locks" | "logs", _)
        | ("track", "")
        | ("migrate", "info") => {
            run.act(Act::Inspect);
        }
        ("push" | "prune", _) if options.is_on("dry-run") => run.act(Act::Query),
        ("push" | "pre-push", _) => run.act(Act::Push),
        ("migrate" | "prune", _) => discards(run, GitLoss::History),
        ("lock" | "unlock", _) => run.act(Act::ChangeRemote),
        _ => records(run),
    }
}

pub(crate) fn extension(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::gnu("P|prefix= m|message= b|branch= n|dry-run p|push").parse(args);
    if options.has("push") || has_verb(&options, "push|dcommit|set-tree|submit|publish|sync|ship|propose") {
        run.act(if options.is_on("dry-run") { Act::Query } else { Act::Push });
    } else {
        records_unless(run, options.operand(0).is_some_and(|verb| verb.is("log|info|status|version")));
    }
}

fn has_verb(options: &Options<'_>, verbs: &str) -> bool {
    options.operands.iter().take(2).any(|operand| operand.is(verbs))
}
