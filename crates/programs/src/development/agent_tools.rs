//! What agents work with: managers of work trees, recorders and browsers.

use askfirst_effects::{Access, Act, Arg, GitLoss, Intent, Run};

use super::joined;
use crate::records;

/// The tool knows which folder a name stands for, and the gate does not.
pub(crate) fn discards_work_tree(run: &mut Run<'_, '_>, _: &[Arg<'_>]) {
    run.act(Act::RunUnknown);
    run.enter(Arg::UNKNOWN);
    run.discards(GitLoss::WorkTree(".".into()));
}

pub(crate) fn workmux_run(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    run.act(Act::ChangeLocalState);
    match records::WORKMUX.options().parse(args).operands_from(1) {
        [text] => run.runs_shell(text, &[]),
        words => run.runs(words),
    }
}

/// An agent is named by one word, or given as a command.
pub(crate) fn workmux_add(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    run.act(Act::RunUnknown);
    for command in records::WORKMUX.options().parse(args).values("agent").filter(|it| it.outline().contains(' ')) {
        run.runs_shell(command, &[]);
    }
}

pub(crate) fn workmux_init(run: &mut Run<'_, '_>, _: &[Arg<'_>]) {
    // It leaves a file that is there alone.
    run.file(if run.exists(".workmux.yaml") { Access::List } else { Access::Add }, ".workmux.yaml");
}

pub(crate) fn wt_execute(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = records::WT.options().parse(args);
    let passed = options.operands_from(options.before_dashes.unwrap_or(usize::MAX));
    let passed = crate::unix::xargs::quoted(passed);
    run.act(Act::RunUnknown);
    options.values("execute").for_each(|command| run.runs_shell(&joined(&[command, Arg::new(&passed)]), &[]));
}

pub(crate) fn rewinds(run: &mut Run<'_, '_>, _: &[Arg<'_>]) {
    run.discards(GitLoss::Changes { pathspecs: Vec::new() });
}

pub(crate) fn drops_checkpoints(run: &mut Run<'_, '_>, _: &[Arg<'_>]) {
    run.discards(GitLoss::History);
}

pub(crate) fn opens_page(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    run.act(Act::RunUnknown);
    for address in records::AGENT_BROWSER.options().parse(args).operands {
        match address.strip_prefix("file://") {
            Some(path) => run.file(Access::Show, path),
            None => run.request(Intent::Fetch, address),
        }
    }
}

pub(crate) fn saves_page(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    run.act(Act::RunUnknown);
    run.files(Access::Overwrite, records::AGENT_BROWSER.options().parse(args).operands.last());
}

pub(crate) fn uploads(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    run.act(Act::RunUnknown);
    run.files(Access::Show, records::AGENT_BROWSER.options().parse(args).operands_from(1));
}
