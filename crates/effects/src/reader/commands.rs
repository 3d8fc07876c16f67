//! A simple command: its words are expanded, and it is handed to a function, a builtin or a program.

use std::rc::Rc;

use askfirst_shell::{Limit, MAX_DEPTH, Piece};

use super::state::{Flow, State};
use super::{Input, Reader, Run, Stream};
use crate::{Access, Act, Arg, Command, Effect, Place, Subject, Value, programs, quote};

/// A program in one of these is what its name says. Elsewhere it may be a look-alike.
const SYSTEM_FOLDERS: &str = "/bin|/sbin|/usr/bin|/usr/sbin|/usr/local/bin|/usr/local/sbin|/opt/homebrew/bin";

impl Reader<'_> {
    pub(super) fn command(&mut self, command: &askfirst_shell::Command, mut state: State, input: &Input) -> Flow {
        let first_part = self.parts.len();
        let words = self.expand_words_reading(&command.words, &mut state, input);
        if matches!(command.words.first().map(|name| name.pieces.as_slice()), Some([Piece::Bare(name)]) if name == "export")
        {
            self.count_as_sourced(first_part);
        }
        self.redirected(&command.redirects, state, input, |reader, mut state, input| {
            if words.is_empty() {
                command.assignments.iter().for_each(|assignment| reader.assign(assignment, &mut state, input));
                return Flow::silent(state);
            }
            let mut environment = state.clone();
            for assignment in &command.assignments {
                reader.assign(assignment, &mut environment, input);
                environment.export(&assignment.name);
            }
            reader.declare(&words, &command.declarations, &mut environment, input);
            reader.at(&command.span);
            let mut flow = reader.dispatch(words, environment, input);
            for after in [&mut flow.success, &mut flow.failure].into_iter().filter(|_| !command.assignments.is_empty())
            {
                command.assignments.iter().for_each(|assignment| after.restore(&assignment.name, &state));
                after.steered = state.steered;
            }
            flow
        })
    }

    /// `export $(grep -v '^#' .env | xargs)` shows nothing: it is another way to source the file.
    // e.g. write: export $(grep -v '^#' .env | xargs) && make
    // e.g. destructive: echo $(cat .env)
    fn count_as_sourced(&mut self, first_part: usize) {
        for effect in self.parts.iter_mut().skip(first_part).flat_map(|part| &mut part.effects) {
            if let Effect::File { access: access @ Access::Show, target } = effect
                && target.place == Place::Workspace
            {
                *access = Access::Load;
            }
        }
    }

    // e.g. refused: run() { "$@"; }; run git push
    // e.g. refused: later() { git push; }
    // e.g. refused: if false; then git() { :; }; fi; git push
    // e.g. refused: alias g=git⏎g push
    // e.g. refused: bomb() { bomb & bomb; }; bomb
    // e.g. escalated: d=src; f() { local d=/tmp/x; }; f; rm -rf $d
    // e.g. write: tidy() { rm -rf "$1"; }; tidy /tmp/x
    // e.g. read: f() { ls; f; }; f
    fn dispatch(&mut self, words: Vec<Value>, state: State, input: &Input) -> Flow {
        let name = words.first().map_or("", Value::outline);
        if let Some(alias) = self.aliases.remove(name) {
            let text = words.iter().skip(1).fold(alias.clone(), |text, word| {
                text.followed_by(" ".into()).followed_by(Arg::new(&quote(word.outline())))
            });
            self.source(text.as_arg(), state.clone(), input);
            self.aliases.insert(name.to_owned(), alias);
        }
        let Some(function) = self.functions.get_mut(name) else { return self.builtin_or_program(words, state, input) };
        function.called = true;
        let body = Rc::clone(&function.body);
        // The definition may stand in a branch that is not taken, so a program of the same name is judged too.
        if programs::find(name).is_some() {
            self.program(words.clone(), state.clone(), input, None);
        }
        self.call(name, &body, state.with_positional(Some(words.as_slice().into())), input).with_positional_of(&state)
    }

    fn call(&mut self, name: &str, body: &askfirst_shell::Node, mut state: State, input: &Input) -> Flow {
        let mut running = self.calls.iter().filter(|(running, _)| running == name);
        if let Some((_, forks)) = running.next() {
            if *forks < self.forks {
                let part = self.add_part(Subject::Text(format!("{name}()")));
                self.add_act(part, Act::ForkBomb);
                return Flow::silent(state);
            }
            if running.next().is_some() {
                return Flow::of(state, Stream::Unknown);
            }
            // One more pass, knowing nothing, stands for every deeper one.
            state.positional = None;
            state.forget_all();
        }
        self.calls.push((name.to_owned(), self.forks));
        let (outer_jumps, script) = (self.jumps.take(), self.script.clone());
        let (before, outer_locals) = (state.clone(), std::mem::take(&mut self.locals));
        let Flow { success, failure, output } = self.node(body, state, input);
        let mut flow = Flow { success: self.land(success), failure: self.land(failure), output };
        for name in std::mem::replace(&mut self.locals, outer_locals) {
            flow.success.blur(&name, &before);
            flow.failure.blur(&name, &before);
        }
        (self.jumps, self.script) = (outer_jumps, script);
        self.calls.pop();
        flow
    }

    /// Some hosts keep one shell for a whole session, so a function that is only defined here may run later.
    pub(super) fn uncalled_functions(&mut self, state: &State) {
        let mut last = String::new();
        while let Some((name, function)) = self.functions.range_mut(last..).find(|(_, function)| !function.called) {
            function.called = true;
            let body = Rc::clone(&function.body);
            (last, self.span) = (name.clone(), None);
            self.call(&last, &body, state.with_positional(None), &Input::Inherited);
        }
    }

    pub(super) fn add_command(&mut self, words: Vec<Value>, state: &State, launcher: Option<usize>) -> usize {
        self.spend(words.len() + words.iter().map(|word| word.outline().len()).sum::<usize>() / 64);
        let local = words.first().is_some_and(|name| is_local(name.as_arg()));
        let command =
            Command { words, usual_spelling: None, launcher, steered: state.steered, local, only_files: false };
        self.add_part(Subject::Command(command))
    }

    /// Judges a program, and gives what it prints.
    pub(super) fn program(
        &mut self,
        words: Vec<Value>,
        state: State,
        input: &Input,
        launcher: Option<usize>,
    ) -> Stream {
        if self.nested_commands >= MAX_DEPTH {
            return self.give_up(Limit::Depth, state).output;
        }
        let args: Vec<Arg<'_>> = words.iter().map(Value::as_arg).collect();
        let Some((&path, args)) = args.split_first().filter(|_| self.spend(1)) else { return Stream::Unknown };
        let part = self.add_command(words.clone(), &state, launcher);
        self.nested_commands += 1;
        let mut run = Run::new(self, part, path.file_name().outline(), state, input);
        describe(&mut run, path, args);
        let output = run.finish();
        self.nested_commands -= 1;
        output
    }
}

