//! The questions that undo asks of git, and their answers as types.

use std::collections::HashMap;
use std::io::{self, BufRead};
use std::path::{Path, PathBuf};

use super::git::{Git, Scope, records};
use super::manifest::{Blob, Reference};

/// `git status`, with absolute paths.
#[derive(Debug, Default)]
pub(super) struct Status {
    pub(super) head: Option<String>,
    pub(super) dirty: Vec<Dirty>,
    /// Files, and folders that are repositories of their own.
    pub(super) untracked: Vec<PathBuf>,
    /// Files, and folders that are ignored whole.
    pub(super) ignored: Vec<PathBuf>,
}

#[derive(Debug)]
pub(super) struct Dirty {
    pub(super) path: PathBuf,
    /// The index differs from `HEAD`.
    pub(super) staged: bool,
    /// The file differs from the index.
    pub(super) edited: bool,
    pub(super) index: Option<Blob>,
}

/// The output of `git ls-files`, kept as it came because it can be long.
pub(super) struct Index(Vec<u8>);

pub(super) struct Tracked<'a> {
    pub(super) name: &'a [u8],
    pub(super) mode: &'a [u8],
    pub(super) id: &'a [u8],
    /// Marked `assume-unchanged` or `skip-worktree`, so `git status` hides its edits.
    pub(super) unwatched: bool,
}

/// Why a clean file's bytes may differ from those that git holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Conversion {
    /// Only by carriage returns that git dropped, so a file of the same length is the same.
    OnAdding,
    OnCheckout,
}

impl Tracked<'_> {
    pub(super) fn blob(&self) -> Option<Blob> {
        blob(self.mode, self.id)
    }
}

impl Index {
    pub(super) fn files(&self) -> impl Iterator<Item = Tracked<'_>> {
        records(&self.0).filter_map(|record| {
            let (about, name) = record.split_at(record.iter().position(|byte| *byte == b'\t')? + 1);
            let [tag, mode, id, _] = fields(about)?;
            Some(Tracked { name, mode, id, unwatched: tag != b"H" && tag != b"M" })
        })
    }
}

impl Git {
    pub(super) fn status(&self, scope: &Scope) -> io::Result<Status> {
        let arguments = "status --porcelain=v2 -z --branch --no-ahead-behind --no-renames --untracked-files=all \
                         --ignored=matching --ignore-submodules=all";
        let mut status = Status::default();
        for record in records(&self.run_in(scope, &arguments.split(' ').collect::<Vec<_>>())?) {
            match fields(record) {
                Some([b"?", name]) => status.untracked.push(self.absolute(name)),
                Some([b"!", name]) => status.ignored.push(self.absolute(name)),
                Some([b"1" | b"u", _]) => status.dirty.extend(self.dirty(record)),
                _ => {
                    if let Some([b"#", b"branch.oid", id]) = fields(record) {
                        status.head = (id != b"(initial)").then(|| text(id));
                    }
                }
            }
        }
        Ok(status)
    }

    fn dirty(&self, record: &[u8]) -> Option<Dirty> {
        if let Some([b"u", .., name]) = fields::<11>(record) {
            return Some(Dirty { path: self.absolute(name), staged: false, edited: true, index: None });
        }
        let [_, state, _, _, mode, _, _, id, name] = fields(record)?;
        let (staged, edited) = (!state.starts_with(b"."), !state.ends_with(b"."));
        Some(Dirty { path: self.absolute(name), staged, edited, index: blob(mode, id) })
    }

    pub(super) fn index(&self, scope: &Scope) -> io::Result<Index> {
        self.run_in(scope, &["ls-files", "-z", "-v", "--stage", "--full-name"]).map(Index)
    }

    /// Untracked folders, with the empty ones that `git status` leaves out.
    pub(super) fn untracked_folders(&self, scope: &Scope) -> io::Result<Vec<PathBuf>> {
        let arguments = ["ls-files", "-z", "--full-name", "--others", "--directory", "--exclude-standard"];
        let output = self.run_in(scope, &arguments)?;
        Ok(records(&output).filter(|name| name.ends_with(b"/")).map(|name| self.absolute(name)).collect())
    }

    /// Each path whose index entry is not as in `commit`, with what `commit` holds there.
    pub(super) fn changed_since(&self, commit: &str, scope: &Scope) -> io::Result<Vec<(PathBuf, Option<Blob>)>> {
        let arguments = ["diff-index", "--cached", "--raw", "-z", "--no-renames", "--ignore-submodules=all", commit];
        let output = self.run_in(scope, &arguments)?;
        let records: Vec<_> = records(&output).collect();
        let changes = records.as_chunks().0.iter().filter_map(|[about, name]| {
            let [mode, _, id, _] = fields(about.strip_prefix(b":")?)?;
            Some((self.absolute(name), blob(mode, id)))
        });
        Ok(changes.collect())
    }

