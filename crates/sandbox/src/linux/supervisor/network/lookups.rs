//! Passes name look-ups on to the machine's name servers, and learns from the answers (RFC 1035).

use std::io::{self, Read, Write};
use std::net::{IpAddr, SocketAddr, TcpStream, UdpSocket};
use std::sync::Arc;
use std::time::Duration;

use super::address::datagram_socket_to;
use super::door::Door;
use super::names::plain;
use crate::linux::sys;

const HEADER_BYTES: usize = 12;
const MAX_MESSAGE_BYTES: usize = u16::MAX as usize;
const PATIENCE: Duration = Duration::from_secs(10);
const SERVER_FAILURE: u8 = 2;
const NO_SUCH_NAME: u8 = 3;
const IPV4_RECORD: u16 = 1;
const IPV6_RECORD: u16 = 28;

/// Serves the queries that come to `stand_in`, each on a thread, so that a slow one holds up no other.
pub(super) fn relay_datagrams(door: &Arc<Door>, stand_in: UdpSocket, server: SocketAddr) -> io::Result<()> {
    let (stand_in, mut buffer) = (Arc::new(stand_in), vec![0; MAX_MESSAGE_BYTES]);
    loop {
        let (length, client) = stand_in.recv_from(&mut buffer)?;
        let query = buffer.get(..length).unwrap_or_default().to_vec();
        let (door, stand_in) = (Arc::clone(door), Arc::clone(&stand_in));
        _ = sys::start_thread(move || {
            let ask = || {
                let (socket, mut reply) = (datagram_socket_to(server)?, vec![0; MAX_MESSAGE_BYTES]);
                socket.set_read_timeout(Some(PATIENCE))?;
                socket.send(&query)?;
                let length = socket.recv(&mut reply)?;
                reply.truncate(length);
                Ok(reply)
            };
            stand_in.send_to(&answer(&door, &query, ask)?, client).map(drop)
        });
    }
}

pub(super) fn relay_stream(door: &Door, client: &TcpStream, server: SocketAddr) -> io::Result<()> {
    let read = |mut stream: &TcpStream| {
        let mut length = [0; 2];
        stream.read_exact(&mut length)?;
        let mut message = vec![0; u16::from_be_bytes(length).into()];
        stream.read_exact(&mut message).map(|()| message)
    };
    let write = |mut stream: &TcpStream, message: &[u8]| {
        stream.write_all(&[&(message.len() as u16).to_be_bytes(), message].concat())
    };
    loop {
        let query = read(client)?;
        let ask = || {
            let server = TcpStream::connect_timeout(&server, PATIENCE)?;
            server.set_read_timeout(Some(PATIENCE))?;
            write(&server, &query).and_then(|()| read(&server))
        };
        write(client, &answer(door, &query, ask)?)?;
    }
}

fn answer(door: &Door, query: &[u8], ask: impl FnOnce() -> io::Result<Vec<u8>>) -> io::Result<Vec<u8>> {
    let (name, rest) = question(query).ok_or(io::ErrorKind::InvalidData)?;
    let asked = query.get(..query.len() - rest.len()).unwrap_or_default();
    if name.iter().flat_map(|name| door.names().spellings(name)).any(|name| door.forbids(&name)) {
        return Ok(failure(asked, NO_SUCH_NAME));
    }
    let Ok(reply) = ask() else { return Ok(failure(asked, SERVER_FAILURE)) };
    if let Some((Some(name), records)) = question(&reply) {
        addresses(records, count(&reply, 1)).for_each(|ip| door.names().learn(&name, ip));
    }
    Ok(reply)
}

/// How many questions (0) or answers (1) a message has.
fn count(message: &[u8], section: usize) -> u16 {
    message.get(4 + 2 * section..).and_then(<[u8]>::first_chunk).map_or(0, |count| u16::from_be_bytes(*count))
}

