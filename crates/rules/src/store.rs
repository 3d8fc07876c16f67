//! The rule files on disk.
//!
//! Whoever can write the user's file can answer for the user, so it must be theirs alone, which is checked on the
//! opened handle. It may be a symlink into their dotfiles. Writers take a lock and rename a whole new file into
//! place, so that none loses another's change and readers need no lock.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use askfirst_policy::Layer;
use askfirst_state::Lock;
use askfirst_state::files::{is_absence, require_private};

use super::Error;
use super::document::Document;
use super::file::{RuleFile, Source, error_at};
use askfirst_state::{Environment, files};

pub const MAX_FILE_BYTES: u64 = 4 << 20;

/// The user's own rule file, which may not exist yet.
pub fn user_file(environment: &Environment) -> PathBuf {
    environment.state.join("permissions.toml")
}

pub(super) fn read_user(environment: &Environment) -> Result<RuleFile, Error> {
    if let Ok(metadata) = environment.state.metadata() {
        require_private(&metadata).map_err(|why| Error::in_file(&environment.state, why))?;
    }
    Ok(read(&user_file(environment), Layer::User, &environment.home)?.unwrap_or_default())
}

pub(super) fn read(path: &Path, layer: Layer, home: &Path) -> Result<Option<RuleFile>, Error> {
    read_text(path, layer)?.map(|text| Source { path, text: &text, layer, home }.parse()).transpose()
}

pub(super) fn read_text(path: &Path, layer: Layer) -> Result<Option<String>, Error> {
    let text = |bytes| {
        String::from_utf8(bytes).map_err(|error| {
            error_at(path, error.as_bytes(), error.utf8_error().valid_up_to(), "this is not UTF-8; save it as UTF-8")
        })
    };
    read_bytes(path, layer).map_err(|why| Error::in_file(path, why))?.map(text).transpose()
}

fn read_bytes(path: &Path, layer: Layer) -> io::Result<Option<Vec<u8>>> {
    let is_link = match path.symlink_metadata() {
        Err(error) if is_absence(&error) => return Ok(None),
        found => found?.is_symlink(),
    };
    let (file, length) = match files::open_regular(path) {
        Ok(opened) => opened,
        Err(error) if !is_absence(&error) => return Err(error),
        // A link that leads nowhere once led to rules.
        Err(_) if is_link => return Err(io::Error::other("it links to a missing file; mend or remove it")),
        Err(_) => return Ok(None),
    };
    if matches!(layer, Layer::User | Layer::Managed) {
        require_private(&file.metadata()?)?;
    }
    if length > MAX_FILE_BYTES {
        return Err(io::Error::other(format!("it is past the limit of {} MiB", MAX_FILE_BYTES >> 20)));
    }
    let mut bytes = Vec::with_capacity(usize::try_from(length).unwrap_or_default() + 1);
    file.take(MAX_FILE_BYTES).read_to_end(&mut bytes)?;
    Ok(Some(bytes))
}

/// The user's file, to be changed. One that is damaged or newer is an error, and so is never overwritten.
pub(super) fn open(environment: &Environment) -> Result<Document<'_>, Error> {
    let path = user_file(environment);
    let Some(text) = read_text(&path, Layer::User)? else { return Document::blank(&environment.home) };
    Source { path: &path, text: &text, layer: Layer::User, home: &environment.home }.parse()?;
    Document::parse(&text, &environment.home)
}

/// Changes the user's file, unless `change` fails or changes nothing.
pub(super) fn edit<'a, T>(
    environment: &'a Environment,
    change: impl FnOnce(&mut Document<'a>, &Lock) -> Result<T, Error>,
) -> Result<T, Error> {
    let lock = Lock::take(environment)?;
    let mut document = open(environment)?;
    let before = document.text();
    let outcome = change(&mut document, &lock)?;
    let after = document.text();
    if after != before {
        write(environment, &after, &lock)?;
    }
    Ok(outcome)
}

pub(super) fn write(environment: &Environment, text: &str, _: &Lock) -> Result<(), Error> {
    let path = user_file(environment);
    // A file that could not be read back would deny every call.
    Source { path: &path, text, layer: Layer::User, home: &environment.home }.parse()?;
    if text.len() as u64 > MAX_FILE_BYTES {
        return Err(Error::in_file(&path, format!("it would grow past the limit of {} MiB", MAX_FILE_BYTES >> 20)));
    }
    let behind_link = askfirst_state::resolved(&path);
    files::replace_privately(&behind_link, text.as_bytes()).map_err(|why| Error::in_file(&path, why))
}

/// Copies the user's file as it is, damaged or not, and gives the copy's path.
pub(super) fn back_up(environment: &Environment, _: &Lock) -> Result<Option<PathBuf>, Error> {
    let path = user_file(environment);
    let copy = || {
        let Some(bytes) = read_bytes(&path, Layer::Run)? else { return Ok(None) };
        let prefix = format!("permissions-{}-", jiff::Timestamp::now().strftime("%Y%m%d-%H%M%S"));
        let mut copy = tempfile::Builder::new().prefix(&prefix).suffix(".toml.bak").tempfile_in(&environment.state)?;
        copy.write_all(&bytes)?;
        copy.as_file().sync_all()?;
        io::Result::Ok(Some(copy.keep()?.1))
    };
    copy().map_err(|why| Error::in_file(&path, format!("no backup could be made: {why}")))
}
