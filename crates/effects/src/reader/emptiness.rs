//! Removals in a script that take everything if a variable is empty, as `rm -rf "$OUT"/*` does.
//!
//! What is unknown in a script does not count otherwise. A variable that the script tests, or gives a default, is
//! taken to be filled.

use std::collections::HashSet;

use askfirst_shell::{Modifier, Piece, Word};

use super::Reader;
use super::state::State;
use crate::value::ANY;
use crate::world::within;
use crate::{Access, Act, Arg, Value, places};

#[derive(Default)]
pub(super) struct Emptiness {
    filled: HashSet<String>,
    /// `set -u`.
    pub(super) unset_fails: bool,
    /// A word of the command being read may be empty, or hold a piece that is.
    pub(super) is_possible: bool,
    /// All that is unknown in that command are variables which the script neither sets nor makes sure of.
    pub(super) may_all_be_unset: bool,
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

    pub(super) fn holds_only_unset(&self, words: &[Word], state: &State) -> bool {
        words.iter().flat_map(|word| &word.pieces).all(|piece| match piece {
            Piece::Variable { name, modifier: None, .. } => match state.get(name) {
                Some(elements) => !elements.iter().any(|it| it.as_arg().is_unknown()),
                None => !self.unset_fails && !self.filled.contains(name),
            },
            piece => matches!(piece, Piece::Bare(_) | Piece::Quoted(_)),
        })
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
    // e.g. escalated: echo 'rm -rf "$A/$B"/*' > a.sh; sh a.sh
    // e.g. escalated: echo 'rm -rf ~/$A/$B' > a.sh; sh a.sh
    // e.g. escalated: echo 'rm -rf "$ROOT/usr"' > a.sh; sh a.sh
    // e.g. write: echo 'rm -rf "${A:?}/$B"/*; set -u; rm -rf "$ROOT/usr" "$A/$B"/*' > a.sh; sh a.sh
    // e.g. write: echo 'ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd); rm -rf "$ROOT/lib"' > a.sh; bash a.sh
    pub(super) fn check_emptied(&mut self, part: usize, access: Access, path: Arg<'_>, state: &State) {
        if !matches!(access, Access::Remove | Access::RemoveTree) || self.position.script.is_none() {
            return;
        }
        let Emptiness { is_possible, may_all_be_unset, .. } = self.traces.emptiness;
        let emptied = match (path.outline().matches(ANY).count(), &state.directory_if_unset) {
            (0, Some(directory)) if !path.starts_with("/") => {
                // In a folder that is not known, this is what `*` has become.
                let every_name = Arg::new("").some_below("*".into());
                directory.as_arg().join(path).outline().replace(every_name.outline(), "*")
            }
            (1, _) if is_possible => path.outline().replace(ANY, ""),
            // `rm` itself refuses a bare `/`.
            (2.., _) if may_all_be_unset && path.outline().contains(|it| it != ANY && it != '/') => {
                path.outline().replace(ANY, "")
            }
            _ => return,
        };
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
            let mut kept = [Some(world.home), world.workspace].into_iter().flatten();
            // Projects have a `bin` and a `lib` too, so a root that the script works out is trusted with those.
            kept.any(|kept| within(kept, folder).is_some())
                || may_all_be_unset && path.is_unknown() && places::is_vital(folder, world)
        };
        if self.resolved(Arg::new(folder), true, state).iter().any(is_everything) {
            self.add_act(part, Act::SweepIfEmpty);
        }
    }

    /// Where `cd` to `path` leads if its variables are not set. With nothing left of it, that may be home.
    // e.g. escalated: echo 'cd "$D" && rm -rf *' > a.sh; sh a.sh
    // e.g. escalated: printf 'cd $D\nrm -rf ./*\n' > a.sh; sh a.sh
    // e.g. escalated: echo 'cd ~/$D || exit; find . -delete' > a.sh; sh a.sh
    // e.g. write: echo 'cd "$D" && rm -rf build *.o; cd "$D/out" && rm -rf *' > a.sh; sh a.sh
    // e.g. write: echo 'cd "${D:?}" && rm -rf *; set -u; cd "$E" && rm -rf *' > a.sh; sh a.sh
    // e.g. write: echo '[ -d "$D" ] && cd "$D" && rm -rf *' > a.sh; sh a.sh
    // e.g. write: echo 'D=$(mktemp -d); cd "$D" && rm -rf *' > a.sh; sh a.sh
    // e.g. write: echo 'cd "$(dirname "$0")" && rm -f *.o' > a.sh; sh a.sh
    pub(super) fn directory_if_unset(&self, path: Arg<'_>, state: &State) -> Option<Value> {
        if !(self.traces.emptiness.may_all_be_unset && path.is_unknown() && self.position.script.is_some()) {
            return None;
        }
        match path.outline().replace(ANY, "").as_str() {
            "" => Some(Value::literal(self.files.world().home)),
            rest => state.absolute(Arg::new(rest)).pop(),
        }
    }
}
