//! Lists, pipes, branches and loops.

use askfirst_shell::{CaseArm, Limit, Link, Node, Piece, Word};

use super::state::{Flow, State};
use super::{Input, MAX_FRAMES, Reader, Stream};
use crate::value::has_hole;
use crate::{Act, Part, Subject, Value};

/// A loop over more items than this is read once, with its variable unknown.
const MAX_UNROLLED: usize = 256;
const MAX_UNROLLED_IN_SCRIPT: usize = 8;

const SHALLOW: usize = 12;
/// Enough for the parser at its own depth limit.
const STACK_MARGIN: usize = 2 << 20;

impl Reader<'_> {
    pub(super) fn node(&mut self, node: &Node, state: State, input: &Input) -> Flow {
        if self.budget.frames >= MAX_FRAMES {
            return self.give_up(Limit::Depth, state);
        }
        if !self.spend(1) {
            return Flow::silent(state);
        }
        self.budget.frames += 1;
        // Asking how much stack is left is slow on a main thread, so an ordinary command never does.
        let flow = match self.budget.frames {
            ..SHALLOW => self.follow(node, state, input),
            _ => stacker::maybe_grow(STACK_MARGIN, 8 * STACK_MARGIN, || self.follow(node, state, input)),
        };
        self.budget.frames -= 1;
        self.note_for_traps(&flow.success);
        self.note_for_traps(&flow.failure);
        flow
    }

    fn follow(&mut self, node: &Node, state: State, input: &Input) -> Flow {
        match node {
            Node::Command(command) => self.command(command, state, input),
            Node::Sequence(nodes) => self.sequence(nodes, state, input),
            Node::Chain { first, rest } => self.chain(first, rest, state, input),
            Node::Pipeline(stages) => self.pipeline(stages, state, input),
            Node::Not(inner) => {
                let Flow { success, failure, output } = self.tested(inner, state, input);
                Flow { success: failure, failure: success, output }
            }
            Node::Subshell(inner) => {
                let output = self.subshell(inner, &state, input);
                Flow::of(state, output)
            }
            Node::Background(inner) => {
                self.unwinding.jobs += 1;
                let output = self.forked(|reader| reader.subshell(inner, &state, input));
                Flow::of(state, output.perhaps())
            }
            Node::Redirected { body, redirects } => {
                self.redirected(redirects, state, input, |reader, state, input| reader.node(body, state, input))
            }
            Node::If { arms, otherwise } => self.branches(arms, otherwise.as_deref(), state, input),
            Node::While { condition, body } => self.while_loop(condition, body, state, input),
            Node::For { variable, items, body } => self.for_each(variable, items, body, state, input),
            Node::Case { subject, arms } => self.case(subject, arms, state, input),
            Node::Function { name, body } => self.define(name, body, state),
            Node::Test(words) => {
                self.traces.emptiness.note_tested(words);
                let mut state = state;
                self.expand_for_effects(words, &mut state);
                Flow::silent(state)
            }
        }
    }

    // e.g. write: set -e; cd /tmp/gone; rm -rf *
    // e.g. escalated: set -e; cd /tmp/gone && make; rm -rf *
    // e.g. escalated: set -e; set +e; cd /tmp/gone; rm -rf *
    // e.g. refused: exit; git push
    fn sequence(&mut self, nodes: &[Node], state: State, input: &Input) -> Flow {
        let mut flow = Flow::silent(state);
        for node in nodes {
            let Flow { success, failure, output } = flow;
            let state = if success.stops_on_error && success.reachable { success } else { success.or(failure) };
            flow = self.node(node, state, input);
            // `set -e` lets a list such as `cd a && make` fail, and goes on.
            if !matches!(node, Node::Command(_)) && nodes.len() > 1 && flow.success.stops_on_error {
                flow.success = flow.success.or(flow.failure.clone());
            }
            flow.output = output.then(flow.output);
        }
        flow
    }

    // e.g. write: cd /tmp/gone && rm -rf *
    // e.g. write: cd /tmp/gone || exit 1; rm -rf *
    // e.g. escalated: cd /tmp/gone || rm -rf *
    // e.g. escalated: d=src; [ -n "$X" ] && d=/tmp/x; rm -rf "$d"
    // e.g. every-time: echo '[ -n "$CI" ] && git push' > a.sh; sh a.sh
    // e.g. refused: echo 'make && git push' > a.sh; sh a.sh
    fn chain(&mut self, first: &Node, rest: &[(Link, Node)], state: State, input: &Input) -> Flow {
        let mut flow = self.tested(first, state, input);
        let mut is_guarded = is_test(first);
        for (link, node) in rest {
            let Flow { success, failure, output } = flow;
            is_guarded |= *link == Link::Or;
            let (taken, passed) = if *link == Link::And { (success, failure) } else { (failure, success) };
            flow = match is_guarded {
                true => self.conditionally(|reader| reader.tested(node, taken, input)),
                false => self.tested(node, taken, input),
            };
            match link {
                Link::And => flow.failure = flow.failure.or(passed),
                Link::Or => flow.success = flow.success.or(passed),
            }
            flow.output = output.then(if is_guarded { flow.output.perhaps() } else { flow.output });
            is_guarded |= is_test(node);
        }
        flow
    }

    /// Follows a command whose failure is tested, which suspends `set -e` inside it.
    fn tested(&mut self, node: &Node, mut state: State, input: &Input) -> Flow {
        let stopped_on_error = std::mem::take(&mut state.stops_on_error);
        let mut flow = self.node(node, state, input);
        flow.success.stops_on_error |= stopped_on_error;
        flow.failure.stops_on_error |= stopped_on_error;
        flow
    }

    // e.g. escalated: cd /tmp/clone | cat; rm -rf src
    // e.g. escalated: (cd /tmp/clone); rm -rf src
    fn pipeline(&mut self, stages: &[Node], state: State, input: &Input) -> Flow {
        let (mut piped, mut fed) = (None, self.mark());
        for stage in stages {
            let stage_input = piped.map(Input::Piped);
            let follow = |reader: &mut Self| reader.subshell(stage, &state, stage_input.as_ref().unwrap_or(input));
            piped = Some(self.piped_into(&mut fed, |reader| reader.forked(follow)));
        }
        Flow::of(state, piped.unwrap_or(Stream::Unknown))
    }

    /// Follows `node` in a copy of the shell, and gives what it prints.
    pub(super) fn subshell(&mut self, node: &Node, state: &State, input: &Input) -> Stream {
        let outer = (self.unwinding.jumps.take(), self.position.script.clone(), self.traces.sourced_secret.clone());
        let output = self.with_own_traps(|reader| reader.node(node, state.clone(), input)).output;
        (self.unwinding.jumps, self.position.script, self.traces.sourced_secret) = outer;
        output
    }

    fn forked(&mut self, follow: impl FnOnce(&mut Self) -> Stream) -> Stream {
        self.unwinding.forks += 1;
        let output = follow(self);
        self.unwinding.forks -= 1;
        output
    }

    /// Marks what `follow` finds in a script as standing under a condition. If it may leave, so does all that follows.
    pub(super) fn conditionally(&mut self, follow: impl FnOnce(&mut Self) -> Flow) -> Flow {
        let before = self.position.script.as_mut().map(|script| std::mem::replace(&mut script.conditional, true));
        self.position.branches += 1;
        let flow = follow(self);
        self.position.branches -= 1;
        if let (Some(script), Some(before)) = (&mut self.position.script, before) {
            script.conditional = before || !flow.success.reachable && !flow.failure.reachable;
        }
        flow
    }

    fn branches(&mut self, arms: &[(Node, Node)], otherwise: Option<&Node>, state: State, input: &Input) -> Flow {
        let (mut untaken, mut flows) = (state, Vec::new());
        for (condition, body) in arms {
            let test = match flows.is_empty() {
                true => self.tested(condition, untaken, input),
                false => self.conditionally(|reader| reader.tested(condition, untaken, input)),
            };
            untaken = test.failure;
            let mut flow = self.conditionally(|reader| reader.node(body, test.success, input));
            flow.output = test.output.then(flow.output);
            flows.push(flow);
        }
        let last = match otherwise {
            Some(body) => self.conditionally(|reader| reader.node(body, untaken, input)),
            None => Flow::silent(untaken),
        };
        flows.into_iter().fold(last, Flow::or)
    }

    fn case(&mut self, subject: &Word, arms: &[CaseArm], mut state: State, input: &Input) -> Flow {
        self.expand_for_effects(std::slice::from_ref(subject), &mut state);
        let mut result = Flow::silent(state.clone());
        for arm in arms {
            self.expand_for_effects(&arm.patterns, &mut state);
            let flow = self.conditionally(|reader| reader.node(&arm.body, state.clone(), input));
            if arm.falls_through {
                state = state.or(flow.clone().either());
            }
            result = result.or(flow);
        }
        result
    }

    // e.g. write: for f in src/*.rs; do rm "$f"; done
    // e.g. write: for i in {1..1000}; do echo > "/tmp/out-$i"; done
    // e.g. refused: for verb in status push; do git $verb; done
    // e.g. escalated: d=/tmp/x; for i in 1 2; do d=src; break; d=/tmp/y; done; rm -rf $d
    // e.g. escalated: d=src; for i in $$ b; do [ $i = b ] && rm -r "$d/$i"; continue; d=/tmp/y; done
    // e.g. escalated: find . -name '*.o' | while read -r f; do rm "$f"; done
    fn for_each(&mut self, variable: &str, items: &[Word], body: &Node, mut state: State, input: &Input) -> Flow {
        let mut items = self.expand_words(items, &mut state);
        self.traces.emptiness.note_assigned(variable, false);
        if items.len() > if self.position.script.is_some() { MAX_UNROLLED_IN_SCRIPT } else { MAX_UNROLLED } {
            items = vec![Value::standing_for(&items)];
        }
        let mut output = Stream::empty();
        let mut visit = |reader: &mut Self, mut state: State, item: &Value| {
            // Of an array, only the first element is replaced.
            // e.g. escalated: v=(/tmp/a src); for v in /tmp/b; do rm -r "${v[@]}"; done
            let rest = state.get(variable).into_iter().flatten().skip(1);
            state.set(variable, std::iter::once(item).chain(rest).cloned().collect());
            let flow = reader.node(body, state, input);
            output = std::mem::replace(&mut output, Stream::Unknown).then(flow.output.clone());
            flow
        };
        let is_open = items.is_empty() || items.iter().any(|item| has_hole(item.outline()));
        if is_open {
            // With no items the body is judged all the same: the files that a glob finds may yet appear.
            items.resize(items.len().max(1), Value::unknown());
            return self.repeat(state, |reader, state| {
                items.iter().fold(state, |state, item| {
                    let after = reader.conditionally(|reader| visit(reader, state, item)).either();
                    reader.land(after)
                })
            });
        }
        let outer = self.enter_loop();
        for item in &items {
            state = visit(self, state, item).either();
            state = self.land(state);
        }
        let jumped = self.unwinding.jumps.is_some();
        self.leave_loop(outer);
        Flow::of(state, if jumped { output.perhaps() } else { output })
    }

    // e.g. escalated: while true; do nohup node server.js > /dev/null & done
    // e.g. escalated: until false; do (sleep 9 &); sleep 1; done
    // e.g. escalated: go() { ./worker & }; for ((;;)); do go; done
    // e.g. escalated: while [ 1 ]; do ./worker & done
    // e.g. escalated: while sleep 1; do ./worker & done
    // e.g. escalated: while :; do setsid -f ./worker; done
    // e.g. write: while sleep 1; do setsid -w ./worker; done
    // e.g. write: while :; do ./worker & wait; done
    // e.g. write: while true; do ./worker & sleep 1; curl -s localhost:3000 && break; done
    // e.g. write: while true; do ./worker; done &
    // e.g. write: while read -r job; do ./worker "$job" & done < notes.txt; for ((i = 0; i < 4; i++)); do ./worker & done
    fn while_loop(&mut self, condition: &Node, body: &Node, state: State, input: &Input) -> Flow {
        let (first_part, jobs, mut can_end) = (self.parts.len(), self.unwinding.jobs, false);
        let flow = self.repeat(state, |reader, state| {
            let test = reader.tested(condition, state, input);
            can_end |= test.failure.reachable || !test.success.reachable;
            reader.conditionally(|reader| reader.node(body, test.success, input)).either().or(test.failure)
        });
        if !can_end || is_constant(condition) {
            self.check_endless_pass("the loop", first_part, jobs);
        }
        flow
    }

    /// The parts from `first_part` on are repeated for ever. Before them, `jobs` had been started.
    pub(super) fn check_endless_pass(&mut self, subject: &str, first_part: usize, jobs: usize) {
        let holds_back = |part: &Part| match &part.subject {
            Subject::Command(command) => {
                command.words.first().is_some_and(|name| name.as_arg().is("wait|break|exit|return|kill|read"))
            }
            _ => false,
        };
        if self.unwinding.jobs > jobs && !self.parts.iter().skip(first_part).any(holds_back) {
            let part = self.add_part(Subject::Text(subject.into()));
            self.add_act(part, Act::SpawnWithoutEnd);
        }
    }

    /// Follows a loop's body until another pass would start from nothing new.
    // e.g. escalated: d=/tmp/x; while make; do rm -rf "$d"; d=src; done
    // e.g. refused: d=~; while true; do rm -rf $d; d=x; done
    // e.g. write: i=0; while make; do echo > "/tmp/out-$i"; i=$((i + 1)); done
    fn repeat(&mut self, mut state: State, mut pass: impl FnMut(&mut Self, State) -> State) -> Flow {
        let outer = self.enter_loop();
        loop {
            let after = pass(self, state.clone());
            let widened = state.clone().or(self.land(after));
            if widened == state || !self.spend(1) {
                break;
            }
            state = widened;
        }
        self.leave_loop(outer);
        Flow::of(state, Stream::Unknown)
    }

    /// Adds the states in which the loop or function was left early.
    pub(super) fn land(&self, state: State) -> State {
        self.unwinding.jumps.clone().into_iter().fold(state, State::or)
    }

    fn enter_loop(&mut self) -> (Option<State>, bool) {
        (self.unwinding.jumps.take(), std::mem::replace(&mut self.unwinding.exits.of_loop, true))
    }

    /// A jump may leave more than one loop, so it stays pending for those around it.
    fn leave_loop(&mut self, (outer_jumps, in_loop): (Option<State>, bool)) {
        self.unwinding.exits.of_loop = in_loop;
        self.unwinding.jumps = self.unwinding.jumps.take().into_iter().chain(outer_jumps).reduce(State::or);
    }
}

