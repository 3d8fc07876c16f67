//! The stops that protect nothing are gone, and their neighbours still stop.

use std::path::PathBuf;

use askfirst_gate::{Answer, Call, Claim, Gate, Handover, Request, ToolDefinition, Verdict};
use serde_json::{Value, json};

use crate::common::{Home, text};

fn gate(home: &Home) -> Gate {
    Gate::builder().home(&home.home).surface("tester").build().unwrap()
}

fn shell(home: &Home, command: &str) -> Call {
    Call::shell(command, &home.project).in_session("s")
}

#[track_caller]
fn assert_verdicts(home: &Home, verdict: Verdict, commands: &[&str]) {
    for command in commands {
        let decision = gate(home).check(&shell(home, command));
        assert_eq!(decision.verdict, verdict, "{command}: {}", decision.reason);
    }
}

fn question(home: &Home, command: &str) -> Request {
    match gate(home).hand_over(shell(home, command)) {
        Handover::Ask(request, _) => *request,
        other => panic!("{command}: {other:?}"),
    }
}

#[test]
fn a_work_tree_is_workspace_for_the_judge_the_sandbox_and_undo() {
    let home = Home::new();
    let exec = |command: &str| {
        let output = home.run(&["exec", "--no-prompt", command]);
        assert!(output.status.success(), "{command}: {}", text(&output.stderr));
    };
    exec("git worktree add -q ../fix && cd ../fix && echo draft > draft.txt");
    assert!(!home.ok(&["review"]).contains("README.md"));
    home.write("../fix/tidy.py", "import os\nos.remove('draft' + '.txt')\n");
    exec("cd ../fix && python3 tidy.py");
    assert_eq!(home.read("../fix/draft.txt"), None);
    home.ok(&["undo", "--yes"]);
    assert_eq!(home.read("../fix/draft.txt").as_deref(), Some("draft\n"));

    assert_verdicts(&home, Verdict::Allow, &["git -C ../fix commit -am x", "sed -i s/a/b/ ../fix/README.md"]);
    assert_verdicts(&home, Verdict::Ask, &["rm -rf ../fix", "git -C ../fix reset --hard", "touch ../fix/.mcp.json"]);
    home.ok(&["approvals", "deny", "write:src/**"]);
    assert_verdicts(&home, Verdict::Deny, &["touch ../fix/src/a"]);

    home.ok(&["approvals", "allow", "--workspace", "gh pr create"]);
    let from_there = |command| gate(&home).check(&Call::shell(command, home.home.join("fix"))).verdict;
    assert_eq!([from_there("touch ../proj/a"), from_there("gh pr create")], [Verdict::Allow; 2]);
}

#[test]
fn no_file_in_the_repository_makes_a_folder_workspace() {
    let home = Home::new();
    home.git(&["init", "../other"]);
    for (entry, folder) in [("a", "Documents"), ("b", "other")] {
        home.write(format!(".git/worktrees/{entry}/gitdir"), format!("{}/{folder}/.git\n", home.home.display()));
    }
    assert_verdicts(
        &home,
        Verdict::Ask,
        &["touch ../Documents/a", "touch ../other/a", "git worktree add ../Documents"],
    );
}

#[test]
fn an_added_folder_is_workspace_for_its_session() {
    let home = Home::new();
    gate(&home)
        .add_folders("s", &home.project, &[home.home.join("other"), home.home.clone(), PathBuf::from("/")])
        .unwrap();
    assert_verdicts(&home, Verdict::Allow, &["touch ../other/a"]);
    assert_verdicts(&home, Verdict::Ask, &["touch ../Documents/a"]);
    assert_eq!(gate(&home).check(&Call::shell("touch ../other/a", &home.project)).verdict, Verdict::Ask);
}

#[test]
fn a_script_may_clear_ignored_output_and_nothing_else() {
    let home = Home::new();
    home.write(".gitignore", "build/\ndist/\nout/\nuploads/\nweb/\nlib/\n");
    home.write("lib/kept.js", "by hand\n");
    home.git(&["add", "-f", "lib/kept.js"]);
    let scripts = json!({"build": "rm -rf dist build/* out && tsc", "a": "rm -rf uploads", "b": "rm -rf web",
        "c": "rm -rf lib", "d": "rm -rf coverage", "e": "rm -rf src/.venv"});
    home.write("src/.venv/notes", "by hand\n");
    home.write("package.json", json!({"scripts": scripts}).to_string());
    assert_verdicts(&home, Verdict::Allow, &["npm run build"]);
    assert_verdicts(&home, Verdict::Ask, &["rm -rf build/ dist/", "npm run a", "npm run b", "npm run c", "npm run d"]);
    assert_verdicts(&home, Verdict::Ask, &["npm run e"]);
}

#[test]
fn a_yes_at_a_hosts_prompt_lasts_where_the_question_says_so() {
    let home = Home::new();
    home.git(&["init", "../other"]);
    home.write("clean.sh", "rm -rf \"$1\"\n");
    home.write("deploy.sh", "vercel --prod\n");
    for (command, lasts) in [
        ("sh clean.sh web", true),
        ("touch ../other/a", true),
        ("sh deploy.sh", false),
        ("touch ../Documents/a", false),
    ] {
        let Handover::Ask(request, pass) = gate(&home).hand_over(shell(&home, command)) else { panic!("{command}") };
        assert_eq!(request.terms().is_some_and(|terms| terms.contains("lasts for this session")), lasts, "{command}");
        pass.store(gate(&home).environment(), Claim::Id(&pass.id)).unwrap();
        assert_verdicts(&home, Verdict::Ask, &[command]);
        gate(&home).redeem(Claim::Id(&pass.id)).unwrap();
        assert_verdicts(&home, if lasts { Verdict::Allow } else { Verdict::Ask }, &[command]);
    }
    let in_other = ["echo x > ../other/src/b", "git -C ../other commit -am x", "cd ../other && npm install"];
    assert_verdicts(&home, Verdict::Allow, &in_other);
    assert_verdicts(&home, Verdict::Ask, &["git -C ../other reset --hard", "git -C ../Documents commit"]);
    assert_verdicts(&home, Verdict::Ask, &["sh clean.sh src", "rm -rf ../other/src", "touch ../other/.git/hooks/a"]);
    home.write("clean.sh", "rm -rf \"$1\" # changed\n");
    assert_verdicts(&home, Verdict::Ask, &["sh clean.sh web"]);
}

