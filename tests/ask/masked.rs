//! At a terminal a secret is masked, and the command still has a terminal. The value here is made up.

use crate::common::{BINARY, Home};
use crate::pty::Pty;

const VALUE: &str = "Zq8x7Lm2Vb9Kd4Tp";

fn shop() -> Home {
    let home = Home::new();
    home.write(".env", format!("SHOP_TOKEN={VALUE}\n"));
    home.write("show", VALUE);
    home
}

#[test]
fn keys_size_and_interrupt_reach_the_command() {
    let (home, pty) = (shop(), Pty::open());
    let script = "[ -t 0 ] && [ -t 1 ] && [ -t 2 ] && cat show > /dev/tty; stty size; read -r -p 'Name? ' name; \
        echo \"Hello, $name\"; trap 'stty size' WINCH; trap 'exit 7' INT; echo Ready; while :; do sleep 0.05; done";
    home.write("talk.sh", script);
    pty.resize(30, 100);
    let usual = pty.settings();
    let mut pty = pty.start(Pty::command(&home, BINARY).args(["exec", "bash talk.sh"]));
    pty.expect("[secret: SHOP_TOKEN]30 100\nName? ");
    pty.press("Ada\r");
    pty.expect("Ada\nHello, Ada\nReady\n");
    pty.resize(40, 120);
    pty.expect("40 120\n");
    pty.press("\x03");
    assert_eq!((pty.exit_code(), pty.settings()), (Some(7), usual));
}

#[test]
fn in_a_pipeline_only_errors_go_to_the_terminal() {
    let home = shop();
    let line = format!("{BINARY} exec '[ -t 2 ] && [ ! -t 1 ] && cat show && echo >&2 && cat show >&2' | cat > out");
    let mut pty = Pty::open().start(Pty::command(&home, "sh").args(["-c", &line]));
    assert_eq!((pty.exit_code(), home.read("out").unwrap()), (Some(0), "[secret: SHOP_TOKEN]".into()));
    pty.expect("\n[secret: SHOP_TOKEN]");
    pty.expect("a marker in place of SHOP_TOKEN");
    assert!(!pty.screen().contains('\r'));
}

#[test]
fn a_question_shows_the_marker_and_a_yes_to_the_file_shows_the_value() {
    let home = shop();
    let mut pty = Pty::askfirst(&home, &["exec", &format!("cat .env /dev/null {} {VALUE}", "x".repeat(50))]);
    pty.expect("[secret: SHOP_TOKEN]");
    pty.expect(crate::pty::QUESTION);
    assert!(!pty.screen().contains("Zq8"), "{}", pty.screen());
    pty.press("y\n");
    pty.expect(&format!("SHOP_TOKEN={VALUE}"));
}