/// Whether what follows `node &&` depends on a condition, and not merely on the work before it going well.
fn is_test(node: &Node) -> bool {
    match node {
        Node::Command(command) => matches!(
            command.words.first().map(|name| name.pieces.as_slice()),
            Some([Piece::Bare(name)]) if matches!(&**name, "[" | "test" | "command" | "which" | "type" | "hash" | "grep" | "read")
        ),
        Node::Pipeline(nodes) | Node::Sequence(nodes) => nodes.last().is_some_and(is_test),
        _ => true,
    }
}

/// Whether `node` is `[ 1 ]`, `((1))`, `sleep 1` or the header of `for ((;;))`.
fn is_constant(node: &Node) -> bool {
    fn is_fixed(word: &Word) -> bool {
        word.pieces.iter().all(|piece| match piece {
            Piece::Bare(text) | Piece::Quoted(text) => text == "true" || text.chars().all(|it| "[]1; ".contains(it)),
            Piece::Number { inner, .. } => inner.iter().all(is_fixed),
            _ => false,
        })
    }
    match node {
        Node::Command(command) => {
            let name = command.words.first().map(|name| name.pieces.as_slice());
            matches!(name, Some([Piece::Bare(name)]) if name == "sleep") || command.words.iter().all(is_fixed)
        }
        Node::Test(words) => words.iter().all(is_fixed),
        Node::Sequence(nodes) => nodes.last().is_some_and(is_constant),
        _ => false,
    }
}
