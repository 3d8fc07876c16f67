//! One writer at a time for the rules, the sessions and the catalog.

use std::fs::File;
use std::io;

use crate::{Environment, files};

/// Proof that no other writer is at work in the state folder. The kernel releases it if its holder dies.
pub struct Lock {
    _held: File,
}

impl Lock {
    pub fn take(environment: &Environment) -> io::Result<Lock> {
        let path = environment.state.join("rules.lock");
        let take = || {
            files::create_private_folder(&environment.state)?;
            let file = files::private_options().create(true).write(true).open(&path)?;
            file.lock()?;
            io::Result::Ok(Lock { _held: file })
        };
        take().map_err(|why| files::error_in(&path, why))
    }
}
