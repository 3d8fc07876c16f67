//! What the description of a program can see and say.

use super::state::{Site, State};
use super::{Input, Reader, Stream};
use crate::filesystem::{Filesystem, Planned};
use crate::{
    Access, Act, Arg, Command, Effect, Extra, GitLoss, Guess, Intent, NetworkHost, PathUse, Place, ScriptText, Subject,
    Target, Value, quote,
};

/// One run of a program. A program that says nothing about itself counts as unknown.
pub struct Run<'r, 'w> {
    pub(super) reader: &'r mut Reader<'w>,
    pub(super) part: usize,
    name: &'r str,
    pub(super) state: State,
    pub(super) input: &'r Input,
    /// Set by `gives_input`, for the commands that this one starts.
    inner_input: Option<Input>,
    pub(super) output: Stream,
    described: bool,
    reaches_service: bool,
}

impl<'r, 'w> Run<'r, 'w> {
    pub(super) fn new(reader: &'r mut Reader<'w>, part: usize, name: &'r str, state: State, input: &'r Input) -> Self {
        Run {
            reader,
            part,
            name,
            state,
            input,
            inner_input: None,
            output: Stream::Unknown,
            described: false,
            reaches_service: false,
        }
    }

    /// If nothing has been said of it so far, it is unknown, whatever is said later.
    pub fn close_description(&mut self) {
        if !self.described {
            self.act(Act::RunUnknown);
        }
    }

    pub(super) fn finish(mut self) -> Stream {
        self.close_description();
        self.note_printed_secret();
        if self.command().is_some_and(|command| command.steered) {
            self.act(Act::RunUnknown);
        }
        if self.part + 1 == self.reader.parts.len() {
            self.reader.note_downloads(self.part, self.part);
        }
        self.output
    }

    pub(super) fn command(&mut self) -> Option<&mut Command> {
        match &mut self.reader.parts.get_mut(self.part)?.subject {
            Subject::Command(command) => Some(command),
            _ => None,
        }
    }
}

