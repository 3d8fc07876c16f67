//! What a `write` or an `edit` would change, as lines to show.

use std::io;
use std::time::Duration;

use askfirst_effects::Effect;
use serde_json::json;
use similar::{ChangeTag, TextDiff};

use super::view::{Body, Kind};
use crate::examine::unfailing;
use crate::{Call, Gate, Level, Verdict};
use askfirst_state::files;

const MAX_COMPARED_BYTES: u64 = 4 << 20;
const CONTEXT_LINES: usize = 3;

/// After this long the comparison settles for a diff that is right but not the shortest.
const MAX_COMPARING: Duration = Duration::from_millis(200);

/// Draws the change that `call` makes, if it is a write or an edit, and names the arguments that this shows.
pub(super) fn draw(body: &mut Body, call: &Call, gate: &Gate) -> &'static [&'static str] {
    let text = |name: &str| call.args.get(name)?.as_str();
    match (call.tool.as_str(), text("content"), text("old").zip(text("new")), text("patch")) {
        ("write", Some(content), ..) => {
            draw_write(body, present_text(call, gate), content);
            &["content"]
        }
        ("edit", _, Some((old, new)), _) => {
            let (old, new): (Vec<_>, Vec<_>) = (old.split('\n').collect(), new.split('\n').collect());
            let diff = TextDiff::configure().timeout(MAX_COMPARING).diff_slices(&old, &new);
            diff.iter_all_changes().for_each(|change| draw_line(body, change.tag(), change.value()));
            &["old", "new"]
        }
        ("write" | "edit", _, _, Some(patch)) => {
            patch.split_terminator('\n').for_each(|line| body.push_line(kind_in_patch(line), line));
            &["patch"]
        }
        _ => &[],
    }
}

fn draw_write(body: &mut Body, present: Result<String, &str>, content: &str) {
    let old = present.inspect_err(|why| body.push_line(Kind::Label, why)).ok();
    if old.as_deref() == Some(content) {
        return body.push_line(Kind::Label, "the file holds this text already");
    }
    let old: Vec<_> = old.as_deref().unwrap_or_default().split_inclusive('\n').collect();
    let new: Vec<_> = content.split_inclusive('\n').collect();
    let diff = TextDiff::configure().timeout(MAX_COMPARING).diff_slices(&old, &new);
    for hunk in diff.unified_diff().context_radius(CONTEXT_LINES).iter_hunks() {
        if !old.is_empty() {
            body.push_line(Kind::Label, &hunk.header().to_string());
        }
        for change in hunk.iter_changes() {
            let line = change.value().strip_suffix('\n');
            draw_line(body, change.tag(), line.unwrap_or(change.value()));
            if line.is_none() {
                body.push_line(Kind::Label, "\\ no newline at the end");
            }
        }
    }
}

fn draw_line(body: &mut Body, tag: ChangeTag, line: &str) {
    let kind = match tag {
        ChangeTag::Equal => Kind::Plain,
        ChangeTag::Insert => Kind::Added,
        ChangeTag::Delete => Kind::Removed,
    };
    body.push_line(kind, &format!("{tag}{line}"));
}

fn kind_in_patch(line: &str) -> Kind {
    match line.chars().next() {
        Some('+') => Kind::Added,
        Some('-') => Kind::Removed,
        _ => Kind::Plain,
    }
}

/// The text that a write replaces, or why it is not shown.
///
/// An agent can own the terminal that shows a prompt, so only a file that it may read anyway is compared.
fn present_text(write: &Call, gate: &Gate) -> Result<String, &'static str> {
    const WITHHELD: &str = "the whole new text; what the file holds now is not shown";
    let read = Call::new("read", json!({ "path": write.args.get("path") }), &write.cwd);
    let read = write.session.iter().fold(read, Call::in_session);
    let examined = unfailing(|| gate.examine(&read)).map_err(|_| WITHHELD)?;
    let target = examined.analysis.parts.iter().flat_map(|part| &part.effects).find_map(|effect| match effect {
        Effect::File { target, .. } => target.exact(),
        _ => None,
    });
    let path = target.ok_or(WITHHELD)?;
    if path.symlink_metadata().is_err_and(|error| error.kind() == io::ErrorKind::NotFound) {
        return Err("a new file");
    }
    let decision = examined.decide().decision;
    if (decision.verdict, decision.level) != (Verdict::Allow, Level::Read) {
        return Err(WITHHELD);
    }
    let bytes = files::read_regular(path, MAX_COMPARED_BYTES).map_err(|_| WITHHELD)?;
    String::from_utf8(bytes).map_err(|_| WITHHELD)
}
