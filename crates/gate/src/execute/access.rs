//! What a command may change: its workspace, scratch and caches, and what its grant opens.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use askfirst_effects::{Fact, Registry};
use askfirst_policy::{Opening, Unguarded};
use askfirst_programs::BUILT_IN;
use askfirst_sandbox::Profile;
use askfirst_state::Repository;

use super::caches;
use super::site::Site;

const SCRATCH: &str = "/tmp /var/tmp /dev/shm $TMPDIR";
const ENVIRONMENTS: &str = "$VIRTUAL_ENV $CONDA_PREFIX";
/// Name look-ups, and the databases that tests could reach on loopback anyway.
const EVERYDAY_SOCKETS: &str = "/run/avahi-daemon /run/mysqld /run/nscd /run/postgresql /run/redis \
    /run/systemd/resolve /run/systemd/userdb /var/lib/sss/pipes";
/// How many paths are opened, or closed, one by one. Each takes a mount and, for a moment, a file descriptor.
const MAX_SINGLE_PATHS: usize = 300;

pub(super) fn apply(site: &Site<'_>, profile: &mut Profile) {
    let grant = site.grant;
    let is_not_all_of_home = |folder: &PathBuf| site.home() != folder && folder.parent().is_some();
    profile.writable.extend(site.paths(SCRATCH).filter(is_not_all_of_home));
    profile.writable.extend(site.workspace.map(Path::to_owned));
    profile.writable.extend(site.repository.iter().map(|repository| repository.common.clone()));
    for folder in &grant.folders {
        // Only what exists can be opened by itself, and git takes an empty folder for a new work tree.
        _ = std::fs::create_dir_all(folder);
        profile.writable.push(folder.clone());
    }
    profile.writable.extend(caches::prepare(site));
    if grant.installs {
        profile.writable.extend(site.paths(ENVIRONMENTS).filter(is_not_all_of_home));
    }
    if !rustix::process::geteuid().is_root() {
        // A browser sets up its own sandbox there. An ordinary user can change nothing else in it that matters.
        profile.writable.push("/proc".into());
    }
    // What lies in a writable folder needs no entry, and an earlier command may have made it a symlink to anywhere.
    let all: HashSet<_> = profile.writable.iter().cloned().collect();
    profile.writable.retain(|path| !path.ancestors().skip(1).any(|it| all.contains(it) && opens(it, path, site)));
    profile.sockets.extend(site.paths(EVERYDAY_SOCKETS).chain(site.workspace.map(Path::to_owned)));

    profile.sockets.extend_from_slice(&grant.sockets);

    (profile.administers, profile.signals) = (grant.administers, grant.signals);
    if grant.administers {
        profile.sockets.push("/".into());
    }
    if grant.writes_anywhere {
        profile.writable.push("/".into());
    } else {
        open_approved(site, profile);
    }
    profile.read_only.extend(gates_own(site));
    let tops = site.workspace.into_iter().chain(grant.folders.iter().map(PathBuf::as_path));
    profile.read_only.extend(tops.flat_map(|top| gits_own(site, top)));
}

/// Whether a writable `folder` makes `path` writable. Home stays read-only even if it lies in a temp folder.
fn opens(folder: &Path, path: &Path, site: &Site<'_>) -> bool {
    path.starts_with(folder) && !(path.starts_with(site.home()) && site.home().starts_with(folder))
}

