//! Asking in the stateless revision, where the client answers by making its call again.

use serde_json::{Value, json};

use crate::rig::*;

fn run(id: u32) -> Value {
    stateless(call(id, "run", json!({ "a": 1 })))
}

fn with_input(mut request: Value, state: &Value, responses: Value) -> Value {
    request["params"]["requestState"] = state.clone();
    request["params"]["inputResponses"] = responses;
    request
}

/// Sends `request`, and gives the state of the question that comes back.
fn asked(rig: &mut Rig, request: &Value) -> Value {
    rig.client.send(request);
    let response = rig.client.answer();
    assert_eq!((&response["id"], &response["result"]["resultType"]), (&request["id"], &json!("input_required")));
    assert_eq!(response["result"]["inputRequests"]["askfirst"]["method"], "elicitation/create");
    response["result"]["requestState"].clone()
}

fn approved(request: Value, state: &Value) -> Value {
    with_input(request, state, json!({ "askfirst": yes() }))
}

#[test]
fn a_yes_runs_the_call_once_and_the_server_sees_nothing_of_it() {
    let mut rig = Rig::plain();
    let state = asked(&mut rig, &run(1));
    rig.nothing_was_sent();
    rig.client.send(approved(run(2), &state));
    rig.completes(&run(2), json!({ "resultType": "complete" }));
    has(rig.refused(approved(run(3), &state)), "answered already");
}

#[test]
fn a_yes_fits_no_other_call_and_cannot_be_made_up() {
    let mut rig = Rig::plain();
    for other in [call(2, "run", json!({ "a": 2 })), call(2, "get_note", json!({ "a": 1 }))] {
        let state = asked(&mut rig, &run(1));
        has(rig.refused(approved(stateless(other), &state)), "not the call that was asked about");
        rig.refused(approved(run(3), &state));
    }
    asked(&mut rig, &approved(run(4), &json!("askfirst-made-up")));
    rig.nothing_was_sent();
}

#[test]
fn a_refusal_is_a_complete_result() {
    let mut rig = Rig::plain();
    let state = asked(&mut rig, &run(1));
    rig.client.send(with_input(run(2), &state, json!({ "askfirst": { "action": "decline" } })));
    let response = rig.client.answer();
    assert_eq!((&response["id"], &response["result"]["resultType"]), (&json!(2), &json!("complete")));
    has(refusal_words(&response), "said no");
    rig.nothing_was_sent();
}

#[test]
fn a_late_yes_is_refused() {
    let mut rig = Rig::plain();
    rig.set("timeout = 1");
    let state = asked(&mut rig, &run(1));
    std::thread::sleep(std::time::Duration::from_millis(1200));
    rig.refused(approved(run(2), &state));
}

#[test]
fn input_for_the_server_is_not_asked_about_twice_and_keeps_its_own_state() {
    let mut rig = Rig::plain();
    let again = |id| with_input(run(id), &json!("theirs"), json!({ "name": { "action": "accept" } }));
    let state = asked(&mut rig, &run(1));
    rig.client.send(approved(run(2), &state));
    rig.completes(&run(2), json!({ "resultType": "input_required", "requestState": "theirs" }));
    asked(&mut rig, &run(3));
    rig.exchange(again(4), json!({ "resultType": "complete" }));

    // That approval is spent, so the same retry is asked about, and then goes on with the server's state.
    let state = asked(&mut rig, &again(5));
    rig.client.send(approved(run(6), &state));
    rig.completes(&again(6), json!({ "resultType": "input_required", "requestState": "theirs" }));

    rig.home.ok(&["connectors", "block", "s", "run"]);
    has(rig.refused(again(7)), "blocked");
}
