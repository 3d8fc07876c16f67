//! The list under `hooks` in which most hosts take a hook, and how our entries in it are told from the user's.

use askfirst_state::Environment;
use serde_json::{Value, json};

use super::{Draft, Hookup, InstallScope, Invocation, program};
use crate::doctor::{Finding, Installed};
use crate::hook::{HookOptions, Moment};
use crate::{Host, SettingsError, settings};

const OR_BLOCK: &str = " || { echo 'askfirst is missing or failed: run askfirst doctor' >&2; exit 2; }";
/// Some hosts take an exit code for a wish to reject a result, or to keep a turn going.
const OR_GO_ON: &str = " || echo '{}'";

/// One host's form of that list.
pub(crate) struct HandlerList {
    /// The events that we hook, the main one first.
    pub(crate) events: &'static [Subscription],
    /// Whether an event lists groups, each with a matcher and handlers. A file without them states a version.
    pub(crate) has_groups: bool,
    /// The handler that runs a command line, and gives up after some seconds.
    pub(crate) handler: fn(String, u32) -> Value,
    pub(crate) blocking: Blocking,
    /// The key of a handler's timeout, and how many of its units make a second.
    pub(crate) timeout: (&'static str, u64),
    pub(crate) syntax: JsonSyntax,
}

/// What a host reads beyond plain JSON. It passes over a file that has more.
#[derive(Clone, Copy)]
pub(crate) enum JsonSyntax {
    Plain,
    ByteOrderMark,
    Comments,
}

/// A key of the handler, and its value.
type HandlerSetting = (&'static str, fn() -> Value);

/// What makes a crash or a missing program block the call.
pub(crate) struct Blocking {
    pub(crate) switch: Option<HandlerSetting>,
    /// Whether the line must turn a failure into exit code 2, on some version of the host.
    pub(crate) by_exit_code: bool,
}

pub(crate) struct Subscription {
    pub(crate) event: &'static str,
    pub(crate) moment: Moment,
    pub(crate) except_mcp: bool,
    /// The timeout, at a moment when nobody is asked.
    pub(crate) seconds: u32,
}

impl Subscription {
    pub(crate) const fn to(event: &'static str, moment: Moment) -> Subscription {
        Subscription { event, moment, except_mcp: false, seconds: 35 }
    }

    /// Its command line beside the `main` hook, if it is needed there.
    fn beside(&self, main: &Invocation) -> Option<Invocation> {
        let (moment, except_mcp) = (self.moment, self.except_mcp);
        let aside = HookOptions { moment, timeout: Some(self.seconds), ..HookOptions::plain(main.options.host) };
        let options = match moment {
            Moment::BeforeCall => HookOptions { except_mcp, ..main.options },
            Moment::Rewrite if !main.options.wants_wrapper() => return None,
            Moment::Rewrite | Moment::AfterCall => HookOptions { sandbox: main.options.sandbox, ..aside },
            _ => aside,
        };
        Some(Invocation { program: main.program.clone(), options })
    }
}

/// A handler, and where it stands under its event.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Placed<'v> {
    pub(crate) event: &'static str,
    pub(crate) place: (usize, usize),
    pub(crate) matcher: Option<&'v Value>,
    pub(crate) handler: &'v Value,
}

impl Placed<'_> {
    /// Whether some tools pass it by.
    pub(crate) fn is_narrowed(&self) -> bool {
        self.matcher.is_some_and(|it| !matches!(it.as_str(), Some("" | "*" | ".*"))) || self.handler.get("if").is_some()
    }
}

/// Our command line, if `handler` holds one.
pub(crate) fn invocation(environment: &Environment, handler: &Value) -> Option<Invocation> {
    Invocation::from_words(
        environment,
        &shlex::split(&command_of(handler)?.replacen(program::ON_ANY_MACHINE, program::NAME, 1))?,
    )
}

fn command_of(handler: &Value) -> Option<&str> {
    handler.get("bash").or(handler.get("command"))?.as_str()
}

pub(crate) fn ours<'v>(environment: &Environment, settings: &'v Value, event: &'static str) -> Vec<Placed<'v>> {
    all(settings, event).into_iter().filter(|placed| invocation(environment, placed.handler).is_some()).collect()
}

