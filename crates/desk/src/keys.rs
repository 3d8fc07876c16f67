//! Who may answer.
//!
//! An agent runs as the user, so it can read any file and any command line. A link is therefore good for one
//! exchange, for a secret that only this process and the page hold. It is no cookie, since a browser stores those
//! and sends them to every port of a host. The maps' hashes are keyed at random, so timing tells nothing of a key.

use std::collections::{HashMap, HashSet};
use std::io;
use std::time::{Duration, Instant};

const LINK_LIFETIME: Duration = Duration::from_secs(5 * 60);

#[derive(Default)]
pub(crate) struct Keys {
    links: HashMap<String, Link>,
    secrets: HashSet<String>,
}

struct Link {
    made: Instant,
    exchanged_for: Option<String>,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Exchange {
    Secret(String),
    /// Somebody else was first, who may have been an agent. Their secret no longer works.
    UsedBefore,
    Unknown,
}

impl Keys {
    pub(crate) fn new_link(&mut self) -> io::Result<String> {
        let token = random()?;
        self.links.insert(token.clone(), Link { made: Instant::now(), exchanged_for: None });
        Ok(token)
    }

    pub(crate) fn exchange(&mut self, token: &str, now: Instant) -> io::Result<Exchange> {
        self.links.retain(|_, link| now.duration_since(link.made) < LINK_LIFETIME);
        let Some(link) = self.links.get_mut(token) else { return Ok(Exchange::Unknown) };
        if let Some(secret) = &link.exchanged_for {
            self.secrets.remove(secret);
            return Ok(Exchange::UsedBefore);
        }
        let secret = random()?;
        link.exchanged_for = Some(secret.clone());
        self.secrets.insert(secret.clone());
        // The user has a page now, so a link that is left on the screen serves only somebody else.
        self.links.retain(|_, link| link.exchanged_for.is_some());
        Ok(Exchange::Secret(secret))
    }

    pub(crate) fn admits(&self, secret: &str) -> bool {
        self.secrets.contains(secret)
    }
}

fn random() -> io::Result<String> {
    let mut bytes = [0; 20];
    getrandom::fill(&mut bytes).map_err(|error| io::Error::other(error.to_string()))?;
    Ok(hex::encode(bytes))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_lapses() {
        let mut keys = Keys::default();
        let link = keys.new_link().unwrap();
        assert_eq!(keys.exchange(&link, Instant::now() + LINK_LIFETIME).unwrap(), Exchange::Unknown);
    }

    #[test]
    fn using_one_link_ends_the_others() {
        let mut keys = Keys::default();
        let (opened, printed) = (keys.new_link().unwrap(), keys.new_link().unwrap());
        let Exchange::Secret(secret) = keys.exchange(&opened, Instant::now()).unwrap() else { panic!() };
        assert_eq!(keys.exchange(&printed, Instant::now()).unwrap(), Exchange::Unknown);
        assert!(keys.admits(&secret) && !keys.admits(&opened));
    }
}
