//! Holds the child to the hosts that its [`Watch`] admits.
//!
//! The locks are the kernel's, and rest on nothing that the child can change. Landlock refuses it every TCP connection,
//! so the supervisor connects the child's socket itself, to its own copy of the address. A datagram socket is made by
//! the supervisor and tied to loopback. So a call that is left to the kernel, such as a connection to a Unix socket,
//! meets the same rules as without a supervisor, whatever the child swaps in meanwhile.

mod address;
mod door;
mod lookups;
mod names;
mod proxy;
mod streams;
mod switchboard;

use std::fs::File;
use std::io;
use std::net::SocketAddr;
use std::os::fd::OwnedFd;
use std::sync::Arc;

use libc::{AF_INET, AF_INET6, IPPROTO_TCP, SOCK_DGRAM, SOCK_STREAM, c_int};
use rustix::io::Errno;
use rustix::net::{AddressFamily, Protocol, SocketFlags, SocketType, sockopt};

use super::request::{Answer, Request};
use crate::Watch;
use crate::linux::bpf::{Action, Program, Test};
use crate::linux::filter::SOCKET_KIND;
use crate::linux::sys;
use address::Address;
use door::Door;
use switchboard::Switchboard;

const REFUSED: Answer = Answer::Fail(libc::EACCES);
/// Services that would look up a name unseen. Without them the C library asks the name server.
const RESOLVER_SOCKETS: [&str; 2] = ["nscd/socket", "systemd/resolve/io.systemd.Resolve"];

pub(super) fn add_rules(program: &mut Program, watch: &Watch) {
    program.add(libc::SYS_connect, &[], Action::AskSupervisor);
    // Fast open connects without `connect`, as do other stream protocols than TCP. Programs expect them to be missing.
    for (call, flags) in [(libc::SYS_sendto, 3), (libc::SYS_sendmsg, 2), (libc::SYS_sendmmsg, 3)] {
        program.add(call, &[Test::has_any(flags, libc::MSG_FASTOPEN)], Action::Fail(libc::EOPNOTSUPP));
    }
    let sets = |level, option| [Test::is(1, level), Test::is(2, option)];
    // A source route would send an admitted connection's packets to another host first.
    let options = [
        (IPPROTO_TCP, libc::TCP_FASTOPEN_CONNECT),
        (libc::IPPROTO_IPV6, libc::IPV6_RTHDR),
        (libc::IPPROTO_IPV6, libc::IPV6_2292PKTOPTIONS),
    ];
    for (level, option) in options {
        program.add(libc::SYS_setsockopt, &sets(level, option), Action::Fail(libc::EOPNOTSUPP));
    }
    let is_kind = |kind| Test::is(1, kind).masked(SOCKET_KIND);
    for family in [AF_INET, AF_INET6].map(|family| Test::is(0, family)) {
        let is_not_tcp = [family, is_kind(SOCK_STREAM), Test::is_not(2, 0), Test::is_not(2, IPPROTO_TCP)];
        program.add(libc::SYS_socket, &is_not_tcp, Action::Fail(libc::EPROTONOSUPPORT));
        if watch.only_tcp {
            program.add(libc::SYS_socket, &[family, is_kind(SOCK_DGRAM)], Action::AskSupervisor);
            let is_other = [family, Test::is_not(1, SOCK_STREAM).masked(SOCKET_KIND)];
            program.add(libc::SYS_socket, &is_other, Action::Fail(libc::EPERM));
        }
    }
    if watch.only_tcp {
        let is_other = [libc::AF_UNIX, libc::AF_NETLINK, AF_INET, AF_INET6].map(|family| Test::is_not(0, family));
        program.add(libc::SYS_socket, &is_other, Action::Fail(libc::EAFNOSUPPORT));
        program.add(libc::SYS_setsockopt, &sets(libc::SOL_SOCKET, libc::SO_DONTROUTE), Action::Fail(libc::EPERM));
    }
    // Only to notice a look-up, and to give an error where the datagram would be lost.
    program.add(libc::SYS_sendto, &[Test::is_not(5, 0)], Action::AskSupervisor);
}

pub(super) struct Connections {
    door: Arc<Door>,
    switchboard: Option<Switchboard>,
}

impl Connections {
    pub(super) const CALLS: [libc::c_long; 3] = [libc::SYS_connect, libc::SYS_sendto, libc::SYS_socket];

    pub(super) fn new(watch: Watch, journal: File) -> Connections {
        Connections { door: Arc::new(Door::new(watch, journal)), switchboard: None }
    }

