//! Our standard streams, as the client's connection.
//!
//! tokio's own hand each read and write to another thread, which costs more than judging a call. Clients give us
//! pipes or sockets, and those can be polled.

use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};

use rustix::fs::{FileType, OFlags, fcntl_getfl, fcntl_setfl, fstat};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::unix::pipe::{Receiver, Sender};

pub(super) type ClientInput = Box<dyn AsyncRead + Unpin>;
pub(super) type Output = Box<dyn AsyncWrite + Unpin + Send>;

/// Dropping it gives the streams their modes back, for whoever else holds them.
#[derive(Default)]
pub(super) struct Streams(Vec<(OwnedFd, OFlags)>);

impl Streams {
    pub(super) fn input(&mut self) -> io::Result<ClientInput> {
        Ok(match self.pollable(io::stdin().as_fd())? {
            Some(stream) => Box::new(Receiver::from_owned_fd_unchecked(stream)?),
            None => Box::new(tokio::io::stdin()),
        })
    }

    pub(super) fn output(&mut self) -> io::Result<Output> {
        Ok(match self.pollable(io::stdout().as_fd())? {
            Some(stream) => Box::new(Sender::from_owned_fd_unchecked(stream)?),
            None => Box::new(tokio::io::stdout()),
        })
    }

    fn pollable(&mut self, stream: BorrowedFd<'_>) -> io::Result<Option<OwnedFd>> {
        if !matches!(FileType::from_raw_mode(fstat(stream)?.st_mode), FileType::Fifo | FileType::Socket) {
            return Ok(None);
        }
        let mode = fcntl_getfl(stream)?;
        self.0.push((stream.try_clone_to_owned()?, mode));
        fcntl_setfl(stream, mode | OFlags::NONBLOCK)?;
        stream.try_clone_to_owned().map(Some)
    }
}

impl Drop for Streams {
    fn drop(&mut self) {
        // One socket may be both, and then its first mode is the true one.
        for (stream, mode) in self.0.iter().rev() {
            _ = fcntl_setfl(stream, *mode);
        }
    }
}
