//! The files that a patch in the `*** Begin Patch` format changes.

use crate::Access;

/// The paths that it names, each once in a row.
pub fn patched_paths(patch: &str) -> Vec<&str> {
    let mut paths: Vec<_> = changes(patch).into_iter().map(|(_, path)| path).collect();
    paths.dedup();
    paths
}

/// Each path with what is done to it. Headers are read as leniently as any host reads them.
pub(crate) fn changes(patch: &str) -> Vec<(Access, &str)> {
    let mut changes: Vec<(Access, &str)> = Vec::new();
    for line in patch.lines() {
        let Some((header, path)) = line.trim().strip_prefix("***").and_then(|line| line.split_once(':')) else {
            continue;
        };
        let access = match header.trim().to_ascii_lowercase().as_str() {
            "add file" | "update file" => Access::Overwrite,
            "delete file" => Access::Remove,
            "move to" => {
                changes.extend(changes.last().map(|(_, source)| (Access::Remove, *source)));
                Access::Overwrite
            }
            _ => continue,
        };
        changes.push((access, path.trim()));
    }
    changes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_every_path_and_no_added_line() {
        let patch = "*** Begin Patch\r\n*** Update File: a b\r\n *** Move to: c\r\n+*** Add File: text\r\n*** Delete File: d\r\n";
        let expected =
            [(Access::Overwrite, "a b"), (Access::Remove, "a b"), (Access::Overwrite, "c"), (Access::Remove, "d")];
        assert_eq!(changes(patch), expected);
    }
}
