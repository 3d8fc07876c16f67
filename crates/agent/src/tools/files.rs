//! `read`, `write` and `edit`.

use std::io::{BufRead, BufReader, Read as _};
use std::path::Path;

use askfirst_gate::Permit;
use serde::Deserialize;

use super::{ToolFault, disk, parsed, permitted_path};
use crate::keeper::Keeper;

const MAX_EDITED_BYTES: u64 = 16 << 20;

#[derive(Deserialize)]
pub(super) struct Read {
    path: String,
    offset: Option<usize>,
    limit: Option<usize>,
}

#[derive(Deserialize)]
pub(super) struct Write {
    path: String,
    content: String,
}

#[derive(Deserialize)]
pub(super) struct Edit {
    path: String,
    old: String,
    new: String,
    all: Option<bool>,
}

pub(super) fn read(permit: Permit, keeper: &Keeper<'_>, max_bytes: usize) -> Result<String, ToolFault> {
    let Read { path, offset, limit } = parsed(&permit.call().args)?;
    let mut file = BufReader::new(disk::open(permitted_path(&permit)?)?);
    if file.fill_buf()?.contains(&0) {
        return Err(ToolFault::Failed(format!("{path} is not UTF-8 text.")));
    }
    let first = offset.unwrap_or(1).max(1);
    for passed in 1..first {
        if file.skip_until(b'\n')? == 0 {
            return Err(ToolFault::Failed(format!("{path} has only {} lines.", passed - 1)));
        }
    }
    let window = keeper.secrets.read_masked(file, max_bytes + 1)?;
    let mut lines: Vec<_> = window.split_inclusive(|byte| *byte == b'\n').collect();
    // A line that the window cuts is kept for the next read, unless it fills the window alone.
    let whole = if window.len() > max_bytes { (lines.len() - 1).max(1) } else { lines.len() };
    let shown = whole.min(limit.unwrap_or(usize::MAX).max(1));
    let has_more = shown < lines.len() || window.len() > max_bytes;
    lines.truncate(shown);
    let text = String::from_utf8_lossy(&lines.concat()).trim_start_matches('\u{feff}').to_owned();
    let cut = if text.ends_with('\n') { "" } else { "\n[This line is cut short.]\n" };
    Ok(if has_more { format!("{text}{cut}[There is more: read on with offset {}.]", first + shown) } else { text })
}

/// For a file that no call asked for.
pub(crate) fn read_unasked(keeper: &mut Keeper<'_>, file: &Path, max_bytes: usize) -> Option<String> {
    let call = keeper.may_show(file).then(|| keeper.call("read", serde_json::json!({ "path": file })))?;
    read(keeper.permit_quietly(call).ok()?, keeper, max_bytes).ok()
}

pub(super) fn write(permit: Permit) -> Result<String, ToolFault> {
    let Write { path, content } = parsed(&permit.call().args)?;
    disk::replace(permitted_path(&permit)?, content.as_bytes())?;
    Ok(format!("Wrote {} bytes to {path}.", content.len()))
}

pub(super) fn edit(permit: Permit) -> Result<String, ToolFault> {
    let edit: Edit = parsed(&permit.call().args)?;
    let file = permitted_path(&permit)?;
    let mut text = String::new();
    if disk::open(file)?.take(MAX_EDITED_BYTES + 1).read_to_string(&mut text)? as u64 > MAX_EDITED_BYTES {
        return Err(ToolFault::Failed(format!("{} is past the limit of {} MiB.", edit.path, MAX_EDITED_BYTES >> 20)));
    }
    let edited =
        edit.applied_to(&text).map_err(|why| ToolFault::Failed(format!("{} is unchanged: {why}", edit.path)))?;
    disk::replace(file, edited.as_bytes())?;
    Ok(format!("Edited {}.", edit.path))
}

impl Edit {
    fn applied_to(&self, text: &str) -> Result<String, String> {
        // Models write LF, whatever the file has.
        let is_crlf = text.contains("\r\n") && text.matches("\r\n").count() == text.matches('\n').count();
        let fitted = |it: &str| if is_crlf { it.replace("\r\n", "\n").replace('\n', "\r\n") } else { it.to_owned() };
        let (old, new) = (fitted(&self.old), fitted(&self.new));
        match text.matches(&old).count() {
            _ if old.is_empty() => Err("`old` is empty.".into()),
            0 => Err("`old` is not in it. Read it again, and copy the text exactly.".into()),
            count @ 2.. if self.all != Some(true) => {
                Err(format!("`old` occurs {count} times. Give more, or set `all`."))
            }
            count if count.saturating_mul(new.len()) as u64 > MAX_EDITED_BYTES => {
                Err("it would grow too large.".into())
            }
            _ => Ok(text.replace(&old, &new)),
        }
    }
}
