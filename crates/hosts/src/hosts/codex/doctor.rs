//! Whether Codex trusts the hook. Codex itself is asked where it can be, since its hash may change between versions.

use std::process::Command;

use serde_json::{Value, json};

use super::trust;
use crate::doctor::sample::{AfterRequest, exchange};
use crate::doctor::{Finding, Installed};
use crate::install::handlers::Placed;
use crate::{host, settings};

/// The first fault among `ours`, or else the word that all is well.
pub(super) fn trust(installed: &Installed<'_>, ours: &[Placed<'_>]) -> Finding {
    let listed = hooks_in_codex(installed);
    let findings = ours.iter().map(|placed| {
        let key = trust::key(&installed.path, placed);
        listed.as_ref().map_or_else(|| by_record(installed, placed, &key), |it| by_listing(installed, it, &key))
    });
    let worst = findings.min_by_key(|it| matches!(it, Finding::Good(_)));
    worst.unwrap_or_else(|| installed.stale("the hook is not installed"))
}

fn by_listing(installed: &Installed<'_>, listed: &[Value], key: &str) -> Finding {
    match listed.iter().find(|hook| hook.get("key").is_some_and(|it| *it == key)) {
        None if installed.scope.project.is_some() => {
            Finding::problem("Codex does not load the project's hook", "start `codex` here, and trust the project")
        }
        None => Finding::problem("Codex does not load the hook", "update Codex, and see what `/hooks` in it says"),
        Some(hook) if hook.get("enabled").is_some_and(|it| *it == false) => {
            installed.stale("the hook is disabled in Codex")
        }
        Some(hook) if hook.get("trustStatus").is_some_and(|it| it == "trusted") => {
            Finding::Good("Codex says that it trusts the hook".into())
        }
        Some(_) => Finding::problem(
            "Codex does not trust the hook, and skips it without a word",
            "run `askfirst install codex` again, or start `codex`, type `/hooks` and trust it there",
        ),
    }
}

fn hooks_in_codex(installed: &Installed<'_>) -> Option<Vec<Value>> {
    let directory = installed.scope.project.unwrap_or(&installed.scope.environment.home);
    let client = json!({"name": "askfirst", "version": env!("CARGO_PKG_VERSION")});
    let greeting = json!({"id": 1, "method": "initialize", "params": {"clientInfo": client}});
    let question = json!({"id": 2, "method": "hooks/list", "params": {"cwds": [directory.to_str()?]}});
    let mut codex = Command::new(host::on_path(installed.scope.environment, "codex").next()?);
    codex.arg("app-server").current_dir(&installed.scope.environment.home);
    let is_reply = |line: &Value| line.get("id").is_some_and(|id| *id == 2);
    let reply = exchange(&mut codex, &format!("{greeting}\n{question}\n"), AfterRequest::KeptOpen, is_reply).ok()?;
    reply.pointer("/result/data/0/hooks")?.as_array().cloned()
}

fn by_record(installed: &Installed<'_>, placed: &Placed<'_>, key: &str) -> Finding {
    let config = settings::read(&trust::config_file(installed.scope.environment)).unwrap_or_default();
    let field = |name| config.pointer("/hooks/state")?.get(key)?.get(name);
    if field("enabled").is_some_and(|it| *it == false) {
        installed.stale("the hook is disabled in Codex")
    } else if field("trusted_hash").is_some_and(|it| *it == trust::hash(placed)) {
        Finding::Good("its trust is on record (Codex itself could not be asked)".into())
    } else {
        installed.stale("Codex does not trust the hook, and skips it without a word")
    }
}
