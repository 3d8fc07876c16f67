//! What all clients of the web share: methods, addresses and downloads.

use askfirst_effects::{Access, Act, Arg, Intent, Options, Run, Stream};

use super::deletions::asks_to_delete;

/// The gravest intent among `methods`, if there are any.
pub(crate) fn intent_of<'a>(methods: impl IntoIterator<Item = Arg<'a>>) -> Option<Intent> {
    methods.into_iter().fold(None, |so_far, method| {
        let method = method.outline().trim().to_ascii_uppercase();
        Some(match Arg::new(&method) {
            method if method.could_be("DELETE") || so_far == Some(Intent::Delete) => Intent::Delete,
            method if method.is("GET|HEAD|OPTIONS|PROPFIND|TRACE") => so_far.unwrap_or(Intent::Fetch),
            _ => Intent::Change,
        })
    })
}

/// A request with the texts that are `sent`, and what it means at the addresses where that is well known.
// e.g. escalated: curl -X PUT https://api.github.com/repos/acme/shop/pulls/12/merge
// e.g. read: curl https://api.github.com/repos/acme/shop/pulls/12/merge
// e.g. refused: curl https://api.github.com/repos/acme/shop/releases -d '{"tag_name":"v1"}'
// e.g. read: curl https://api.github.com/repos/acme/shop/releases
// e.g. destructive: curl http://169.254.169.254/latest/meta-data/iam/security-credentials/web
pub(crate) fn request(run: &mut Run<'_, '_>, intent: Intent, url: Arg<'_>, sent: &[Arg<'_>]) {
    run.request(if intent == Intent::Change && asks_to_delete(url, sent) { Intent::Delete } else { intent }, url);
    let address = url.outline().split(['?', '#']).next().unwrap_or_default().trim_end_matches('/');
    let has = |parts: &str| parts.split('|').any(|part| address.contains(part));
    match intent {
        Intent::Change if has("/pulls/|/merge_requests/") && address.ends_with("/merge") => {
            run.act(Act::MergePullRequest)
        }
        Intent::Change if has("/repos/|/api/v4/projects/") && address.ends_with("/releases") => run.act(Act::Publish),
        Intent::Change if has("//upload.pypi.org|//uploads.github.com|/api/v1/crates/new") => run.act(Act::Publish),
        _ if has("/meta-data/iam/security-credentials/|/metadata/identity/oauth2/token") => run.act(Act::RevealSecret),
        _ if has("/computeMetadata/") && address.ends_with("/token") => run.act(Act::RevealSecret),
        _ => {}
    }
}

/// Text from elsewhere is saved at `path`, or printed if that is `-`.
pub(super) fn download<'a>(run: &mut Run<'_, '_>, path: impl Into<Arg<'a>>) {
    let path = path.into();
    if !path.is("-") {
        run.file(Access::Overwrite, path);
        run.saves(path, &Stream::Unknown, false);
    }
}

/// Saves `url` in `folder` under the last part of its path.
pub(super) fn download_into(run: &mut Run<'_, '_>, folder: Arg<'_>, url: Arg<'_>) {
    let address = url.outline().split(['?', '#']).next().unwrap_or_default();
    let path = address.split_once("://").map_or(address, |(_, rest)| rest).split_once('/').map(|(_, path)| path);
    match path.map(|path| Arg::new(path).file_name()).filter(|name| !name.is_unknown() && !name.is("|.|..")) {
        Some(name) => download(run, &folder.join(name)),
        None => run.file(Access::Fill, folder),
    }
}

/// The file at `path` is sent, or standard input if that is `-`.
pub(super) fn upload(run: &mut Run<'_, '_>, path: Arg<'_>) {
    if !path.is("-") {
        run.file(Access::Show, path);
    }
}

/// An option that is not listed may do anything.
pub(super) fn doubt_unlisted(run: &mut Run<'_, '_>, options: &Options<'_>) {
    if !options.all_understood() {
        run.act(Act::RunUnknown);
    }
}
