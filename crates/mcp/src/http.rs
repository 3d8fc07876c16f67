//! How HTTP is set up: for MCP servers, and for the agent's models and `fetch`.

use std::net::{Ipv4Addr, SocketAddr};
use std::time::Duration;

use askfirst_effects::{NetworkHost, Value};
use reqwest::{Client, ClientBuilder, Url, redirect};

const CONNECTING: Duration = Duration::from_secs(30);

/// The makings of a client for `url`'s host. It follows no redirect, since nobody has judged where one leads.
pub fn client_for(url: &Url) -> ClientBuilder {
    #[allow(deprecated, reason = "ring has no post-quantum key exchange, but it is the provider that we build with")]
    let provider = rustls::crypto::ring::default_provider();
    // It fails only if there is one already.
    _ = provider.install_default();
    let mut client = Client::builder()
        .user_agent(concat!("askfirst/", env!("CARGO_PKG_VERSION")))
        .redirect(redirect::Policy::none())
        .connect_timeout(CONNECTING);
    if url.scheme() == "http" {
        // Plain HTTP must work on a machine that has no certificates.
        client = client.tls_certs_only([]);
    }
    if is_loopback(url) {
        client = client.no_proxy();
    }
    match url.domain().filter(|name| is_loopback(url) && *name != "localhost") {
        // Some resolvers ask the network about `x.localhost`, and might be told another machine.
        Some(name) => client.resolve(name, SocketAddr::from((Ipv4Addr::LOCALHOST, 0))),
        None => client,
    }
}

/// `None` unless `text` is a whole http or https address.
pub fn web_address(text: &str) -> Option<Url> {
    Url::parse(text.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"))
}

pub fn is_loopback(url: &Url) -> bool {
    NetworkHost::of(Value::literal(url.host_str().unwrap_or_default()).as_arg()).is_loopback()
}
