//! Looks through arguments whose meaning nobody stated, for paths, URLs and commands that the deny steps should see.

use serde_json::Value as Json;

use crate::connector::words_of;
use crate::reader::Reader;
use crate::tools::{address, with_home};
use crate::{Access, Arg, World, quote};

/// Argument names that suggest what they hold, by their last word.
const PATH_WORDS: &str =
    "cwd|dest|destination|dir|directories|directory|file|filename|filepath|files|folder|path|paths|source|src|target";
const COMMAND_WORDS: &str = "cmd|command|commandline|commands";

pub(crate) struct Guesser<'g, 'w> {
    pub(crate) reader: &'g mut Reader<'w>,
    pub(crate) world: &'g World<'g>,
    /// What the tool may do to a path, beyond showing it.
    pub(crate) change: Option<Access>,
    pub(crate) reads_commands: bool,
}

impl Guesser<'_, '_> {
    pub(crate) fn visit(&mut self, args: &Json) {
        let mut pending = vec![("", args, args)];
        while let Some((key, value, parent)) = pending.pop() {
            let last_word = words_of(key).pop().unwrap_or_default();
            let is_command = self.reads_commands && Arg::new(&last_word).is(COMMAND_WORDS);
            match value {
                Json::Object(fields) => pending.extend(fields.iter().map(|(key, field)| (key.as_str(), field, value))),
                Json::Array(words) if is_command && last_word != "commands" => self.reader.command_line(&joined(words)),
                Json::Array(items) => pending.extend(items.iter().map(|item| (key, item, value))),
                Json::String(command) if is_command => {
                    let args = parent.get("args").and_then(Json::as_array).map(|args| joined(args));
                    self.reader.command_line(&format!("{command} {}", args.unwrap_or_default()));
                }
                Json::String(code) if self.reads_commands && Arg::new(&last_word).is("code|script") => {
                    let language = parent.get("language").and_then(Json::as_str).unwrap_or_default();
                    if let Some(interpreter) = interpreter(&language.to_ascii_lowercase()) {
                        self.reader.command_line(&format!("{interpreter} {}", quote(code)));
                    }
                }
                Json::String(text) if text.len() <= 4096 && !text.contains('\n') => self.text(&last_word, text),
                _ => {}
            }
        }
    }

    fn text(&mut self, last_word: &str, text: &str) {
        let is_url =
            text.split_once("://").is_some_and(|(scheme, _)| scheme.trim().chars().all(|c| c.is_ascii_alphanumeric()));
        let is_named_path = Arg::new(last_word).is(PATH_WORDS);
        if is_url || Arg::new(last_word).is("url|urls|uri|host|domain") {
            self.reader.argument(text, |run| address(run, text));
        } else if is_named_path || text.starts_with('/') || text.starts_with("~/") {
            let (path, change) = (with_home(text, self.world), self.change.filter(|_| is_named_path));
            self.reader
                .argument(text, |run| std::iter::once(Access::Show).chain(change).for_each(|it| run.file(it, &path)));
        }
    }
}

fn joined(words: &[Json]) -> String {
    words.iter().filter_map(Json::as_str).map(quote).collect::<Vec<_>>().join(" ")
}

fn interpreter(language: &str) -> Option<&'static str> {
    Some(match language {
        "bash" | "sh" | "shell" | "zsh" => "bash -c",
        "python" | "python3" | "py" => "python3 -c",
        "javascript" | "js" | "node" | "typescript" => "node -e",
        "ruby" => "ruby -e",
        "perl" => "perl -e",
        _ => return None,
    })
}
