//! Puts the hook, and the proxy, into a host's settings, and takes them out again. All is planned before any is written.

mod draft;
pub(crate) mod handlers;
pub(crate) mod layout;
pub mod program;
pub(crate) mod proxy;

use std::path::{Path, PathBuf};
use std::time::Duration;

use askfirst_state::Environment;

use crate::doctor::{Finding, Installed};
use crate::hook::HookOptions;
use crate::{Host, SettingsError, servers};
pub(crate) use draft::Draft;
pub use draft::FileChange;
use layout::Layout;
use proxy::Proxying;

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
pub struct InstallPlan {
    pub changes: Vec<FileChange>,
    /// What the user should know, whether or not anything changes.
    pub notes: Vec<String>,
}

/// The way in which a host is told to run our hook.
pub(crate) trait Hookup: Sync {
    /// Makes `hook` our only one in `scope`, or with none takes ours out.
    fn set(
        &self,
        draft: &mut Draft,
        scope: Scope<'_>,
        host: &Host,
        hook: Option<&Invocation>,
    ) -> Result<(), SettingsError>;

    /// Our hook before a call, if `scope` has it.
    fn find<'a>(&self, scope: Scope<'a>, host: &'static Host) -> Result<Option<Installed<'a>>, SettingsError>;

    /// The ways in which a hook that is there lets calls by.
    fn faults(&self, installed: &Installed<'_>) -> Result<Vec<Finding>, SettingsError>;
}

/// A command line that starts our hook.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Invocation {
    pub(crate) program: String,
    pub(crate) options: HookOptions,
}

impl Invocation {
    pub(crate) fn from_words(environment: &Environment, words: &[String]) -> Option<Invocation> {
        let [program, subcommand, rest @ ..] = words else { return None };
        let is_ours = subcommand == "hook" && program::is_askfirst(environment, program);
        let options = HookOptions::from_words(rest.iter().map(String::as_str).take_while(|word| *word != "||"))?;
        is_ours.then(|| Invocation { program: program.clone(), options })
    }

    pub(crate) fn words(&self) -> Vec<String> {
        [self.program.clone(), "hook".into()].into_iter().chain(self.options.words()).collect()
    }

    /// For a shell, without anything that a host needs around it.
    pub(crate) fn line(&self) -> String {
        shlex::try_join(self.words().iter().map(String::as_str)).unwrap_or_default()
    }
}

impl Scope<'_> {
    pub fn plan_install(&self, host: &'static Host, wishes: &Wishes) -> Result<InstallPlan, SettingsError> {
        let mut draft = Draft::default();
        let seconds = u32::try_from(wishes.approval_time.as_secs()).unwrap_or(u32::MAX).saturating_add(TIMEOUT_SLACK);
        let approve = wishes.approve && host.may_approve;
        let options = HookOptions { approve, timeout: Some(seconds.max(MIN_TIMEOUT)), ..HookOptions::plain(host) };
        if wishes.approve && !approve {
            draft.note("--approve is left out: this host has no safe way to skip its own prompts.");
        }
        host.hookup.set(&mut draft, *self, host, Some(&Invocation { program: wishes.program.clone(), options }))?;
        if wishes.mcp {
            for path in servers::files(host, *self) {
                Proxying::new(host, self.environment).put_in(&mut draft, &path, &wishes.program)?;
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

    pub fn plan_uninstall(&self, host: &'static Host) -> Result<InstallPlan, SettingsError> {
        let mut plan = self.take_out(host, Draft::default())?.into_plan();
        for change in &mut plan.changes {
            change.after = Layout::restore(self.environment, &change.path, change.after.take());
        }
        Ok(plan)
    }

    /// Makes the changes of `plan`, unless one of its files has changed since it was made.
    pub fn apply(&self, plan: &InstallPlan) -> Result<(), SettingsError> {
        plan.changes.iter().try_for_each(FileChange::check)?;
        for change in &plan.changes {
            change.write()?;
            Layout::keep(self.environment, &change.path, change.layout.as_ref());
        }
        Ok(())
    }

    /// The file that holds the hook.
    pub(crate) fn hook_file(&self, host: &Host) -> PathBuf {
        let [in_folder, in_project] = host.hook_file;
        self.project.map_or_else(|| host.folder(self.environment).join(in_folder), |it| it.join(in_project))
    }

    /// The files that hold the host's own permission rules, in the order in which it reads them.
    pub fn rule_files(&self, host: &Host) -> Vec<PathBuf> {
        host.rule_files.of(host, *self).into_iter().filter(|path| path.is_file()).collect()
    }

    fn take_out(&self, host: &Host, mut draft: Draft) -> Result<Draft, SettingsError> {
        host.hookup.set(&mut draft, *self, host, None)?;
        for path in servers::files(host, *self) {
            Proxying::new(host, self.environment).take_out(&mut draft, &path)?;
        }
        Ok(draft)
    }
}
