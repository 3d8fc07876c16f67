//! A saved rule, as it is typed and shown.

use std::fmt;

use askfirst_effects::{InScript, NetworkHost, Part, PathGlob, Value, quote};
use sha2::Digest;

use crate::AccessRule;

/// What a rule matches. It parses from, and displays as, the text in a rule file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Rule {
    /// A command that begins with these whole words.
    Command(Vec<String>),
    Read {
        text: String,
        glob: PathGlob,
    },
    Write {
        text: String,
        glob: PathGlob,
    },
    /// A host or, with `subdomains`, any host below it.
    Domain {
        name: String,
        subdomains: bool,
    },
    Tool(String),
    Access(AccessRule),
    /// The escalated commands in one script, for as long as its text has this digest.
    Script {
        name: String,
        digest: String,
    },
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("`{text}` is no rule: {why}")]
pub struct BadRule {
    text: String,
    why: String,
}

impl Rule {
    pub(crate) fn for_script(script: &InScript) -> Option<Rule> {
        Rule::script_with(sha2::Sha256::new(), script)
    }

    /// As [`Rule::for_script`], only while `part` does just the same, which other arguments may change.
    pub(crate) fn for_script_part(part: &Part) -> Option<Rule> {
        Rule::script_with(sha2::Sha256::new_with_prefix(format!("{:?}", part.effects)), part.script.as_ref()?)
    }

    fn script_with(mut digest: sha2::Sha256, script: &InScript) -> Option<Rule> {
        for link in &script.chain {
            digest.update(link.text.len().to_le_bytes());
            digest.update(&link.text);
        }
        let first = script.chain.first()?;
        let entry = first.entry.as_ref().map(|entry| format!("#{entry}")).unwrap_or_default();
        Some(Rule::Script {
            name: format!("{}{entry}", first.file.display()),
            digest: hex::encode(digest.finalize().get(..16)?),
        })
    }

    fn parse(text: &str) -> Result<Rule, String> {
        if text.contains(|c: char| c.is_control() && c != '\t') {
            return Err("a rule is one line".into());
        }
        let prefixed = text.split_once(':').filter(|(kind, _)| !kind.contains(char::is_whitespace));
        let Some((kind, rest)) = prefixed.map(|(kind, rest)| (kind.to_ascii_lowercase(), rest.trim())) else {
            return command(text);
        };
        let glob = || match rest.split('/').any(|name| name == "..") {
            true => Err("`..` never matches, since paths are resolved first; begin with `~/` or `/`".to_owned()),
            false => PathGlob::new(rest).map_err(|error| error.msg.to_owned()),
        };
        match kind.as_str() {
            _ if rest.is_empty() => Err("nothing follows the colon".into()),
            "read" => Ok(Rule::Read { text: rest.to_owned(), glob: glob()? }),
            "write" => Ok(Rule::Write { text: rest.to_owned(), glob: glob()? }),
            "domain" => domain(rest),
            "tool" => Ok(Rule::Tool(rest.to_owned())),
            "access" => AccessRule::parse(rest).map(Rule::Access),
            "script" => match rest.rsplit_once('@') {
                Some((name, digest)) => Ok(Rule::Script { name: name.to_owned(), digest: digest.to_owned() }),
                None => {
                    Err("a script rule is stored by answering a prompt; to match the command, drop `script:`".into())
                }
            },
            _ => {
                Err("the kinds are read:GLOB, write:GLOB, domain:HOST, tool:NAME and access:WHAT, or a command's first words".into())
            }
        }
    }
}

fn command(text: &str) -> Result<Rule, String> {
    let mut words: Vec<String> = match text.contains(['\'', '"', '\\']) {
        true => shlex::split(text).ok_or("a quote is not closed")?,
        false if text.contains(['|', '&', ';', '<', '>', '(', '`']) => {
            return Err("a command rule is the first words of one command, with no pipe, redirect or brackets".into());
        }
        false => text.split_whitespace().map(str::to_owned).collect(),
    };
    // Any arguments may follow anyway.
    words.pop_if(|last| last == "*" && text.ends_with('*'));
    match words.first() {
        None => Err("it names no command".into()),
        Some(_) if words.iter().any(|word| word.contains('*')) && !text.contains(['\'', '"']) => {
            Err("a command rule has no wildcards: it matches whole words, and any arguments after them. For paths, \
                 begin with `read:` or `write:`"
                .into())
        }
        Some(_) => Ok(Rule::Command(words)),
    }
}

fn domain(text: &str) -> Result<Rule, String> {
    let (name, subdomains) = text.strip_prefix("*.").map_or((text, false), |name| (name, true));
    match NetworkHost::of(Value::literal(name).as_arg()) {
        NetworkHost::Named(host) if host.eq_ignore_ascii_case(name.trim_end_matches('.')) => {
            Ok(Rule::Domain { name: host, subdomains })
        }
        NetworkHost::Named(host) => Err(format!("a domain rule names only the host, as in `domain:{host}`")),
        NetworkHost::Unknown => Err("a domain rule is `domain:HOST` or `domain:*.HOST`, in ASCII".into()),
    }
}

impl std::str::FromStr for Rule {
    type Err = BadRule;

    fn from_str(text: &str) -> Result<Self, BadRule> {
        Rule::parse(text.trim()).map_err(|why| BadRule { text: text.escape_debug().to_string(), why })
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Rule::Command(words) => f.write_str(&words.iter().map(|word| quote(word)).collect::<Vec<_>>().join(" ")),
            Rule::Read { text, .. } => write!(f, "read:{text}"),
            Rule::Write { text, .. } => write!(f, "write:{text}"),
            Rule::Domain { name, subdomains } => write!(f, "domain:{}{name}", if *subdomains { "*." } else { "" }),
            Rule::Tool(name) => write!(f, "tool:{name}"),
            Rule::Access(access) => write!(f, "access:{access}"),
            Rule::Script { name, digest } => write!(f, "script:{name}@{digest}"),
        }
    }
}
