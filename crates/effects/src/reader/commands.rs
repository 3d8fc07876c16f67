//! A simple command: its words are expanded, and it is handed to a function, a builtin or a program.

use askfirst_shell::{Limit, MAX_DEPTH, Modifier, Piece, Word};

use super::builtins::without_lookup_prefix;
use super::globs::has_wildcard;
use super::state::{Flow, State};
use super::{Defaults, Input, Reader, Run, Stream};
use crate::value::secret_tags;
use crate::{Act, Arg, Command, Subject, Value, quote};

impl Reader<'_> {
    // e.g. refused: ${NPM:-npm} publish
    // e.g. destructive: grep KEY "${ENV_FILE:-.env}"
    pub(super) fn command(&mut self, command: &askfirst_shell::Command, state: State, input: &Input) -> Flow {
        if state.directories.len() > 1 && !self.position.is_in_each_directory && command.words.iter().any(has_wildcard)
        {
            return self.in_each_directory(command, state, input);
        }
        if self.position.defaults == Defaults::Taken {
            return self.expand_and_run(command, state, input);
        }
        let outer = std::mem::replace(&mut self.position.defaults, Defaults::NoneMet);
        let flow = self.expand_and_run(command, state.clone(), input);
        if self.position.defaults == Defaults::Met {
            self.position.defaults = Defaults::Taken;
            let script = self.position.script.clone();
            self.conditionally(|reader| reader.expand_and_run(command, state, input));
            self.position.script = script;
        }
        self.position.defaults = outer;
        flow
    }

    /// A glob gives other words in each directory that the shell may be in. Nested, this would take exponential time.
    // e.g. refused: mkdir /tmp/clone/push; cd /tmp/gone || cd /tmp/clone; git pus?
    fn in_each_directory(&mut self, command: &askfirst_shell::Command, state: State, input: &Input) -> Flow {
        (self.position.is_in_each_directory, self.position.branches) = (true, self.position.branches + 1);
        let flows = state.directories.iter().map(|directory| self.command(command, state.only_in(directory), input));
        let flow = flows.reduce(Flow::or);
        (self.position.is_in_each_directory, self.position.branches) = (false, self.position.branches - 1);
        flow.unwrap_or_else(|| Flow::silent(state))
    }

    // e.g. write: A=1 export PATH=.; ls
    fn expand_and_run(&mut self, command: &askfirst_shell::Command, mut state: State, input: &Input) -> Flow {
        let first_part = self.parts.len();
        let usual_program = command.words.first().and_then(|name| usual_program(name, &state));
        let mut words = self.expand_words_reading(&command.words, &mut state, input);
        if let Some((name, usual)) = words.first_mut().filter(|name| **name == Value::unknown()).zip(usual_program) {
            *name = Arg::UNKNOWN.join(Arg::new(usual));
        }
        if words.first().is_some_and(|name| name.as_arg().is("[|test")) {
            self.traces.emptiness.note_tested(&command.words);
        }
        let may_be_empty = self.traces.emptiness.holds_open_piece(&command.words, &state);
        let may_all_be_unset = self.traces.emptiness.holds_only_unset(&command.words, &state);
        let name = command.words.first().map(|name| name.pieces.as_slice());
        if matches!(name, Some([Piece::Bare(name)]) if name == "export") {
            // `export $(grep -v '^#' .env | xargs)` shows nothing: it is another way to source the file.
            // e.g. write: export $(grep -v '^#' .env | xargs) && make
            // e.g. destructive: echo $(cat .env)
            self.count_as_loaded(first_part);
            self.note_sourced(first_part, &state);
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
            let is_steered_for_now = environment.steered;
            reader.declare(without_lookup_prefix(&words), &command.declarations, &mut environment, input);
            reader.at(&command.span);
            reader.traces.emptiness.is_possible = may_be_empty;
            reader.traces.emptiness.may_all_be_unset = may_all_be_unset;
            let mut flow = reader.dispatch(words, environment, input);
            for after in [&mut flow.success, &mut flow.failure].into_iter().filter(|_| !command.assignments.is_empty())
            {
                command.assignments.iter().for_each(|assignment| after.restore(&assignment.name, &state));
                after.steered =
                    state.steered || after.steered && (!is_steered_for_now || !command.declarations.is_empty());
            }
            flow
        })
    }

    // e.g. refused: alias g=git⏎g push
    // e.g. refused: =git push
    fn dispatch(&mut self, mut words: Vec<Value>, state: State, input: &Input) -> Flow {
        // In zsh, `=NAME` is the path of that program.
        if let Some(first) = words.first_mut()
            && let Some(program) = first.as_arg().strip_prefix("=").filter(|name| !name.is(""))
        {
            *first = program.to_value();
            return Flow::of(state.clone(), self.program(words, state, input, None));
        }
        let name = words.first().map_or("", Value::outline);
        if let Some(alias) = self.session.aliases.remove(name) {
            let text = words.iter().skip(1).fold(alias.clone(), |text, word| {
                text.followed_by(" ".into()).followed_by(Arg::new(&quote(word.outline())))
            });
            self.source(text.as_arg(), state.clone(), input);
            self.session.aliases.insert(name.to_owned(), alias);
        }
        self.function_or_program(words, state, input)
    }

    // e.g. destructive: set -x; curl -H "Authorization: Bearer $GH_TOKEN" https://api.github.com/user
    pub(super) fn add_command(&mut self, words: Vec<Value>, state: &State, launcher: Option<usize>) -> usize {
        self.spend(words.len() + words.iter().map(|word| word.outline().len()).sum::<usize>() / 64);
        let local = words.first().is_some_and(|name| name.as_arg().may_be_look_alike());
        let echoes_secret = state.echoes_commands && words.iter().any(|it| secret_tags(it.outline()).next().is_some());
        let command =
            Command { words, usual_spelling: None, launcher, steered: state.steered, local, only_files: false };
        let part = self.add_part(Subject::Command(command));
        if echoes_secret {
            self.add_act(part, Act::RevealSecret);
        }
        part
    }

    /// Judges a program, and gives what it prints.
    pub(super) fn program(
        &mut self,
        words: Vec<Value>,
        state: State,
        input: &Input,
        launcher: Option<usize>,
    ) -> Stream {
        if self.budget.nested_commands >= MAX_DEPTH {
            return self.give_up(Limit::Depth, state).output;
        }
        let args: Vec<Arg<'_>> = words.iter().map(Value::as_arg).collect();
        let Some((&path, args)) = args.split_first().filter(|_| self.spend(1)) else { return Stream::Unknown };
        let part = self.add_command(words.clone(), &state, launcher);
        self.budget.nested_commands += 1;
        self.disclosures.begin_program();
        let programs = self.files.world().programs;
        let mut run = Run::new(self, part, path.file_name().outline(), state, input);
        programs.describe(&mut run, path, args);
        let output = run.finish();
        self.budget.nested_commands -= 1;
        output
    }
}

/// The default in a name such as `${CC:-cc}`. A variable that is named after it is taken to hold a program like it.
// e.g. write: ${PYTHON:-python3} -m pytest; "${CC:-cc}" a.c
// e.g. escalated: ${SHOP:-shopctl} run
// e.g. escalated: read -r CC; ${CC:-cc} a.c
// e.g. escalated: source .env; ${CMD:-ls} -rf src
// e.g. refused: ${RUN:-echo} git push
// e.g. refused: ${RUNNER:-python3} git push
fn usual_program<'w>(name: &'w Word, state: &State) -> Option<&'w str> {
    let [Piece::Variable { name, modifier: Some(Modifier::Default { word, .. }), .. }] = name.pieces.as_slice() else {
        return None;
    };
    let [Piece::Bare(usual) | Piece::Quoted(usual)] = word.pieces.as_slice() else { return None };
    let is_inherited = name.starts_with(char::is_uppercase) && state.get(name).is_none();
    (is_inherited && usual.contains(&name.to_ascii_lowercase())).then_some(usual)
}
