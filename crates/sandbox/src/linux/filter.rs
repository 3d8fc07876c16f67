//! seccomp: refuses the few system calls that would lead around the other layers.

use std::collections::BTreeMap;
use std::io;

use libc::c_int;
use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule, TargetArch, sock_filter,
};

use crate::{Protection, Support};

const REFUSED: [libc::c_long; 15] = [
    // io_uring opens sockets without a system call that a filter could see.
    libc::SYS_io_uring_setup,
    // The kernel's keyrings hold credentials.
    libc::SYS_add_key,
    libc::SYS_keyctl,
    libc::SYS_request_key,
    // These need a capability that the child has given up. They are the second lock on the mounts.
    libc::SYS_fsmount,
    libc::SYS_fsopen,
    libc::SYS_fspick,
    libc::SYS_mount,
    libc::SYS_mount_setattr,
    libc::SYS_move_mount,
    libc::SYS_open_by_handle_at,
    libc::SYS_open_tree,
    libc::SYS_pivot_root,
    libc::SYS_setns,
    libc::SYS_umount2,
];

pub(super) struct Filter(BpfProgram);

pub(crate) fn has_seccomp() -> bool {
    architecture().is_ok() && super::sys::kernel_has_seccomp()
}

impl Filter {
    pub(super) fn new(network: bool, support: Support) -> io::Result<Filter> {
        let compiled = compile(network, support).map_err(io::Error::other)?;
        Ok(Filter(refuse_x32().into_iter().chain(compiled).collect()))
    }

    pub(super) fn enter(&self) -> io::Result<()> {
        seccompiler::apply_filter(&self.0).map_err(|_| io::Error::last_os_error())
    }
}

fn architecture() -> Result<TargetArch, BackendError> {
    std::env::consts::ARCH.try_into()
}

fn compile(network: bool, support: Support) -> Result<BpfProgram, BackendError> {
    let mut rules: BTreeMap<_, _> = REFUSED.into_iter().map(|call| (call, Vec::new())).collect();
    // Either would type a command, or a "y", into the user's terminal.
    let typing = [libc::TIOCSTI, libc::TIOCLINUX].map(|request| rule([(1, SeccompCmpOp::Eq, request as c_int)]));
    rules.insert(libc::SYS_ioctl, typing.into_iter().collect::<Result<_, _>>()?);
    if !network {
        let mut families = vec![libc::AF_NETLINK];
        if support.namespaces {
            families.extend([libc::AF_INET, libc::AF_INET6]);
        }
        // Another program's Unix socket may be a way to the network. Where those cannot be told from the child's own,
        // only connected pairs remain: a datagram pair could still send to any path.
        if support.enforces(Protection::Sockets) {
            families.push(libc::AF_UNIX);
        } else {
            let datagrams =
                [libc::SOCK_DGRAM, libc::SOCK_RAW].map(|kind| rule([(1, SeccompCmpOp::MaskedEq(0xf), kind)]));
            rules.insert(libc::SYS_socketpair, datagrams.into_iter().collect::<Result<_, _>>()?);
        }
        rules.insert(libc::SYS_socket, vec![rule(families.into_iter().map(|family| (0, SeccompCmpOp::Ne, family)))?]);
    }
    let refuse = SeccompAction::Errno(libc::EPERM.cast_unsigned());
    SeccompFilter::new(rules, SeccompAction::Allow, refuse, architecture()?)?.try_into()
}

/// Compares the low half of each argument, which is all that the kernel reads.
fn rule(conditions: impl IntoIterator<Item = (u8, SeccompCmpOp, c_int)>) -> Result<SeccompRule, BackendError> {
    let condition = |(argument, operator, value): (u8, _, c_int)| {
        SeccompCondition::new(argument, SeccompCmpArgLen::Dword, operator, value.cast_unsigned().into())
    };
    SeccompRule::new(conditions.into_iter().map(condition).collect::<Result<_, _>>()?)
}

/// x86-64 has a second number for every call, with bit 30 set, which the compiled rules would not recognise.
fn refuse_x32() -> [sock_filter; 3] {
    let step = |code: u32, jf, k| sock_filter { code: code as u16, jt: 0, jf, k };
    [
        step(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, 0, 0),
        step(libc::BPF_JMP | libc::BPF_JGE | libc::BPF_K, 1, 1 << 30),
        step(libc::BPF_RET | libc::BPF_K, 0, libc::SECCOMP_RET_ERRNO | libc::ENOSYS.cast_unsigned()),
    ]
}
