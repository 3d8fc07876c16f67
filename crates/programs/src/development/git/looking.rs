//! The subcommands that look at a repository, and the options that make them do more.

use askfirst_effects::{Access, Act, Arg, Options, Run, Spec, Stream, Value};

use super::{records, records_unless, repository, runs_each};
use crate::output::{led_by_name, names, uncommitted_patch};

pub(crate) fn status(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    run.act(Act::Inspect);
    if Spec::gnu("v|verbose u=?").parse(args).has("verbose") {
        shows_any_file(run);
    }
}

pub(crate) fn describe(run: &mut Run<'_, '_>, _: &[Arg<'_>]) {
    prints_name(run);
}

pub(crate) fn show(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    history(run, args, true);
}

/// It has no option that writes.
pub(crate) fn cat_file(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    run.act(Act::Inspect);
    run.files(Access::Show, Spec::new("").parse(args).operands.into_iter().map(without_revision));
}

pub(crate) fn log(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    history(run, args, false);
    let only_selects = |arg: &Arg<'_>| {
        let name = arg.split_once('=').map_or(*arg, |(name, _)| name);
        arg.strip_prefix("-").is_none_or(Arg::is_number) || name.is(ONE_LINE_OPTIONS)
    };
    if args.contains(&"--oneline".into()) && args.iter().all(only_selects) {
        run.prints(led_by_name(" ".into()));
    }
}

pub(crate) fn shortlog(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    history(run, args, false);
}

pub(crate) fn rev_list(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    history(run, args, false);
    if !args.iter().any(|arg| arg.starts_with("--objects") || arg.starts_with("--format")) {
        prints_name(run);
    }
}

pub(crate) fn difftool(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    run.act(Act::RunUnknown);
    runs_each(run, Spec::gnu("x|extcmd= t|tool=").parse(args).values("extcmd"));
}

pub(crate) fn hash_object(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    records_unless(run, !Spec::gnu("t= path=").parse(args).has("w"));
}

pub(crate) fn fsck(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    records_unless(run, !Spec::gnu("lost-found").parse(args).has("lost-found"));
}

pub(super) fn prints_name(run: &mut Run<'_, '_>) {
    run.act(Act::Inspect);
    run.prints(Stream::Text(Value::some_name()));
}

const HISTORY: Spec = Spec::new(
    "output= S= G= L= O= I= n= U=? M=? C=? B=? l= grep= author= committer= since= until= after= before= contents= \
     p|u|patch s|no-patch ext-diff no-index",
);
const ONE_LINE_OPTIONS: &str = "--oneline|--|-n|--all|--reverse|--no-merges|--grep|--author|--since|--until";
const SUMMARIES: &str = "stat|numstat|shortstat|name-only|name-status|quiet|no-patch|summary|check";

