//! Text that bash expands a second time, where a quoted substitution runs after all.

use super::Reader;
use crate::{Arg, Effect, Subject};

impl Reader<'_> {
    /// Arithmetic, and every builtin that takes a variable's name, expands what stands in a subscript.
    // e.g. every-time: let 'a[$(git push)]=1'
    // e.g. every-time: x='a[`git push`]'; (( x ))
    // e.g. every-time: test -v 'a[$(git push)]'
    // e.g. read: note='see list[0] and $(this)'
    pub(super) fn check_subscripts(&mut self, text: Arg<'_>) {
        let mut open = 0_usize;
        let mut previous = ' ';
        for character in text.outline().chars() {
            match character {
                '[' if open > 0 || previous.is_alphanumeric() || previous == '_' => open += 1,
                ']' => open = open.saturating_sub(1),
                '`' | '(' if open > 0 && (character == '`' || previous == '$') => return self.cannot_follow(text),
                _ => {}
            }
            previous = character;
        }
    }

    /// Prompts are expanded whole.
    // e.g. every-time: PS4='$(git push)'; set -x; :
    // e.g. read: message='(fix) use `x`'
    pub(super) fn check_value(&mut self, name: &str, value: Arg<'_>) {
        if Arg::new(name).is("PS0|PS1|PS2|PS4|BASH_ENV|ENV") && holds_substitution(value) {
            self.cannot_follow(value);
        } else {
            self.check_subscripts(value);
        }
    }

    /// So is an array that `declare` is given in quotes.
    // e.g. every-time: declare -a 'x=($(git push))'
    // e.g. every-time: declare -a x='($(git push))'
    pub(super) fn check_quoted_array(&mut self, value: Arg<'_>) {
        if value.starts_with("(") && value.outline().ends_with(')') && holds_substitution(value) {
            self.cannot_follow(value);
        }
    }

    fn cannot_follow(&mut self, text: Arg<'_>) {
        let part = self.add_part(Subject::Text(text.to_string()));
        self.add_effect(part, Effect::Unparsed("bash may expand this text a second time".into()));
    }
}

fn holds_substitution(text: Arg<'_>) -> bool {
    text.outline().contains("$(") || text.outline().contains('`')
}
