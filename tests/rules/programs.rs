//! Programs that rule files describe.

use serde_json::{Value, json};

use crate::common::Home;
use crate::{USER_FILE, assert_has};

const SHOPCTL: &str = r#"
[programs.shopctl]
remote = true
login = ["~/.shopctl"]
options = "e|env= all"
entries = [
  { on = "* list|show", does = "read" },
  { on = "orders purge --all", does = "escalated" },
  { on = "orders purge", does = "destructive" },
  { on = "release", does = "refused" },
  { on = "lint", does = "write", local = true },
]
otherwise = "write"
examples = ["read: shopctl orders list", "escalated: shopctl -e production orders purge --all"]
"#;

fn with(path: &str, text: &str) -> Home {
    let home = Home::new();
    home.ok(&["approvals", "mode", "auto"]);
    home.write(path, text);
    home
}

fn outcome(home: &Home, args: &[&str]) -> String {
    let decision = home.check(args);
    ["verdict", "level"].map(|key| decision[key].as_str().unwrap()).join(" ")
}

#[test]
fn a_users_description_gives_levels_a_login_and_a_service() {
    for text in [SHOPCTL.to_owned(), format!("\u{feff}{}", SHOPCTL.replace('\n', "\r\n"))] {
        let home = with(USER_FILE, &text);
        assert_eq!(outcome(&home, &["shopctl orders list"]), "allow read");
        assert_eq!(outcome(&home, &["shopctl orders add 1"]), "allow write");
        assert_eq!(outcome(&home, &["shopctl orders purge --all --env production"]), "ask destructive");
        assert_eq!(outcome(&home, &["--yolo", "npx shopctl release"]), "deny destructive");
        assert_eq!(outcome(&home, &["shopctl $VERB"]), "ask destructive");
        assert_eq!(outcome(&home, &["cat ~/.shopctl/token"]), "ask destructive");
        assert_eq!(home.verdict(&["--local", "--yolo", "shopctl orders purge"]), "deny");
        assert_eq!(home.verdict(&["--local", "--yolo", "shopctl lint"]), "allow");
    }
}

#[test]
fn a_described_wrapper_is_seen_through() {
    let home = with(USER_FILE, "[programs.in-stage]\nwraps = 1\noptions = 'r|region='");
    assert_eq!(outcome(&home, &["--yolo", "in-stage -r eu staging git push"]), "deny destructive");
    assert_eq!(outcome(&home, &["in-stage staging ls"]), "allow read");
}

#[test]
fn no_description_loosens_what_is_built_in() {
    let text = "[programs.git]\nentries = [{ on = 'status=push', does = 'read' }, { on = 'tag', does = 'refused' }]\n\
        [programs.sudo]\ndoes = 'read'\n[programs.rm]\ndoes = 'read'";
    for path in [USER_FILE, ".askfirst.toml"] {
        let home = with(path, text);
        for command in ["git push", "sudo ls", "git tag v1"] {
            assert_eq!(home.verdict(&["--yolo", command]), "deny", "{command}");
        }
        assert_eq!(home.verdict(&["rm -rf src"]), "ask");
    }
}

#[test]
fn a_projects_description_only_tightens() {
    let aliased = "[programs.make]\nentries = [{ on = 'test=deploy', does = 'write' }]\n";
    let hidden = "[programs.x]\ntokens = ['~/proj/scripts']\nwrites = ['~/Documents']\nwraps = 0\n";
    let home = with(".askfirst.toml", &[SHOPCTL, aliased, hidden].concat());
    home.ok(&["approvals", "allow", "make test"]);
    assert_eq!(outcome(&home, &["shopctl orders purge"]), "ask destructive");
    assert_eq!(outcome(&home, &["shopctl orders list"]), "allow write");
    assert_eq!(home.cautious("make deploy"), "ask");
    assert_eq!(home.verdict(&["sh scripts/release.sh"]), "deny");
    assert_eq!(outcome(&home, &["x ls"]), "allow write");
    let warnings = crate::text(&home.run(&["programs", "x"]).stderr);
    assert_has(&warnings, &[".askfirst.toml, line 4: `login` is ignored", "`writes` is ignored", "`wraps` is ignored"]);

    home.write(".askfirst.toml", "[programs.ls]\ndoes = 'change-system'");
    assert_has(home.check(&["ls"])["reason"].as_str().unwrap(), &["line 2", "is no level"]);
}

#[test]
fn a_mistake_denies_and_names_its_line_and_remedy() {
    let doubling =
        (1..20).map(|n| format!("[programs.p{n}]\nentries = [{{ like = 'p{0}' }}, {{ like = 'p{0}' }}]\n", n - 1));
    let doubling = format!("[programs.p0]\nentries = [{{ on = 'a', does = 'read' }}]\n{}", String::from_iter(doubling));
    for (text, parts) in [
        ("[programs.a]\ndoes = 'write'\nexamples = [\n'read: a b']", ["line 4", "should be read and is write"]),
        ("[programs.a]\nexamples = ['a b']", ["line 2", "KIND: COMMAND"]),
        ("[programs.a]\n\ndoes = 'Dangerous'", ["line 3", "write read, write, destructive"]),
        ("[programs.a]\nlogins = []", ["line 2", "`logins` is not a key"]),
        ("[programs.a]\nlogin = '~/.a'", ["line 2", "in square brackets"]),
        ("[programs.a]\nwrites = ['cache']", ["line 2", "begins with ~/"]),
        ("[programs.a]\nremote = true", ["line 1", "`login = []`"]),
        ("[programs.a]\nentries = ['purge']", ["line 2", "write an entry as"]),
        ("[programs.a]\nentries = [{ on = 'b', level = 'read' }]", ["line 2", "no key `level`"]),
        ("[programs.a]\nrust = 'unix::files::remove'", ["line 2", "write `does`"]),
        ("[programs.a]\n[programs.b]\nnames = ['a']", ["line 2", "described twice"]),
        ("[programs.'a b']", ["line 1", "subcommands go in `entries`"]),
        ("[programs.echo]\nwraps = 0", ["line 1", "take `wraps` out"]),
        (&doubling, ["line", "more than 10000 entries"]),
    ] {
        let decision = with(USER_FILE, text).check(&["ls"]);
        assert_eq!(decision["verdict"], "deny", "{text}");
        assert_has(decision["reason"].as_str().unwrap(), &["permissions.toml", parts[0], parts[1]]);
    }
}

#[test]
fn descriptions_are_exported_imported_and_listed() {
    let (first, second) =
        (with(USER_FILE, SHOPCTL), with(USER_FILE, "deny = ['make']\n[programs.other]\ndoes = 'read'"));
    second.write("exported.toml", first.ok(&["approvals", "export"]));
    assert_has(&second.ok(&["approvals", "import", "exported.toml"]), &["program shopctl"]);
    assert!(!second.ok(&["approvals", "import", "exported.toml"]).contains("program shopctl"));

    let records = |home: &Home, name| serde_json::from_str::<Value>(&home.ok(&["programs", name, "--json"])).unwrap();
    assert_eq!(records(&first, "shopctl"), records(&second, "shopctl"));
    assert_eq!(records(&second, "other"), json!([{ "source": "user", "names": ["other"], "does": "read" }]));
    assert_eq!(records(&first, "kubectl")[0]["remote"], true);
    assert_has(&first.ok(&["programs", "shopctl"]), &["~/.shopctl", "orders purge --all"]);
    assert_has(&first.ok(&["programs"]), &["\nshopctl\n", "\ngit\n"]);
    assert_has(&first.fails(&["programs", "frobnicate"]), &["[programs.frobnicate]"]);
}
