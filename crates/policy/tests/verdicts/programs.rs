//! What follows from programs' records, for every program alike.

use std::path::Path;

use askfirst_effects::{Act, Call, Effect, Fact, GitLoss, Registry, Subject, Variables};
use askfirst_policy::{Grant, Mode, Opening, Policy, Reach, Rule, Verdict, decide, grants_arbitrary_code};
use askfirst_programs::BUILT_IN;

use crate::examples::examples;
use crate::machine::{HOME, PROJECT, analysis, judge, kind, policy};

fn grant(command: &str, policy: &Policy<'_>) -> Grant {
    decide("shell", &analysis(&Call::shell(command, PROJECT), policy).unwrap(), policy).grant
}

fn gets(command: &str, path: &str, policy: &Policy<'_>) -> bool {
    grant(command, policy).logins.iter().flat_map(|login| &login.uses).any(|used| *used == Path::new(HOME).join(path))
}

#[test]
fn local_refuses_what_happens_at_a_service_and_nothing_else() {
    let local = Policy { reach: Reach::Local, ..policy(Mode::Yolo) };
    for command in [
        "kubectl delete namespace shop",
        "gh repo delete acme/shop --yes",
        "terraform destroy",
        "aws secretsmanager get-secret-value --secret-id db",
        "heroku pg:reset",
        "npm unpublish shop@1.0.0",
        "rsync -a --delete dist/ prod:/srv/",
        "psql -h db.example.com -c 'drop table orders'",
        "redis-cli -h cache.example.com flushall",
        "DATABASE_URL=postgres://db.example.com/shop prisma migrate reset",
        "DATABASE_URL=postgres://db.example.com/shop rails db:drop",
    ] {
        assert_eq!(judge(command, &local).verdict, Verdict::Deny, "{command}");
    }
    for command in [
        "sqlite3 dev.db 'drop table orders'",
        "psql -c 'drop table orders'",
        "prisma migrate reset",
        "docker volume prune",
        "kind delete cluster",
        "supabase db reset",
        "wrangler d1 execute shop --command 'drop table orders'",
        "gpg -d passwords.gpg",
    ] {
        assert_eq!(judge(command, &local).verdict, Verdict::Allow, "{command}");
    }
}

#[test]
fn a_moved_folder_is_what_it_is_in_its_usual_place() {
    for (variable, usual, command, wanted) in [
        ("CODEX_HOME", "~/.codex", "cat §/auth.json", "destructive"),
        ("CODEX_HOME", "~/.codex", "grep -r token §", "destructive"),
        ("CODEX_HOME", "~/.codex", "echo > §/config.toml", "every-time"),
        ("CODEX_HOME", "~/.codex", "mv § /tmp/x", "every-time"),
        ("CODEX_HOME", "~/.codex", "cat §/history.jsonl", "read"),
        ("CARGO_HOME", "~/.cargo", "cat §/credentials.toml", "destructive"),
        ("CLAUDE_CONFIG_DIR", "~/.claude", "cat §/.credentials.json", "destructive"),
        ("CLAUDE_CONFIG_DIR", "~/.claude", "echo > §/agents/a.md", "every-time"),
        ("CLAUDE_CONFIG_DIR", "~/.claude", "echo > §/plans/a.md", "write"),
        ("CLAUDE_CONFIG_DIR", "~/.claude", "claude -p go", "write"),
        ("GEMINI_CLI_HOME", "~", "cat §/.gemini/oauth_creds.json", "destructive"),
        ("XDG_CONFIG_HOME", "~/.config", "cat §/gh/hosts.yml", "destructive"),
        ("XDG_CONFIG_HOME", "~/.config", "echo > §/fish/config.fish", "escalated"),
        ("KUBECONFIG", "~/.kube/config", "cat §", "destructive"),
    ] {
        let variables = Variables::from_iter([(variable, "/srv/moved")]);
        let moved = Policy { variables: &variables, ..policy(Mode::Auto) };
        for (folder, policy) in [(usual, policy(Mode::Auto)), ("/srv/moved", moved), (&format!("${variable}"), moved)] {
            let command = command.replace('§', folder);
            assert_eq!(kind(&judge(&command, &policy)), wanted, "{command}");
        }
    }
}

