//! Follows shell text as bash would run it, and records each part with its effects.

mod braces;
mod builtins;
mod commands;
mod control;
mod directories;
mod disclosure;
mod emptiness;
mod expand;
mod functions;
mod globs;
mod redirects;
mod reevaluated;
mod run;
mod scripts;
mod settings;
mod state;
mod steering;
mod stream;
mod traces;
mod traps;
mod variables;

use std::collections::HashMap;
use std::ops::Range;

use askfirst_shell::{Limit, MAX_DEPTH};

pub use self::disclosure::Sieve;
pub use self::run::Run;
pub use self::state::Site;
use self::state::{Flow, State};
pub use self::stream::{Input, Stream};
use crate::filesystem::{Filesystem, Planned};
use crate::value::has_hole;
use crate::{Access, Act, Arg, BadCall, Effect, Guess, InScript, Part, Subject, Target, Value, World, places};

/// Commands, words and kilobytes of expansion that one call may cost, with loops and functions followed.
pub(crate) const MAX_STEPS: usize = 2_000_000;
/// The same for all the scripts that it runs. Past it they count as unread.
const MAX_SCRIPT_STEPS: usize = 400_000;
/// Nested text multiplies the parser's own limit, so the stack needs a bound across all of it.
const MAX_FRAMES: usize = 5 * MAX_DEPTH;

pub(crate) struct Reader<'w> {
    files: Filesystem<'w>,
    parts: Vec<Part>,
    budget: Budget,
    position: Position,
    session: ShellSession,
    unwinding: Unwinding,
    traces: traces::Traces,
    disclosures: disclosure::Disclosures,
}

/// The work done so far, and the limit that it has passed.
#[derive(Default)]
struct Budget {
    failure: Option<BadCall>,
    steps: usize,
    script_steps: usize,
    frames: usize,
    nested_commands: usize,
}

/// Where the command being read stands, and under which assumptions it is read.
#[derive(Default)]
struct Position {
    /// How many texts deep the reader is. Spans refer to the first.
    texts: usize,
    span: Option<Range<usize>>,
    /// The text being read was put together from words with holes, which must stay the holes that they are.
    text_has_holes: bool,
    script: Option<InScript>,
    /// How many conditions stand around it.
    branches: usize,
    defaults: Defaults,
    is_in_each_directory: bool,
    guess: Option<Guess>,
}

/// What has been defined or switched on in the shell, on any branch.
#[derive(Default)]
struct ShellSession {
    functions: functions::Functions,
    aliases: HashMap<String, Value>,
    traps: Vec<traps::Trap>,
    /// `shopt -s dotglob`.
    globs_hidden_names: bool,
}

/// The loops and functions that are running, and what has to be undone when they are left.
#[derive(Default)]
struct Unwinding {
    exits: Exits,
    /// The states at the `break`, `continue` and `return` commands that have not landed yet.
    jumps: Option<State>,
    calls: Vec<functions::RunningCall>,
    forks: usize,
    /// How many commands have been put in the background.
    jobs: usize,
    /// The variables that the running function has declared its own.
    locals: Vec<String>,
}

/// What there is to jump out of. With nothing, `break` and `return` only fail.
#[derive(Default, Clone, Copy)]
struct Exits {
    of_loop: bool,
    of_function: bool,
}

/// For `${x:-default}` where `x` is not known: a command is judged with the hole, and then with the default.
#[derive(Clone, Copy, PartialEq, Default)]
enum Defaults {
    #[default]
    NoneMet,
    Met,
    Taken,
}

impl<'w> Reader<'w> {
    pub(crate) fn new(world: World<'w>) -> Self {
        let (parts, budget, position, session, unwinding, traces, disclosures) = Default::default();
        Reader { files: Filesystem::new(world), parts, budget, position, session, unwinding, traces, disclosures }
    }

    /// Reads the shell text of a call.
    pub(crate) fn command_line(&mut self, text: &str) {
        let state = State::initial(self.files.world());
        let state = self
            .with_own_traps(|reader| reader.source(Value::literal(text).as_arg(), state, &Input::Inherited))
            .either();
        self.uncalled_functions(&state);
    }

