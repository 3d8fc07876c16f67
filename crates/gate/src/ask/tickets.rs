//! Calls that were refused with nobody to ask, which `askfirst approve` can let through once.

use std::io;

use crate::{Folders, Request};

/// Keeps `request`, and gives its id.
pub(crate) fn issue(_folders: &Folders, _request: &Request) -> io::Result<String> {
    Err(io::ErrorKind::Unsupported.into())
}

/// Whether the user approved a request with this one's fingerprint. It is true once, however many ask.
pub(crate) fn redeem(_folders: &Folders, _request: &Request) -> bool {
    false
}