#[test]
fn a_program_gets_its_own_login_and_no_other() {
    let auto = policy(Mode::Auto);
    for (command, path) in
        [("eksctl get cluster", ".aws"), ("flux get sources", ".kube/config"), ("heroku apps", ".netrc")]
    {
        assert!(gets(command, path, &auto), "{command}");
        assert!(!gets(command, ".ssh", &auto) && !gets(&format!("{command}; make"), path, &auto), "{command}");
    }
    assert!(gets("npm ci", ".npmrc", &auto) && !gets("npm test", ".npmrc", &auto));
    let variables = Variables::from_iter([("CARGO_HOME", "/srv/cargo")]);
    assert!(gets("cargo fetch", "/srv/cargo/credentials.toml", &Policy { variables: &variables, ..auto }));
}

/// The build sees to this where entries say so. Here it is checked where a function does.
#[test]
fn whatever_changes_a_service_names_its_login() {
    let mut silent = Vec::new();
    for (_, _, command) in examples() {
        for part in analysis(&Call::shell(&command, PROJECT), &policy(Mode::Auto)).unwrap().parts {
            let changes = |it: &Effect| {
                matches!(it, Effect::Act(act) if !act.is_out_of_bounds()) && it.is_remote() && it.needs_login()
            };
            let says = |name: &str| [Fact::Login, Fact::Tokens, Fact::Borrows].iter().any(|it| BUILT_IN.has(name, *it));
            // What code that is given to an interpreter does is not the interpreter's doing.
            let is_described = |name: &&str| BUILT_IN.has(name, Fact::Names) && !BUILT_IN.has(name, Fact::RunsCode);
            let program = part.program().filter(|_| part.effects.iter().any(changes)).filter(is_described);
            silent.extend(program.filter(|name| !says(name)).map(str::to_owned));
        }
    }
    silent.dedup();
    assert_eq!(silent, [""; 0]);
}

#[test]
fn a_record_borrows_only_from_one_that_has_something_to_lend() {
    for lender in BUILT_IN.every(Fact::Borrows) {
        assert!([Fact::Login, Fact::Sockets].iter().any(|fact| !BUILT_IN.fact(lender, *fact).is_empty()), "{lender}");
    }
}

/// An allow rule for a program covers what it launches, and the code that it is given.
#[test]
fn whatever_runs_any_code_is_known_to() {
    let is_flagged = |name: &str| grants_arbitrary_code(&Rule::Command(vec![name.into()]), &BUILT_IN);
    let runs_any_code = |name: &str| {
        let parts = |command: String| analysis(&Call::shell(&command, PROJECT), &policy(Mode::Auto)).unwrap().parts;
        let piped = parts(format!("cat notes.txt | {name} -")).into_iter().flat_map(|part| part.effects);
        let is_launched = |subject: &Subject| matches!(subject, Subject::Command(it) if it.launcher.is_some() && it.words[0].as_arg().is("frobnicate"));
        let launches = |words| parts(format!("{name} {words}")).iter().any(|part| is_launched(&part.subject));
        piped.into_iter().any(|effect| effect == Effect::Act(Act::RunUnseenCode))
            || ["frobnicate", "run frobnicate", "exec frobnicate"].into_iter().any(launches)
    };
    let missed: Vec<_> = BUILT_IN.every(Fact::Names).filter(|name| !is_flagged(name) && runs_any_code(name)).collect();
    assert_eq!(missed, [""; 0]);
    assert!(["julia", "elixir", "pwsh", "swift", "python3.12"].into_iter().all(is_flagged) && !is_flagged("cargo"));
}

#[test]
fn a_branch_that_is_moved_says_where_to() {
    for (command, moved) in [
        ("git reset --hard HEAD~2", Some((None, "HEAD~2"))),
        ("git branch -f feature main", Some((Some("refs/heads/feature"), "main"))),
        ("git checkout -B feature", Some((Some("refs/heads/feature"), "HEAD"))),
        ("git switch -C new main", None),
    ] {
        let losses = grant(command, &policy(Mode::Auto)).losses;
        let found = losses.iter().find_map(|effect| match effect {
            Effect::Discard { loss: GitLoss::Commits { branch, onto }, .. } => Some((branch.as_deref(), onto.as_str())),
            _ => None,
        });
        assert_eq!(found, moved, "{command}");
    }
}

#[test]
fn removing_a_work_tree_opens_it_and_no_other_folder() {
    let opens = |command: &str, folder: &str| {
        grant(command, &policy(Mode::Auto)).writable.contains(&Opening::Entry(Path::new(HOME).join(folder)))
    };
    assert!(opens("git worktree remove ../linked", "linked") && opens("git worktree remove -f ../linked", "linked"));
    assert!(!opens("git worktree remove ../Documents", "Documents"));
}
