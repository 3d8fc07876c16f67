//! Which values to keep from the caller of a call, and the refusal of a marker that would take a value's place.

use std::collections::HashSet;
use std::path::Path;

use askfirst_effects::Level;
use askfirst_policy::{Decided, Grant};
use askfirst_secrets::{Secrets, marked_names};
use askfirst_state::{Pass, resolved};
use serde_json::{Value as Json, json};

use crate::examine::{Examined, unfailing};
use crate::undo::Diff;
use crate::{Call, Gate, Verdict};

impl Gate {
    /// What to mask in all that the call of `pass` returns: the values in sight and the credentials that it is given,
    /// less those that it was approved in order to show.
    pub fn secrets(&self, pass: &Pass) -> Secrets {
        self.secrets_under(&pass.call, pass.workspace.as_deref(), &pass.grant)
    }

    /// The same for a call that a host has run, and so had approved if it needed that.
    pub fn secrets_of(&self, call: &Call) -> Secrets {
        let judged = unfailing(|| self.examine(call).map(|examined| (examined.decide().grant, examined.workspace)));
        let (grant, workspace) = judged.unwrap_or_else(|_| (Grant::default(), self.unjudged(call).0));
        self.secrets_under(call, workspace.as_deref(), &grant)
    }

    /// Leaves in `diff` no more than an agent could read, since an agent may be the one who asks for it.
    pub fn hide_secrets(&self, diff: &mut Diff) {
        let workspace = diff.checkpoint.workspace.as_deref();
        let directory = workspace.unwrap_or(&self.environment.home);
        let mut secrets = Secrets::in_sight(&self.environment.variables, workspace, directory);
        for (path, bytes) in self.undo_store().earlier_versions(workspace, askfirst_secrets::holds_secrets) {
            secrets.add_text(&path, &String::from_utf8_lossy(&bytes));
        }
        for file in diff.files.iter_mut().filter(|file| !file.hunks.is_empty()) {
            let read = self.check(&Call::new("read", json!({ "path": file.path.to_string_lossy() }), directory));
            if read.verdict != Verdict::Allow || read.level != Level::Read {
                file.withhold();
            }
            for line in file.hunks.iter_mut().flat_map(|hunk| &mut hunk.lines) {
                *line = secrets.mask(line).into_owned();
            }
        }
    }

    fn secrets_under(&self, call: &Call, workspace: Option<&Path>, grant: &Grant) -> Secrets {
        let mut secrets = self.secrets_within_reach(call, workspace, grant);
        // `printenv A_TOKEN` was approved for that one. `gh auth token` names none, so it may show any.
        let (text, requests) = (call.command().unwrap_or_default(), &grant.shown.requests);
        let named_in = |text: &str| -> Vec<String> {
            let words: HashSet<_> = text.split(|it: char| !it.is_alphanumeric() && it != '_').collect();
            secrets.names().filter(|name| words.contains(name)).map(str::to_owned).collect()
        };
        let named: Vec<_> = requests.iter().filter_map(|span| text.get(span.clone())).flat_map(named_in).collect();
        // In `env | grep A_TOKEN` the name stands in another part.
        let named = if named.is_empty() && !requests.is_empty() { named_in(text) } else { named };
        secrets.reveal(|name, file| {
            let is_in_shown_file = file.is_some_and(|file| grant.shown.files.iter().any(|it| file.starts_with(it)));
            is_in_shown_file || !requests.is_empty() && (named.is_empty() || named.iter().any(|it| it == name))
        });
        secrets
    }

    fn secrets_within_reach(&self, call: &Call, workspace: Option<&Path>, grant: &Grant) -> Secrets {
        let (trees, cwd) = (Vec::from_iter(grant.shown_trees()), resolved(&call.cwd));
        let mut secrets = Secrets::in_sight_and_in(&trees, &self.environment.variables, workspace, &cwd);
        grant.secret_files().for_each(|path| secrets.add_file(path));
        secrets
    }

    /// The name of a secret whose marker `call` would write somewhere. A marker that names no known secret is text.
    pub(crate) fn marker_written_by(&self, call: &Call, examined: &Examined) -> Option<String> {
        let mut names = Vec::new();
        add_marked_names("", &call.args, &mut names);
        names.first()?;
        let Decided { decision, grant } = examined.decide();
        let is_change = decision.level > Level::Read;
        let secrets = is_change.then(|| self.secrets_within_reach(call, examined.workspace.as_deref(), &grant))?;
        secrets.names().find(|known| names.contains(known)).map(str::to_owned)
    }
}

/// Those in the argument `name`, but not in text that an edit only looks for or takes out.
fn add_marked_names<'a>(name: &str, value: &'a Json, names: &mut Vec<&'a str>) {
    match value {
        Json::String(_) if name.starts_with("old") => {}
        Json::String(patch) if name == "patch" => {
            names.extend(patch.lines().filter(|line| !line.starts_with('-')).flat_map(marked_names));
        }
        Json::String(text) => names.extend(marked_names(text)),
        Json::Array(items) => items.iter().for_each(|item| add_marked_names(name, item, names)),
        Json::Object(fields) => fields.iter().for_each(|(name, field)| add_marked_names(name, field, names)),
        Json::Null | Json::Bool(_) | Json::Number(_) => {}
    }
}
