//! What a stream says that genai leaves out or gets wrong, read from the frames as they came.

use genai::chat::{ContentPart, ToolCall};
use serde_json::Value as Json;

use super::ModelFailure;

#[derive(Default)]
pub(super) struct Frames {
    /// The provider's own account of why the reply ended early.
    pub(super) failure: Option<ModelFailure>,
    /// Encrypted reasoning, in the Responses format.
    pub(super) thoughts: Vec<ContentPart>,
    /// In the chat completions format, whose servers number calls from 0, from 1, all alike or not at all.
    calls: Vec<CallPieces>,
    /// OpenAI gives the words of a refusal apart from the reply's.
    refusal: String,
}

#[derive(Default)]
struct CallPieces {
    index: Option<u64>,
    id: String,
    name: String,
    arguments: String,
}

impl Frames {
    pub(super) fn read(&mut self, frame: &Json) {
        let at = |place| frame.pointer(place).filter(|value| !value.is_null());
        let text = |place| at(place).and_then(Json::as_str);
        let filtered = text("/response/incomplete_details/reason").filter(|reason| *reason == "content_filter");
        if let Some(error) = at("/error").or(at("/response/error")) {
            self.failure = Some(ModelFailure::of_error(error));
        } else if let Some(reason) = text("/promptFeedback/blockReason").or(filtered) {
            self.failure = Some(ModelFailure::declined(reason));
        }
        let refusal = match text("/type") {
            Some("response.refusal.delta") => text("/delta"),
            _ => text("/choices/0/delta/refusal"),
        };
        if let Some(words) = refusal.filter(|words| !words.is_empty()) {
            self.refusal.push_str(words);
            self.failure = Some(ModelFailure::declined(&self.refusal));
        }
        if text("/type") == Some("response.output_item.done") {
            self.thoughts.extend(text("/item/encrypted_content").map(|it| ContentPart::ThoughtSignature(it.into())));
        }
        for piece in at("/choices/0/delta/tool_calls").and_then(Json::as_array).into_iter().flatten() {
            self.add_piece(piece);
        }
    }

    fn add_piece(&mut self, piece: &Json) {
        let text = |place| piece.pointer(place).and_then(Json::as_str).unwrap_or_default();
        let (id, name) = (text("/id"), text("/function/name"));
        let index = piece["index"].as_u64();
        let alike = || self.calls.iter().enumerate().rev().filter(|(_, call)| call.index == index);
        let by_id = alike().find(|(_, call)| !id.is_empty() && call.id == id);
        // Some servers repeat the name in every piece, so it begins a call only with a new id, or with no number.
        let is_new = !name.is_empty() && (!id.is_empty() || index.is_none());
        let place = by_id.or(alike().next().filter(|_| !is_new)).map_or(self.calls.len(), |(place, _)| place);
        if place == self.calls.len() {
            self.calls.push(CallPieces { index, id: id.to_owned(), ..CallPieces::default() });
        }
        let Some(call) = self.calls.get_mut(place) else { return };
        if !name.is_empty() {
            name.clone_into(&mut call.name);
        }
        match piece.pointer("/function/arguments").unwrap_or(&Json::Null) {
            Json::Null => {}
            Json::String(text) => call.arguments.push_str(text),
            whole => call.arguments = whole.to_string(),
        }
    }

    pub(super) fn calls(&self) -> Vec<ToolCall> {
        let whole = |CallPieces { id, name, arguments, .. }: &CallPieces| ToolCall {
            call_id: id.clone(),
            fn_name: name.clone(),
            fn_arguments: serde_json::from_str(arguments).unwrap_or_else(|_| arguments.as_str().into()),
            thought_signatures: None,
        };
        self.calls.iter().map(whole).collect()
    }
}
