//! What is known about the shell at one point of a call: its directory and its variables.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::expand::is_settled;
use super::steering::steers;
use super::stream::{MAX_TEXT, Stream};
use crate::moves::movers;
use crate::{Arg, Value, World};

/// More possible directories than this count as an unknown one.
const MAX_DIRECTORIES: usize = 8;
/// Further variables stay unknown, which keeps copying the state cheap.
const MAX_VARIABLES: usize = 200;

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct State {
    /// Every directory that the shell may be in, since a `cd` can fail.
    pub(super) directories: Rc<[Value]>,
    /// Where the latest `cd` of a script has led if its variables are not set.
    pub(super) directory_if_unset: Option<Value>,
    /// What `pushd` has left, the latest last.
    pub(super) pushed: Rc<Vec<Rc<[Value]>>>,
    /// For `cd -`.
    pub(super) previous_directories: Option<Rc<[Value]>>,
    /// A variable that is not here is unknown.
    variables: Rc<BTreeMap<Rc<str>, Variable>>,
    /// `$0`, `$1` and so on.
    pub(super) positional: Option<Rc<[Value]>>,
    /// A variable such as `PATH` has been set.
    pub(super) steered: bool,
    follows_assignments: bool,
    /// `set -e`.
    pub(super) stops_on_error: bool,
    /// `set -x`.
    pub(super) echoes_commands: bool,
    /// False after `exit`. What follows is still judged, but tells nothing about the state further on.
    pub(super) reachable: bool,
    pub(super) site: Site,
}

/// Where commands run.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Site {
    Here,
    Container,
    Remote,
}

#[derive(Debug, Clone, PartialEq)]
struct Variable {
    /// None if it is unset, one for a string, any number for an array.
    elements: Rc<[Value]>,
    exported: bool,
    read_only: bool,
    /// It moves a program's folder, and has the value that the call began with.
    inherited: bool,
}

/// The state after a command, by how it ended, and what it printed.
#[derive(Debug, Clone)]
pub(super) struct Flow {
    pub(super) success: State,
    pub(super) failure: State,
    pub(super) output: Stream,
}

impl State {
    pub(super) fn initial(world: &World<'_>) -> State {
        let exported = |value: Option<&str>, inherited| Variable {
            exported: true,
            inherited,
            ..Variable::of(value.map(Value::literal).into_iter().collect())
        };
        let moved = movers(world.programs).filter_map(|name| Some((name, Some(world.variables.get(name)?), true)));
        let known = moved.chain([("HOME", Some(world.home), false), ("TMPDIR", world.temp, false)]);
        State {
            directories: Rc::new([Value::literal(world.cwd)]),
            previous_directories: None,
            pushed: Rc::default(),
            variables: Rc::new(
                known.map(|(name, value, inherited)| (name.into(), exported(value, inherited))).collect(),
            ),
            positional: None,
            steered: false,
            follows_assignments: true,
            stops_on_error: false,
            echoes_commands: false,
            directory_if_unset: None,
            reachable: true,
            site: Site::Here,
        }
    }

    /// The state in which another shell starts.
    pub(super) fn for_new_shell(&self, positional: Option<Rc<[Value]>>) -> State {
        let mut state = State {
            positional,
            stops_on_error: false,
            previous_directories: None,
            pushed: Rc::default(),
            ..self.clone()
        };
        Rc::make_mut(&mut state.variables).retain(|_, variable| variable.exported);
        state
    }

    /// The state on another machine or in a container, where only home has a name.
    pub(super) fn move_to(&mut self, site: Site) {
        (self.site, self.directories) = (site, Rc::new([Value::unknown()]));
        self.directory_if_unset = None;
        Rc::make_mut(&mut self.variables).retain(|name, _| &**name == "HOME");
    }

    pub(super) fn get(&self, name: &str) -> Option<&[Value]> {
        match (self.variables.get(name), name) {
            (Some(variable), _) => Some(&variable.elements),
            (None, "PWD") if self.directories.len() == 1 => Some(&self.directories),
            (None, "OLDPWD") => self.previous_directories.as_deref().filter(|previous| previous.len() == 1),
            (None, _) => None,
        }
    }

