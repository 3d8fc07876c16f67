//! The child's own view of the file system: all read-only, with the writable folders laid over it.
//!
//! It cannot be undone from inside. The child gives up the capability to mount, and in any namespace that it makes for
//! itself the kernel locks these mounts together and keeps their flags.

use std::ffi::{CStr, CString};
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use libc::{MOUNT_ATTR_NODEV, MOUNT_ATTR_RDONLY};

use super::{Layout, sys};

const SEALED: u64 = MOUNT_ATTR_RDONLY | MOUNT_ATTR_NODEV;

/// The blanks that cover hidden paths come from a small file system, which lies here if no folder is hidden.
const SPARE_STAGE: &CStr = c"/proc";
const BLANK_FILE: &CStr = c"file";
const BLANK_FOLDER: &CStr = c"folder";

pub(super) struct Mounts {
    network: bool,
    user_map: String,
    group_map: String,
    seal_root: bool,
    own_terminals: bool,
    pins: Vec<CString>,
    overlays: Vec<Overlay>,
    /// Each with the blank that covers it.
    hidden: Vec<(CString, &'static CStr)>,
}

/// A part of the tree that is copied before the root is sealed, and put back afterwards.
struct Overlay {
    path: CString,
    attributes: u64,
    copy: Option<OwnedFd>,
}

impl Mounts {
    pub(super) fn new(layout: &Layout, network: bool) -> io::Result<Mounts> {
        let root = Path::new("/");
        let seal_root = !layout.zones.contains_key(root);
        let zones = layout.zones.iter().filter(|(path, _)| *path != root);
        let zones = zones.map(|(path, writable)| (path, if *writable { 0 } else { SEALED }));
        let (terminals, devices): (Vec<_>, Vec<_>) = layout
            .devices
            .iter()
            .filter(|path| !layout.is_writable(path))
            .partition(|path| path.ends_with("pts") || path.ends_with("ptmx"));
        // A device can be written to on a read-only mount. Its mode cannot.
        let devices = devices.into_iter().map(|path| (path, MOUNT_ATTR_RDONLY));
        let overlay = |(path, attributes)| Ok(Overlay { path: c_path(path)?, attributes, copy: None });
        let blank = |path: &Path| if path.is_dir() { BLANK_FOLDER } else { BLANK_FILE };
        let (user, group) = sys::user_and_group();
        Ok(Mounts {
            network,
            user_map: format!("{user} {user} 1"),
            group_map: format!("{group} {group} 1"),
            seal_root,
            own_terminals: terminals.len() == 2,
            pins: layout.pins.iter().map(c_path).collect::<io::Result<_>>()?,
            overlays: zones.chain(devices).map(overlay).collect::<io::Result<_>>()?,
            hidden: layout.hidden.iter().map(|path| Ok((c_path(path)?, blank(path)))).collect::<io::Result<_>>()?,
        })
    }

    pub(super) fn enter(&mut self) -> io::Result<()> {
        self.leave_namespaces()?;
        sys::stop_propagation()?;
        for overlay in &mut self.overlays {
            overlay.copy = Some(sys::copy_tree(&overlay.path, overlay.attributes)?);
        }
        // What is a mount point anywhere in the namespace cannot be renamed or removed. The overlays then cover these
        // mounts, so that moving a file in or out of a pinned folder is still a plain rename.
        for pin in &self.pins {
            sys::attach(sys::copy_tree(pin, 0)?, pin)?;
        }
        if self.seal_root {
            sys::restrict_tree(libc::AT_FDCWD, c"/", SEALED)?;
        }
        for overlay in &mut self.overlays {
            overlay.copy.take().map_or(Ok(()), |copy| sys::attach(copy, &overlay.path))?;
        }
        if self.own_terminals {
            // The user's other terminals are then out of reach.
            sys::mount_new(c"devpts", c"/dev/pts", c"newinstance,ptmxmode=0666")?;
            sys::bind(c"/dev/pts/ptmx", c"/dev/ptmx")?;
        }
        // The working directory still lies in the mount that was there before, so it is entered anew in any case.
        sys::returning_to_working_directory(|| self.hide())
    }

    fn leave_namespaces(&self) -> io::Result<()> {
        let kinds = libc::CLONE_NEWNS | if self.network { 0 } else { libc::CLONE_NEWNET };
        // Root does without a user namespace, in which other users' files would be closed to it.
        if sys::unshare(kinds).is_err() {
            sys::unshare(kinds | libc::CLONE_NEWUSER)?;
            sys::write_file(c"/proc/self/setgroups", b"deny")?;
            sys::write_file(c"/proc/self/uid_map", self.user_map.as_bytes())?;
            sys::write_file(c"/proc/self/gid_map", self.group_map.as_bytes())?;
        }
        if !self.network {
            // An outer sandbox may refuse this, which leaves the child with less.
            _ = sys::raise_loopback();
        }
        Ok(())
    }

    fn hide(&self) -> io::Result<()> {
        if self.hidden.is_empty() {
            return Ok(());
        }
        // Taking a mount away makes the kernel wait for every processor. On a hidden folder it is simply covered.
        let covered = self.hidden.iter().find(|(_, blank)| *blank == BLANK_FOLDER).map(|(path, _)| path.as_c_str());
        let stage = covered.unwrap_or(SPARE_STAGE);
        sys::mount_new(c"tmpfs", stage, c"")?;
        rustix::process::chdir(stage)?;
        sys::create_file(BLANK_FILE)?;
        sys::create_folder(BLANK_FOLDER)?;
        sys::restrict_tree(libc::AT_FDCWD, stage, SEALED)?;
        for (path, blank) in &self.hidden {
            sys::bind(blank, path)?;
        }
        if covered.is_some() { Ok(()) } else { sys::detach(stage) }
    }
}

fn c_path(path: impl AsRef<Path>) -> io::Result<CString> {
    Ok(CString::new(path.as_ref().as_os_str().as_bytes())?)
}
