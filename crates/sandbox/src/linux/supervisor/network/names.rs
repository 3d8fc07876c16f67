//! The names of addresses: from the hosts file, and from what the machine's name servers answered.

use std::collections::BTreeMap;
use std::net::{IpAddr, Ipv4Addr, SocketAddr, SocketAddrV6};
use std::sync::{Mutex, PoisonError};

const NAME_SERVER_PORT: u16 = 53;
/// A name with a wildcard record could otherwise be given without end.
const MAX_NAMES_OF_ONE: usize = 64;

pub(super) struct Names {
    pub(super) servers: Vec<SocketAddr>,
    /// What the resolver appends to a short name, each with its leading dot.
    suffixes: Vec<String>,
    hosts_file: String,
    /// The latest first.
    learnt: Mutex<BTreeMap<IpAddr, Vec<String>>>,
}

impl Names {
    pub(super) fn of_this_machine() -> Names {
        let read = |path| String::from_utf8_lossy(&std::fs::read(path).unwrap_or_default()).into_owned();
        let settings = read("/etc/resolv.conf");
        let values = |keys: &'static [&str]| {
            let lines = settings.lines().map(str::split_whitespace);
            lines.filter_map(|mut words| keys.contains(&words.next()?).then_some(words)).flatten()
        };
        let mut servers: Vec<_> = values(&["nameserver"]).filter_map(server).collect();
        if servers.is_empty() {
            servers.push((Ipv4Addr::LOCALHOST, NAME_SERVER_PORT).into());
        }
        let suffixes = values(&["search", "domain"]).filter_map(plain).map(|name| format!(".{name}")).collect();
        Names { servers, suffixes, hosts_file: read("/etc/hosts"), learnt: Mutex::default() }
    }

    pub(super) fn is_server(&self, address: SocketAddr) -> bool {
        self.servers.iter().any(|it| it.port() == address.port() && it.ip() == address.ip().to_canonical())
    }

    /// The latest look-up first, and the address itself last.
    pub(super) fn of(&self, ip: IpAddr) -> Vec<String> {
        let ip = ip.to_canonical();
        let mut names =
            self.learnt.lock().unwrap_or_else(PoisonError::into_inner).get(&ip).cloned().unwrap_or_default();
        for line in self.hosts_file.lines() {
            let mut words = line.split('#').next().unwrap_or_default().split_whitespace();
            if words.next().and_then(|first| first.parse().ok()) == Some(ip) {
                names.extend(words.filter_map(plain));
            }
        }
        names.push(ip.to_string());
        names
    }

    /// `name`, and the short name that the resolver may have made it from.
    pub(super) fn spellings(&self, name: &str) -> Vec<String> {
        let short = self.suffixes.iter().filter_map(|suffix| name.strip_suffix(suffix.as_str()));
        [name].into_iter().chain(short).map(str::to_owned).collect()
    }

    pub(super) fn learn(&self, name: &str, ip: IpAddr) {
        let spellings = self.spellings(name);
        let mut learnt = self.learnt.lock().unwrap_or_else(PoisonError::into_inner);
        let names = learnt.entry(ip.to_canonical()).or_default();
        names.retain(|known| !spellings.contains(known));
        names.splice(..0, spellings);
        names.truncate(MAX_NAMES_OF_ONE);
    }
}

/// In lower case and with no final dot, if it is a host's name at all. One that reads as an address is not.
pub(super) fn plain(name: &str) -> Option<String> {
    let name = name.trim_end_matches('.');
    let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-._".contains(&byte));
    (is_plain && (1..=253).contains(&name.len()) && name.parse::<IpAddr>().is_err()).then(|| name.to_ascii_lowercase())
}

/// Reads `192.0.2.1`, or `fe80::1%eth0`.
fn server(text: &str) -> Option<SocketAddr> {
    let Some((ip, device)) = text.split_once('%') else {
        return Some((text.parse::<IpAddr>().ok()?, NAME_SERVER_PORT).into());
    };
    let index = std::fs::read_to_string(format!("/sys/class/net/{device}/ifindex")).unwrap_or_else(|_| device.into());
    Some(SocketAddrV6::new(ip.parse().ok()?, NAME_SERVER_PORT, 0, index.trim().parse().ok()?).into())
}
