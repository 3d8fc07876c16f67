//! Settings that keep a host from running a hook that is installed.

use std::path::PathBuf;

use serde_json::Value;

use super::{Examination, Finding};
use crate::{Host, settings};

/// Each file of the user's or the project's that turns our hook off.
pub(super) fn switched_off(
    host: Host,
    &Examination { environment, here, project, .. }: &Examination<'_>,
) -> Vec<Finding> {
    let (in_folder, in_project): (&[&str], &[&str]) = match host {
        Host::Claude => (&["settings.json"], &[".claude/settings.json", ".claude/settings.local.json"]),
        Host::Codex => (&["config.toml"], &[".codex/config.toml"]),
        Host::Gemini => (&["settings.json"], &[".gemini/settings.json"]),
        Host::Copilot => (
            &["settings.json", "config.json", "hooks/askfirst.json"],
            &[
                ".github/copilot/settings.json",
                ".github/copilot/settings.local.json",
                ".claude/settings.json",
                ".claude/settings.local.json",
            ],
        ),
        Host::Cursor | Host::OpenCode => return Vec::new(),
    };
    // Hosts read a project's files where they are started, which need not be its root.
    let roots = project.into_iter().chain(Some(here).filter(|here| project.is_some_and(|project| *here != project)));
    let of_project = roots.flat_map(|root| in_project.iter().map(move |name| root.join(name)));
    let problem = |path: PathBuf| {
        let setting = switch_in(host, &settings::read(&path).ok()?)?;
        Some(Finding::problem(format!("{} switches the hook off", path.display()), format!("take out {setting}")))
    };
    let findings: Vec<_> = in_folder
        .iter()
        .map(|name| host.folder(&environment.home).join(name))
        .chain(of_project)
        .filter_map(problem)
        .collect();
    if findings.is_empty() {
        vec![Finding::Good("no file of yours or this project's switches it off".into())]
    } else {
        findings
    }
}

fn switch_in(host: Host, settings: &Value) -> Option<&'static str> {
    let is = |pointer: &str, value: bool| settings.pointer(pointer).is_some_and(|it| *it == value);
    let mut disabled = settings.pointer("/hooksConfig/disabled").and_then(Value::as_array).into_iter().flatten();
    match host {
        Host::Claude | Host::Copilot if is("/disableAllHooks", true) => Some("`disableAllHooks`"),
        Host::Codex if is("/features/hooks", false) => Some("`hooks = false` under `[features]`"),
        Host::Codex if is("/features/codex_hooks", false) => Some("`codex_hooks = false` under `[features]`"),
        Host::Gemini if is("/hooksConfig/enabled", false) => Some("`hooksConfig.enabled`"),
        Host::Gemini if disabled.any(|name| name.as_str().is_some_and(|name| name.contains("askfirst"))) => {
            Some("askfirst from `hooksConfig.disabled`")
        }
        _ => None,
    }
}
