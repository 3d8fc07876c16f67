//! Hides the user's credentials and the sockets of services, but for those that the grant names.

use std::path::{Path, PathBuf};

use askfirst_effects::{Fact, Registry};
use askfirst_policy::{Login, Reveal};
use askfirst_programs::BUILT_IN;
use askfirst_sandbox::Profile;

use super::site::Site;

/// Sockets that run commands outside the sandbox or hold the user's keys, and that no program gets. Landlock closes
/// every socket only from version 9 on, so these and the programs' own are hidden as well.
const SERVICES: &str = "/tmp/.X11-unix $XDG_RUNTIME_DIR/keyring";

pub(super) fn apply(site: &Site<'_>, profile: &mut Profile) {
    let grant = site.grant;
    profile.hidden.extend(site.listed(Fact::Login).chain(site.listed(Fact::Sockets)).chain(site.paths(SERVICES)));
    profile.hidden.push(site.environment.state.clone());

    for login in grant.logins.iter().filter(|login| is_in_use(login, site)) {
        login.uses.iter().for_each(|path| reveal(&mut profile.hidden, path));
        profile.sockets.extend_from_slice(&login.uses);
        profile.writable.extend_from_slice(&login.renews);
    }
    for revealed in &grant.revealed {
        match revealed {
            Reveal::Itself(path) if !profile.hidden.iter().any(|secret| path.starts_with(secret)) => {}
            Reveal::Itself(path) | Reveal::Tree(path) => reveal(&mut profile.hidden, path),
        }
    }
    if grant.reads_state {
        reveal(&mut profile.hidden, &site.environment.state);
    }
    if grant.administers {
        let buses = BUILT_IN.fact("systemctl", Fact::Sockets).into_iter().flat_map(|spec| site.moves.all(spec));
        buses.for_each(|bus| reveal(&mut profile.hidden, &bus));
    }
}

/// A program that has a login on this machine, and does not get it.
pub(super) fn kept_from<'a>(site: &Site<'a>) -> Option<&'a str> {
    let is_missed = |login: &&Login| is_in_use(login, site) && login.uses.iter().any(|path| path.exists());
    site.grant.withheld.iter().find(is_missed).map(|login| login.program.as_str())
}

fn is_in_use(login: &Login, site: &Site<'_>) -> bool {
    let says_to_sign = |file: PathBuf| {
        let text = askfirst_state::files::read_regular(&file, 1 << 20).unwrap_or_default();
        let text = String::from_utf8_lossy(&text).to_ascii_lowercase();
        text.lines().any(|it| it.contains("gpgsign") && it.contains("true"))
    };
    let own = site.repository.iter().map(|repository| repository.common.join("config"));
    !login.only_to_sign || site.paths("~/.gitconfig $XDG_CONFIG_HOME/git/config").chain(own).any(says_to_sign)
}

/// Shows `path` and all below it. What lies beside it in a hidden folder stays hidden.
fn reveal(hidden: &mut Vec<PathBuf>, path: &Path) {
    while let Some(above) = hidden.iter().position(|secret| path.starts_with(secret) && secret != path) {
        let entries = hidden.swap_remove(above).read_dir().into_iter().flatten().flatten();
        hidden.extend(entries.map(|entry| entry.path()));
    }
    hidden.retain(|secret| !secret.starts_with(path));
}
