//! What `/proc` says of a confined thread.

use std::fs;
use std::os::fd::RawFd;

use crate::Process;

const MAX_ANCESTORS: usize = 64;

fn status(thread: u32) -> String {
    String::from_utf8_lossy(&fs::read(format!("/proc/{thread}/status")).unwrap_or_default()).into_owned()
}

fn field<'s>(status: &'s str, name: &str) -> Option<&'s str> {
    status.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(':')).map(str::trim)
}

pub(super) fn leader(thread: u32) -> Option<i32> {
    field(&status(thread), "Tgid")?.parse().ok()
}

/// Whether a signal waits that it does not block.
pub(super) fn has_signal(thread: u32) -> bool {
    let status = status(thread);
    let set = |name| field(&status, name).and_then(|bits| u64::from_str_radix(bits, 16).ok()).unwrap_or(0);
    (set("SigPnd") | set("ShdPnd")) & !set("SigBlk") != 0
}

/// Its process, and that one's ancestors as far as they have other mounts than the supervisor.
pub(super) fn lineage(thread: u32) -> Vec<Process> {
    let outside = fs::read_link("/proc/self/ns/mnt").ok();
    let is_inside = |id: &u32| fs::read_link(format!("/proc/{id}/ns/mnt")).is_ok_and(|it| Some(it) != outside);
    let ids = std::iter::successors(Some(thread), |id| field(&status(*id), "PPid")?.parse().ok());
    let process = |id: u32| {
        let list = |name: &str| {
            let bytes = fs::read(format!("/proc/{id}/{name}")).unwrap_or_default();
            String::from_utf8_lossy(&bytes).split('\0').filter(|it| !it.is_empty()).map(str::to_owned).collect()
        };
        let folder = fs::read_link(format!("/proc/{id}/cwd")).unwrap_or_default();
        Process { words: list("cmdline"), variables: list("environ"), folder }
    };
    ids.take_while(is_inside).take(MAX_ANCESTORS).map(process).collect()
}

/// Each of its epoll descriptors that waits on `descriptor`, with the events and the data that it was given.
pub(super) fn waits_on(thread: u32, descriptor: RawFd) -> Vec<(RawFd, u32, u64)> {
    let wait = |entry: fs::DirEntry| {
        fs::read_link(entry.path()).ok().filter(|target| target.as_os_str() == "anon_inode:[eventpoll]")?;
        let number: RawFd = entry.file_name().to_str()?.parse().ok()?;
        fs::read_to_string(format!("/proc/{thread}/fdinfo/{number}")).ok()?.lines().find_map(|line| {
            match *line.split_whitespace().collect::<Vec<_>>() {
                ["tfd:", target, "events:", events, "data:", data, ..] if target.parse() == Ok(descriptor) => {
                    Some((number, u32::from_str_radix(events, 16).ok()?, u64::from_str_radix(data, 16).ok()?))
                }
                _ => None,
            }
        })
    };
    fs::read_dir(format!("/proc/{thread}/fd")).into_iter().flatten().flatten().filter_map(wait).collect()
}
