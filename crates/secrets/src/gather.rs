//! Learns the values: from variables, from a workspace's files, and from the credentials that a call is given.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use askfirst_effects::{Variables, is_secret_name};
use percent_encoding::percent_decode_str;

use crate::files::{self, SecretFiles};
use crate::{Secret, Secrets, entries, marker, plausible, redact};

/// A longer value is known in pieces of this length, which bounds what a stream holds back.
const LONGEST: usize = 2048;
/// Nothing shorter has room for a secret and for what shows it to be one, as in `a://b:secret@c`.
const SHORTEST_SHAPED: usize = 14;
/// Deep enough for `apps/web/config/.env`.
const DEPTH: usize = 3;
const MAX_FOLDERS: usize = 200;
/// Where the call itself goes through a whole tree, and so takes longer than the search does.
const MAX_SWEPT_FOLDERS: usize = 10_000;
/// With one of these words, a name says that its random value is no secret.
const IDENTIFIERS: [&str; 14] = [
    "ACCOUNT",
    "ADDRESS",
    "ARN",
    "BUCKET",
    "COMMIT",
    "DIGEST",
    "HOST",
    "ID",
    "PROJECT",
    "PUBLIC",
    "PUBLISHABLE",
    "SHA",
    "UUID",
    "VERSION",
];
/// A password that is also the value of a name with one of these endings is a word of the project's.
const OPEN_NAMES: [&str; 5] = ["DATABASE", "DB", "NAME", "USER", "USERNAME"];
const STORES: [&str; 9] = ["AMQP", "DATABASE", "DB", "ELASTIC", "KAFKA", "MONGO", "MYSQL", "POSTGRES", "REDIS"];

/// A database, cache or queue that a variable points to.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Service {
    pub variable: String,
    /// `HOST` or `HOST:PORT`.
    pub address: String,
    /// Of its URL, if it is given as one: `postgres`.
    pub scheme: Option<String>,
    /// `None` if it comes from the environment.
    pub file: Option<PathBuf>,
}

impl Secrets {
    /// Those in `variables`, and in the secret files of `cwd` and of each folder above it within `workspace`.
    ///
    /// It costs one listing for each of those folders, so a hook can afford it.
    pub fn nearby(variables: &Variables, workspace: Option<&Path>, cwd: &Path) -> Secrets {
        Secrets::within(variables, workspace, cwd, 0, &[])
    }

    /// As [`Self::nearby`], and those that lie a few levels down in `workspace`: what a command's output could hold.
    pub fn in_sight(variables: &Variables, workspace: Option<&Path>, cwd: &Path) -> Secrets {
        Secrets::within(variables, workspace, cwd, DEPTH, &[])
    }

    /// As [`Self::in_sight`], and those at any depth in `trees`, whose files a call shows.
    pub fn in_sight_and_in(trees: &[PathBuf], variables: &Variables, workspace: Option<&Path>, cwd: &Path) -> Secrets {
        Secrets::within(variables, workspace, cwd, DEPTH, trees)
    }

    fn within(variables: &Variables, workspace: Option<&Path>, cwd: &Path, depth: usize, trees: &[PathBuf]) -> Secrets {
        let is_below_top = |folder: &&Path| workspace.is_some_and(|top| folder.starts_with(top) && *folder != top);
        let outside = Some(cwd).filter(|cwd| workspace.is_none_or(|top| !cwd.starts_with(top)));
        let around = cwd.ancestors().take_while(is_below_top).chain(outside).map(|folder| (folder, 0));
        let near = workspace.map(|top| (top, depth)).into_iter().chain(around);
        let starts = near.chain(trees.iter().map(|tree| (tree.as_path(), usize::MAX)));
        let found = SecretFiles::search(starts, if trees.is_empty() { MAX_FOLDERS } else { MAX_SWEPT_FOLDERS });
        let (mut secrets, mut open) = (Secrets::default(), HashSet::new());
        let mut learn = |name: &str, value: &str, file: Option<&Path>| {
            open.extend(OPEN_NAMES.iter().any(|ending| name.ends_with(ending)).then(|| value.to_owned()));
            secrets.learn(name, value, file);
        };
        variables.iter().for_each(|(name, value)| learn(name, value, None));
        for file in &found.real {
            let entries = entries_in(file, &files::text_of(file).unwrap_or_default());
            entries.iter().for_each(|(name, value)| learn(name, value, Some(file)));
        }
        if !secrets.is_empty() {
            let mut samples = Secrets::default();
            found.samples.iter().for_each(|sample| samples.add_file(sample));
            open.extend(samples.known.into_iter().map(|sample| sample.value));
            // A real key that was copied into an example is still a real key.
            secrets.known.retain(|secret| !open.contains(&secret.value) || plausible::looks_random(&secret.value));
        }
        secrets
    }

    /// Learns those in a file of credentials, or in each file of a folder of them.
    pub fn add_file(&mut self, path: &Path) {
        for file in files::at(path) {
            self.add_text(&file, &files::text_of(&file).unwrap_or_default());
        }
    }

