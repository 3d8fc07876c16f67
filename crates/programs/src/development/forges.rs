//! The command lines of GitHub, GitLab and Gitea, whose subcommands are much alike.

use askfirst_effects::Act::*;
use askfirst_effects::{Access, Act, Arg, Options, Run, Spec, Value};

use super::git;
use crate::records;

use crate::services::deletions::{asks_to_delete, mutation_deletes};

pub(crate) fn hub(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    match args.first() {
        Some(verb) if verb.is("api|release|pr|issue|gist") => records::GH.describe(run, args),
        Some(verb) if verb.is("pull-request|create|fork") => run.act(ChangeRemote),
        Some(verb) if verb.is("delete") => run.act(DeleteResource),
        _ => super::launches_as(run, "git".into(), args),
    }
}

pub(crate) fn gh_auth(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    run.act(if Spec::new("h=").parse(args).has("t|show-token") { RevealSecret } else { Query });
}

pub(crate) fn gh_pr(run: &mut Run<'_, '_>, _: &[Arg<'_>]) {
    run.launches(&["git".into(), "reset".into(), "--hard".into()]);
}

pub(crate) fn clone(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::new("u|upstream-remote-name=").parse(args);
    let mut own = options.operands.iter().copied().take(options.before_dashes.unwrap_or(usize::MAX));
    git::clones_into(run, own.next().unwrap_or(Arg::UNKNOWN), own.next());
}

pub(crate) fn download(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::new("D|dir= O|output= p|pattern= n|name= R|repo=").parse(args);
    match options.value("output") {
        Some(file) if file.is("-") => run.act(Query),
        Some(file) => run.file(Access::Overwrite, file),
        None => run.file(Access::Fill, options.value("dir").unwrap_or(".".into())),
    }
}

pub(crate) fn edit_release(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::new("").parse(args);
    run.act(if options.has("draft") && !options.is_on("draft") { Publish } else { ChangeRemote });
}

/// Changes something, with text that may come from a file.
pub(crate) fn send(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::new("F|body-file|env-file= b|body= t|title=").parse(args);
    run.act(ChangeRemote);
    run.files(Access::Show, options.values("body-file").filter(|file| !file.is("-")));
}

pub(crate) fn send_files(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    run.act(ChangeRemote);
    run.files(Access::Show, Spec::new("d|desc= f|filename=").parse(args).operands);
}

const API: Spec =
    Spec::new("X|method= f|raw-field= F|field= H|header= input= q|jq= t|template= hostname= cache= p|preview=");

// e.g. read: gh api repos/acme/shop/pulls/12/merge
// e.g. read: gh api -X GET search/issues -f q=bug
// e.g. read: gh api "repos/acme/shop/pulls/$N/comments" --paginate
// e.g. read: gh api graphql -F n=1 -f query='query($n: Int) { viewer { login } }'
// e.g. destructive: gh api repos/acme/shop/issues -f title=x
// e.g. destructive: gh api graphql -f query='mutation { resolveReviewThread(input: {}) { thread { id } } }'
// e.g. destructive: gh api graphql -f query="$Q"
// e.g. destructive: gh api repos/acme/shop/releases/generate-notes -f tag_name=v1
// e.g. escalated: gh api -XDELETE repos/acme/shop
// e.g. escalated: gh api --method put /repos/acme/shop/pulls/12/merge
// e.g. escalated: gh api graphql -f query='mutation { mergePullRequest(input: {}) { clientMutationId } }'
// e.g. refused: gh api -X PATCH repos/acme/shop/releases/1 -F draft=false
// e.g. refused: gh api repos/acme/shop/releases -f tag_name=v1
pub(crate) fn api(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = API.parse(args);
    let files = options.values("F").filter_map(|field| field.split_once('=')?.1.strip_prefix("@"));
    run.files(Access::Show, files.chain(options.value("input")).filter(|file| !file.is("-")));
    let endpoint = options.operand(0).map_or("", Arg::outline).split('?').next().unwrap_or_default();
    let resource = Arg::new(endpoint).file_name();
    let implied = if options.has("f|F|input") { "POST" } else { "GET" };
    let method = options.value("method").map_or(implied, Arg::outline).to_ascii_uppercase();
    let act = match method.as_str() {
        _ if resource.is("graphql") => graphql(graphql_document(run, &options).as_arg()),
        "GET" | "HEAD" | "OPTIONS" => Query,
        _ if Arg::new(&method).could_be("DELETE") => DeleteResource,
        "POST" if asks_to_delete(Arg::new(endpoint), &[]) => DeleteResource,
        _ if resource.is("merge|merges") => MergePullRequest,
        "POST" if resource.is("releases") => Publish,
        _ if endpoint.contains("/releases/") && options.values("f|F").any(|field| field.is("draft=false")) => Publish,
        _ => ChangeRemote,
    };
    run.act(act);
}

fn graphql_document(run: &mut Run<'_, '_>, options: &Options<'_>) -> Value {
    let query = options.values("f|F").filter_map(|field| field.strip_prefix("query=")).last();
    match query.map_or(options.value("input"), |query| query.strip_prefix("@")) {
        Some(file) if file.is("-") => run.input_text(),
        Some(file) => run.read(file).unwrap_or_else(Value::unknown),
        None => query.unwrap_or(Arg::UNKNOWN).to_value(),
    }
}

fn graphql(document: Arg<'_>) -> Act {
    let names = || document.outline().split(|it: char| !it.is_ascii_alphanumeric());
    let operation = Arg::new(document.outline().split('{').next().unwrap_or_default());
    if !names().any(|name| name == "mutation") {
        if operation.is_unknown() { ChangeRemote } else { Query }
    } else if names().any(|name| Arg::new(name).is("mergePullRequest|enablePullRequestAutoMerge|mergeRequestAccept")) {
        MergePullRequest
    } else if mutation_deletes(document.outline()) {
        DeleteResource
    } else {
        ChangeRemote
    }
}
