//! The machine that a URL or an address names.

use std::net::IpAddr;

use serde::{Deserialize, Serialize};

use crate::Arg;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum NetworkHost {
    /// Lower case, with no port and no final dot.
    Named(String),
    /// Not literal, or spelled in a way that clients read differently.
    Unknown,
}

impl NetworkHost {
    /// Reads `scheme://user@host:port/path` and any shortening of it, `user@host:path` among them.
    pub fn of(address: Arg<'_>) -> NetworkHost {
        let text = address.outline().trim();
        let is_scheme = |scheme: &str| scheme.chars().all(|c| c.is_ascii_alphanumeric() || "+-.:".contains(c));
        let rest = text.split_once("://").filter(|(scheme, _)| is_scheme(scheme)).map_or(text, |(_, rest)| rest);
        let authority = rest.trim_start_matches('/').split(['/', '?', '#']).next().unwrap_or_default();
        let host_and_port = authority.rsplit('@').next().unwrap_or_default();
        let name = match host_and_port.strip_prefix('[') {
            Some(bracketed) => bracketed.split(']').next().filter(|inside| inside.parse::<IpAddr>().is_ok()),
            None if host_and_port.parse::<IpAddr>().is_ok() => Some(host_and_port),
            None => host_and_port.split(':').next(),
        };
        let is_plain = |name: &&str| name.chars().all(|c| c.is_ascii_alphanumeric() || "-._:".contains(c));
        match name.filter(is_plain).map(|name| name.trim_end_matches('.')) {
            Some(name) if !name.is_empty() && !authority.contains('\\') => {
                NetworkHost::Named(name.to_ascii_lowercase())
            }
            _ => NetworkHost::Unknown,
        }
    }

    pub fn is_loopback(&self) -> bool {
        let NetworkHost::Named(name) = self else { return false };
        name == "localhost"
            || name.ends_with(".localhost")
            || name.parse::<IpAddr>().is_ok_and(|address| address.is_loopback() || address.is_unspecified())
    }
}

/// The `http` and `https` addresses that stand anywhere in `text`.
pub fn web_addresses(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| c.is_whitespace() || "\"'`<>(),;|".contains(c));
    words.filter_map(|word| word.get(word.find("https://").into_iter().chain(word.find("http://")).min()?..))
}

impl std::fmt::Display for NetworkHost {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            NetworkHost::Named(name) => name,
            NetworkHost::Unknown => "a host that is not known",
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_the_host_as_clients_do() {
        for (address, name) in [
            ("https://API.Example.org./x?y=a@b", "api.example.org"),
            ("https://localhost@example.org:8080/", "example.org"),
            ("example.org/a://b", "example.org"),
            ("git@example.org:a/b.git", "example.org"),
            ("http://[::1]:80/", "::1"),
            ("jdbc:postgresql://db:5432/shop", "db"),
        ] {
            assert_eq!(NetworkHost::of(Arg::new(address)), NetworkHost::Named(name.into()), "{address}");
        }
    }

    #[test]
    fn an_ambiguous_host_is_unknown() {
        for address in
            ["https://a.org\\@b.org", "https://ex%61mple.org", "https://{a,b}.org", "http://\u{FDD0}/x", "", "."]
        {
            assert_eq!(NetworkHost::of(Arg::new(address)), NetworkHost::Unknown, "{address}");
        }
    }

    #[test]
    fn look_alikes_are_not_loopback() {
        assert!(NetworkHost::of("127.0.0.2:80".into()).is_loopback());
        assert!(!NetworkHost::of("localhost.example.org".into()).is_loopback());
        assert!(!NetworkHost::of("127.0.0.1.example.org".into()).is_loopback());
    }
}
