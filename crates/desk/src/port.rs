//! The port, which is the page's origin to a browser.
//!
//! It is new at each start where it can be: a program that serves a known port while the desk is down can leave a
//! script behind in the browser. But a browser ties leave to notify to the origin, so a page that needs it has it kept.

use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::path::PathBuf;

use askfirst_state::{Environment, files};

use crate::Error;

pub(crate) fn listen(environment: &Environment, asked: Option<u16>) -> Result<TcpListener, Error> {
    let bind = |port| TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(|error| Error::Port(port, error));
    match (asked, kept(environment)) {
        (Some(port), _) => bind(port),
        (None, None) => bind(0),
        // Somebody else has served that origin, so it is given up for good.
        (None, Some(port)) => bind(port).or_else(|_| std::fs::remove_file(file(environment)).map(|()| bind(0))?),
    }
}

pub(crate) fn keep(environment: &Environment, port: u16) -> io::Result<()> {
    files::replace_privately(&file(environment), port.to_string().as_bytes())
}

fn kept(environment: &Environment) -> Option<u16> {
    str::from_utf8(&files::read_regular(&file(environment), 64).ok()?).ok()?.trim().parse().ok()
}

fn file(environment: &Environment) -> PathBuf {
    environment.state.join("desk/port")
}
