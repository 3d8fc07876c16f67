//! The real disk, as the analysis sees it.

use std::ffi::OsString;
use std::io::Read;
use std::path::Path;

use askfirst_effects::{Disk, FileKind, Roots};
use askfirst_policy::{Rule, SavedRule, Verdict};

use askfirst_state::files;

pub(crate) struct RealDisk<'a> {
    pub(crate) rules: &'a [SavedRule],
    pub(crate) roots: Roots<'a>,
}

impl Disk for RealDisk<'_> {
    fn entry(&self, path: &Path) -> Option<FileKind> {
        Some(match path.symlink_metadata().ok()?.file_type() {
            kind if kind.is_symlink() => FileKind::Link(path.read_link().ok()?),
            kind if kind.is_dir() => FileKind::Folder,
            _ => FileKind::File,
        })
    }

    fn list(&self, folder: &Path, limit: usize) -> Vec<OsString> {
        folder.read_dir().into_iter().flatten().flatten().take(limit).map(|entry| entry.file_name()).collect()
    }

    fn read(&self, path: &Path, limit: usize) -> Option<Vec<u8>> {
        // Opening a device can be an act in itself.
        let (file, _) = path.is_file().then(|| files::open_regular(path))?.ok()?;
        let mut bytes = Vec::new();
        file.take(limit as u64).read_to_end(&mut bytes).ok()?;
        Some(bytes)
    }

    fn is_rebuildable(&self, path: &Path) -> bool {
        askfirst_timeline::is_ignored_output(path)
    }

    fn withholds(&self, path: &Path) -> bool {
        let mut denying = self.rules.iter().filter(|saved| saved.verdict == Verdict::Deny);
        denying.any(|saved| matches!(&saved.rule, Rule::Read { glob, .. } if glob.touches(path, self.roots)))
    }
}