    /// Learns those in the `text` that such a file holds, or once held.
    pub fn add_text(&mut self, file: &Path, text: &str) {
        entries_in(file, text).iter().for_each(|(name, value)| self.learn(name, value, Some(file)));
    }

    /// Learns the secrets in a setting that is no variable of this process, such as a header for a server.
    pub fn add(&mut self, name: &str, value: &str) {
        self.learn(name, value, None);
    }

    fn learn(&mut self, name: &str, value: &str, file: Option<&Path>) {
        let value = value.trim();
        self.services.extend(service(name, value, file));
        if value.len() < plausible::SHORTEST {
            return;
        }
        // In a file of secrets, `auth` and `key` mean what they do in capitals.
        if is_secret_name(name) || file.is_some() && is_secret_name(&name.to_ascii_uppercase()) {
            self.keep(name, value, file);
        } else if file.is_some_and(is_for_variables) {
            random_parts(name, value).for_each(|part| self.keep(name, part, file));
        }
        // Short words, paths and colours are the bulk of an environment, and every hook call comes through here.
        if value.len() < SHORTEST_SHAPED
            || value.starts_with('/')
            || name == "LS_COLORS"
            || name.starts_with("BASH_FUNC_")
        {
            return;
        }
        // Under any name: a token of a known kind, a private key, a password in a URL or a connection string.
        for part in redact::secrets(value).filter_map(|range| value.get(range)) {
            let is_user_too = value.contains(&format!("//{part}:{part}@"));
            for part in [part.into(), percent_decode_str(part).decode_utf8_lossy()].iter().filter(|_| !is_user_too) {
                self.keep(name, part, file);
            }
        }
    }

    /// A terminal, a diff and a search each alter the ends of lines, so every line is known by itself.
    fn keep(&mut self, name: &str, value: &str, file: Option<&Path>) {
        let is_key = value.contains('\n') || value.starts_with("-----") || value.starts_with("\\n");
        let lines =
            value.lines().flat_map(|line| line.split_terminator(if is_key { "\\n" } else { "\n" })).map(str::trim);
        for mut line in lines.filter(|line| !is_key || plausible::looks_random(line)) {
            while plausible::is_secret(line) {
                let (piece, rest) = line.split_at(line.floor_char_boundary(LONGEST));
                self.known.push(Secret { name: marker::plain(name), value: piece.into(), file: file.map(Into::into) });
                line = rest;
            }
        }
        self.index.take();
    }
}

fn is_for_variables(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    name.contains("env") || name.contains("secret") || name.ends_with(".vars")
}

/// What is random in a file of variables is a key, whatever it is called: the value, or a part of a URL after its host.
fn random_parts<'v>(name: &str, value: &'v str) -> impl Iterator<Item = &'v str> {
    let is_identifier = name.split('_').any(|word| IDENTIFIERS.iter().any(|it| it.eq_ignore_ascii_case(word)));
    let parts: Vec<_> = match value.split_once("://") {
        _ if is_identifier || value.contains(char::is_whitespace) => Vec::new(),
        Some((_, rest)) => rest.split(['/', '?', '&', '=']).skip(1).collect(),
        None => vec![value],
    };
    parts.into_iter().filter(|part| part.len() >= SHORTEST_SHAPED && plausible::looks_random(part))
}

/// The entries of `file`, and under its own name the secrets that only their shape gives away.
fn entries_in(file: &Path, text: &str) -> Vec<(String, String)> {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let mut entries = entries::of(&name, text);
    entries.dedup();
    // A key's lines are no entries, though base64 ends in `=`. Nor are those of `.git-credentials`, or XML.
    if text.contains("PRIVATE KEY-----") || text.trim_start().starts_with('<') || entries.is_empty() {
        let shaped = redact::secrets(text).filter_map(|range| text.get(range));
        entries.extend(shaped.map(|value| (format!("{name}-secret"), value.to_owned())));
    }
    entries
}

fn service(name: &str, value: &str, file: Option<&Path>) -> Option<Service> {
    let names_store =
        || name.starts_with("PG") || name.split('_').any(|it| STORES.iter().any(|store| it.starts_with(store)));
    let (scheme, address) = match value.split_once("://") {
        Some((scheme, rest)) if names_store() || name.ends_with("_URL") && !scheme.starts_with("http") => {
            let after_user = rest.split('?').next()?.rsplit('@').next()?;
            (Some(scheme.rsplit(':').next()?.to_owned()), after_user.split(['/', ';', ',']).next()?)
        }
        None if name.ends_with("HOST") && names_store() => (None, value),
        _ => return None,
    };
    let is_plain =
        !address.is_empty() && address.bytes().all(|it| it.is_ascii_alphanumeric() || b"-._:[]".contains(&it));
    is_plain.then(|| Service { variable: name.into(), address: address.into(), scheme, file: file.map(Into::into) })
}
