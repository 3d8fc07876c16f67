//! `cd`, `pushd` and `popd`.

use std::rc::Rc;

use super::state::{Flow, State, unknown_directory};
use super::{Reader, Site, Stream};
use crate::options::Spec;
use crate::{Access, Arg, Value};

impl Reader<'_> {
    // e.g. write: cd /tmp/clone; rm -rf src
    // e.g. escalated: cd /tmp/gone; rm -rf src
    // e.g. escalated: rm -rf /tmp/clone; cd /tmp/clone; rm -rf src
    // e.g. write: mkdir -p /tmp/new; cd /tmp/new; rm -rf src
    // e.g. write: mkdir -p out && cd out; cmake ..; cd ..; touch a
    // e.g. escalated: [ -n "$X" ] && mkdir /tmp/new; cd /tmp/new; rm -rf src
    // e.g. escalated: cd /tmp/clone && cd - && rm -rf src
    // e.g. destructive: cd "$X" && touch a
    // e.g. destructive: cd papers && touch a
    pub(super) fn change_directory(&mut self, part: usize, args: &[Arg<'_>], state: State) -> Flow {
        let options = Spec::new("").parse(args);
        let home = state.get("HOME").and_then(<[Value]>::first).map_or(Arg::UNKNOWN, Value::as_arg);
        let path = options.operand(0).unwrap_or(home);
        let mut entered = state.clone();
        if path.is("-") {
            entered.go_to(state.previous_directories.clone().unwrap_or_else(unknown_directory));
            return Flow { failure: state.unreachable(), success: entered, output: Stream::Unknown };
        }
        self.add_file(part, Access::List, path, &state);
        let is_searched = state.get("CDPATH").is_some() && !path.starts_with("/");
        entered.enter(if is_searched { Arg::UNKNOWN } else { path });
        entered.directory_if_unset = self.directory_if_unset(path, &state);
        if options.has("P") {
            let physical: Rc<[Value]> =
                self.resolved(path, true, &state).into_iter().map(Value::from_outline).collect();
            entered.directories = if physical.is_empty() { entered.directories } else { physical };
        }
        let exists = |directory: &Value| {
            self.files.resolve(directory.as_arg(), true).is_some_and(|it| self.files.is_folder(&it))
        };
        let cannot_fail =
            state.site == Site::Here && options.operands.len() < 2 && entered.directories.iter().all(exists);
        Flow {
            failure: if cannot_fail { state.unreachable() } else { state },
            success: entered,
            output: Stream::empty(),
        }
    }

    // e.g. escalated: pushd /tmp/clone && cd .git && popd && git reset --hard
    // e.g. write: pushd src; pushd ../web; popd; popd; touch a
    // e.g. write: pushd new; make; popd; touch a
    // e.g. escalated: pushd -n /tmp/clone && rm -rf src
    pub(super) fn push_directory(&mut self, part: usize, args: &[Arg<'_>], state: State) -> Flow {
        if !matches!(args, [path] if !path.outline().starts_with(['-', '+'])) {
            return lose_track(state);
        }
        let left = state.directories.clone();
        let mut flow = self.change_directory(part, args, state);
        Rc::make_mut(&mut flow.success.pushed).push(left);
        Flow { output: Stream::Unknown, ..flow }
    }
}

pub(super) fn pop_directory(args: &[Arg<'_>], mut state: State) -> Flow {
    let Some(top) = Rc::make_mut(&mut state.pushed).pop().filter(|_| args.is_empty()) else { return lose_track(state) };
    state.go_to(top);
    Flow::of(state, Stream::Unknown)
}

/// The forms that rotate the stack are not followed.
fn lose_track(mut state: State) -> Flow {
    state.go_to(unknown_directory());
    state.pushed = Rc::default();
    Flow::of(state, Stream::Unknown)
}
