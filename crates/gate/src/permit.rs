//! The two ends of the path: leave to run one call, or the reason why not.

use std::fmt;
use std::path::Path;

use askfirst_effects::Effect;

use crate::undo::Ended;
use crate::{Answer, Call, Decision, Gate, Pass, Step};

/// Leave to run one exact call, once. Only a [`Gate`] makes one, and it cannot be copied.
#[derive(Debug)]
#[must_use = "a permit does nothing until its call is run"]
pub struct Permit {
    pub(crate) pass: Pass,
    pub(crate) decision: Decision,
    pub(crate) gate: Gate,
    pub(crate) checkpoint: Option<String>,
}

impl Permit {
    /// The call to run. Take its arguments from here, and from no earlier copy.
    pub fn call(&self) -> &Call {
        &self.pass.call
    }

    /// The call with its grant. Store it, for another process to run the call.
    pub fn pass(&self) -> &Pass {
        &self.pass
    }

    /// The decision. Its verdict is `Ask` if a person approved the call.
    pub fn decision(&self) -> &Decision {
        &self.decision
    }

    /// The files that the call names, with `~`, `..` and symlinks resolved as they were when it was judged.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.pass.grant.approved_effects().filter_map(|effect| match effect {
            Effect::File { target, .. } => target.exact(),
            _ => None,
        })
    }

    /// The id under which what the call changes is recorded. A read has none.
    pub fn checkpoint(&self) -> Option<&str> {
        self.checkpoint.as_deref()
    }

    /// Says that the call has run, with its exit status if it has one. Pass on [`Ended::notice`] with its result.
    ///
    /// [`execute`](crate::execute) does this itself. Otherwise the step lasts until the next call, and may take in edits
    /// of the user's.
    pub fn finish(self, status: Option<u8>) -> Ended {
        self.gate.end_step(&self.pass, status, &[])
    }
}

/// Why a call does not run. It displays as the tool result to give the model.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Refusal {
    /// The gate's decision.
    pub decision: Box<Decision>,
    /// What came of asking, if the verdict was `Ask`.
    pub answer: Option<Answer>,
    /// Set if the call is held for `askfirst review`. Unless it publishes, `askfirst approve` takes this id too.
    pub id: Option<String>,
    /// What is held, where that is only a part of the call.
    pub(crate) held_part: Option<String>,
    pub(crate) remedy: Option<String>,
}

impl From<Decision> for Refusal {
    fn from(decision: Decision) -> Self {
        Refusal { decision: Box::new(decision), answer: None, id: None, held_part: None, remedy: None }
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let reason = crate::escaped(self.decision.reason.trim_end_matches('.'));
        write!(f, "askfirst refused this call, and it did not run: {reason}.")?;
        match &self.answer {
            Some(Answer::No(words)) if words.is_empty() => write!(f, " The user said no.")?,
            Some(Answer::No(words)) => write!(f, " The user said no: \"{}\".", crate::escaped(words))?,
            Some(Answer::Nobody) => write!(f, " It needs approval, and nobody could be asked.")?,
            Some(_) => write!(f, " It needs approval, and no answer came in time, or the question was withdrawn.")?,
            None if self.decision.step == Step::DenyList => write!(f, " No mode allows it.")?,
            None => {}
        }
        if let Some(id) = &self.id {
            let held = self.held_part.as_ref().map_or("It".into(), |text| format!("`{}`", crate::escaped(text)));
            write!(f, " {held} is held for the user to run with `askfirst review`, so carry on with what you can.")?;
            if self.answer.is_some() {
                write!(
                    f,
                    " The user can also let this exact call through once by typing `askfirst approve {id}` in their \
                     own terminal; then make it again."
                )?;
            }
        }
        self.decision.safer.iter().chain(&self.remedy).try_for_each(|advice| write!(f, " {}", crate::escaped(advice)))
    }
}

impl std::error::Error for Refusal {}
