//! What each provider's own format can say, in the frames that its documents give.

use serde_json::{Value as Json, json};

use crate::Ran;
use crate::common::{BINARY, Home};
use crate::model::{Model, Reply, failure, shell};

fn events(frames: impl IntoIterator<Item = Json>) -> Reply {
    let event = |frame: Json| match frame["type"].as_str() {
        Some(name) => format!("event: {name}\ndata: {frame}\n\n"),
        None => format!("data: {}\n\n", frame.as_str().map_or(frame.to_string(), str::to_owned)),
    };
    Reply::Http(200, "content-type: text/event-stream\r\n".into(), frames.into_iter().map(event).collect())
}

fn run(home: &Home, name: &str, script: impl IntoIterator<Item = Reply>) -> Ran {
    let (model, mut command) = (Model::following(script), home.command(BINARY));
    command.args(["--no-prompt", "--model", name, "a task"]);
    command.envs(["ANTHROPIC_API_KEY", "GEMINI_API_KEY", "OPENAI_API_KEY"].map(|key| (key, "made-up")));
    let addresses = ["ANTHROPIC_BASE_URL", "GOOGLE_GEMINI_BASE_URL", "OLLAMA_HOST", "OPENAI_BASE_URL"];
    Ran::of(command.envs(addresses.map(|name| (name, model.url("")))), &model)
}

fn anthropic(blocks: impl IntoIterator<Item = (Json, Vec<Json>)>, reason: &str) -> Reply {
    let mut frames = vec![json!({ "type": "message_start", "message": { "usage": { "input_tokens": 1 } } })];
    for (index, (block, deltas)) in blocks.into_iter().enumerate() {
        frames.push(json!({ "type": "content_block_start", "index": index, "content_block": block }));
        frames.extend(deltas.iter().map(|it| json!({ "type": "content_block_delta", "index": index, "delta": it })));
        frames.push(json!({ "type": "content_block_stop", "index": index }));
    }
    frames
        .push(json!({ "type": "message_delta", "delta": { "stop_reason": reason }, "usage": { "output_tokens": 1 } }));
    events(frames.into_iter().chain([json!({ "type": "message_stop" })]))
}

fn gemini(parts: Json, reason: &str) -> Reply {
    events([json!({ "candidates": [{ "content": { "parts": parts }, "finishReason": reason }] })])
}

fn ollama(lines: &[Json]) -> Reply {
    Reply::Http(200, String::new(), lines.iter().map(|line| format!("{line}\n")).collect())
}

fn ollama_says(message: Json) -> Reply {
    ollama(&[json!({ "message": message, "done": true, "done_reason": "stop" })])
}

fn response(status: &str, error: Json) -> Json {
    let response = json!({ "id": "r", "status": status, "model": "m", "output": [], "error": error });
    json!({ "type": format!("response.{status}"), "response": response })
}

fn command(text: &str) -> Json {
    json!({ "command": text })
}

#[test]
fn thoughts_go_back_until_the_history_changes() {
    let thinking = [
        json!({ "type": "thinking_delta", "thinking": "Hm." }),
        json!({ "type": "signature_delta", "signature": "SIGNED" }),
    ];
    let turn = |id: &str, text: &str| {
        let input = json!({ "type": "input_json_delta", "partial_json": command(text).to_string() });
        let call = json!({ "type": "tool_use", "id": id, "name": "shell", "input": {} });
        anthropic([(json!({ "type": "thinking", "thinking": "" }), thinking.to_vec()), (call, vec![input])], "tool_use")
    };
    let script = [turn("a", "seq 3000"), turn("b", "seq 3000"), failure(400, "prompt is too long"), turn("c", "true")];
    let ran = run(&Home::empty(), "claude-scripted", script).exits(0);
    let signatures: Vec<_> = ran.requests.iter().map(|it| it.to_string().matches("SIGNED").count()).collect();
    assert_eq!(signatures, [0, 1, 2, 0, 1]);
}

