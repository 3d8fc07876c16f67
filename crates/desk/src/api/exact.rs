//! Names that the page hands back. What it shows is masked and escaped, and so no longer names the thing.

use std::ffi::OsString;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::PathBuf;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// A path or a text that travels as hex.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Exact<T>(pub(super) T);

impl<T: AsRef<std::ffi::OsStr>> Serialize for Exact<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&hex::encode(self.0.as_ref().as_bytes()))
    }
}

impl<'de> Deserialize<'de> for Exact<PathBuf> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Exact(OsString::from_vec(bytes(deserializer)?).into()))
    }
}

impl<'de> Deserialize<'de> for Exact<String> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::from_utf8(bytes(deserializer)?).map(Exact).map_err(D::Error::custom)
    }
}

fn bytes<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<u8>, D::Error> {
    hex::decode(String::deserialize(deserializer)?).map_err(D::Error::custom)
}
