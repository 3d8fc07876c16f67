//! Every file in `tests/cases`. A group's `want` maps modes to verdicts, after the commands in its `setup`.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::common::Home;
use crate::stream;

#[derive(Deserialize)]
struct Cases {
    group: Vec<Group>,
}

#[derive(Deserialize)]
struct Group {
    name: String,
    want: BTreeMap<String, String>,
    step: Option<String>,
    #[serde(default)]
    setup: Vec<Vec<String>>,
    #[serde(default)]
    commands: Vec<String>,
    #[serde(default)]
    calls: Vec<Value>,
}

fn mistakes(group: &Group) -> Vec<String> {
    let home = Home::new();
    for args in &group.setup {
        home.ok(&args.iter().map(String::as_str).collect::<Vec<_>>());
    }
    let shell = group.commands.iter().map(|command| json!({ "tool": "shell", "args": { "command": command } }));
    let calls: Vec<Value> = shell.chain(group.calls.iter().cloned()).collect();
    let trials: Vec<_> =
        calls.iter().flat_map(|call| group.want.iter().map(move |(mode, want)| (call, mode, want))).collect();
    let line = |(call, mode, _): &(&Value, &String, _)| {
        json!({ "tool": call["tool"], "args": call["args"], "mode": mode }).to_string() + "\n"
    };
    let answers =
        stream(&home, trials.iter().map(line).collect::<String>().replace("/home/dev", home.home.to_str().unwrap()));
    assert_eq!(answers.len(), trials.len());
    let is_right = |want: &str, answer: &Value| {
        want.split('|').any(|verdict| answer["verdict"] == verdict)
            && group.step.as_ref().map_or(answer["step"] != "error", |step| answer["step"] == **step)
    };
    let wrong = trials.iter().zip(&answers).filter(|((.., want), answer)| !is_right(want, answer));
    wrong
        .map(|((call, mode, want), answer)| {
            format!("{}: {mode} wants {want} for {call}: {}", group.name, answer["reason"])
        })
        .collect()
}

#[test]
fn every_case_gets_its_verdict() {
    let files = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases").read_dir().unwrap();
    let texts = files.map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap());
    let groups: Vec<Group> = texts.flat_map(|text| toml::from_str::<Cases>(&text).unwrap().group).collect();
    assert!(!groups.is_empty());
    assert_eq!(groups.iter().flat_map(mistakes).collect::<Vec<_>>(), [""; 0]);
}
