//! Removals in a script that take everything if a variable is empty, as `rm -rf "$OUT"/*` does.
//!
//! What is unknown in a script does not count otherwise. A variable that the script tests, or gives a default, is
//! taken to be filled.

use std::collections::HashSet;

use askfirst_shell::{Modifier, Piece, Word};

use super::Reader;
use super::state::State;
use crate::value::ANY;
use crate::{Access, Act, Arg, Value};

#[derive(Default)]
pub(super) struct Emptiness {
    filled: HashSet<String>,
    /// `set -u`.
    pub(super) unset_fails: bool,
    /// A word of the command being read may be empty, or hold a piece that is.
    pub(super) is_possible: bool,
}

impl Emptiness {
    /// Notes that the script makes sure of the variables in `words`, by a test.
    pub(super) fn note_tested(&mut self, words: &[Word]) {
        for piece in words.iter().flat_map(|word| &word.pieces) {
            if let Piece::Variable { name, .. } = piece {
                self.filled.insert(name.clone());
            }
        }
    }

    pub(super) fn note_assigned(&mut self, name: &str, may_be_empty: bool) {
        if may_be_empty {
            self.filled.remove(name);
        } else {
            self.filled.insert(name.to_owned());
        }
    }

    /// Whether an unknown piece of `words` may be empty.
    pub(super) fn holds_open_piece(&mut self, words: &[Word], state: &State) -> bool {
        let mut is_open = false;
        for piece in words.iter().flat_map(|word| &word.pieces) {
            is_open |= match piece {
                Piece::Variable { name, modifier: Some(Modifier::Required(_)), .. } => {
                    self.filled.insert(name.clone());
                    false
                }
                Piece::Variable { name, modifier: Some(Modifier::Default { word, assigns, .. }), .. }
                    if !word.pieces.is_empty() =>
                {
                    self.filled.extend(assigns.then(|| name.clone()));
                    false
                }
                Piece::Variable { name, .. } => {
                    let is_unknown = |elements: &[Value]| elements.iter().any(|it| it.as_arg().is_unknown());
                    !self.filled.contains(name) && state.get(name).map_or(!self.unset_fails, is_unknown)
                }
                piece => matches!(piece, Piece::Output { .. }),
            };
        }
        is_open
    }
}

impl Reader<'_> {
    // e.g. escalated: echo 'rm -rf "$OUT"/*' > a.sh; sh a.sh
    // e.g. escalated: echo 'rm -rf ~/$SUB' > a.sh; sh a.sh
    // e.g. escalated: echo 'rm -r ./$SUB/*' > a.sh; sh a.sh
    // e.g. escalated: echo 'rm -rf "$PREFIX"*' > a.sh; sh a.sh
    // e.g. escalated: echo 'D="$PWD/$SUB"; rm -rf "$D"' > a.sh; sh a.sh
    // e.g. escalated: echo 'set -u; ROOT=$(find-root); rm -rf "$ROOT/"*' > a.sh; sh a.sh
    // e.g. escalated: echo 'find "$OUT/" -delete' > a.sh; sh a.sh
    // e.g. write: echo 'rm -rf "$OUT" "$OUT/cache" "$A/$B"; rm -f "$OUT"/*.log' > a.sh; sh a.sh
    // e.g. write: echo 'rm -rf "${OUT:?}"/*' > a.sh; sh a.sh
    // e.g. write: echo ': "${OUT:?}"; rm -rf "$OUT"/*' > a.sh; sh a.sh
    // e.g. write: echo 'set -eu; rm -rf "$OUT"/*' > a.sh; sh a.sh
    // e.g. write: echo '[ -n "$OUT" ] || exit 1; rm -rf "$OUT"/*' > a.sh; sh a.sh
    // e.g. write: echo 'if [[ -d $OUT ]]; then rm -rf "$OUT"/*; fi' > a.sh; sh a.sh
    // e.g. write: echo 'OUT=${OUT:-/tmp/out}; rm -rf "$OUT"/*' > a.sh; sh a.sh
    // e.g. write: echo 'for d in $DIRS; do rm -rf "$d"/*; done' > a.sh; sh a.sh
    // e.g. write: echo 'rm -rf "$OUT"/*' > a.sh; OUT=/tmp/out sh a.sh
    pub(super) fn check_emptied(&mut self, part: usize, access: Access, path: Arg<'_>, state: &State) {
        let removes = matches!(access, Access::Remove | Access::RemoveTree);
        if !(removes && self.traces.emptiness.is_possible && self.position.script.is_some()) {
            return;
        }
        let Some((before, after)) = path.outline().split_once(ANY) else { return };
        let emptied = [before, after].concat();
        let whole = emptied.trim_end_matches(['*', crate::EACH]);
        let is_contents = whole.len() < emptied.len() && (whole.is_empty() || whole.ends_with('/'));
        if !is_contents && (access == Access::Remove || emptied.is_empty()) {
            return;
        }
        let folder = if !is_contents {
            &emptied
        } else if whole.is_empty() {
            "."
        } else {
            whole
        };
        let world = self.files.world();
        let is_everything = |folder: &String| {
            [Some(world.home), world.workspace]
                .into_iter()
                .flatten()
                .any(|kept| crate::world::within(kept, folder).is_some())
        };
        if self.resolved(Arg::new(folder), true, state).iter().any(is_everything) {
            self.add_act(part, Act::SweepIfEmpty);
        }
    }
}
