//! How a task and a model are given.

use serde_json::{Value as Json, json};

use crate::common::{BINARY, Home};
use crate::model::{Model, Reply, shell};
use crate::{Ran, agent};

/// A home whose rule file names `model`.
fn home_with(model: &Model) -> Home {
    let home = Home::empty();
    home.write(
        "../.askfirst/permissions.toml",
        format!("[agent]\nmodel = \"saved\"\nbase_url = \"{}\"\n", model.url("/v1/")),
    );
    home
}

#[test]
fn a_task_can_be_given_in_each_way() {
    let model = Model::following([]);
    let home = home_with(&model);
    for (args, input, task) in [
        (&["log the errors"][..], "", "log the errors"),
        (&["--cautious", "a task"], "", "a task"),
        (&["fix", "it", "--yolo"], "", "fix it"),
        (&["run", "aprovals"], "", "aprovals"),
        (&["-"], "\u{feff}one\r\ntwo\r\n", "one\ntwo"),
        (&["run"], "piped\n", "piped"),
    ] {
        let request = Ran::from(home.feed(args, input), &model).exits(0).requests.pop().unwrap();
        assert_eq!([&request["model"], &request["messages"][1]["content"]], ["saved", task]);
    }
}

#[test]
fn a_mistake_reaches_no_model() {
    let model = Model::following([]);
    let home = home_with(&model);
    for (args, message) in [
        (&["aprovals"][..], "did you mean 'approvals'"),
        (&["aprovals", "list"], "did you mean 'approvals'"),
        (&["chekc", "--json", "rm -rf x"], "did you mean 'check'"),
        (&["aprovals", "reset", "--yes"], "did you mean 'approvals'"),
        (&["approvals", "reset", "--yse"], "unexpected argument '--yse'"),
        (&["Undo"], "did you mean 'undo'"),
        (&["logs"], "did you mean 'log'"),
        (&["conn"], "did you mean 'connectors'"),
        (&["--yolo", "exec", "ls"], "options go after the subcommand"),
        (&["deny", "terraform apply"], "did you mean 'askfirst approvals deny'"),
        (&["pause"], "there is no subcommand 'pause'"),
        (&["--yolo", "stop"], "there is no subcommand 'stop'"),
        (&["status"], "did you mean 'askfirst doctor'"),
        (&["run"], "there is no task"),
        (&[" "], "there is no task"),
        (&["--max-time", "soon", "a task"], "give a time"),
    ] {
        assert!(Ran::from(home.run(args), &model).exits(2).shows(message).requests.is_empty());
    }
}

#[test]
fn it_says_what_to_set() {
    let (home, model) = (Home::empty(), Model::following([]));
    let with_a_key = Ran::of(home.command(BINARY).env("OPENAI_API_KEY", "made-up").arg("a task"), &model);
    with_a_key.exits(1).shows("--model gpt-").shows("--base-url").shows("[agent]");
    for (args, message) in [
        (["--model", "claude-any"], "set ANTHROPIC_API_KEY"),
        (["--model", "gpt-any"], "set OPENAI_API_KEY"),
        (["--model", "gemini-any"], "set GEMINI_API_KEY"),
        (["--base-url", "localhost:8080"], "must begin with http://"),
    ] {
        Ran::of(home.command(BINARY).args(args).arg("a task"), &model).exits(1).shows(message);
    }
}

#[test]
fn a_named_server_gets_only_its_own_key_and_no_proxy() {
    let (home, model, proxy) = (Home::empty(), Model::following([shell("env")]), Model::following([]));
    let mut command = agent(&home, &model, &["a task"]);
    let ran = Ran::of(command.env("OPENAI_API_KEY", "provider-key").env("ALL_PROXY", proxy.url("")), &model).exits(0);
    assert!(!model.heads()[0].contains("authorization") && !ran.told(0, "HOME=").results[0].contains("provider-key"));
    Ran::of(command.env("ASKFIRST_API_KEY", "server-key"), &model).exits(0);
    assert!(model.heads()[2].contains("authorization: bearer server-key") && proxy.heads().is_empty());
}

#[test]
fn gemini_and_ollama_are_reached_at_their_own_variables() {
    let (name, args) = ("shell", json!({ "command": "echo once >> count" }));
    let gemini = |part: Json, reason: Option<&str>| {
        format!("data: {}\n\n", json!({ "candidates": [{ "content": { "parts": [part] }, "finishReason": reason }] }))
    };
    let call = json!({ "functionCall": { "name": name, "args": args } });
    let gemini =
        [gemini(call.clone(), None), gemini(call, Some("STOP")), gemini(json!({ "text": "Done." }), Some("STOP"))];
    let ollama = |message: Json, done: bool| {
        format!("{}\n", json!({ "message": message, "done": done, "done_reason": done.then_some("stop") }))
    };
    let call = json!({ "tool_calls": [{ "function": { "name": name, "arguments": args } }] });
    let ollama = [ollama(call.clone(), false), ollama(call, true), ollama(json!({ "content": "Done." }), true)];

    // The first reply of each breaks off.
    for (name, variable, replies, path) in [
        ("gemini-scripted", "GOOGLE_GEMINI_BASE_URL", gemini, "post /v1beta/models/gemini-scripted:stream"),
        ("ollama::scripted", "OLLAMA_HOST", ollama, "post /api/chat"),
    ] {
        let (home, model) =
            (Home::empty(), Model::following(replies.map(|body| Reply::Http(200, String::new(), body))));
        let mut command = home.command(BINARY);
        command
            .args(["--local", "--model", name, "a task"])
            .env(variable, model.url(""))
            .env("GOOGLE_API_KEY", "made-up");
        Ran::of(&mut command, &model).exits(0).shows("broke off").shows("Done.");
        assert!(model.heads()[0].starts_with(path), "{:?}", model.heads());
        assert_eq!(home.read("count").unwrap(), "once\n");
    }
}
