//! Assignments, and the builtins that set variables.

use askfirst_shell::{Assigned, Assignment};

use super::braces::{self, Braces};
use super::state::State;
use super::{Input, Reader, Stream, steering};
use crate::options::Spec;
use crate::{Arg, Value};

impl Reader<'_> {
    pub(super) fn assign(&mut self, assignment: &Assignment, state: &mut State, input: &Input) {
        let name = assignment.name.as_str();
        if let Assigned::Scalar(word) = &assignment.value {
            let may_be_empty = self.traces.emptiness.holds_open_piece(std::slice::from_ref(word), state);
            self.traces.emptiness.note_assigned(name, may_be_empty);
        }
        let mut elements = match &assignment.value {
            Assigned::Scalar(word) => vec![self.expand_unsplit(word, state, input)],
            Assigned::Array(words) => self.expand_words(words, state),
            Assigned::Elements(words) => {
                self.expand_for_effects(words, state);
                vec![Value::unknown()]
            }
        };
        let before = state.get(name).map_or_else(|| vec![Value::unknown()], <[Value]>::to_vec);
        match (&assignment.value, assignment.appends) {
            (Assigned::Scalar(_), appends) => {
                let start = before.first().filter(|_| appends).cloned().unwrap_or_default();
                let first = elements.iter().fold(start, |text, more| text.followed_by(more.as_arg()));
                elements = std::iter::once(first).chain(before.into_iter().skip(1)).collect();
            }
            (Assigned::Array(_), true) => elements = [before, elements].concat(),
            _ => {}
        }
        self.set_variable(name, elements, state);
    }

    pub(super) fn set_variable(&mut self, name: &str, elements: Vec<Value>, state: &mut State) {
        self.spend(elements.len());
        elements.iter().for_each(|element| self.check_value(name, element.as_arg()));
        if let [command] = elements.as_slice()
            && steering::holds_command(name)
            && steering::steers(name, Some(command.as_arg()), true)
            && command.as_arg().literal().is_some()
        {
            self.source(command.as_arg(), state.for_new_shell(None), &Input::Piped(Stream::Unknown));
        }
        state.set(name, elements);
    }

    /// The operands of `export`, `local` and their kin.
    // e.g. escalated: d=src; local d=/tmp/x; rm -rf $d
    // e.g. write: export $(cat notes.txt); ls
    pub(super) fn declare(&mut self, words: &[Value], declarations: &[Assignment], state: &mut State, input: &Input) {
        let Some((builtin, rest)) = words.split_first() else { return };
        if !builtin.as_arg().is("export|local|declare|typeset|readonly") {
            return;
        }
        let options = Spec::new("").parse(&rest.iter().map(Value::as_arg).collect::<Vec<_>>());
        for declaration in declarations {
            self.assign(declaration, state, input);
            if let (Assigned::Scalar(_), Some([value])) = (&declaration.value, state.get(&declaration.name)) {
                self.check_quoted_array(value.as_arg());
            }
            // Unlike a bare assignment, this is a word, so its braces expand. It may or may not replace an array whole.
            let is_array = state.get(&declaration.name).is_some_and(|elements| elements.len() > 1);
            if matches!(&declaration.value, Assigned::Scalar(word) if is_array || !matches!(braces::expand(&word.pieces), Braces::None))
            {
                state.forget(&declaration.name);
            }
        }
        let mut names: Vec<&str> = declarations.iter().map(|declaration| declaration.name.as_str()).collect();
        for operand in &options.operands {
            let (name, value) = operand.split_once('=').map_or((*operand, None), |(name, value)| (name, Some(value)));
            match (name.literal(), value) {
                (None, _) => {
                    state.forget_all();
                    state.steered = true;
                }
                (Some(name), Some(value)) => {
                    self.check_quoted_array(value);
                    self.set_variable(name, vec![value.to_value()], state);
                }
                (Some(name), None) if builtin.as_arg().is("local") => state.forget(name),
                (Some(_), None) => {}
            }
            names.extend(name.literal());
        }
        for name in names {
            // These attributes change what is stored, or make the name stand for another.
            if options.has("i|l|u|n") && !builtin.as_arg().is("export") {
                state.stop_following(name);
            }
            if builtin.as_arg().is("readonly") || options.has("r") && self.unwinding.calls.is_empty() {
                state.make_read_only(name);
            }
            if builtin.as_arg().is("export") && options.has("n") {
                state.unexport(Arg::new(name));
            } else if builtin.as_arg().is("export") || options.has("x") {
                state.export(name);
            } else if !self.unwinding.calls.is_empty() {
                self.unwinding.locals.push(name.to_owned());
            } else if builtin.as_arg().is("local") {
                state.forget(name);
            }
        }
    }

    /// `read` and `mapfile`.
    pub(super) fn read_into(&mut self, args: &[Arg<'_>], state: &mut State, input: &Input) {
        let options = Spec::new("a= d= i= n= N= p= u= O= s C= c=").parse(args);
        // e.g. refused: mapfile -C 'git push;' -c 1 lines < notes.txt
        for callback in options.values("C") {
            self.source(callback, state.clone(), &Input::Inherited);
        }
        let line = match (input.stream(), options.operands.len()) {
            (Stream::Paths(paths), 1) if !options.has("u|n|N") => match paths.as_slice() {
                [only] => only.clone(),
                several => Value::standing_for(several),
            },
            _ => Value::unknown(),
        };
        for name in options.operands.iter().copied().chain(options.values("a")).chain(["REPLY".into()]) {
            match name.literal() {
                Some(name) => state.set(name, vec![if name == "REPLY" { Value::unknown() } else { line.clone() }]),
                None => state.forget_all(),
            }
        }
    }
}

/// After a builtin that sets the variables named in `args` to something that is not followed.
pub(super) fn forget_named(args: &[Arg<'_>], state: &mut State) {
    for arg in args {
        let Some(text) = arg.literal() else { return state.forget_all() };
        for name in text.split(|character: char| !character.is_ascii_alphanumeric() && character != '_') {
            if !name.is_empty() {
                state.forget(name);
            }
        }
    }
}