/// The name in a message's one question, if it could be a host's, and the records that follow the question.
fn question(message: &[u8]) -> Option<(Option<String>, &[u8])> {
    let (labels, rest) = labels(message.get(HEADER_BYTES..).filter(|_| count(message, 0) == 1)?)?;
    let has_dot = labels.iter().any(|label| label.contains(&b'.'));
    let name = str::from_utf8(&labels.join(&b'.')).ok().filter(|_| !has_dot).and_then(plain);
    // Its type and class.
    Some((name, rest.get(4..)?))
}

/// The labels of the name that `bytes` begin with, up to any pointer, and what follows the name.
fn labels(mut bytes: &[u8]) -> Option<(Vec<&[u8]>, &[u8])> {
    const POINTER: u8 = 0xc0;
    let mut labels = Vec::new();
    loop {
        let (label, rest) = match bytes.split_first()? {
            (0, rest) => return Some((labels, rest)),
            (POINTER.., rest) => return Some((labels, rest.get(1..)?)),
            (length, rest) => rest.split_at_checked(usize::from(*length))?,
        };
        labels.push(label);
        bytes = rest;
    }
}

/// Whatever aliases lie between, the addresses in an answer are those of the name in its question.
fn addresses(mut records: &[u8], count: u16) -> impl Iterator<Item = IpAddr> {
    let next = move || {
        let (&[kind @ .., _, _, _, _, _, _, high, low], rest) = labels(records)?.1.split_first_chunk::<10>()?;
        let (data, rest) = rest.split_at_checked(u16::from_be_bytes([high, low]).into())?;
        records = rest;
        Some(match u16::from_be_bytes(kind) {
            IPV4_RECORD => <[u8; 4]>::try_from(data).ok().map(IpAddr::from),
            IPV6_RECORD => <[u8; 16]>::try_from(data).ok().map(IpAddr::from),
            _ => None,
        })
    };
    std::iter::from_fn(next).take(count.into()).flatten()
}

/// `asked` is a query up to the end of its question.
fn failure(asked: &[u8], code: u8) -> Vec<u8> {
    const IS_REPLY: u8 = 0x80;
    const CAN_RECURSE: u8 = 0x80;
    let mut reply = asked.to_vec();
    if let Some([_, _, flags, status, _, _, other_counts @ ..]) = reply.first_chunk_mut::<HEADER_BYTES>() {
        (*flags, *status, *other_counts) = (*flags | IS_REPLY, CAN_RECURSE | code, [0; 6]);
    }
    reply
}

#[cfg(test)]
mod tests {
    use super::*;

    const REPLY: &[u8] = b"\0\x07\x81\x80\0\x01\0\x02\0\0\0\x01\x02DB\x04test\0\0\x01\0\x01\
        \xc0\x0c\0\x05\0\x01\0\0\0\x3c\0\x04\x01a\xc0\x0f\
        \x01a\xc0\x0f\0\x01\0\x01\0\0\0\x3c\0\x04\xc0\0\x02\x07\
        \x02ns\xc0\x0f\0\x01\0\x01\0\0\0\x3c\0\x04\xc0\0\x02\x35";

    fn read(reply: &[u8]) -> Option<(String, Vec<IpAddr>)> {
        let (name, records) = question(reply)?;
        Some((name?, addresses(records, count(reply, 1)).collect()))
    }

    #[test]
    fn only_the_answers_belong_to_the_name() {
        assert_eq!(read(REPLY), Some(("db.test".into(), vec![[192, 0, 2, 7].into()])));
    }

    #[test]
    fn a_reply_that_is_cut_short_gives_no_address() {
        assert!((0..59).all(|length| read(&REPLY[..length]).is_none_or(|(_, addresses)| addresses.is_empty())));
    }

    #[test]
    fn a_label_cannot_pass_for_two() {
        assert_eq!(read(b"\0\0\0\0\0\x01\0\0\0\0\0\0\x07db.test\0\0\x01\0\x01"), None);
    }
}
