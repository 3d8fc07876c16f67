//! Undo with effects written out by hand. The root package tests it through the gate, with real commands.

mod git;
mod restoring;
mod stakes;
mod storage;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use askfirst_effects::{Access, Effect, Extent, GitLoss, Place, Target};

use super::survey::Limits;
use super::{Plan, Restored, Saved, Store};

/// The usual caps, on a machine that may be busy.
const PATIENT: Limits = Limits { time: Duration::from_secs(120), ..Limits::CALL };

/// A workspace and a store in a folder of their own.
struct Site {
    _folder: tempfile::TempDir,
    root: PathBuf,
    work: PathBuf,
    store: Store,
}

impl Site {
    fn new() -> Site {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        fs::create_dir(root.join("work")).unwrap();
        Site { _folder: folder, work: root.join("work"), store: Store::at(&root.join("state")), root }
    }

    /// A repository whose one commit has `src/a`, `src/b` and a `.gitignore`.
    fn repository() -> Site {
        let site = Site::new();
        site.sh("git init -qb main; mkdir src; echo a >src/a; echo b >src/b; printf 'out/\n*.log\n' >.gitignore");
        site.sh("git add .; git commit -qm first");
        site
    }

    /// Runs `script` in the workspace, and gives its output.
    fn sh(&self, script: &str) -> String {
        let mut command = Command::new("bash");
        command.args(["-ec", script]).current_dir(&self.work).env_clear();
        command.env("PATH", std::env::var_os("PATH").unwrap()).env("HOME", &self.root).env("GIT_CONFIG_NOSYSTEM", "1");
        for role in ["AUTHOR", "COMMITTER"] {
            command.env(format!("GIT_{role}_NAME"), "test").env(format!("GIT_{role}_EMAIL"), "test@example.invalid");
        }
        let output = command.output().unwrap();
        assert!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8_lossy(&output.stdout).into_owned()
    }

    fn target(&self, path: impl AsRef<Path>) -> Target {
        let path = self.work.join(path).components().collect();
        Target { path, alias: None, extent: Extent::Exact, place: Place::Workspace, secret: false }
    }

    fn file(&self, access: Access, path: impl AsRef<Path>) -> Effect {
        Effect::File { access, target: self.target(path) }
    }

    fn discard(&self, loss: GitLoss) -> Effect {
        Effect::Discard { directory: self.target(""), loss }
    }

    fn reset(&self) -> Effect {
        self.discard(GitLoss::Changes { pathspecs: vec![] })
    }

    fn plan(&self, effects: &[Effect]) -> Plan {
        Plan::of(&effects.iter().collect::<Vec<_>>(), Some(&self.work))
    }

    fn sentence(&self, effects: &[Effect]) -> String {
        self.plan(effects).stakes_within(PATIENT).sentence().unwrap_or_default()
    }

    fn try_save(&self, effects: &[Effect], limits: Limits) -> Saved {
        self.store.save_within(&self.plan(effects), "test", limits).unwrap()
    }

    fn save(&self, effects: &[Effect]) -> String {
        let saved = self.try_save(effects, PATIENT);
        assert!(saved.complete);
        saved.id.unwrap()
    }

    fn restore(&self, id: &str) -> Restored {
        let restored = self.store.restore(id, |_| {}).unwrap();
        assert_eq!(restored.done.missed, [""; 0]);
        assert_eq!(self.store.preview(id).unwrap().changes, []);
        restored
    }
}
