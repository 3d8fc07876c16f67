//! Internal to askfirst: finds secret values, and masks them in text and streams.
//!
//! [`Secrets`] goes by value: it knows what the environment and the workspace's files hold, and finds that anywhere.
//! [`redact`] goes by shape, for text such as a command line, whose secrets may be known nowhere else.

mod entries;
mod files;
mod forms;
mod gather;
mod index;
mod json;
mod marker;
mod masker;
mod plausible;
pub mod redact;

use std::borrow::Cow;
use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

pub use files::holds_secrets;
pub use gather::Service;
use index::Index;
pub use marker::marked_names;
pub use masker::{Masker, Undecided};

/// The secret values that are in sight. They live only in memory, and `Debug` shows only their names.
#[derive(Default, Serialize, Deserialize)]
pub struct Secrets {
    known: Vec<Secret>,
    #[serde(skip)]
    services: Vec<Service>,
    /// Made for the first text that is masked.
    #[serde(skip)]
    index: OnceLock<Index>,
}

#[derive(Serialize, Deserialize)]
struct Secret {
    name: String,
    value: String,
    /// `None` for a variable.
    #[serde(skip)]
    file: Option<PathBuf>,
}

impl Secrets {
    pub fn is_empty(&self) -> bool {
        self.known.is_empty()
    }

    /// The name of each value, as its marker gives it. A name may come more than once.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.known.iter().map(|secret| secret.name.as_str())
    }

    /// What `DATABASE_URL` and its kin name.
    pub fn services(&self) -> &[Service] {
        &self.services
    }

    /// Stops masking each value that `is_shown` picks by its name and its file, wherever else that value stands.
    pub fn reveal(&mut self, is_shown: impl Fn(&str, Option<&std::path::Path>) -> bool) {
        let shown = self.known.iter().filter(|secret| is_shown(&secret.name, secret.file.as_deref()));
        let shown: std::collections::HashSet<_> = shown.map(|secret| secret.value.clone()).collect();
        self.known.retain(|secret| !shown.contains(&secret.value));
        self.index.take();
    }

    /// `text`, with a marker in place of each value. It is borrowed if it holds none.
    pub fn mask<'t>(&self, text: &'t str) -> Cow<'t, str> {
        match self.mask_bytes(text.as_bytes()) {
            Cow::Borrowed(_) => text.into(),
            Cow::Owned(masked) => String::from_utf8_lossy(&masked).into_owned().into(),
        }
    }

    pub fn mask_bytes<'t>(&self, bytes: &'t [u8]) -> Cow<'t, [u8]> {
        if self.is_empty() || bytes.len() < plausible::SHORTEST || self.index().search(bytes).whole.is_empty() {
            return bytes.into();
        }
        let mut masker = Masker::new(self, Vec::with_capacity(bytes.len()));
        // Writing to memory cannot fail.
        _ = masker.write_all(bytes);
        masker.finish().unwrap_or_default().into()
    }

    /// The first `limit` bytes of what `source` gives, masked before it is cut, so that no half of a value is left.
    pub fn read_masked(&self, mut source: impl Read, limit: usize) -> io::Result<Vec<u8>> {
        let (mut masked, mut undecided) = Default::default();
        while Vec::len(&masked) < limit {
            let mut masker = Masker::resume(self, masked, undecided);
            if io::copy(&mut source.by_ref().take(limit as u64), &mut masker)? == 0 {
                masked = masker.finish()?;
                break;
            }
            (masked, undecided) = masker.suspend();
        }
        masked.truncate(limit);
        Ok(masked)
    }

    /// The first `limit` bytes of `text`, masked by value and then redacted by shape, with `…` if there was more.
    pub fn excerpt(&self, text: &str, limit: usize) -> String {
        let length = limit.saturating_add(redact::LOOKAHEAD).min(text.len());
        if self.is_empty() || length == text.len() {
            return redact::excerpt(&self.mask(text), limit);
        }
        redact::excerpt(&String::from_utf8_lossy(&self.read_masked(text.as_bytes(), length).unwrap_or_default()), limit)
    }

    fn index(&self) -> &Index {
        self.index.get_or_init(|| {
            let forms = self.known.iter().enumerate().flat_map(|(number, secret)| forms::of(&secret.value, number));
            Index::of(forms.collect())
        })
    }
}

impl std::fmt::Debug for Secrets {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries(self.names()).finish()
    }
}
