//! Calls at the desk, from the askers' side.

use std::io::{Read, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::JoinHandle;

use askfirst_gate::ask::{Desk, socket};
use askfirst_gate::{Answer, Call};
use serde_json::json;

use crate::common::{Home, text};
use crate::page::Page;
use crate::{cautious_gate, set_timeout};

/// Puts `call` to the desk from another thread. A permit counts as [`Answer::Once`].
fn put(home: &Home, call: Call, withdrawn: Arc<AtomicBool>) -> JoinHandle<Answer> {
    let gate = cautious_gate(home);
    std::thread::spawn(move || match gate.authorize(call, &[&Desk::of(&gate).withdrawn_by(withdrawn)]) {
        Ok(_) => Answer::Once,
        Err(refusal) => refusal.answer.unwrap(),
    })
}

pub(crate) fn ask(home: &Home, command: &str) -> JoinHandle<Answer> {
    put(home, Call::shell(command, &home.project), Arc::default())
}

#[test]
fn a_hundred_waiting_calls_each_get_their_own_answer() {
    let home = Home::empty();
    let page = Page::open(&home);
    let askers: Vec<_> = (0..100).map(|number| ask(&home, &format!("mkdir {number}"))).collect();
    let answer_to = |number: usize| if number % 3 == 1 { Answer::Once } else { Answer::No(format!("not {number}")) };
    let mut cards = page.cards(100);
    fastrand::Rng::with_seed(4).shuffle(&mut cards);
    for card in cards {
        let number = card["view"]["body"][0][1].as_str().unwrap().strip_prefix("mkdir ").unwrap().parse().unwrap();
        assert_eq!(page.answer(&card, json!(answer_to(number))), 200);
    }
    for (number, asker) in askers.into_iter().enumerate() {
        assert_eq!(asker.join().unwrap(), answer_to(number));
    }
    page.cards(0);
}

#[test]
fn a_card_takes_one_answer_and_only_one_that_it_offers() {
    let home = Home::new();
    let page = Page::open(&home);
    let asker = ask(&home, "rm -rf src");
    let card = &page.cards(1)[0];
    assert_eq!(card["timeout_ms"], 120_000);
    for answer in ["session", "always", "disposable", "nobody", "silence", "yes"] {
        assert_eq!(page.answer(card, json!(answer)), 422, "{answer}");
    }
    assert_eq!(page.answer(card, json!({"no": ""})), 200);
    assert_eq!(page.answer(card, json!("once")), 410);
    assert_eq!(asker.join().unwrap(), Answer::No(String::new()));
}

#[test]
fn silence_refuses_and_takes_the_card_away() {
    let home = Home::empty();
    set_timeout(&home, 1);
    let page = Page::open(&home);
    assert_eq!(ask(&home, "mkdir made").join().unwrap(), Answer::Silence);
    page.cards(0);
}

#[test]
fn a_question_that_is_withdrawn_loses_its_card() {
    let home = Home::empty();
    let (page, flag) = (Page::open(&home), Arc::new(AtomicBool::new(false)));
    let asker = put(&home, Call::shell("mkdir made", &home.project), Arc::clone(&flag));
    let card = &page.cards(1)[0];
    flag.store(true, Ordering::SeqCst);
    assert_eq!(asker.join().unwrap(), Answer::Silence);
    page.cards(0);
    assert_eq!(page.answer(card, json!("once")), 410);
}

#[test]
fn a_desk_that_dies_refuses_the_call_and_can_start_again() {
    let home = Home::empty();
    let desk = Desk::of(&cautious_gate(&home));
    assert_eq!((desk.is_running(), ask(&home, "mkdir made").join().unwrap()), (false, Answer::Nobody));
    let page = Page::open(&home);
    let asker = ask(&home, "mkdir made");
    page.cards(1);
    drop(page);
    assert_eq!(asker.join().unwrap(), Answer::Silence);
    assert_eq!((desk.is_running(), ask(&home, "mkdir made").join().unwrap()), (false, Answer::Nobody));
    let _page = Page::open(&home);
    assert!(desk.is_running());
}

#[test]
fn a_second_desk_says_so_and_leaves_the_first_alone() {
    let home = Home::empty();
    let page = Page::open(&home);
    let second = home.run(&["desk", "--no-open"]);
    assert!(!second.status.success() && text(&second.stderr).contains("a desk is running already"));
    assert!(Desk::of(&cautious_gate(&home)).is_running());

    let same_port = Home::empty().run(&["desk", "--no-open", "--port", page.host.split_once(':').unwrap().1]);
    assert!(text(&same_port.stderr).contains("leave out --port"));
}

#[test]
fn the_socket_can_ask_but_not_answer() {
    let home = Home::empty();
    let page = Page::open(&home);
    let asker = ask(&home, "mkdir made");
    let card = &page.cards(1)[0];
    for line in [json!("once"), json!({"id": card["id"], "answer": "once"}), json!({"version": 2, "request": {}})] {
        let (mut stream, mut reply) = (socket::connect(cautious_gate(&home).environment()).unwrap(), String::new());
        stream.write_all(format!("{line}\n").as_bytes()).unwrap();
        stream.read_to_string(&mut reply).unwrap();
        assert_eq!(reply, "\"nobody\"\n");
    }
    assert_eq!(page.answer(card, json!({"no": "still mine"})), 200);
    assert_eq!(asker.join().unwrap(), Answer::No("still mine".into()));
}

#[test]
fn a_call_larger_than_the_sockets_buffer_arrives_whole() {
    let home = Home::empty();
    let page = Page::open(&home);
    let call = Call::new("write", json!({"path": "big.txt", "content": "a line\n".repeat(100_000)}), &home.project);
    let asker = put(&home, call, Arc::default());
    let card = &page.cards(1)[0];
    let added = card["view"]["change"].as_array().unwrap().iter().filter(|line| line["text"][0][1] == "a line");
    assert_eq!(added.count(), 100_000);
    assert_eq!(page.answer(card, json!("once")), 200);
    assert_eq!(asker.join().unwrap(), Answer::Once);
}

#[test]
#[cfg(target_os = "linux")]
fn a_state_folder_too_deep_for_a_socket_address_works() {
    let mut home = Home::empty();
    home.home.push("deep".repeat(40));
    std::fs::create_dir(&home.home).unwrap();
    let page = Page::open(&home);
    let asker = ask(&home, "mkdir made");
    assert_eq!(page.answer(&page.cards(1)[0], json!("once")), 200);
    assert_eq!(asker.join().unwrap(), Answer::Once);
}

#[test]
fn a_yes_to_a_loss_that_has_since_grown_does_not_count() {
    let home = Home::new();
    let page = Page::open(&home);
    let asker = ask(&home, "rm -rf src");
    let before = &page.cards(1)[0];
    home.write("src/new.txt", "an hour's work");
    assert_eq!(page.answer(before, json!("once")), 409);
    let now = &page.cards(1)[0];
    assert!(now["view"]["stakes"].as_str().unwrap().contains("src/new.txt"), "{now}");
    assert_eq!(page.answer(now, json!("once")), 200);
    assert_eq!(asker.join().unwrap(), Answer::Once);
}

#[test]
#[cfg(target_os = "linux")]
fn the_desk_announces_a_call_itself_and_leaves_that_to_the_page_if_it_fails() {
    let home = Home::empty();
    home.write("tool.sh", "#!/bin/sh\nprintf '%s|' \"$@\" > \"${0##*/}.said\"\n[ ! -e broken ]\n");
    for name in ["notify-send", "xdg-open"] {
        std::os::unix::fs::symlink("tool.sh", home.project.join(name)).unwrap();
    }
    let path = format!("{}:{}", home.project.display(), std::env::var("PATH").unwrap());
    let mut page = Page::start(home.command(crate::common::BINARY).env("PATH", path).arg("desk"));
    page.sign_in();
    let put_and_refuse = || {
        let asker = ask(&home, "mkdir private");
        page.answer(&page.cards(1)[0], json!({"no": ""}));
        asker.join().unwrap()
    };
    put_and_refuse();
    let wanted = "--app-name=askfirst|--|tester needs your approval|shell (write) in ~/proj|";
    crate::eventually(|| home.read("notify-send.said").filter(|said| said == wanted).ok_or("not announced".into()));
    assert_eq!(page.get("status")["notifies"], true);
    home.write("broken", "");
    put_and_refuse();
    crate::eventually(|| (page.get("status")["notifies"] == false).then_some(()).ok_or("still relied on".into()));
}

#[test]
fn a_kept_port_that_somebody_else_has_taken_is_given_up() {
    let home = Home::empty();
    let first = Page::open(&home);
    assert_eq!(first.post("keep-port", &json!(null)).status, 200);
    let host = first.host.clone();
    drop(first);
    let _taken = std::net::TcpListener::bind(&host);
    assert_ne!(Page::open(&home).host, host);
    assert_eq!(home.read("../.askfirst/desk/port"), None);
}
