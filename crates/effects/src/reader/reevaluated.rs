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

    /// Prompts, and a quoted array given to `declare`, are expanded whole.
    // e.g. every-time: PS4='$(git push)'; set -x; :
    // e.g. every-time: declare -a 'x=($(git push))'
    pub(super) fn check_value(&mut self, name: &str, value: Arg<'_>) {
        let is_expanded = Arg::new(name).is("PS0|PS1|PS2|PS4|BASH_ENV|ENV") || value.starts_with("(");
        if is_expanded && (value.outline().contains("$(") || value.outline().contains('`')) {
            self.cannot_follow(value);
        } else {
            self.check_subscripts(value);
        }
    }

    fn cannot_follow(&mut self, text: Arg<'_>) {
        let part = self.add_part(Subject::Text(text.to_string()));
        self.add_effect(part, Effect::Unparsed("bash may expand this text a second time".into()));
    }
}
