//! The command lines of GitHub, GitLab and Gitea, whose subcommands are much alike.

use super::{Program, git};
use crate::Act::*;
use crate::options::{Options, Spec};
use crate::programs::table::{Table, does, guarded, via};
use crate::reader::Run;
use crate::{Access, Act, Arg, Value};

pub(super) fn find(name: &str) -> Option<Program> {
    Some(match name {
        "gh" | "glab" | "tea" => |run, args| FORGE.describe(run, args),
        // e.g. refused: hub push origin
        "hub" => |run, args| match args.first() {
            Some(verb) if verb.is("api|release|pr|issue|gist") => FORGE.describe(run, args),
            Some(verb) if verb.is("pull-request|create|fork") => run.act(ChangeRemote),
            Some(verb) if verb.is("delete") => run.act(DeleteResource),
            _ => super::launches_as(run, "git".into(), args),
        },
        _ => return None,
    })
}

const FORGE: Table = Table {
    options: Spec::new("R|repo= hostname= b|body= t|title= l|label= m|message= json= jq= search= help"),
    entries: &[
        guarded(api, "api"),
        // e.g. read: gh auth status
        // e.g. destructive: gh auth status --show-token
        // e.g. destructive: gh auth token
        // e.g. destructive: gh auth login
        via(
            |run, args| run.act(if Spec::new("h=").parse(args).has("t|show-token") { RevealSecret } else { Query }),
            "auth status",
        ),
        does(RevealSecret, "auth token|git-credential"),
        does(RevealSecret, "config get *token"),
        // e.g. read: gh pr view 12 --json title
        // e.g. read: gh -R acme/shop run list
        // e.g. read: gh repo deploy-key list
        // e.g. read: gh pr merge --help
        does(Inspect, "$"),
        does(Inspect, "help|version|completion"),
        does(Query, "status|search|browse|whoami"),
        does(Inspect, "pr|mr|issue|repo|run|workflow|release|auth|config|gist|label|secret|variable $"),
        does(Query, "* list=ls|view|status|diff|checks|check|watch|get|search|trace|logs|lint|verify*|*-list|ports"),
        does(Query, "repo deploy-key|autolink|gitignore|license list|view"),
        does(Query, "repo set-default -v|--view"),
        does(Query, "issue develop --list"),
        does(Query, "pr=mr create --dry-run"),
        // e.g. write: gh pr checkout 12
        // e.g. write: gh repo clone acme/shop /tmp/shop -- --depth 1
        // e.g. destructive: gh release download v1 -D ~/bin
        // e.g. escalated: gh pr checkout 12 --force
        via(|run, _| run.launches(&["git".into(), "reset".into(), "--hard".into()]), "pr checkout=co -f|--force"),
        does(RecordHistory, "pr=mr=pulls checkout=co"),
        does(RecordHistory, "co"),
        does(RecordHistory, "repo set-default"),
        does(RecordHistory, "repo sync $ !--force"),
        via(clone, "repo|gist clone"),
        via(download, "run|release|attestation|job download|artifact"),
        does(InstallGlobally, "extension=ext=extensions install|upgrade|remove"),
        does(RunUnknown, "extension=ext=extensions|copilot"),
        does(ChangeSystem, "auth|config|alias"),
        // e.g. refused: gh release create v1
        // e.g. refused: gh release edit v1 --draft=false
        // e.g. refused: gh repo create shop --source . --push
        // e.g. destructive: gh release edit v1 --notes fixed
        does(Publish, "release create=new|upload"),
        via(edit_release, "release edit"),
        does(Push, "repo|mr create --push"),
        // e.g. escalated: gh pr merge 12 --squash
        // e.g. escalated: gh pr -t view merge 12
        // e.g. escalated: glab mr merge 12
        // e.g. escalated: gh repo delete acme/shop --yes
        // e.g. escalated: gh pr close 12 --delete-branch
        // e.g. destructive: gh pr merge 12 --disable-auto
        does(MergePullRequest, "pr=mr=pulls merge=accept !--disable-auto"),
        does(DeleteResource, "* delete=del=rm=remove|delete-*|*-delete"),
        does(DeleteResource, "repo deploy-key|autolink delete"),
        does(DeleteResource, "pr close -d|--delete-branch"),
        does(DeleteResource, "repo sync --force"),
        does(DeleteResource, "issue|pr comment --delete-last"),
        // e.g. destructive: gh pr create --fill
        // e.g. destructive: gh issue comment 3 --body 'gh pr merge'
        // e.g. destructive: gh workflow run deploy.yml
        via(send_files, "gist|snippet create=new"),
        via(send, "pr|mr|issue|repo|run|workflow|secret|variable|label|project|gist|ssh-key|gpg-key|codespace|ci *"),
        does(ChangeRemote, "* create|edit|update|add|set|close|reopen|run|retry|cancel|revoke|rotate"),
    ],
    otherwise: RunUnknown,
};

fn clone(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::new("u|upstream-remote-name=").parse(args);
    let mut own = options.operands.iter().copied().take(options.before_dashes.unwrap_or(usize::MAX));
    git::clones_into(run, own.next().unwrap_or(Arg::UNKNOWN), own.next());
}

fn download(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::new("D|dir= O|output= p|pattern= n|name= R|repo=").parse(args);
    match options.value("output") {
        Some(file) if file.is("-") => run.act(Query),
        Some(file) => run.file(Access::Overwrite, file),
        None => run.file(Access::Fill, options.value("dir").unwrap_or(".".into())),
    }
}

fn edit_release(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::new("").parse(args);
    run.act(if options.has("draft") && !options.is_on("draft") { Publish } else { ChangeRemote });
}

/// Changes something, with text that may come from a file.
fn send(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::new("F|body-file|env-file= b|body= t|title=").parse(args);
    run.act(ChangeRemote);
    run.files(Access::Show, options.values("body-file").filter(|file| !file.is("-")));
}

fn send_files(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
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
fn api(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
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
    } else if names().any(|name| name.starts_with("delete")) {
        DeleteResource
    } else {
        ChangeRemote
    }
}
