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
use crate::hook::{Confining, HookOptions};
use crate::host::on_path;
use crate::wrapper::Wrapping;
use crate::{Host, SettingsError, servers};
pub(crate) use draft::Draft;
pub use draft::FileChange;
use layout::LayoutNote;
use proxy::Proxying;

/// What a hook's timeout allows beyond the wait for a person: deciding, saving and a margin.
pub(crate) const TIMEOUT_SLACK: u32 = 60;
const MIN_TIMEOUT: u32 = 180;

/// Whose settings are changed.
#[derive(Debug, Clone, Copy)]
pub struct InstallScope<'a> {
    pub environment: &'a Environment,
    /// `None` for the user's own.
    pub project: Option<&'a Path>,
}

#[derive(Debug, Clone)]
pub struct Wishes {
    /// The absolute path by which hosts will start askfirst.
    pub program: String,
    /// `None` keeps what is installed.
    pub approve: Option<bool>,
    pub sandbox: bool,
    pub mcp: bool,
    /// How long an approval stays open.
    pub approval_time: Duration,
}

#[derive(Debug, Default)]
pub struct InstallPlan {
    pub changes: Vec<FileChange>,
    /// Links to make, each with its target. They stay at `uninstall`, for hosts that are still running.
    pub links: Vec<(PathBuf, PathBuf)>,
    /// What the user should know, whether or not anything changes.
    pub notes: Vec<String>,
}

impl InstallPlan {
    pub fn is_empty(&self) -> bool {
        self.changes.is_empty() && self.links.is_empty()
    }
}

/// The way in which a host is told to run our hook.
pub(crate) trait Hookup: Sync {
    /// Makes `hook` our only one in `scope`, or with none takes ours out.
    fn set(
        &self,
        draft: &mut Draft,
        scope: InstallScope<'_>,
        host: &Host,
        hook: Option<&Invocation>,
    ) -> Result<(), SettingsError>;

    /// Our hook before a call, if `scope` has it.
    fn find<'a>(&self, scope: InstallScope<'a>, host: &'static Host) -> Result<Option<Installed<'a>>, SettingsError>;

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
        let line = shlex::try_join(self.words().iter().map(String::as_str)).unwrap_or_default();
        if self.program == program::NAME { line.replacen(program::NAME, program::ON_ANY_MACHINE, 1) } else { line }
    }
}

