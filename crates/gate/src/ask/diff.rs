//! What a `write` or an `edit` would do to its file.

use std::io;

use askfirst_effects::Effect;
use askfirst_state::files;
use serde_json::{Value as Json, json};

use super::lines::Line;
use crate::examine::unfailing;
use crate::undo::Hunk;
use crate::{Call, Gate, Level, Secrets, Verdict};

const MAX_COMPARED_BYTES: u64 = 4 << 20;
/// Each is a search through the whole file.
const MAX_APPLIED_EDITS: usize = 200;

#[derive(Clone, Copy)]
enum NoText {
    Absent,
    Withheld,
}

struct Replacement<'a> {
    old: &'a str,
    new: &'a str,
    is_everywhere: bool,
}

/// The lines that show a write or an edit, and the names of the arguments that they stand for.
pub(super) fn of(call: &Call, gate: &Gate, secrets: &Secrets) -> Option<(Vec<Line>, &'static [&'static str])> {
    let text = |name: &str| call.args.get(name)?.as_str();
    let edit = |replacements: &[Replacement<'_>]| of_edit(present_text(call, gate), replacements, secrets);
    match (call.tool.as_str(), text("content"), Replacement::of(&call.args), text("patch")) {
        ("write", Some(content), ..) => Some((of_write(present_text(call, gate), content, secrets), &["content"])),
        ("edit", _, Some(replacement), _) => Some((edit(&[replacement]), &["old", "new", "all"])),
        ("write" | "edit", _, _, Some(patch)) => {
            Some((Line::of_patch(&secrets.mask(patch).split_inclusive('\n').collect::<Vec<_>>()), &["patch"]))
        }
        ("edit", ..) => {
            let listed = call.args.get("edits")?.as_array()?.iter().map(Replacement::listed);
            Some((edit(&listed.collect::<Option<Vec<_>>>()?), &["edits"]))
        }
        _ => None,
    }
}

fn of_write(present: Result<String, NoText>, content: &str, secrets: &Secrets) -> Vec<Line> {
    let why = match present {
        Ok(old) => return between(&old, content, secrets),
        Err(NoText::Absent) => "a new file",
        Err(NoText::Withheld) => "the whole new text; what the file holds now is not shown",
    };
    // The remark takes the place of the heading.
    let added = Hunk::between("", &secrets.mask(content));
    [Line::remark(why)].into_iter().chain(added.iter().flat_map(Line::of_hunk).skip(1)).collect()
}

/// A diff of the whole file. Where that cannot be had, each old and new text as the call gives it.
fn of_edit(present: Result<String, NoText>, replacements: &[Replacement<'_>], secrets: &Secrets) -> Vec<Line> {
    let applied = match &present {
        Ok(old) => applied(old, replacements).map(|(new, count)| (between(old, &new, secrets), count)),
        Err(NoText::Absent) => Err("there is no such file yet"),
        Err(NoText::Withheld) => Err("what the file holds now is not shown"),
    };
    match applied {
        Ok((lines, 1)) => lines,
        Ok((lines, count)) => [Line::remark(&format!("{count} replacements"))].into_iter().chain(lines).collect(),
        Err(why) => {
            [Line::remark(why)].into_iter().chain(replacements.iter().flat_map(|it| it.alone(secrets))).collect()
        }
    }
}

/// The text after all of `replacements`, and how many places they change.
fn applied(text: &str, replacements: &[Replacement<'_>]) -> Result<(String, usize), &'static str> {
    const TOO_LARGE: &str = "this is too large to show within the file";
    // Models write line feeds, and agents fit them to a file whose lines all end in CRLF.
    let has_crlf = text.contains('\n') && text.matches('\n').count() == text.matches("\r\n").count();
    let fitted = |part: &str| if has_crlf { part.replace("\r\n", "\n").replace('\n', "\r\n") } else { part.to_owned() };
    let (mut text, mut total) = (text.to_owned(), 0);
    for (number, replacement) in replacements.iter().enumerate() {
        let (old, new) = (fitted(replacement.old), fitted(replacement.new));
        let count = if old.is_empty() { usize::from(text.is_empty()) } else { text.matches(&old).count() };
        match count {
            0 => return Err("the file does not hold the old text exactly"),
            2.. if !replacement.is_everywhere => return Err("the file holds the old text more than once"),
            _ if number >= MAX_APPLIED_EDITS => return Err(TOO_LARGE),
            _ if (text.len() + count * new.len()) as u64 > 2 * MAX_COMPARED_BYTES => return Err(TOO_LARGE),
            _ => (text, total) = (text.replace(&old, &new), total + count),
        }
    }
    Ok((text, total))
}

fn between(old: &str, new: &str, secrets: &Secrets) -> Vec<Line> {
    let hunks = Hunk::between(&secrets.mask(old), &secrets.mask(new));
    match hunks.is_empty() {
        true if old == new => vec![Line::remark("the file holds this text already")],
        true => vec![Line::remark("only the value of a secret changes")],
        false => hunks.iter().flat_map(Line::of_hunk).collect(),
    }
}

impl<'a> Replacement<'a> {
    fn of(args: &'a Json) -> Option<Self> {
        let is_everywhere = args.get("all").map_or(Some(false), Json::as_bool)?;
        Some(Replacement { old: args.get("old")?.as_str()?, new: args.get("new")?.as_str()?, is_everywhere })
    }

    /// One of several, in whatever spelling its host has. `None` if it has another field, which a diff would hide.
    fn listed(edit: &'a Json) -> Option<Self> {
        let (mut old, mut new, mut all) = (None, None, None);
        for (name, value) in edit.as_object()? {
            let is_first = match name.replace('_', "").to_ascii_lowercase().as_str() {
                "old" | "oldstring" | "oldtext" => old.replace(value.as_str()?).is_none(),
                "new" | "newstring" | "newtext" => new.replace(value.as_str()?).is_none(),
                "all" | "replaceall" => all.replace(value.as_bool()?).is_none(),
                _ => false,
            };
            is_first.then_some(())?;
        }
        Some(Replacement { old: old?, new: new?, is_everywhere: all == Some(true) })
    }

    fn alone(&self, secrets: &Secrets) -> Vec<Line> {
        let [old, new] = [self.old, self.new].map(|text| secrets.mask(text));
        let lines = [('-', &old), ('+', &new)].into_iter().filter(|(_, text)| !text.is_empty());
        let signed: Vec<_> = lines
            .flat_map(|(sign, text)| text.split_inclusive('\n').map(move |line| format!("{sign}{line}")))
            .collect();
        let heading = Line::remark(if self.is_everywhere { "@@ at every occurrence" } else { "@@" });
        [heading].into_iter().chain(Line::of_patch(&signed)).collect()
    }
}

/// The text of the file that `write` changes.
///
/// An agent can own the terminal that shows a prompt, so only a file that it may read anyway is compared.
fn present_text(write: &Call, gate: &Gate) -> Result<String, NoText> {
    let read = Call::new("read", json!({ "path": write.args.get("path") }), &write.cwd);
    let read = write.session.iter().fold(read, Call::in_session);
    let examined = unfailing(|| gate.examine(&read)).map_err(|_| NoText::Withheld)?;
    let target = examined.analysis.parts.iter().flat_map(|part| &part.effects).find_map(|effect| match effect {
        Effect::File { target, .. } => target.exact(),
        _ => None,
    });
    let path = target.ok_or(NoText::Withheld)?;
    if path.symlink_metadata().is_err_and(|error| error.kind() == io::ErrorKind::NotFound) {
        return Err(NoText::Absent);
    }
    let decision = examined.decide().decision;
    if (decision.verdict, decision.level) != (Verdict::Allow, Level::Read) {
        return Err(NoText::Withheld);
    }
    let bytes = files::read_regular(path, MAX_COMPARED_BYTES).map_err(|_| NoText::Withheld)?;
    String::from_utf8(bytes).map_err(|_| NoText::Withheld)
}
