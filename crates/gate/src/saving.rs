//! What an examined call puts at stake, counted and saved through the undo store.

use std::panic::{AssertUnwindSafe, catch_unwind};

use askfirst_effects::{Access, Act, Effect, Extent, Place, Target};

use crate::examine::Examined;
use crate::{Call, Gate};
use askfirst_state::log;
use askfirst_timeline::{Plan, Recovery, Saved, Stakes};

impl Gate {
    /// A failure of any kind is a save that is not complete.
    pub(crate) fn save(&self, call: &Call, examined: &Examined) -> Saved {
        let plan = plan(examined);
        let save = || self.undo_store().save(&plan, &label(call, &plan));
        catch_unwind(AssertUnwindSafe(save)).ok().and_then(Result::ok).unwrap_or_else(|| Saved::failed(&plan))
    }

    /// Saves before the question is put, and gives the stakes with the checkpoint.
    pub(crate) fn count_and_save(&self, call: &Call, examined: &Examined) -> (Stakes, Option<String>) {
        let plan = plan(examined);
        let save = || self.undo_store().count_and_save(&plan, &label(call, &plan));
        catch_unwind(AssertUnwindSafe(save)).unwrap_or_else(|_| (not_counted(), None))
    }
}

pub(crate) fn stakes(examined: &Examined) -> Stakes {
    catch_unwind(AssertUnwindSafe(|| plan(examined).stakes())).unwrap_or_else(|_| not_counted())
}

fn not_counted() -> Stakes {
    let mut stakes = Stakes::default();
    stakes.remarks.push("What it would lose could not be worked out.".into());
    stakes.recovery = Recovery::Impossible;
    stakes
}

fn label(call: &Call, plan: &Plan) -> String {
    if plan.is_empty() { String::new() } else { log::summary(call) }
}

/// Code that cannot be read may overwrite anything. What is unknown in a script does not count.
fn plan(examined: &Examined) -> Plan {
    let target = Target { path: "".into(), alias: None, extent: Extent::Unknown, place: Place::Outside, secret: false };
    let anything = Effect::File { access: Access::Overwrite, target };
    let parts = examined.analysis.parts.iter();
    let effects = parts.flat_map(|part| part.effects.iter().map(|effect| (effect, part.script.is_some())));
    let losing = effects.filter_map(|(effect, in_script)| match effect {
        Effect::File { target, .. } if in_script && target.extent == Extent::Unknown => None,
        Effect::Act(Act::RunUnseenCode | Act::RunUnnamed | Act::MaybeRefused) | Effect::Unparsed(_) if !in_script => {
            Some(&anything)
        }
        effect => Some(effect),
    });
    Plan::of(&losing.collect::<Vec<_>>(), examined.workspace.as_deref())
}
