//! `glob` and `grep`.
//!
//! A permit for a folder does not cover the secret and denied files in it, so the gate is asked about each file before
//! it is shown. Not even a count of the others is given: that would tell whether a pattern matches a secret.

use std::io::Read;
use std::path::{Path, PathBuf};

use askfirst_gate::{Permit, Verdict};
use ignore::WalkBuilder;
use ignore::overrides::OverrideBuilder;
use serde::Deserialize;

use super::{ToolFault, disk, parsed, permitted_path};
use crate::keeper::Keeper;

const MAX_SEARCHED_BYTES: u64 = 16 << 20;
const MAX_LINE_CHARACTERS: usize = 300;

#[derive(Deserialize)]
pub(super) struct SearchArgs {
    pattern: String,
    #[expect(dead_code, reason = "it must be one path, which the permit then gives resolved")]
    path: Option<String>,
    glob: Option<String>,
}

pub(super) fn glob(permit: Permit, keeper: &Keeper<'_>, limit: usize) -> Result<String, ToolFault> {
    let SearchArgs { pattern, .. } = parsed(&permit.call().args)?;
    let files = files(permitted_path(&permit)?, Some(&pattern), keeper)?.filter(|file| keeper.may_show(file));
    listing(files.map(|file| name_of(&file, keeper)), keeper, limit)
}

pub(super) fn grep(permit: Permit, keeper: &Keeper<'_>, limit: usize) -> Result<String, ToolFault> {
    let SearchArgs { pattern, glob, .. } = parsed(&permit.call().args)?;
    let pattern = regex::Regex::new(&pattern).map_err(|error| ToolFault::Failed(error.to_string()))?;
    let root = permitted_path(&permit)?;
    let is_approved = |file: &Path| file == root && permit.decision().verdict == Verdict::Ask;
    let lines = files(root, glob.as_deref(), keeper)?.flat_map(|file| {
        let (text, name) = (text_of(&file).unwrap_or_default(), name_of(&file, keeper));
        // Before matching, or patterns could ask about a value letter by letter.
        let text = keeper.secrets.mask(&text);
        let found = text.lines().zip(1..).filter(|(line, _)| pattern.is_match(line)).take(limit);
        let shown = |(line, number): (&str, usize)| {
            format!("{name}:{number}:{}", line.chars().take(MAX_LINE_CHARACTERS).collect::<String>())
        };
        let found: Vec<_> = found.map(shown).collect();
        if !found.is_empty() && (is_approved(&file) || keeper.may_show(&file)) { found } else { Vec::new() }
    });
    listing(lines, keeper, limit)
}

/// The regular files under `root` that git would not ignore and that `names` matches.
fn files(root: &Path, names: Option<&str>, keeper: &Keeper<'_>) -> Result<impl Iterator<Item = PathBuf>, ToolFault> {
    root.metadata()?;
    let mut wanted = OverrideBuilder::new(root);
    let bad_glob = |error: ignore::Error| ToolFault::Failed(error.to_string());
    if let Some(names) = names {
        // With a slash first, a pattern is read from `root`, as in `.gitignore`.
        let below = Path::new(names).strip_prefix(root).or_else(|_| Path::new(names).strip_prefix("."));
        wanted.add(&below.map_or_else(|_| names.to_owned(), |it| format!("/{}", it.display()))).map_err(bad_glob)?;
    }
    // Given to the walk itself, it would bring ignored files back.
    let wanted = wanted.build().map_err(bad_glob)?;
    let mut walk = WalkBuilder::new(root);
    walk.hidden(false).sort_by_file_name(Ord::cmp).filter_entry(|entry| entry.file_name() != ".git");
    // In a repository, no `.gitignore` above its top counts.
    walk.require_git(root.ancestors().any(|folder| folder.join(".git").exists()));
    let stop = keeper.run.stop;
    let entries = walk.build().take_while(move |_| !stop.is_set()).flatten();
    let files = entries.filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()));
    let files = files.filter(move |file| file.depth() == 0 || !wanted.matched(file.path(), false).is_ignore());
    Ok(files.map(ignore::DirEntry::into_path))
}

fn text_of(file: &Path) -> Option<String> {
    let file = disk::open(file).ok().filter(|it| it.metadata().is_ok_and(|it| it.len() <= MAX_SEARCHED_BYTES))?;
    let mut bytes = Vec::new();
    file.take(MAX_SEARCHED_BYTES).read_to_end(&mut bytes).ok()?;
    (!bytes.contains(&0)).then(|| String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').to_owned())
}

fn name_of(file: &Path, keeper: &Keeper<'_>) -> String {
    file.strip_prefix(keeper.run.cwd).unwrap_or(file).display().to_string()
}

/// Takes no more of `lines` than fit, which also ends the walk.
fn listing(lines: impl Iterator<Item = String>, keeper: &Keeper<'_>, limit: usize) -> Result<String, ToolFault> {
    let mut text = String::new();
    for line in lines {
        if text.len() + line.len() > limit {
            return Ok(text + "[There is more: narrow the search.]");
        }
        text.extend([&line, "\n"]);
    }
    match text.is_empty() {
        _ if keeper.run.stop.is_set() => Err(ToolFault::Stopped),
        true => Ok("No match.".into()),
        false => Ok(text),
    }
}