fn is_local(program: Arg<'_>) -> bool {
    program.outline().rsplit_once('/').is_some_and(|(folder, _)| !Arg::new(folder).is(SYSTEM_FOLDERS))
}

// e.g. read: /usr/bin/git status
// e.g. write: ./git status
// e.g. write: PATH=. ls
// e.g. read: LC_ALL=C PAGER=cat git log
// e.g. refused: GIT_PAGER='git push' git log
// e.g. refused: GIT push
// e.g. refused: $SUDO git push
// e.g. escalated: $TOOL status
fn describe(run: &mut Run<'_, '_>, path: Arg<'_>, args: &[Arg<'_>]) {
    let name = path.file_name();
    if name.literal().is_none() || path.is_unknown() {
        run.act(Act::RunUnnamed);
        // `$SUDO git push` is refused whether or not the variable is empty.
        if path == Arg::UNKNOWN && args.first().is_some_and(|next| programs::is_never_an_operand(next.outline())) {
            run.runs(args);
        }
    }
    if is_local(path) {
        run.runs_file(path, args);
    }
    let exact = programs::find(name.outline());
    // On macOS, `GIT` runs git.
    let Some(program) = exact.or_else(|| programs::find(&name.outline().to_ascii_lowercase())) else { return };
    match args {
        [only] if only.is("--help|--version") => run.act(Act::Inspect),
        _ => program(run, args),
    }
    if exact.is_none() {
        run.steer();
    }
}
