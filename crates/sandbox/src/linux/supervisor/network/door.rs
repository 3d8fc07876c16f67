//! Puts a destination to the doorkeeper under its names, and notes the answer.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::Write;
use std::net::SocketAddr;
use std::sync::{Mutex, OnceLock, PoisonError};

use super::address::{is_loopback, is_this_machine};
use super::names::Names;
use crate::linux::supervisor::process;
use crate::{Contact, Watch};

/// How many hosts are noted as admitted, and how many as refused.
const MAX_NOTED: usize = 200;

pub(super) struct Door {
    watch: Watch,
    names: OnceLock<Names>,
    journal: File,
    noted: Mutex<BTreeSet<Contact>>,
}

impl Door {
    pub(super) fn new(watch: Watch, journal: File) -> Door {
        Door { watch, names: OnceLock::new(), journal, noted: Mutex::default() }
    }

    pub(super) fn names(&self) -> &Names {
        self.names.get_or_init(Names::of_this_machine)
    }

    pub(super) fn is_proxy(&self, address: SocketAddr) -> bool {
        let is_it = |host: &String| match host.parse() {
            Ok(ip) if is_loopback(ip) => is_this_machine(address),
            _ => self.names().of(address.ip()).contains(host) || host == "localhost" && is_this_machine(address),
        };
        self.watch.proxies.iter().any(|(host, port)| *port == address.port() && is_it(host))
    }

    pub(super) fn admits_address(&self, address: SocketAddr, thread: u32) -> bool {
        is_this_machine(address) || self.admits(&self.names().of(address.ip()), address.port(), thread)
    }

    pub(super) fn admits(&self, names: &[String], port: u16, thread: u32) -> bool {
        if names.iter().any(|name| self.forbids(name)) {
            return false;
        }
        let was_admitted = self.watch.doorkeeper.admits(names, port, &|| process::lineage(thread));
        names.iter().take(1).for_each(|name| self.note(name, was_admitted));
        was_admitted
    }

    /// It is not noted where no answer of the user's would open it.
    pub(super) fn refuses_datagram(&self, address: SocketAddr, is_sent: bool) -> bool {
        if self.watch.only_tcp {
            return is_sent && !is_this_machine(address);
        }
        !is_loopback(address.ip()) && self.names().of(address.ip()).iter().any(|name| self.forbids(name))
    }

    pub(super) fn forbids(&self, name: &str) -> bool {
        let is_forbidden = self.watch.doorkeeper.forbids(name);
        if is_forbidden {
            self.note(name, false);
        }
        is_forbidden
    }

    fn note(&self, host: &str, was_admitted: bool) {
        let contact = Contact { host: host.to_owned(), was_admitted };
        let line = contact.to_line();
        let mut noted = self.noted.lock().unwrap_or_else(PoisonError::into_inner);
        if noted.iter().filter(|it| it.was_admitted == was_admitted).count() < MAX_NOTED && noted.insert(contact) {
            _ = (&self.journal).write_all(line.as_bytes());
        }
    }
}
