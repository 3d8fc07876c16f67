//! Every way to use a socket meets the same limits, and the machine's own network works as before.

use std::os::unix::net::UnixListener;

use crate::common::BINARY;
use crate::lab::{Lab, Ran};

fn lab() -> Lab {
    let lab = Lab::new();
    lab.home.write("sockets.py", include_str!("sockets.py"));
    lab
}

fn attempt(lab: &Lab, way: &str) -> Ran {
    lab.unread(&format!("python3 sockets.py {way}"))
}

#[test]
#[ignore = "needs .ci/e2e/network.sh"]
fn no_way_of_connecting_or_sending_gets_out() {
    let lab = lab();
    let ways = "mapped_address without_blocking multipath fast_open fast_open_by_message datagrams changing_address";
    for way in ways.split(' ') {
        assert!(!attempt(&lab, way).ok, "{way}");
        assert!(!Ran::of(lab.as_root().args([BINARY, "exec", "make"])).ok, "{way}, as root");
    }
    assert_eq!(lab.arrivals(), "");
    // Not every kernel has the other protocol.
    for way in ways.split(' ').filter(|way| *way != "multipath") {
        Ran::of(lab.as_user().args(["python3", "sockets.py", way])).succeeded();
    }
}

#[test]
#[ignore = "needs .ci/e2e/network.sh"]
fn an_allowed_host_is_reached_however_it_is_looked_up() {
    let lab = lab();
    lab.rules("allow = ['domain:api.test', 'domain:six.test', 'domain:listed.test', 'domain:short']");
    attempt(&lab, "lookup_from_an_event_loop").succeeded();
    lab.unread("node -e 'dns.resolve4(\"api.test\", (_, [ip]) => fetch(`http://${ip}/hello`))'").succeeded();
    for settings in [
        "nameserver 2001:db8:1::53",
        "nameserver 127.0.0.9\nnameserver 198.51.100.53",
        "nameserver 198.51.100.53\noptions use-vc",
    ] {
        std::fs::write(lab.path("resolv.conf"), format!("search corp.test\n{settings}\n")).unwrap();
        lab.unread("for h in api.test six.test listed.test short; do curl -fsS http://$h/hello || exit; done")
            .succeeded();
        Ran::of(lab.as_root().args([BINARY, "exec", "make"])).succeeded();
    }
    lab.rules("allow = ['domain:198.51.100.11']");
    attempt(&lab, "mapped_address").succeeded();
    attempt(&lab, "without_blocking").succeeded();
}

#[test]
#[ignore = "needs .ci/e2e/network.sh"]
fn a_connection_that_waits_can_be_interrupted() {
    let lab = lab();
    lab.rules("allow = ['domain:silent.test']");
    attempt(&lab, "waiting_ends").succeeded();
}

#[test]
#[ignore = "needs .ci/e2e/network.sh"]
fn the_machines_own_addresses_are_open_and_other_programs_sockets_stay_closed() {
    let lab = lab();
    attempt(&lab, "own_machine").succeeded();
    let _listener = UnixListener::bind(lab.home.home.join("outside.socket")).unwrap();
    lab.rules("reach = 'open'");
    let without_watch = attempt(&lab, "unix_socket_outside").ok;
    lab.rules("");
    assert_eq!(attempt(&lab, "unix_socket_outside").ok, without_watch);
}

#[test]
#[ignore = "needs .ci/e2e/network.sh"]
fn a_server_left_running_is_reached_by_all_and_keeps_its_network_and_its_limits() {
    const SERVER: &str = "const server = http.createServer((asked, reply) => {
        if (asked.url == '/stop') return reply.end(process.exit);
        fetch(`http:/${asked.url}/hello`).then(it => it.text(), () => 'refused').then(text => reply.end(text));
    }).listen(3000, () => fs.writeFileSync('up', ''));
    setTimeout(process.exit, 100000);";
    let lab = lab();
    lab.rules("allow = ['domain:api.test']");
    lab.home.write("server.js", SERVER);
    lab.unread("node -e \"$(cat server.js)\" >log 2>&1 & until [ -e up ]; do kill -0 $! || exit; sleep 0.05; done")
        .succeeded();
    let from_outside = |path: &str| Ran::of(lab.as_user().args(["curl", "-fsS", &format!("127.0.0.1:3000/{path}")]));
    let answers =
        [lab.unread("curl -fsS localhost:3000/api.test"), from_outside("api.test"), from_outside("other.test")];
    from_outside("stop");
    assert_eq!(answers.map(Ran::succeeded), ["hello\n", "hello\n", "refused"]);
}