pub(crate) fn all<'v>(settings: &'v Value, event: &'static str) -> Vec<Placed<'v>> {
    let entries = settings.get("hooks").and_then(|hooks| hooks.get(event)?.as_array()).into_iter().flatten();
    let placed = entries.enumerate().flat_map(|(group, entry)| {
        let handlers = entry.get("hooks").and_then(Value::as_array).map_or(std::slice::from_ref(entry), Vec::as_slice);
        let matcher = entry.get("matcher");
        handlers.iter().enumerate().map(move |(index, handler)| Placed {
            event,
            place: (group, index),
            matcher,
            handler,
        })
    });
    placed.collect()
}

impl Hookup for HandlerList {
    fn set(
        &self,
        draft: &mut Draft,
        scope: InstallScope<'_>,
        host: &Host,
        hook: Option<&Invocation>,
    ) -> Result<(), SettingsError> {
        let path = scope.hook_file(host);
        draft.edit(&path, |settings| self.set_in(settings, scope.environment, hook))?;
        if let Some(why) = hook.and(draft.text(&path)?).and_then(|text| self.unreadable_by(host, &text)) {
            draft.note(format!("The hook will not run until {} is mended: {why}.", path.display()));
        }
        Ok(())
    }

    fn find<'a>(&self, scope: InstallScope<'a>, host: &'static Host) -> Result<Option<Installed<'a>>, SettingsError> {
        let path = scope.hook_file(host);
        let settings = settings::read(&path)?;
        let found = self.main(scope.environment, &settings).and_then(|Placed { handler, .. }| {
            let (invocation, line) = (invocation(scope.environment, handler)?, command_of(handler)?.to_owned());
            let (key, per_second) = self.timeout;
            let stated = handler.get(key).and_then(Value::as_u64).map(|units| units / per_second);
            let is_as_written = line == invocation.line() || command_of(&self.handler_for(&invocation)) == Some(&line);
            let patience = stated.unwrap_or(host.default_timeout.into());
            Some(Installed { host, scope, path, invocation, line, is_as_written, patience })
        });
        Ok(found)
    }

    fn faults(&self, installed: &Installed<'_>) -> Result<Vec<Finding>, SettingsError> {
        let text = settings::read_text(&installed.path)?.unwrap_or_default();
        let (settings, environment) = (settings::parse(&installed.path, &text)?, installed.scope.environment);
        let Some(placed) = self.main(environment, &settings) else { return Ok(Vec::new()) };
        let handler = placed.handler;
        let lacks = |key: &str| {
            self.handler_for(&installed.invocation).get(key).is_some_and(|value| handler.get(key) != Some(value))
        };
        let fails_open = match self.blocking {
            Blocking { switch: Some((key, _)), .. } => lacks(key),
            Blocking { by_exit_code, .. } => by_exit_code && lacks("command"),
        };
        let is_missing = |it: &Subscription| {
            let mut found =
                ours(environment, &settings, it.event).into_iter().filter_map(|it| invocation(environment, it.handler));
            it.beside(&installed.invocation).is_some() && !found.any(|found| found.options.moment == it.moment)
        };
        let missing: Vec<_> = self.events.iter().filter(|it| is_missing(it)).map(|it| it.event).collect();
        let unhooked = format!("these events are not hooked: {}", missing.join(", "));
        let faults = [
            (placed.is_narrowed(), "the hook is set for some tools only"),
            (handler.get("async").is_some_and(|it| *it == true), "the host does not wait for the hook"),
            (lacks("type"), "the hook is not marked as a command"),
            (fails_open, "a crash would let calls run"),
            (!missing.is_empty(), unhooked.as_str()),
        ];
        let faults = faults.into_iter().filter(|(applies, _)| *applies).map(|(_, what)| installed.stale(what));
        let unreadable = self.unreadable_by(installed.host, &text);
        Ok(faults.chain(unreadable.map(|why| Finding::problem(why, "take it out of that file"))).collect())
    }
}

impl HandlerList {
    /// Whether each event before a call has a handler of ours, with no matcher to narrow it.
    pub(crate) fn guards_all_calls_in(&self, environment: &Environment, settings: &Value) -> bool {
        let mut before_calls = self.events.iter().filter(|it| it.moment == Moment::BeforeCall);
        before_calls.all(|it| ours(environment, settings, it.event).iter().any(|it| !it.is_narrowed()))
    }

