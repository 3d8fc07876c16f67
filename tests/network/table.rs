//! What each kind of command reaches, and what opens or closes more.

use crate::common::BINARY;
use crate::lab::{Lab, Ran};

const GO_CLIENT: &str = r#"package main
import ("io"; "net/http"; "os")
func main() {
    reply, failure := http.Get(os.Args[1])
    if failure != nil { println(failure.Error()); os.Exit(1) }
    io.Copy(os.Stdout, reply.Body)
}"#;
const CLIENTS: [&str; 4] = [
    "curl -fsS",
    "python3 -c 'import sys, urllib.request as r; print(r.urlopen(sys.argv[1]).read())'",
    "node -e 'fetch(process.argv[1]).then(r => r.text()).then(console.log)'",
    "./get",
];

fn get(lab: &Lab, host: &str) -> Ran {
    lab.unread(&format!("curl -fsS http://{host}/hello"))
}

#[test]
#[ignore = "needs .ci/e2e/network.sh"]
fn python_node_go_and_curl_follow_the_table() {
    let lab = Lab::new();
    lab.home.write("get.go", GO_CLIENT);
    let cache = concat!(env!("CARGO_TARGET_TMPDIR"), "/go");
    Ran::of(lab.as_user().args(["go", "build", "get.go"]).env("CGO_ENABLED", "0").env("GOCACHE", cache)).succeeded();
    lab.rules("allow = ['domain:api.test']\ndeny = ['domain:*.cdn.test']");
    for client in CLIENTS {
        let get = |host: &str| lab.unread(&format!("{client} http://{host}/hello"));
        lab.home.write(".env", crate::lab::DOTENV);
        assert!(get("api.test").succeeded().contains("hello"), "{client}");
        lab.arrivals();
        get("other.test").was_refused("other.test");
        assert!(!lab.arrivals().contains("connection"), "{client}");

        lab.home.write(".env", "DEBUG=1\n");
        assert!(get("other.test").succeeded().contains("hello"), "{client}");
        lab.arrivals();
        assert!(get("a.cdn.test").said.contains("A deny rule kept this command from a.cdn.test"), "{client}");
        assert_eq!(lab.arrivals(), "", "{client}");
    }
}

#[test]
#[ignore = "needs .ci/e2e/network.sh"]
fn the_call_and_the_repository_name_hosts() {
    let lab = Lab::new();
    lab.exec("curl -fsS http://other.test/hello").succeeded();
    lab.recipe("curl -fsS $URL");
    lab.exec("make URL=http://other.test/hello").succeeded();
    lab.recipe("curl -fsS http://other.test/hello");
    lab.exec("curl -fsS http://api.test/hello && make").was_refused("other.test");

    get(&lab, "git.test").was_refused("git.test");
    lab.home.git(&["remote", "add", "origin", "git@git.test:shop/shop.git"]);
    get(&lab, "git.test").succeeded();
}

#[test]
#[ignore = "needs .ci/e2e/network.sh"]
fn a_program_that_the_gate_understands_keeps_its_service_beside_unread_code() {
    let lab = Lab::new();
    lab.home.write("url", "http://api.test/hello");
    lab.recipe("python3 -c 'import socket; socket.create_connection((\"other.test\", 80))'");
    let ran = lab.exec("curl -fsS \"http://$(cut -d/ -f3 url)/hello\" && make");
    assert!(ran.said.starts_with("hello"), "{}", ran.said);
    ran.was_refused("other.test");
}

#[test]
#[ignore = "needs .ci/e2e/network.sh"]
fn loose_modes_and_the_users_setting_open_all_but_denied_hosts() {
    let lab = Lab::new();
    for setting in ["mode = 'autopilot'", "mode = 'yolo'", "reach = 'open'"] {
        lab.rules(&format!("{setting}\ndeny = ['domain:api.test', 'domain:listed.test', 'domain:198.51.100.13']"));
        get(&lab, "db.test").succeeded();
        for host in ["api.test", "listed.test", "git.test"] {
            assert!(get(&lab, host).said.contains("A deny rule kept"), "{setting}: {host}");
        }
        assert_eq!(lab.arrivals().matches("connection").count(), 1);
    }
    assert!(!lab.askfirst(&["exec", "--no-prompt", "--local", "make"]).ok);
    assert_eq!(lab.arrivals(), "");
}

#[test]
#[ignore = "needs .ci/e2e/network.sh"]
fn a_projects_file_only_tightens() {
    let lab = Lab::new();
    lab.home.write(".askfirst.toml", "version = 1\nreach = 'open'\nallow = ['domain:api.test']\n");
    get(&lab, "api.test").was_refused("api.test");
    lab.rules("reach = 'open'");
    lab.home.write(".askfirst.toml", "version = 1\nreach = 'network'\n");
    get(&lab, "api.test").was_refused("api.test");
}

#[test]
#[ignore = "needs .ci/e2e/network.sh"]
fn one_note_and_one_line_of_the_log_name_every_host() {
    let lab = Lab::new();
    lab.rules("allow = ['domain:*.cdn.test']");
    let each =
        "for h in a.cdn.test api.test listed.test six.test api.test 198.51.100.13; do curl -s http://$h/hello; done";
    lab.unread(each).was_refused("api.test --host listed.test --host six.test --host 198.51.100.13");
    let entry: serde_json::Value = serde_json::from_str(&lab.home.ok(&["log", "--json", "--step", "network"])).unwrap();
    let refused = ["api.test", "listed.test", "six.test", "198.51.100.13"];
    assert_eq!(entry["hosts"], serde_json::json!({ "reached": ["a.cdn.test"], "refused": refused }));
    assert!(lab.home.ok(&["log"]).contains("reached: a.cdn.test"));
}

#[test]
#[ignore = "needs .ci/e2e/network.sh"]
fn the_users_proxy_is_used_and_asked_only_for_allowed_hosts() {
    let lab = Lab::new();
    lab.rules("allow = ['domain:api.test']");
    let through = |proxy: &str, recipe: &str| {
        lab.recipe(recipe);
        Ran::of(lab.as_user().args([BINARY, "exec", "make"]).env("ALL_PROXY", format!("{proxy}:3128")))
    };
    for (proxy, option) in
        [("http://proxy.test", ""), ("198.51.100.15", "-p"), ("socks5h://proxy.test", ""), ("socks5://proxy.test", "")]
    {
        assert_eq!(through(proxy, &format!("curl -fsS {option} http://api.test/hello")).succeeded(), "hello\n");
        assert!(lab.arrivals().contains("proxied"));
        through(proxy, &format!("curl -fsS {option} http://other.test/hello")).was_refused("other.test");
        assert!(!lab.arrivals().contains("proxied"));
    }
}

#[test]
#[ignore = "needs .ci/e2e/network.sh"]
fn rules_and_local_answer_for_a_host_that_is_asked_for() {
    let lab = Lab::new();
    lab.rules("allow = ['domain:*.cdn.test']\ndeny = ['domain:api.test']");
    let verdict = |options: &[&str], host: &str| {
        let command = format!("askfirst with --host {host} -- make");
        lab.home.check(&[options, &[&command]].concat())["verdict"].clone()
    };
    assert_eq!(["A.cdn.test:443", "db.test", "API.test."].map(|host| verdict(&[], host)), ["allow", "ask", "deny"]);
    assert_eq!(verdict(&["--local"], "a.cdn.test"), "deny");
}
