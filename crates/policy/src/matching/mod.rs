//! Whether a rule matches. The two directions differ on purpose.

pub(crate) mod generous;
pub(crate) mod narrow;

use askfirst_effects::Host;

fn is_in_domain(host: &Host, name: &str, subdomains: bool) -> bool {
    let Host::Named(host) = host else { return false };
    if subdomains { host.strip_suffix(name).is_some_and(|start| start.ends_with('.')) } else { host == name }
}