fn open_approved(site: &Site<'_>, profile: &mut Profile) {
    let is_open = |path: &Path| profile.writable.iter().any(|folder| opens(folder, path, site));
    let (mut in_place, mut entries) = in_place_and_entries(&site.grant.writable);
    in_place.retain(|path| !is_open(path));
    if in_place.len() > MAX_SINGLE_PATHS {
        entries.append(&mut in_place);
    }
    let mut folders: Vec<&Path> =
        entries.iter().filter_map(|path| path.ancestors().skip(1).find(|it| it.is_dir())).collect();
    folders.sort_unstable();
    folders.dedup();
    folders.retain(|folder| !is_open(folder) && !in_place.iter().any(|open| folder.starts_with(open)));
    profile.writable.extend(in_place.iter().chain(&folders).map(|path| path.to_path_buf()));

    // The kernel opens a folder to any change or to none, so the rest of what it holds is closed again, one by one.
    let wanted: HashSet<_> = entries.into_iter().chain(profile.writable.iter().map(PathBuf::as_path)).collect();
    let listed = folders.into_iter().flat_map(|folder| folder.read_dir().into_iter().flatten().flatten());
    let neighbours =
        listed.filter(|entry| entry.file_type().is_ok_and(|kind| !kind.is_symlink())).map(|entry| entry.path());
    profile.read_only.extend(neighbours.filter(|path| !wanted.contains(path.as_path())).take(MAX_SINGLE_PATHS));
    if !profile.writable.iter().any(|folder| folder == site.home()) {
        profile.read_only.push(site.home().to_owned());
    }
}

/// The paths that are changed where they lie, and those whose entry in the folder above is.
fn in_place_and_entries(openings: &[Opening]) -> (Vec<&Path>, Vec<&Path>) {
    let (mut in_place, mut entries) = (Vec::new(), Vec::new());
    for opening in openings {
        match opening {
            Opening::Contents(path) if path.exists() => in_place.push(path.as_path()),
            Opening::Replacement(path) if path.is_dir() => in_place.push(path),
            Opening::Contents(path) | Opening::Replacement(path) | Opening::Entry(path) => entries.push(path.as_path()),
            Opening::Existing(path) => in_place.extend(Some(path.as_path()).filter(|it| it.exists())),
            Opening::WorkTree(path) => in_place.extend(path.ancestors().find(|it| it.join(".git").exists())),
        }
    }
    (in_place, entries)
}

fn gates_own(site: &Site<'_>) -> Vec<PathBuf> {
    let mut roots: Vec<&Path> = site.workspace.into_iter().collect();
    if !roots.contains(&site.cwd.as_path()) && site.workspace.is_some_and(|it| site.cwd.starts_with(it)) {
        roots.push(&site.cwd);
    }
    // A new work tree gets the settings that its commit holds.
    let is_filled = |folder: &&PathBuf| folder.read_dir().is_ok_and(|mut entries| entries.next().is_some());
    roots.extend(site.grant.folders.iter().filter(is_filled).map(PathBuf::as_path));
    let relative = || BUILT_IN.every(Fact::Settings).filter(|name| !name.starts_with('/'));
    let settings = roots.iter().flat_map(|root| relative().map(|name| root.join(name)));
    let own = settings.chain(site.listed(Fact::Settings)).chain(site.own.iter().map(PathBuf::from));
    own.filter(|path| is_guarded(path, &site.grant.settings)).collect()
}

/// What git would run later, outside the sandbox.
fn gits_own(site: &Site<'_>, top: &Path) -> Vec<PathBuf> {
    let Some(repository) = Repository::of(top) else { return Vec::new() };
    let hooks = repository.common.join("hooks");
    let marker = Some(top.join(".git")).filter(|marker| marker.is_file());
    let config = repository.settings().into_iter().chain(marker).filter(|it| is_guarded(it, &site.grant.git_config));
    config.chain(Some(hooks).filter(|it| is_guarded(it, &site.grant.git_hooks))).collect()
}

fn is_guarded(path: &Path, unguarded: &Unguarded) -> bool {
    match unguarded {
        Unguarded::All => false,
        Unguarded::At(approved) if approved.is_empty() => true,
        Unguarded::At(approved) => {
            let real = path.canonicalize().unwrap_or_else(|_| path.to_owned());
            !approved.iter().any(|named| [path, &real].iter().any(|it| named.starts_with(it) || it.starts_with(named)))
        }
    }
}
