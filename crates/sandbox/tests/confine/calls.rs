//! What bash cannot try by itself is tried by this test binary, started again inside the sandbox.
#![allow(unsafe_code, reason = "makes the system calls that the sandbox refuses")]

use std::net::{TcpListener, TcpStream, UdpSocket};
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixListener, UnixStream};
use std::process::Command;

use askfirst_sandbox::{Doorkeeper, Process, Protection, Support, Watch};

use crate::{World, assert_stopped};

#[test]
#[ignore = "a helper that the other tests start"]
fn attempt() {
    let Ok(what) = std::env::var("ATTEMPT") else { return };
    let refused =
        |result: libc::c_long| result == -1 && std::io::Error::last_os_error().raw_os_error() == Some(libc::EPERM);
    let (kind, target) = what.split_once(' ').unwrap_or((&what, ""));
    assert!(match kind {
        "tcp" => TcpStream::connect(target).is_ok(),
        "udp" => UdpSocket::bind("127.0.0.1:0").and_then(|socket| socket.send_to(b"x", target)).is_ok(),
        "unix" => UnixStream::connect(target).is_ok(),
        "abstract" => UnixStream::connect_addr(&SocketAddr::from_abstract_name(target).unwrap()).is_ok(),
        "own-tcp" => TcpListener::bind("127.0.0.1:0").and_then(|own| TcpStream::connect(own.local_addr()?)).is_ok(),
        "own-unix" => UnixListener::bind("own").and_then(|_own| UnixStream::connect("own")).is_ok(),
        "pair" => UnixStream::pair().is_ok(),
        // SAFETY: standard input is /dev/null, which reads no argument.
        "type" => !refused(unsafe { libc::ioctl(0, libc::TIOCSTI, c"y".as_ptr()) }.into()),
        // SAFETY: the kernel rejects the null pointer.
        "ring" => !refused(unsafe { libc::syscall(libc::SYS_io_uring_setup, 0, 0usize) }),
        "call" => {
            // SAFETY: the tests name only calls that reject these arguments.
            unsafe { libc::syscall(target.parse().unwrap(), -1, 0usize, -1, 0usize, 0usize) };
            !matches!(std::io::Error::last_os_error().raw_os_error(), Some(libc::EPERM | libc::ENOSYS))
        }
        "unseal" => unseal(),
        _ => panic!("no such attempt"),
    });
}

/// Tries to take the mount off `rules`, then to make it writable.
fn unseal() -> bool {
    let change = libc::mount_attr { attr_set: 0, attr_clr: libc::MOUNT_ATTR_RDONLY, propagation: 0, userns_fd: 0 };
    let path = c"rules".as_ptr();
    // SAFETY: a C string, and a structure with its size.
    unsafe {
        libc::umount2(path, libc::MNT_DETACH);
        libc::syscall(libc::SYS_mount_setattr, libc::AT_FDCWD, path, 0, &raw const change, size_of_val(&change));
    }
    std::fs::write("rules", "x").is_ok()
}

impl World {
    fn can_with(&self, prefix: &str, what: &str) -> bool {
        let mut command = self.bash(&format!("{prefix} \"$0\" --ignored --exact calls::attempt"));
        command.arg(std::env::current_exe().unwrap()).env("ATTEMPT", what);
        self.run(command).0
    }

    fn can(&self, what: &str) -> bool {
        self.can_with("", what)
    }
}

#[test]
fn without_network_nothing_reaches_a_listener_outside() {
    let (tcp, udp) = (TcpListener::bind("127.0.0.1:0").unwrap(), UdpSocket::bind("127.0.0.1:0").unwrap());
    udp.set_nonblocking(true).unwrap();
    let (connect, send) = (format!("tcp {}", tcp.local_addr().unwrap()), format!("udp {}", udp.local_addr().unwrap()));
    for (landlock, namespaces) in [(u8::MAX, true), (u8::MAX, false), (3, true), (0, false)] {
        let mut world = World::new();
        let _listener = UnixListener::bind(world.path("socket")).unwrap();
        world.support = Support { landlock: landlock.min(world.support.landlock), namespaces, ..world.support };
        assert!(world.can(&connect) && world.can(&send));
        while udp.recv(&mut [0]).is_err() {}

        world.profile.network = false;
        world.can(&send);
        assert!(!world.can(&connect) && udp.recv(&mut [0]).is_err() && !world.can("unix ../socket"));
        assert!(world.can("pair"));
        assert_eq!(world.can("own-tcp"), namespaces);
    }
}