/// What the program is given.
impl<'r> Run<'r, '_> {
    /// Its name, without a folder.
    pub fn name(&self) -> &'r str {
        self.name
    }

    /// Whether it stands in a script or a recipe that the call runs.
    pub fn is_in_script(&self) -> bool {
        self.reader.position.script.is_some()
    }

    /// Whether it has been said to do `act`, on this machine.
    pub fn does_here(&self, act: Act) -> bool {
        let effects = self.reader.parts.get(self.part).map(|part| &part.effects);
        self.state.site == Site::Here && effects.is_some_and(|effects| effects.contains(&Effect::Act(act)))
    }

    pub fn input(&self) -> &'r Input {
        self.input
    }

    /// All of its standard input, with a hole for whatever is not known.
    pub fn input_text(&mut self) -> Value {
        self.reader.text_of(self.input.stream())
    }

    /// A variable of its environment, if the call set it, or `HOME`, `PWD` or `TMPDIR`.
    pub fn variable(&self, name: &str) -> Option<Value> {
        self.state.get(name).filter(|_| !self.state.is_inherited(name))?.first().cloned()
    }

    /// The same for a program that also loads the nearest `.env`. The value may be a secret, so no effect may hold it.
    pub fn setting(&mut self, name: &str) -> Option<Value> {
        self.variable(name).or_else(|| self.reader.outer_setting(name, self.find_upward(".env"), &self.state))
    }

    /// `path` as a program reads it that expands `~` itself.
    pub fn with_home(&self, path: Arg<'_>) -> Value {
        path.with_home(self.variable("HOME").unwrap_or_else(Value::unknown).as_arg())
    }

    /// The same for a folder or file to work in, if it is sure to reach the program and to mean what it says.
    // e.g. destructive: CARGO_HOME= cargo install just
    // e.g. destructive: npm_config_prefix='~/.local' npm i -g typescript
    // e.g. destructive: export CARGO_HOME=/tmp/c; env -u CARGO_HOME cargo install just
    // e.g. destructive: export GOBIN=/tmp/c; env -i go install .
    // e.g. destructive: export GOBIN=/tmp/c; export -n GOBIN; go install .
    pub fn exported(&self, name: &str) -> Option<Value> {
        self.variable(name)
            .filter(|path| self.state.is_exported(name) && !path.as_arg().is("") && !path.as_arg().starts_with("~"))
    }

    /// Whether an earlier part of the call fetched the file at `path`.
    pub fn is_download(&self, path: Arg<'_>) -> bool {
        self.reader.is_download(path, &self.state)
    }

    pub fn exists<'a>(&self, path: impl Into<Arg<'a>>) -> bool {
        self.reader.resolved(path.into(), false, &self.state).iter().any(|path| self.reader.files.entry(path).is_some())
    }

    pub fn is_folder<'a>(&self, path: impl Into<Arg<'a>>) -> bool {
        self.reader.resolved(path.into(), true, &self.state).iter().any(|path| self.reader.files.is_folder(path))
    }

    /// Whether the folder holds anything but a repository.
    pub fn holds_files(&self, folder: Arg<'_>) -> bool {
        let folders = self.reader.resolved(folder, true, &self.state);
        folders.iter().flat_map(|folder| self.reader.files.list(folder, 2)).any(|name| name != ".git")
    }

    /// Whether `path` is output that git ignores and a build makes again.
    pub fn is_rebuildable(&self, path: Arg<'_>) -> bool {
        let (paths, disk) = (self.reader.resolved(path, true, &self.state), self.reader.files.world().disk);
        paths.iter().all(|path| disk.is_rebuildable(path.as_ref()))
    }

    pub fn is_home<'a>(&self, path: impl Into<Arg<'a>>) -> bool {
        self.reader.resolved(path.into(), true, &self.state).iter().any(|path| path == self.reader.files.world().home)
    }

    /// Whether `path` lies in the workspace or in scratch.
    pub fn is_ordinary<'a>(&mut self, path: impl Into<Arg<'a>>) -> bool {
        self.reader.targets(path.into(), Access::Add, &self.state).iter().all(|target| target.place <= Place::Workspace)
    }

    /// Whether `path` is, or is known to be full of, keys or credentials.
    pub fn is_secret<'a>(&mut self, path: impl Into<Arg<'a>>) -> bool {
        self.reader.targets(path.into(), Access::ShowTree, &self.state).iter().any(|target| target.secret)
    }

    /// The text of a file, as earlier parts of the call leave it.
    pub fn read<'a>(&mut self, path: impl Into<Arg<'a>>) -> Option<Value> {
        self.read_with(path.into(), |files, file| files.text(file))
    }

    /// The same for a file that says what a command runs, which a rule against reading it must not hide.
    pub fn read_settings<'a>(&mut self, path: impl Into<Arg<'a>>) -> Option<Value> {
        self.read_with(path.into(), |files, file| files.text_of_settings(file))
    }

    fn read_with(&mut self, path: Arg<'_>, read: impl Fn(&Filesystem<'_>, &str) -> Option<Value>) -> Option<Value> {
        let text =
            self.reader.resolved(path, true, &self.state).iter().find_map(|file| read(&self.reader.files, file))?;
        self.reader.spend(text.outline().len() / 64).then_some(text)
    }

    /// The absolute path of the nearest `name` in the working directory or above it.
    pub fn find_upward(&self, name: &str) -> Option<Value> {
        self.reader.resolved(".".into(), true, &self.state).iter().find_map(|directory| {
            let candidates = std::path::Path::new(directory).ancestors().map(|folder| folder.join(name));
            let mut candidates = candidates.filter_map(|path| path.into_os_string().into_string().ok());
            candidates.find(|path| self.reader.files.entry(path).is_some()).map(Value::from_outline)
        })
    }

    /// The contents of `path`, for `prints` and `saves`.
    pub fn contents<'a>(&self, path: impl Into<Arg<'a>>) -> Stream {
        match self.state.absolute(path.into()).as_slice() {
            [file] if self.state.site == Site::Here => Stream::File(file.clone()),
            _ => Stream::Unknown,
        }
    }
}

/// What the program does.
impl Run<'_, '_> {
    pub fn effect(&mut self, effect: Effect) {
        self.described = true;
        self.reader.add_effect(self.part, effect);
    }

    pub fn act(&mut self, act: Act) {
        let stays_inside = matches!(act, Act::InstallGlobally | Act::ControlService | Act::ChangeSystem);
        self.effect(Effect::Act(match act {
            _ if stays_inside && self.state.site == Site::Container => Act::ChangeLocalState,
            act if self.reaches_service => act.at_service(),
            act => act,
        }));
    }

