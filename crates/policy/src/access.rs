//! `access:` rules, which answer for `askfirst with` and open the sandbox.

use std::fmt;
use std::path::{Path, PathBuf};

use askfirst_effects::{Extra, PathUse, Roots};

const FORMS: &str = "an access rule is access:write:PATH, access:read:PATH, access:socket:PATH, access:login:PROGRAM \
    or access:unconfined";

/// What follows `access:`. A path is kept as it was typed, so that the rule survives a move to another home.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct AccessRule(pub Extra<String>);

impl AccessRule {
    pub(crate) fn parse(text: &str) -> Result<AccessRule, String> {
        let (kind, value) = text.split_once(':').unwrap_or((text, ""));
        let (kind, value) = (kind.trim().to_ascii_lowercase(), value.trim());
        let is_anchored = matches!(value.split('/').next(), Some("" | "~" | "."));
        let extra = match PathUse::ALL.into_iter().find(|used| used.name() == kind) {
            _ if kind == "unconfined" && value.is_empty() => Extra::Unconfined,
            _ if value.is_empty() => return Err(FORMS.into()),
            None if kind == "login" => Extra::Login(value.to_owned()),
            None => return Err(FORMS.into()),
            Some(_) if !is_anchored || value.contains('*') || value.split('/').any(|name| name == "..") => {
                return Err("begin the path with `/`, `~/` or `./`, with no `..` or `*`; it covers all below it".into());
            }
            Some(used) => Extra::Path(used, value.to_owned()),
        };
        Ok(AccessRule(extra))
    }

    /// The narrowest rule for `asked`. `None` if its path is not known, and for a host, which has a `domain:` rule.
    pub(crate) fn naming(asked: &Extra, roots: Roots<'_>) -> Option<AccessRule> {
        Some(AccessRule(match asked {
            Extra::Path(used, target) => Extra::Path(*used, portable(target.exact()?, roots)?),
            Extra::Login(program) => Extra::Login(program.clone()),
            Extra::Host(_) => return None,
            Extra::Unconfined => Extra::Unconfined,
        }))
    }

    /// With its path made absolute. `None` for a path in the workspace, where there is none.
    pub(crate) fn here(&self, roots: Roots<'_>) -> Option<Extra<PathBuf>> {
        Some(match &self.0 {
            Extra::Path(used, text) => {
                let (first, rest) = text.split_once('/').unwrap_or((text, ""));
                let root = match first {
                    "~" => roots.home,
                    "." => roots.workspace?,
                    _ => "/",
                };
                Extra::Path(*used, Path::new(root).join(rest).components().collect())
            }
            Extra::Login(program) => Extra::Login(program.clone()),
            Extra::Host(_) => return None,
            Extra::Unconfined => Extra::Unconfined,
        })
    }

    /// Whether it names all that is asked for, as an allow rule must.
    pub(crate) fn covers(&self, asked: &Extra, roots: Roots<'_>) -> bool {
        self.fits(asked, roots, |ruled, path| path.starts_with(ruled))
    }

    /// Whether it names any of what is asked for. Leaving the sandbox asks for everything.
    pub(crate) fn touches(&self, asked: &Extra, roots: Roots<'_>) -> bool {
        *asked == Extra::Unconfined
            || self.fits(asked, roots, |ruled, path| path.starts_with(ruled) || ruled.starts_with(path))
    }

    fn fits(&self, asked: &Extra, roots: Roots<'_>, paths_fit: impl Fn(&Path, &Path) -> bool) -> bool {
        match (self.here(roots), asked) {
            (Some(Extra::Path(ruled_use, ruled)), Extra::Path(used, target)) => {
                ruled_use == *used && target.exact().is_some_and(|path| paths_fit(&ruled, path))
            }
            (Some(Extra::Login(ruled)), Extra::Login(program)) => ruled == *program,
            _ => false,
        }
    }
}

/// `path` from the workspace or from home, where it lies in one.
pub(crate) fn portable(path: &Path, roots: Roots<'_>) -> Option<String> {
    let below = |root: &str, start: &str| Some(format!("{start}/{}", path.strip_prefix(root).ok()?.to_str()?));
    let in_workspace = roots.workspace.and_then(|root| below(root, "."));
    in_workspace.or_else(|| below(roots.home, "~")).or_else(|| path.to_str().map(str::to_owned))
}

impl fmt::Display for AccessRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Extra::Path(used, path) => write!(f, "{}:{path}", used.name()),
            Extra::Login(program) => write!(f, "login:{program}"),
            Extra::Host(host) => write!(f, "host:{host}"),
            Extra::Unconfined => f.write_str("unconfined"),
        }
    }
}
