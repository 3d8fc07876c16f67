//! Object storage.

use askfirst_effects::{Access, Act, Arg, Options, Run, Spec};

use super::copies::Transfer;

const OPTIONS: Spec = Spec::new(
    "r|R|recursive dryrun|dry-run d|delete|delete-removed|delete-destination|delete-unmatched-destination-objects|remove \
     exclude= include= x= o= h= u= j= z= c|config= profile= region= endpoint-url= output= query= project= acl= \
     storage-class= cache-control= content-type= metadata= sse= sse-kms-key-id= expires-in= transfers= checkers= \
     bwlimit= filter= filter-from= exclude-from= files-from= log-file= log-level= max-age= min-age= backup-dir= help",
);

// e.g. read: gsutil -m ls -r gs://shop
// e.g. read: aws s3 cp s3://shop/a.json -
// e.g. read: aws s3 sync dist s3://shop --delete --dryrun
// e.g. read: rclone sync -n dist remote:www
// e.g. write: aws s3 sync s3://shop/data data --exclude '*.tmp'
// e.g. write: s3cmd get s3://shop/a.csv
// e.g. write: rclone ls remote: --log-file ls.log
// e.g. write: rclone copy remote:data /tmp/data
// e.g. destructive: aws s3 cp notes.txt s3://shop/
// e.g. destructive: aws s3 cp s3://shop/.env -
// e.g. destructive: gsutil cp -n notes.txt gs://shop/
// e.g. destructive: mc cp notes.txt play/shop/
// e.g. destructive: rclone config show
// e.g. escalated: aws s3 sync dist s3://shop --delete
// e.g. escalated: aws s3 sync s3://shop/src src --delete
// e.g. escalated: gsutil -m rsync -rd dist gs://shop
// e.g. escalated: gcloud storage rm -r gs://shop
// e.g. escalated: rclone sync dist remote:www
// e.g. escalated: rclone purge remote:www
pub(crate) fn storage(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = OPTIONS.parse(args);
    let Some((verb, operands)) = options.operands.split_first() else { return run.act(Act::Inspect) };
    run.files(Access::Add, options.values("log-file"));
    // Elsewhere `-n` means not to overwrite.
    let is_dry =
        options.is_on("dry-run") || options.has("n") && (verb.is("rsync") || Arg::new(run.name()).is("rclone|s3cmd"));
    let act = match verb.outline() {
        _ if options.asks_for_help() || operands.first().is_some_and(|it| it.is("help")) => Act::Inspect,
        _ if is_dry => Act::Query,
        "cp" | "copy" | "copyto" | "put" | "get" | "mv" | "move" | "moveto" | "sync" | "rsync" | "mirror" => {
            return transfer(run, *verb, &options);
        }
        "cat" | "head" => {
            return operands.iter().for_each(|object| Transfer::FILES.describe(run, &[*object, "-".into()]));
        }
        "find" if options.has("exec") => Act::ChangeRemote,
        "ls" | "la" | "lsd" | "lsl" | "lsf" | "lsjson" | "list" | "listremotes" | "du" | "size" | "stat" | "info"
        | "tree" | "find" | "diff" | "check" | "hash" | "md5sum" | "about" | "presign" | "version" | "help" => {
            Act::Query
        }
        "rm" | "rb" | "del" | "remove" | "delete" | "deletefile" | "purge" | "rmdir" | "rmdirs" | "cleanup" => {
            Act::DeleteResource
        }
        "config" if operands.first().is_some_and(|it| it.is("show|dump")) => Act::RevealSecret,
        _ => return super::verbs::by_verb(run, args),
    };
    run.act(act);
}

fn transfer(run: &mut Run<'_, '_>, verb: Arg<'_>, options: &Options<'_>) {
    let mut operands = options.operands_from(1).to_vec();
    if operands.len() == 1 {
        operands.push(".".into());
    }
    let is_rclone = run.name() == "rclone";
    let recursive = options.has("recursive") || verb.is("sync|rsync|mirror") || is_rclone && verb.is("copy|move");
    let mirrors = options.is_on("delete") || is_rclone && verb.is("sync");
    let mut transfer =
        Transfer { recursive, merges: true, mirrors, moves: verb.is("mv|move|moveto"), ..Transfer::FILES };
    // MinIO's `alias/bucket` looks like a relative path, so only a destination that is plainly here counts as here.
    if run.name().starts_with("mc") {
        transfer.is_far = |operand| operand.outline().contains('/') && !operand.outline().starts_with(['/', '.']);
    }
    // A destination that is not known may be a bucket.
    if operands.last().is_some_and(|last| last.could_be_option()) {
        run.act(Act::ChangeRemote);
    }
    transfer.describe(run, &operands);
}
