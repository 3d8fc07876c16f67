//! Codex skips, without a word, any hook whose hash is not recorded in the user's `config.toml`.

use std::path::{Path, PathBuf};

use askfirst_state::Environment;
use serde_json::{Value, json};

use super::{HANDLERS, HOST};
use crate::install::Draft;
use crate::install::handlers::{self, Placed};
use crate::install::layout::digest;
use crate::{SettingsError, settings};

pub(super) fn config_file(environment: &Environment) -> PathBuf {
    HOST.folder(environment).join("config.toml")
}

/// A handler's key under `hooks.state`.
pub(super) fn key(hook_file: &Path, Placed { event, place: (group, index), .. }: &Placed<'_>) -> String {
    format!("{}:{}:{group}:{index}", hook_file.display(), snake_case(event))
}

/// The hash that Codex takes of one of our handlers.
pub(super) fn hash(Placed { event, matcher, handler, .. }: &Placed<'_>) -> String {
    let mut handler = handler.as_object().cloned().unwrap_or_default();
    handler.entry("async").or_insert(false.into());
    let mut identity = json!({"event_name": snake_case(event), "hooks": [handler]});
    identity
        .as_object_mut()
        .into_iter()
        .zip(*matcher)
        .for_each(|(it, matcher)| _ = it.insert("matcher".into(), matcher.clone()));
    identity.sort_all_objects();
    format!("sha256:{}", digest(identity.to_string().as_bytes()))
}

fn snake_case(event: &str) -> String {
    let letters =
        event.chars().flat_map(|c| c.is_uppercase().then_some('_').into_iter().chain([c.to_ascii_lowercase()]));
    letters.skip(1).collect()
}

/// Brings the record in line with `hook_file` as drafted, which held `before`. Trust goes by position, so that of
/// the user's own hooks must move with them.
pub(super) fn follow(
    draft: &mut Draft,
    environment: &Environment,
    hook_file: &Path,
    before: &Value,
) -> Result<(), SettingsError> {
    let after = draft.value(hook_file)?;
    let [(ours_before, theirs_before), (ours, theirs)] = [before, &after].map(|settings| {
        HANDLERS
            .events
            .iter()
            .flat_map(|it| handlers::all(settings, it.event))
            .partition::<Vec<_>, _>(|it| handlers::invocation(environment, it.handler).is_some())
    });
    if ours_before.is_empty() && ours.is_empty() {
        return Ok(());
    }
    draft.edit(&config_file(environment), |config| {
        let state = settings::object_at(config, &["hooks", "state"])?;
        for placed in &ours_before {
            state.shift_remove(&key(hook_file, placed));
        }
        let moved = theirs_before.iter().zip(&theirs).filter(|(from, to)| from.place != to.place);
        let moved: Vec<_> =
            moved.filter_map(|(from, to)| Some((to, state.shift_remove(&key(hook_file, from))?))).collect();
        state.extend(moved.into_iter().map(|(to, record)| (key(hook_file, to), record)));
        state.extend(ours.iter().map(|placed| (key(hook_file, placed), json!({"trusted_hash": hash(placed)}))));
        config.get_mut("hooks").into_iter().for_each(|hooks| settings::drop_if_empty(hooks, "state"));
        settings::drop_if_empty(config, "hooks");
        Ok(vec![format!("{} hooks.state: trust in these hooks", if ours.is_empty() { '-' } else { '+' })])
    })
}
