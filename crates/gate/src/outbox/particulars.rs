//! What the user must know before running a held call, and the seal on it.

use std::collections::BTreeSet;
use std::io;
use std::path::Path;

use askfirst_effects::{Access, Act, Effect};
use askfirst_secrets::marked_names;
use askfirst_state::files;
use serde::Serialize;

use super::held::Runnable;
use super::publishing::publishes;
use super::{Held, Outgoing, Ticket, push};
use crate::ask::view::View;
use crate::{Secrets, escaped};

const AS_TYPED: &str = "It runs as if you had typed it: with your logins and outside the sandbox, as do any hooks and \
    build scripts that it starts";
const IN_SANDBOX: &str = "It runs in the sandbox, since it also runs other code";
const MAY_COMMIT: &str = "It does other work before it publishes, so it may send what does not exist yet";
const UNSEEN_PUSH: &str = "Which commits it would send cannot be told";
const HAS_CHANGED: &str = "A path or script of it has changed since it was held";
const MAY_HAVE_RUN: &str = "A rule allows this on one line, and the agent was told so. It may have done it already";
const LARGEST_FILE: u64 = 1 << 20;
const SHOWN_LINES: usize = 200;
const NAMED_COMMITS: usize = 5;

/// A file that a held call would send. Its texts are escaped already.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct SentFile {
    /// As the call's directory sees it.
    pub name: String,
    /// Its first 200, with secrets masked, and a count of the rest.
    pub lines: Vec<String>,
}

/// An error says why the call cannot run.
pub(super) fn add(held: &mut Held, ticket: &Ticket, runnable: &Runnable) -> io::Result<()> {
    let Runnable { gate, pass, examined, decision } = runnable;
    let mut request = gate.request_for(pass, examined, decision);
    request.surface.clone_from(&ticket.request.surface);
    held.view = View::of(&request, gate);
    let has = |is_meant: fn(&Effect) -> bool| pass.grant.approved_effects().filter(|it| is_meant(it)).count();
    let moved =
        ticket.branch.as_ref().filter(|then| push::deciding_branch(&pass.call, &pass.grant).as_ref() != Some(then));
    if let Some(branch) = moved.filter(|_| has(publishes) > 0) {
        return Err(io::Error::other(format!("it was held on the branch {branch}. Check that out, and review again")));
    }
    let secrets_in = |folder: &Path| Secrets::in_sight(&gate.environment.variables, pass.workspace.as_deref(), folder);
    for refs in push::pushes(pass.grant.approved_effects()) {
        match Outgoing::of(refs, &secrets_in(&refs.directory)) {
            Ok(outgoing) => held.pushes.push(outgoing),
            // The branch or tag may be one that the call itself makes.
            Err(_) if examined.works_before_publishing(decision) => {}
            Err(error) => return Err(error),
        }
    }
    let may_force = has(|it| matches!(it, Effect::Act(Act::LeasedPush | Act::UnclearPush))) > 0;
    let mut warnings: Vec<_> = held.pushes.iter().flat_map(|outgoing| warnings_of(outgoing, may_force)).collect();
    let mut digests: Vec<_> = held.pushes.iter().map(|outgoing| outgoing.digest.clone()).collect();
    for path in sent_files(runnable) {
        let name = path.strip_prefix(&pass.call.cwd).unwrap_or(path).to_string_lossy();
        let Ok(bytes) = files::read_regular(path, LARGEST_FILE) else {
            digests.push(format!("{:?}", path.metadata().and_then(|it| it.modified()).ok()));
            warnings.push(format!("It sends {name}, which is too large to be shown or searched, or cannot be read"));
            continue;
        };
        let text = secrets_in(&pass.call.cwd).mask(&String::from_utf8_lossy(&bytes)).into_owned();
        warnings
            .extend(BTreeSet::from_iter(marked_names(&text)).iter().map(|it| format!("{name} holds the secret {it}")));
        digests.push(files::digest(&bytes));
        held.files.push(SentFile { name: escaped(&name).into_owned(), lines: shown_lines(&text) });
    }
    warnings.extend(moved.map(|branch| format!("It was held on the branch {branch}, which is no longer checked out")));
    let remarks = [
        (examined.works_before_publishing(decision), MAY_COMMIT),
        (has(|it| publishes(it) && *it != Effect::Act(Act::Publish)) > held.pushes.len(), UNSEEN_PUSH),
        (request.fingerprint != ticket.request.fingerprint, HAS_CHANGED),
        (
            askfirst_policy::rule_kept_by_newline("shell", &examined.analysis, &examined.policy()).is_some(),
            MAY_HAVE_RUN,
        ),
        (has(publishes) > 0, if pass.grant.unconfined { AS_TYPED } else { IN_SANDBOX }),
    ];
    warnings.extend(remarks.into_iter().filter(|(holds, _)| *holds).map(|(_, remark)| remark.to_owned()));
    held.warnings = warnings.iter().map(|warning| escaped(warning).into_owned()).collect();
    held.seal = files::digest(&serde_json::to_vec(&(&request.fingerprint, digests, &held.view, &held.warnings))?);
    Ok(())
}

fn warnings_of(Outgoing { secrets, behind, hook, .. }: &Outgoing, may_force: bool) -> Vec<String> {
    let leaks = secrets.iter().map(|name| format!("Its commits hold the secret {name}"));
    let dropped = (may_force && !behind.is_empty()).then(|| {
        let latest: Vec<_> = behind.iter().take(NAMED_COMMITS).map(String::as_str).collect();
        format!("It would take published commits off the remote, {} in all: {}", behind.len(), latest.join("; "))
    });
    leaks.chain(dropped).chain(hook.iter().map(|hook| format!("git first runs the hook {}", hook.display()))).collect()
}

/// What a command that changes a remote service reads out. A file of secrets is named in the question, and never shown.
fn sent_files(Runnable { examined, .. }: &Runnable) -> impl Iterator<Item = &Path> {
    let sending = examined.analysis.parts.iter().filter(|part| part.effects.iter().any(Effect::needs_login));
    sending.flat_map(|part| &part.effects).filter_map(|effect| match effect {
        Effect::File { access: Access::Show, target } if !target.secret => target.exact().filter(|it| it.is_file()),
        _ => None,
    })
}

fn shown_lines(text: &str) -> Vec<String> {
    if text.contains('\0') {
        return vec!["(not text)".into()];
    }
    let rest = text.lines().count().checked_sub(SHOWN_LINES).filter(|rest| *rest > 0);
    let shown = text.lines().take(SHOWN_LINES).map(|line| escaped(line).into_owned());
    shown.chain(rest.map(|rest| format!("(and {rest} more lines)"))).collect()
}
