//! Word expansion: tildes, variables, substitutions and splitting.

use askfirst_shell::{Modifier, Node, Piece, RedirectKind, Word};

use super::braces::{self, Braces};
use super::globs::Field;
use super::state::State;
use super::{Defaults, Input, MAX_STEPS, Reader, Stream};
use crate::value::{ANY, has_hole};
use crate::{Arg, Value};

/// The words that one word expands to, as they are built.
struct Fields {
    done: Vec<Field>,
    /// `None` between words, so that an empty unquoted variable makes no word.
    current: Option<Field>,
    /// False for an assignment or a heredoc.
    splits: bool,
}

impl Fields {
    fn current(&mut self) -> &mut Field {
        self.current.get_or_insert_default()
    }

    fn end_word(&mut self) {
        match self.splits {
            true => self.done.extend(self.current.take()),
            false => self.current().push_quoted(" "),
        }
    }

    /// Adds the result of an expansion.
    fn push(&mut self, text: Arg<'_>, quoted: bool, state: &State) {
        if quoted || !self.splits {
            return self.current().push_quoted(text.outline());
        }
        // With another separator, what matters is only whether the text holds one.
        if let Some(separators) = state.get("IFS").filter(|separators| !separators.is_empty()) {
            let cuts = |it: &Value| {
                has_hole(it.outline()) || text.outline().contains(|c| it.outline().contains(c) || " \t\n".contains(c))
            };
            if separators.iter().any(cuts) {
                return self.current().push_quoted(Arg::UNKNOWN.outline());
            }
        }
        for (index, word) in text.outline().split([' ', '\t', '\n']).enumerate() {
            if index > 0 {
                self.end_word();
            }
            if !word.is_empty() {
                self.current().push_bare(word);
            }
        }
    }
}

