//! Backup tools, whose archives are often the last copy.

use crate::Act::{ChangeRemote, DeleteResource, Query};
use crate::options::Spec;
use crate::programs::Program;
use crate::programs::table::{Table, does};

pub(super) fn find(name: &str) -> Option<Program> {
    match name {
        "restic" | "rustic" | "borg" | "kopia" | "duplicity" => Some(|run, args| BACKUP.describe(run, args)),
        _ => None,
    }
}

// e.g. read: restic -r /srv/backup snapshots
// e.g. read: borg prune --dry-run --keep-daily 7
// e.g. destructive: restic backup src
// e.g. escalated: restic forget --keep-last 1 --prune
const BACKUP: Table = Table {
    options: Spec::new("r|repo= p|password-file= n|dry-run"),
    entries: &[
        does(Query, "snapshots|list|ls|info|stats|diff|find|version|help"),
        does(Query, "forget|prune|delete --dry-run"),
        does(DeleteResource, "forget|prune|delete|compact|remove-*|repo-delete"),
        does(DeleteResource, "snapshot delete|expire"),
    ],
    otherwise: ChangeRemote,
};