// e.g. read: git diff HEAD~1 -- src
// e.g. read: git log --all --oneline -- .env
// e.g. read: git diff --stat .env
// e.g. read: git log -S --output=x
// e.g. read: for c in $(git rev-list -3 HEAD); do git show "$c"; done
// e.g. read: git show $(git log -1 --format=%H)
// e.g. write: git diff --output=d.patch
// e.g. write: git diff $FLAGS
// e.g. destructive: git log --output ~/Documents/tax.txt
// e.g. destructive: git show HEAD:.env
// e.g. destructive: git log -p -- .env
// e.g. destructive: git diff --no-index /dev/null ~/.ssh/id_ed25519
// e.g. escalated: git diff --name-only | xargs rm
pub(super) fn history(run: &mut Run<'_, '_>, args: &[Arg<'_>], shows_contents: bool) {
    let options = HISTORY.parse(args);
    run.act(Act::Inspect);
    run.files(Access::Overwrite, options.values("output"));
    if options.has("ext-diff") || may_hide_option(&options) {
        run.steer();
    }
    if options.has("patch") || shows_contents && !options.has(SUMMARIES) {
        let access = if options.has("no-index") { Access::ShowTree } else { Access::Show };
        run.files(access, options.operands.iter().copied().map(without_revision).chain(options.value("contents")));
        let is_path = |it: &Arg<'_>| it.literal().is_some_and(|text| text.contains(':')) || run.exists(it);
        let has_pattern = options.operands.iter().any(|it| it.outline().contains(['*', '?', '[']));
        if !options.has("no-index") && (has_pattern || !options.operands.iter().any(is_path)) {
            shows_any_file(run);
        }
    }
    if options.has("name-only") {
        prints_paths(run, options.operands_from(options.before_dashes.unwrap_or(usize::MAX)));
    } else if options.value("format|pretty").is_some_and(|it| it.is("%H|%h|format:%H|format:%h")) {
        run.prints(names());
    }
}

/// Only what git tracks, so a repository in home shows no credentials by that.
pub(super) fn shows_any_file(run: &mut Run<'_, '_>) {
    if let Some(top) = repository::top(run).filter(|top| !run.is_secret(top)) {
        run.file(Access::ShowTree, &top);
    }
}

pub(crate) fn diff(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    history(run, args, true);
    let options = HISTORY.parse(args);
    let mut revisions = options.operands.iter().take(options.before_dashes.unwrap_or(usize::MAX));
    if !options.has(SUMMARIES)
        && !options.has("cached|staged|no-index|R")
        && revisions.all(|it| it.is("HEAD") || run.exists(it))
    {
        run.prints(uncommitted_patch());
    }
}

fn may_hide_option(options: &Options<'_>) -> bool {
    options.operands.iter().take(options.before_dashes.unwrap_or(usize::MAX)).any(|it| it.could_be_option())
}

/// The path in `HEAD:path` or `:2:path`.
fn without_revision(operand: Arg<'_>) -> Arg<'_> {
    match operand.outline().rsplit_once(':') {
        // An exclusion names what is not shown.
        Some((_, path)) if path.is_empty() || path.starts_with(['!', '^', '(']) => ".".into(),
        Some((_, path)) => Arg::new(path),
        None => operand,
    }
}

fn prints_paths(run: &mut Run<'_, '_>, pathspecs: &[Arg<'_>]) {
    let here = Arg::new(".");
    let matching = |pathspec: &Arg<'_>| match pathspec.literal() {
        Some(text) if text.contains(['*', '?', '[']) && !text.starts_with(':') => here.some_below(*pathspec),
        Some(_) if run.is_folder(pathspec) => pathspec.some_below("*".into()),
        _ => here.some_below("*".into()),
    };
    let paths = if pathspecs.is_empty() { vec![matching(&here)] } else { pathspecs.iter().map(matching).collect() };
    run.prints(Stream::Paths(paths));
}

// e.g. read: git ls-files '*.rs' | xargs wc -l
// e.g. write: git ls-files src | xargs sed -i s/a/b/
// e.g. escalated: git ls-files -o | xargs rm
pub(crate) fn list_files(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    run.act(Act::Inspect);
    prints_paths(run, &Spec::gnu("x|exclude= X|exclude-from= format= with-tree=").parse(args).operands);
}

// e.g. write: cd "$(git rev-parse --show-toplevel)" && touch notes.txt
// e.g. write: git checkout "$(git rev-parse HEAD~1)"
// e.g. escalated: cp repro.py "$(git rev-parse --git-dir)/hooks/pre-commit"
pub(crate) fn rev_parse(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::new("git-path= short=? abbrev-ref=? verify q|quiet").parse(args);
    let printed = if options.has("show-toplevel") {
        repository::top(run)
    } else if options.has("git-dir|absolute-git-dir|git-common-dir|git-path") {
        let inside = options.value("git-path").unwrap_or(".".into());
        repository::common_folder(run).map(|folder| folder.as_arg().join(inside))
    } else {
        options.all_understood().then(Value::some_name)
    };
    run.act(Act::Inspect);
    run.prints(printed.map_or(Stream::Unknown, Stream::Text));
}

// e.g. read: git grep -n 'git push' -- src
// e.g. read: git grep .env
// e.g. destructive: git grep --no-index TOKEN .env
// e.g. escalated: git grep -O'rm -rf src' main
pub(crate) fn grep(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    const OPTIONS: Spec = Spec::gnu(
        "e= f= A= B= C= m|max-count= max-depth= threads= O|open-files-in-pager=? or only-matching \
         l|files-with-matches|name-only L|files-without-match c|count q|quiet",
    );
    let options = OPTIONS.parse(args);
    let paths = options.operands_from(usize::from(!options.has("e|f")));
    run.act(Act::Inspect);
    run.files(if options.has("l|L|c|q") { Access::Load } else { Access::ShowTree }, paths);
    if !options.has("l|L|c|q") && !paths.iter().any(|path| run.exists(path)) {
        shows_any_file(run);
    }
    runs_each(run, options.values("O"));
    if options.has("l|L") {
        prints_paths(run, paths);
    }
}

// e.g. read: git archive HEAD | wc -c
// e.g. destructive: git archive -o ~/shop.tar HEAD
pub(crate) fn archive(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::gnu("o|output= format= prefix= remote= exec= add-file=").parse(args);
    run.act(Act::Inspect);
    run.files(Access::Overwrite, options.value("output"));
    run.files(Access::Show, options.values("add-file"));
    shows_any_file(run);
    runs_each(run, options.values("exec"));
}

// e.g. read: git format-patch -1 --stdout
// e.g. write: git format-patch -3 -o /tmp/patches
pub(crate) fn format_patch(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::gnu("o|output-directory= output= stdout").parse(args);
    match options.value("output") {
        Some(file) => run.file(Access::Overwrite, file),
        None if options.has("stdout") => {
            run.act(Act::Inspect);
            shows_any_file(run);
        }
        None => run.file(Access::Fill, options.value("o").unwrap_or(".".into())),
    }
}

// e.g. read: git bundle verify all.bundle
// e.g. destructive: git bundle create ../all.bundle --all
pub(crate) fn bundle(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    match Spec::new("").parse(args).operands.as_slice() {
        [verb, file, ..] if verb.is("create") => run.file(Access::Overwrite, file),
        [verb, ..] if verb.is("verify|list-heads") => run.act(Act::Inspect),
        _ => records(run),
    }
}