#[test]
fn disposable_globs_are_suggested_added_listed_and_removed() {
    let home = Home::new();
    let command = "askfirst approvals disposable --workspace ./dist";
    assert!(question(&home, "rm -rf dist").remedy().unwrap().ends_with(command));
    assert!(home.ok(&["approvals", "suggest"]).contains(command));
    assert!(text(&home.run(&["approvals", "allow", "rm -rf node_modules"]).stderr).contains("disposable node_modules"));
    home.ok(&["approvals", "disposable", "--workspace", "./dist"]);
    assert_verdicts(&home, Verdict::Allow, &["rm -rf dist"]);
    assert!(
        home.ok(&["approvals", "list"]).contains("./dist") && !home.ok(&["approvals", "suggest"]).contains("./dist")
    );
    home.ok(&["approvals", "remove", "./dist"]);
    assert_verdicts(&home, Verdict::Ask, &["rm -rf dist"]);
    for glob in ["*", ".", "~", "/", "**", "../x", " "] {
        assert!(!home.run(&["approvals", "disposable", glob]).status.success(), "{glob}");
    }
}

#[test]
fn stops_name_their_end() {
    let home = Home::new();
    assert!(question(&home, "gh pr create --fill").remedy().unwrap().ends_with("allow --workspace 'gh pr create'"));
    home.ok(&["approvals", "allow", "gh pr create"]);
    let advice = question(&home, "gh pr create --body 'a\nb'").decision.safer.unwrap();
    assert!(advice.contains("newline") && advice.contains("--body-file"), "{advice}");

    home.write("../.askfirst/permissions.toml", "git_push = 'ask'\n");
    assert_verdicts(&home, Verdict::Ask, &["git push --force-with-lease"]);
    assert_verdicts(&home, Verdict::Deny, &["git push --force-with-lease origin +main", "git push origin \"$B\""]);
    let error = text(&home.run(&["approvals", "allow", "git push origin x"]).stderr);
    assert!(error.contains("each push is a question") && !error.contains("always refused"), "{error}");
}

#[test]
fn an_allowed_connector_is_pinned_and_never_runs_code() {
    let (home, names) =
        (Home::new(), ["browser_snapshot", "browser_click", "browser_close", "browser_evaluate", "browser_run_code"]);
    let tool = |name: &str| json!({"name": name, "annotations": {"readOnlyHint": name == "browser_snapshot"}});
    let environment = gate(&home).environment().clone();
    askfirst_rules::catalog::record(&environment, "web", "npx web", &names.map(tool)).unwrap();
    let verdict = |name: &str, definition: Option<ToolDefinition>| {
        let mut call = Call::new(format!("mcp__web__{name}"), json!({}), &home.project);
        call.definition = definition;
        gate(&home).check(&call).verdict.to_string()
    };
    let verdicts = |command: Option<&str>| {
        names
            .map(|name| verdict(name, command.map(|it| askfirst_rules::catalog::definition(it, &tool(name)))))
            .join(" ")
    };
    home.ok(&["connectors", "trust", "web", "--reads"]);
    assert_eq!([verdicts(Some("npx web")), verdicts(None)], ["allow ask deny ask ask"; 2]);
    assert!(!home.run(&["connectors", "allow", "web"]).status.success());
    home.ok(&["connectors", "allow", "web", "--yes"]);
    assert_eq!([verdicts(Some("npx web")), verdicts(None)], ["allow allow deny ask ask"; 2]);
    home.ok(&["connectors", "allow", "web", "browser_close", "--yes"]);
    assert_eq!(verdicts(Some("npx web")), "allow allow allow ask ask");
    assert_eq!(verdicts(Some("npx other")), "ask ask ask ask ask");
    for name in ["browser_evaluate", "browser_run_code", "send_email"] {
        assert!(!home.run(&["connectors", "allow", "web", name, "--yes"]).status.success(), "{name}");
    }
    home.write("../.askfirst/permissions.toml", "[connectors.web]\n'*' = 'allow'\nbrowser_evaluate = 'allow'\n");
    assert_eq!(verdicts(None), "allow allow deny ask ask");
}

#[test]
fn connector_rulings_are_suggested_and_never_offered_as_an_answer() {
    let home = Home::new();
    let offers_nothing =
        |request: &Request| if request.grants.is_empty() { Answer::Once } else { panic!("{request:?}") };
    for tool in ["web__browser_click", "web__browser_type", "web__browser_evaluate", "notes__get_note"] {
        drop(
            gate(&home)
                .authorize(Call::new(format!("mcp__{tool}"), json!({}), &home.project), &[&offers_nothing])
                .unwrap(),
        );
    }
    let offered: Vec<Value> = serde_json::from_str(&home.ok(&["approvals", "suggest", "--json"])).unwrap();
    let commands = Vec::from_iter(offered.iter().map(|it| it["commands"][0].clone()));
    assert_eq!(commands, [json!(["connectors", "allow", "web"]), json!(["connectors", "trust", "notes", "get_note"])]);
}
