//! The gate's own files, and the places that run later. Names compare without case, as they do on macOS.

use crate::filesystem::Filesystem;
use crate::value::{EACH, is_hole};
use crate::world::within_any_case;
use crate::{Access, Arg, Fact, FileKind, Place, World};

// e.g. escalated: echo x >> ~/.config/zsh/.zshrc
const RUNS_LATER_IN_HOME: &str = ".bash_aliases .bash_login .bash_logout .bash_profile .bashrc .bashrc.d \
    .config/autostart .config/environment.d .config/fish .config/nushell .config/systemd .cshrc .kshrc .login \
    .local/share/systemd .oh-my-zsh/custom .pam_environment .profile .ssh .tcshrc .xinitrc .xprofile .xsession \
    .xsessionrc .zlogin .zlogout .zprofile .zshenv .zshrc Library/LaunchAgents .bash_completion .bashrc.local \
    .config/bash .config/containers/systemd .config/elvish .config/git/hooks .config/powershell .config/xonsh \
    .config/zsh .local/share/bash-completion .mkshrc .shrc .xonshrc .zsh .zshenv.local .zshrc.d .zshrc.local";

/// Prefixes, so that `/etc/cron` stands for `crontab` and `cron.d` too.
// e.g. escalated: cp app.conf /etc/supervisor/conf.d/
const RUNS_LATER_IN_SYSTEM: &str = "/Library/Launch /etc/anacrontab /etc/bash /etc/cron /etc/environment /etc/init \
    /etc/ld.so.preload /etc/profile /etc/rc /etc/ssh /etc/systemd /etc/xdg/autostart /etc/zprofile /etc/zsh \
    /lib/systemd /usr/lib/systemd /var/at /var/spool/at /var/spool/cron /etc/containers/systemd /etc/csh. \
    /etc/fish /etc/local.d /etc/periodic /etc/supervisor /etc/udev/rules.d /etc/update-motd.d /etc/zlogin /etc/zshenv \
    /usr/local/etc/rc.d /usr/local/lib/systemd";

/// The state folder, the binary and machine-wide settings, which stay guarded wherever they lie.
pub(super) fn is_installed_gate(path: &str, access: Access, world: &World<'_>) -> bool {
    changes_any(path, access, world.own)
        || world.programs.every(Fact::Settings).any(|own| own.starts_with('/') && within_any_case(path, own).is_some())
}

/// The settings that may lie in home or in any project.
fn relative_settings<'w>(world: &World<'w>) -> impl Iterator<Item = &'w str> {
    world.programs.every(Fact::Settings).filter(|path| !path.starts_with('/'))
}

/// Those of the user that a variable has moved.
fn moved_settings(files: &Filesystem<'_>) -> Vec<String> {
    let moved =
        files.moved().iter().filter_map(|(usual, moved)| Some((within_any_case(usual, files.world().home)?, moved)));
    let below = |(usual, moved)| {
        relative_settings(files.world())
            .filter_map(move |settings| Some(format!("{moved}/{}", within_any_case(settings, usual)?)))
    };
    moved.flat_map(below).collect()
}

fn changes_any(path: &str, access: Access, guarded: &[String]) -> bool {
    let is_held = |own: &str| held_by(path, access).is_some_and(|folder| within_any_case(own, folder).is_some());
    guarded.iter().any(|own| within_any_case(path, own).is_some() || is_held(own))
}

/// Settings are often links into a folder of dotfiles, where they go by other names.
pub(crate) fn linked_settings(files: &Filesystem<'_>) -> Vec<String> {
    let linked = moved_settings(files).into_iter().filter(|path| matches!(files.entry(path), Some(FileKind::Link(_))));
    let mut found: Vec<_> = linked.filter_map(|path| files.resolve(Arg::new(&path), true)).collect();
    for root in [Some(files.world().home), files.world().workspace].into_iter().flatten() {
        let mut absent = "";
        for settings in relative_settings(files.world()) {
            for (start, _) in settings.match_indices('/').map(|(at, _)| settings.split_at(at)).chain([(settings, "")]) {
                match (start != absent).then(|| files.entry(&format!("{root}/{start}"))).flatten() {
                    Some(FileKind::Link(_)) => {
                        found.extend(files.resolve(Arg::new(&format!("{root}/{settings}")), true))
                    }
                    Some(_) => continue,
                    None => absent = start,
                }
                break;
            }
        }
    }
    found
}

