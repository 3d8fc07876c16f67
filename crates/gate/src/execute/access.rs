//! What a call may change: its workspace, scratch and caches, and what was approved.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use askfirst_effects::{
    Access, Act, Effect, Extent, GitLoss, HOST_SETTINGS, Part, Place, SYSTEM_SETTINGS, Subject, Target,
};
use askfirst_sandbox::Profile;

use super::caches;
use super::job::{Job, program, subcommand};

const SCRATCH: &str = "/tmp /var/tmp /dev/shm $TMPDIR";
/// A plain `pip install` is a write, wherever the active environment lies.
const ENVIRONMENTS: &str = "$VIRTUAL_ENV $CONDA_PREFIX";
/// Name look-ups, and the databases that tests could reach on loopback anyway.
const EVERYDAY_SOCKETS: &str = "/run/avahi-daemon /run/mysqld /run/nscd /run/postgresql /run/redis \
    /run/systemd/resolve /run/systemd/userdb /var/lib/sss/pipes";
/// The subcommands of git and gh that write a repository's settings.
const CONFIGURING: &str = "branch checkout config init lfs pr remote repo sparse-checkout submodule switch worktree";
/// How many paths are opened, or closed, one by one. Each takes a mount and, for a moment, a file descriptor.
const MAX_SINGLE_PATHS: usize = 300;

pub(super) fn apply(job: &Job<'_>, profile: &mut Profile) {
    let is_not_all_of_home = |folder: &PathBuf| job.home != folder && folder.parent().is_some();
    profile.writable.extend(job.paths(SCRATCH).filter(is_not_all_of_home));
    profile.writable.extend(job.workspace.map(Path::to_owned));
    profile.writable.extend(job.repository.iter().map(|repository| repository.common.clone()));
    profile.writable.extend(caches::prepare(job));
    if job.does(&[Act::InstallLocally]) {
        profile.writable.extend(job.paths(ENVIRONMENTS).filter(is_not_all_of_home));
    }
    // What lies in a writable folder needs no entry, and an earlier command may have made it a symlink to anywhere.
    let all = profile.writable.clone();
    profile.writable.retain(|path| !all.iter().any(|folder| folder != path && opens(folder, path, job)));
    profile.sockets.extend(job.paths(EVERYDAY_SOCKETS).chain(job.workspace.map(Path::to_owned)));

    profile.administers = job.administers();
    profile.signals = profile.administers || job.does(&[Act::Signal, Act::KillByName]);
    if profile.administers {
        profile.sockets.push("/".into());
    }
    if is_unbounded(job) {
        profile.writable.push("/".into());
    } else {
        open_approved(job, profile);
    }
    profile.read_only.extend(gates_own(job));
    profile.read_only.extend(gits_own(job));
}

/// Whether what was approved could lie anywhere.
fn is_unbounded(job: &Job<'_>) -> bool {
    use Act::*;
    let is_anywhere = |target: &Target| target.extent == Extent::Unknown && target.place != Place::Foreign;
    job.administers()
        || job.does(&[ChangeGate, OpenShell, RunUnguardedAgent, RunUnnamed, RunUnseenCode, Schedule])
        || job.approved_effects().any(|effect| match effect {
            Effect::File { access, target } => access.changes() && is_anywhere(target),
            Effect::Discard { directory, .. } => is_anywhere(directory),
            effect => matches!(effect, Effect::Unparsed(_)),
        })
}

/// Paths to open up, by whether the change happens in them or to their entry in the folder above.
#[derive(Default)]
struct Openings {
    in_place: Vec<PathBuf>,
    entries: Vec<PathBuf>,
}

/// Whether a writable `folder` makes `path` writable. Home stays read-only even if it lies in a temp folder.
fn opens(folder: &Path, path: &Path, job: &Job<'_>) -> bool {
    path.starts_with(folder) && !(path.starts_with(job.home) && job.home.starts_with(folder))
}

fn open_approved(job: &Job<'_>, profile: &mut Profile) {
    let is_open = |path: &Path| profile.writable.iter().any(|folder| opens(folder, path, job));
    let Openings { mut in_place, mut entries } = openings(job);
    in_place.retain(|path| !is_open(path));
    if in_place.len() > MAX_SINGLE_PATHS {
        entries.append(&mut in_place);
    }
    let mut folders: Vec<&Path> =
        entries.iter().filter_map(|path| path.ancestors().skip(1).find(|it| it.is_dir())).collect();
    folders.sort_unstable();
    folders.dedup();
    folders.retain(|folder| !is_open(folder) && !in_place.iter().any(|open| folder.starts_with(open)));
    profile.writable.extend(in_place);
    profile.writable.extend(folders.iter().map(|folder| folder.to_path_buf()));

    // The kernel opens a folder to any change or to none, so the rest of what it holds is closed again, one by one.
    let wanted: HashSet<_> = entries.iter().chain(&profile.writable).collect();
    let listed = folders.into_iter().flat_map(|folder| folder.read_dir().into_iter().flatten().flatten());
    let neighbours =
        listed.filter(|entry| entry.file_type().is_ok_and(|kind| !kind.is_symlink())).map(|entry| entry.path());
    profile.read_only.extend(neighbours.filter(|path| !wanted.contains(path)).take(MAX_SINGLE_PATHS));
    if !profile.writable.iter().any(|folder| folder == job.home) {
        profile.read_only.push(job.home.to_owned());
    }
}

