//! Socket addresses, as a system call gives them.

use std::ffi::OsStr;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, SocketAddrV6, UdpSocket};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use crate::linux::supervisor::request::Request;

pub(super) enum Address {
    Internet(SocketAddr),
    Unix(PathBuf),
    Other,
}

impl Address {
    /// The address that argument `index` points to. Its length is the next argument.
    pub(super) fn in_argument(request: &Request, index: u32) -> Address {
        let length = usize::try_from(request.number(index + 1)).unwrap_or(0).min(size_of::<libc::sockaddr_storage>());
        request.bytes(index, length).ok().and_then(|bytes| Address::parse(&bytes)).unwrap_or(Address::Other)
    }

    fn parse(bytes: &[u8]) -> Option<Address> {
        let (family, rest) = bytes.split_first_chunk()?;
        let family = libc::c_int::from(u16::from_ne_bytes(*family));
        if family == libc::AF_UNIX {
            return Some(Address::Unix(OsStr::from_bytes(rest.split(|byte| *byte == 0).next()?).into()));
        }
        let (port, rest) = rest.split_first_chunk().map(|(port, rest)| (u16::from_be_bytes(*port), rest))?;
        Some(Address::Internet(match family {
            libc::AF_INET => (*rest.first_chunk::<4>()?, port).into(),
            libc::AF_INET6 => {
                let (ip, scope) = rest.get(size_of::<u32>()..)?.split_first_chunk::<16>()?;
                let scope = scope.first_chunk().map_or(0, |scope| u32::from_ne_bytes(*scope));
                SocketAddrV6::new((*ip).into(), port, 0, scope).into()
            }
            _ => return None,
        }))
    }
}

pub(super) fn is_loopback(ip: IpAddr) -> bool {
    ip.to_canonical().is_loopback() || ip.to_canonical().is_unspecified()
}

/// The kernel sends to one of the machine's own addresses from that same address.
pub(super) fn is_this_machine(address: SocketAddr) -> bool {
    let source = || datagram_socket_to(address)?.local_addr();
    is_loopback(address.ip()) || source().is_ok_and(|source| source.ip().to_canonical() == address.ip().to_canonical())
}

pub(super) fn datagram_socket_to(address: SocketAddr) -> std::io::Result<UdpSocket> {
    let any: IpAddr = if address.is_ipv4() { Ipv4Addr::UNSPECIFIED.into() } else { Ipv6Addr::UNSPECIFIED.into() };
    let socket = UdpSocket::bind((any, 0))?;
    socket.connect(address)?;
    Ok(socket)
}
