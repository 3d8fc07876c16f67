//! The processes from which this one descends, as `/proc` shows them. Without it, only the parent's id is known.

/// Their ids, the parent first.
pub fn ancestors() -> impl Iterator<Item = u32> {
    std::iter::successors(Some(std::os::unix::process::parent_id()), |child| parent_of(*child))
}

/// One of a process's files, such as `cmdline`.
pub fn file_of(process: u32, name: &str) -> Option<Vec<u8>> {
    std::fs::read(format!("/proc/{process}/{name}")).ok()
}

fn parent_of(process: u32) -> Option<u32> {
    let status = file_of(process, "status")?;
    String::from_utf8_lossy(&status).lines().find_map(|line| line.strip_prefix("PPid:"))?.trim().parse().ok()
}