    pub(super) fn answer(&mut self, request: Request) {
        let outcome = match request.call() {
            libc::SYS_socket => make_datagram_socket(&request),
            libc::SYS_connect => self.direct(&request, 1),
            _ => self.direct(&request, 4),
        };
        match outcome.unwrap_or_else(|error| Outcome::Now(error.into())) {
            Outcome::Now(answer) => request.answer(answer),
            Outcome::Connect(socket, address) => streams::connect(request, socket, address),
        }
    }

    /// For a call that has a socket first, and an address and its length from argument `index` on.
    fn direct(&mut self, request: &Request, index: u32) -> io::Result<Outcome> {
        // What cannot be read is the kernel's to refuse.
        let (destination, socket) = match Address::in_argument(request, index) {
            Address::Internet(destination) => (destination, request.descriptor(0)?),
            Address::Unix(path) if RESOLVER_SOCKETS.iter().any(|name| path.ends_with(name)) => {
                return Ok(Outcome::Now(Answer::Fail(libc::ENOENT)));
            }
            Address::Unix(_) | Address::Other => return Ok(Outcome::Now(Answer::Proceed)),
        };
        let is_internet = matches!(sockopt::socket_domain(&socket)?, AddressFamily::INET | AddressFamily::INET6);
        match sockopt::socket_type(&socket)? {
            SocketType::STREAM if is_internet && request.call() == libc::SYS_connect => {
                self.direct_stream(request, socket, destination)
            }
            SocketType::DGRAM if is_internet => self.direct_datagrams(request, &socket, destination).map(Outcome::Now),
            _ => Ok(Outcome::Now(Answer::Proceed)),
        }
    }

    fn direct_stream(&self, request: &Request, socket: OwnedFd, destination: SocketAddr) -> io::Result<Outcome> {
        let (door, thread) = (Arc::clone(&self.door), request.thread());
        let address = if door.names().is_server(destination) {
            streams::divert(&socket, destination, move |client| lookups::relay_stream(&door, &client, destination))?
        } else if door.is_proxy(destination) {
            streams::divert(&socket, destination, move |client| proxy::relay(&door, thread, client, destination))?
        } else if door.admits_address(destination, thread) {
            destination
        } else {
            return Ok(Outcome::Now(REFUSED));
        };
        Ok(Outcome::Connect(socket, address))
    }

    fn direct_datagrams(&mut self, request: &Request, socket: &OwnedFd, destination: SocketAddr) -> io::Result<Answer> {
        if self.door.names().is_server(destination) {
            let switchboard = match &mut self.switchboard {
                Some(switchboard) => switchboard,
                none => none.insert(Switchboard::open(&self.door)?),
            };
            switchboard.take_in(request, socket)?;
            return Ok(Answer::Proceed);
        }
        // To connect sends nothing. The C library does it to sort addresses, and other programs to learn their own.
        Ok(if self.door.refuses_datagram(destination, request.call() == libc::SYS_sendto) {
            REFUSED
        } else {
            Answer::Proceed
        })
    }
}

enum Outcome {
    Now(Answer),
    Connect(OwnedFd, SocketAddr),
}

fn make_datagram_socket(request: &Request) -> io::Result<Outcome> {
    let network_of = |process: &str| std::fs::read_link(format!("/proc/{process}/ns/net"));
    // A network that the child made for itself leads nowhere.
    if network_of(&request.thread().to_string())? != network_of("self")? {
        return Ok(Outcome::Now(Answer::Proceed));
    }
    let family = if request.number(0) == AF_INET { AddressFamily::INET } else { AddressFamily::INET6 };
    let flags = SocketFlags::from_bits((request.number(1) & !SOCKET_KIND).cast_unsigned()).ok_or(Errno::INVAL)?;
    let protocol = std::num::NonZero::new(request.number(2).cast_unsigned()).map(Protocol::from_raw);
    let socket = rustix::net::socket_with(family, SocketType::DGRAM, flags, protocol)?;
    // Only a capability unties it. One datagram can still name another device, and then gets no further than its link.
    sys::set_socket_option(&socket, libc::SO_BINDTOIFINDEX, switchboard::LOOPBACK_DEVICE as c_int)?;
    sys::set_socket_option(&socket, libc::SO_DONTROUTE, 1)?;
    let number = request.give(&socket, None, flags.contains(SocketFlags::CLOEXEC))?;
    Ok(Outcome::Now(Answer::Return(number)))
}
