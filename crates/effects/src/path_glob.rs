//! The globs of path rules and of `disposable`, which read as in `.gitignore`.

use std::path::Path;

use glob::{MatchOptions, Pattern, PatternError};
use serde::{Deserialize, Serialize};

use crate::world::{within, within_any_case};

/// Folders of other people's code.
const INSTALLED: [&str; 2] = ["node_modules", "site-packages"];

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct PathGlob {
    anchor: Anchor,
    /// With neither its anchor nor a final slash.
    pattern: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
enum Anchor {
    Root,
    Home,
    Workspace,
    /// A bare name, which matches at any depth.
    Anywhere,
}

/// The folders from which globs start.
#[derive(Debug, Clone, Copy)]
pub struct Roots<'a> {
    pub home: &'a str,
    pub workspace: Option<&'a str>,
    /// The other folders that are workspace. A relative glob holds in each.
    pub folders: &'a [String],
}

impl<'a> Roots<'a> {
    /// The same, with the nearest of its folders above `path` as the workspace.
    pub fn around(self, path: &Path) -> Roots<'a> {
        let holding = self.folders.iter().map(String::as_str).chain(self.workspace).filter(|it| path.starts_with(it));
        Roots { workspace: holding.max_by_key(|it| it.len()).or(self.workspace), ..self }
    }
}

impl PathGlob {
    pub fn new(text: &str) -> Result<Self, PatternError> {
        let trimmed = text.trim_end_matches('/');
        let (anchor, pattern) = match trimmed.split_once('/') {
            _ if text.starts_with('/') => (Anchor::Root, trimmed.trim_start_matches('/')),
            Some(("~", rest)) => (Anchor::Home, rest),
            Some((".", rest)) => (Anchor::Workspace, rest),
            Some(("**", _)) => (Anchor::Anywhere, trimmed),
            Some(_) => (Anchor::Workspace, trimmed),
            None if trimmed == "~" => (Anchor::Home, ""),
            None if trimmed == "." => (Anchor::Workspace, ""),
            None => (Anchor::Anywhere, trimmed),
        };
        // Compiling is put off until a path comes near, since a hook loads every rule on every call.
        if pattern.contains('[') || pattern.trim_end_matches("/**").contains("**") {
            Pattern::new(pattern)?;
        }
        Ok(PathGlob { anchor, pattern: pattern.to_owned() })
    }

    /// Whether it matches `path` or a folder above it. A relative glob holds in the workspace only.
    pub fn covers(&self, path: &Path, roots: Roots<'_>) -> bool {
        self.below_anchors(path, roots, within).any(|rest| self.matches(rest, true))
    }

    /// Like `covers`, for rules that restrict: letter case is ignored, and a bare name holds outside the workspace too.
    pub fn touches(&self, path: &Path, roots: Roots<'_>) -> bool {
        let anywhere = || path.to_str().filter(|_| self.anchor == Anchor::Anywhere);
        let mut below = self.below_anchors(path, roots, within_any_case).peekable();
        let outside = below.peek().is_none().then(anywhere).flatten();
        below.chain(outside).any(|rest| self.matches(rest, false))
    }

    /// Like `touches`, for a file that no call names. There a bare name holds only for the workspace's own files, or
    /// `*.pem` would take the certificates of the system and of every package with it.
    pub fn hides(&self, path: &Path, roots: Roots<'_>) -> bool {
        let is_installed = |rest: &str| rest.split('/').any(|name| INSTALLED.contains(&name));
        self.below_anchors(path, roots, within_any_case)
            .any(|rest| !(self.anchor == Anchor::Anywhere && is_installed(rest)) && self.matches(rest, false))
    }

    /// Whether `folder` could hold a file that it hides.
    pub fn may_hide_in(&self, folder: &Path, roots: Roots<'_>) -> bool {
        let is_installed = self.anchor == Anchor::Anywhere && INSTALLED.iter().any(|name| folder.ends_with(name));
        !is_installed && self.extent(roots).is_some_and(|it| it.starts_with(folder) || folder.starts_with(it))
    }

    /// The folder or file in which all that it hides lies.
    pub fn extent(&self, roots: Roots<'_>) -> Option<std::path::PathBuf> {
        if self.anchor == Anchor::Anywhere { roots.workspace.map(Into::into) } else { self.stem(roots) }
    }

    /// The folder or file at which its wildcards begin. A bare name is taken to lie at the top of the workspace.
    pub fn stem(&self, roots: Roots<'_>) -> Option<std::path::PathBuf> {
        let literal = self.pattern.split('/').take_while(|name| !name.contains(['*', '?', '[']));
        Some(std::iter::once(self.root(roots)?).chain(literal).collect())
    }

    fn root<'r>(&self, roots: Roots<'r>) -> Option<&'r str> {
        match self.anchor {
            Anchor::Root => Some("/"),
            Anchor::Home => Some(roots.home),
            Anchor::Workspace | Anchor::Anywhere => roots.workspace,
        }
    }

    /// A work tree may lie inside the workspace, so a path can be below two anchors.
    fn below_anchors<'p>(
        &self,
        path: &'p Path,
        roots: Roots<'_>,
        within: fn(&'p str, &str) -> Option<&'p str>,
    ) -> impl Iterator<Item = &'p str> + use<'p> {
        let below = |roots| within(path.to_str()?, self.root(roots)?);
        let (first, nearest) = (below(roots), below(roots.around(path)));
        first.into_iter().chain(nearest.filter(|_| nearest != first))
    }

    fn matches(&self, relative: &str, case_sensitive: bool) -> bool {
        let lead = self.pattern.split(['*', '?', '[']).next().unwrap_or_default().as_bytes();
        let options = MatchOptions { case_sensitive, require_literal_separator: true, ..MatchOptions::new() };
        let fits = |text: &str| {
            text.as_bytes().get(..lead.len()).is_some_and(|start| start.eq_ignore_ascii_case(lead))
                && Pattern::new(&self.pattern).is_ok_and(|pattern| pattern.matches_with(text, options))
        };
        match self.anchor {
            _ if self.pattern.is_empty() => true,
            Anchor::Anywhere if !self.pattern.contains('/') => relative.split('/').any(fits),
            _ => Path::new(relative).ancestors().filter_map(Path::to_str).any(fits),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const ROOTS: Roots<'_> = Roots { home: "/h", workspace: Some("/h/w"), folders: &[] };

    #[test]
    fn reads_as_in_gitignore() {
        for (glob, path, expected) in [
            (".env", "/h/w/a/.env", true),
            (".env", "/h/w/.env.example", false),
            (".env", "/h/other/.env", false),
            ("node_modules/", "/h/w/a/node_modules/b/c", true),
            ("src/**", "/h/w/src/a/b.rs", true),
            ("src/**", "/h/w/web/src/b.rs", false),
            ("src/*.rs", "/h/w/src/a/b.rs", false),
            ("**/gen/*.rs", "/h/w/a/gen/b.rs", true),
            ("./a", "/h/w/b/a", false),
            ("~/other", "/h/other/a", true),
            ("~/other", "/h/other-2/a", false),
            ("/etc/*.conf", "/etc/a.conf", true),
        ] {
            assert_eq!(PathGlob::new(glob).unwrap().covers(Path::new(path), ROOTS), expected, "{glob} on {path}");
        }
    }

    #[test]
    fn restricting_reaches_further() {
        assert!(PathGlob::new(".env").unwrap().touches(Path::new("/h/other/.ENV"), ROOTS));
        assert!(PathGlob::new("~/other").unwrap().touches(Path::new("/H/Other/a"), ROOTS));
    }
}