    pub(super) fn set(&mut self, name: &str, elements: Vec<Value>) {
        let exported = self.variables.get(name).is_some_and(|variable| variable.exported);
        self.steered |= steers(name, elements.first().map(Value::as_arg), exported);
        let is_small = elements.iter().map(|element| element.outline().len() + 1).sum::<usize>() <= MAX_TEXT;
        if !self.follows_assignments {
            self.forget_all();
        }
        let elements =
            if is_small && self.follows_assignments { elements.into() } else { Rc::from([Value::unknown()]) };
        let variables = Rc::make_mut(&mut self.variables);
        if let Some(variable) = variables.get_mut(name) {
            variable.inherited = false;
            variable.elements = if variable.read_only { Rc::new([Value::unknown()]) } else { elements };
        } else if variables.len() < MAX_VARIABLES || matches!(name, "IFS" | "CDPATH" | "PWD") {
            variables.insert(name.into(), Variable::of(elements));
        }
    }

    pub(super) fn unset(&mut self, name: &str) {
        let steered = self.steered;
        self.set(name, Vec::new());
        self.steered = steered;
    }

    /// Gives `name` back the value that it had in `before`.
    pub(super) fn restore(&mut self, name: &str, before: &State) {
        let variables = Rc::make_mut(&mut self.variables);
        match before.variables.get(name) {
            Some(variable) => variables.insert(name.into(), variable.clone()),
            None => variables.remove(name),
        };
    }

    /// After a function that may have made `name` its own: it has its old value, or the new one.
    pub(super) fn blur(&mut self, name: &str, before: &State) {
        if let Some(variable) = Rc::make_mut(&mut self.variables).get_mut(name) {
            *variable = variable.or(before.variables.get(name));
        }
    }

    /// After an attribute such as `declare -n`, with which assignments no longer store what they say.
    pub(super) fn stop_following(&mut self, name: &str) {
        self.forget(name);
        (self.follows_assignments, self.steered) = (false, true);
    }

    /// An unknown word may be any number of words, so it leaves the places of those after it unknown.
    pub(super) fn set_positional(&mut self, words: Rc<[Value]>) {
        let shifts = !is_settled(&words, words.len().saturating_sub(1));
        self.positional = Some(words).filter(|words| !shifts && !words.is_empty());
    }

    pub(super) fn forget(&mut self, name: &str) {
        self.set(name, vec![Value::unknown()]);
    }

    /// After a variable whose name is not known was set. Home is taken to stay, or every `~` would be unknown.
    pub(super) fn forget_all(&mut self) {
        Rc::make_mut(&mut self.variables)
            .retain(|name, it| it.inherited || matches!(&**name, "HOME" | "TMPDIR" | "IFS"));
    }

    pub(super) fn is_exported(&self, name: &str) -> bool {
        self.variables.get(name).is_some_and(|variable| variable.exported)
    }

    pub(super) fn is_inherited(&self, name: &str) -> bool {
        self.variables.get(name).is_some_and(|variable| variable.inherited)
    }

    /// Home stays, since a shell finds it again.
    pub(super) fn unexport(&mut self, names: Arg<'_>) {
        for (name, variable) in Rc::make_mut(&mut self.variables) {
            variable.exported &= &**name == "HOME" || !names.could_be(name);
        }
    }

    pub(super) fn export(&mut self, name: &str) {
        self.steered |= steers(name, self.get(name).and_then(<[Value]>::first).map(Value::as_arg), true);
        if let Some(variable) = Rc::make_mut(&mut self.variables).get_mut(name) {
            variable.exported = true;
        }
    }

    /// Later assignments to `name` fail, and the shell may go on all the same.
    // e.g. escalated: readonly d=src⏎d=/tmp/x⏎rm -rf $d
    // e.g. write: readonly d=/tmp/x; rm -rf $d
    pub(super) fn make_read_only(&mut self, name: &str) {
        if let Some(variable) = Rc::make_mut(&mut self.variables).get_mut(name) {
            variable.read_only = true;
        }
    }

    /// `path` from each directory that the shell may be in.
    pub(super) fn absolute(&self, path: Arg<'_>) -> Vec<Value> {
        let mut paths: Vec<_> = self.directories.iter().map(|directory| directory.as_arg().join(path)).collect();
        paths.dedup();
        paths
    }

    pub(super) fn enter(&mut self, path: Arg<'_>) {
        let entered = self
            .absolute(path)
            .iter()
            .map(|it| Value::from_outline(crate::filesystem::normalize(it.outline())))
            .collect();
        self.go_to(entered);
    }

