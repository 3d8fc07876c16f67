//! Connects the child's TCP sockets for it. The data then flows as if there were no supervisor.

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener, TcpStream};
use std::os::fd::{AsFd, OwnedFd};
use std::time::Instant;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{OFlags, fcntl_getfl, fcntl_setfl};
use rustix::io::Errno;
use rustix::net::sockopt::{Timeout, socket_timeout};

use crate::linux::supervisor::process;
use crate::linux::supervisor::request::{Answer, Request};
use crate::linux::sys;

const BETWEEN_LOOKS: Timespec = Timespec { tv_sec: 0, tv_nsec: 25_000_000 };
const TO_ARRIVE: Timespec = Timespec { tv_sec: 5, tv_nsec: 0 };
/// The kernel's own code for a call that a signal cut short: it restarts the call or gives `EINTR`, as the handler asks.
const ERESTARTSYS: libc::c_int = 512;

pub(super) fn connect(request: Request, socket: OwnedFd, address: SocketAddr) {
    let blocks = fcntl_getfl(&socket).is_ok_and(|flags| !flags.contains(OFlags::NONBLOCK));
    match attempt(&socket, address) {
        Err(Errno::INPROGRESS | Errno::ALREADY) if blocks => {}
        outcome => return request.answer(outcome.into()),
    }
    if is_ready(&socket, PollFlags::OUT, Timespec::default()) {
        return request.answer(attempt(&socket, address).into());
    }
    let waiting = request.clone();
    if let Err(error) = sys::start_thread(move || waiting.answer(wait(&waiting, &socket, address))) {
        request.answer(error.into());
    }
}

/// Starts the connection or, once it has been made or has failed, says which.
fn attempt(socket: &OwnedFd, address: SocketAddr) -> Result<(), Errno> {
    let flags = fcntl_getfl(socket)?;
    fcntl_setfl(socket, flags | OFlags::NONBLOCK)?;
    let outcome = rustix::net::connect(socket, &address);
    fcntl_setfl(socket, flags).and(outcome)
}

/// Waits as the kernel would: until the outcome, the socket's time limit or a signal.
fn wait(request: &Request, socket: &OwnedFd, address: SocketAddr) -> Answer {
    let (begun, limit) = (Instant::now(), socket_timeout(socket, Timeout::Send).ok().flatten());
    let mut had_signal = false;
    while !is_ready(socket, PollFlags::OUT, BETWEEN_LOOKS) {
        // A signal that is still there at the second look was not meant for another thread.
        let has_signal = process::has_signal(request.thread());
        if had_signal && has_signal || !request.is_waiting() {
            return Answer::Fail(ERESTARTSYS);
        }
        if limit.is_some_and(|limit| begun.elapsed() >= limit) {
            return Answer::Fail(libc::EINPROGRESS);
        }
        had_signal = has_signal;
    }
    attempt(socket, address).into()
}

fn is_ready(socket: impl AsFd, events: PollFlags, limit: Timespec) -> bool {
    poll(&mut [PollFd::new(&socket, events)], Some(&limit)).is_ok_and(|ready| ready > 0)
}

/// Gives an address on loopback for `socket` to connect to in place of `destination`, and has `serve` talk to it there.
pub(super) fn divert(
    socket: &OwnedFd,
    destination: SocketAddr,
    serve: impl FnOnce(TcpStream) -> io::Result<()> + Send + 'static,
) -> io::Result<SocketAddr> {
    let loopback: IpAddr = match destination.ip() {
        IpAddr::V4(_) => Ipv4Addr::LOCALHOST.into(),
        ip if ip.to_canonical().is_ipv4() => Ipv4Addr::LOCALHOST.to_ipv6_mapped().into(),
        IpAddr::V6(_) => Ipv6Addr::LOCALHOST.into(),
    };
    let (listener, socket) = (TcpListener::bind((loopback.to_canonical(), 0))?, TcpStream::from(socket.try_clone()?));
    let address = (loopback, listener.local_addr()?.port()).into();
    sys::start_thread(move || {
        // Any process on the machine could connect here first.
        let plain = |address: SocketAddr| (address.ip().to_canonical(), address.port());
        while is_ready(&listener, PollFlags::IN, TO_ARRIVE) {
            let (client, from) = listener.accept()?;
            if plain(from) == plain(socket.local_addr()?) {
                drop((listener, socket));
                return serve(client);
            }
        }
        Ok(())
    })?;
    Ok(address)
}