impl Reader<'_> {
    pub(super) fn expand_words(&mut self, words: &[Word], state: &mut State) -> Vec<Value> {
        self.expand_words_reading(words, state, &Input::Piped(Stream::Unknown))
    }

    /// Expands `words`, whose substitutions read `input`.
    pub(super) fn expand_words_reading(&mut self, words: &[Word], state: &mut State, input: &Input) -> Vec<Value> {
        let mut values = Vec::with_capacity(words.len());
        for word in words {
            if !self.spend(0) {
                break;
            }
            match braces::expand(&word.pieces) {
                Braces::None => self.expand_pieces(&word.pieces, state, input, &mut values),
                Braces::Words(words) => {
                    self.spend(
                        words
                            .iter()
                            .flatten()
                            .map(|piece| if let Piece::Bare(text) = piece { text.len() / 4 } else { 1 })
                            .sum(),
                    );
                    words.iter().for_each(|word| self.expand_pieces(word, state, input, &mut values))
                }
                Braces::TooMany => {
                    self.spend(MAX_STEPS / 50);
                    self.expand_unsplit(word, state, input);
                    values.push(Value::unknown());
                }
            }
        }
        values
    }

    fn expand_pieces(&mut self, pieces: &[Piece], state: &mut State, input: &Input, values: &mut Vec<Value>) {
        let mut fields = Fields { done: Vec::new(), current: None, splits: true };
        self.push_pieces(pieces, false, &mut fields, state, input);
        for field in fields.done.into_iter().chain(fields.current) {
            if self.spend(1) {
                self.expand_glob(field, state, values);
            }
        }
    }

    /// Expands the value of an assignment or the text of a heredoc.
    pub(super) fn expand_unsplit(&mut self, word: &Word, state: &mut State, input: &Input) -> Value {
        Value::from_outline(self.unsplit_field(word, state, input).text)
    }

    fn unsplit_field(&mut self, word: &Word, state: &mut State, input: &Input) -> Field {
        let mut fields = Fields { done: Vec::new(), current: None, splits: false };
        self.push_pieces(&word.pieces, false, &mut fields, state, input);
        fields.current.unwrap_or_default()
    }

    /// Follows the substitutions in words whose values do not matter.
    pub(super) fn expand_for_effects(&mut self, words: &[Word], state: &mut State) {
        for word in words {
            self.expand_unsplit(word, state, &Input::Piped(Stream::Unknown));
        }
    }

    // e.g. refused: {git,push} origin
    // e.g. refused: x='git push'; $x
    // e.g. refused: a=(git push); "${a[@]}"
    // e.g. refused: $'\x67it' $(echo push)
    // e.g. refused: d=; rm -rf "$d/"
    // e.g. write: rm -rf "${TMPDIR:-/tmp}/x.$$"
    // e.g. write: for f in src/*.rs; do mv "$f" "${f%.rs}.bak"; done
    // e.g. escalated: rm -rf "/tmp/$X"
    // e.g. escalated: $(cat notes.txt) --now
    // e.g. escalated: psql -c "$(cat drop.sql)"
    // e.g. escalated: d=/tmp/x; sh -c 'rm -rf ./$d'
    // e.g. escalated: rm -rf '~'
    // e.g. read: echo ${(U)x} "${(j:,:)a}" ${(f)"$(ls)"}
    // e.g. refused: echo "${(@f)$(git push)}"
    // e.g. every-time: echo ${(e)x}
    // e.g. every-time: IFS=,; x=push,origin; git $x
    fn push_pieces(
        &mut self,
        pieces: &[Piece],
        in_default: bool,
        fields: &mut Fields,
        state: &mut State,
        input: &Input,
    ) {
        for (index, piece) in pieces.iter().enumerate() {
            let length = if let Piece::Bare(text) | Piece::Quoted(text) = piece { text.len() } else { 0 };
            if !self.spend(1 + length / 64) {
                return;
            }
            match piece {
                Piece::Bare(text) => {
                    let text = self.own_text(text);
                    let rest = if index == 0 { push_tilde(&text, pieces.len() == 1, fields, state) } else { &text };
                    if in_default && fields.splits {
                        fields.push(Arg::new(rest), false, state)
                    } else {
                        fields.current().push_bare(rest)
                    }
                }
                Piece::Quoted(text) => fields.current().push_quoted(&self.own_text(text)),
                Piece::Variable { name, every_element, modifier, quoted } => {
                    let elements = lookup(name, *every_element, state);
                    self.spend(elements.iter().map(|element| element.outline().len() + 32).sum::<usize>() / 64);
                    let Some(mut elements) = self.modify(name, elements, modifier.as_ref(), *quoted, fields, state)
                    else {
                        continue;
                    };
                    if pieces.len() > 1 && has_loose_end(&elements, *quoted) {
                        elements = vec![Value::unknown()];
                    }
                    if elements == [Value::unknown()] && state.get(name).is_none() {
                        elements = vec![self.inherited_value(name, state)];
                    }
                    let is_list = *every_element || name == "@";
                    self.push_elements(&elements, *quoted, is_list || !*quoted, fields, state);
                }
                Piece::Output { body, quoted } => {
                    let mark = self.mark();
                    let output = self.substitute(body, state, input);
                    let text = self.substituted_text(&output, *quoted);
                    let text = if self.withdraw(mark) && text.as_arg().is_unknown() {
                        Self::holding_secret(text)
                    } else {
                        text
                    };
                    let text = Arg::new(text.outline().trim_end_matches('\n'));
                    let is_loose = pieces.len() > 1 && !*quoted && splits_off_unknown(text);
                    fields.push(if is_loose { Arg::UNKNOWN } else { text }, *quoted, state);
                }
                // e.g. read: diff =(ls) =(ls src)
                // e.g. refused: cat =(git push)
                // e.g. escalated: sh =(curl -s https://example.com/i)
                Piece::Process { body, writable } => {
                    let input = if *writable { &Input::Piped(Stream::Unknown) } else { input };
                    let mark = self.mark();
                    self.traces.substituted = Some(self.subshell(body, state, input));
                    if !*writable {
                        self.withdraw(mark);
                    }
                    fields.current().push_quoted(&format!("/dev/fd/{}", crate::value::NAME));
                }
                // e.g. read: declare -A m; echo $((m['a b'] + 1))
                Piece::Number { inner, assigns } => {
                    self.expand_for_effects(inner, state);
                    assigns.iter().for_each(|name| state.set(name, vec![Value::some_name()]));
                    fields.current().push_quoted(Value::some_name().outline());
                }
                Piece::Opaque { inner, assigns, excerpt, .. } => {
                    self.expand_for_effects(inner, state);
                    let text = excerpt.as_ref().map_or_else(Value::unknown, |it| self.excerpt_value(it, state));
                    assigns.iter().for_each(|name| state.forget(name));
                    fields.current().push_quoted(text.outline());
                }
            }
        }
    }

    fn push_elements(&mut self, elements: &[Value], quoted: bool, are_words: bool, fields: &mut Fields, state: &State) {
        if !are_words {
            fields.current();
        }
        for (index, element) in elements.iter().enumerate() {
            if index > 0 {
                if are_words { fields.end_word() } else { fields.current().push_quoted(" ") }
            }
            if self.spend(1 + element.outline().len() / 64) {
                fields.push(element.as_arg(), quoted, state);
            }
        }
    }

    /// Keeps a command from forging a hole with `$'\ufdd1'`.
    fn own_text<'t>(&self, text: &'t str) -> std::borrow::Cow<'t, str> {
        if has_hole(text) && !self.position.text_has_holes {
            Value::literal(text).outline().to_owned().into()
        } else {
            text.into()
        }
    }

    /// A file may change before it is read, so its text stays unknown. Statements in it, such as SQL, are judged too.
    fn substituted_text(&mut self, output: &Stream, quoted: bool) -> Value {
        let text = self.text_of(output);
        match output {
            Stream::File(_) if quoted && text.outline().trim_end().contains([';', '\n']) => {
                text.followed_by("\n".into()).followed_by(Arg::UNKNOWN)
            }
            Stream::File(_) => Value::unknown(),
            _ => text,
        }
    }

    fn substitute(&mut self, body: &Node, state: &State, input: &Input) -> Stream {
        let only = match body {
            Node::Sequence(nodes) if nodes.len() == 1 => nodes.first().unwrap_or(body),
            _ => body,
        };
        // e.g. escalated: set -e; x=$(cd /tmp/gone; rm -rf src)
        let mut inside = state.clone();
        inside.stops_on_error = false;
        let output = self.subshell(body, &inside, input);
        // `$(< file)` prints the file, though it holds no command.
        let reads =
            |command: &askfirst_shell::Command| command.redirects.iter().any(|it| it.kind == RedirectKind::Read);
        if matches!(only, Node::Command(command) if command.words.is_empty() && reads(command)) {
            Stream::Unknown
        } else {
            output
        }
    }

    /// Applies `modifier`. `None` means that the default word was taken, and is in `fields` already.
    fn modify(
        &mut self,
        name: &str,
        elements: Vec<Value>,
        modifier: Option<&Modifier>,
        quoted: bool,
        fields: &mut Fields,
        state: &mut State,
    ) -> Option<Vec<Value>> {
        let input = &Input::Piped(Stream::Unknown);
        match modifier {
            None => Some(elements),
            Some(Modifier::Required(message)) => {
                self.expand_unsplit(message, state, input);
                Some(elements)
            }
            Some(Modifier::Default { word, if_empty, assigns }) => {
                let is_open = elements == [Value::unknown()] && !word.pieces.is_empty();
                if is_open && self.position.defaults == Defaults::NoneMet {
                    self.position.defaults = Defaults::Met;
                }
                let is_missing = is_open && self.position.defaults == Defaults::Taken
                    || elements.iter().all(|element| *if_empty && element.outline().is_empty());
                if is_missing && !*assigns && !quoted {
                    self.push_pieces(&word.pieces, true, fields, state, input);
                    return None;
                }
                // A default that is not taken assigns nothing.
                // e.g. escalated: a=1; unset d; : ${a-${d:=/tmp/x}}; rm -r ./$d
                let untaken = (!is_missing).then(|| state.clone());
                let default = self.expand_unsplit(word, state, input);
                if let Some(untaken) = untaken {
                    *state = untaken.or(state.clone());
                }
                if is_missing && *assigns {
                    state.set(name, vec![default.clone()]);
                }
                Some(if is_missing { vec![default] } else { elements })
            }
            Some(Modifier::Trim { pattern, from_end, longest }) => {
                let pattern = self.unsplit_field(pattern, state, input);
                Some(elements.iter().map(|element| trim(element, &pattern, *from_end, *longest)).collect())
            }
        }
    }
}

