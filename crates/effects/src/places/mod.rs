//! The kind of place where a resolved path lies.

mod guarded;
mod secrets;

pub(crate) use guarded::linked_settings;
pub(crate) use secrets::is_secret;
pub use secrets::{is_sample_name, is_secret_file_name};

use std::path::Path;

use crate::filesystem::Filesystem;
use crate::value::EACH;
use crate::world::{within, within_any_case};
use crate::{Access, Fact, Place, Roots, World};

const TEMP_FOLDERS: [&str; 4] = ["/tmp", "/var/tmp", "/private/tmp", "/private/var/tmp"];

const PROGRAMS_FOLDERS: [&str; 4] = ["Library", "bin", "node_modules", "sbin"];

const SYSTEM_TREES: &str = "/Applications /Library /System /Users /Volumes /bin /boot /dev /etc /home /lib /lib32 \
    /lib64 /media /mnt /nix /opt /private /private/etc /private/var /proc /root /run /sbin /snap /srv /sys /usr \
    /usr/bin /usr/include /usr/lib /usr/lib64 /usr/libexec /usr/local /usr/sbin /usr/share /var /var/lib";

const ACCOUNT_FILES: &str = "doas.conf group gshadow master.passwd pam.d passwd polkit-1 shadow sudoers sudoers.d";

pub fn is_stream(path: &str) -> bool {
    let device = path.strip_prefix("/dev/").unwrap_or_default();
    matches!(device, "null" | "stdin" | "stdout" | "stderr" | "tty" | "zero" | "random" | "urandom" | "full")
        || ["/dev/fd/", "/proc/self/fd/"].iter().filter_map(|fds| path.strip_prefix(fds)).any(|fd| !fd.contains('/'))
}

/// `/`, a home, a folder above this user's home, or a system tree.
pub(crate) fn is_vital(path: &str, world: &World<'_>) -> bool {
    let is_a_home = |homes| within_any_case(path, homes).is_some_and(|name| !name.contains('/'));
    within_any_case(world.home, path).is_some() && !TEMP_FOLDERS.contains(&path)
        || SYSTEM_TREES.split_ascii_whitespace().any(|tree| tree.eq_ignore_ascii_case(path))
        || is_a_home("/home")
        || is_a_home("/Users")
}

/// The place of `path` for an access that changes it.
// e.g. write: echo > /tmp/clone/.git/hooks/pre-commit
// e.g. write: cd /tmp/clone && git reset --hard
// e.g. write: echo > ~/.claude/plans/next.md
// e.g. destructive: ln -s ~/Documents d && echo > d/tax.txt
// e.g. write: rm papers
// e.g. escalated: rm -r papers/
// e.g. escalated: rm -rf /tmp
// e.g. escalated: rm -rf /tmp/../home/dev/other
// e.g. escalated: mv .git /tmp/x
// e.g. every-time: mv evil .claude
// e.g. every-time: rm -rf ~/.cargo
// e.g. every-time: echo > .Claude/Settings.json
// e.g. write: echo > .claude/commands/fix.md
// e.g. destructive: chmod 700 ~
// e.g. refused: mv ~ /tmp/x
// e.g. refused: rm -rf ..
// e.g. refused: rm -rf /users/me
// e.g. refused: rm -rf /HOME/dev/*
// e.g. refused: echo x >> /ETC/Sudoers
pub(crate) fn place_of_change(path: &str, access: Access, files: &Filesystem<'_>) -> Place {
    let world = files.world();
    if let Some(place) = machine_place(path, access, world) {
        return place;
    }
    if guarded::is_installed_gate(path, access, world) {
        return Place::Gate;
    }
    let place = ordinary_place(path, access, files);
    match files.spellings(path).filter_map(|path| guarded::place_of(&path, access, files)).max() {
        Some(guarded) if !(place == Place::Scratch && is_in_scratch_repository(path, files)) => guarded,
        _ => place,
    }
}

pub(crate) fn machine_place(path: &str, access: Access, world: &World<'_>) -> Option<Place> {
    let whole = path.strip_suffix(EACH).map(|folder| if folder == "/" { folder } else { folder.trim_end_matches('/') });
    let wrecks = match access {
        Access::Add | Access::Fill | Access::Overwrite => false,
        Access::SetMode => whole.is_some() || path != world.home,
        _ => true,
    };
    if wrecks && is_vital(whole.unwrap_or(path), world) {
        return Some(Place::Vital);
    }
    let in_etc =
        within_any_case(path, "/etc").or(within_any_case(path, "/private/etc")).and_then(|rest| rest.split('/').next());
    if in_etc.is_some_and(|name| ACCOUNT_FILES.split_ascii_whitespace().any(|file| file.eq_ignore_ascii_case(name))) {
        return Some(Place::Accounts);
    }
    let is_hardware = |name: &str| !["shm", "pts/", "tty", "mqueue"].iter().any(|soft| name.starts_with(soft));
    (within_any_case(path, "/dev").is_some_and(is_hardware) || path == "/proc/sysrq-trigger").then_some(Place::Device)
}