fn openings(job: &Job<'_>) -> Openings {
    let mut openings = Openings::default();
    for (part, effect) in job.approved.iter().copied() {
        match effect {
            Effect::File { access, target } if access.changes() && is_openable(target.place) => {
                let Some(path) = target.bound() else { continue };
                let keeps_entry = match access {
                    _ if target.extent != Extent::Exact => true,
                    Access::Remove | Access::RemoveTree | Access::MoveAway => false,
                    // A redirect writes into the file. A program may put a new one in its place.
                    Access::Overwrite => path.is_dir() || !matches!(part.subject, Subject::Command(_)),
                    _ => true,
                };
                if keeps_entry && path.exists() { openings.in_place.push(path) } else { openings.entries.push(path) }
            }
            Effect::Discard { loss: GitLoss::WorkTree(path), .. } => openings.entries.push(path.clone()),
            Effect::Discard { directory, .. } => {
                let work_tree = directory.exact().and_then(|it| it.ancestors().find(|it| it.join(".git").exists()));
                openings.in_place.extend(work_tree.map(Path::to_owned));
            }
            _ => {}
        }
    }
    openings
}

fn is_openable(place: Place) -> bool {
    matches!(place, Place::Scratch | Place::Workspace | Place::Outside | Place::RunsLater | Place::Gate)
}

/// The gate's own, less what the call was approved to change.
fn gates_own(job: &Job<'_>) -> Vec<PathBuf> {
    if job.does(&[Act::ChangeGate]) {
        return Vec::new();
    }
    let mut roots: Vec<&Path> = [job.home].into_iter().chain(job.workspace).collect();
    roots.extend(
        Some(job.cwd.as_path())
            .filter(|cwd| !roots.contains(cwd) && job.workspace.is_some_and(|it| cwd.starts_with(it))),
    );
    let settings = roots.iter().flat_map(|root| HOST_SETTINGS.iter().map(|name| root.join(name)));
    let own = settings.chain(SYSTEM_SETTINGS.iter().map(PathBuf::from)).chain(job.own.iter().map(PathBuf::from));
    let approved: Vec<_> = job.changes().filter(|(_, target)| target.place == Place::Gate).collect();
    own.filter(|path| !approved.iter().any(|(_, target)| overlaps(target, path))).collect()
}

/// What git would run later, outside the sandbox, less what the call was approved to change.
fn gits_own(job: &Job<'_>) -> Vec<PathBuf> {
    let Some(repository) = job.repository.as_ref().filter(|_| !job.does(&[Act::Schedule])) else { return Vec::new() };
    let hooks = repository.common.join("hooks");
    // Only what exists can be guarded. If this fails, the call cannot create it either.
    _ = std::fs::create_dir(&hooks);
    let mut guarded = vec![hooks];
    if !job.parts.iter().any(|part| may_configure_git(part, job)) {
        guarded.extend(repository.settings());
        guarded.extend(job.workspace.map(|it| it.join(".git")).filter(|marker| marker.is_file()));
    }
    let is_meant = |(access, target): &(Access, &Target)| {
        target.place >= Place::RunsLater || access.changes_contents() && target.exact().is_some()
    };
    let approved: Vec<_> = job.changes().filter(is_meant).collect();
    guarded.retain(|path| path.exists() && !approved.iter().any(|(_, target)| overlaps(target, path)));
    guarded
}

/// The gate has read git's own arguments. Beside code that it has not read, only the subcommands that need to may.
fn may_configure_git(part: &Part, job: &Job<'_>) -> bool {
    let needs_to = || subcommand(part).is_some_and(|name| CONFIGURING.split(' ').any(|listed| listed == name));
    matches!(program(part), Some("git" | "gh" | "glab"))
        && part.effects.iter().any(|effect| *effect != Effect::Act(Act::Inspect))
        && (!job.runs_code() || needs_to())
}

fn overlaps(target: &Target, path: &Path) -> bool {
    let real = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let mut named = target.bound().into_iter().chain(target.alias.clone());
    named.any(|named| [path, &real].iter().any(|path| named.starts_with(path) || path.starts_with(&named)))
}
