//! Copies within this machine, to another and back.

use askfirst_effects::{Access, Act, Arg, Intent, Options, Run, Spec, Value};

use super::ssh::connects_with;
use super::web::download;
use crate::unix::sets_mode;

/// How a program copies its other operands to its last.
#[derive(Clone, Copy)]
pub(super) struct Transfer {
    /// Whether an operand names something that is not a path of this machine.
    pub(super) is_far: fn(Arg<'_>) -> bool,
    /// What it is to read there, and to write there.
    pub(super) far_acts: (Act, Act),
    pub(super) recursive: bool,
    /// A folder's contents land in the destination itself, as if the source ended in a slash.
    pub(super) merges: bool,
    /// What the source lacks is removed from the destination.
    pub(super) mirrors: bool,
    pub(super) moves: bool,
}

impl Transfer {
    /// Single files, where `host:path` and `scheme://path` are far.
    pub(super) const FILES: Transfer = Transfer {
        is_far: has_host,
        far_acts: (Act::Query, Act::ChangeRemote),
        recursive: false,
        merges: false,
        mirrors: false,
        moves: false,
    };

    pub(super) fn describe(self, run: &mut Run<'_, '_>, operands: &[Arg<'_>]) {
        let Some((&destination, sources)) = operands.split_last() else { return };
        // One unknown word may hold the sources too.
        let sources = if sources.is_empty() && destination.is_unknown() { operands } else { sources };
        let (reads, writes) = self.far_acts;
        let sends = (self.is_far)(destination);
        if sends {
            run.act(if self.mirrors { Act::DeleteResource } else { writes });
        }
        for &source in sources {
            if !sends {
                self.lands(run, source, destination, sources.len() > 1);
            }
            if (self.is_far)(source) {
                run.act(if self.moves { writes } else { reads });
                if destination.is("-") && run.is_secret(source.file_name()) {
                    run.act(Act::RevealSecret);
                }
            } else if !source.is("-") {
                let is_tree = self.recursive && (run.is_folder(source) || !run.exists(source));
                let shown = if sends || destination.is("-") { Access::Show } else { Access::Load };
                run.file(if is_tree { Access::ShowTree } else { shown }, source);
                if self.moves {
                    run.file(if is_tree { Access::RemoveTree } else { Access::Remove }, source);
                }
            }
        }
    }

    fn lands(self, run: &mut Run<'_, '_>, source: Arg<'_>, destination: Arg<'_>, among_others: bool) {
        let is_far = (self.is_far)(source);
        let path = source.split_once(':').filter(|_| is_far).map_or(source, |(_, path)| path);
        let is_file = !self.recursive || !is_far && run.exists(source) && !run.is_folder(source);
        let is_contents = !is_file && (self.merges || path.outline().ends_with('/') || path.file_name().is("|.|.."));
        let into_folder = among_others || destination.outline().ends_with('/') || run.is_folder(destination);
        let name = if path.file_name().is_unknown() { Value::some_name() } else { path.file_name().to_value() };
        let landing =
            if into_folder && !is_contents { destination.join(name.as_arg()) } else { destination.to_value() };
        if is_file && !is_far && !destination.is("-") {
            run.file(Access::Overwrite, &landing);
            run.saves(&landing, &run.contents(source), false);
        } else if is_file {
            download(run, &landing);
        } else {
            if is_far {
                run.file(Access::Fill, &landing)
            } else {
                run.copies_tree(source, landing.as_arg())
            }
            if self.mirrors {
                run.file(Access::RemoveTree, &landing.as_arg().everything_below());
            }
        }
    }
}

/// A colon before the first slash makes a path remote.
fn has_host(operand: Arg<'_>) -> bool {
    operand.split_once(':').is_some_and(|(host, _)| !host.outline().contains('/'))
}

fn contact_hosts(run: &mut Run<'_, '_>, options: &Options<'_>) {
    for host in options.operands.iter().filter(|operand| has_host(**operand)) {
        run.request(Intent::Fetch, host);
    }
}

// e.g. write: scp -P 2222 prod:/var/log/app.log .
// e.g. write: scp -r prod:/var/log /tmp/logs
// e.g. destructive: scp notes.txt deploy@prod:/srv/
// e.g. destructive: scp prod:tax.txt ~/Documents
// e.g. escalated: scp prod:.bashrc ~
pub(crate) fn scp(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::new("c= D= F= i= J= l= o= P= S= X=").parse(args);
    connects_with(run, &options);
    contact_hosts(run, &options);
    if options.has("S|D") {
        run.steer();
    }
    Transfer { recursive: options.has("r"), ..Transfer::FILES }.describe(run, &options.operands);
}

const RSYNC: Spec = Spec::new(
    "n|dry-run list-only a|archive|r|recursive|d|dirs e|rsh= rsync-path= remove-source-files|remove-sent-files \
     del|delete|delete-before|delete-during|delete-delay|delete-after|delete-excluded|delete-missing-args \
     log-file|write-batch|only-write-batch= exclude-from|include-from|files-from|password-file= exclude= include= \
     f|filter= backup-dir= suffix= link-dest= compare-dest= copy-dest= partial-dir= T|temp-dir= chmod= chown= bwlimit= \
     timeout= port= max-size= min-size= max-delete= info= out-format= B|block-size= M|remote-option=",
);

// e.g. read: rsync -avn --delete dist/ prod:/srv/www/
// e.g. read: rsync prod:/srv/
// e.g. write: rsync -a --exclude node_modules ./ /tmp/copy/
// e.g. write: rsync -a --delete src/ /tmp/mirror/
// e.g. write: rsync -az -e 'ssh -p 2222' prod:/var/log/app/ logs/
// e.g. destructive: rsync -az dist/ prod:/srv/www/
// e.g. destructive: rsync -a src ~/Documents/
// e.g. destructive: rsync -a $PATHS
// e.g. destructive: rsync -a ~/.ssh /tmp/keys
// e.g. escalated: rsync -az --delete-after dist/ prod:/srv/www/
// e.g. escalated: rsync -a --remove-source-files src/ /tmp/moved/
// e.g. escalated: rsync -a --delete src ~/
// e.g. refused: rsync -a --delete /tmp/empty/ ~/
// e.g. refused: rsync --chmod=Fu+s repro.py bin/
pub(crate) fn rsync(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = RSYNC.parse(args);
    if options.asks_for_help() {
        return run.act(Act::Inspect);
    }
    contact_hosts(run, &options);
    for shell in options.values("rsh") {
        let words: Vec<_> = shell.outline().split_whitespace().map(Arg::new).collect();
        if !words.first().is_some_and(|name| name.is("ssh")) || shell.outline().to_lowercase().contains("command") {
            run.steer();
            run.runs_shell(shell, &[]);
        }
    }
    for command in options.values("rsync-path") {
        run.scoped(|run| super::ssh::remote_shell(run, &[command]));
    }
    run.files(Access::Load, options.values("files-from").filter(|path| !path.is("-")));
    run.files(Access::Overwrite, options.values("log-file"));
    if options.is_on("dry-run|list-only") || options.needed_from(1).is_empty() {
        run.act(Act::Inspect);
        return run.files(Access::List, options.operands.iter().filter(|operand| !has_host(**operand)));
    }
    options.values("chmod").for_each(|mode| sets_mode(run, mode));
    let (recursive, mirrors) = (options.has("recursive"), options.has("delete"));
    let moves = options.has("remove-source-files");
    Transfer { recursive: recursive || mirrors, mirrors, moves, ..Transfer::FILES }.describe(run, &options.operands);
}
