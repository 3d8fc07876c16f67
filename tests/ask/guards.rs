//! Who can answer at the desk, and who cannot.

use std::io::Write;
use std::os::unix::fs::PermissionsExt;

use askfirst_gate::Answer;
use serde_json::{Value, json};

use crate::common::{BINARY, Home};
use crate::desk::ask;
use crate::eventually;
use crate::page::Page;

#[test]
fn a_yes_needs_the_secret_the_host_and_the_origin() {
    let home = Home::empty();
    let page = Page::open(&home);
    let asker = ask(&home, "mkdir made");
    let card = &page.cards(1)[0];
    let port = page.host.split_once(':').unwrap().1;
    let (rebound, link) = (format!("rebound.example:{port}"), format!("Bearer {}", page.link));
    let attempts: [(&[(&str, &str)], u16); 10] = [
        (&[("Authorization", "")], 401),
        (&[("Authorization", "Bearer ")], 401),
        (&[("Authorization", &link)], 401),
        (&[("Origin", "")], 403),
        (&[("Origin", "null")], 403),
        (&[("Origin", "http://site.example")], 403),
        (&[("Origin", "http://127.0.0.1:1")], 403),
        (&[("Host", "")], 403),
        (&[("Host", "127.0.0.1:1"), ("Origin", "http://127.0.0.1:1")], 403),
        (&[("Host", &rebound), ("Origin", &format!("http://{rebound}"))], 403),
    ];
    for (changes, status) in attempts {
        let response = page.send(
            "POST /api/answer",
            changes,
            &json!({"id": card["id"], "drawn": card["drawn"], "answer": "once"}),
        );
        assert_eq!(response.status, status, "{changes:?}");
    }
    assert_eq!(page.answer(card, json!({"no": ""})), 200);
    assert_eq!(asker.join().unwrap(), Answer::No(String::new()));
}

#[test]
fn nothing_of_the_users_is_read_or_changed_without_the_secret() {
    let home = Home::empty();
    let page = Page::open(&home);
    let reads = "waiting status workspaces review diff undo log rules connectors outbox";
    let changes =
        "answer mode keep-port undo rules/add rules/remove connectors away outbox/run outbox/approve outbox/discard";
    let reads = reads.split(' ').map(|route| format!("GET /api/{route}"));
    let changes = changes.split(' ').map(|route| format!("POST /api/{route}"));
    for request in reads.chain(changes) {
        assert_eq!(page.send(&request, &[("Authorization", "")], &json!("yolo")).status, 401, "{request}");
    }
}

#[test]
fn the_page_forbids_inline_script_framing_and_cookies() {
    let home = Home::empty();
    let page = Page::open(&home);
    let index = page.send("GET /", &[("Authorization", ""), ("Origin", "")], &Value::Null);
    assert_eq!(index.status, 200);
    for demand in ["default-src 'none'", "script-src 'self';", "frame-ancestors 'none'", "no-store"] {
        assert!(index.head.contains(demand), "{demand}");
    }
    assert!(!index.head.contains("unsafe-") && !index.head.contains("set-cookie"));
    assert_eq!(page.send("GET /", &[("Host", "rebound.example"), ("Origin", "")], &Value::Null).status, 403);
}

#[test]
fn a_links_second_use_signs_out_the_first_and_enter_gives_a_new_one() {
    let home = Home::empty();
    let mut page = Page::open(&home);
    let status = |page: &Page| page.send("GET /api/status", &[], &Value::Null).status;
    assert_eq!(status(&page), 200);
    assert_eq!(page.exchange(&page.link).status, 403);
    assert_eq!(status(&page), 401);
    page.desk.stdin.as_mut().unwrap().write_all(b"\n").unwrap();
    page.sign_in();
    assert_eq!(status(&page), 200);
}

#[test]
fn no_file_holds_a_link_or_a_secret_and_the_socket_is_the_owners() {
    let home = Home::empty();
    let page = Page::open(&home);
    let asker = ask(&home, "mkdir made");
    page.answer(&page.cards(1)[0], json!("once"));
    asker.join().unwrap();
    let mut pending = vec![home.home.join(".askfirst")];
    while let Some(path) = pending.pop() {
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o077, 0, "{path:?}");
        pending.extend(std::fs::read_dir(&path).into_iter().flatten().map(|entry| entry.unwrap().path()));
        let text = std::fs::read_to_string(&path).unwrap_or_default();
        assert!(!text.contains(&page.secret) && !text.contains(&page.link), "{path:?}");
    }
}

#[test]
fn the_browser_is_given_a_link_and_never_the_secret() {
    let home = Home::empty();
    home.write("opener.sh", "#!/bin/sh\necho \"$@\" > opening && mv opening opened\n");
    for name in ["open", "xdg-open"] {
        std::os::unix::fs::symlink("opener.sh", home.project.join(name)).unwrap();
    }
    let path = format!("{}:{}", home.project.display(), std::env::var("PATH").unwrap());
    let mut page = Page::start(home.command(BINARY).env("PATH", path).arg("desk"));
    page.sign_in_with(eventually(|| home.read("opened").ok_or("no browser was opened".into())).trim());
    assert_ne!(page.secret, page.link);
    assert_eq!(page.send("GET /api/status", &[], &Value::Null).status, 200);
}

#[test]
fn the_kept_password_is_given_back_only_to_the_desks_own_page_and_does_nothing_else() {
    use base64::Engine;
    let home = Home::empty();
    let page = Page::open(&home);
    let basic =
        |password: &str| format!("Basic {}", base64::prelude::BASE64_STANDARD.encode(format!("desk:{password}")));
    let (kept, wrong) = (basic(&page.secret), basic(&page.link));
    let recall = |changes: &[(&str, &str)]| page.send("POST /key/exchange", changes, &json!(""));
    assert_eq!(recall(&[("Authorization", &kept)]).body, json!(page.secret).to_string());
    assert_eq!(recall(&[("Authorization", &kept), ("Origin", "http://127.0.0.1:1")]).status, 403);
    assert_eq!(recall(&[("Authorization", &wrong)]).status, 403);
    assert_eq!(recall(&[("Authorization", "")]).status, 403);
    assert_eq!(page.send("GET /api/status", &[("Authorization", &kept)], &Value::Null).status, 401);
}
