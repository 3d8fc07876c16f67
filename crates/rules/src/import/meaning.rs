//! What one of another tool's rules comes to here. Every host's reader builds its rules from these parts.

use std::path::Path;

use askfirst_effects::quote;
use askfirst_policy::Rule;

use askfirst_policy::Verdict;
use askfirst_state::redact;

pub const NO_EQUAL: &str = "no rule here matches the same calls";

#[derive(Clone)]
pub struct Meaning {
    /// In our syntax, or why it has no equal there.
    pub rules: Result<Vec<String>, String>,
    pub fit: Fit,
    /// How each call that it matches begins, as in "shell git ". `None` if it meets no allow rule of ours.
    reach: Option<String>,
}

/// How our rules compare with the original.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fit {
    Close,
    /// Both take in every call of a tool.
    CatchAll,
    /// Ours match more, in the way that it says.
    Wider(&'static str),
    /// Ours match less, in the way that it says.
    Narrower(&'static str),
}

impl Meaning {
    pub fn of(rule: Result<String, String>) -> Meaning {
        Meaning { rules: rule.map(|rule| vec![rule]), fit: Fit::Close, reach: None }
    }

    pub fn none(why: &str) -> Meaning {
        Meaning::of(Err(why.into()))
    }

    /// It still stands for the same calls, which matters if it is an exception to an allow rule.
    pub fn left_behind(self, why: impl Into<String>) -> Meaning {
        Meaning { rules: Err(why.into()), ..self }
    }

    pub fn fitting(self, fit: Fit) -> Meaning {
        Meaning { fit, ..self }
    }

    pub fn may_overlap(&self, other: &Meaning) -> bool {
        let both = self.reach.as_ref().zip(other.reach.as_ref());
        both.is_some_and(|(one, other)| one.starts_with(other) || other.starts_with(one))
    }

    pub fn is_every_tool(&self) -> bool {
        self.reach.as_deref() == Some("")
    }

    pub fn every_tool() -> Meaning {
        Meaning { fit: Fit::CatchAll, reach: Some(String::new()), ..Meaning::of(Ok("tool:*".into())) }
    }

    /// `ours` are the tools here that do the work of theirs. An allow rule names the first only.
    pub fn tools(ours: &[&str], verdict: Verdict) -> Meaning {
        let count = if verdict == Verdict::Allow { 1 } else { ours.len() };
        let rules = ours.iter().take(count).map(|tool| format!("tool:{tool}")).collect();
        let reach = ours.first().map(|&tool| format!("{} ", if tool == "edit" { "write" } else { tool }));
        Meaning { rules: Ok(rules), fit: Fit::CatchAll, reach }
    }

    /// Either name may be `*`.
    pub fn connector(server: &str, tool: &str) -> Meaning {
        let name = match (server, tool) {
            (_, "*") => format!("mcp__{server}"),
            _ => format!("mcp__{server}__{tool}"),
        };
        match name.trim_end_matches('*').contains('*') {
            true => Meaning::none(NO_EQUAL),
            false => Meaning::of(Ok(format!("tool:{name}"))),
        }
    }

    pub fn domain(host: &str, verdict: Verdict) -> Meaning {
        match verdict {
            Verdict::Allow => {
                Meaning::none("fetching runs without a rule here, and `domain:` would also allow sending to the host")
            }
            _ => Meaning { reach: Some("fetch ".into()), ..Meaning::of(Ok(format!("domain:{host}"))) },
        }
    }

    /// `kind` is `read` or `write`.
    pub fn path(kind: &str, glob: Result<String, String>) -> Meaning {
        Meaning { reach: Some(format!("{kind} ")), ..Meaning::of(glob.map(|glob| format!("{kind}:{glob}"))) }
    }

    /// A command that begins with exactly these words.
    pub fn words(words: &[impl AsRef<str>]) -> Meaning {
        let text = words.iter().map(|word| quote(word.as_ref())).collect::<Vec<_>>().join(" ");
        Meaning { reach: Some(format!("shell {text} ")), ..Meaning::of(command_rule(&text)) }
    }

    /// Commands of which only the `start` is known.
    pub fn some_commands(start: &str, why: &str) -> Meaning {
        let words = start.split_whitespace().collect::<Vec<_>>().join(" ");
        let gap = if start.ends_with(' ') && !words.is_empty() { " " } else { "" };
        Meaning { reach: Some(format!("shell {words}{gap}")), ..Meaning::none(why) }
    }

    /// A command that begins with `prefix`, in which no character is a wildcard.
    pub fn prefix(prefix: &str) -> Meaning {
        let commands = Meaning::some_commands(&format!("{prefix} "), NO_EQUAL);
        match prefix.contains('*') {
            true => commands.left_behind("its `*` is plain text there, and would be a wildcard here"),
            false => Meaning { rules: command_rule(prefix.trim()).map(|rule| vec![rule]), ..commands },
        }
    }

    /// This command, with no further arguments.
    pub fn exact(command: &str, verdict: Verdict) -> Meaning {
        let why = "it allows that exact command, and a rule here would allow any arguments after it too";
        match verdict {
            Verdict::Allow => Meaning::prefix(command).left_behind(why),
            _ => Meaning::prefix(command).fitting(Fit::Wider("also matches with more arguments")),
        }
    }

    /// A pattern for the whole command, in which `*` is any text.
    pub fn command(pattern: &str, verdict: Verdict) -> Meaning {
        let (start, rest) = pattern.split_at(pattern.find('*').unwrap_or(pattern.len()));
        let (prefix, is_allow) = (Meaning::prefix(start), verdict == Verdict::Allow);
        let unclear = "it has a wildcard before its end, and a rule here is a command's first words";
        match rest {
            "" => Meaning::exact(start, verdict),
            _ if rest.contains(|c| c != '*') => Meaning::some_commands(start, unclear),
            _ if start.is_empty() => Meaning::tools(&["shell"], verdict),
            _ if is_allow || start.ends_with(' ') => prefix,
            _ => Meaning {
                rules: prefix.rules,
                fit: Fit::Narrower("matches whole words only"),
                ..Meaning::some_commands(start, unclear)
            },
        }
    }
}

/// Another tool's command prefix, which must not be mistaken for one of our other kinds of rule.
pub(super) fn command_rule(prefix: &str) -> Result<String, String> {
    match prefix.parse() {
        Ok(Rule::Command(_)) => Ok(prefix.to_owned()),
        Ok(_) => Err("it is not a command's first words".into()),
        Err(why) => Err(redact::redacted(&why.to_string())),
    }
}

/// A glob for an allow rule, from a tool where a bare name is at the top and a folder does not stand for its files.
pub fn allowed_files(glob: &str) -> Result<String, String> {
    if !glob.ends_with('*') && Path::new(glob).extension().is_none() {
        return Err("it may name a folder, and here would allow all that the folder holds".into());
    }
    Ok(if glob.contains('/') { glob.to_owned() } else { format!("./{glob}") })
}

/// `Tool(detail)` in its two parts. A bare `Tool` has an empty detail.
pub fn tool_and_detail(entry: &str) -> (&str, &str) {
    let with_detail = entry.strip_suffix(')').and_then(|entry| entry.split_once('('));
    with_detail.map_or((entry, ""), |(tool, detail)| (tool.trim(), detail.trim()))
}