    pub fn file<'a>(&mut self, access: Access, path: impl Into<Arg<'a>>) {
        self.described = true;
        self.reader.add_file(self.part, access, path.into(), &self.state);
    }

    pub fn files<'a>(&mut self, access: Access, paths: impl IntoIterator<Item = impl Into<Arg<'a>>>) {
        paths.into_iter().for_each(|path| self.file(access, path));
    }

    /// Copies what the folder `source` holds into `destination`, over any files of the same names.
    pub fn copies_tree(&mut self, source: Arg<'_>, destination: Arg<'_>) {
        self.file(Access::Fill, destination);
        let [sources, destinations] = [source, destination].map(|path| self.reader.resolved(path, true, &self.state));
        for (from, to) in sources.iter().zip(&destinations) {
            match self.reader.files.collisions(from, to) {
                Some(paths) => {
                    paths.iter().for_each(|path| self.file(Access::Overwrite, &Value::literal(&format!("{to}{path}"))))
                }
                None => self.file(Access::Overwrite, &Arg::new(to).some_below("*".into())),
            }
        }
    }

    pub fn request<'a>(&mut self, intent: Intent, address: impl Into<Arg<'a>>) {
        let address = address.into();
        let host = NetworkHost::of(address);
        if intent == Intent::Fetch && self.misdirects_secret(address, &host) {
            self.effect(Effect::Request { host: host.clone(), intent: Intent::SendSecret });
        }
        self.effect(Effect::Request { host, intent });
    }

    /// Asks the sandbox to open `path`. The code that gets it is unread, so it is placed as if all of it were used.
    pub fn widens(&mut self, used: PathUse, path: Arg<'_>) {
        let secret = self.reader.targets(path, Access::ShowTree, &self.state).iter().any(|target| target.secret);
        for target in self.reader.targets(path, Access::Fill, &self.state) {
            self.effect(Effect::Widen(Extra::Path(used, Target { secret, ..target })));
        }
    }

    /// Throws work away in the git repository of the working directory.
    pub fn discards(&mut self, loss: GitLoss) {
        loss.pathspecs().into_iter().flatten().for_each(|path| self.guard_settings(Arg::new(path)));
        for mut directory in self.reader.targets(".".into(), Access::List, &self.state) {
            // A folder in scratch may still belong to the work tree above it.
            let above = self.find_upward(".git").map(|git| self.reader.files.target(git.as_arg(), Access::List).place);
            if directory.place == Place::Scratch && self.is_folder(".") {
                directory.place = above.unwrap_or(Place::Scratch);
            }
            self.effect(Effect::Discard { directory, loss: loss.clone() });
        }
    }

    /// Says what it pushes from the git repository of the working directory, if that is known and on this machine.
    pub fn sends(&mut self, remote: Option<String>, sources: Option<Vec<String>>) {
        if let [here] = self.reader.targets(".".into(), Access::List, &self.state).as_slice()
            && let Some(directory) = here.exact().filter(|_| self.variable("GIT_DIR").is_none())
        {
            self.effect(Effect::Sends(crate::PushedRefs { directory: directory.to_owned(), remote, sources }));
        }
    }

    /// Puts something else at `path`, in a way that no file effect shows.
    // e.g. every-time: ln -s /tmp/evil .codex
    // e.g. every-time: git clean -f .claude
    fn guard_settings(&mut self, path: Arg<'_>) {
        if self.reader.targets(path, Access::Overwrite, &self.state).iter().any(|target| target.place == Place::Gate) {
            self.act(Act::ChangeGate);
        }
    }

    pub fn prints(&mut self, output: Stream) {
        self.output = output;
    }

    /// Notes what a file will hold, in case a later part runs it. The write itself is for `file` to report.
    pub fn saves<'a>(&mut self, path: impl Into<Arg<'a>>, contents: &Stream, appends: bool) {
        self.reader.save(path.into(), contents, appends, &self.state);
    }

    /// Notes that a folder will exist, so that a later `cd` to it cannot fail.
    pub fn makes_folder<'a>(&mut self, path: impl Into<Arg<'a>>) {
        let path = path.into();
        // Under a condition it may not be made, and is then taken not to be, unless its name is new as well.
        if self.reader.position.branches > 0 && path.literal().is_some_and(|path| !path.ends_with(".git")) {
            return;
        }
        for folder in self.reader.resolved(path, true, &self.state) {
            self.reader.files.plan(folder, Planned::Folder);
        }
    }

    /// Notes that `path` will be a work tree of the repository in the working directory.
    pub fn makes_work_tree(&mut self, path: Arg<'_>) {
        let repository = self.find_upward(".git").map(|git| self.reader.files.target(git.as_arg(), Access::List).place);
        if let [target] = self.reader.targets(path, Access::Fill, &self.state).as_slice()
            && repository == Some(Place::Workspace)
        {
            self.reader.files.add_work_tree(target);
        }
    }

    /// Notes a symlink, so that later paths are resolved through it.
    pub fn makes_link<'a>(&mut self, path: impl Into<Arg<'a>>, destination: Arg<'_>) {
        let path = path.into();
        self.guard_settings(path);
        for link in self.reader.resolved(path, false, &self.state) {
            self.reader.files.plan(link, Planned::Link(destination.to_value()));
        }
    }

    /// It does nothing but what its file effects say, so path rules can allow it.
    pub fn only_touches_files(&mut self) {
        self.command().into_iter().for_each(|command| command.only_files = true);
    }

    /// Its arguments as the manual spells them, without global options and aliases, for rules to match.
    pub fn is_usually_spelled(&mut self, args: &[Arg<'_>]) {
        let words = std::iter::once(Arg::new(self.name)).chain(args.iter().copied()).map(Arg::to_value).collect();
        if let Some(command) = self.command().filter(|command| command.words != words) {
            command.usual_spelling = Some(words);
        }
    }

    /// Runs `describe`, and then takes back any change to the usual spelling.
    pub fn keeping_spelling(&mut self, describe: impl FnOnce(&mut Self)) {
        let spelling = self.command().and_then(|command| command.usual_spelling.clone());
        describe(self);
        if let Some(command) = self.command() {
            command.usual_spelling = spelling;
        }
    }

    /// An option may make it run other code, so it is no read and no allow rule covers it.
    pub fn steer(&mut self) {
        self.command().into_iter().for_each(|command| command.steered = true);
    }
}

