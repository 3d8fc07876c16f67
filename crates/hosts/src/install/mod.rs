//! Puts the hook, and the proxy, into a host's settings, and takes them out again. All is planned before any is written.

mod draft;
pub(crate) mod handlers;
mod layout;
pub(crate) mod plugin;
pub(crate) mod trust;
pub(crate) mod wrap;

use std::path::{Path, PathBuf};
use std::time::Duration;

use askfirst_state::Environment;

use crate::hook::Options;
use crate::{Error, Host, servers, settings};
pub use draft::Change;
use draft::Draft;
use layout::Layout;

/// What a hook's timeout allows beyond the wait for a person: deciding, saving and a margin.
pub(crate) const TIMEOUT_SLACK: u32 = 60;
const MIN_TIMEOUT: u32 = 180;

/// Whose settings are changed.
#[derive(Debug, Clone, Copy)]
pub struct Scope<'a> {
    pub environment: &'a Environment,
    /// `None` for the user's own.
    pub project: Option<&'a Path>,
}

#[derive(Debug, Clone)]
pub struct Wishes {
    /// The absolute path by which hosts will start askfirst.
    pub program: String,
    pub approve: bool,
    pub mcp: bool,
    /// How long an approval stays open.
    pub approval_time: Duration,
}

#[derive(Debug, Default)]
pub struct Plan {
    pub changes: Vec<Change>,
    /// What the user should know, whether or not anything changes.
    pub notes: Vec<String>,
}

/// This program, by its name on `PATH` if it has one there, since that outlives an upgrade.
pub fn own_program() -> std::io::Result<String> {
    let real = std::env::current_exe()?.canonicalize()?;
    let on_path = crate::host::on_path("askfirst").filter(|it| it.canonicalize().is_ok_and(|it| it == real));
    let program = on_path.unwrap_or(real).into_os_string().into_string();
    program.map_err(|_| std::io::Error::other("the path of this program is not UTF-8"))
}

fn files_in(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let paths = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let mut paths: Vec<_> = paths.filter(|path| path.extension() == Some(extension.as_ref())).collect();
    paths.sort();
    paths
}

