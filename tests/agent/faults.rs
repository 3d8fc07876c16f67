//! Models that write nonsense, and providers that fail.

use serde_json::json;

use crate::model::{Model, Reply, call, failure, say, shell};
use crate::{IN_EACH_FORMAT, Ran, agent, play, repository};

#[test]
fn malformed_calls_go_back_as_errors() {
    for agent in IN_EACH_FORMAT {
        let calls = [
            ("shell", r#"{"command": "touch marker"#),
            ("shell", ""),
            ("shell", "[1]"),
            ("write", r#"{"path": "README.md", "content": 7}"#),
            ("launch", "{}"),
            ("read", r#"{"path": "README.md"}"#),
        ];
        let (home, model) =
            (repository(), Model::following([Reply::Calls(calls.map(|(a, b)| (a.into(), b.into())).into())]));
        let ran = Ran::of(&mut agent(&home, &model), &model).exits(0);
        ran.told(0, "whole JSON object").told(1, "missing field `command`").told(2, "whole JSON object");
        ran.told(3, "expected a string").told(4, "no tool `launch`. There are: shell, read").told(5, "committed");
        assert_eq!(home.read("marker"), None);
    }
}

#[test]
fn failures_are_retried_and_no_call_runs_twice() {
    for agent in IN_EACH_FORMAT {
        let count = shell("echo once >> count");
        let dropped = Reply::Dropped(Box::new(count.clone()));
        let (home, model) =
            (repository(), Model::following([dropped, failure(429, "slow down"), count, failure(500, "oops")]));
        let ran = Ran::of(&mut agent(&home, &model), &model).exits(0);
        ran.shows("broke off").shows("HTTP 429: slow down; trying again in 0.0 s").shows("HTTP 500: oops");
        assert_eq!((home.read("count").unwrap().as_str(), ran.results.len()), ("once\n", 1));
    }
}

#[test]
fn a_failure_that_lasts_is_reported() {
    for (reply, requests, message) in [
        (failure(500, "oops"), 6, "failed 6 times: HTTP 500: oops"),
        (failure(401, "bad key"), 1, "HTTP 401: bad key (check the key"),
        (failure(400, "prompt is too long"), 1, "even the shortest request does not fit"),
        (say(""), 1, "gave an empty reply"),
    ] {
        let (home, model) = (repository(), Model::following(vec![reply; 10]));
        let ran = Ran::of(&mut agent(&home, &model, &["a task"]), &model).exits(1);
        assert_eq!(ran.shows(message).requests.len(), requests);
    }
}

#[test]
fn a_long_run_stays_inside_the_context() {
    let home = repository();
    home.write("big", "a line of a big file\n".repeat(5000));
    let ran = play(&home, &["--context", "4096"], vec![call("read", json!({ "path": "big" })); 40]);
    for request in &ran.requests {
        assert!(request.to_string().len() < 4096 * 3, "{request}");
        assert_eq!(request["messages"][1]["content"], "do the task");
    }
    assert!(ran.results.len() < 40 && ran.results.last().unwrap().len() > 2000);
}

#[test]
fn a_context_that_is_smaller_than_thought_is_found_out() {
    let script =
        [shell("seq 5000"), shell("seq 5000"), failure(400, "This model's maximum context length is 8192 tokens")];
    let ran = play(&repository(), &[], script);
    let sizes: Vec<_> = ran.shows("context is full").requests.iter().map(|it| it.to_string().len()).collect();
    assert!(sizes[3] < sizes[2] * 6 / 10, "{sizes:?}");
}

#[test]
fn text_from_a_model_cannot_act_on_the_terminal() {
    let script = [shell("echo '\x1b[2J\u{202e}'"), call("\x1b[2J", "{}"), say("a\x1b[2J\u{202e}\rb\n\tc")];
    let model = Model::following(script);
    let ran = Ran::of(agent(&repository(), &model, &["a task"]).env("CLICOLOR_FORCE", "1"), &model);
    assert!(!ran.shows("a\\u{1b}[2J\\u{202e}\\rb\n\tc").shown.contains("\x1b[2J") && !ran.shown.contains('\u{202e}'));
}