// e.g. every-time: echo > .github/mcp.json
// e.g. every-time: echo > .claude/agents/reviewer.md
pub(super) fn place_of(path: &str, access: Access, files: &Filesystem<'_>) -> Option<Place> {
    let programs = files.world().programs;
    let folded = path.to_ascii_lowercase();
    let tails: Vec<_> = path.match_indices('/').filter_map(|(at, _)| path.get(at + 1..)).collect();
    let has = |names: &str| tails.iter().any(|tail| begins_with_names(tail, names));
    let whole = folded.split(EACH).next().unwrap_or_default().trim_end_matches('/');
    let is = |names: &str| whole.strip_suffix(names).is_some_and(|parent| parent.ends_with('/'));
    let may_be_settings = folded.contains("/.") || folded.contains(".json");
    let is_settings = may_be_settings
        && (relative_settings(files.world()).any(has)
            || access != Access::Add
                && programs.every(Fact::Folders).any(|it| is(it.trim_start_matches("~/")))
                && !path.ends_with(".md")
            || access == Access::Overwrite && !path.contains(EACH) && [".vscode", ".github"].into_iter().any(is));
    // Nearly every command fills its own directory, and need not pay for looking at the disk.
    let is_linked = || access != Access::Fill && changes_any(path, access, files.linked_settings());
    if is_settings || reaches_settings(path, access, files) || is_linked() {
        return Some(Place::Gate);
    }
    let in_home = within_any_case(path, files.world().home);
    let in_system = folded.strip_prefix("/private").unwrap_or(&folded);
    let runs_later = has(".git") && !is_inert_in_git(path, access)
        || may_be_settings && programs.every(Fact::Hooks).any(has)
        || in_home
            .is_some_and(|rest| RUNS_LATER_IN_HOME.split_ascii_whitespace().any(|it| begins_with_names(rest, it)))
        || RUNS_LATER_IN_SYSTEM
            .split_ascii_whitespace()
            .any(|prefix| in_system.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix)));
    runs_later.then_some(Place::RunsLater)
}

/// A lock that a crashed git left behind, and the list of what it ignores.
// e.g. write: rm -f .git/index.lock .git/refs/heads/main.lock .git/worktrees/a/HEAD.lock
// e.g. write: echo notes/ >> .git/info/exclude
// e.g. escalated: rm .git/index
// e.g. escalated: echo > .git/config.lock
// e.g. escalated: echo '* filter=x' >> .git/info/attributes
// e.g. escalated: echo x >> /Home/DEV/.zshrc
fn is_inert_in_git(path: &str, access: Access) -> bool {
    access == Access::Remove && path.ends_with(".lock") || path.ends_with("/.git/info/exclude")
}

fn begins_with_names(path: &str, names: &str) -> bool {
    path.split_at_checked(names.len())
        .is_some_and(|(start, rest)| start.eq_ignore_ascii_case(names) && (rest.is_empty() || rest.starts_with('/')))
}

/// The folder whose whole contents this access changes.
fn held_by(path: &str, access: Access) -> Option<&str> {
    path.strip_suffix(EACH).filter(|_| access != Access::Overwrite).or(access.changes_contents().then_some(path))
}

/// Whether settings that exist lie in the folder that is changed, or have the name that is searched for.
// e.g. every-time: find .claude -name '*.json' -delete
// e.g. every-time: find ~ -name '*.json' -exec sed -i s/a/b/ {} +
// e.g. destructive: find ~ -name '*.txt' -exec sed -i s/a/b/ {} +
fn reaches_settings(path: &str, access: Access, files: &Filesystem<'_>) -> bool {
    let searched = path.split_once(EACH).filter(|(_, name)| !name.is_empty());
    let Some((folder, name)) = searched.or(held_by(path, access).map(|folder| (folder, ""))) else { return false };
    // A search for any name at all, as in `git ls-files | xargs sed -i`, is not aimed at the settings.
    let name = Arg::new(name).file_name();
    if searched.is_some() && name.outline().chars().all(is_hole) {
        return false;
    }
    let is_named = |settings: &str| searched.is_none() || name.could_be(Arg::new(settings).file_name().outline());
    let roots = [Some(files.world().home), files.world().workspace].into_iter().flatten().chain(files.folders());
    roots
        .flat_map(|root| relative_settings(files.world()).map(move |settings| format!("{root}/{settings}")))
        .chain(moved_settings(files))
        .any(|settings| {
            within_any_case(&settings, folder).is_some() && is_named(&settings) && files.entry(&settings).is_some()
        })
}
