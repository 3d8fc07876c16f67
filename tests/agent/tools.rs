//! Each built-in tool.

use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::json;

use crate::model::{Model, Reply, call, shell, write};
use crate::{Ran, agent, play, repository};

#[test]
fn shell_is_bounded_in_time_and_output() {
    let home = repository();
    let forever = "(sleep 600 & echo $! > child; wait) & until [ -s child ]; do sleep 0.1; done; wait";
    let ran = play(&home, &[], [call("shell", json!({ "command": forever, "timeout": 5 })), shell("seq 1000000")]);
    ran.told(0, "time limit of 5 s").told(1, "1\n2\n3\n").told(1, "\n1000000");
    assert!(ran.results[1].len() < 40_000);
    crate::runs::has_ended(&home, "child");
}

#[test]
fn read_pages_and_names_what_it_cannot_read() {
    let home = repository();
    home.write("long", (1..=20_000).map(|it| format!("{it}\n")).collect::<String>());
    home.write("wide", "x".repeat(100_000));
    home.write("binary", b"\0\x01");
    assert!(home.command("mkfifo").arg("pipe").status().unwrap().success());
    let read = |path| call("read", json!({ "path": path }));
    let window = |offset| call("read", json!({ "path": "long", "offset": offset, "limit": 2 }));
    let script = [window(3), window(19_999), window(30_000)].into_iter();
    let ran = play(&home, &[], script.chain(["long", "wide", "binary", "pipe", "src", "gone", ".env"].map(read)));
    assert_eq!(ran.results[..2], ["3\n4\n[There is more: read on with offset 5.]", "19999\n20000\n"]);
    ran.told(2, "only 20000 lines").told(3, "\n6775\n[There is more: read on with offset 6776.]").told(4, "cut short");
    ran.told(5, "not UTF-8 text").told(6, "not a regular file").told(7, "a folder").told(8, "No such file");
    ran.told(9, "refused");
}

#[test]
fn write_and_edit_keep_modes_links_and_line_ends() {
    let home = repository();
    home.write("run.sh", "old");
    home.write("dos.txt", "\u{feff}a\r\nb\r\na\r\n");
    symlink("run.sh", home.project.join("link")).unwrap();
    let edit = |old, new, all| call("edit", json!({ "path": "dos.txt", "old": old, "new": new, "all": all }));
    let script = [
        write("link", "new"),
        write("deep/er/file", "made"),
        edit("a", "c", false),
        edit("z", "c", false),
        edit("a\nb", "a\nx\nb", false),
        edit("a", "c", true),
        write("papers/tax.txt", "outside"),
    ];
    play(&home, &[], script).told(2, "occurs 2 times").told(3, "is not in it").told(6, "refused");
    assert_eq!(home.read("run.sh").unwrap(), "new");
    assert_eq!(home.project.join("run.sh").metadata().unwrap().permissions().mode() & 0o777, 0o755);
    assert!(home.project.join("link").is_symlink());
    assert_eq!(home.read("deep/er/file").unwrap(), "made");
    assert_eq!(home.read("dos.txt").unwrap(), "\u{feff}c\r\nx\r\nb\r\nc\r\n");
    assert_eq!(home.read("papers/tax.txt").unwrap(), "placeholder\n");
}

#[test]
fn a_write_that_fails_part_way_leaves_the_old_file() {
    let home = repository();
    let model = Model::following([write("README.md", &"x".repeat(1 << 20))]);
    let mut limited = home.command("bash");
    let command = agent(&home, &model, &["--context", "2000000", "a task"]);
    limited.args(["-c", r#"trap "" XFSZ; ulimit -f 512; exec "$@""#, "-", crate::BINARY]).args(command.get_args());
    Ran::of(&mut limited, &model).exits(0).told(0, "File too large");
    assert_eq!(home.read("README.md").unwrap(), "committed\n");
    assert!(!home.git(&["status", "--porcelain"]).contains(".askfirst-"));
}

#[test]
fn searches_show_nothing_ignored_secret_or_denied_in_any_mode() {
    for flags in [&[][..], &["--yolo"]] {
        let home = repository();
        for name in ["src/a.txt", ".github/b.txt", "build/c.txt", "private/d.txt", "web/.env.local", "web/id_rsa"] {
            home.write(name, "one\nneedle\n");
        }
        symlink("../web/.env.local", home.project.join("src/link.txt")).unwrap();
        home.ok(&["approvals", "deny", "read:private/*.txt"]);
        let glob = |pattern: &str| call("glob", json!({ "pattern": pattern }));
        let script = [
            call("grep", json!({ "pattern": "ne+dle" })),
            call("grep", json!({ "pattern": "needle", "path": "web" })),
            call("grep", json!({ "pattern": "committed", "path": "src", "glob": "lib.*" })),
            call("grep", json!({ "pattern": "needle", "path": "src/a.txt" })),
            glob("web/*"),
            glob("./src/**/*.{rs,txt}"),
            glob(&format!("{}/*.md", home.project.display())),
            glob("*.o"),
            call("grep", json!({ "pattern": "(" })),
        ];
        let ran = play(&home, flags, script);
        let expected = [
            ".github/b.txt:2:needle\nsrc/a.txt:2:needle\n",
            "No match.",
            "src/lib.rs:1:committed\n",
            "src/a.txt:2:needle\n",
            "web/index.js\n",
            "src/a.txt\nsrc/lib.rs\nsrc/main.rs\n",
            "README.md\n",
            "No match.",
        ];
        assert_eq!(ran.told(8, "unclosed group").results[..8], expected, "{flags:?}");
    }
}

#[test]
fn fetch_has_each_redirect_judged() {
    let home = repository();
    home.ok(&["approvals", "deny", "domain:localhost"]);
    let to = |location: &str| Reply::Http(302, format!("location: {location}\r\n"), String::new());
    let page = Reply::Http(200, "content-type: text/html\r\n".into(), "<script>x</script><p>Words</p>".into());
    let denied = Model::following([]);
    let site = Model::following([
        to("/moved"),
        page,
        to(&denied.url("/").replace("127.0.0.1", "localhost")),
        to("file:///none"),
    ]);
    let fetch = call("fetch", json!({ "url": site.url("/") }));
    let ran = play(&home, &[], [fetch.clone(), fetch.clone(), fetch]);
    assert_eq!(ran.told(1, "refused").told(2, "no web address").shows("/moved").results[0], "Words");
    assert!(denied.heads().is_empty());
}

#[test]
fn agents_md_is_read_from_the_top_down_unless_it_is_a_secret() {
    let (home, model) = (repository(), Model::following([]));
    home.write("AGENTS.md", "\u{feff}Use tabs.");
    home.write("web/app/AGENTS.md", "Use spaces here.");
    home.write(".env", "TOKEN=made-up");
    symlink("../.env", home.project.join("web/AGENTS.md")).unwrap();
    let ran = Ran::of(agent(&home, &model, &["--yolo", "a task"]).current_dir(home.project.join("web/app")), &model);
    let system =
        ran.shows("web/AGENTS.md cannot or may not be read").requests[0]["messages"][0]["content"].as_str().unwrap();
    assert!(
        system.contains(":\nUse tabs.") && system.ends_with("Use spaces here.") && !system.contains("TOKEN"),
        "{system}"
    );
}
