//! Landlock: bounds writes, Unix sockets and signals, and keeps the child from tracing or reading other processes.

use std::io;
use std::os::fd::OwnedFd;
use std::path::Path;

use landlock::{
    ABI, Access, AccessFs, AccessNet, BitFlags, PathBeneath, PathFd, RulesetAttr, RulesetCreated, RulesetCreatedAttr,
    Scope,
};

use super::{Layout, sys};
use crate::{Profile, Support};

pub(super) struct Ruleset {
    rules: OwnedFd,
    /// What the child may do to the files behind its own output streams.
    stream_access: u64,
}

impl Ruleset {
    pub(super) fn new(profile: &Profile, layout: &Layout, support: Support) -> io::Result<Ruleset> {
        let abi = ABI::from(i32::from(support.landlock));
        let mut handled = AccessFs::from_write(abi);
        let writing = handled & !(AccessFs::ResolveUnix | AccessFs::MakeBlock | AccessFs::MakeChar);
        let connecting = handled & AccessFs::ResolveUnix;
        // Without mounts, the only way to hide a file is to allow reading everything else.
        let mut hidden: Vec<&Path> = layout.hidden.iter().map(AsRef::as_ref).collect();
        hidden.retain(|path| !support.namespaces && !layout.lies_in_writable(path));
        handled.set(AccessFs::ReadFile, !hidden.is_empty());

        let mut rules =
            create(handled, scopes(profile, abi), profile.watch_under(support).is_some()).map_err(io::Error::other)?;
        for path in layout.writable() {
            allow(&mut rules, path, writing)?;
        }
        // With mounts, the other devices are closed already, and the child's own terminals are not there yet.
        let all_devices = ["/dev".into()];
        for path in if support.namespaces { all_devices.as_slice() } else { &layout.devices } {
            allow(&mut rules, path, writing & AccessFs::from_file(abi))?;
        }
        for path in &profile.sockets {
            allow(&mut rules, path, connecting)?;
        }
        if !hidden.is_empty() {
            allow_reading_around(&mut rules, Path::new("/"), &hidden)?;
        }
        let rules = Option::from(rules).ok_or_else(|| io::Error::other("the kernel made no Landlock ruleset"))?;
        Ok(Ruleset { rules, stream_access: (handled & (AccessFs::WriteFile | AccessFs::Truncate)).bits() })
    }

    pub(super) fn enter(&self) -> io::Result<()> {
        // `> /dev/stderr` opens the stream's file anew, wherever it lies. A pipe takes no rule and needs none.
        for stream in [libc::STDOUT_FILENO, libc::STDERR_FILENO] {
            if sys::is_open_for_writing(stream) {
                _ = sys::landlock_allow(&self.rules, stream, self.stream_access);
            }
        }
        sys::landlock_restrict(&self.rules)
    }
}

fn scopes(profile: &Profile, abi: ABI) -> BitFlags<Scope> {
    let mut scopes = Scope::from_all(abi);
    if profile.signals {
        scopes.remove(Scope::Signal);
    }
    // An abstract socket has no path, so only a profile that opens every path opens those.
    if profile.sockets.iter().any(|path| path == Path::new("/")) {
        scopes.remove(Scope::AbstractUnixSocket);
    }
    scopes
}

fn create(
    handled: BitFlags<AccessFs>,
    scopes: BitFlags<Scope>,
    is_watched: bool,
) -> Result<RulesetCreated, landlock::RulesetError> {
    let ruleset = landlock::Ruleset::default().handle_access(handled)?;
    // With no rule for any port, only the supervisor can connect a socket.
    let ruleset = if is_watched { ruleset.handle_access(AccessNet::ConnectTcp)? } else { ruleset };
    if scopes.is_empty() { ruleset.create() } else { ruleset.scope(scopes)?.create() }
}

/// A path that cannot be opened gets no rule, which leaves it closed.
fn allow(rules: &mut RulesetCreated, path: &Path, access: BitFlags<AccessFs>) -> io::Result<()> {
    if !access.is_empty()
        && let Ok(opened) = PathFd::new(path)
    {
        rules.add_rule(PathBeneath::new(opened, access)).map_err(io::Error::other)?;
    }
    Ok(())
}

fn allow_reading_around(rules: &mut RulesetCreated, path: &Path, hidden: &[&Path]) -> io::Result<()> {
    if !hidden.iter().any(|secret| secret.starts_with(path)) {
        return allow(rules, path, AccessFs::ReadFile.into());
    }
    if !hidden.contains(&path) {
        for entry in path.read_dir().into_iter().flatten().flatten() {
            // A rule on a symlink would open its target, which has a rule of its own if it should.
            if !entry.file_type()?.is_symlink() {
                allow_reading_around(rules, &entry.path(), hidden)?;
            }
        }
    }
    Ok(())
}