impl InstallScope<'_> {
    pub fn plan_install(&self, host: &'static Host, wishes: &Wishes) -> Result<InstallPlan, SettingsError> {
        let (mut draft, options) = (Draft::default(), self.options(host, wishes));
        if wishes.approve == Some(true) && !options.approve {
            draft.note("--approve is left out: this host has no safe way to skip its own prompts.");
        }
        // A project's files go to machines on which askfirst lies elsewhere.
        let program = if self.project.is_some() { program::NAME } else { &wishes.program };
        host.hookup.set(&mut draft, *self, host, Some(&Invocation { program: program.to_owned(), options }))?;
        host.adapter.set_wrapper(&mut draft, *self, options.wants_wrapper())?;
        if wishes.mcp {
            // No shell starts a server, so only `PATH` can find the proxy by its name.
            let proxy =
                if on_path(self.environment, program::NAME).next().is_some() { program } else { &wishes.program };
            for path in servers::files(host, *self) {
                Proxying::new(host, self.environment).put_in(&mut draft, &path, proxy)?;
            }
        }
        // Trouble here costs only the exact layout at `uninstall`.
        let stripped = self.take_out(host, draft.clone()).ok().zip(self.plan_uninstall(host).ok());
        let mut plan = InstallPlan { links: self.links(host, wishes), ..draft.into_plan() };
        if let Some((later, now)) = stripped {
            for change in &mut plan.changes {
                let undone = now.changes.iter().find(|it| it.path == change.path);
                let original = undone.map_or(&change.before, |undone| &undone.after);
                change.layout = LayoutNote::between(later.text(&change.path)?.as_deref(), original.as_deref());
            }
        }
        Ok(plan)
    }

    pub fn plan_uninstall(&self, host: &'static Host) -> Result<InstallPlan, SettingsError> {
        let mut plan = self.take_out(host, Draft::default())?.into_plan();
        for change in &mut plan.changes {
            change.after = LayoutNote::restore(self.environment, &change.path, change.after.take());
        }
        Ok(plan)
    }

    /// Makes the changes of `plan`, unless one of its files has changed since it was made.
    pub fn apply(&self, plan: &InstallPlan) -> Result<(), SettingsError> {
        plan.changes.iter().try_for_each(FileChange::check)?;
        for (link, target) in &plan.links {
            program::set_link(link, target).map_err(|error| SettingsError::new(link, error))?;
        }
        for change in &plan.changes {
            change.write()?;
            LayoutNote::keep(self.environment, &change.path, change.layout.as_ref());
        }
        Ok(())
    }

    /// Whether the hook that is installed skips the host's own prompts.
    pub fn approves(&self, host: &'static Host) -> bool {
        host.hookup.find(*self, host).ok().flatten().is_some_and(|it| it.invocation.options.approve)
    }

    /// The file that holds the hook.
    pub(crate) fn hook_file(&self, host: &Host) -> PathBuf {
        let [in_folder, in_project] = host.hook_file;
        self.project.map_or_else(|| host.folder(self.environment).join(in_folder), |it| it.join(in_project))
    }

    /// The files that hold the host's own permission rules, in the order in which it reads them.
    pub fn rule_files(&self, host: &Host) -> Vec<PathBuf> {
        let is_ours = |path: &Path| program::is_named_so(&path.to_string_lossy());
        host.rule_files.of(host, *self).into_iter().filter(|path| path.is_file() && !is_ours(path)).collect()
    }

    /// Writes the rule that lets the wrapper's first line by, so that the user's own allow rules still hold for the
    /// rest. It names this machine's link, so it lies in the user's folder whatever the scope, and all share it.
    pub(crate) fn set_allow_rule(
        &self,
        draft: &mut Draft,
        host: &'static Host,
        name: &str,
        rule: Option<String>,
    ) -> Result<(), SettingsError> {
        const HEADING: &str =
            "# Written by `askfirst install`. Your other rules still decide on the lines after this one.";
        if rule.is_none() && self.is_wrapped_elsewhere(host) {
            return Ok(());
        }
        let path = host.folder(self.environment).join(name);
        match (draft.text(&path)?.is_some_and(|text| !text.starts_with(HEADING)), &rule) {
            (true, Some(_)) => Err(SettingsError::new(&path, "askfirst did not write it; move it away")),
            (true, None) => Ok(()),
            (false, _) => {
                let line = format!("{} a rule that allows the wrapper's line", if rule.is_some() { '+' } else { '-' });
                draft.replace(&path, rule.map(|rule| format!("{HEADING}\n{rule}\n")), vec![line])
            }
        }
    }

    /// Whether another install than this one wraps the commands of `host`.
    fn is_wrapped_elsewhere(&self, host: &'static Host) -> bool {
        let noted = self.noted_projects().read_dir().into_iter().flatten().flatten();
        let projects = noted.filter_map(|link| link.path().canonicalize().ok());
        projects.map(Some).chain([None]).filter(|project| project.as_deref() != self.project).any(|project| {
            let hook = host.hookup.find(InstallScope { project: project.as_deref(), ..*self }, host);
            hook.ok().flatten().is_some_and(|it| it.invocation.options.wants_wrapper())
        })
    }

    /// The folder with a link to each project that may need an allow rule.
    fn noted_projects(&self) -> PathBuf {
        program::links(self.environment).join("projects")
    }

    fn options(&self, host: &'static Host, wishes: &Wishes) -> HookOptions {
        let seconds = u32::try_from(wishes.approval_time.as_secs()).unwrap_or(u32::MAX).saturating_add(TIMEOUT_SLACK);
        let sandbox = host.wrapping.as_ref().map(|wrapping| match wrapping {
            _ if !wishes.sandbox => Confining::Off,
            Wrapping::Setting(_) if self.project.is_some() => Confining::Optional,
            _ => Confining::On,
        });
        let (approve, timeout) =
            (wishes.approve.unwrap_or_else(|| self.approves(host)) && host.may_approve, Some(seconds.max(MIN_TIMEOUT)));
        HookOptions { approve, sandbox, timeout, ..HookOptions::plain(host) }
    }

    /// Those that are missing, or lead elsewhere.
    fn links(&self, host: &Host, wishes: &Wishes) -> Vec<(PathBuf, PathBuf)> {
        let of_setting = match &host.wrapping {
            Some(Wrapping::Setting(setting)) if wishes.sandbox => Some(setting.link(host, self.environment)),
            _ => None,
        };
        // Every install shares these links, so one project's own binary does not take them over.
        let is_projects_own = program::project_above(self.environment, Path::new(&wishes.program)).is_some();
        let links = of_setting.into_iter().chain([program::link(self.environment)]);
        let links = links.filter(|link| !(is_projects_own && link.exists()));
        let project = self.project.filter(|_| wishes.sandbox && matches!(host.wrapping, Some(Wrapping::FirstLine(_))));
        let noted = project
            .map(|it| (self.noted_projects().join(layout::digest(it.as_os_str().as_encoded_bytes())), it.into()));
        let links = links.map(|link| (link, PathBuf::from(&wishes.program))).chain(noted);
        links.filter(|(link, target)| !link.read_link().is_ok_and(|it| it == *target)).collect()
    }

    fn take_out(&self, host: &'static Host, mut draft: Draft) -> Result<Draft, SettingsError> {
        host.hookup.set(&mut draft, *self, host, None)?;
        host.adapter.set_wrapper(&mut draft, *self, false)?;
        for path in servers::files(host, *self) {
            Proxying::new(host, self.environment).take_out(&mut draft, &path)?;
        }
        Ok(draft)
    }
}
