//! The desk: a local page on which all of a user's agents ask.
//!
//! Calls come in on an owner-only socket, which can ask but not answer (`intake`), and wait on a `board`. The page
//! answers them over loopback HTTP (`api`), which takes a secret that exists only in memory (`keys`, `guard`).
//! The desk decides nothing: rules are read and changed through the gate.

mod api;
mod board;
mod console;
mod guard;
mod index;
mod intake;
mod keys;
mod notifier;
mod page;
mod port;
mod runner;

use std::io;
use std::net::TcpListener;
use std::os::unix::net::UnixListener;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use askfirst_gate::Gate;
use askfirst_gate::ask::socket::{self, SoleDesk};
use tokio::signal::unix::{SignalKind, signal};

pub use console::{open_in_browser, wait_for_enter};
pub use runner::serve_as_runner;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("a desk is running already; press Enter in its terminal for a link to it")]
    Running,
    #[error("the desk's socket cannot be opened in {0}")]
    Socket(PathBuf, #[source] io::Error),
    #[error("port {0} cannot be used; leave out --port to take a free one")]
    Port(u16, #[source] io::Error),
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// A desk that has its socket and its port, and does not serve yet.
pub struct Desk {
    shared: Arc<Shared>,
    askers: UnixListener,
    browsers: TcpListener,
    _claim: SoleDesk,
}

/// Makes links to a desk, from any thread.
pub struct Links(Arc<Shared>);

struct Shared {
    gate: Gate,
    port: u16,
    board: board::Board,
    keys: Mutex<keys::Keys>,
    log: Mutex<index::LogIndex>,
    notifier: notifier::Notifier,
}

impl Desk {
    /// With no `port` it takes a free one, or the one that a browser's notifications need. `is_local` says that the
    /// user sits at this machine's screen.
    pub fn bind(gate: Gate, port: Option<u16>, is_local: bool) -> Result<Desk, Error> {
        hide_memory()?;
        let listening =
            socket::listen(gate.environment()).map_err(|e| Error::Socket(gate.environment().state.clone(), e))?;
        let (askers, claim) = listening.ok_or(Error::Running)?;
        let browsers = port::listen(gate.environment(), port)?;
        let (port, notifier) = (browsers.local_addr()?.port(), notifier::Notifier::new(gate.environment(), is_local));
        let (board, keys, log) = Default::default();
        let shared = Shared { gate, port, board, keys, log, notifier };
        Ok(Desk { shared: Arc::new(shared), askers, browsers, _claim: claim })
    }

    pub fn links(&self) -> Links {
        Links(Arc::clone(&self.shared))
    }

    /// Serves until the process is interrupted or told to end. The calls that still wait are then refused.
    pub fn serve(self) -> io::Result<()> {
        self.askers.set_nonblocking(true)?;
        self.browsers.set_nonblocking(true)?;
        let shared = Arc::clone(&self.shared);
        // A long log is read while the browser opens. The first search reports any failure.
        std::thread::spawn(move || shared.log().map(drop));
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        runtime.block_on(async {
            let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
            tokio::spawn(intake::accept(tokio::net::UnixListener::from_std(self.askers)?, Arc::clone(&self.shared)));
            let browsers = tokio::net::TcpListener::from_std(self.browsers)?;
            tokio::select! {
                served = axum::serve(browsers, router(self.shared)) => served,
                _ = interrupt.recv() => Ok(()),
                _ = terminate.recv() => Ok(()),
            }
        })
    }
}

impl Shared {
    /// The log as it is now.
    fn log(&self) -> io::Result<MutexGuard<'_, index::LogIndex>> {
        let mut log = locked(&self.log);
        log.catch_up(self.gate.environment())?;
        Ok(log)
    }
}

impl Links {
    /// An address that signs one page in. The token is its fragment, which a browser sends nowhere by itself.
    pub fn fresh(&self) -> io::Result<String> {
        Ok(format!("http://127.0.0.1:{}/#{}", self.0.port, locked(&self.0.keys).new_link()?))
    }
}

fn router(shared: Arc<Shared>) -> axum::Router {
    use axum::middleware::from_fn_with_state;
    api::routes()
        .route_layer(from_fn_with_state(Arc::clone(&shared), guard::signed_in))
        .merge(api::sign_in::routes())
        .merge(page::routes())
        .layer(from_fn_with_state(Arc::clone(&shared), guard::same_origin))
        .with_state(shared)
}

/// Keeps the user's other processes from reading the secrets out of this one, and them out of a core dump.
fn hide_memory() -> io::Result<()> {
    #[cfg(target_os = "linux")]
    rustix::process::set_dumpable_behavior(rustix::process::DumpableBehavior::NotDumpable)?;
    Ok(())
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
