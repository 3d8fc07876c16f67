//! The offer, after installing, to import a host's own rules.

use std::io::Write;
use std::path::Path;

use askfirst_effects::quote;
use askfirst_gate::escaped;
use askfirst_hosts::Host;
use askfirst_hosts::install::InstallScope;
use askfirst_rules::import;

use crate::terminal::{DIM, YELLOW, confirm};

/// Allow rules loosen the gate, so `--yes` alone does not bring them in.
pub(super) fn import_rules(scope: &InstallScope<'_>, host: &Host, yes: bool) -> anyhow::Result<()> {
    let (files, user_folders) = (scope.rule_files(host), &[host.folder(scope.environment)]);
    let formats = &Host::rule_formats();
    let import = |dry_run| {
        import::files(
            scope.environment,
            scope.project,
            &files,
            import::ImportOptions { dry_run, replace: false, user_folders, formats },
        )
    };
    let mut out = anstream::stdout();
    let found = match import(true) {
        Ok(found) if found.added.is_empty() => return Ok(()),
        Ok(found) => found,
        Err(why) => {
            let why = why.to_string();
            return Ok(writeln!(out, "\n{host}'s own rules cannot be imported: {}", escaped(&why))?);
        }
    };
    writeln!(out, "\nThese rules of {host}'s can hold for every agent:")?;
    found.added.iter().try_for_each(|rule| writeln!(out, "  {}", escaped(rule)))?;
    found.warnings.iter().try_for_each(|it| writeln!(out, "  {YELLOW}warning:{YELLOW:#} {}", escaped(it)))?;
    for left in &found.not_carried {
        writeln!(out, "  {DIM}not {}: {}{DIM:#}", escaped(&left.rule), escaped(&left.why))?;
    }
    if !yes && confirm("Import them?", false)? {
        writeln!(out, "Imported {}.", import(false)?.added.len())?;
    } else {
        let words: Vec<_> = files.iter().map(|file| shell_word(file, &scope.environment.home)).collect();
        writeln!(out, "To import them: askfirst approvals import {}", escaped(&words.join(" ")))?;
    }
    Ok(())
}

/// A file's name may come from a project, and the line is there to be pasted.
fn shell_word(path: &Path, home: &Path) -> String {
    let (start, rest) = path.strip_prefix(home).map_or(("", path), |rest| ("~/", rest));
    format!("{start}{}", quote(&rest.to_string_lossy()))
}