    pub(super) fn go_to(&mut self, directories: Rc<[Value]>) {
        self.directory_if_unset = None;
        self.previous_directories = Some(std::mem::replace(&mut self.directories, directories));
    }

    pub(super) fn with_positional(&self, positional: Option<Rc<[Value]>>) -> State {
        let mut state = State { positional: None, ..self.clone() };
        positional.into_iter().for_each(|words| state.set_positional(words));
        state
    }

    pub(super) fn only_in(&self, directory: &Value) -> State {
        State { directories: Rc::new([directory.clone()]), ..self.clone() }
    }

    pub(super) fn unreachable(&self) -> State {
        State { reachable: false, ..self.clone() }
    }

    /// What holds whichever of the two ways was taken.
    pub(super) fn or(mut self, other: State) -> State {
        if self.reachable != other.reachable {
            return if self.reachable { self } else { other };
        }
        if self.pushed != other.pushed {
            // Where a `pushd` failed, its `popd` takes the entry below or, with none, stays where it is.
            let [own, others] = [&self, &other].map(|state| state.pushed.last().unwrap_or(&state.directories));
            self.pushed = Rc::new(vec![either_directory(own, others)]);
        }
        self.directories = either_directory(&self.directories, &other.directories);
        if !Rc::ptr_eq(&self.variables, &other.variables) && self.variables != other.variables {
            let variables = Rc::make_mut(&mut self.variables);
            for name in other.variables.keys() {
                variables.entry(name.clone()).or_insert_with(|| Variable::of(Rc::new([Value::unknown()])));
            }
            for (name, variable) in variables {
                *variable = variable.or(other.variables.get(name));
            }
        }
        self.previous_directories =
            self.previous_directories.filter(|it| Some(it) == other.previous_directories.as_ref());
        self.positional = self.positional.filter(|it| Some(it) == other.positional.as_ref());
        self.directory_if_unset = self.directory_if_unset.or(other.directory_if_unset);
        self.steered |= other.steered;
        self.echoes_commands |= other.echoes_commands;
        self.follows_assignments &= other.follows_assignments;
        self.stops_on_error &= other.stops_on_error;
        self
    }
}

pub(super) fn unknown_directory() -> Rc<[Value]> {
    Rc::new([Value::unknown()])
}

fn either_directory(one: &Rc<[Value]>, other: &Rc<[Value]>) -> Rc<[Value]> {
    if Rc::ptr_eq(one, other) {
        return one.clone();
    }
    let all: Rc<[Value]> = one.iter().chain(other.iter().filter(|it| !one.contains(it))).cloned().collect();
    if all.len() > MAX_DIRECTORIES || one.contains(&Value::unknown()) { unknown_directory() } else { all }
}

impl Variable {
    fn of(elements: Rc<[Value]>) -> Variable {
        Variable { elements, exported: false, read_only: false, inherited: false }
    }

    fn or(&self, other: Option<&Variable>) -> Variable {
        let is_number = |elements: &[Value]| matches!(elements, [only] if only.as_arg().is_number());
        let elements = match other {
            Some(other) if other.elements == self.elements => self.elements.clone(),
            Some(other) if is_number(&other.elements) && is_number(&self.elements) => Rc::new([Value::some_name()]),
            _ => Rc::new([Value::unknown()]),
        };
        Variable {
            elements,
            exported: self.exported && other.is_some_and(|other| other.exported),
            read_only: self.read_only || other.is_some_and(|other| other.read_only),
            inherited: self.inherited && other.is_some_and(|other| other.inherited),
        }
    }
}

impl Flow {
    /// The state is the same however the command ends.
    pub(super) fn of(state: State, output: Stream) -> Flow {
        Flow { success: state.clone(), failure: state, output }
    }

    pub(super) fn silent(state: State) -> Flow {
        Flow::of(state, Stream::empty())
    }

    /// After a function or a sourced script, the caller's arguments are back.
    pub(super) fn with_positional_of(mut self, caller: &State) -> Flow {
        self.success.positional.clone_from(&caller.positional);
        self.failure.positional.clone_from(&caller.positional);
        self
    }

    pub(super) fn either(self) -> State {
        self.success.or(self.failure)
    }

    pub(super) fn or(self, other: Flow) -> Flow {
        let output =
            if self.output == other.output { self.output } else { self.output.perhaps().then(other.output.perhaps()) };
        Flow { success: self.success.or(other.success), failure: self.failure.or(other.failure), output }
    }
}