    /// Those of `names` that git may convert between the work tree and the repository.
    pub(super) fn conversions(&self, names: &[&[u8]]) -> io::Result<HashMap<Vec<u8>, Conversion>> {
        let everywhere = match self.autocrlf.as_str() {
            "false" | "no" | "off" | "0" | "" => None,
            "input" => Some(Conversion::OnAdding),
            _ => Some(Conversion::OnCheckout),
        };
        let mut found: HashMap<_, _> =
            names.iter().filter_map(|name| everywhere.map(|all| (name.to_vec(), all))).collect();
        let output = self.feed(&["check-attr", "--stdin", "-z", "--all"], names.join(&0))?;
        let records: Vec<_> = output.split(|byte| *byte == 0).collect();
        for [name, attribute, value] in records.as_chunks().0 {
            let conversion = match (*attribute, *value) {
                (_, b"unset") => continue,
                (b"filter" | b"ident" | b"working-tree-encoding", _) | (b"eol", b"crlf") => Conversion::OnCheckout,
                (b"text" | b"eol" | b"crlf", _) => Conversion::OnAdding,
                _ => continue,
            };
            let known = found.entry(name.to_vec()).or_insert(conversion);
            *known = conversion.max(*known);
        }
        Ok(found)
    }

    /// The size of each object, or `None` for one that git does not have.
    pub(super) fn sizes(&self, ids: &[&[u8]]) -> io::Result<Vec<Option<u64>>> {
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        let output = self.feed(&["cat-file", "--buffer", "--batch-check=%(objectsize)"], ids.join(&b'\n'))?;
        Ok(text(&output).lines().map(|line| line.parse().ok()).collect())
    }

    pub(super) fn has(&self, id: &str) -> bool {
        self.run(&["cat-file", "-e", id]).is_ok()
    }

    /// Passes each blob's bytes through `each`. One that git does not have gives `None`.
    pub(super) fn read_blobs<T>(
        &self,
        ids: &[&[u8]],
        mut each: impl FnMut(&[u8]) -> io::Result<T>,
    ) -> io::Result<Vec<Option<T>>> {
        let mut results = Vec::new();
        for batch in ids.chunks(128) {
            let output = self.feed(&["cat-file", "--buffer", "--batch=%(objectsize)"], batch.join(&b'\n'))?;
            let mut rest = output.as_slice();
            for _ in batch {
                let mut header = String::new();
                rest.read_line(&mut header)?;
                let Ok(size) = header.trim_end().parse::<usize>() else {
                    results.push(None);
                    continue;
                };
                results.push(Some(each(rest.get(..size).ok_or(io::ErrorKind::UnexpectedEof)?)?));
                rest = rest.get(size + 1..).unwrap_or_default();
            }
        }
        Ok(results)
    }

    /// The refs at or below `name`.
    pub(super) fn references(&self, name: &str) -> io::Result<Vec<Reference>> {
        self.text(&["for-each-ref", "--format=%(objectname) %(refname)", "--", name]).map(|lines| references(&lines))
    }

    /// Where the ref `name` has pointed, newest first, each named by its message.
    pub(super) fn reflog(&self, name: &str) -> io::Result<Vec<Reference>> {
        let arguments = ["log", "--walk-reflogs", "--ignore-missing", "--format=%H %gs", name, "--"];
        self.text(&arguments).map(|lines| references(&lines))
    }

    pub(super) fn stashes(&self) -> io::Result<Vec<Reference>> {
        self.reflog("refs/stash")
    }

    /// Those of `paths` that hold a file or link which git has stored, and so may have written.
    pub(super) fn stored<'a>(&self, paths: impl Iterator<Item = &'a PathBuf>) -> io::Result<Vec<&'a PathBuf>> {
        let (links, mut files): (Vec<_>, Vec<_>) = paths.partition(|path| path.is_symlink());
        files.retain(|path| path.is_file());
        let mut ids = Vec::new();
        for link in &links {
            ids.extend(
                self.feed(&["hash-object", "--stdin"], link.read_link()?.into_os_string().into_encoded_bytes())?,
            );
        }
        for batch in files.chunks(128) {
            let named = Scope { directory: self.top.clone(), pathspecs: batch.iter().map(Into::into).collect() };
            ids.extend(self.run_in(&named, &["hash-object", "--no-filters"])?);
        }
        let sizes = self.sizes(&ids.split(|byte| *byte == b'\n').filter(|id| !id.is_empty()).collect::<Vec<_>>())?;
        Ok(links.into_iter().chain(files).zip(sizes).filter_map(|(path, size)| size.map(|_| path)).collect())
    }

    /// The work trees of the submodules that are checked out.
    pub(super) fn submodules(&self, index: &Index) -> Vec<PathBuf> {
        let linked = index.files().filter(|file| file.mode == b"160000").map(|file| self.absolute(file.name));
        linked.filter(|path: &PathBuf| is_work_tree(path)).collect()
    }
}

fn is_work_tree(path: &Path) -> bool {
    !path.is_symlink() && path.join(".git").exists()
}

fn references(lines: &str) -> Vec<Reference> {
    let pairs = lines.lines().filter_map(|line| line.split_once(' '));
    pairs.map(|(id, name)| Reference { name: name.to_owned(), id: id.to_owned() }).collect()
}

/// `record` split at its first spaces.
fn fields<const N: usize>(record: &[u8]) -> Option<[&[u8]; N]> {
    let (mut parts, mut fields) = (record.splitn(N, |byte| *byte == b' '), [record; N]);
    for field in &mut fields {
        *field = parts.next()?;
    }
    Some(fields)
}

fn blob(mode: &[u8], id: &[u8]) -> Option<Blob> {
    let mode = u32::from_str_radix(&text(mode), 8).ok()?;
    (mode != 0).then(|| Blob { mode, id: text(id) })
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}