    /// Starts the part for a tool as a whole, and lets `describe` say what it does.
    pub(crate) fn tool(&mut self, name: &str, describe: impl FnOnce(&mut Run<'_, 'w>)) {
        self.lone_part(Subject::Tool(name.to_owned()), name, describe);
    }

    /// The same for one of a tool's arguments.
    pub(crate) fn argument(&mut self, text: &str, describe: impl FnOnce(&mut Run<'_, 'w>)) {
        self.lone_part(Subject::Text(text.to_owned()), "", describe);
    }

    /// Text that runs no command, such as a comment, is still a call.
    pub(crate) fn tool_if_nothing_else(&mut self, name: &str) {
        if self.parts.is_empty() {
            self.tool(name, |run| run.act(Act::Inspect));
        }
    }

    /// Marks the parts that `read` finds as guesses.
    pub(crate) fn guessing(&mut self, read: impl FnOnce(&mut Self)) {
        let first = self.parts.len();
        read(self);
        self.parts.iter_mut().skip(first).for_each(|part| (part.guess, part.span) = (Some(Guess::ToolArgument), None));
    }

    fn lone_part(&mut self, subject: Subject, name: &str, describe: impl FnOnce(&mut Run<'_, 'w>)) {
        let part = self.add_part(subject);
        let state = State::initial(self.files.world());
        describe(&mut Run::new(self, part, name, state, &Input::Inherited));
    }

    pub(crate) fn finish(mut self, multiline: bool) -> Result<crate::Analysis, BadCall> {
        self.disclose();
        self.budget.failure.map_or_else(|| Ok(crate::surroundings::complete(self.parts, multiline, &self.files)), Err)
    }

    /// Parses `text` and follows it in the shell whose state is given.
    fn source(&mut self, text: Arg<'_>, state: State, input: &Input) -> Flow {
        if self.position.texts >= MAX_DEPTH {
            return self.give_up(Limit::Depth, state);
        }
        let parsed = match self.spend(text.outline().len() / 16).then(|| askfirst_shell::parse(text.outline())) {
            Some(Ok(parsed)) => parsed,
            Some(Err(limit)) => return self.give_up(limit, state),
            None => return Flow::silent(state),
        };
        self.position.texts += 1;
        let outer_has_holes =
            std::mem::replace(&mut self.position.text_has_holes, self.position.texts > 1 && has_hole(text.outline()));
        let flow = self.node(&parsed.body, state, input);
        if let Some(gap) = parsed.gap {
            let shown = text.outline().get(gap.span.clone()).filter(|it| !it.is_empty()).unwrap_or(text.outline());
            self.at(&gap.span);
            let part = self.add_part(Subject::Text(Arg::new(shown).to_string()));
            self.add_effect(part, Effect::Unparsed(gap.cause));
        }
        (self.position.texts, self.position.text_has_holes) = (self.position.texts - 1, outer_has_holes);
        flow
    }

    /// Past a limit the call is refused, except that a script is merely left unread.
    fn give_up(&mut self, limit: Limit, state: State) -> Flow {
        match self.position.script {
            Some(_) => self.budget.script_steps = usize::MAX,
            None => self.budget.failure = Some(BadCall::Shell(limit)),
        }
        Flow::silent(state)
    }

    /// Counts work, and says whether to go on.
    fn spend(&mut self, steps: usize) -> bool {
        if self.position.script.is_some() {
            self.budget.script_steps = self.budget.script_steps.saturating_add(steps);
            return self.budget.script_steps <= MAX_SCRIPT_STEPS && self.budget.failure.is_none();
        }
        self.budget.steps = self.budget.steps.saturating_add(steps);
        if self.budget.steps > MAX_STEPS {
            self.budget.failure.get_or_insert(BadCall::TooMuchWork);
        }
        self.budget.failure.is_none()
    }

