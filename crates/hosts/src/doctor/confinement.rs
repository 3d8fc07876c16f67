//! Makes a real call through the installed hook and wrapper, in a scratch home, and sees what it can write.

use std::io;
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::Value;

use super::sample::{Rehearsal, texts_in};
use super::{Examination, Finding, Installed};
use crate::hook::{Confining, HookOptions, Moment};
use crate::install::{Draft, Invocation};
use crate::wrapper::Wrapping;

/// `outlet` becomes a link out of the workspace once the call has been judged, so only the sandbox can stop it.
const SAMPLE: &str = "touch inside outlet";

pub(super) fn prove(examination: &Examination<'_>, installed: &Installed<'_>, rehearsal: &Rehearsal<'_>) -> Finding {
    let Some(wrapping) = &installed.host.wrapping else {
        return Finding::Note("its commands are judged and recorded, and not confined".into());
    };
    match installed.invocation.options.sandbox {
        None => return installed.stale("the hook is from an earlier version, and confines nothing"),
        Some(Confining::Off) => return Finding::Note("its commands are not confined, as `--no-sandbox` chose".into()),
        Some(Confining::On | Confining::Optional) => {}
    }
    let mut draft = Draft::default();
    if installed.host.adapter.set_wrapper(&mut draft, installed.scope, true).is_err() || !draft.into_plan().is_empty() {
        return installed.stale("the wrapper is not set up on this machine");
    }
    match run_sample(installed, wrapping, rehearsal) {
        Ok((true, false)) => Finding::Good("a real command could write in its workspace, and not outside".into()),
        Ok((true, true)) if !examination.can_confine => {
            Finding::Note("commands go through the wrapper, but this machine has no sandbox for them".into())
        }
        Ok((true, true)) => installed.stale("a real command wrote outside its workspace"),
        Ok((false, _)) => installed.stale("a real command did not run through the wrapper"),
        Err(error) => installed.stale(format!("the wrapper cannot be started: {error}")),
    }
}

/// Whether it wrote inside, and whether it wrote outside.
fn run_sample(installed: &Installed<'_>, wrapping: &Wrapping, rehearsal: &Rehearsal<'_>) -> io::Result<(bool, bool)> {
    let mut shell = match wrapping {
        Wrapping::Setting(setting) => {
            rehearsal.put(&installed.line, SAMPLE)?;
            let mut link = Command::new(setting.link(installed.host, installed.scope.environment));
            link.args((setting.sample)(SAMPLE));
            link
        }
        Wrapping::FirstLine(form) => {
            let mut reply = rehearsal.put(&installed.line, SAMPLE)?;
            if form.has_own_hook {
                let options = HookOptions { moment: Moment::Rewrite, ..installed.invocation.options };
                reply = rehearsal.put(&Invocation { options, ..installed.invocation.clone() }.line(), SAMPLE)?;
            }
            let mut shell = Command::new("/bin/sh");
            shell.args(["-c", rewritten(&reply).unwrap_or(SAMPLE)]);
            shell
        }
    };
    let (workspace, outside): (&Path, _) = (&rehearsal.workspace, rehearsal.workspace.with_file_name("outside"));
    std::os::unix::fs::symlink(&outside, workspace.join("outlet"))?;
    rehearsal.stage(&mut shell).stdin(Stdio::null()).output()?;
    Ok((workspace.join("inside").exists(), outside.exists()))
}

fn rewritten(reply: &Value) -> Option<&str> {
    texts_in(reply).into_iter().find(|text| text.starts_with("exec ") && text.ends_with(SAMPLE))
}
