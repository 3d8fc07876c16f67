//! The question as a form that the client shows, and what its answer means.

use askfirst_gate::Answer;
use askfirst_gate::ask::view::View;
use serde_json::{Value as Json, json};

pub(super) const METHOD: &str = "elicitation/create";

/// Some clients accept a form with no fields when nobody is there, so a yes is this field set to true.
const FIELD: &str = "approve";

/// The name of our question among a stateless request's inputs.
const INPUT: &str = "askfirst";

/// A client that names no mode has forms.
pub(super) fn has_forms(capabilities: Option<&Json>) -> bool {
    let modes = capabilities.and_then(|all| all.get("elicitation")?.as_object());
    modes.is_some_and(|modes| modes.contains_key("form") || !modes.contains_key("url"))
}

pub(super) fn form(view: &View) -> Json {
    let arguments: String = view.body.0.iter().map(|(_, text)| text.as_str()).collect();
    let arguments: String = arguments.lines().map(|line| format!("  {line}\n")).collect();
    let reasons: String = view.reasons.iter().chain(&view.stakes).map(|line| format!("{line}\n")).collect();
    json!({
        "message": format!("askfirst: {}  -  {}\n{arguments}{reasons}Approve this call?", view.tool, view.level),
        "requestedSchema": {
            "type": "object",
            "properties": { FIELD: { "type": "boolean", "title": "Approve this call", "default": false } },
            "required": [FIELD],
        },
    })
}

/// The result by which a stateless client is asked.
pub(super) fn input_required(mut form: Json, state: &Json) -> Json {
    // Before 2025-11-25 there were no modes, so it is named only here.
    form.as_object_mut().map(|form| form.insert("mode".to_owned(), "form".into()));
    let inputs = json!({ INPUT: { "method": METHOD, "params": form } });
    json!({ "resultType": "input_required", "requestState": state, "inputRequests": inputs })
}

pub(super) fn answer_among(responses: Option<&Json>) -> Answer {
    answer(responses.and_then(|responses| responses.get(INPUT)))
}

/// Whatever is neither a yes nor a no is what clients send when nobody is there.
pub(super) fn answer(result: Option<&Json>) -> Answer {
    let action = result.and_then(|result| result.get("action")?.as_str());
    match (action, result.and_then(|result| result.get("content")?.get(FIELD)?.as_bool())) {
        (Some("accept"), Some(true)) => Answer::Once,
        (Some("accept"), Some(false)) | (Some("decline"), _) => Answer::No(String::new()),
        _ => Answer::Nobody,
    }
}
