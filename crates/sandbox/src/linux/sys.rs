//! Thin wrappers over system calls. None allocates or locks, so all may run between `fork` and `exec`.

use std::ffi::CStr;
use std::io;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd, RawFd};
use std::ptr::null;

use libc::{AT_FDCWD, c_int, c_long, c_uint, c_ulong};

fn checked(result: impl Into<c_long>) -> io::Result<c_long> {
    match result.into() {
        -1 => Err(io::Error::last_os_error()),
        value => Ok(value),
    }
}

fn done(result: impl Into<c_long>) -> io::Result<()> {
    checked(result).map(drop)
}

/// # Safety
/// `result` comes straight from a call that returns a new descriptor.
unsafe fn owned(result: impl Into<c_long>) -> io::Result<OwnedFd> {
    // SAFETY: nothing else owns a new descriptor.
    checked(result).map(|descriptor| unsafe { OwnedFd::from_raw_fd(descriptor as RawFd) })
}

/// # Safety
/// `attempt` neither allocates nor locks.
pub(super) unsafe fn succeeds_in_child(attempt: impl FnOnce() -> io::Result<()>) -> bool {
    // The answer comes through a pipe, since a process that ignores SIGCHLD never learns an exit status.
    let Ok((mut answer, writer)) = io::pipe() else { return false };
    // SAFETY: the child runs only `attempt`, `write` and `_exit`; the parent waits for its own child.
    unsafe {
        match libc::fork() {
            -1 => return false,
            0 => {
                if attempt().is_ok() {
                    libc::write(writer.as_raw_fd(), c"y".as_ptr().cast(), 1);
                }
                libc::_exit(0)
            }
            child => libc::waitpid(child, std::ptr::null_mut(), 0),
        }
    };
    drop(writer);
    io::Read::read_exact(&mut answer, &mut [0]).is_ok()
}

pub(super) fn user_and_group() -> (libc::uid_t, libc::gid_t) {
    // SAFETY: these take no arguments and cannot fail.
    unsafe { (libc::geteuid(), libc::getegid()) }
}

pub(super) fn unshare(kinds: c_int) -> io::Result<()> {
    // SAFETY: takes no pointer.
    done(unsafe { libc::unshare(kinds) })
}

fn open(path: &CStr, flags: c_int) -> io::Result<OwnedFd> {
    // SAFETY: `path` is a C string, and `open` returns a new descriptor.
    unsafe { owned(libc::open(path.as_ptr(), flags | libc::O_CLOEXEC, 0o600)) }
}

pub(super) fn write_file(path: &CStr, bytes: &[u8]) -> io::Result<()> {
    let file = open(path, libc::O_WRONLY)?;
    // SAFETY: the pointer and the length are those of `bytes`.
    done(unsafe { libc::write(file.as_raw_fd(), bytes.as_ptr().cast(), bytes.len()) } as c_long)
}

pub(super) fn create_file(path: &CStr) -> io::Result<()> {
    open(path, libc::O_CREAT | libc::O_RDONLY).map(drop)
}

pub(super) fn create_folder(path: &CStr) -> io::Result<()> {
    // SAFETY: `path` is a C string.
    done(unsafe { libc::mkdir(path.as_ptr(), 0o700) })
}

pub(super) fn reenter_working_directory() -> io::Result<()> {
    let mut path = [0u8; libc::PATH_MAX as usize];
    // SAFETY: the kernel writes a C string of at most the given length, which `chdir` reads only if it did.
    unsafe {
        checked(libc::syscall(libc::SYS_getcwd, path.as_mut_ptr(), path.len()))?;
        done(libc::chdir(path.as_ptr().cast()))
    }
}

pub(super) fn is_open_for_writing(descriptor: RawFd) -> bool {
    // SAFETY: takes no pointer.
    checked(unsafe { libc::fcntl(descriptor, libc::F_GETFL) })
        .is_ok_and(|flags| flags & c_long::from(libc::O_ACCMODE) != c_long::from(libc::O_RDONLY))
}

/// Every kernel that has Landlock or these mount calls has this one, so a failure means that there is nothing to guard.
pub(super) fn close_extra_descriptors_on_exec() {
    // SAFETY: takes no pointer, and closes nothing before `exec`.
    unsafe { libc::syscall(libc::SYS_close_range, 3, c_uint::MAX, libc::CLOSE_RANGE_CLOEXEC) };
}

fn mount(source: &CStr, target: &CStr, kind: &CStr, flags: c_ulong, options: &CStr) -> io::Result<()> {
    // SAFETY: all four are C strings.
    done(unsafe { libc::mount(source.as_ptr(), target.as_ptr(), kind.as_ptr(), flags, options.as_ptr().cast()) })
}

/// Keeps mounts from passing between this namespace and the one that it was copied from.
pub(super) fn stop_propagation() -> io::Result<()> {
    mount(c"", c"/", c"", libc::MS_REC | libc::MS_PRIVATE, c"")
}

pub(super) fn mount_new(kind: &CStr, target: &CStr, options: &CStr) -> io::Result<()> {
    mount(c"askfirst", target, kind, 0, options)
}

pub(super) fn bind(source: &CStr, target: &CStr) -> io::Result<()> {
    mount(source, target, c"", libc::MS_BIND, c"")
}

