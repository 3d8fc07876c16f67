//! `trap`, whose text runs at some later point, with the variables and directory of that point.

use super::state::State;
use super::{Input, Reader};
use crate::options::Spec;
use crate::{Arg, Value};

pub(super) struct Trap {
    part: usize,
    action: Value,
    on_exit: bool,
    when_set: State,
    /// What has held at every command since.
    since: State,
}

impl Reader<'_> {
    // e.g. write: t=$(mktemp -d); trap 'rm -rf "$t"' EXIT; cd "$t"
    // e.g. escalated: t=/tmp/x; trap 'rm -rf "$t"' EXIT; t=src
    // e.g. escalated: cd /tmp/clone; trap 'rm -rf src' EXIT; cd ~/proj
    pub(super) fn set_trap(&mut self, part: usize, args: &[Arg<'_>], state: &State) {
        if let [action, signals @ ..] = Spec::new("").in_order().parse(args).operands.as_slice()
            && !signals.is_empty()
            && !action.is("-")
        {
            let on_exit = signals.iter().any(|signal| signal.is("EXIT|0"));
            let trap = Trap { part, action: action.to_value(), on_exit, when_set: state.clone(), since: state.clone() };
            self.spring(&trap);
            self.session.traps.push(trap);
        }
    }

    pub(super) fn note_for_traps(&mut self, state: &State) {
        self.spend(self.session.traps.len());
        self.session.traps.iter_mut().for_each(|trap| trap.since = trap.since.clone().or(state.clone()));
    }

    /// Runs `follow` as one shell process, whose traps end with it.
    pub(super) fn with_own_traps<T>(&mut self, follow: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::take(&mut self.session.traps);
        let result = follow(self);
        for trap in std::mem::take(&mut self.session.traps).iter().filter(|trap| trap.since != trap.when_set) {
            self.spring(trap);
        }
        self.session.traps = outer;
        result
    }

    fn spring(&mut self, trap: &Trap) {
        let follow = |reader: &mut Self| {
            reader.shell_text(trap.part, trap.action.as_arg(), trap.since.clone(), &Input::Inherited)
        };
        let (script, traps) = (self.position.script.clone(), std::mem::take(&mut self.session.traps));
        if trap.on_exit {
            follow(self)
        } else {
            self.conditionally(follow)
        };
        (self.position.script, self.session.traps) = (script, traps);
    }
}