    fn at(&mut self, span: &Range<usize>) {
        if self.position.texts == 1 && self.unwinding.calls.is_empty() {
            self.position.span = Some(span.clone());
        }
    }

    fn add_part(&mut self, subject: Subject) -> usize {
        self.spend(10);
        self.parts.push(Part {
            subject,
            effects: Vec::new(),
            span: self.position.span.clone(),
            script: self.position.script.clone(),
            guess: self.position.guess,
        });
        self.parts.len() - 1
    }

    fn add_effect(&mut self, part: usize, effect: Effect) {
        if let Some(part) = self.parts.get_mut(part).filter(|part| part.effects.last() != Some(&effect)) {
            part.effects.push(effect);
        }
    }

    fn add_act(&mut self, part: usize, act: Act) {
        self.add_effect(part, Effect::Act(act));
    }

    fn targets(&mut self, path: Arg<'_>, access: Access, state: &State) -> Vec<Target> {
        if !self.spend(2 * state.directories.len() + path.outline().len() / 64) {
            return Vec::new();
        }
        let target = |path: &Value| match state.site {
            Site::Here => self.files.target(path.as_arg(), access),
            Site::Container | Site::Remote => self.files.foreign_target(path.as_arg(), access),
        };
        state.absolute(path).iter().map(target).collect()
    }

    fn add_file(&mut self, part: usize, access: Access, path: Arg<'_>, state: &State) {
        if path.outline().is_empty() {
            return;
        }
        self.check_emptied(part, access, path, state);
        for target in self.targets(path, access, state) {
            if matches!(access, Access::Remove | Access::RemoveTree | Access::MoveAway) {
                self.files.plan(target.path.to_string_lossy().into_owned(), Planned::Gone);
            }
            self.add_effect(part, Effect::File { access, target });
        }
    }

    /// `path` resolved from each directory that the shell may be in, where it can be.
    fn resolved(&self, path: Arg<'_>, follow_last: bool, state: &State) -> Vec<String> {
        let paths = state.absolute(path).into_iter().filter(|_| state.site == Site::Here);
        paths.filter_map(|path| self.files.resolve(path.as_arg(), follow_last)).collect()
    }

    /// All that `stream` holds, as one text.
    fn text_of(&mut self, stream: &Stream) -> Value {
        let text = match stream {
            Stream::Text(text) => Some(text.clone()),
            Stream::File(path) => self.files.resolve(path.as_arg(), true).and_then(|path| self.files.text(&path)),
            Stream::Paths(paths) => Some(
                paths
                    .iter()
                    .fold(Value::default(), |text, path| text.followed_by(path.as_arg()).followed_by("\n".into())),
            ),
            Stream::Unknown => None,
        };
        let text = text.filter(|text| text.outline().len() <= stream::MAX_TEXT).unwrap_or_else(Value::unknown);
        if self.spend(text.outline().len() / 64) { text } else { Value::unknown() }
    }

    /// Notes that the file at `path` will hold `contents`, in case a later part runs it.
    fn save(&mut self, path: Arg<'_>, contents: &Stream, appends: bool, state: &State) {
        if places::is_stream(path.outline()) || state.site != Site::Here {
            return;
        }
        let files = self.resolved(path, true, state);
        self.traces.saved_blindly |=
            self.position.script.is_none() && (files.is_empty() || files.len() < state.absolute(path).len());
        for file in files {
            // e.g. escalated: make >> src; find src -delete
            if self.files.is_folder(&file) {
                continue;
            }
            let added = self.text_of(contents);
            // What a file held is looked up only if something known is added, so that `>> big.log` reads nothing.
            // A write under a condition may not happen, so what was there is judged too.
            let keeps = appends || self.position.branches > 0;
            let before = (keeps && added != Value::unknown()).then(|| self.files.text(&file)).flatten();
            let before = before.filter(|before| self.spend(before.outline().len() / 64)).unwrap_or_default();
            let before = if appends || before.outline().is_empty() { before } else { before.followed_by("\n".into()) };
            self.files.plan(file, Planned::File(before.followed_by(added.as_arg())));
        }
    }
}