pub(super) fn detach(target: &CStr) -> io::Result<()> {
    // SAFETY: `target` is a C string.
    done(unsafe { libc::umount2(target.as_ptr(), libc::MNT_DETACH) })
}

/// An unattached copy of the mounts at and below `path`, with `attributes` added. A symlink is copied, not followed.
pub(super) fn copy_tree(path: &CStr, attributes: u64) -> io::Result<OwnedFd> {
    let flags = libc::OPEN_TREE_CLONE | (libc::O_CLOEXEC | libc::AT_RECURSIVE | libc::AT_SYMLINK_NOFOLLOW) as c_uint;
    // SAFETY: `path` is a C string, and `open_tree` returns a new descriptor.
    let copy = unsafe { owned(libc::syscall(libc::SYS_open_tree, AT_FDCWD, path.as_ptr(), flags)) }?;
    if attributes != 0 {
        restrict_tree(copy.as_raw_fd(), c"", attributes)?;
    }
    Ok(copy)
}

pub(super) fn restrict_tree(base: RawFd, path: &CStr, attributes: u64) -> io::Result<()> {
    let change = libc::mount_attr { attr_set: attributes, attr_clr: 0, propagation: 0, userns_fd: 0 };
    let flags = libc::AT_RECURSIVE | libc::AT_EMPTY_PATH;
    // SAFETY: `path` is a C string, and the size is that of `change`.
    done(unsafe {
        libc::syscall(libc::SYS_mount_setattr, base, path.as_ptr(), flags, &raw const change, size_of_val(&change))
    })
}

pub(super) fn attach(copy: OwnedFd, target: &CStr) -> io::Result<()> {
    let flags = libc::MOVE_MOUNT_F_EMPTY_PATH;
    // SAFETY: both paths are C strings.
    done(unsafe {
        libc::syscall(libc::SYS_move_mount, copy.as_raw_fd(), c"".as_ptr(), AT_FDCWD, target.as_ptr(), flags)
    })
}

pub(super) fn raise_loopback() -> io::Result<()> {
    // SAFETY: `socket` returns a new descriptor. All zeros are a valid `ifreq`, which is what this `ioctl` reads.
    unsafe {
        let socket = owned(libc::socket(libc::AF_INET, libc::SOCK_DGRAM | libc::SOCK_CLOEXEC, 0))?;
        let mut request: libc::ifreq = std::mem::zeroed();
        request.ifr_name.iter_mut().zip(b"lo").for_each(|(slot, letter)| *slot = *letter as libc::c_char);
        request.ifr_ifru.ifru_flags = libc::IFF_UP as libc::c_short;
        done(libc::ioctl(socket.as_raw_fd(), libc::SIOCSIFFLAGS as _, &raw const request))
    }
}

/// Drops every capability whose bit is not in `kept`, for good: not even root gets one back from `exec`.
pub(super) fn keep_only_capabilities(kept: u64) -> io::Result<()> {
    const VERSION_3: u32 = 0x2008_0522;
    let mut header = [VERSION_3, 0];
    // The effective, permitted and inheritable sets: first their low halves, then their high ones.
    let mut halves = [[0u32; 3]; 2];
    // SAFETY: `header` and `halves` are laid out as version 3 of these calls expects. `prctl` takes no pointer.
    unsafe {
        checked(libc::syscall(libc::SYS_capget, &raw mut header, &raw mut halves))?;
        for (sets, kept) in halves.iter_mut().zip([kept as u32, (kept >> 32) as u32]) {
            *sets = sets.map(|set| set & kept);
        }
        checked(libc::syscall(libc::SYS_capset, &raw mut header, &raw const halves))?;
        done(libc::prctl(libc::PR_SET_NO_NEW_PRIVS, 1 as c_ulong, 0 as c_ulong, 0 as c_ulong, 0 as c_ulong))
    }
}

pub(super) fn kernel_has_seccomp() -> bool {
    let action = libc::SECCOMP_RET_ERRNO;
    // SAFETY: this query reads one `u32`.
    unsafe { libc::syscall(libc::SYS_seccomp, libc::SECCOMP_GET_ACTION_AVAIL, 0, &raw const action) == 0 }
}

pub(crate) fn landlock_version() -> u8 {
    const ASK_VERSION: c_uint = 1;
    // SAFETY: with this flag, the call reads no memory.
    let version = unsafe { libc::syscall(libc::SYS_landlock_create_ruleset, null::<u8>(), 0usize, ASK_VERSION) };
    version.clamp(0, u8::MAX.into()) as u8
}

pub(super) fn landlock_allow(rules: &OwnedFd, file: RawFd, access: u64) -> io::Result<()> {
    const PATH_BENEATH: c_int = 1;
    #[repr(C, packed)]
    struct Rule(u64, RawFd);
    let rule = Rule(access, file);
    // SAFETY: `Rule` is laid out as `landlock_path_beneath_attr`.
    done(unsafe { libc::syscall(libc::SYS_landlock_add_rule, rules.as_raw_fd(), PATH_BENEATH, &raw const rule, 0) })
}

pub(super) fn landlock_restrict(rules: &OwnedFd) -> io::Result<()> {
    // SAFETY: takes no pointer.
    done(unsafe { libc::syscall(libc::SYS_landlock_restrict_self, rules.as_raw_fd(), 0) })
}
