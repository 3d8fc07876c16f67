use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::common::{Home, text};
use crate::{USER_FILE, assert_has};

#[derive(Deserialize)]
struct Group {
    name: String,
    setup: Vec<Vec<String>>,
    want: BTreeMap<String, String>,
    #[serde(default)]
    commands: Vec<String>,
    #[serde(default)]
    calls: Vec<Value>,
}

fn groups() -> Vec<Group> {
    toml::from_str::<BTreeMap<String, Vec<Group>>>(include_str!("cases.toml")).unwrap().remove("group").unwrap()
}

#[test]
fn every_case_gets_its_verdict() {
    let mut wrong = Vec::new();
    for group in groups() {
        let home = Home::new();
        for words in &group.setup {
            home.ok(&words.iter().map(String::as_str).collect::<Vec<_>>());
        }
        let commands = group.commands.iter().map(|command| json!({ "tool": "shell", "args": { "command": command } }));
        for call in commands.chain(group.calls) {
            for (mode, want) in &group.want {
                let output = home.feed(&["check", "--stream", "--mode", mode], call.to_string());
                let got: Value = serde_json::from_slice(&output.stdout).unwrap();
                if got["verdict"] != *want || got["step"] == "error" {
                    wrong.push(format!("{}: {call} in {mode}: {} {}", group.name, got["verdict"], got["reason"]));
                }
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn neither_order_nor_layer_changes_a_verdict() {
    let pool = [
        "git",
        "git commit",
        "git rebase",
        "cargo",
        "cargo test",
        "npm",
        "npm install",
        "cat",
        "cp",
        "gh pr comment",
        "read:.env",
        "write:src/**",
        "write:~/other/**",
        "write:*.txt",
        "domain:*.example.org",
        "tool:fetch",
    ];
    let (home, mut random) = (Home::new(), fastrand::Rng::with_seed(3));
    let gate = home.gate();
    let calls: Vec<_> = groups().iter().flat_map(|group| &group.commands).map(|command| home.shell(command)).collect();
    let mut outcomes = std::collections::HashSet::new();
    for _ in 0..20 {
        let mut lists = ["allow", "allow", "ask", "deny"].map(|list| (list, random.choose_multiple(pool, 3)));
        let mut arrange = || {
            random.shuffle(&mut lists);
            let mut files: [BTreeMap<_, Vec<_>>; 2] = Default::default();
            for (list, rules) in &mut lists {
                random.shuffle(rules);
                files[usize::from(*list != "allow" && random.bool())].entry(*list).or_default().extend(rules.clone());
            }
            for (path, file) in [USER_FILE, ".askfirst.toml"].iter().zip(files) {
                let mut lines: Vec<_> = file.iter().map(|(list, rules)| format!("{list} = {rules:?}\n")).collect();
                random.shuffle(&mut lines);
                home.write(path, lines.concat());
            }
            calls.iter().map(|call| gate.check(call)).map(|it| (it.verdict, it.level, it.step)).collect::<Vec<_>>()
        };
        let first = arrange();
        assert_eq!(first, arrange());
        outcomes.insert(first);
    }
    assert!(outcomes.len() > 10, "the rules hardly mattered");
}

#[test]
fn an_allow_rule_that_could_never_take_effect_is_refused_with_the_reason() {
    let home = Home::empty();
    for (rule, reason) in [
        ("git push", "always refused"),
        ("git push origin main", "always refused"),
        ("sudo", "always refused"),
        ("npm publish", "always refused"),
        ("git reset --hard", "no rule answers"),
        ("rm -rf", "no rule answers"),
        ("write:~/.bashrc", "no rule answers"),
        ("write:.askfirst.toml", "no rule answers"),
        ("tool:email_send", "every time"),
        ("email_send", "every time"),
        ("tool:mcp__github__get_issue", "MCP tool"),
        ("mcp__github__get_issue", "MCP tool"),
        ("tool:shell", "never whole"),
        ("shell", "never whole"),
        ("tool:write", "never whole"),
        ("tool:*", "wildcard"),
        ("PATH=. cargo test", "does not cover"),
        ("script:build.sh@00", "prompt"),
        ("ls | wc", "no pipe"),
    ] {
        assert_has(&home.fails(&["approvals", "allow", rule]), &[reason]);
    }
    assert_eq!(home.read(USER_FILE), None);
}

#[test]
fn useful_rules_are_accepted_and_arbitrary_code_draws_a_warning() {
    let home = Home::empty();
    let warning = |rule| {
        let output = home.run(&["approvals", "allow", rule]);
        assert!(output.status.success(), "{rule}: {}", text(&output.stderr));
        text(&output.stderr)
    };
    for rule in [
        "git",
        "git status",
        "git checkout",
        "rm",
        "cp",
        "./build.sh",
        "write:**",
        "write:/",
        "ssh host",
        "write:docs/",
        "read:.env",
        "tool:deploy",
    ] {
        assert_eq!(warning(rule), "");
    }
    for rule in ["python", "bash", "bash -c", "node -e", "pnpm", "xargs"] {
        assert_has(&warning(rule), &["any code"]);
    }
    home.ok(&["approvals", "deny", "make"]);
    assert_has(&warning("make test"), &["deny rule `make` is checked first"]);
}

#[test]
fn tightening_is_always_accepted() {
    let home = Home::empty();
    for rule in ["git push", "tool:shell", "email_send", "tool:mcp__github", "CI=1 make"] {
        home.ok(&["approvals", "ask", rule]);
        home.ok(&["approvals", "deny", rule]);
    }
    assert_eq!(home.verdict(&["--tool", "email_send"]), "deny");
    assert!(home.listed().contains(&"deny user make".to_owned()));
}

#[test]
fn no_secret_is_stored_in_a_rule() {
    let home = Home::empty();
    let message = home.fails(&["approvals", "allow", "deploy --password hunter2"]);
    assert!(message.contains("secret") && !message.contains("hunter2"), "{message}");
    home.ok(&["approvals", "deny", "deploy --password hunter2"]);
    assert_eq!(home.listed(), ["deny user deploy --password"]);
    assert_eq!(home.verdict(&["deploy --password hunter2"]), "deny");
}
