//! Shell functions. Which definition holds can depend on a branch, so the state says which one surely does.

use std::collections::HashMap;
use std::rc::Rc;

use askfirst_shell::Node;

use super::state::{Flow, State};
use super::{Input, Reader, Stream};
use crate::{Act, Subject, Value};

#[derive(Default)]
pub(super) struct Functions {
    definitions: Vec<Definition>,
    by_name: HashMap<String, Vec<usize>>,
}

struct Definition {
    name: String,
    body: Rc<Node>,
    is_judged: bool,
}

impl Functions {
    pub(super) fn count(&self) -> usize {
        self.definitions.len()
    }

    /// Drops all but the first `count` definitions, when the shell that made them ends.
    pub(super) fn keep(&mut self, count: usize) {
        for definition in self.definitions.drain(count..) {
            self.by_name.get_mut(&definition.name).and_then(Vec::pop);
        }
    }
}

/// The key under which the state keeps the number of the definition that holds. No variable can have such a name.
pub(super) fn key(name: &str) -> String {
    format!("function {name}")
}

/// A function that is being run, with the reader's counts at its start.
pub(super) struct RunningCall {
    name: String,
    forks: usize,
    jobs: usize,
    branches: usize,
    parts: usize,
}

impl Reader<'_> {
    pub(super) fn define(&mut self, name: &str, body: &Node, mut state: State) -> Flow {
        self.spend(20);
        let index = self.session.functions.count();
        self.session.functions.definitions.push(Definition {
            name: name.to_owned(),
            body: Rc::new(body.clone()),
            is_judged: self.position.script.is_some(),
        });
        self.session.functions.by_name.entry(name.to_owned()).or_default().push(index);
        state.set(&key(name), vec![Value::literal(&index.to_string())]);
        Flow::silent(state)
    }

    /// Where it is not sure what a name stands for, each definition is judged, and the program of that name too.
    // e.g. refused: run() { "$@"; }; run git push
    // e.g. refused: if [ -n "$X" ]; then git() { :; }; fi; git push
    // e.g. refused: (eval() { :; }); eval git push
    // e.g. refused: f() { "$@"; }; f ls; (f() { :; }); f git push
    // e.g. refused: bomb() { bomb & bomb; }; bomb
    // e.g. escalated: d=src; f() { local d=/tmp/x; }; f; rm -rf $d
    // e.g. write: tidy() { rm -rf "$1"; }; tidy /tmp/x
    // e.g. write: frob() { :; }; unset -f frob; frob
    // e.g. read: f() { ls; }; f
    pub(super) fn function_or_program(&mut self, words: Vec<Value>, state: State, input: &Input) -> Flow {
        let name = words.first().map_or("", Value::outline);
        let Some(candidates) = self.session.functions.by_name.get(name).filter(|found| !found.is_empty()) else {
            return self.builtin_or_program(words, state, input);
        };
        let sure = state.get(&key(name)).and_then(|index| index.first()?.outline().parse::<usize>().ok());
        let candidates = sure.map_or_else(|| candidates.clone(), |index| vec![index]);
        let inside = state.with_positional(Some(words.as_slice().into()));
        let called =
            candidates.into_iter().map(|index| self.call(index, inside.clone(), input).with_positional_of(&state));
        match (called.reduce(Flow::or), sure) {
            (Some(flow), Some(_)) => flow,
            (flow, _) => flow.into_iter().fold(self.builtin_or_program(words, state, input), Flow::or),
        }
    }

    // e.g. escalated: f() { ./worker & f; }; f
    // e.g. write: f() { ./worker & wait; f; }; f
    // e.g. write: f() { ./worker & [ "$1" -gt 0 ] && f $(($1 - 1)); }; f 3
    // e.g. write: f() { [ "$1" = 0 ] && return; ./worker & f $(($1 - 1)); }; f 3
    fn call(&mut self, index: usize, mut state: State, input: &Input) -> Flow {
        let Some(definition) = self.session.functions.definitions.get_mut(index) else {
            return Flow::of(state, Stream::Unknown);
        };
        definition.is_judged = true;
        let (name, body) = (definition.name.clone(), Rc::clone(&definition.body));
        let mut running = self.unwinding.calls.iter().filter(|running| running.name == name);
        if let Some(&RunningCall { forks, jobs, branches, parts, .. }) = running.next() {
            if forks < self.unwinding.forks {
                let part = self.add_part(Subject::Text(format!("{name}()")));
                self.add_act(part, Act::ForkBomb);
                return Flow::silent(state);
            }
            if running.next().is_some() {
                return Flow::of(state, Stream::Unknown);
            }
            if branches == self.position.branches {
                self.check_endless_pass(&format!("{name}()"), parts, jobs);
            }
            // One more pass, knowing nothing, stands for every deeper one.
            state.positional = None;
            state.forget_all();
        }
        let (forks, jobs, branches) = (self.unwinding.forks, self.unwinding.jobs, self.position.branches);
        self.unwinding.calls.push(RunningCall { name, forks, jobs, branches, parts: self.parts.len() });
        let (before, script, outer_locals) =
            (state.clone(), self.position.script.clone(), std::mem::take(&mut self.unwinding.locals));
        let mut flow = self.returning(|reader| reader.node(&body, state, input));
        for name in std::mem::replace(&mut self.unwinding.locals, outer_locals) {
            flow.success.blur(&name, &before);
            flow.failure.blur(&name, &before);
        }
        self.position.script = script;
        self.unwinding.calls.pop();
        flow
    }

    /// Follows the body of a function or a sourced file, which `return` leaves.
    pub(super) fn returning(&mut self, follow: impl FnOnce(&mut Self) -> Flow) -> Flow {
        let outer = (
            self.unwinding.jumps.take(),
            std::mem::replace(&mut self.unwinding.exits, super::Exits { of_loop: false, of_function: true }),
        );
        let Flow { success, failure, output } = follow(self);
        let flow = Flow { success: self.land(success), failure: self.land(failure), output };
        (self.unwinding.jumps, self.unwinding.exits) = outer;
        flow
    }

    /// Some hosts keep one shell for a whole session, so a function that is only defined here may run later.
    // e.g. refused: later() { git push; }
    pub(super) fn uncalled_functions(&mut self, state: &State) {
        let mut index = 0;
        while let Some(definition) = self.session.functions.definitions.get(index) {
            if !definition.is_judged {
                self.position.span = None;
                self.call(index, state.with_positional(None), &Input::Inherited);
            }
            index += 1;
        }
    }
}
