//! Thin wrappers over system calls. None locks, and only `read_memory` and `start_thread` allocate, so the rest may
//! run between `fork` and `exec`.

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

/// Runs `work` in a new process that holds no terminal, folder or descriptor but `kept`, and that only SIGKILL ends.
///
/// # Safety
/// `work` takes no lock that another thread could hold now, and neither uses nor drops any other descriptor.
pub(super) unsafe fn fork_apart(kept: &mut [RawFd], work: impl FnOnce()) -> io::Result<libc::pid_t> {
    kept.sort_unstable();
    // SAFETY: the child never returns, so nothing that owns a closed descriptor runs again. All zeros are a valid set.
    unsafe {
        let child = checked(libc::fork())?;
        if child != 0 {
            return Ok(child as libc::pid_t);
        }
        let mut signals: libc::sigset_t = std::mem::zeroed();
        libc::sigfillset(&raw mut signals);
        libc::sigprocmask(libc::SIG_SETMASK, &raw const signals, std::ptr::null_mut());
        libc::setsid();
        libc::chdir(c"/".as_ptr());
        let mut first = 0;
        for next in kept.iter().copied().chain([RawFd::MAX]) {
            if first < next {
                libc::syscall(libc::SYS_close_range, first, next - 1, 0);
            }
            first = next.saturating_add(1);
        }
        _ = std::panic::catch_unwind(std::panic::AssertUnwindSafe(work));
        libc::_exit(0)
    }
}

pub(super) fn reap(child: libc::pid_t) {
    // SAFETY: a null pointer asks for no status.
    while done(unsafe { libc::waitpid(child, std::ptr::null_mut(), 0) })
        .is_err_and(|error| error.kind() == io::ErrorKind::Interrupted)
    {}
}

pub(super) fn user_and_group() -> (libc::uid_t, libc::gid_t) {
    // SAFETY: these take no arguments and cannot fail.
    unsafe { (libc::geteuid(), libc::getegid()) }
}

pub(super) fn unshare(kinds: c_int) -> io::Result<()> {
    // SAFETY: takes no pointer.
    done(unsafe { libc::unshare(kinds) })
}

pub(super) fn open(path: &CStr, flags: c_int) -> io::Result<OwnedFd> {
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

pub(super) fn returning_to_working_directory(errand: impl FnOnce() -> io::Result<()>) -> io::Result<()> {
    let mut path = [0u8; libc::PATH_MAX as usize];
    // SAFETY: the kernel writes a C string of at most the given length.
    checked(unsafe { libc::syscall(libc::SYS_getcwd, path.as_mut_ptr(), path.len()) })?;
    errand()?;
    Ok(rustix::process::chdir(CStr::from_bytes_until_nul(&path).map_err(|_| io::ErrorKind::InvalidData)?)?)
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

pub(super) fn kernel_has_seccomp() -> bool {
    let action = libc::SECCOMP_RET_ERRNO;
    // SAFETY: this query reads one `u32`.
    unsafe { libc::syscall(libc::SYS_seccomp, libc::SECCOMP_GET_ACTION_AVAIL, 0, &raw const action) == 0 }
}

/// Gives the listener, if one is asked for.
pub(super) fn install_filter(program: &[libc::sock_filter], with_listener: bool) -> io::Result<Option<OwnedFd>> {
    let program = libc::sock_fprog { len: program.len() as u16, filter: program.as_ptr().cast_mut() };
    // A call that the supervisor has taken up is not restarted by a signal, and so is never carried out twice.
    let listening = libc::SECCOMP_FILTER_FLAG_NEW_LISTENER | libc::SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV;
    let flags = if with_listener { listening } else { 0 };
    // SAFETY: the kernel only reads the program, whose length is given. With a listener, it returns a new descriptor.
    unsafe {
        let result = libc::syscall(libc::SYS_seccomp, libc::SECCOMP_SET_MODE_FILTER, flags, &raw const program);
        if with_listener { owned(result).map(Some) } else { done(result).map(|()| None) }
    }
}

/// It makes an answer several times faster, from Linux 6.6 on.
pub(super) fn prefer_waking_on_same_cpu(listener: &OwnedFd) {
    const SYNC_WAKE_UP: c_ulong = 1;
    // SAFETY: this request takes a number.
    unsafe { libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SET_FLAGS, SYNC_WAKE_UP) };
}

pub(super) fn receive_notice(listener: &OwnedFd) -> io::Result<libc::seccomp_notif> {
    // SAFETY: all zeros are a valid `seccomp_notif`, which is what this request fills.
    unsafe {
        let mut notice: libc::seccomp_notif = std::mem::zeroed();
        done(libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_RECV, &raw mut notice)).map(|()| notice)
    }
}

