//! Branches, tags, the stash, notes and the reflog: each is listed, changed or thrown away by one subcommand.

use askfirst_effects::{Act, Arg, GitLoss, Run, Spec};

use super::looking::{history, prints_name};
use super::repository::{self, branch_ref, discards};
use super::{records, records_unless, shifts_work};

pub(crate) fn symbolic_ref(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::gnu("m= d|delete").parse(args);
    if options.operands.len() > 1 || options.has("delete") { records(run) } else { prints_name(run) }
}

pub(crate) fn notes(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let verb = Spec::gnu("ref= m|message=").parse(args).operand(0);
    records_unless(run, verb.is_none_or(|verb| verb.is("list|show|get-ref")));
}

/// These two come with git-extras.
pub(crate) fn obliterate(run: &mut Run<'_, '_>, _: &[Arg<'_>]) {
    discards(run, GitLoss::History);
}

pub(crate) fn replace(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    records_unless(run, args.first().is_none_or(|it| it.is("-l|--list")));
}

pub(crate) fn rerere(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    records_unless(run, args.first().is_some_and(|it| it.is("status|diff|remaining")));
}

const FILTERS: &str = "list|contains|no-contains|merged|no-merged|points-at";

const BRANCH: Spec = Spec::gnu(
    "d|delete D f|force m|move M c|copy C u|set-upstream-to= unset-upstream edit-description t|track=? r|remotes \
     a|all l|list show-current contains no-contains merged no-merged points-at= sort= format= color=? column=?",
);

// e.g. read: git branch -avv --sort -committerdate
// e.g. read: git branch --contains HEAD~3
// e.g. read: git branch --list 'fix/*'
// e.g. write: git branch fix
// e.g. write: git branch -d feature
// e.g. write: git branch -M main
// e.g. write: git branch -f feature HEAD~3
// e.g. write: git branch --merged | xargs git branch -d
// e.g. write: git branch -Dr origin/gone
// e.g. escalated: git branch --delete --force feature
// e.g. escalated: git branch -M feature
// e.g. escalated: git branch | grep -v main | xargs git branch -D
// e.g. read: for b in $(git branch --format='%(refname:short)'); do git log -1 $b; done
pub(crate) fn branch(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = BRANCH.parse(args);
    let is_forced = options.has("force|D|M|C");
    if options.has("delete|D") && is_forced && !options.has("remotes") {
        return options.operands.iter().for_each(|name| discards(run, GitLoss::Ref(branch_ref(*name))));
    }
    let changes = options.has("delete|D|move|M|copy|C|u|unset-upstream|edit-description");
    if !changes && (options.operands.is_empty() || options.has(FILTERS)) {
        let is_bare_name = options.value("format").is_some_and(|format| format.is("%(refname:short)"));
        return if options.has("show-current") || is_bare_name { prints_name(run) } else { run.act(Act::Inspect) };
    }
    records(run);
    if let Some(name) = options.operand(0).filter(|_| options.has("force") && !changes) {
        repository::moves_branch(run, Some(name), options.operand(1).unwrap_or("HEAD".into()));
    }
    // A branch that is only moved keeps its reflog. One that is replaced does not.
    if let Some(&name) = options.operands.last().filter(|_| is_forced && options.has("move|M|copy|C"))
        && (name.is_unknown() || repository::has_branch(run, name) && !repository::is_current_branch(run, name))
    {
        discards(run, GitLoss::Ref(branch_ref(name)));
    }
}

// e.g. read: git tag --sort=-v:refname
// e.g. read: git tag -l 'v1.*'
// e.g. write: git tag -a v1 -m -l
// e.g. write: git tag -d v1
pub(crate) fn tag(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    const OPTIONS: Spec = Spec::gnu(
        "m|message= F|file= u|local-user= l|list n=? v|verify d|delete contains no-contains merged no-merged \
         points-at= sort= format=",
    );
    let options = OPTIONS.parse(args);
    let lists = options.operands.is_empty() || options.has(FILTERS) || options.has("n|verify");
    records_unless(run, lists && !options.has("delete"));
}

// e.g. read: git stash show -p stash@{1}
// e.g. write: git stash
// e.g. write: git stash -m drop
// e.g. write: git stash pop
// e.g. escalated: git stash drop -q stash@{1}
// e.g. escalated: git stash clear
// e.g. escalated: git stash $VERB
pub(crate) fn stash(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let Some((verb, rest)) = args.split_first() else { return shifts_work(run) };
    match verb.outline() {
        "list" | "show" => history(run, rest, false),
        "drop" => {
            let entry = rest.iter().find(|arg| !arg.starts_with("-")).map_or("stash@{0}", |arg| arg.outline());
            discards(run, GitLoss::Stash(Some(entry.to_owned())));
        }
        _ if verb.could_be("clear") => discards(run, GitLoss::Stash(None)),
        _ => shifts_work(run),
    }
}

// e.g. read: git reflog -5
// e.g. read: git reflog expire --dry-run --all
// e.g. escalated: git reflog delete HEAD@{1}
pub(crate) fn reflog(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    match args.first().map_or("", |verb| verb.outline()) {
        "expire" | "delete" | "drop" if !Spec::gnu("n|dry-run").parse(args).is_on("n") => {
            discards(run, GitLoss::History);
        }
        "write" => records(run),
        _ => history(run, args, false),
    }
}

// e.g. write: git update-ref refs/heads/backup HEAD
// e.g. escalated: git update-ref -d refs/heads/feature
// e.g. escalated: git for-each-ref --format='delete %(refname)' | git update-ref --stdin
pub(crate) fn update_ref(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::gnu("m= stdin").parse(args);
    match options.operand(0) {
        Some(name) if options.has("d") && name.is("refs/stash") => discards(run, GitLoss::Stash(None)),
        Some(name) if options.has("d") => discards(run, GitLoss::Ref(name.outline().to_owned())),
        _ if options.has("stdin") => discards(run, GitLoss::Ref(Arg::UNKNOWN.outline().to_owned())),
        _ => records(run),
    }
}
