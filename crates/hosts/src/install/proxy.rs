//! Puts `askfirst mcp` in front of a server's entry, in such a way that the entry alone says how to take it out again.

use std::path::Path;

use askfirst_effects::Connector;
use askfirst_state::Environment;
use serde_json::{Map, Value, json};

use super::Draft;
use super::program::is_askfirst;
use crate::servers::{CommandForm, ServerLists};
use crate::{Host, SettingsError};

type ServerEntry = Map<String, Value>;

/// In a wrapped remote server's environment: the key that held its URL and, after a space, any `type`.
const ORIGIN: &str = "ASKFIRST_WRAPPED";
/// Header values go in the environment under numbered names, since anyone can read a command line.
const HEADER: &str = "ASKFIRST_HEADER_";
const URL_KEYS: [&str; 2] = ["url", "httpUrl"];
/// Parts of the keys by which hosts set up a sign-in, such as `oauth` and `bearer_token_env_var`.
const LOGIN_WORDS: [&str; 4] = ["auth", "scopes", "token", "headers"];

/// The program that stands in front of the server, if it is askfirst.
pub(crate) fn program_of(environment: &Environment, entry: &Value) -> Option<String> {
    let words = words(entry.as_object()?)?;
    matches!(&words[..], [program, mcp, ..] if mcp == "mcp" && is_askfirst(environment, program))
        .then(|| words.into_iter().next())?
}

/// A server's whole command line.
fn words(entry: &ServerEntry) -> Option<Vec<String>> {
    let list = |value: &Value| value.as_array()?.iter().map(|word| Some(word.as_str()?.to_owned())).collect();
    match entry.get("command")? {
        Value::String(program) => {
            Some([vec![program.clone()], entry.get("args").map_or(Some(Vec::new()), list)?].concat())
        }
        command => list(command),
    }
}

/// Edits the entries of one host.
#[derive(Clone, Copy)]
pub(super) struct Proxying<'a> {
    lists: &'a ServerLists,
    environment: &'a Environment,
}

impl<'a> Proxying<'a> {
    pub(super) fn new(host: &'a Host, environment: &'a Environment) -> Self {
        Proxying { lists: &host.servers, environment }
    }

    pub(super) fn put_in(self, draft: &mut Draft, path: &Path, program: &str) -> Result<(), SettingsError> {
        let mut left_alone = Vec::new();
        draft.edit(path, |settings| {
            let mut lines = Vec::new();
            for (name, entry) in self.lists.entries(settings) {
                let Some(entry) = entry.as_object_mut() else { continue };
                match self.wrapped(name, entry, program) {
                    Ok(wrapped) if wrapped == *entry => {}
                    Ok(wrapped) => {
                        *entry = wrapped;
                        lines.push(format!("+ MCP server {name}: started through {program} mcp --name {name}"));
                    }
                    Err(why) => left_alone
                        .push(format!("MCP server {name} is left alone: {why}. The hook still sees its calls.")),
                }
            }
            Ok(lines)
        })?;
        left_alone.into_iter().for_each(|note| draft.note(note));
        Ok(())
    }

    pub(super) fn take_out(self, draft: &mut Draft, path: &Path) -> Result<(), SettingsError> {
        // A file that we never touched is none of our business, even if it is broken.
        if !draft.text(path).ok().flatten().is_some_and(|text| text.contains("--name")) {
            return Ok(());
        }
        draft.edit(path, |settings| {
            let unwrap = |(name, entry): (&String, &mut Value)| {
                *entry = self.unwrapped(name, entry.as_object()?)?.into();
                Some(format!("- MCP server {name}: no longer started through askfirst mcp"))
            };
            Ok(self.lists.entries(settings).into_iter().filter_map(unwrap).collect())
        })
    }

    fn set_words(self, entry: &mut ServerEntry, words: &[String]) {
        match words.split_first() {
            Some((program, args)) if self.lists.command != CommandForm::OneList => {
                entry.insert("command".into(), json!(program));
                match args.is_empty() && self.lists.command == CommandForm::OptionalArgs {
                    true => entry.shift_remove("args"),
                    false => entry.insert("args".into(), json!(args)),
                }
            }
            _ => entry.insert("command".into(), json!(words)),
        };
    }

