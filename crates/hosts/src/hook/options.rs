//! What a hook's command line says.

use crate::Host;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct HookOptions {
    pub host: &'static Host,
    pub moment: Moment,
    /// Answer `allow`, where that is safe, in place of no opinion.
    pub approve: bool,
    /// `None` in a line from before there was a wrapper.
    pub sandbox: Option<Confining>,
    /// The seconds that the host waits for us, if its settings state them.
    pub timeout: Option<u32>,
    /// A second hook gets MCP calls with the name of their server, so they are left to it.
    pub except_mcp: bool,
}

/// When a host runs the hook. It is on the command line, since a failure before the payload is read must be answered too.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Moment {
    BeforeCall,
    /// Just after that, on a host that drops the rewrite of a hook which also asks.
    Rewrite,
    AfterCall,
    Prompt,
    TurnEnd,
    SessionStart,
    SessionEnd,
}

/// Whether the host's shell commands go through the wrapper.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Confining {
    /// A command that would pass it by is refused.
    On,
    /// Where this machine has it set up. A line that a team shares cannot demand that.
    Optional,
    Off,
}

impl Moment {
    pub const NAMES: [(&str, Moment); 7] = [
        ("before-call", Moment::BeforeCall),
        ("rewrite", Moment::Rewrite),
        ("after-call", Moment::AfterCall),
        ("prompt", Moment::Prompt),
        ("turn-end", Moment::TurnEnd),
        ("session-start", Moment::SessionStart),
        ("session-end", Moment::SessionEnd),
    ];

    /// Whether a call waits for the answer. Only then does a failure block anything.
    pub(crate) fn guards_a_call(self) -> bool {
        matches!(self, Moment::BeforeCall | Moment::Rewrite)
    }
}

impl Confining {
    pub const NAMES: [(&str, Confining); 3] =
        [("on", Confining::On), ("optional", Confining::Optional), ("off", Confining::Off)];
}

impl HookOptions {
    pub fn plain(host: &'static Host) -> HookOptions {
        HookOptions {
            host,
            moment: Moment::BeforeCall,
            approve: false,
            sandbox: None,
            timeout: None,
            except_mcp: false,
        }
    }

    /// The seconds that the hook counts on having.
    pub(crate) fn patience(&self) -> u32 {
        self.timeout.unwrap_or(self.host.default_timeout)
    }

    pub(crate) fn wants_wrapper(&self) -> bool {
        matches!(self.sandbox, Some(Confining::On | Confining::Optional))
    }

    /// Reads the words after `hook`, if they are in the form that [`HookOptions::words`] gives.
    pub fn from_words<'a>(words: impl IntoIterator<Item = &'a str>) -> Option<HookOptions> {
        let mut words = words.into_iter();
        let mut options = HookOptions::plain(Host::named(words.next()?)?);
        while let Some(word) = words.next() {
            match word {
                "--on" => options.moment = named(&Moment::NAMES, words.next()?)?,
                "--approve" => options.approve = true,
                "--except-mcp" => options.except_mcp = true,
                "--sandbox" => options.sandbox = Some(named(&Confining::NAMES, words.next()?)?),
                "--timeout" => options.timeout = Some(words.next()?.parse().ok()?),
                _ => return None,
            }
        }
        Some(options)
    }

    pub fn words(&self) -> Vec<String> {
        let moment = name_of(&Moment::NAMES, self.moment).filter(|_| self.moment != Moment::BeforeCall);
        let sandbox = self.sandbox.and_then(|it| name_of(&Confining::NAMES, it));
        let seconds = self.timeout.map(|seconds| seconds.to_string());
        let mut words = vec![self.host.name];
        words.extend(self.approve.then_some("--approve"));
        words.extend(self.except_mcp.then_some("--except-mcp"));
        for (flag, value) in [("--on", moment), ("--sandbox", sandbox), ("--timeout", seconds.as_deref())] {
            words.extend(value.into_iter().flat_map(|value| [flag, value]));
        }
        words.into_iter().map(str::to_owned).collect()
    }
}

/// The value that has this name.
pub fn named<T: Copy>(names: &[(&str, T)], name: &str) -> Option<T> {
    names.iter().find(|(known, _)| *known == name).map(|(_, value)| *value)
}

fn name_of<T: PartialEq>(names: &[(&'static str, T)], value: T) -> Option<&'static str> {
    names.iter().find(|(_, known)| *known == value).map(|(name, _)| *name)
}