/// Scratch, the workspace or outside. Of a temp folder, home and the workspace, the nearest one above the path decides.
pub(crate) fn ordinary_place(path: &str, access: Access, files: &Filesystem<'_>) -> Place {
    let world = files.world();
    let depth = |folder: &str| within(path, folder).map(|_| folder.len());
    let (workspace, home) = (world.workspace.and_then(depth), depth(world.home));
    let temp_folders = TEMP_FOLDERS.into_iter().chain(world.temp.filter(|temp| !is_vital(temp, world)));
    let temp = temp_folders.filter(|temp| *temp != path || access == Access::Fill).filter_map(depth).max();
    let is_above = |kept: &str| within(kept, path).is_some();
    let is_all_of = |kept: &str| path.strip_suffix(EACH).is_some_and(|folder| within(kept, folder).is_some());
    let holds_work = [Some(world.home), world.workspace].into_iter().flatten().any(|it| is_above(it) || is_all_of(it));
    let roots = Roots { home: world.home, workspace: world.workspace, folders: world.folders };
    let holds_work =
        holds_work || files.folders().any(|it| is_above(it) || is_all_of(it)) && temp <= workspace.max(home);
    let is_disposable = || world.disposable.iter().any(|glob| glob.covers(Path::new(path), roots));
    let is_scratch = temp > workspace.max(home)
        || files.spellings(path).any(|path| is_hosts_notebook(&path, world))
        || is_disposable();
    if is_scratch && (!holds_work || access == Access::Fill) {
        Place::Scratch
    } else if workspace.is_some() && workspace >= home || files.folders().any(|it| depth(it).is_some()) {
        Place::Workspace
    } else {
        Place::Outside
    }
}

/// Whether a work tree that is made at `path` is workspace. Nothing may be there yet, and it must lie where people
/// keep projects: not where a program would look for its settings, or a shell for programs.
// e.g. write: git worktree add ../fix && cd ../fix && touch a && git commit -am a
// e.g. write: git worktree add ~/.worktrees/proj/fix
// e.g. destructive: git worktree add ../other
// e.g. destructive: git worktree add ~/.config/nvim
// e.g. destructive: git worktree add ~/bin
// e.g. destructive: git worktree add /opt/fix
// e.g. destructive: git -C /tmp/clone worktree add ~/fix
pub(crate) fn suits_work_tree(path: &str, files: &Filesystem<'_>) -> bool {
    let world = files.world();
    let beside = world.workspace.and_then(|top| top.rsplit_once('/')).filter(|(parent, _)| !parent.is_empty());
    let Some(rest) = beside.and_then(|(parent, _)| within(path, parent)).or_else(|| within(path, world.home)) else {
        return false;
    };
    let is_for_programs = |name: &str| name.starts_with('.') || PROGRAMS_FOLDERS.contains(&name);
    let is_empty = || files.entry(path).is_none() || files.is_folder(path) && files.list(path, 1).is_empty();
    (!rest.split('/').any(is_for_programs) || rest.split('/').rev().skip(1).any(|name| name.ends_with("worktrees")))
        && is_empty()
}

/// The folders in which a host has its model keep plans and memories.
fn is_hosts_notebook(path: &str, world: &World<'_>) -> bool {
    let Some(rest) = within(path, world.home).filter(|rest| rest.starts_with('.')) else { return false };
    world.programs.every(Fact::Scratch).filter_map(|folder| folder.strip_prefix("~/")).any(|folder| {
        let mut names = rest.split('/');
        folder.split('/').all(|wanted| names.next().is_some_and(|name| wanted == name || wanted == "*"))
    })
}

pub(crate) fn is_in_scratch_repository(path: &str, files: &Filesystem<'_>) -> bool {
    let folders = Path::new(path).ancestors().filter_map(Path::to_str);
    folders
        .take_while(|folder| ordinary_place(folder, Access::Add, files) == Place::Scratch)
        .any(|folder| folder.ends_with("/.git") || files.entry(&format!("{folder}/.git")).is_some())
}
