//! Where a workspace keeps its secrets, found within a fixed amount of work.

use std::collections::VecDeque;
use std::io::Read;
use std::path::{Path, PathBuf};

use askfirst_effects::{is_sample_name, is_secret_file_name};

const MAX_FILE_BYTES: u64 = 256 << 10;
const MAX_FILES: usize = 500;
/// A folder with more entries holds data, unless the search begins there.
const MAX_ENTRIES: usize = 500;
/// Others' code and build output.
const NOT_SEARCHED: [&str; 9] =
    ["__pycache__", "build", "coverage", "dist", "node_modules", "out", "target", "vendor", "venv"];
const HIDDEN_AND_SEARCHED: [&str; 5] = [".devcontainer", ".envs", ".kamal", ".streamlit", ".vercel"];

#[derive(Default)]
pub(crate) struct SecretFiles {
    pub(crate) real: Vec<PathBuf>,
    /// `.env.example` and its kin.
    pub(crate) samples: Vec<PathBuf>,
}

impl SecretFiles {
    /// Those in each folder of `starts`, and as many levels below it as it gives, the nearest first.
    pub(crate) fn search<'p>(starts: impl Iterator<Item = (&'p Path, usize)>, max_folders: usize) -> SecretFiles {
        let mut waiting: VecDeque<_> = starts.map(|(folder, depth)| (folder.to_owned(), depth, usize::MAX)).collect();
        let (mut found, mut listed) = (SecretFiles::default(), 0);
        while let Some((folder, depth, max_entries)) = waiting.pop_front().filter(|_| listed < max_folders) {
            listed += 1;
            for entry in folder.read_dir().into_iter().flatten().flatten().take(max_entries) {
                let name = entry.file_name().to_string_lossy().to_ascii_lowercase();
                if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                    waiting.extend(depth_in(&name, depth).map(|depth| (entry.path(), depth, MAX_ENTRIES)));
                } else if is_for_secrets(&folder, &name) {
                    found.real.push(entry.path());
                } else if name.contains("env") && is_sample_name(&name) {
                    found.samples.push(entry.path());
                }
            }
        }
        for paths in [&mut found.real, &mut found.samples] {
            paths.sort_by_cached_key(|path| (path.components().count(), path.clone()));
            paths.dedup();
            paths.truncate(MAX_FILES);
        }
        found
    }
}

/// Whether the values in a workspace's file at `path` are to be masked.
pub fn holds_secrets(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    path.parent().is_some_and(|folder| is_for_secrets(folder, &name))
}

fn is_for_secrets(folder: &Path, name: &str) -> bool {
    name == ".npmrc" || name.ends_with(".tfvars") || is_secret_file_name(name) || folder.ends_with(".kamal")
}

/// How far to go below the folder `name`, if it is to be searched, with `depth` levels left where it lies.
fn depth_in(name: &str, depth: usize) -> Option<usize> {
    let is_passed_over = NOT_SEARCHED.contains(&name) || name.starts_with('.') && !HIDDEN_AND_SEARCHED.contains(&name);
    depth.checked_sub(1).filter(|_| !is_passed_over)
}

/// `path`, or the files in it if it is a folder.
pub(crate) fn at(path: &Path) -> Vec<PathBuf> {
    path.read_dir()
        .map_or_else(|_| vec![path.to_owned()], |it| it.flatten().take(MAX_FILES).map(|it| it.path()).collect())
}

/// `None` for what is no regular file: some secret managers put a pipe in place of `.env`, and reading it would wait.
pub(crate) fn text_of(path: &Path) -> Option<String> {
    path.metadata().ok().filter(std::fs::Metadata::is_file)?;
    let mut bytes = Vec::new();
    std::fs::File::open(path).ok()?.take(MAX_FILE_BYTES).read_to_end(&mut bytes).ok()?;
    match bytes.strip_prefix(b"\xff\xfe") {
        // As PowerShell saves it.
        Some(wide) => {
            Some(String::from_utf16_lossy(&Vec::from_iter(wide.as_chunks().0.iter().map(|it| u16::from_le_bytes(*it)))))
        }
        None => (!bytes.contains(&0)).then(|| String::from_utf8_lossy(&bytes).into_owned()),
    }
}
