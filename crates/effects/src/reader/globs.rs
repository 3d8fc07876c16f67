//! Pathname expansion.

use askfirst_shell::{Piece, Word};
use glob::Pattern;

use super::state::State;
use super::{Reader, Site};
use crate::value::{EACH, NAME, has_hole};
use crate::{Arg, FileKind, Value, places};

/// A glob that must look at more names than this stands for many paths, which are not named.
const MAX_NAMES: usize = 10_000;

/// The same for `**`, which looks at each name by itself.
const MAX_NAMES_BELOW: usize = 2000;

/// A word before its globs are expanded.
#[derive(Default)]
pub(super) struct Field {
    pub(super) text: String,
    /// The offsets in `text` of the wildcards and brackets that were not quoted.
    wildcards: Vec<usize>,
}

impl Field {
    pub(super) fn push_quoted(&mut self, text: &str) {
        self.text.push_str(text);
    }

    pub(super) fn push_bare(&mut self, text: &str) {
        let start = self.text.len();
        self.wildcards.extend(text.match_indices(['*', '?', '[', ']', '(']).map(|(offset, _)| start + offset));
        self.text.push_str(text);
    }

    /// Takes zsh's qualifiers off the end, as in `*.txt(N)`. After one of `?*+@!`, bash reads a pattern there,
    /// and a `*` in its place matches all that either shell would.
    fn take_qualifiers(&mut self) -> String {
        let Some((pattern, qualifiers)) = self.text.strip_suffix(')').and_then(|text| text.rsplit_once('(')) else {
            return String::new();
        };
        let is_glob = self.wildcards.len() > 1 && self.wildcards.contains(&pattern.len());
        if !is_glob || pattern.ends_with(['+', '@', '!']) || !askfirst_shell::are_glob_qualifiers(qualifiers) {
            return String::new();
        }
        let (length, qualifiers) = (pattern.len(), qualifiers.to_owned());
        self.text.truncate(length);
        if !self.text.ends_with(['*', '?']) {
            return qualifiers;
        }
        self.text.replace_range(length - 1.., "*");
        // Bash keeps a word that matches nothing.
        qualifiers.replace('N', "")
    }

    /// The stretch of the text from `start` as a pattern, or `None` if it holds no wildcard.
    pub(super) fn pattern(&self, start: usize, text: &str) -> Option<Pattern> {
        let is_bare = |offset: usize| self.wildcards.binary_search(&(start + offset)).is_ok();
        let (mut pattern, mut is_glob) = (String::new(), false);
        for (offset, character) in text.char_indices() {
            match character {
                // An extended glob such as `!(a)` is taken to match any ending.
                '(' if is_bare(offset) && offset > 0 => {
                    (pattern, is_glob) = (format!("{}*", pattern.trim_end_matches(['?', '*', '+', '@', '!'])), true);
                    break;
                }
                '*' if is_bare(offset) && pattern.ends_with('*') => {}
                '^' if pattern.ends_with('[') => pattern.push('!'),
                '*' | '?' | '[' | ']' if is_bare(offset) => {
                    is_glob |= character != '[' && (character != ']' || pattern.contains('['));
                    pattern.push(character);
                }
                _ => pattern.push_str(&Pattern::escape(character.encode_utf8(&mut [0; 4]))),
            }
        }
        let is_readable = !text.contains("[:") && text.len() < 256;
        let anything = || Pattern::new(if text.starts_with('.') { ".*" } else { "*" }).ok();
        is_glob.then(|| Pattern::new(&pattern).ok().filter(|_| is_readable).or_else(anything)).flatten()
    }
}

pub(super) fn has_wildcard(word: &Word) -> bool {
    let is_pattern = |text: &str| text.contains(['*', '?']) || text.contains('[') && text.len() > 1;
    word.pieces.iter().any(|piece| matches!(piece, Piece::Bare(text) if is_pattern(text)))
}