/// How it sets things up for its own paths, and for the commands that it starts.
impl Run<'_, '_> {
    pub fn enter<'a>(&mut self, directory: impl Into<Arg<'a>>) {
        self.state.enter(directory.into());
    }

    pub fn sets_variable(&mut self, name: Arg<'_>, value: Arg<'_>) {
        let Some(name) = name.literal() else { return self.state.forget_all() };
        self.reader.set_variable(name, vec![value.to_value()], &mut self.state);
        self.state.export(name);
    }

    /// Puts the variables of a dotenv file in the environment of the commands that it starts.
    pub fn loads_dotenv(&mut self, file: Arg<'_>) {
        self.reader.traces.dotenv_file = self.state.absolute(file).pop();
    }

    /// Keeps the variables that `names` could be from the commands that it starts.
    pub fn withholds_variables(&mut self, names: Arg<'_>) {
        self.state.unexport(names);
    }

    /// Whether what it goes on to delete, drop or reveal lies at a service.
    pub fn reaches_service(&mut self, does: bool) {
        self.reaches_service = does;
    }

    pub fn is_reaching_service(&self) -> bool {
        self.reaches_service
    }

    pub fn moves_to(&mut self, site: Site) {
        self.state.move_to(site);
    }

    /// It does not wait for the command that it starts.
    pub fn detaches(&mut self) {
        self.reader.unwinding.jobs += 1;
    }

    pub fn gives_input(&mut self, input: Input) {
        self.inner_input = Some(input);
    }

    /// Runs `describe`, and then takes back any change of directory, variables or site.
    pub fn scoped(&mut self, describe: impl FnOnce(&mut Self)) {
        let state = self.state.clone();
        describe(self);
        self.state = state;
    }
}

