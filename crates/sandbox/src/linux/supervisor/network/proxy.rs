//! Stands between the child and the user's proxy until it has read which host is asked for. It then only copies.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{IpAddr, Shutdown, SocketAddr, TcpStream};

use super::address::is_this_machine;
use super::door::Door;
use super::names::plain;
use crate::linux::sys;

const MAX_HEAD_BYTES: u64 = 64 << 10;
const COPIED_AT_ONCE: usize = 256 << 10;
const SOCKS: u8 = 5;
const SOCKS_REFUSAL: [u8; 10] = [SOCKS, 2, 0, 1, 0, 0, 0, 0, 0, 0];
const HTTP_REFUSAL: &[u8] = b"HTTP/1.1 403 Refused by the sandbox\r\nConnection: close\r\nContent-Length: 0\r\n\r\n";

type Side = BufReader<TcpStream>;

pub(super) fn relay(door: &Door, thread: u32, client: TcpStream, proxy: SocketAddr) -> io::Result<()> {
    let side = |stream: TcpStream| stream.set_nodelay(true).map(|()| BufReader::with_capacity(COPIED_AT_ONCE, stream));
    // A proxy elsewhere has a loopback of its own, which is a host like any other.
    let is_here = is_this_machine(proxy);
    let (mut client, mut proxy) = (side(client)?, side(TcpStream::connect(proxy)?)?);
    let admits = |host: &str, port| match host.parse::<IpAddr>() {
        Ok(ip) if is_here => door.admits_address((ip, port).into(), thread),
        Ok(ip) => door.admits(&door.names().of(ip), port, thread),
        Err(_) if is_here && host == "localhost" => true,
        Err(_) => plain(host).is_some_and(|name| door.admits(&[name], port, thread)),
    };
    let is_socks = client.fill_buf()?.first() == Some(&SOCKS);
    let opening = if is_socks { open_socks } else { open_http };
    let Some(allowance) = opening(&mut client, &mut proxy, &admits)? else { return Ok(()) };
    let (to_client, to_proxy) = (client.get_ref().try_clone()?, proxy.get_ref().try_clone()?);
    sys::start_thread(move || {
        _ = io::copy(&mut (&mut client).take(allowance), &mut &to_proxy);
        // Whatever follows could ask for another host.
        _ = io::copy(&mut client, &mut io::sink());
        to_proxy.shutdown(Shutdown::Write)
    })?;
    _ = io::copy(&mut proxy, &mut &to_client);
    to_client.shutdown(Shutdown::Write)
}

/// Passes on an admitted request, and gives how many more of the client's bytes belong to it.
fn open_http(client: &mut Side, proxy: &mut Side, admits: &dyn Fn(&str, u16) -> bool) -> io::Result<Option<u64>> {
    let head = read_head(client)?;
    let mut words = head.split(' ');
    let (is_tunnel, target) = (words.next() == Some("CONNECT"), words.next().unwrap_or_default());
    if !host_and_port(target).is_some_and(|(host, port)| admits(host, port)) {
        return client.get_mut().write_all(HTTP_REFUSAL).map(|()| None);
    }
    if is_tunnel {
        proxy.get_mut().write_all(head.as_bytes())?;
        let reply = read_head(proxy)?;
        let is_open = reply.split(' ').nth(1).is_some_and(|status| status.starts_with('2'));
        client.get_mut().write_all(if is_open { reply } else { as_last(&reply) }.as_bytes())?;
        return Ok(Some(if is_open { u64::MAX } else { 0 }));
    }
    proxy.get_mut().write_all(as_last(&head).as_bytes())?;
    let header = |name| head.lines().find_map(|line| value_of(line, name));
    let length = header("content-length").and_then(|length| length.parse().ok()).unwrap_or(0);
    Ok(Some(if header("transfer-encoding").is_some() { u64::MAX } else { length }))
}

fn read_head(side: &mut Side) -> io::Result<String> {
    let (mut head, mut side) = (String::new(), side.take(MAX_HEAD_BYTES));
    while !head.ends_with("\n\r\n") && !head.ends_with("\n\n") {
        if side.read_line(&mut head)? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
    }
    Ok(head)
}

fn value_of<'l>(line: &'l str, name: &str) -> Option<&'l str> {
    line.split_once(':').filter(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value.trim())
}

/// `head`, saying that the connection ends after this exchange.
fn as_last(head: &str) -> String {
    let is_kept =
        |line: &&str| !line.is_empty() && value_of(line, "connection").or(value_of(line, "proxy-connection")).is_none();
    head.lines().filter(is_kept).chain(["Connection: close", "", ""]).collect::<Vec<_>>().join("\r\n")
}

/// Reads `host:port` or a URL. One with a user's name in it gives no plain host, and so is refused.
fn host_and_port(target: &str) -> Option<(&str, u16)> {
    let (scheme, rest) = target.split_once("://").unwrap_or(("https", target));
    let authority = rest.split(['/', '?']).next()?;
    let (host, port) = match authority.rsplit_once(':').filter(|_| !authority.ends_with(']')) {
        Some((host, port)) => (host, port.parse().ok()?),
        None => (authority, if scheme == "https" { 443 } else { 80 }),
    };
    Some((host.trim_start_matches('[').trim_end_matches(']'), port))
}

/// RFC 1928, with no password or with one as in RFC 1929.
fn open_socks(client: &mut Side, proxy: &mut Side, admits: &dyn Fn(&str, u16) -> bool) -> io::Result<Option<u64>> {
    const NO_PASSWORD: u8 = 0;
    const PASSWORD: u8 = 2;
    const CONNECT: u8 = 1;
    let mut exchange = |client: &mut Side, counted_fields: usize| {
        let mut message = fixed::<1>(client)?.to_vec();
        for _ in 0..counted_fields {
            message.extend(counted(client)?);
        }
        proxy.get_mut().write_all(&message)?;
        let reply = fixed::<2>(proxy)?;
        client.get_mut().write_all(&reply).map(|()| reply[1])
    };
    match exchange(client, 1)? {
        NO_PASSWORD => {}
        PASSWORD if exchange(client, 2)? == 0 => {}
        _ => return Ok(None),
    }
    let start @ [_, command, _, kind] = fixed(client)?;
    let (address, host) = match kind {
        1 => fixed::<4>(client).map(|ip| (ip.to_vec(), IpAddr::from(ip).to_string()))?,
        4 => fixed::<16>(client).map(|ip| (ip.to_vec(), IpAddr::from(ip).to_string()))?,
        3 => counted(client).map(|name| (name.clone(), name.iter().skip(1).copied().map(char::from).collect()))?,
        _ => return Ok(None),
    };
    let port = fixed(client)?;
    if command != CONNECT || !admits(&host, u16::from_be_bytes(port)) {
        return client.get_mut().write_all(&SOCKS_REFUSAL).map(|()| None);
    }
    proxy.get_mut().write_all(&[start.as_slice(), &address, &port].concat()).map(|()| Some(u64::MAX))
}

fn fixed<const LENGTH: usize>(side: &mut Side) -> io::Result<[u8; LENGTH]> {
    let mut bytes = [0; LENGTH];
    side.read_exact(&mut bytes).map(|()| bytes)
}

/// A length in one byte, and that many more.
fn counted(side: &mut Side) -> io::Result<Vec<u8>> {
    let [length] = fixed(side)?;
    let mut bytes = vec![0; length.into()];
    side.read_exact(&mut bytes).map(|()| [vec![length], bytes].concat())
}