impl Reader<'_> {
    // e.g. read: ls *.txt(N) src/*.rs(.om[1,3])
    // e.g. destructive: cat *v(D)
    // e.g. destructive: cat .env*(N)
    // e.g. destructive: cat .env*(^/)
    // e.g. destructive: cat .en?(.)
    // e.g. destructive: cat .e@(nv|x)
    // e.g. destructive: cat .en[[:alpha:]]
    // e.g. read: cat .giti*(N) *(.) *.* *.@(md|txt)
    // e.g. refused: git *.none(N) push
    // e.g. every-time: ls *.txt(e:reboot:)
    pub(super) fn expand_glob(&mut self, mut field: Field, state: &State, words: &mut Vec<Value>) {
        let qualifiers = field.take_qualifiers();
        let may_vanish = qualifiers.contains('N');
        let hidden_before = self.session.globs_hidden_names;
        self.session.globs_hidden_names |= qualifiers.contains('D');
        let mut found = Vec::new();
        if !field.wildcards.is_empty() && !Arg::new(&field.text).is_unknown() {
            for directory in state.directories.iter() {
                let matches = self.matches(&field, directory.as_arg(), state.site);
                found.extend(matches.is_empty().then(|| field.text.clone()));
                found.extend(matches);
            }
            found.sort();
            found.dedup();
        }
        self.session.globs_hidden_names = hidden_before;
        if may_vanish && found == [field.text.as_str()] {
            return;
        }
        // As in bash, a glob that matches nothing stays as it is.
        if found.is_empty() {
            found.push(field.text);
        }
        words.extend(found.into_iter().map(Value::from_outline));
    }

    fn matches(&mut self, field: &Field, directory: Arg<'_>, site: Site) -> Vec<String> {
        let (mut paths, mut start, mut is_glob) = (vec![String::new()], 0, false);
        for component in field.text.split_inclusive('/') {
            let (name, slash) = component.strip_suffix('/').map_or((component, ""), |name| (name, "/"));
            match field.pattern(start, name) {
                None => paths.iter_mut().for_each(|path| path.push_str(component)),
                Some(_) if matches!(component, "**/" | "***/") && site == Site::Here => {
                    (paths, is_glob) =
                        (paths.iter().flat_map(|path| self.folders_below(directory, path)).collect(), true);
                }
                Some(pattern) => {
                    let is_last = start + component.len() == field.text.len();
                    let below = |prefix: &String| {
                        let names = self.names(directory.join(Arg::new(prefix)), name, &pattern, is_last, site);
                        names.into_iter().map(|name| format!("{prefix}{name}{slash}")).collect::<Vec<_>>()
                    };
                    (paths, is_glob) = (paths.iter().flat_map(below).collect(), true);
                }
            }
            start += component.len();
        }
        let exists = |path: &String| {
            let resolved = || self.files.resolve(directory.join(Arg::new(path)).as_arg(), false);
            has_hole(path)
                || resolved().is_some_and(|resolved| {
                    self.files.entry(&resolved).is_some_and(|entry| !path.ends_with('/') || entry != FileKind::File)
                })
        };
        paths.into_iter().filter(|path| is_glob && exists(path)).collect()
    }

    /// What `**/` stands for after `prefix`: in zsh no folder or any depth of them, and in bash one.
    // e.g. destructive: cat **/.env*
    // e.g. destructive: mkdir -p src/a/b; echo > src/a/b/prod.env; grep KEY src/**/*.env
    // e.g. read: wc -l **/*.rs; cat **/*.md; cat '**'/.env.sample
    // e.g. write: rm **/*.o
    fn folders_below(&mut self, directory: Arg<'_>, prefix: &str) -> Vec<String> {
        let (mut found, mut waiting, mut names_left) = (Vec::new(), vec![prefix.to_owned()], MAX_NAMES_BELOW);
        while let Some(path) = waiting.pop() {
            let folder = self.files.resolve(directory.join(Arg::new(&path)).as_arg(), true).filter(|it| !has_hole(it));
            let names = folder.as_ref().map(|folder| self.files.list(folder, names_left + 1));
            let Some((folder, names)) =
                folder.zip(names).filter(|(_, it)| it.len() <= names_left && self.spend(20 + it.len()))
            else {
                return vec![prefix.to_owned(), format!("{prefix}{EACH}/")];
            };
            names_left -= names.len();
            for name in names.iter().map(|name| Value::literal(&name.to_string_lossy())) {
                let below = format!("{path}{}/", name.outline());
                match self.files.entry(Arg::new(&folder).join(name.as_arg()).outline()) {
                    _ if name.as_arg().starts_with(".") && !self.session.globs_hidden_names => {}
                    Some(FileKind::Link(_)) if path == prefix => found.push(below),
                    Some(FileKind::Link(_) | FileKind::File) => {}
                    // One that an earlier part makes on the way to another has no entry.
                    Some(FileKind::Folder) | None => waiting.push(below),
                }
            }
            found.push(path);
        }
        found
    }

    /// The names in `folder` that match. Where they cannot be listed, one name with holes stands for them.
    // e.g. destructive: cat .en?
    // e.g. read: cat *
    // e.g. read: cat '.en*'
    // e.g. refused: rm -rf ~/*
    // e.g. refused: rm -rf /u*
    // e.g. escalated: rm -rf ~/Doc*
    fn names(&mut self, folder: Value, glob: &str, pattern: &Pattern, is_last: bool, site: Site) -> Vec<String> {
        let many = || vec![Arg::new("").some_below(Arg::new(glob)).outline().to_owned()];
        let resolved = match site {
            Site::Here => self.files.resolve(folder.as_arg(), true),
            Site::Container | Site::Remote => Some(crate::filesystem::normalize(folder.outline())),
        };
        let Some(folder) = resolved.filter(|_| self.spend(20)) else { return many() };
        // `~/*` and `/*` are all that a vital folder holds, which the names one by one would not show.
        if is_last && pattern.as_str() == "*" && places::is_vital(&folder, self.files.world()) {
            return vec![Arg::new("").everything_below().outline().to_owned()];
        }
        if site != Site::Here || has_hole(&folder) {
            return many();
        }
        let names = self.files.list(&folder, MAX_NAMES + 1);
        if names.len() > MAX_NAMES || !self.spend(names.len() / 4) {
            return many();
        }
        let takes_hidden = self.session.globs_hidden_names || pattern.as_str().starts_with('.');
        let is_taken = |name: &str| (takes_hidden || !name.starts_with('.')) && pattern.matches(name);
        let names = names.iter().map(|name| name.to_string_lossy()).filter(|name| is_taken(name));
        let shown = |name: &str| {
            Value::literal(name).outline().replace(char::REPLACEMENT_CHARACTER, NAME.encode_utf8(&mut [0; 4]))
        };
        names.map(|name| shown(&name)).collect()
    }
}
