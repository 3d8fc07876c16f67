//! The entries of the files that are being imported, and what they mean for one another.
//!
//! Here deny always comes before ask, and ask before allow. Where a host ranks its rules otherwise, or where a
//! restriction cannot be carried over, a rule that is right on its own can be wrong beside the rest.

use std::path::{Path, PathBuf};

use askfirst_policy::Rule;
use serde_json::Value;

use super::meaning::{Fit, Meaning};
use super::owner::Owner;
use askfirst_policy::Verdict;
use askfirst_state::redact;

/// One entry of a file.
pub struct Offered {
    pub original: String,
    pub verdict: Verdict,
    pub meaning: Meaning,
    pub workspace: Option<PathBuf>,
    /// The highest wins. `None` where the strictest wins, as here.
    pub rank: Option<usize>,
}

impl Offered {
    pub fn new(original: String, verdict: Verdict, meaning: Meaning) -> Offered {
        Offered { original, verdict, meaning, workspace: None, rank: None }
    }

    /// An entry that neither becomes a rule nor bears on one.
    pub fn unread(original: String, why: &str) -> Offered {
        Offered::new(original, Verdict::Allow, Meaning::none(why))
    }

    pub fn ranked(self, rank: usize) -> Offered {
        Offered { rank: Some(rank), ..self }
    }

    /// A project's rules hold in that project only.
    pub(super) fn owned_by(self, owner: &Owner) -> Offered {
        Offered { workspace: self.workspace.or(owner.workspace().map(Path::to_owned)), ..self }
    }

    /// Whether it takes a whole tool from one host. That says how the host is set up, and not what is unsafe to do.
    fn switches_off_a_tool(&self) -> bool {
        self.meaning.fit == Fit::CatchAll && self.verdict != Verdict::Allow
    }

    fn outranks(&self, other: &Offered) -> bool {
        self.rank.zip(other.rank).is_some_and(|(own, others)| own > others)
    }

    fn is_carried_whole(&self) -> bool {
        let parses = |rules: &Vec<String>| rules.iter().all(|rule| rule.parse::<Rule>().is_ok());
        self.meaning.rules.as_ref().is_ok_and(parses) && !matches!(self.meaning.fit, Fit::Narrower(_))
    }

    /// Whether it only says what happens when no other rule does.
    fn is_default_among(&self, all: &[Offered]) -> bool {
        let is_exception = |it: &Offered| {
            let is_looser = it.verdict < self.verdict && !it.meaning.is_every_tool();
            is_looser && it.outranks(self) && it.meaning.may_overlap(&self.meaning)
        };
        let is_ranked_catch_all = self.rank.is_some() && self.meaning.fit == Fit::CatchAll;
        is_ranked_catch_all
            && self.verdict != Verdict::Allow
            && (self.verdict == Verdict::Ask || self.meaning.is_every_tool() || all.iter().any(is_exception))
    }
}

/// Leaves behind each default and each ban of a host's tool, and then each allow rule that would come without one of its exceptions.
pub(super) fn settle(all: &mut [Offered]) {
    let why =
        "it is a catch-all, and here no allow rule could make an exception to it; `approvals mode` sets the default";
    let defaults = all.iter().map(|it| it.is_default_among(all).then(|| why.to_owned())).collect();
    leave_behind(all, defaults);

    let why = "it restricts a whole tool of that one host, and here would restrict it in every agent";
    let bans = all.iter().map(|it| it.switches_off_a_tool().then(|| why.to_owned())).collect();
    leave_behind(all, bans);

    let lost: Vec<_> = all.iter().filter(|it| it.verdict != Verdict::Allow && !it.is_carried_whole()).collect();
    let lost_exception = |allow: &Offered| {
        let limits = |it: &&&Offered| !allow.outranks(it) && it.meaning.may_overlap(&allow.meaning);
        let exception = lost.iter().find(limits).filter(|_| allow.verdict == Verdict::Allow)?;
        Some(redact::redacted(&format!("`{}` limits it, and cannot be carried over in full", exception.original)))
    };
    let widened = all.iter().map(lost_exception).collect();
    leave_behind(all, widened);
}

fn leave_behind(all: &mut [Offered], reasons: Vec<Option<String>>) {
    for (offered, why) in all.iter_mut().zip(reasons) {
        if let (Ok(_), Some(why)) = (&offered.meaning.rules, why) {
            offered.meaning.rules = Err(why);
        }
    }
}

/// The entries of the list at `key`, which may be missing. `place` leads up to the key in a message.
pub fn texts_at<'v>(parent: &'v Value, place: &str, key: &str) -> Result<Vec<&'v str>, String> {
    let Some(list) = parent.get(key).filter(|list| !list.is_null()) else { return Ok(Vec::new()) };
    let text = |entry: &'v Value| entry.as_str().ok_or_else(|| format!("an entry of `{place}{key}` is not text"));
    let entries = list.as_array().ok_or_else(|| format!("`{place}{key}` is not a list"))?;
    entries.iter().map(|entry| text(entry).map(str::trim)).collect()
}

/// `names` are a host's words for allow, ask and deny.
pub fn verdict_named(name: &str, names: [&str; 3]) -> Result<Verdict, String> {
    let mut verdicts = names.iter().zip([Verdict::Allow, Verdict::Ask, Verdict::Deny]);
    let found = verdicts.find(|(known, _)| known.eq_ignore_ascii_case(name.trim()));
    found.map(|(_, verdict)| verdict).ok_or_else(|| format!("`{name}` is not one of {}", names.join(", ")))
}

/// The `permissions` lists, which several hosts lay out alike.
pub fn permission_lists(
    settings: &Value,
    translate: impl Fn(&str, Verdict) -> Meaning,
) -> Result<Vec<Offered>, String> {
    let mut all = Vec::new();
    let Some(permissions) = settings.get("permissions") else { return Ok(all) };
    for (key, value) in permissions.as_object().ok_or("`permissions` is not an object")? {
        let Ok(verdict) = verdict_named(key, ["allow", "ask", "deny"]) else {
            all.push(Offered::unread(format!("{key} {value}"), "only allow, ask and deny are read"));
            continue;
        };
        let offer = |entry| Offered::new(format!("{verdict} {entry}"), verdict, translate(entry, verdict));
        all.extend(texts_at(permissions, "permissions.", key)?.into_iter().map(offer));
    }
    Ok(all)
}
