//! What an examined call puts at stake, counted and saved through the undo store.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::{Gate, Pass};
use askfirst_state::log;
use askfirst_timeline::{Plan, Recovery, Saved, Stakes};

impl Gate {
    /// A failure of any kind is a save that is not complete.
    pub(crate) fn save(&self, pass: &Pass) -> Saved {
        let plan = plan(pass);
        let save = || self.undo_store().save(&plan, &label(self, pass, &plan));
        catch_unwind(AssertUnwindSafe(save)).ok().and_then(Result::ok).unwrap_or_else(|| Saved::failed(&plan))
    }

    /// Saves before the question is put, and gives the stakes with the checkpoint.
    pub(crate) fn count_and_save(&self, pass: &Pass) -> (Stakes, Option<String>) {
        let plan = plan(pass);
        let save = || self.undo_store().count_and_save(&plan, &label(self, pass, &plan));
        catch_unwind(AssertUnwindSafe(save)).unwrap_or_else(|_| (not_counted(), None))
    }
}

pub(crate) fn stakes(pass: &Pass) -> Stakes {
    catch_unwind(AssertUnwindSafe(|| plan(pass).stakes())).unwrap_or_else(|_| not_counted())
}

fn not_counted() -> Stakes {
    let mut stakes = Stakes::default();
    stakes.remarks.push("What it would lose could not be worked out.".into());
    stakes.recovery = Recovery::Impossible;
    stakes
}

fn label(gate: &Gate, pass: &Pass, plan: &Plan) -> String {
    if plan.is_empty() { String::new() } else { log::summary(&gate.environment, pass.workspace.as_deref(), &pass.call) }
}

fn plan(pass: &Pass) -> Plan {
    Plan::of(&pass.grant.losses.iter().collect::<Vec<_>>(), pass.workspace.as_deref())
}
