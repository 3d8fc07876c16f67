//! What `askfirst approvals` prints.

use std::io::{self, Write};

use askfirst_gate::{Mode, escaped};
use askfirst_rules::Suggestion;
use askfirst_rules::import::ImportReport;
use askfirst_rules::{Added, Listed, Listing, Tab};

use crate::terminal::{BOLD, DIM, GREEN, RED, YELLOW, warn};

/// One long rule does not push every layer off the screen.
const MAX_COLUMN: usize = 50;
const MAX_SUGGESTIONS: usize = 10;

pub(super) fn listing(out: &mut impl Write, listing: &Listing) -> io::Result<()> {
    writeln!(out, "{BOLD}Mode{BOLD:#}  {}", listing.mode)?;
    let width = listing.rules.iter().map(|it| it.rule.chars().count()).max().unwrap_or_default().min(MAX_COLUMN);
    for (tab, style) in [(Tab::Allow, GREEN), (Tab::Ask, YELLOW), (Tab::Deny, RED), (Tab::Workspace, BOLD)] {
        write!(out, "\n{style}{tab:?}{style:#}")?;
        if let (Tab::Workspace, Some(folder)) = (tab, &listing.workspace) {
            write!(out, "  {}", escaped(&folder.to_string_lossy()))?;
        }
        let mut rules = listing.rules.iter().filter(|it| it.tab == tab).peekable();
        writeln!(out)?;
        if rules.peek().is_none() {
            writeln!(out, "  {DIM}none{DIM:#}")?;
        }
        for listed in rules {
            writeln!(out, "  {:width$}  {DIM}{}{DIM:#}", escaped(&listed.rule), escaped(&layer(listed)))?;
        }
    }
    if !listing.disposable.is_empty() {
        writeln!(out, "\n{BOLD}Disposable{BOLD:#}")?;
    }
    for listed in &listing.disposable {
        writeln!(
            out,
            "  {:width$}  {DIM}{}{DIM:#}",
            escaped(&listed.glob),
            format!("{:?}", listed.layer).to_lowercase()
        )?;
    }
    warn(&listing.ignored)
}

fn layer(listed: &Listed) -> String {
    let name = format!("{:?}", listed.layer).to_lowercase();
    listed.session.as_ref().map_or_else(|| name.clone(), |id| format!("{name} {id}"))
}

pub(super) fn added(out: &mut impl Write, added: &Added, place: &str) -> io::Result<()> {
    let (rule, place) = (escaped(&added.rule), escaped(place));
    match added.is_new {
        true => writeln!(out, "Added `{rule}` to {place}.")?,
        false => writeln!(out, "`{rule}` is already among {place}.")?,
    }
    warn(&added.warnings)
}

pub(super) fn removed(out: &mut impl Write, removed: &[Listed]) -> io::Result<()> {
    let line = |it: &Listed| format!("Removed `{}` from {:?} ({}).", it.rule, it.tab, layer(it));
    removed.iter().try_for_each(|it| writeln!(out, "{}", escaped(&line(it))))
}

pub(super) fn mode(out: &mut impl Write, in_force: Mode, chosen: Option<Mode>) -> io::Result<()> {
    writeln!(out, "{in_force}")?;
    let capped = |mode| format!("yours is now {mode}, but the project or an administrator sets {in_force} here");
    warn(chosen.filter(|mode| *mode != in_force).map(capped).as_slice())
}

pub(super) fn report(out: &mut impl Write, report: &ImportReport, dry_run: bool) -> io::Result<()> {
    writeln!(out, "{DIM}Read as the rules of {}.{DIM:#}", report.formats.join(" and "))?;
    for rule in &report.removed {
        writeln!(out, "{RED}-{RED:#} {}", escaped(rule))?;
    }
    for rule in &report.added {
        writeln!(out, "{GREEN}+{GREEN:#} {}", escaped(rule))?;
    }
    for left in &report.not_carried {
        writeln!(out, "{YELLOW}not carried over:{YELLOW:#} {}", escaped(&left.rule))?;
        writeln!(out, "    {DIM}{}{DIM:#}", escaped(&left.why))?;
    }
    let (added, held, left) = (report.added.len(), report.already_held, report.not_carried.len());
    let start = if dry_run { "Dry run, so nothing was changed: " } else { "" };
    writeln!(out, "{start}{added} new, {held} saved already, {left} not carried over.")?;
    if let Some(backup) = &report.backup {
        writeln!(out, "The old file is kept as {}", escaped(&backup.to_string_lossy()))?;
    }
    warn(&report.warnings)
}

pub(super) fn suggestions(out: &mut impl Write, suggestions: &[Suggestion], in_workspace: bool) -> io::Result<()> {
    if suggestions.is_empty() {
        let hint = if in_workspace { " in this workspace; --all looks at every one" } else { "" };
        return writeln!(out, "The log has no prompt that a rule would have saved{hint}.");
    }
    writeln!(out, "{BOLD}PROMPTS  RULE{BOLD:#}")?;
    for suggestion @ Suggestion { prompts, example, .. } in suggestions.iter().take(MAX_SUGGESTIONS) {
        writeln!(out, "{prompts:>7}  {}", escaped(&suggestion.command_line()))?;
        writeln!(out, "{:9}{DIM}as for: {:.100}{DIM:#}", "", escaped(example))?;
    }
    Ok(())
}
