//! Who may answer.
//!
//! An agent runs as the user, so it can read any file and any command line. A link is therefore good for one
//! exchange, for a secret that only this process and the browser hold, both in memory. The maps' hashes are keyed at
//! random, so timing tells nothing of a key.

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

    /// A browser that `holds` a secret keeps it, and may come again with the link that gave it.
    pub(crate) fn exchange(&mut self, token: &str, holds: Option<&str>, now: Instant) -> io::Result<Exchange> {
        self.links.retain(|_, link| now.duration_since(link.made) < LINK_LIFETIME);
        let held = holds.and_then(|secret| self.secrets.get(secret)).cloned();
        let Some(link) = self.links.get_mut(token) else { return Ok(held.map_or(Exchange::Unknown, Exchange::Secret)) };
        if let Some(secret) = link.exchanged_for.as_ref().filter(|secret| held.as_ref() != Some(secret)) {
            self.secrets.remove(secret);
            return Ok(Exchange::UsedBefore);
        }
        let secret = held.map_or_else(random, Ok)?;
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
        assert_eq!(keys.exchange(&link, None, Instant::now() + LINK_LIFETIME).unwrap(), Exchange::Unknown);
    }

    #[test]
    fn a_browser_may_come_again_with_its_link_and_signs_out_whoever_took_another() {
        let mut keys = Keys::default();
        let mut sign_in = |link: Option<&str>, holds: Option<&str>| {
            let link = link.map_or_else(|| keys.new_link().unwrap(), str::to_owned);
            (keys.exchange(&link, holds, Instant::now()).unwrap(), link)
        };
        let (Exchange::Secret(own), link) = sign_in(None, None) else { panic!() };
        assert_eq!(sign_in(Some(&link), Some(&own)).0, Exchange::Secret(own.clone()));
        let (Exchange::Secret(taken), link) = sign_in(None, None) else { panic!() };
        assert_eq!(sign_in(Some(&link), Some(&own)).0, Exchange::UsedBefore);
        assert!(keys.admits(&own) && !keys.admits(&taken));
    }

    #[test]
    fn using_one_link_ends_the_others() {
        let mut keys = Keys::default();
        let (opened, printed) = (keys.new_link().unwrap(), keys.new_link().unwrap());
        let Exchange::Secret(secret) = keys.exchange(&opened, None, Instant::now()).unwrap() else { panic!() };
        assert_eq!(keys.exchange(&printed, None, Instant::now()).unwrap(), Exchange::Unknown);
        assert!(keys.admits(&secret) && !keys.admits(&opened));
    }
}