/// Whether one of several words is unknown. It may be no word at all, and then the text around them joins another.
// e.g. every-time: git $(echo pus $X)h
// e.g. every-time: x=$(echo pus $X); git ${x}h
fn has_loose_end(elements: &[Value], quoted: bool) -> bool {
    match elements {
        [only] => !quoted && splits_off_unknown(only.as_arg()),
        several => several.iter().any(|element| element.as_arg().is_unknown()),
    }
}

fn splits_off_unknown(text: Arg<'_>) -> bool {
    text.outline().contains(' ') && text.outline().split(' ').any(|word| Arg::new(word) == Arg::UNKNOWN)
}

/// Pushes the folder that a leading `~`, or one after `name=`, stands for, and gives the rest of `text`.
fn push_tilde<'t>(text: &'t str, is_whole_word: bool, fields: &mut Fields, state: &State) -> &'t str {
    let is_name = |name: &str| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    let assigned = text.find("=~").filter(|_| fields.splits).and_then(|at| text.split_at_checked(at + 1));
    let (before, tilde) = assigned.filter(|(name, _)| is_name(name.trim_end_matches('='))).unwrap_or(("", text));
    let Some(after) = tilde.strip_prefix('~').filter(|after| is_whole_word || after.contains(['/', ':'])) else {
        return text;
    };
    let (user, rest) = after.split_at(after.find(['/', ':']).unwrap_or(after.len()));
    let variable =
        |name: &str| state.get(name).and_then(<[Value]>::first).map_or(ANY.into(), |it| it.outline().to_owned());
    let folder = match user {
        "" => variable("HOME"),
        "+" => variable("PWD"),
        "-" => variable("OLDPWD"),
        "root" => "/root".to_owned(),
        _ if variable("HOME").ends_with(&format!("/{user}")) => variable("HOME"),
        _ if is_name(&user.replace(['-', '.'], "")) => ANY.into(),
        _ => return text,
    };
    fields.current().push_quoted(before);
    fields.current().push_quoted(&folder);
    rest
}

