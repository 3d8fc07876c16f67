//! The socket on which calls reach the desk.
//!
//! An asker connects, sends one line of JSON and keeps the connection open. The desk replies with one line, an
//! [`Answer`]. Closing the connection withdraws the question. No message on this socket answers or lists anything.

use std::borrow::Cow;
use std::fs::{File, Permissions, TryLockError};
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::{SocketAddr, UnixListener, UnixStream};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::{Answer, Request};
use askfirst_state::{Environment, files};

const VERSION: u32 = 1;
const NAME: &str = "socket";

/// The longest line that a desk reads: a call, and its parts as the gate read them.
pub const MAX_QUESTION_BYTES: u64 = 2 * crate::MAX_CALL_BYTES as u64;

#[derive(Serialize, Deserialize)]
struct Question<'a> {
    version: u32,
    request: Cow<'a, Request>,
}

/// `request` as an asker sends it.
pub fn question_line(request: &Request) -> io::Result<Vec<u8>> {
    line(&Question { version: VERSION, request: Cow::Borrowed(request) })
}

/// `None` for a line that is not a question in this version of the protocol.
pub fn parse_question(line: &[u8]) -> Option<Request> {
    let question: Question<'_> = serde_json::from_slice(line).ok()?;
    (question.version == VERSION).then(|| question.request.into_owned())
}

/// `answer` as the desk sends it.
pub fn answer_line(answer: &Answer) -> io::Result<Vec<u8>> {
    line(answer)
}

fn line(message: &impl Serialize) -> io::Result<Vec<u8>> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    Ok(line)
}

/// Being the user's one desk. Dropping it takes the socket away.
#[derive(Debug)]
pub struct SoleDesk {
    folder: PathBuf,
    lock: File,
}

impl Drop for SoleDesk {
    fn drop(&mut self) {
        let _ = std::fs::remove_file(self.folder.join(NAME));
        // Closing is not enough while a child that another thread is starting has a copy of the descriptor.
        let _ = self.lock.unlock();
    }
}

/// Opens the socket. `None` if another desk has it.
pub fn listen(environment: &Environment) -> io::Result<Option<(UnixListener, SoleDesk)>> {
    let folder = folder(environment);
    files::create_private_folder(&folder)?;
    std::fs::set_permissions(&folder, Permissions::from_mode(0o700))?;
    let lock = files::private_options().create(true).write(true).open(folder.join("lock"))?;
    match lock.try_lock() {
        Err(TryLockError::WouldBlock) => return Ok(None),
        locked => locked?,
    }
    // A desk that was killed leaves its socket behind.
    let _ = std::fs::remove_file(folder.join(NAME));
    let listener = at_socket(&folder, |path| UnixListener::bind(path))?;
    std::fs::set_permissions(folder.join(NAME), Permissions::from_mode(0o600))?;
    Ok(Some((listener, SoleDesk { folder, lock })))
}

/// Fails if no desk is running.
pub fn connect(environment: &Environment) -> io::Result<UnixStream> {
    at_socket(&folder(environment), |path| UnixStream::connect(path))
}

fn folder(environment: &Environment) -> PathBuf {
    environment.state.join("desk")
}

/// A socket's address holds about 100 bytes. Linux can name a deeper folder by a descriptor.
fn at_socket<T>(folder: &Path, open: impl FnOnce(&Path) -> io::Result<T>) -> io::Result<T> {
    let path = folder.join(NAME);
    if SocketAddr::from_pathname(&path).is_ok() {
        open(&path)
    } else if cfg!(target_os = "linux") {
        let folder = File::open(folder)?;
        open(Path::new(&format!("/proc/self/fd/{}/{NAME}", folder.as_raw_fd())))
    } else {
        Err(io::Error::other("its path is too long for a socket; set ASKFIRST_HOME to a shorter one"))
    }
}