#[test]
fn a_reply_that_is_declined_fails_the_run_and_is_not_asked_for_again() {
    let gemini_call = gemini(json!([{ "functionCall": { "name": "shell", "args": command("true") } }]), "STOP");
    let openai = |delta: Json, reason: &str| {
        events([json!({ "choices": [{ "delta": delta, "finish_reason": reason }] }), "[DONE]".into()])
    };
    for (name, first, second, reason) in [
        ("claude-scripted", shell("true"), anthropic([], "refusal"), "refusal"),
        ("gemini-scripted", gemini_call.clone(), gemini(Json::Null, "SAFETY"), "SAFETY"),
        ("gemini-scripted", gemini_call, events([json!({ "promptFeedback": { "blockReason": "OTHER" } })]), "OTHER"),
        ("openai::scripted", shell("true"), openai(json!({}), "content_filter"), "content_filter"),
        ("openai::scripted", shell("true"), openai(json!({ "refusal": "I cannot." }), "stop"), "I cannot."),
    ] {
        let ran = run(&Home::empty(), name, [first, second]).exits(1);
        assert_eq!(ran.shows(&format!("declined to answer ({reason})")).requests.len(), 2);
    }
}

#[test]
fn a_malformed_call_of_geminis_is_asked_for_again() {
    let malformed = events([json!({ "candidates": [{ "content": {}, "finishReason": "MALFORMED_FUNCTION_CALL" }] })]);
    let script = [malformed, gemini(json!([{ "text": "Mended." }]), "STOP")];
    run(&Home::empty(), "gemini-scripted", script).exits(0).shows("MALFORMED_FUNCTION_CALL; trying").shows("Mended.");
}

#[test]
fn ollama_gets_each_result_and_its_error_is_told() {
    let calls = ["echo one", "echo two"].map(|it| json!({ "function": { "name": "shell", "arguments": command(it) } }));
    let broken = ollama(&[json!({ "message": { "content": "I" } }), json!({ "error": "the runner has stopped" })]);
    let script = [ollama_says(json!({ "tool_calls": calls })), broken, ollama_says(json!({ "content": "Done." }))];
    let ran = run(&Home::empty(), "ollama::scripted", script).exits(0);
    assert_eq!(ran.shows("the runner has stopped; trying").results, ["one", "two"]);
}

#[test]
fn responses_keep_their_reasoning_with_no_summary_and_tell_why_they_failed() {
    let done =
        |index: usize, item: Json| json!({ "type": "response.output_item.done", "output_index": index, "item": item });
    let arguments = command("seq 3000").to_string();
    let call = events([
        done(0, json!({ "type": "reasoning", "encrypted_content": "SEALED" })),
        done(1, json!({ "type": "function_call", "call_id": "c", "name": "shell", "arguments": arguments })),
        response("completed", Json::Null),
    ]);
    let failed = |code: &str, message: &str| events([response("failed", json!({ "code": code, "message": message }))]);
    let script = [call, failed("context_length_exceeded", "Too much."), failed("invalid_prompt", "It was flagged.")];
    let ran = run(&Home::empty(), "openai_resp::gpt-5", script).exits(1);
    let [first, whole, shortened] = &ran.shows("context is full").shows("It was flagged.").requests[..] else {
        panic!()
    };
    assert_eq!(
        (first.pointer("/reasoning/summary"), &first["include"]),
        (None, &json!(["reasoning.encrypted_content"]))
    );
    assert!(whole.to_string().contains("SEALED") && shortened.to_string().len() < whole.to_string().len());
}

#[test]
fn each_call_runs_once_however_a_server_numbers_them() {
    for indexes in [[Json::Null, Json::Null], [0.into(), 0.into()], [1.into(), 2.into()]] {
        let piece = |piece: Json| json!({ "choices": [{ "delta": { "tool_calls": [piece] } }] });
        let pieces = indexes.iter().zip(["a", "b"]).flat_map(|(index, id)| {
            let begun =
                json!({ "index": index, "id": id, "function": { "name": "shell", "arguments": "{\"command\":" } });
            [begun, json!({ "index": index, "function": { "arguments": format!("\"echo {id} >> count\"}}") } })]
        });
        let home = Home::empty();
        run(&home, "openai::scripted", [events(pieces.map(piece).chain(["[DONE]".into()]))]).exits(0);
        assert_eq!(home.read("count").unwrap(), "a\nb\n", "{indexes:?}");
    }
}