/// The commands that it starts. Each becomes a part of its own, and the last one's output is this one's.
impl Run<'_, '_> {
    /// Starts a command that allow rules must name by itself, as `timeout`, `xargs` and `find -exec` do.
    pub fn runs(&mut self, words: &[Arg<'_>]) {
        self.start(words, None);
    }

    /// Starts the rest of its arguments as a command that an allow rule for this one covers too, as `uv run` does.
    pub fn launches(&mut self, words: &[Arg<'_>]) {
        self.start(words, Some(self.part));
    }

    /// It may start `words` as a command, or only be given them. Within such a guess, no further one is made.
    pub fn may_run(&mut self, words: &[Arg<'_>], may_be_value: bool) {
        if self.reader.position.guess.is_some() {
            return;
        }
        self.reader.position.guess = Some(if may_be_value { Guess::WrappedOrValue } else { Guess::Wrapped });
        self.reader.position.branches += 1;
        self.reader.program(words.iter().map(|word| word.to_value()).collect(), self.state.clone(), self.input, None);
        self.reader.position.branches -= 1;
        self.reader.position.guess = None;
    }

    fn start(&mut self, words: &[Arg<'_>], launcher: Option<usize>) {
        self.described |= !words.is_empty();
        let (words, input) =
            (words.iter().map(|word| word.to_value()).collect(), self.inner_input.as_ref().unwrap_or(self.input));
        self.output = self.reader.program(words, self.state.clone(), input, launcher);
    }

    /// Hands `text` to a new shell, with `positional` as `$0`, `$1` and so on.
    pub fn runs_shell<'a>(&mut self, text: impl Into<Arg<'a>>, positional: &[Arg<'_>]) {
        let text = text.into();
        self.in_new_shell(positional, |reader, part, state, input| reader.shell_text(part, text, state, input));
    }

    /// Hands its standard input to a new shell as the program.
    pub fn runs_shell_from_input(&mut self, positional: &[Arg<'_>]) {
        self.in_new_shell(positional, |reader, part, state, input| reader.program_from_input(part, input, state));
    }

    /// Hands the file at `path` to a new shell.
    pub fn runs_script(&mut self, path: Arg<'_>, args: &[Arg<'_>]) {
        let positional = [&[path], args].concat();
        self.in_new_shell(&positional, |reader, part, state, input| reader.script_file(part, path, state, input));
    }

    /// Runs the script called `entry` in `file`, such as a package script or a git alias, with `args` after its text.
    pub fn runs_entry(&mut self, file: Arg<'_>, entry: &str, text: Arg<'_>, args: &[Arg<'_>]) {
        let script =
            ScriptText { file: file.outline().into(), entry: Some(entry.to_owned()), text: text.outline().to_owned() };
        let added: String = args.iter().map(|arg| format!(" {}", quote(arg.outline()))).collect();
        let positional = [&[Arg::new(entry)], args].concat();
        self.act(Act::Build);
        self.in_new_shell(&positional, |reader, part, state, input| {
            reader.follow_script(part, script, Arg::new(&added), state, input)
        });
    }

    /// Runs a file by its path, which is a shell script unless it is compiled or its first line says otherwise.
    /// Says whether it was read as one.
    pub fn runs_file(&mut self, path: Arg<'_>, args: &[Arg<'_>]) -> bool {
        let files = self.reader.resolved(path, true, &self.state);
        let text =
            if files.iter().any(|file| self.reader.files.is_binary(file)) { None } else { self.read_settings(path) };
        let is_shell = |word: &str| Arg::new(word).file_name().is("sh|bash|dash|ash|ksh|zsh");
        let is_script = |text: &Value| match text.outline().lines().next().and_then(|line| line.strip_prefix("#!")) {
            Some(interpreter) => interpreter.split_ascii_whitespace().any(is_shell),
            None => true,
        };
        let is_read = text.as_ref().is_some_and(is_script);
        if is_read {
            self.runs_script(path, args)
        } else {
            self.act(Act::RunUnknown)
        }
        is_read
    }

    fn in_new_shell(
        &mut self,
        positional: &[Arg<'_>],
        follow: impl FnOnce(&mut Reader<'_>, usize, State, &Input) -> super::Flow,
    ) {
        let (part, input) = (self.part, self.inner_input.as_ref().unwrap_or(self.input));
        self.described = true;
        self.output =
            self.reader.in_new_shell(&self.state, positional, |reader, state| follow(reader, part, state, input));
    }
}
