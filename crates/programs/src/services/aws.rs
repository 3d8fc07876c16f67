//! The AWS command line.

use askfirst_effects::Act::{ChangeLocalState, ChangeRemote, Inspect, Query, RevealSecret};
use askfirst_effects::{Access, Arg, NetworkHost, Run};

use super::verbs::{act_of, mentions};
use super::web::download;
use crate::records;

// e.g. write: aws --endpoint-url http://localhost:4566 sqs create-queue --queue-name a
// e.g. read: aws ec2 terminate-instances help
// e.g. escalated: aws ec2 terminate-instances --instance-ids i-1 help
pub(crate) fn aws(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = records::AWS.options().parse(args);
    run.files(Access::Show, args.iter().filter_map(|arg| arg.strip_prefix("file://").or(arg.strip_prefix("fileb://"))));
    if args.len() <= 3 && args.last().is_some_and(|last| last.is("help")) {
        return run.act(Inspect);
    }
    let touches_files = options.operands.iter().any(|word| word.is("cp|mv|sync|get-object"));
    match options.value("endpoint-url") {
        Some(emulator) if NetworkHost::of(emulator).is_loopback() && !touches_files => run.act(ChangeLocalState),
        _ => records::AWS.describe(run, args),
    }
}

pub(crate) fn by_operation(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = records::AWS.options().parse(args);
    run.act(options.operand(1).filter(|_| !options.asks_for_help()).map_or(Inspect, act_of));
    if options.operand(1).is_none() && args.iter().any(|arg| arg.is_unknown()) {
        run.act(ChangeRemote);
    }
}

pub(crate) fn setting(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    run.act(if args.iter().any(|name| mentions(*name, "secret|token") || name.is_unknown()) {
        RevealSecret
    } else {
        Inspect
    });
}

pub(crate) fn get_object(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = records::AWS.options().parse(args);
    run.act(Query);
    for (index, path) in options.operands.iter().enumerate() {
        if options.position(index).is_some_and(|at| !options.follows_unlisted(at)) {
            download(run, path);
        }
    }
}
