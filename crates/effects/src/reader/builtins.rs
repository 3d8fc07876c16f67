//! The builtins that change the shell itself. Those that only print are described as programs.

use super::directories::pop_directory;
use super::state::{Flow, State};
use super::variables::forget_named;
use super::{Input, Reader, Stream, functions};
use crate::options::Spec;
use crate::{Act, Arg, Value};

const BUILTINS: &str = ".|:|alias|break|builtin|cd|command|continue|declare|eval|exec|exit|export|false|getopts|let|\
    local|mapfile|popd|pushd|read|readarray|readonly|return|set|shift|shopt|source|trap|true|typeset|unalias|unset";

impl Reader<'_> {
    pub(super) fn builtin_or_program(&mut self, words: Vec<Value>, mut state: State, input: &Input) -> Flow {
        let all: Vec<Arg<'_>> = without_lookup_prefix(&words).iter().map(Value::as_arg).collect();
        let Some((name, args)) = all.split_first() else { return Flow::silent(state) };
        let words = without_lookup_prefix(&words).to_vec();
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
            // It is taken to make its folder, as `cd` is taken to enter one that exists.
            let cannot_fail = name.is("mkdir") && args.iter().any(|option| option.is("-p|--parents"));
            return Flow {
                failure: if cannot_fail { state.unreachable() } else { state.clone() },
                success: state,
                output,
            };
        }
        let part = self.add_command(words, &state, None);
        self.add_act(part, Act::Inspect);
        self.builtin(part, name.outline(), args, state, input)
    }

    fn builtin(&mut self, part: usize, name: &str, args: &[Arg<'_>], mut state: State, input: &Input) -> Flow {
        match name {
            "cd" => return self.change_directory(part, args, state),
            "pushd" => return self.push_directory(part, args, state),
            "popd" => return pop_directory(args, state),
            "eval" => return self.eval(part, args, state, input),
            "source" | "." => return self.include(part, args, state, input),
            "exec" => return self.replace_shell(args, state, input),
            "true" | ":" => return Flow { failure: state.unreachable(), success: state, output: Stream::empty() },
            "false" => return Flow { success: state.unreachable(), failure: state, output: Stream::empty() },
            "exit" => return Flow::silent(state.unreachable()),
            // e.g. escalated: cd /tmp/gone || return; rm -rf src
            "break" | "continue" if !self.unwinding.exits.of_loop => {}
            "return" if !self.unwinding.exits.of_function => {}
            "break" | "continue" | "return" => {
                self.unwinding.jumps = Some(self.land(state.clone()));
                return Flow::silent(state.unreachable());
            }
            "command" if args.first().is_some_and(|option| option.is("-v")) => {
                return Flow::of(state, Stream::path_of_program(args.get(1..).unwrap_or_default()));
            }
            "command" | "builtin" => return Flow::of(state, Stream::Unknown),
            "trap" => self.set_trap(part, args, &state),
            "alias" => {
                let definitions = args.iter().filter_map(|definition| definition.split_once('='));
                self.session
                    .aliases
                    .extend(definitions.map(|(name, text)| (name.outline().to_owned(), text.to_value())));
            }
            "read" | "mapfile" | "readarray" => self.read_into(args, &mut state, input),
            "let" | "getopts" => forget_named(args, &mut state),
            "unset" => unset(args, &mut state),
            "set" if args.is_empty() => self.print_environment(part, state.site),
            "declare" | "export" | "typeset" if !args.is_empty() => self.list_variables(part, args, state.site),
            "set" => {
                let is_nounset = |it: &Arg<'_>| it.is("nounset") || it.starts_with("-") && it.outline().contains('u');
                self.traces.emptiness.unset_fails |= args.iter().any(is_nounset);
                set(args, &mut state)
            }
            "shift" => shift(args, &mut state),
            "shopt" if args.iter().any(|option| option.is("dotglob")) => self.session.globs_hidden_names = true,
            _ => {}
        }
        Flow::silent(state)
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
        if text.is_unknown() && self.position.script.is_none() {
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

/// `builtin` and `command` only say where to look the next word up.
// e.g. write: command export PATH=.; ls
pub(super) fn without_lookup_prefix(mut words: &[Value]) -> &[Value] {
    let is_neutral = |option: &&Value| option.as_arg().is("-p|--");
    while let [prefix, rest @ ..] = words
        && prefix.as_arg().is("builtin|command")
        && rest.first().is_some_and(|next| !next.as_arg().starts_with("-") || is_neutral(&next))
    {
        words = rest.get(rest.iter().take_while(is_neutral).count()..).unwrap_or_default();
    }
    words
}

fn unset(args: &[Arg<'_>], state: &mut State) {
    for name in args.iter().filter(|arg| !arg.starts_with("-")) {
        if state.get(&functions::key(name.outline())).is_some() {
            state.forget(&functions::key(name.outline()));
        }
        match name.literal() {
            Some(_) if args.iter().any(|option| option.is("-f")) => {}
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
        if option.outline().contains('x') || named.is_some_and(|name| name.is("xtrace")) {
            state.echoes_commands = option.starts_with("-");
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
    let known = count
        .zip(state.positional.take())
        .filter(|(count, words)| super::expand::is_settled(words, count.saturating_add(1)));
    state.positional = known.map(|(count, words)| match words.get(count.saturating_add(1)..) {
        Some(rest) => words.iter().take(1).chain(rest).cloned().collect(),
        None => words,
    });
}
