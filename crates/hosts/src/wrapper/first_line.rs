//! Where no setting names the shell, the hook puts `exec askfirst wrap ID` on a line before the command.
//!
//! The host's shell never gets past that line. The rest stays as it was, so that the host's own rules still read it.

use std::path::Path;

use askfirst_effects::quote;
use askfirst_gate::{Call, Environment, Pass};
use serde_json::Value;

use crate::host::on_path;
use crate::install::program;

pub const SUBCOMMAND: &str = "wrap";

pub(crate) struct FirstLine {
    /// The answer that gives the tool this input.
    pub(crate) reply: fn(Value) -> Value,
    /// Whether the rewrite must come from a second hook.
    pub(crate) has_own_hook: bool,
    /// Whether the host objects to a path outside the project, so that a name on `PATH` is better.
    pub(crate) prefers_name: bool,
    /// The shell in which the host would have run the command.
    pub(crate) shell: fn(&Environment) -> &str,
}

impl FirstLine {
    /// The text of the pass's command, after the line.
    pub(crate) fn put_on(&self, environment: &Environment, pass: &Pass) -> String {
        let is_this = |path: &Path| program::is_this(environment, path);
        // Whatever else is called askfirst would run the command unconfined.
        let is_named = self.prefers_name && on_path(environment, program::NAME).next().is_some_and(|it| is_this(&it));
        let path = Some(program::link(environment)).filter(|link| is_this(link)).or_else(|| environment.binary.clone());
        let wrapper = path.filter(|_| !is_named).unwrap_or_else(|| program::NAME.into());
        let command = pass.call.command().unwrap_or_default();
        format!("exec {} {SUBCOMMAND} {}\n{command}", quote(&wrapper.to_string_lossy()), pass.id)
    }

    /// `call` without such lines, and the id in the first. A model that has seen one may write its own, so only the
    /// hook after a call may believe that id.
    pub(crate) fn take_off(mut call: Call) -> (Call, Option<String>) {
        let (mut rest, mut first) = (call.command().unwrap_or_default(), None);
        while let Some((id, after)) = rest.split_once('\n').and_then(|(line, after)| Some((id_in(line)?, after))) {
            (rest, first) = (after, first.or(Some(id)));
        }
        let rest = first.is_some().then(|| Value::from(rest));
        call.args.get_mut("command").into_iter().zip(rest).for_each(|(command, rest)| *command = rest);
        (call, first)
    }
}

fn id_in(line: &str) -> Option<String> {
    let [wrapper, subcommand, id] = <[String; 3]>::try_from(shlex::split(line.strip_prefix("exec ")?)?).ok()?;
    let is_id = id.bytes().all(|byte| byte.is_ascii_hexdigit());
    (program::is_named_so(&wrapper) && subcommand == SUBCOMMAND && is_id).then_some(id)
}
