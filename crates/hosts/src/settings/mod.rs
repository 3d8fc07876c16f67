//! A host's settings files. An edit is made to the plain value, and only the difference is carried into the text, so
//! that comments, order and layout stay as the user has them.

mod json;
mod toml;

use std::fmt::Display;
use std::io::{self, Read, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

const MAX_BYTES: u64 = 64 << 20;
const BYTE_ORDER_MARK: &str = "\u{feff}";

/// A file that cannot be read, understood or written.
#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub struct SettingsError {
    path: PathBuf,
    cause: String,
}

impl SettingsError {
    pub(crate) fn new(path: &Path, cause: impl Display) -> SettingsError {
        SettingsError { path: path.to_owned(), cause: cause.to_string() }
    }
}

/// `None` if there is no such file.
pub(crate) fn read_text(path: &Path) -> Result<Option<String>, SettingsError> {
    let read = || match std::fs::metadata(path)? {
        metadata if !metadata.is_file() => Err(io::Error::other("it is not a regular file")),
        metadata if metadata.len() > MAX_BYTES => Err(io::Error::other("it is larger than 64 MiB")),
        _ => io::read_to_string(std::fs::File::open(path)?.take(MAX_BYTES)),
    };
    match read() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        text => text.map(Some).map_err(|error| SettingsError::new(path, error)),
    }
}

/// A file that is missing or blank holds an empty object.
pub(crate) fn read(path: &Path) -> Result<Value, SettingsError> {
    parse(path, &read_text(path)?.unwrap_or_default())
}

pub(crate) fn parse(path: &Path, text: &str) -> Result<Value, SettingsError> {
    let text = text.trim_start_matches(BYTE_ORDER_MARK);
    match if is_toml(path) { toml::parse(text) } else { json::parse(text) } {
        Ok(Value::Null) => Ok(json!({})),
        Ok(object @ Value::Object(_)) => Ok(object),
        Ok(_) => Err(SettingsError::new(path, "it does not hold a JSON object")),
        Err(cause) => Err(SettingsError::new(path, cause)),
    }
}

/// `text`, which holds `old`, changed as little as will make it hold `new`.
pub(crate) fn rewritten(path: &Path, text: &str, old: &Value, new: &Value) -> Result<String, SettingsError> {
    let body = text.trim_start_matches(BYTE_ORDER_MARK);
    let mark = text.strip_suffix(body).unwrap_or_default();
    let body = if is_toml(path) { toml::rewritten(body, old, new) } else { json::rewritten(body, old, new) };
    match body {
        Some(body) if parse(path, &body).is_ok_and(|value| value == *new) => Ok(format!("{mark}{body}")),
        _ => Err(SettingsError::new(path, "it cannot be changed safely; look for a key that it has twice")),
    }
}

/// Replaces the file in one step, through any symlink and with the permissions that it had.
pub(crate) fn write(path: &Path, text: &str) -> io::Result<()> {
    let path = if path.is_symlink() { path.canonicalize()? } else { path.to_owned() };
    let folder = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
    std::fs::create_dir_all(folder)?;
    let mut staged = tempfile::NamedTempFile::new_in(folder)?;
    if let Ok(permissions) = path.metadata().map(|metadata| metadata.permissions()) {
        if permissions.readonly() {
            return Err(io::Error::other("it is read-only"));
        }
        staged.as_file().set_permissions(permissions)?;
    }
    staged.write_all(text.as_bytes())?;
    staged.as_file().sync_all()?;
    staged.persist(path)?;
    Ok(())
}

fn is_toml(path: &Path) -> bool {
    path.extension() == Some("toml".as_ref())
}

/// The stretch of `old` that differs from `new`, and what takes its place.
fn difference<'n>(old: &[Value], new: &'n [Value]) -> (Range<usize>, &'n [Value]) {
    let same_end = old.iter().rev().zip(new.iter().rev()).take_while(|(old, new)| old == new).count();
    let (old_end, new_end) = (old.len() - same_end, new.len() - same_end);
    let start = old.iter().zip(new).take(old_end.min(new_end)).take_while(|(old, new)| old == new).count();
    (start..old_end, new.get(start..new_end).unwrap_or_default())
}

/// The object at `keys`, made if it is missing.
pub(crate) fn object_at<'v>(
    mut value: &'v mut Value,
    keys: &[&str],
) -> Result<&'v mut serde_json::Map<String, Value>, String> {
    let mistyped = || format!("`{}` is not an object", keys.join("."));
    for key in keys {
        value = value.as_object_mut().ok_or_else(mistyped)?.entry(*key).or_insert_with(|| json!({}));
    }
    value.as_object_mut().ok_or_else(mistyped)
}

/// Takes `key` out of `parent` if it holds an empty object or list.
pub(crate) fn drop_if_empty(parent: &mut Value, key: &str) {
    let is_empty = parent.get(key).is_some_and(|it| *it == json!({}) || *it == json!([]));
    if let Some(parent) = parent.as_object_mut().filter(|_| is_empty) {
        parent.shift_remove(key);
    }
}
