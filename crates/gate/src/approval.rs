//! Asking a person: the one interface behind the terminal, the desk and an embedder's own dialog.

use std::path::PathBuf;
use std::time::Duration;

use askfirst_rules::Suggestion;
use serde::{Deserialize, Serialize};

use crate::undo::Stakes;
use crate::{Call, Decision, Grant};

/// Puts a question to a person. A closure from [`Request`] to [`Answer`] is one.
pub trait Approver {
    /// Shows `request` and waits for at most its `timeout`. The gate discards a yes that comes later.
    fn ask(&self, request: &Request) -> Answer;

    /// Who answers, for the log.
    fn name(&self) -> &str {
        "embedder"
    }
}

impl<F: Fn(&Request) -> Answer> Approver for F {
    fn ask(&self, request: &Request) -> Answer {
        self(request)
    }
}

/// A call that needs approval. Show its text through [`escaped`](crate::escaped).
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Request {
    /// The exact call.
    pub call: Call,
    /// Why it needs approval.
    pub decision: Decision,
    /// The agent or command that makes the call.
    pub surface: String,
    /// The session's workspace, if it has one.
    pub workspace: Option<PathBuf>,
    /// What would be lost, and how much of it can be undone.
    pub stakes: Stakes,
    /// The rules that [`Answer::Session`] and [`Answer::Always`] would store. Offer those only if there are some.
    pub grants: Vec<String>,
    /// The globs that [`Answer::Disposable`] would store. Offer that only if there are some.
    pub disposable: Vec<String>,
    /// How long the question stays open.
    pub timeout: Duration,
    /// All that a yes would allow. `None` only in a ticket that version 0.1 stored.
    pub grant: Option<Grant>,
    /// A sentence for each host that it asks for and that `DATABASE_URL` or its kin name.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) services: Vec<String>,
    /// A digest of the call and of all that it was found to do, so that an approval fits nothing else.
    pub(crate) fingerprint: String,
}

impl Request {
    /// What a host that it asks for is known to be. Also how long a plain yes lasts and how to make it permanent, where
    /// it outlasts the call. It still has to be escaped.
    pub fn terms(&self) -> Option<String> {
        let sentences: Vec<_> = self.services.iter().cloned().chain(self.length()).collect();
        (!sentences.is_empty()).then(|| sentences.join(" "))
    }

    fn length(&self) -> Option<String> {
        let rules = &self.grant.as_ref().filter(|grant| !grant.lasts.is_empty())?.lasts;
        let scripts = rules.iter().filter(|rule| rule.starts_with("script:")).count();
        let length = match &self.call.session {
            None => "is for this once".into(),
            Some(_) if scripts == rules.len() => "lasts for this session, while the script stays the same".into(),
            Some(_) => {
                let named: Vec<_> =
                    rules.iter().filter(|it| it.starts_with("write:")).map(|it| format!(" (`{it}`)")).collect();
                format!("lasts for this session{}", named.concat())
            }
        };
        match Suggestion::storing(rules, &[], self.workspace.is_some()) {
            Some(storing) => Some(format!("A yes {length}. To make it permanent: {}", storing.command_line())),
            None => self.call.session.as_ref().map(|_| format!("A yes {length}.")),
        }
    }

    /// The command that would stop this question from coming again, for a prompt that offers only yes and no. It still
    /// has to be escaped.
    pub fn remedy(&self) -> Option<String> {
        let storing = Suggestion::storing(&self.grants, &self.disposable, self.workspace.is_some())?;
        Some(format!("To be asked no more, the user can run: {}", storing.command_line()))
    }
}

/// What came of asking.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Answer {
    /// Yes, this once.
    Once,
    /// Yes, and store the request's grants until the session ends.
    Session,
    /// Yes, and store the request's grants for this workspace.
    Always,
    /// Yes, and count the removed folders as scratch from now on.
    Disposable,
    /// No, with any words for the model.
    No(String),
    /// The time ran out, or the question was withdrawn.
    Silence,
    /// Nobody can be asked this way. The next approver is tried.
    Nobody,
}

impl Answer {
    /// Its name in the log.
    pub(crate) fn name(&self) -> &'static str {
        match self {
            Answer::Once => "once",
            Answer::Session => "session",
            Answer::Always => "always",
            Answer::Disposable => "disposable",
            Answer::No(_) => "no",
            Answer::Silence => "silence",
            Answer::Nobody => "nobody",
        }
    }

    /// Whether it lets the call run.
    pub fn is_yes(&self) -> bool {
        matches!(self, Answer::Once | Answer::Session | Answer::Always | Answer::Disposable)
    }
}