impl Scope<'_> {
    pub fn plan_install(&self, host: Host, wishes: &Wishes) -> Result<Plan, Error> {
        let mut draft = Draft::default();
        let seconds = u32::try_from(wishes.approval_time.as_secs()).unwrap_or(u32::MAX).saturating_add(TIMEOUT_SLACK);
        let approve = wishes.approve && host.may_approve();
        let options = Options { host, approve, timeout: Some(seconds.max(MIN_TIMEOUT)), except_mcp: false };
        if wishes.approve && !approve {
            draft.note("--approve is left out: this host has no safe way to skip its own prompts.");
        }
        self.set_hook(&mut draft, host, Some((&wishes.program, options)))?;
        let path = self.hook_file(host);
        if let Some(why) = handlers::unreadable_by(host, &draft.text(&path)?.unwrap_or_default()) {
            draft.note(format!("The hook will not run until {} is mended: {why}.", path.display()));
        }
        if wishes.mcp {
            for path in servers::files(host, &self.environment.home, self.project) {
                wrap::wrap_all(&mut draft, &path, host, &wishes.program)?;
            }
        }
        // Trouble here costs only the exact layout at `uninstall`.
        let stripped = self.take_out(host, draft.clone()).ok().zip(self.plan_uninstall(host).ok());
        let mut plan = draft.into_plan();
        if let Some((later, now)) = stripped {
            for change in &mut plan.changes {
                let undone = now.changes.iter().find(|it| it.path == change.path);
                let original = undone.map_or(&change.before, |undone| &undone.after);
                change.layout = Layout::between(later.text(&change.path)?.as_deref(), original.as_deref());
            }
        }
        Ok(plan)
    }

    pub fn plan_uninstall(&self, host: Host) -> Result<Plan, Error> {
        let mut plan = self.take_out(host, Draft::default())?.into_plan();
        for change in &mut plan.changes {
            change.after = Layout::restore(self.environment, &change.path, change.after.take());
        }
        Ok(plan)
    }

    /// Makes the changes of `plan`, unless one of its files has changed since it was made.
    pub fn apply(&self, plan: &Plan) -> Result<(), Error> {
        plan.changes.iter().try_for_each(Change::check)?;
        for change in &plan.changes {
            change.write()?;
            Layout::keep(self.environment, &change.path, change.layout.as_ref());
        }
        Ok(())
    }

    /// The file that holds the hook.
    pub(crate) fn hook_file(&self, host: Host) -> PathBuf {
        let (in_folder, in_project) = match host {
            Host::Claude => ("settings.json", ".claude/settings.json"),
            Host::Codex => ("hooks.json", ".codex/hooks.json"),
            Host::Gemini => ("settings.json", ".gemini/settings.json"),
            Host::Copilot => ("hooks/askfirst.json", ".github/hooks/askfirst.json"),
            Host::Cursor => ("hooks.json", ".cursor/hooks.json"),
            Host::OpenCode => ("plugins/askfirst.js", ".opencode/plugins/askfirst.js"),
        };
        self.project.map_or_else(|| host.folder(&self.environment.home).join(in_folder), |it| it.join(in_project))
    }

    /// The files that may hold the host's own permission rules, in the order in which it reads them.
    pub fn rule_files(&self, host: Host) -> Vec<PathBuf> {
        let (in_folder, in_project): (&[&str], &[&str]) = match host {
            Host::Claude => (&["settings.json"], &[".claude/settings.json", ".claude/settings.local.json"]),
            Host::Codex => (&["rules/*.rules"], &[".codex/rules/*.rules"]),
            Host::Gemini => (&["settings.json", "policies/*.toml"], &[".gemini/settings.json"]),
            Host::Copilot => (&["settings.json", "permissions-config.json"], &[]),
            Host::Cursor => {
                (&["cli-config.json", "permissions.json"], &[".cursor/cli.json", ".cursor/permissions.json"])
            }
            Host::OpenCode => (
                &["config.json", "opencode.json", "opencode.jsonc"],
                &["opencode.json", "opencode.jsonc", ".opencode/opencode.json", ".opencode/opencode.jsonc"],
            ),
        };
        let (folder, names) = self
            .project
            .map_or_else(|| (host.folder(&self.environment.home), in_folder), |it| (it.to_owned(), in_project));
        let named = |name: &&str| match name.split_once("/*.") {
            Some((below, extension)) => files_in(&folder.join(below), extension),
            None => vec![folder.join(name)],
        };
        names.iter().flat_map(named).filter(|path| path.is_file()).collect()
    }

    /// Whether each of the host's events has a handler of ours, with no matcher to narrow it.
    pub(crate) fn has_hook(&self, host: Host) -> bool {
        let settings = settings::read(&self.hook_file(host)).unwrap_or_default();
        handlers::events(host).iter().all(|event| handlers::ours(&settings, event).is_some_and(|it| !it.is_narrowed()))
    }

    /// With no `hook`, takes ours out.
    fn set_hook(&self, draft: &mut Draft, host: Host, hook: Option<(&str, Options)>) -> Result<(), Error> {
        let path = self.hook_file(host);
        if host == Host::OpenCode {
            return plugin::set(draft, &path, hook);
        }
        let before = draft.value(&path)?;
        draft.edit(&path, |settings| handlers::set(settings, host, hook))?;
        match host {
            Host::Codex => trust::follow(draft, &self.environment.home, &path, &before),
            _ => Ok(()),
        }
    }

    fn take_out(&self, host: Host, mut draft: Draft) -> Result<Draft, Error> {
        self.set_hook(&mut draft, host, None)?;
        for path in servers::files(host, &self.environment.home, self.project) {
            wrap::unwrap_all(&mut draft, &path, host)?;
        }
        Ok(draft)
    }
}
