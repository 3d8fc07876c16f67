//! A private network in which the supervisor stands in for the machine's name servers.
//!
//! A resolver believes only an answer from its server's own address and port, which no ordinary user may take on the
//! machine's network. So a socket that is about to ask is exchanged for one in here, from where it reaches nothing else.

use std::io::{self, Read, Write};
use std::net::{IpAddr, SocketAddr, UdpSocket};
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::sync::Arc;

use rustix::event::epoll;
use rustix::fs::{fcntl_getfl, fcntl_setfl};
use rustix::net::sockopt::{self, Timeout};
use rustix::net::{AddressFamily, SendFlags, SocketType};

use super::door::Door;
use super::lookups;
use crate::linux::supervisor::request::Request;
use crate::linux::supervisor::{descriptors, process};
use crate::linux::sys;

/// Its index, in every network namespace.
pub(super) const LOOPBACK_DEVICE: u32 = 1;

/// A socket belongs to the network of the process that made it, so a helper stays in there and makes them.
pub(super) struct Switchboard {
    helper: UnixStream,
    network: u64,
}

impl Switchboard {
    #[allow(unsafe_code, reason = "forks")]
    pub(super) fn open(door: &Arc<Door>) -> io::Result<Switchboard> {
        let ((helper, channel), servers) = (UnixStream::pair()?, &door.names().servers);
        // SAFETY: `help` takes no lock, and uses no descriptor but `channel`.
        let child = unsafe { sys::fork_apart(&mut [channel.as_raw_fd()], || _ = help(&channel, servers)) }?;
        drop(channel);
        sys::start_thread(move || sys::reap(child))?;
        let mut network = 0;
        for server in servers.iter().copied() {
            let ([stand_in], door) = (descriptors::receive(&helper)?, Arc::clone(door));
            network = sys::network_of(&stand_in)?;
            sys::start_thread(move || lookups::relay_datagrams(&door, stand_in.into(), server))?;
        }
        Ok(Switchboard { helper, network })
    }

    /// Exchanges `socket`, the first argument of `request`, unless it is in here already.
    pub(super) fn take_in(&mut self, request: &Request, socket: &OwnedFd) -> io::Result<()> {
        if sys::network_of(socket)? == self.network {
            return Ok(());
        }
        self.helper.write_all(&[u8::from(sockopt::socket_domain(socket)? == AddressFamily::INET6)])?;
        let [twin] = descriptors::receive(&self.helper)?;
        fcntl_setfl(&twin, fcntl_getfl(socket)?)?;
        sockopt::set_socket_timeout(&twin, Timeout::Recv, sockopt::socket_timeout(socket, Timeout::Recv)?)?;
        // An event loop that waits on the old socket must wait on the new. It knows a socket by its number too.
        let number = request.number(0);
        for (event_loop, events, data) in process::waits_on(request.thread(), number) {
            let numbered = rustix::io::fcntl_dupfd_cloexec(&twin, number).or_else(|_| rustix::io::dup(&twin))?;
            let (data, events) = (epoll::EventData::new_u64(data), epoll::EventFlags::from_bits_retain(events));
            _ = epoll::add(request.descriptor_numbered(event_loop)?, numbered, data, events);
        }
        request.give(&twin, Some(number), true).map(drop)
    }
}

fn help(mut channel: &UnixStream, servers: &[SocketAddr]) -> io::Result<()> {
    sys::unshare(libc::CLONE_NEWNET).or_else(|_| sys::unshare(libc::CLONE_NEWNET | libc::CLONE_NEWUSER))?;
    sys::raise_loopback()?;
    for server in servers {
        // A server that is listed twice, or that this kernel cannot address, gets a socket that hears nothing.
        let stand_in = add_address(server.ip()).and_then(|()| UdpSocket::bind(server));
        descriptors::send(
            channel,
            [stand_in.or_else(|_| UdpSocket::bind(SocketAddr::from(([127, 0, 0, 1], 0))))?.as_fd()],
        )?;
    }
    loop {
        let mut is_ipv6 = [0];
        channel.read_exact(&mut is_ipv6)?;
        let family = if is_ipv6 == [0] { AddressFamily::INET } else { AddressFamily::INET6 };
        descriptors::send(channel, [rustix::net::socket(family, SocketType::DGRAM, None)?.as_fd()])?;
    }
}

/// As `ip address add IP dev lo nodad`. If the kernel declines, binding to the address fails.
fn add_address(ip: IpAddr) -> io::Result<()> {
    let (family, octets) = match ip {
        IpAddr::V4(ip) => (libc::AF_INET, ip.octets().to_vec()),
        IpAddr::V6(ip) => (libc::AF_INET6, ip.octets().to_vec()),
    };
    let body = [
        [family as u8, 8 * octets.len() as u8, libc::IFA_F_NODAD as u8, libc::RT_SCOPE_UNIVERSE].as_slice(),
        &LOOPBACK_DEVICE.to_ne_bytes(),
        &(4 + octets.len() as u16).to_ne_bytes(),
        &libc::IFA_LOCAL.to_ne_bytes(),
        &octets,
    ]
    .concat();
    let message = [
        ((size_of::<libc::nlmsghdr>() + body.len()) as u32).to_ne_bytes().as_slice(),
        &libc::RTM_NEWADDR.to_ne_bytes(),
        &((libc::NLM_F_REQUEST | libc::NLM_F_CREATE) as u16).to_ne_bytes(),
        &[0; 8],
        &body,
    ]
    .concat();
    let kernel = rustix::net::socket(AddressFamily::NETLINK, SocketType::RAW, None)?;
    Ok(rustix::net::send(kernel, &message, SendFlags::empty()).map(drop)?)
}
