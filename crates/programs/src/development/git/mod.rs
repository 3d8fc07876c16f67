//! git: its global options, its aliases and the list of its subcommands.

pub(crate) mod config;
pub(crate) mod looking;
pub(crate) mod refs;
pub(crate) mod remotes;
pub(crate) mod repository;
pub(crate) mod rewriting;
pub(crate) mod settings;
pub(crate) mod work_tree;

pub(crate) use remotes::clones_into;

use askfirst_effects::{Access, Act, Arg, GitLoss, Run, Spec, Value};

use crate::program::Program;

const GLOBAL_OPTIONS: Spec = Spec::new(
    "C= c= config-env= git-dir= work-tree= namespace= attr-source= super-prefix= exec-path=? list-cmds=? p|paginate \
     P|no-pager bare no-replace-objects no-lazy-fetch no-optional-locks no-advice literal-pathspecs glob-pathspecs \
     noglob-pathspecs icase-pathspecs html-path man-path info-path v|version h|help",
)
.in_order();

const MAX_ALIAS_DEPTH: usize = 16;

pub(crate) fn entry(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    git(run, args, &[], 0);
}

/// Each subcommand has the record of the program that it also is, such as `git-push`.
fn built_in(name: &str) -> Option<Program<'static>> {
    crate::registry::built_in(&format!("git-{name}"))
}

// e.g. read: git status
// e.g. read: git --no-pager -C web -c color.ui=never log -3
// e.g. read: git push --help
// e.g. read: git --help push
// e.g. write: git frobnicate
// e.g. write: git --exec-path=. status
// e.g. every-time: git $WHAT origin
// e.g. refused: git --git-dir .git -c a.b=c push
fn git<'a>(run: &mut Run<'_, '_>, args: &[Arg<'a>], outer_settings: &[Arg<'a>], depth: usize) {
    let options = GLOBAL_OPTIONS.parse(args);
    options.values("C").for_each(|directory| run.enter(directory));
    for (option, variable) in [("git-dir", "GIT_DIR"), ("work-tree", "GIT_WORK_TREE")] {
        options.value(option).into_iter().for_each(|path| run.sets_variable(variable.into(), path));
    }
    options.values("c").for_each(|setting| settings::for_this_run(run, setting));
    let Some((&name, rest)) = options.operands.split_first().filter(|_| !options.has("help|version")) else {
        return run.act(Act::Inspect);
    };
    if options.follows_unlisted(args.len() - options.operands.len())
        || options.has("config-env")
        || options.value("exec-path").is_some()
    {
        run.steer();
    }
    run.is_usually_spelled(&options.operands);
    if name.is("gc|maintenance") && options.values("c").any(settings::hastens_pruning) {
        repository::discards(run, GitLoss::History);
    }
    match built_in(name.outline()) {
        _ if asks_for_help(name, rest) => run.act(Act::Inspect),
        Some(program) => program.behave(run, rest),
        None if name.literal().is_none() || options.has("config-env") => run.act(Act::MaybeRefused),
        None => {
            let settings: Vec<_> = outer_settings.iter().copied().chain(options.values("c")).collect();
            alias(run, name, rest, &settings, depth);
        }
    }
}

fn asks_for_help(name: Arg<'_>, args: &[Arg<'_>]) -> bool {
    match args {
        [first, ..] if first.is("--help") => true,
        _ if name.is("bisect|submodule|for-each-repo") || built_in(name.outline()).is_none() => false,
        [only] => only.is("-h"),
        _ => Spec::new("hard force all amend").parse(args).asks_for_help(),
    }
}

// e.g. read: git st
// e.g. read: git -c alias.l='log --oneline' l -3
// e.g. read: git -c alias.status=push status
// e.g. escalated: git wipe
// e.g. every-time: git -c "alias.x=$X" x
// e.g. every-time: git -c help.autoCorrect=immediate psuh
// e.g. refused: git up
// e.g. refused: cd web && git UP
// e.g. refused: git -c alias.a=b -c alias.b=push a
// e.g. refused: git -c 'alias.x=!git push' x
// e.g. refused: git config alias.p 'push origin' && git p
// e.g. refused: git config --global alias.p '!git push' && git p
fn alias(run: &mut Run<'_, '_>, name: Arg<'_>, args: &[Arg<'_>], settings: &[Arg<'_>], depth: usize) {
    let key = format!("alias.{name}");
    let given =
        settings.iter().filter_map(|it| it.split_once('=')).rfind(|(it, _)| it.outline().eq_ignore_ascii_case(&key));
    let given = given.map(|(_, text)| (Value::literal("git -c"), text.to_value()));
    let Some((file, text)) = given.or_else(|| config::look_up(run, &key)) else {
        // Settings that come through the environment may define any alias.
        let is_hidden = ["GIT_CONFIG_COUNT", "GIT_CONFIG_PARAMETERS"].iter().any(|it| run.variable(it).is_some());
        let is_corrected = settings.iter().any(|it| it.outline().to_ascii_lowercase().starts_with("help.autocorrect"));
        return run.act(if is_hidden || is_corrected { Act::MaybeRefused } else { Act::RunUnknown });
    };
    if let Some(script) = text.as_arg().strip_prefix("!") {
        repository::top(run).iter().for_each(|top| run.enter(top));
        run.runs_entry(file.as_arg(), &key, script, args);
    } else if depth < MAX_ALIAS_DEPTH {
        let words = config::split_alias(text.as_arg());
        let expanded: Vec<_> = words.iter().map(Value::as_arg).chain(args.iter().copied()).collect();
        git(run, &expanded, settings, depth + 1);
    } else {
        run.act(Act::MaybeRefused);
    }
}

// e.g. write: git add -A && git commit -m 'stop using git reset --hard'
// e.g. write: git -C /tmp/clone commit -m x
// e.g. destructive: git -C ../other commit -am x
// e.g. destructive: git --git-dir=../other/.git commit -m x
/// A change that git can take back, in a repository that may not be the workspace's.
fn records(run: &mut Run<'_, '_>) {
    run.act(Act::RecordHistory);
    run.file(Access::Fill, &run.variable("GIT_WORK_TREE").unwrap_or_else(|| Value::literal(".")));
    if let Some(folder) = run.variable("GIT_DIR") {
        run.file(Access::Fill, repository::holder_of(folder.as_arg()));
    }
}

fn shifts_work(run: &mut Run<'_, '_>) {
    records(run);
    run.act(Act::ShiftWork);
}

fn records_unless(run: &mut Run<'_, '_>, only_looks: bool) {
    if only_looks { run.act(Act::Inspect) } else { records(run) }
}

/// Judges the commands that options such as `--exec` name.
fn runs_each<'a>(run: &mut Run<'_, '_>, commands: impl IntoIterator<Item = Arg<'a>>) {
    for command in commands {
        run.steer();
        run.runs_shell(command, &[]);
    }
}
