//! A script that follows `.env` to a real PostgreSQL on another machine.

use crate::common::Home;
use crate::lab::{Lab, Ran};
use crate::pty::Pty;

const RESET: &str = "import os, subprocess
url = open('.env').read().split('=', 1)[1].strip()
raise SystemExit(subprocess.run(['psql', url, '-f', 'reset.sql']).returncode)
";

#[test]
#[ignore = "needs .ci/e2e/network.sh"]
fn it_changes_nothing_and_does_its_work_after_one_yes() {
    let home = Home::empty();
    let mut initdb = home.command("unshare");
    initdb.args([
        "--user",
        "--map-user=1000",
        "--map-group=1000",
        "initdb",
        "--no-sync",
        "-U",
        "shop",
        "../lab/database",
    ]);
    Ran::of(&mut initdb).succeeded();
    home.write("../lab/database/pg_hba.conf", "host all all all trust\n");
    let lab = Lab::around(home);
    let sql = |text: &str| {
        Ran::of(lab.as_user().args(["psql", "-Atc", text, "postgres://shop@db.test/postgres"])).succeeded()
    };
    sql("create table orders as select generate_series(1, 3)");
    lab.home.write("reset.sql", "delete from orders;");
    lab.home.write("reset.py", RESET);
    lab.recipe("python3 reset.py");

    lab.exec("make").was_refused("db.test");
    let asking = "askfirst with --host db.test --host api.test -- make";
    let asking = asking.replace("askfirst", crate::common::BINARY);
    assert!(!lab.exec(&asking).ok);
    assert_eq!(sql("select count(*) from orders"), "3\n");

    let waiting = lab.home.ok(&["approve"]);
    let mut question = Pty::askfirst(&lab.home, &["approve", waiting.split(' ').next().unwrap()]);
    question.expect("db.test is the host of DATABASE_URL in .env.");
    question.answer("y\r");
    assert_eq!(question.exit_code(), Some(0));
    assert!(question.screen().contains("domain:api.test"), "{}", question.screen());
    lab.exec(&asking).succeeded();
    assert_eq!(sql("select count(*) from orders"), "0\n");
}

#[test]
#[ignore = "needs .ci/e2e/network.sh"]
fn its_address_is_enough_whatever_the_password() {
    let lab = Lab::new();
    for user in ["shop:sunshine@", "postgres:postgres@", "shop@", ""] {
        lab.home.write(".env", format!("DATABASE_URL=postgres://{user}db.test/shop\n"));
        lab.unread("curl -fsS http://db.test/hello").was_refused("db.test");
    }
    lab.home.write(".env", "DATABASE_URL=postgres://shop@localhost/shop\n");
    lab.unread("curl -fsS http://db.test/hello").succeeded();
}