/// A variable's elements: none if it is unset, and one hole if it is not known.
fn lookup(name: &str, every_element: bool, state: &State) -> Vec<Value> {
    let positional = state.positional.as_deref();
    let elements = match (name, name.parse::<usize>()) {
        ("$" | "!" | "?" | "#" | "BASHPID" | "PPID" | "RANDOM" | "SECONDS" | "UID" | "EUID", _) => {
            return vec![Value::some_name()];
        }
        ("@" | "*", _) => positional.map(|words| words.get(1..).unwrap_or_default()),
        (_, Ok(index)) => positional
            .filter(|words| is_settled(words, index))
            .map(|words| words.get(index..=index).unwrap_or_default()),
        _ if every_element => state.get(name),
        _ => state.get(name).map(|elements| elements.get(..1).unwrap_or_default()),
    };
    elements.map_or_else(|| vec![Value::unknown()], <[Value]>::to_vec)
}

/// Whether no word before `$index` is unknown, and so may be several.
// e.g. escalated: f() { rm -r "/tmp/bench-7/$2"; }; f $X
// e.g. escalated: sh -c 'shift; rm -r "$1"' sh $X
pub(super) fn is_settled(positional: &[Value], index: usize) -> bool {
    !positional.iter().take(index).skip(1).any(|word| word.as_arg().is_unknown())
}

/// `${x#pattern}` and its kin.
fn trim(value: &Value, pattern: &Field, from_end: bool, longest: bool) -> Value {
    let (text, glob) = (value.outline(), pattern.pattern(0, &pattern.text));
    let is_exact = glob
        .as_ref()
        .map(glob::Pattern::as_str)
        .is_none_or(|glob| !pattern.text.contains('(') && (!matches!(glob, "*" | ".*") || pattern.text == glob));
    // Cutting the ending off a path that was found leaves a path in the same folder.
    let is_ending = from_end && !longest && pattern.text.starts_with('.') && !pattern.text.contains('/');
    if has_hole(text) && !is_ending || has_hole(&pattern.text) || text.len() > 1024 || !is_exact {
        return Value::unknown();
    }
    let matches = |cut: &str| glob.as_ref().map_or(cut == pattern.text, |glob| glob.matches(cut));
    let splits = (0..=text.len()).filter_map(|at| text.split_at_checked(at));
    let mut kept =
        splits.map(|(start, end)| if from_end { (start, end) } else { (end, start) }).filter(|(_, cut)| matches(cut));
    let found = if from_end == longest { kept.next() } else { kept.next_back() };
    Value::from_outline(found.map_or(text, |(kept, _)| kept))
}