pub(super) fn send_answer(listener: &OwnedFd, mut answer: libc::seccomp_notif_resp) -> io::Result<()> {
    // SAFETY: this request reads a `seccomp_notif_resp`.
    done(unsafe { libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SEND, &raw mut answer) })
}

pub(super) fn is_notice_valid(listener: &OwnedFd, id: u64) -> bool {
    // SAFETY: this request reads a `u64`.
    unsafe { libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_ID_VALID, &raw const id) == 0 }
}

pub(super) fn add_descriptor(listener: &OwnedFd, addition: libc::seccomp_notif_addfd) -> io::Result<RawFd> {
    // SAFETY: this request reads a `seccomp_notif_addfd`. The number that it returns is the other process's.
    checked(unsafe { libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_ADDFD, &raw const addition) })
        .map(|number| number as RawFd)
}

pub(super) fn set_socket_option(socket: &OwnedFd, option: c_int, value: c_int) -> io::Result<()> {
    let length = size_of_val(&value) as libc::socklen_t;
    // SAFETY: the pointer and the length are those of `value`.
    done(unsafe { libc::setsockopt(socket.as_raw_fd(), libc::SOL_SOCKET, option, (&raw const value).cast(), length) })
}

/// A number that only the socket's network namespace has.
pub(super) fn network_of(socket: &OwnedFd) -> io::Result<u64> {
    const SO_NETNS_COOKIE: c_int = 71;
    let (mut cookie, mut length) = (0u64, size_of::<u64>() as libc::socklen_t);
    // SAFETY: the pointer and the length are those of `cookie`.
    done(unsafe {
        libc::getsockopt(
            socket.as_raw_fd(),
            libc::SOL_SOCKET,
            SO_NETNS_COOKIE,
            (&raw mut cookie).cast(),
            &raw mut length,
        )
    })?;
    Ok(cookie)
}

/// A thread that nobody waits for. The standard library's would take a lock, which is not safe after a fork.
pub(super) fn start_thread<Work: FnOnce() -> Ignored + Send + 'static, Ignored>(work: Work) -> io::Result<()> {
    extern "C" fn run<Work: FnOnce() -> Ignored, Ignored>(work: *mut libc::c_void) -> *mut libc::c_void {
        // SAFETY: this is the box made below, which only this thread was given.
        drop(unsafe { Box::from_raw(work.cast::<Work>()) }());
        std::ptr::null_mut()
    }
    let work = Box::into_raw(Box::new(work));
    // SAFETY: the box passes to the thread if there is one, and is taken back if not. `thread` is set before it is read.
    unsafe {
        let mut thread = std::mem::zeroed();
        match libc::pthread_create(&raw mut thread, null(), run::<Work, Ignored>, work.cast()) {
            0 => _ = libc::pthread_detach(thread),
            error => {
                drop(Box::from_raw(work));
                return Err(io::Error::from_raw_os_error(error));
            }
        }
    }
    Ok(())
}

pub(super) fn read_memory(thread: u32, address: u64, length: usize) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0u8; length];
    let ours = libc::iovec { iov_base: bytes.as_mut_ptr().cast(), iov_len: length };
    let theirs = libc::iovec { iov_base: address as *mut _, iov_len: length };
    // SAFETY: the kernel writes at most `length` bytes to `bytes`, and follows the other pointer in the other process.
    let read = unsafe { libc::process_vm_readv(thread.cast_signed(), &raw const ours, 1, &raw const theirs, 1, 0) };
    bytes.truncate(checked(read as c_long)? as usize);
    Ok(bytes)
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
