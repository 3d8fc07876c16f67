//! One reply from the model, streamed and retried. No call is taken from a reply that did not reach its end.

use std::time::Duration;

use futures_util::StreamExt;
use genai::adapter::AdapterKind;
use genai::chat::{
    CacheControl, ChatOptions, ChatRequest, ChatStreamEvent, ContentPart, StopReason, StreamEnd, ToolCall,
};

use super::{Failure, Model, Remedy};
use crate::conversation::{Exchange, Turn};
use crate::{Event, Tokens, http};

const ATTEMPTS: u32 = 6;
const FIRST_WAIT: Duration = Duration::from_millis(500);
const LONGEST_WAIT: Duration = Duration::from_secs(120);
/// A local model may read a long prompt for minutes before its first word.
const SILENCE: Duration = Duration::from_secs(600);

pub(crate) struct Reply {
    pub(crate) turn: Turn,
    pub(crate) tokens: Tokens,
    /// The model reached its limit for one reply.
    pub(crate) is_cut_off: bool,
}

impl Model {
    pub(crate) async fn reply(&self, mut request: ChatRequest, report: &dyn Fn(Event)) -> Result<Reply, Failure> {
        // Others cache unasked.
        if self.target.model.adapter_kind == AdapterKind::Anthropic
            && let Some(last) = request.messages.last_mut()
        {
            last.options = Some(CacheControl::Ephemeral.into());
        }
        let mut attempt = 1;
        loop {
            let Failure { message, remedy } = match self.stream(request.clone(), report).await {
                Ok(end) => return Ok(Reply::from(end)),
                Err(failure) => failure,
            };
            let wait = match remedy {
                Remedy::Retry(named) if attempt < ATTEMPTS => Some(named.unwrap_or_else(|| backoff(attempt))),
                _ => None,
            };
            let Some(wait) = wait.filter(|wait| *wait <= LONGEST_WAIT) else {
                let tries = if attempt > 1 { format!(" {attempt} times") } else { String::new() };
                let origin = self.address.origin().ascii_serialization();
                return Err(Failure { message: format!("{} at {origin} failed{tries}: {message}", self.name), remedy });
            };
            report(Event::Retry { reason: message, seconds: wait.as_secs_f64() });
            tokio::time::sleep(wait).await;
            attempt += 1;
        }
    }

    async fn stream(&self, request: ChatRequest, report: &dyn Fn(Event)) -> Result<StreamEnd, Failure> {
        let options = ChatOptions::default()
            .with_capture_content(true)
            .with_capture_reasoning_content(true)
            .with_capture_tool_calls(true)
            .with_capture_usage(true)
            .with_stream_header_timeout(SILENCE)
            .with_stream_read_timeout(SILENCE);
        let failure = |error| Failure::of(&error, http::is_loopback(&self.address));
        let mut response =
            self.client.exec_chat_stream(self.target.clone(), request, Some(&options)).await.map_err(failure)?;
        // For some providers genai makes up an end when the connection closes. A real one says why the model stopped.
        let marks_its_end = self.target.model.adapter_kind == AdapterKind::OpenAI;
        while let Some(event) = response.stream.next().await {
            match event.map_err(failure)? {
                ChatStreamEvent::Chunk(chunk) => report(Event::Text { text: chunk.content }),
                ChatStreamEvent::End(end) if marks_its_end || end.captured_stop_reason.is_some() => return Ok(end),
                _ => {}
            }
        }
        Err(Failure::dropped())
    }
}

/// Doubles each time, less up to a quarter by chance, so that clients that failed together do not return together.
fn backoff(attempt: u32) -> Duration {
    let chance = f64::from(getrandom::u32().unwrap_or_default()) / f64::from(u32::MAX);
    (FIRST_WAIT * (1 << (attempt - 1))).mul_f64(1.0 - chance / 4.0)
}

impl From<StreamEnd> for Reply {
    fn from(end: StreamEnd) -> Reply {
        let mut turn = Turn::default();
        for part in end.captured_content.unwrap_or_default().into_parts() {
            match part {
                ContentPart::Text(text) => turn.text.push_str(&text),
                ContentPart::ToolCall(call) => add_call(&mut turn.calls, call),
                thought => turn.thoughts.push(thought),
            }
        }
        if !turn.thoughts.iter().any(ContentPart::is_reasoning_content) {
            turn.thoughts.extend(end.captured_reasoning_content.map(ContentPart::ReasoningContent));
        }
        let usage = end.captured_usage.unwrap_or_default();
        let count = |tokens: Option<i32>| tokens.and_then(|it| it.try_into().ok()).unwrap_or_default();
        let tokens = Tokens { input: count(usage.prompt_tokens), output: count(usage.completion_tokens) };
        Reply { turn, tokens, is_cut_off: matches!(end.captured_stop_reason, Some(StopReason::MaxTokens(_))) }
    }
}

fn add_call(calls: &mut Vec<Exchange>, ToolCall { call_id, fn_name, fn_arguments, thought_signatures }: ToolCall) {
    // Where a server does not number its calls from 0, genai fills the gap with a copy of the call's first piece.
    calls.retain(|it| !(it.id == call_id && it.tool == fn_name && (it.args == fn_arguments || it.args.is_string())));
    let is_unique = !call_id.is_empty() && calls.iter().all(|it| it.id != call_id);
    let id = if is_unique { call_id } else { format!("{call_id}_{}", calls.len()) };
    let args = if fn_arguments == "" || fn_arguments.is_null() { serde_json::json!({}) } else { fn_arguments };
    calls.push(Exchange { id, tool: fn_name, args, result: None, signatures: thought_signatures });
}
