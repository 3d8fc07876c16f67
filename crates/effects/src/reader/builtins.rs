//! The builtins that change the shell itself. Those that only print are described as programs.

use std::rc::Rc;

use super::state::{Flow, State};
use super::variables::forget_named;
use super::{Input, Reader, Site, Stream};
use crate::options::Spec;
use crate::{Access, Act, Arg, Value};

const BUILTINS: &str = ".|:|alias|break|builtin|cd|command|continue|declare|eval|exec|exit|export|false|getopts|let|\
    local|mapfile|popd|pushd|read|readarray|readonly|return|set|shift|shopt|source|trap|true|typeset|unalias|unset";

impl Reader<'_> {
    pub(super) fn builtin_or_program(&mut self, words: Vec<Value>, mut state: State, input: &Input) -> Flow {
        let all: Vec<Arg<'_>> = words.iter().map(Value::as_arg).collect();
        let mut all = all.as_slice();
        // These only say where to look the next word up.
        while let [prefix, rest @ ..] = all
            && prefix.is("builtin|command")
            && !rest.first().is_none_or(|next| next.starts_with("-") && !next.is("-p|--"))
        {
            all = rest.get(rest.iter().take_while(|option| option.is("-p|--")).count()..).unwrap_or_default();
        }
        let Some((name, args)) = all.split_first() else { return Flow::silent(state) };
        let words: Vec<Value> = all.iter().map(|word| word.to_value()).collect();
        if let ("printf", Some(variable)) = (name.outline(), args.first().and_then(|first| first.strip_prefix("-v"))) {
            forget_named(
                &[if variable.is("") { args.get(1).copied().unwrap_or(variable) } else { variable }],
                &mut state,
            );
        }
        if name.is("[|declare|let|local|mapfile|read|test|typeset|unset")
            || name.is("printf") && args.first().is_some_and(|it| it.starts_with("-v"))
        {
            args.iter().for_each(|arg| self.check_subscripts(*arg));
        }
        if !name.is(BUILTINS) {
            state.steered |= name.is("hash") && args.iter().any(|option| option.is("-p")) || name.is("enable");
            let output = self.program(words, state.clone(), input, None);
            return Flow::of(state, output);
        }
        let part = self.add_command(words, &state, None);
        self.add_act(part, Act::Inspect);
        self.builtin(part, name.outline(), args, state, input)
    }

    fn builtin(&mut self, part: usize, name: &str, args: &[Arg<'_>], mut state: State, input: &Input) -> Flow {
        match name {
            "cd" | "pushd" | "popd" => return self.change_directory(part, name, args, state),
            "eval" => return self.eval(part, args, state, input),
            "source" | "." => return self.include(part, args, state, input),
            "exec" => return self.replace_shell(args, state, input),
            "true" | ":" => return Flow { failure: state.unreachable(), success: state, output: Stream::empty() },
            "false" => return Flow { success: state.unreachable(), failure: state, output: Stream::empty() },
            "exit" => return Flow::silent(state.unreachable()),
            "break" | "continue" | "return" => {
                self.jumps = Some(self.land(state.clone()));
                return Flow::silent(state.unreachable());
            }
            "command" | "builtin" => return Flow::of(state, Stream::Unknown),
            "trap" => self.set_trap(part, args, &state),
            "alias" => {
                let definitions = args.iter().filter_map(|definition| definition.split_once('='));
                self.aliases.extend(definitions.map(|(name, text)| (name.outline().to_owned(), text.to_value())));
            }
            "read" | "mapfile" | "readarray" => self.read_into(args, &mut state, input),
            "let" | "getopts" => forget_named(args, &mut state),
            "unset" if args.iter().any(|option| option.is("-f")) => {}
            "unset" => unset(args, &mut state),
            "set" => set(args, &mut state),
            "shift" => shift(args, &mut state),
            "shopt" if args.iter().any(|option| option.is("dotglob")) => self.globs_hidden_names = true,
            _ => {}
        }
        Flow::silent(state)
    }

    // e.g. write: cd /tmp/clone; rm -rf src
    // e.g. escalated: cd /tmp/gone; rm -rf src
    // e.g. escalated: rm -rf /tmp/clone; cd /tmp/clone; rm -rf src
    // e.g. write: mkdir -p /tmp/new; cd /tmp/new; rm -rf src
    // e.g. escalated: cd /tmp/clone && cd - && rm -rf src
    // e.g. escalated: pushd /tmp/clone && popd && rm -rf src
    // e.g. destructive: cd "$X" && touch a
    // e.g. destructive: cd papers && touch a
    fn change_directory(&mut self, part: usize, name: &str, args: &[Arg<'_>], state: State) -> Flow {
        let options = Spec::new("").parse(args);
        let home = state.get("HOME").and_then(<[Value]>::first).map_or(Arg::UNKNOWN, Value::as_arg);
        let path = options.operand(0).unwrap_or(if name == "cd" { home } else { "-".into() });
        let mut entered = state.clone();
        if path.is("-") {
            let previous = entered.previous_directories.take();
            entered.directories = previous.unwrap_or_else(|| Rc::new([Value::unknown()]));
            entered.previous_directories = Some(state.directories.clone()).filter(|_| name != "popd");
            return Flow { failure: state.unreachable(), ..Flow::of(entered, Stream::Unknown) };
        }
        self.add_file(part, Access::List, path, &state);
        let is_searched = state.get("CDPATH").is_some() && !path.starts_with("/") || path.starts_with("+");
        entered.enter(if is_searched { Arg::UNKNOWN } else { path });
        if options.has("P") {
            let physical = self.resolved(path, true, &state);
            entered.directories = if physical.is_empty() {
                entered.directories
            } else {
                physical.into_iter().map(Value::from_outline).collect()
            };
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

    // e.g. read: eval 'ls -l'
    // e.g. refused: eval git push
    // e.g. escalated: eval "ls $X"
    fn eval(&mut self, part: usize, args: &[Arg<'_>], state: State, input: &Input) -> Flow {
        let words = args.iter().skip_while(|first| first.is("--")).map(|arg| arg.outline());
        let text = words.collect::<Vec<_>>().join(" ");
        self.shell_text(part, Arg::new(&text), state, input)
    }

    /// Follows text that a command runs as shell code. Any text could stand in its holes.
    pub(super) fn shell_text(&mut self, part: usize, text: Arg<'_>, state: State, input: &Input) -> Flow {
        if text.is_unknown() && self.script.is_none() {
            self.add_act(part, Act::RunUnseenCode);
        }
        if text == Arg::UNKNOWN { Flow::of(state, Stream::Unknown) } else { self.source(text, state, input) }
    }

    fn replace_shell(&mut self, args: &[Arg<'_>], state: State, input: &Input) -> Flow {
        let command = Spec::new("a=").in_order().parse(args).operands;
        if command.is_empty() {
            return Flow::silent(state);
        }
        let output = self.program(command.iter().map(|word| word.to_value()).collect(), state.clone(), input, None);
        Flow::of(state.unreachable(), output)
    }
}

fn unset(args: &[Arg<'_>], state: &mut State) {
    for name in args.iter().filter(|arg| !arg.starts_with("-")) {
        match name.literal() {
            Some(name) if !name.contains('[') => state.unset(name),
            _ => forget_named(&[*name], state),
        }
    }
}

fn set(args: &[Arg<'_>], state: &mut State) {
    let mut rest = args;
    while let [option, after @ ..] = rest
        && option.outline().starts_with(['-', '+'])
    {
        rest = after;
        if option.is("--|-") {
            break;
        }
        let named = after.first().filter(|_| option.outline().ends_with('o'));
        if option.outline().contains('e') || named.is_some_and(|name| name.is("errexit")) {
            state.stops_on_error = option.starts_with("-");
        }
        rest = after.get(named.iter().len()..).unwrap_or_default();
    }
    if !rest.is_empty() || args.last().is_some_and(|last| last.is("--")) {
        let own_name =
            state.positional.as_ref().and_then(|words| words.first().cloned()).unwrap_or_else(Value::unknown);
        state.set_positional(std::iter::once(own_name).chain(rest.iter().map(|word| word.to_value())).collect());
    }
}

fn shift(args: &[Arg<'_>], state: &mut State) {
    let count = args.first().map_or(Some(1), |count| count.outline().parse::<usize>().ok());
    state.positional =
        count.zip(state.positional.take()).map(|(count, words)| match words.get(count.saturating_add(1)..) {
            Some(rest) => words.iter().take(1).chain(rest).cloned().collect(),
            None => words,
        });
}