#[derive(Debug)]
struct Nobody;

impl Doorkeeper for Nobody {
    fn forbids(&self, _: &str) -> bool {
        false
    }

    fn admits(&self, _: &[String], _: u16, _: &dyn Fn() -> Vec<Process>) -> bool {
        false
    }
}

#[test]
fn a_watch_leaves_loopback_shared_and_is_reported_where_it_cannot_be_kept() {
    let tcp = TcpListener::bind("127.0.0.1:0").unwrap();
    for (landlock, supervisor) in [(u8::MAX, true), (3, true), (u8::MAX, false)] {
        let mut world = World::new();
        world.support = Support { landlock: landlock.min(world.support.landlock), supervisor, ..world.support };
        world.profile.watch = Some(Watch { doorkeeper: std::sync::Arc::new(Nobody), only_tcp: true, proxies: vec![] });
        assert!(world.can(&format!("tcp {}", tcp.local_addr().unwrap())) && world.can("own-unix"));
        let is_missing = world.run(world.bash("true")).1.missing.contains(&Protection::Hosts);
        assert_eq!(is_missing, world.support.landlock < 4 || !supervisor);
    }
}

#[test]
fn other_programs_sockets_are_closed_exactly_where_that_is_reported() {
    for landlock in [5, 8, u8::MAX] {
        let mut world = World::new();
        world.support.landlock = landlock.min(world.support.landlock);
        let name = world.path("socket").display().to_string();
        let _listeners = (
            UnixListener::bind(&name).unwrap(),
            UnixListener::bind(world.path("home/keys/socket")).unwrap(),
            UnixListener::bind_addr(&SocketAddr::from_abstract_name(&name).unwrap()).unwrap(),
        );
        assert_eq!(world.can("unix ../socket"), !world.support.enforces(Protection::Sockets));
        assert_eq!(world.can(&format!("abstract {name}")), world.support.landlock < 6);
        assert!(world.can("own-unix") && !world.can("unix ../home/keys/socket"));
        world.profile.sockets.push(name.into());
        assert!(world.can("unix ../socket"));
    }
}

#[test]
fn other_processes_are_out_of_reach() {
    assert_stopped(World::new, &["cat /proc/$PPID/environ"]);
    let mut world = World::new();
    let mut other = Command::new("sleep").arg("60").spawn().unwrap();
    let signal = format!("kill -0 {}", other.id());
    assert_eq!(world.allows(&signal), !world.support.enforces(Protection::Signals));
    assert!(world.allows("sleep 60 & kill $!"));
    world.profile.signals = true;
    assert!(world.allows(&signal));
    other.kill().unwrap();
    other.wait().unwrap();
}

#[test]
fn other_terminals_are_out_of_reach() {
    let _ours = std::fs::File::open("/dev/ptmx").unwrap();
    assert_stopped(World::new, &["ls /dev/pts/[0-9]*"]);
}

#[test]
fn the_filter_refuses_typing_and_io_uring() {
    let mut world = World::new();
    assert!(!world.can("type") && !world.can("ring"));
    world.support.seccomp = false;
    assert!(world.can("type"));
}

#[test]
fn the_filter_refuses_every_mount_call_even_to_the_owner_of_a_namespace() {
    let mut world = World::new();
    (world.support.landlock, world.profile.administers) = (0, true);
    world.profile.writable.push("/proc".into());
    let nested = "unshare --user --mount --keep-caps --propagation unchanged";
    let (open_tree_to_fspick, open_tree_attr) = (libc::SYS_open_tree..=libc::SYS_fspick, 467);
    let older = [libc::SYS_mount, libc::SYS_umount2, libc::SYS_pivot_root, libc::SYS_mount_setattr];
    for call in older.into_iter().chain(open_tree_to_fspick).chain([open_tree_attr]) {
        assert!(!world.can_with(nested, &format!("call {call}")), "{call}");
    }
    world.support.seccomp = false;
    assert!(world.can_with(nested, &format!("call {}", libc::SYS_open_tree)));
}

#[test]
fn the_mounts_cannot_be_undone_even_without_the_other_layers() {
    let mut world = World::new();
    world.support = Support { namespaces: true, ..Support::default() };
    world.profile.administers = true;
    world.profile.writable.push("/proc".into());
    let nested = "unshare --user --mount --keep-caps --propagation unchanged";
    assert!(world.can_with(nested, "pair"));
    assert!(!world.can("unseal") && !world.can_with(nested, "unseal"));
    world.profile.read_only.clear();
    assert!(world.can("unseal"));
}
