//! The HTTP client, for models and for `fetch`.

use std::net::IpAddr;
use std::time::Duration;

use reqwest::{Client, Url, redirect};

/// A client for `url`'s host. It follows no redirect, since nobody has judged where one leads.
pub(crate) fn client_for(url: &Url) -> reqwest::Result<Client> {
    #[allow(deprecated, reason = "ring has no post-quantum key exchange, but it is the provider that we build with")]
    let provider = rustls::crypto::ring::default_provider();
    // It fails only if there is one already.
    _ = provider.install_default();
    let client = Client::builder()
        .user_agent(concat!("askfirst/", env!("CARGO_PKG_VERSION")))
        .redirect(redirect::Policy::none())
        .connect_timeout(Duration::from_secs(30));
    match (is_loopback(url), url.scheme()) {
        // A local server must work on a machine with no certificates.
        (true, "http") => client.no_proxy().tls_certs_only([]),
        (true, _) => client.no_proxy(),
        (false, _) => client,
    }
    .build()
}

pub(crate) fn web_address(text: &str) -> Option<Url> {
    Url::parse(text.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"))
}

pub(crate) fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default();
    host == "localhost" || host.trim_matches(['[', ']']).parse().is_ok_and(|address: IpAddr| address.is_loopback())
}
