//! One reply from the model, streamed and retried. No call is taken from a reply that did not reach its end.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use askfirst_mcp::http;
use futures_util::StreamExt;
use genai::adapter::AdapterKind;
use genai::chat::{
    CacheControl, ChatMessage, ChatOptions, ChatRequest, ChatRole, ChatStreamEvent, ContentPart, MessageContent,
    StopReason, StreamEnd, ToolCall,
};
use serde_json::json;

use super::frames::Frames;
use super::{Model, ModelFailure, Remedy};
use crate::conversation::{ModelTurn, ToolExchange};
use crate::{RunEvent, Tokens};

const ATTEMPTS: u32 = 6;
const FIRST_WAIT: Duration = Duration::from_millis(500);
const LONGEST_WAIT: Duration = Duration::from_secs(120);
/// A local model may read a long prompt for minutes before its first word.
const SILENCE: Duration = Duration::from_secs(600);

pub(crate) struct ModelReply {
    pub(crate) turn: ModelTurn,
    pub(crate) tokens: Tokens,
    /// The model reached its limit for one reply.
    pub(crate) is_cut_off: bool,
}

impl Model {
    pub(crate) async fn reply(
        &self,
        mut request: ChatRequest,
        report: &dyn Fn(RunEvent),
    ) -> Result<ModelReply, ModelFailure> {
        // Others cache unasked.
        if self.target.model.adapter_kind == AdapterKind::Anthropic
            && let Some(last) = request.messages.last_mut()
        {
            last.options = Some(CacheControl::Ephemeral.into());
        }
        if matches!(self.target.model.adapter_kind, AdapterKind::Ollama | AdapterKind::OllamaCloud) {
            request.messages = request.messages.into_iter().flat_map(one_for_each_result).collect();
        }
        let mut attempt = 1;
        loop {
            let ModelFailure { message, remedy } = match self.attempt(request.clone(), report).await {
                Ok(reply) => return Ok(reply),
                Err(failure) => failure,
            };
            let wait = match remedy {
                Remedy::Retry(named) if attempt < ATTEMPTS => Some(named.unwrap_or_else(|| backoff(attempt))),
                _ => None,
            };
            let Some(wait) = wait.filter(|wait| *wait <= LONGEST_WAIT) else {
                let tries = if attempt > 1 { format!(" {attempt} times") } else { String::new() };
                let origin = self.address.origin().ascii_serialization();
                return Err(ModelFailure {
                    message: format!("{} at {origin} failed{tries}: {message}", self.name),
                    remedy,
                });
            };
            report(RunEvent::Retry { reason: message, seconds: wait.as_secs_f64() });
            tokio::time::sleep(wait).await;
            attempt += 1;
        }
    }

    async fn attempt(&self, request: ChatRequest, report: &dyn Fn(RunEvent)) -> Result<ModelReply, ModelFailure> {
        let frames = Arc::new(Mutex::new(Frames::default()));
        let end = self.stream(request, self.options(Arc::clone(&frames)), report).await;
        let mut frames = std::mem::take(&mut *frames.lock().unwrap_or_else(PoisonError::into_inner));
        let end = frames.failure.take().map_or(end, Err)?;
        let provider = self.target.model.adapter_kind;
        match end.captured_stop_reason.as_ref().and_then(|reason| ModelFailure::of_ending(reason, provider)) {
            Some(failure) => Err(failure),
            None => Ok(ModelReply::of(end, frames)),
        }
    }

    fn options(&self, frames: Arc<Mutex<Frames>>) -> ChatOptions {
        let options = ChatOptions::default()
            .with_capture_content(true)
            .with_capture_tool_calls(true)
            .with_capture_usage(true)
            .with_stream_header_timeout(SILENCE)
            .with_stream_read_timeout(SILENCE)
            .with_raw_frame_fn(move |_, frame| {
                frames.lock().unwrap_or_else(PoisonError::into_inner).read(&frame.json().unwrap_or_default());
            });
        match self.target.model.adapter_kind {
            // To capture reasoning, genai would also ask for a summary, which only verified organisations may have.
            AdapterKind::OpenAIResp => options.with_extra_body(json!({ "include": ["reasoning.encrypted_content"] })),
            _ => options.with_capture_reasoning_content(true),
        }
    }

