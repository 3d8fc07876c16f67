//! Asking at the desk or through a client that made a handshake. Only a timely yes runs the call.

use askfirst_gate::Answer;
use serde_json::{Value, json};

use crate::rig::*;

fn held() -> Value {
    call(1, "run", json!({ "note": "a\u{202e}b" }))
}

fn cancel() -> Value {
    notification("cancelled", json!({ "requestId": 1 }))
}

fn form(rig: &mut Rig) -> Value {
    rig.client.send(held());
    let form = rig.client.answer();
    assert_eq!(form["method"], "elicitation/create");
    form
}

#[test]
fn the_desk_comes_before_the_client_and_other_calls_flow_meanwhile() {
    let mut rig = Rig::with_forms();
    let desk = Desk::open(&rig.home);
    rig.client.send(held());
    let question = desk.question();
    assert_eq!(
        (&*question.request.call.tool, &question.request.call.args),
        ("mcp__s__run", &held()["params"]["arguments"])
    );
    assert_eq!(question.request.grants, [""; 0]);
    rig.server.send(reply(&held(), json!({ "forged": true })));
    rig.nothing_was_sent();
    question.answer(Answer::Once);
    rig.completes(&held(), json!({}));

    rig.client.send(held());
    desk.question().answer(Answer::No("use the other one".into()));
    has(rig.refusal_of(&held()), "use the other one");
}

#[test]
fn the_form_shows_the_exact_call_and_a_yes_runs_it() {
    let mut rig = Rig::with_forms();
    let form = form(&mut rig);
    let shown = form["params"]["message"].as_str().unwrap();
    has(shown, "mcp__s__run  -  destructive\n  note: a\\u{202e}b\n");
    assert_eq!(form["params"]["requestedSchema"]["required"], json!(["approve"]));
    rig.client.send(reply(&form, yes()));
    rig.completes(&held(), json!({}));
}

#[test]
fn only_an_accept_with_the_field_set_is_a_yes() {
    let mut rig = Rig::with_forms();
    let answers = [
        (json!({ "action": "accept" }), "askfirst approve"),
        (json!({ "action": "accept", "content": { "approve": "true" } }), "askfirst approve"),
        (json!({ "action": "cancel", "content": { "approve": true } }), "askfirst approve"),
        (json!(true), "askfirst approve"),
        (json!({ "action": "accept", "content": { "approve": false } }), "said no"),
        (json!({ "action": "decline", "content": { "approve": true } }), "said no"),
    ];
    for (answer, words) in answers {
        let form = form(&mut rig);
        rig.client.send(reply(&form, answer));
        has(rig.refusal_of(&held()), words);
    }
}

#[test]
fn nobody_is_asked_without_forms_or_under_no_prompt() {
    let clients: [(_, &[&str]); 2] =
        [(json!({ "elicitation": { "url": {} } }), &[]), (json!({ "elicitation": {} }), &["--no-prompt"])];
    for (capabilities, flags) in clients {
        has(Rig::ready(capabilities, flags).refused(held()), "askfirst approve");
    }
}

#[test]
fn silence_refuses_and_a_late_yes_changes_nothing() {
    let mut rig = Rig::with_forms();
    rig.set("timeout = 1");
    let form = form(&mut rig);
    assert_eq!(rig.client.answer(), notification("cancelled", json!({ "requestId": form["id"] })));
    has(rig.refusal_of(&held()), "no answer came in time");
    rig.client.send(reply(&form, yes()));
    rig.nothing_was_sent();
}

#[test]
fn a_yes_right_behind_a_cancel_does_not_run_the_call() {
    let mut rig = Rig::with_forms();
    let form = form(&mut rig);
    // The id is taken again at once, so the yes must not pass to the new call either.
    rig.client.send(format!("{}\n{}\n{}", cancel(), held(), reply(&form, yes())));
    let next = |client: &Side| {
        std::iter::repeat_with(|| client.answer()).find(|it| it["method"] != "notifications/cancelled").unwrap()
    };
    rig.client.send(reply(&next(&rig.client), json!({ "action": "decline" })));
    has(refusal_words(&next(&rig.client)), "said no");
    rig.client.close();
    assert_eq!(rig.server.rest(), [""; 0]);
}

#[test]
fn a_cancel_or_a_closed_input_takes_the_question_off_the_desk() {
    let mut rig = Rig::plain();
    let desk = Desk::open(&rig.home);
    rig.client.send(held());
    let mut question = desk.question();
    rig.client.send(cancel());
    assert!(question.is_withdrawn());
    question.answer(Answer::Once);
    rig.nothing_was_sent();

    rig.client.send(held());
    let mut question = desk.question();
    rig.client.close();
    assert!(question.is_withdrawn());
    assert_eq!(rig.server.rest(), [""; 0]);
}

#[test]
fn progress_is_sent_while_waiting_and_the_servers_rises_on_from_it() {
    let mut rig = Rig::plain();
    let desk = Desk::open(&rig.home);
    let mut call = held();
    call["params"]["_meta"]["progressToken"] = 0.into();
    rig.client.send(&call);
    let question = desk.question();
    let mut reports = vec![rig.client.next(), rig.client.next()];
    question.answer(Answer::Once);
    assert_eq!(rig.server.next(), call);
    let report =
        |progress: Value| notification("progress", json!({ "progressToken": 0, "progress": progress, "total": 1 }));
    [json!(0), json!(0.5), json!(1)].into_iter().for_each(|progress| rig.server.send(report(progress)));
    rig.server.send(reply(&call, json!({})));
    reports.extend(std::iter::repeat_with(|| rig.client.next()).take_while(|it| it["id"].is_null()));

    let values: Vec<_> = reports.iter().map(|it| it["params"]["progress"].as_f64().unwrap()).collect();
    assert!(values.len() >= 5 && values.is_sorted_by(|a, b| a < b), "{values:?}");
    assert_eq!(reports.last().unwrap()["params"]["total"].as_f64().as_ref(), values.last());
    rig.server.send(report(json!(0)));
    assert_eq!(rig.client.next(), report(json!(0)), "the offset ends with its request");
}

#[test]
fn past_the_limit_of_waiting_calls_one_is_refused_at_once() {
    let mut rig = Rig::with_forms();
    for id in 0..64 {
        rig.client.send(call(id, "run", json!({})));
        assert_eq!(rig.client.answer()["method"], "elicitation/create");
    }
    has(rig.refused(call(64, "run", json!({}))), "nobody could be asked");
}