    fn main<'v>(&self, environment: &Environment, settings: &'v Value) -> Option<Placed<'v>> {
        let judges = |it: &Placed<'_>| {
            invocation(environment, it.handler).is_some_and(|it| it.options.moment == Moment::BeforeCall)
        };
        ours(environment, settings, self.events.first()?.event).into_iter().find(judges)
    }

    fn handler_for(&self, invocation: &Invocation) -> Value {
        let (line, seconds) = (invocation.line(), invocation.options.patience());
        if !invocation.options.moment.guards_a_call() {
            return (self.handler)(line + OR_GO_ON, seconds);
        }
        let mut handler = (self.handler)(if self.blocking.by_exit_code { line + OR_BLOCK } else { line }, seconds);
        if let Some((fields, (key, value))) = handler.as_object_mut().zip(self.blocking.switch) {
            fields.insert(key.into(), value());
        }
        handler
    }

    /// What an event's list holds for `invocation`. A matcher means another thing, or nothing, where no tool is concerned.
    fn entry_for(&self, invocation: &Invocation) -> Value {
        let handler = self.handler_for(invocation);
        match invocation.options.moment {
            _ if !self.has_groups => handler,
            Moment::BeforeCall | Moment::Rewrite | Moment::AfterCall => json!({"matcher": "*", "hooks": [handler]}),
            _ => json!({"hooks": [handler]}),
        }
    }

    /// Why the host passes over a whole file that we can read, hook and all.
    fn unreadable_by(&self, host: &Host, text: &str) -> Option<String> {
        let (text, extras) = match self.syntax {
            JsonSyntax::Plain => (text, "comment, trailing comma or byte-order mark"),
            JsonSyntax::ByteOrderMark => (text.trim_start_matches('\u{feff}'), "comment or trailing comma"),
            JsonSyntax::Comments => return None,
        };
        let error = serde_json::from_str::<Value>(text).err()?;
        Some(format!("{host} reads no {extras} (line {})", error.line()))
    }

    /// Makes `hook` and those beside it our only handlers, or with none takes ours out. Gives the lines that say so.
    fn set_in(
        &self,
        settings: &mut Value,
        environment: &Environment,
        hook: Option<&Invocation>,
    ) -> Result<Vec<String>, String> {
        let mut lines = Vec::new();
        if hook.is_some() && !self.has_groups {
            settings::object_at(settings, &[])?.entry("version").or_insert(1.into());
        }
        for of_event in self.events.chunk_by(|one, next| one.event == next.event) {
            let Some(&Subscription { event, .. }) = of_event.first() else { continue };
            let wanted: Vec<_> = of_event.iter().filter_map(|it| it.beside(hook?)).collect();
            let entries: Vec<_> = wanted.iter().map(|it| self.entry_for(it)).collect();
            let held: Vec<_> =
                all(settings, event).iter().filter_map(|it| invocation(environment, it.handler)).collect();
            let list = settings.get("hooks").and_then(|hooks| hooks.get(event)?.as_array());
            if held != wanted || !entries.iter().all(|entry| list.is_some_and(|list| list.contains(entry))) {
                lines.extend(held.iter().map(|it| format!("- hooks.{event}: {}", it.line())));
                lines.extend(wanted.iter().map(|it| format!("+ hooks.{event}: {}", it.line())));
                replace(settings, environment, event, entries)?;
            }
        }
        if hook.is_none() && !lines.is_empty() && *settings == json!({"version": 1}) {
            *settings = json!({});
        }
        Ok(lines)
    }
}

fn replace(settings: &mut Value, environment: &Environment, event: &str, wanted: Vec<Value>) -> Result<(), String> {
    let list = settings::object_at(settings, &["hooks"])?.entry(event).or_insert_with(|| json!([]));
    let list = list.as_array_mut().ok_or_else(|| format!("`hooks.{event}` is not a list"))?;
    list.retain_mut(|entry| match entry.get_mut("hooks").and_then(Value::as_array_mut) {
        Some(handlers) if !handlers.is_empty() => {
            handlers.retain(|handler| invocation(environment, handler).is_none());
            !handlers.is_empty()
        }
        _ => invocation(environment, entry).is_none(),
    });
    list.extend(wanted);
    settings.get_mut("hooks").into_iter().for_each(|hooks| settings::drop_if_empty(hooks, event));
    settings::drop_if_empty(settings, "hooks");
    Ok(())
}