    async fn stream(
        &self,
        request: ChatRequest,
        options: ChatOptions,
        report: &dyn Fn(RunEvent),
    ) -> Result<StreamEnd, ModelFailure> {
        let failure = |error| ModelFailure::of(&error, http::is_loopback(&self.address));
        let mut response =
            self.client.exec_chat_stream(self.target.clone(), request, Some(&options)).await.map_err(failure)?;
        // For some providers genai makes up an end when the connection closes. A real one says why the model stopped.
        let marks_its_end = self.target.model.adapter_kind == AdapterKind::OpenAI;
        while let Some(event) = response.stream.next().await {
            match event.map_err(failure)? {
                ChatStreamEvent::Chunk(chunk) => report(RunEvent::Text { text: chunk.content }),
                ChatStreamEvent::End(end) if marks_its_end || end.captured_stop_reason.is_some() => return Ok(end),
                _ => {}
            }
        }
        Err(ModelFailure::dropped())
    }
}

/// A message of Ollama's holds one result. Other providers want all of a reply's results together.
fn one_for_each_result(message: ChatMessage) -> Vec<ChatMessage> {
    if message.role != ChatRole::Tool {
        return vec![message];
    }
    message.content.into_parts().into_iter().map(|part| ChatMessage::tool(MessageContent::from_parts([part]))).collect()
}

/// Doubles each time, less up to a quarter by chance, so that clients that failed together do not return together.
fn backoff(attempt: u32) -> Duration {
    let chance = f64::from(getrandom::u32().unwrap_or_default()) / f64::from(u32::MAX);
    (FIRST_WAIT * (1 << (attempt - 1))).mul_f64(1.0 - chance / 4.0)
}

impl ModelReply {
    fn of(end: StreamEnd, frames: Frames) -> ModelReply {
        let (mut turn, mut calls) = (ModelTurn::default(), frames.calls());
        let has_calls_from_frames = !calls.is_empty();
        for part in end.captured_content.unwrap_or_default().into_parts() {
            match part {
                ContentPart::Text(text) => turn.text.push_str(&text),
                ContentPart::ToolCall(_) if has_calls_from_frames => {}
                ContentPart::ToolCall(call) => calls.push(call),
                thought => turn.thoughts.push(thought),
            }
        }
        calls.into_iter().for_each(|call| add_call(&mut turn.calls, call));
        if turn.thoughts.is_empty() {
            turn.thoughts = frames.thoughts;
        }
        if !turn.thoughts.iter().any(ContentPart::is_reasoning_content) {
            turn.thoughts.extend(end.captured_reasoning_content.map(ContentPart::ReasoningContent));
        }
        let usage = end.captured_usage.unwrap_or_default();
        let count = |tokens: Option<i32>| tokens.and_then(|it| it.try_into().ok()).unwrap_or_default();
        let tokens = Tokens { input: count(usage.prompt_tokens), output: count(usage.completion_tokens) };
        ModelReply { turn, tokens, is_cut_off: matches!(end.captured_stop_reason, Some(StopReason::MaxTokens(_))) }
    }
}

fn add_call(calls: &mut Vec<ToolExchange>, ToolCall { call_id, fn_name, fn_arguments, thought_signatures }: ToolCall) {
    let is_unique = !call_id.is_empty() && calls.iter().all(|it| it.id != call_id);
    let id = if is_unique { call_id } else { format!("{call_id}_{}", calls.len()) };
    let args = if fn_arguments == "" || fn_arguments.is_null() { json!({}) } else { fn_arguments };
    calls.push(ToolExchange { id, tool: fn_name, args, result: None, signatures: thought_signatures });
}