    fn wrapped(self, name: &str, entry: &ServerEntry, program: &str) -> Result<ServerEntry, &'static str> {
        let mut entry = entry.clone();
        let mut line = [program, "mcp", "--name", name].map(String::from).to_vec();
        match words(&entry) {
            Some(words) if program_of(self.environment, &entry.clone().into()).is_some() => {
                line = line.into_iter().take(1).chain(words.into_iter().skip(1)).collect();
            }
            _ if name.starts_with('-') || !Connector::can_be_server(name) => {
                return Err("its name cannot be part of a tool's name");
            }
            Some(words) => line.extend(["--".into()].into_iter().chain(words)),
            None => line.extend(self.make_local(&mut entry)?),
        }
        self.set_words(&mut entry, &line);
        Ok(entry)
    }

    /// Turns a remote server's entry into one for a command, and gives the proxy's arguments for that server.
    fn make_local(self, entry: &mut ServerEntry) -> Result<Vec<String>, &'static str> {
        let url_key = URL_KEYS.into_iter().rfind(|key| entry.contains_key(*key)).ok_or("it has no command or URL")?;
        let Some(Value::String(url)) = entry.shift_remove(url_key) else { return Err("its URL is not text") };
        let headers =
            entry.shift_remove(self.lists.headers_key).and_then(|it| it.as_object().cloned()).unwrap_or_default();
        self.obstacle(entry, &url, &headers).map_or(Ok(()), Err)?;
        let kind = entry.get_mut("type").map(|kind| std::mem::replace(kind, self.lists.local_type.into()));
        let origin = [url_key].into_iter().chain(kind.as_ref().and_then(Value::as_str)).collect::<Vec<_>>().join(" ");
        let (mut args, mut environment) =
            (vec!["--url".into(), url], ServerEntry::from_iter([(ORIGIN.into(), origin.into())]));
        for (number, (header, value)) in (1..).zip(headers) {
            args.extend(["--header-env".into(), format!("{header}={HEADER}{number}")]);
            environment.insert(format!("{HEADER}{number}"), value);
        }
        entry.insert(self.lists.environment_key.into(), environment.into());
        Ok(args)
    }

    /// Why the proxy cannot take over a remote server. `rest` is its entry without URL and headers.
    fn obstacle(self, rest: &ServerEntry, url: &str, headers: &ServerEntry) -> Option<&'static str> {
        let is_about_login = |key: &String| LOGIN_WORDS.iter().any(|word| key.to_lowercase().contains(word));
        let has_clashing_key = URL_KEYS.iter().chain([&self.lists.environment_key]).any(|key| rest.contains_key(*key));
        let obstacles = [
            (rest.keys().any(is_about_login), "the host signs in to it, by OAuth or otherwise"),
            (headers.is_empty() && !is_loopback(url), "it has no header, so it may need OAuth, which the proxy lacks"),
            (url.contains(['?', '@', '$', '{']), "its URL may hold a secret, which a command line would show"),
            (!url.starts_with("http") || has_clashing_key, "the proxy does not know its kind of entry"),
        ];
        obstacles.into_iter().find_map(|(applies, why)| applies.then_some(why))
    }

    /// `None` unless the entry is as `wrapped` leaves one.
    fn unwrapped(self, name: &str, entry: &ServerEntry) -> Option<ServerEntry> {
        let (words, mut entry) = (words(entry)?, entry.clone());
        let (program, rest) = words.split_first()?;
        let rest = rest
            .strip_prefix(&["mcp", "--name", name].map(String::from))
            .filter(|_| is_askfirst(self.environment, program))?;
        match rest {
            [dashes, server @ ..] if dashes == "--" => self.set_words(&mut entry, server),
            [flag, url, header_args @ ..] if flag == "--url" => self.make_remote(&mut entry, url, header_args)?,
            _ => return None,
        }
        Some(entry)
    }

    fn make_remote(self, entry: &mut ServerEntry, url: &str, header_args: &[String]) -> Option<()> {
        let environment = entry.shift_remove(self.lists.environment_key)?;
        let mut origin = environment.get(ORIGIN)?.as_str()?.split(' ');
        entry.retain(|key, _| key != "command" && key != "args");
        entry.insert(origin.next()?.into(), url.into());
        entry.extend(origin.next().map(|kind| ("type".into(), kind.into())));
        let header = |pair: &[String]| match pair {
            [flag, header] if flag == "--header-env" => {
                let (header, variable) = header.split_once('=')?;
                Some((header.to_owned(), environment.get(variable)?.clone()))
            }
            _ => None,
        };
        let headers: ServerEntry = header_args.chunks(2).map(header).collect::<Option<_>>()?;
        entry.extend((!headers.is_empty()).then(|| (self.lists.headers_key.into(), headers.into())));
        Some(())
    }
}

fn is_loopback(url: &str) -> bool {
    askfirst_effects::NetworkHost::of(askfirst_effects::Value::literal(url).as_arg()).is_loopback()
}
