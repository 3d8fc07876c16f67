//! seccomp: refuses the few system calls that would lead around the other layers, and sends some to the supervisor.

use std::io;
use std::os::fd::OwnedFd;

use libc::{c_int, c_long};

use super::bpf::{ARCHITECTURE, Action, Program, Test};
use super::supervisor::Duties;
use super::sys;
use crate::{Protection, Support};

/// `rseq_slice_yield`, of Linux 7.0. A newer call could be a new way to do what is refused here, so read what it does
/// before raising this.
const NEWEST_KNOWN: c_long = 471;
const SYS_OPEN_TREE_ATTR: c_long = 467;
const REFUSE: Action = Action::Fail(libc::EPERM);
/// The part of a socket's type that is not flags.
pub(super) const SOCKET_KIND: c_int = 0xf;

const REFUSED: [c_long; 17] = [
    // io_uring opens sockets without a system call that a filter could see.
    libc::SYS_io_uring_setup,
    // The kernel's keyrings hold credentials.
    libc::SYS_add_key,
    libc::SYS_keyctl,
    libc::SYS_request_key,
    // These need a capability that the child has given up. They are the second lock on the mounts.
    libc::SYS_fsconfig,
    libc::SYS_fsmount,
    libc::SYS_fsopen,
    libc::SYS_fspick,
    libc::SYS_mount,
    libc::SYS_mount_setattr,
    libc::SYS_move_mount,
    libc::SYS_open_by_handle_at,
    libc::SYS_open_tree,
    SYS_OPEN_TREE_ATTR,
    libc::SYS_pivot_root,
    libc::SYS_setns,
    libc::SYS_umount2,
];

pub(super) struct Filter {
    program: Vec<libc::sock_filter>,
    is_supervised: bool,
}

pub(crate) fn has_seccomp() -> bool {
    ARCHITECTURE.is_some() && sys::kernel_has_seccomp()
}

impl Filter {
    pub(super) fn new(network: bool, support: Support, duties: Option<&Duties>) -> Filter {
        let mut program = Program::knowing_up_to(NEWEST_KNOWN);
        for call in REFUSED {
            program.add(call, &[], REFUSE);
        }
        // Either would type a command, or a "y", into the user's terminal.
        for request in [libc::TIOCSTI, libc::TIOCLINUX] {
            program.add(libc::SYS_ioctl, &[Test::is(1, request as c_int)], REFUSE);
        }
        if !network {
            close_network(&mut program, support);
        }
        if let Some(duties) = duties {
            duties.add_rules(&mut program);
        }
        Filter { program: program.allowing_the_rest(), is_supervised: duties.is_some() }
    }

    /// Gives the descriptor on which the supervisor listens, if there is to be one.
    pub(super) fn enter(&self) -> io::Result<Option<OwnedFd>> {
        sys::install_filter(&self.program, self.is_supervised)
    }
}

fn close_network(program: &mut Program, support: Support) {
    let mut families = vec![libc::AF_NETLINK];
    if support.namespaces {
        families.extend([libc::AF_INET, libc::AF_INET6]);
    }
    // Another program's Unix socket may be a way to the network. Where those cannot be told from the child's own,
    // only connected pairs remain: a datagram pair could still send to any path.
    if support.enforces(Protection::Sockets) {
        families.push(libc::AF_UNIX);
    } else {
        for kind in [libc::SOCK_DGRAM, libc::SOCK_RAW] {
            program.add(libc::SYS_socketpair, &[Test::is(1, kind).masked(SOCKET_KIND)], REFUSE);
        }
    }
    let is_other: Vec<_> = families.into_iter().map(|family| Test::is_not(0, family)).collect();
    program.add(libc::SYS_socket, &is_other, REFUSE);
}
