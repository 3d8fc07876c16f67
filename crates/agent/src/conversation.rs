//! What has been said, kept within the model's context. A call and its result are one value, so neither can be lost.

use genai::chat::{ChatMessage, ContentPart, MessageContent, ToolCall, ToolResponse};
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use crate::text::clipped;

/// What remains of an old result or argument.
const STUB_BYTES: usize = 200;
const NO_RESULT: &str = "The run ended here, and this call may not have run. Check before you repeat it.";

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Conversation(Vec<Utterance>);

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Utterance {
    User(String),
    Model(ModelTurn),
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct ModelTurn {
    pub(crate) text: String,
    pub(crate) calls: Vec<ToolExchange>,
    /// Providers want their reasoning back only until the user speaks again, so it is not stored.
    #[serde(skip)]
    pub(crate) thoughts: Vec<ContentPart>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct ToolExchange {
    pub(crate) id: String,
    pub(crate) tool: String,
    pub(crate) args: Json,
    pub(crate) result: Option<String>,
    #[serde(skip)]
    pub(crate) signatures: Option<Vec<String>>,
}

impl Conversation {
    pub(crate) fn user_says(&mut self, text: &str) {
        self.0.push(Utterance::User(text.to_owned()));
    }

    pub(crate) fn model_says(&mut self, turn: ModelTurn) {
        if !turn.text.trim().is_empty() || !turn.calls.is_empty() {
            self.0.push(Utterance::Model(turn));
        }
    }

    /// The next call of the latest reply. Once the user has spoken, no earlier call is ever taken up again.
    pub(crate) fn unanswered(&mut self) -> Option<&mut ToolExchange> {
        match self.0.last_mut()? {
            Utterance::Model(turn) => turn.calls.iter_mut().find(|call| call.result.is_none()),
            Utterance::User(_) => None,
        }
    }

    pub(crate) fn messages(&self) -> Vec<ChatMessage> {
        let messages = self.0.iter().flat_map(|entry| match entry {
            Utterance::User(text) => vec![ChatMessage::user(text.clone())],
            Utterance::Model(turn) => turn.messages(),
        });
        messages.collect()
    }

    pub(crate) fn bytes(&self) -> usize {
        self.0.iter().map(Utterance::bytes).sum()
    }

    /// Providers bind a thought to all that came before it, and refuse a request in which any of that has changed.
    pub(crate) fn forget_thoughts(&mut self) {
        for entry in &mut self.0 {
            if let Utterance::Model(turn) = entry {
                turn.thoughts.clear();
                turn.calls.iter_mut().for_each(|call| call.signatures = None);
            }
        }
    }

    /// Aims at `limit` bytes: abridges old turns, then drops them, then abridges the latest. The user's words stay.
    pub(crate) fn shorten(&mut self, limit: usize) {
        self.forget_thoughts();
        let mut excess = self.bytes().saturating_sub(limit);
        let latest = self.0.pop();
        for entry in &mut self.0 {
            if excess > 0 {
                excess = excess.saturating_sub(entry.abridge(STUB_BYTES));
            }
        }
        self.0.retain(|entry| {
            let is_dropped = excess > 0 && matches!(entry, Utterance::Model(_));
            excess = excess.saturating_sub(if is_dropped { entry.bytes() } else { 0 });
            !is_dropped
        });
        if let Some(mut latest) = latest {
            let mut each = limit;
            while excess > 0 && each > STUB_BYTES {
                each /= 2;
                excess = excess.saturating_sub(latest.abridge(each));
            }
            self.0.push(latest);
        }
    }
}

impl Utterance {
    fn bytes(&self) -> usize {
        let of_call = |call: &ToolExchange| {
            call.id.len() + call.tool.len() + call.args.to_string().len() + call.result.as_ref().map_or(0, String::len)
        };
        match self {
            Utterance::User(text) => text.len(),
            Utterance::Model(turn) => {
                let thoughts = turn.thoughts.iter().map(ContentPart::size);
                turn.text.len() + turn.calls.iter().map(of_call).chain(thoughts).sum::<usize>()
            }
        }
    }

    /// Clips each result and argument to `each` bytes, and gives how many that saved.
    fn abridge(&mut self, each: usize) -> usize {
        let before = self.bytes();
        let Utterance::Model(turn) = self else { return 0 };
        for ToolExchange { args, result, .. } in &mut turn.calls {
            let args = args.as_object_mut().into_iter().flat_map(|fields| fields.values_mut());
            let args = args.filter_map(|value| if let Json::String(text) = value { Some(text) } else { None });
            // The margin keeps what was clipped from being clipped again.
            for text in args.chain(result).filter(|text| text.len() > each + 64) {
                *text = clipped(text, each);
            }
        }
        before.saturating_sub(self.bytes())
    }
}

impl ModelTurn {
    fn messages(&self) -> Vec<ChatMessage> {
        let call = |it: &ToolExchange| ToolCall {
            call_id: it.id.clone(),
            fn_name: it.tool.clone(),
            // Providers refuse to be sent the malformed arguments that they gave.
            fn_arguments: if it.args.is_object() { it.args.clone() } else { serde_json::json!({}) },
            thought_signatures: it.signatures.clone(),
        };
        let result = |it: &ToolExchange| {
            ToolResponse::new(&it.id, it.result.as_deref().unwrap_or(NO_RESULT)).with_fn_name(&it.tool)
        };
        let mut parts = self.thoughts.clone();
        parts.extend((!self.text.trim().is_empty()).then(|| ContentPart::Text(self.text.clone())));
        parts.extend(self.calls.iter().map(call).map(ContentPart::ToolCall));
        let results = MessageContent::from_tool_responses(self.calls.iter().map(result).collect());
        let results = (!self.calls.is_empty()).then(|| ChatMessage::tool(results));
        [ChatMessage::assistant(MessageContent::from_parts(parts))].into_iter().chain(results).collect()
    }
}
