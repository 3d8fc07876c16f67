//! What a hook has to say, before it is put in a host's shape.

use std::fmt::Display;

use askfirst_gate::{Decision, Refusal, Request, escaped};
use serde_json::{Map, Value, json};

use super::HookOptions;

#[derive(Debug, PartialEq, Eq)]
pub(super) enum HookReply {
    Allow,
    NoOpinion,
    /// In the host's shape already.
    Rewrite(Value),
    Ask {
        question: String,
        /// How the model could spare the user the next one.
        advice: Option<String>,
    },
    Deny(String),
    Remark(Remark),
}

/// What is said when no call waits for a verdict.
#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Remark {
    /// The event's name, where the host gave it.
    pub(crate) event: Option<String>,
    pub(crate) to_model: Option<String>,
    pub(crate) to_user: Option<String>,
    /// It takes the place of the tool's result, and has the shape that that had.
    pub(crate) result: Option<Value>,
}

impl HookReply {
    pub(super) fn failure(cause: impl Display) -> HookReply {
        HookReply::Deny(Refusal::from(Decision::error(cause)).to_string())
    }

    /// The words for the host's prompt, which shows the call itself. With nobody there, they go to the model.
    pub(super) fn question(request: &Request, ticket: Option<String>) -> HookReply {
        let Request { decision, stakes, .. } = request;
        let reason =
            format!("askfirst needs approval ({}): {}.", decision.level, decision.reason.trim_end_matches('.'));
        let later = ticket.map(|id| {
            format!(
                "If nobody is there, it is held for `askfirst review`, so carry on with what you can. The user can also \
                 let this exact call through once by typing `askfirst approve {id}` in their own terminal; then make it \
                 again."
            )
        });
        let stakes = stakes.sentence().map(|sentence| sentence + ".");
        let sentences =
            [Some(reason), stakes, decision.safer.clone(), later, request.terms().or_else(|| request.remedy())];
        HookReply::Ask {
            question: escaped(&sentences.into_iter().flatten().collect::<Vec<_>>().join(" ")).into_owned(),
            advice: decision.safer.as_ref().map(|safer| format!("askfirst asked the user. {}", escaped(safer))),
        }
    }

    /// Of the replies to the parts of one tool call, the strictest is given.
    pub(super) fn strictness(&self) -> u8 {
        match self {
            HookReply::Allow => 0,
            HookReply::NoOpinion | HookReply::Remark(_) => 1,
            HookReply::Rewrite(_) => 2,
            HookReply::Ask { .. } => 3,
            HookReply::Deny(_) => 4,
        }
    }

    /// The lines to print.
    pub(super) fn shaped_for(&self, HookOptions { host, moment, .. }: HookOptions) -> Vec<Value> {
        vec![match self {
            HookReply::Remark(remark) => return host.adapter.remark(remark),
            _ if !moment.guards_a_call() => return host.adapter.remark(&Remark::default()),
            HookReply::Rewrite(reply) => reply.clone(),
            HookReply::Allow if host.may_approve => host.adapter.reply("allow", "askfirst allows this call."),
            HookReply::Allow | HookReply::NoOpinion => json!({}),
            HookReply::Ask { question, advice } if host.honours_ask => host.adapter.ask(question, advice.as_deref()),
            HookReply::Ask { question: reason, .. } | HookReply::Deny(reason) => host.adapter.reply("deny", reason),
        }]
    }
}

impl Remark {
    /// The shape that several hosts share. `more` goes beside the text for the model.
    pub(crate) fn as_hook_output(&self, more: Option<(&str, Value)>) -> Map<String, Value> {
        let mut specific = Remark::object([("additionalContext", self.to_model.clone().map(Value::from))]);
        specific.extend(more.map(|(key, value)| (key.to_owned(), value)));
        let specific = (!specific.is_empty()).then(|| {
            specific.insert("hookEventName".into(), self.event.clone().into());
            specific.into()
        });
        Remark::object([("systemMessage", self.to_user.clone().map(Value::from)), ("hookSpecificOutput", specific)])
    }

    /// The same, for a host that lets a hook replace a result only by rejecting it with a reason.
    pub(crate) fn as_rejection(&self, decision: &str) -> Value {
        let mut reply = self.as_hook_output(None);
        if let Some(result) = &self.result {
            let text = result.as_str().map_or_else(|| result.to_string(), str::to_owned);
            let reason = format!("The tool ran. This is its result, with secrets masked by askfirst:\n{text}");
            reply.extend([("decision".into(), decision.into()), ("reason".into(), reason.into())]);
        }
        reply.into()
    }

    /// An object of the fields that have a value.
    pub(crate) fn object<const N: usize>(fields: [(&str, Option<Value>); N]) -> Map<String, Value> {
        fields.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))).collect()
    }
}
