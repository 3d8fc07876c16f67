//! What the name of an MCP tool says about it.

use serde::{Deserialize, Serialize};

use crate::{Level, ToolDefinition};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Connector {
    pub server: String,
    pub tool: String,
    pub shape: Shape,
    pub level: Level,
    /// Its server says that it only reads, and its name does not say otherwise. That opens it to the user's trust.
    pub claims_to_read: bool,
    /// Its name says that it runs code, commands or statements that the model writes.
    pub runs_code: bool,
    /// `None` where the surface cannot see the definition, as in a hook.
    pub fingerprint: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Shape {
    Read,
    Write,
    Neither,
}

const CHANGE_VERBS: &str = "abort activate add alter append apply approve archive assign attach ban cancel charge \
    checkout clear clone close comment commit copy create deactivate decrement del delete deploy destroy detach \
    disable dismiss dispatch drop edit enable erase flush fork forward grant import increment insert install invite \
    kill lock mark merge mkdir modify move mutate overwrite patch pay post provision prune publish purge push put \
    reboot rebase refund register reject release remove rename reopen replace reply rerun reset restart restore \
    revert revoke rm rollback rotate save scale schedule send set share start stop store submit subscribe suspend \
    sync terminate transfer trash truncate unarchive unassign uninstall unlink unlock unpublish unset unsubscribe \
    update upgrade upload upsert wipe write";

/// Verbs of change that are not also nouns, so that a reading verb before them changes nothing.
const ONLY_VERBS: &str = "create delete destroy erase modify overwrite purge remove rename revoke send terminate \
    truncate uninstall upsert wipe";

const READING_VERBS: &str = "browse check compare count describe download explain fetch find get inspect list lookup \
    ls peek preview read retrieve search show view";

const READING_NOUNS: &str = "blame details diff history info log logs metadata stat stats status tree whoami";

const RUNNING_WORDS: &str = "applescript bash eval evaluate exec execute javascript js osascript powershell repl sh \
    shell terminal";

/// What `run` and its kin must go with to mean any code. `run_tests` and `get_workflow_run` do not.
const CODE_NOUNS: &str = "cell cmd code command commands process python query script snippet sql";

fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|entry| entry == word)
}

impl Connector {
    /// A tool's name is split at the first `__` after its server's, so that name must not move the place.
    pub fn can_be_server(name: &str) -> bool {
        !(name.trim().is_empty() || name.contains("__") || name.ends_with('_') || name.contains(char::is_control))
    }

    /// Splits `mcp__SERVER__TOOL`.
    pub fn named(name: &str, definition: Option<&ToolDefinition>) -> Option<Connector> {
        let (server, tool) = name.strip_prefix("mcp__")?.split_once("__")?;
        let shape = Shape::of(tool);
        let disagrees = definition.is_some_and(|it| it.read_only == Some(false) || it.destructive == Some(true));
        let runs_code = shape != Shape::Read && runs_code(&words_of(tool));
        let is_hinted = definition.is_some_and(|it| it.read_only == Some(true));
        Some(Connector {
            claims_to_read: is_hinted && !disagrees && !runs_code && shape != Shape::Write,
            runs_code,
            server: server.to_owned(),
            tool: tool.to_owned(),
            shape,
            level: if shape == Shape::Read && !disagrees { Level::Read } else { Level::Destructive },
            fingerprint: definition.map(|it| it.fingerprint.clone()),
        })
    }
}

fn runs_code(words: &[String]) -> bool {
    let has = |list| words.iter().any(|word| is_among(word, list));
    has(RUNNING_WORDS) || has("inject interact invoke run send spawn start") && has(CODE_NOUNS)
}

impl Shape {
    fn of(tool: &str) -> Shape {
        let words = words_of(tool);
        let (mut reads, mut after_reading_verb) = (false, false);
        for (index, word) in words.iter().enumerate() {
            if is_among(word, CHANGE_VERBS) {
                // In `get_delete_marker` it qualifies a noun; in `search_delete` it is the deed.
                let is_deed = is_among(word, ONLY_VERBS) && index + 1 == words.len();
                if !after_reading_verb || is_deed {
                    return Shape::Write;
                }
            } else if is_among(word, "and or then n") {
                after_reading_verb = false;
            } else if is_among(word, READING_VERBS) {
                // `list_add` and `search_replace` name a thing and then change it.
                let changes_it =
                    matches!(words.get(index + 1..), Some([last]) if is_among(last, "add append clear replace"));
                (reads, after_reading_verb) = (true, !changes_it);
            } else {
                reads |= is_among(word, READING_NOUNS);
            }
        }
        if reads { Shape::Read } else { Shape::Neither }
    }
}

/// Lower-case words of a name in snake, kebab, dotted or camel case.
pub fn words_of(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut previous = ' ';
    let mut characters = name.chars().peekable();
    while let Some(character) = characters.next() {
        let ends_acronym = previous.is_uppercase() && characters.peek().is_some_and(|next| next.is_lowercase());
        if character.is_uppercase() && (previous.is_lowercase() || ends_acronym) {
            spaced.push(' ');
        }
        spaced.push(character);
        previous = character;
    }
    spaced.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_have_shapes() {
        let write = "DeleteRepo send_email get_or_create findAndReplace issue_write repo.v2delete HTTPPost git_commit \
            search_replace search_index_delete status_update";
        let read = "get_post list_updates git_status getCommit search_pull_requests list_merge_requests git_diff_staged \
            get_delete_marker";
        let neither = "frobnicate echo settings postgres_query";
        for (names, shape) in [(write, Shape::Write), (read, Shape::Read), (neither, Shape::Neither)] {
            for name in names.split(' ') {
                assert_eq!(Shape::of(name), shape, "{name}");
            }
        }
    }

    #[test]
    fn names_say_what_runs_code() {
        let runs = |tool| Connector::named(&format!("mcp__a__{tool}"), None).unwrap().runs_code;
        let code =
            "browser_run_code browser_run_code_unsafe evaluate_script executeSql run_shell_command start_process js";
        assert!(code.split(' ').all(runs));
        assert!(!"browser_click run_tests get_workflow_run search_code get_terminal_output".split(' ').any(runs));
    }

    #[test]
    fn annotations_tighten_and_never_loosen() {
        let level = |name, read_only| {
            Connector::named(name, Some(&ToolDefinition { read_only, ..Default::default() })).unwrap().level
        };
        assert_eq!(level("mcp__a__get_x", None), Level::Read);
        assert_eq!(level("mcp__a__get_x", Some(false)), Level::Destructive);
        assert_eq!(level("mcp__a__echo", Some(true)), Level::Destructive);
    }
}
