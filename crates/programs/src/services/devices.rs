//! Phones and their emulators.

use askfirst_effects::Act::ChangeLocalState;
use askfirst_effects::{Arg, Run, Site};

use crate::output::joined;
use crate::records;

pub(crate) fn shell(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    run.act(ChangeLocalState);
    run.moves_to(Site::Remote);
    run.runs_shell(&joined(&records::ADB.options().parse(args).operands), &[]);
}
