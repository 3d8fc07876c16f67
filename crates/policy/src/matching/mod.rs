//! Whether a rule matches. The two directions differ on purpose.

pub(crate) mod generous;
pub(crate) mod narrow;

use askfirst_effects::NetworkHost;

pub(crate) fn is_in_domain(host: &NetworkHost, name: &str, subdomains: bool) -> bool {
    let NetworkHost::Named(host) = host else { return false };
    if subdomains { host.strip_suffix(name).is_some_and(|start| start.ends_with('.')) } else { host == name }
}
