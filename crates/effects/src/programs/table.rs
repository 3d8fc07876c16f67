//! Programs with subcommands, described as a table. The first entry that matches decides.
//!
//! | In a pattern | Matches |
//! |---|---|
//! | `volume rm\|prune` | these leading operands |
//! | `install=i=add` | one subcommand and its aliases; rules see the first |
//! | `delete-*`, `*:drop`, `*` | an operand that begins or ends so, or any |
//! | `**` | up to six operands, as few as it takes |
//! | `$` | no further operand |
//! | `-v\|--volumes`, `!--dry-run` | one of these options is on; none of them is |

use super::Program;
use crate::options::{Options, Spec};
use crate::reader::Run;
use crate::{Act, Arg};

const MAX_SKIPPED: usize = 6;

pub(crate) struct Table {
    /// Above all, those that take a value and may stand before the subcommand.
    pub(crate) options: Spec,
    pub(crate) entries: &'static [Entry],
    /// What a subcommand does that no entry matches.
    pub(crate) otherwise: Act,
}

pub(crate) struct Entry {
    pattern: &'static str,
    does: Does,
}

#[derive(Clone, Copy)]
enum Does {
    Act(Act),
    Described(Program),
    /// Described, and out of bounds with some arguments.
    Guarded(Program),
}

/// The subcommand does `act`.
pub(crate) const fn does(act: Act, pattern: &'static str) -> Entry {
    Entry { pattern, does: Does::Act(act) }
}

/// `program` describes the subcommand. It gets all of the arguments except the subcommand's own words.
pub(crate) const fn via(program: Program, pattern: &'static str) -> Entry {
    Entry { pattern, does: Does::Described(program) }
}

/// As `via`, for a subcommand that can be refused, so that an unknown word in its place is asked about.
pub(crate) const fn guarded(program: Program, pattern: &'static str) -> Entry {
    Entry { pattern, does: Does::Guarded(program) }
}

/// An operand and its position among the arguments.
type Operand<'a> = (Arg<'a>, usize);

impl Table {
    // e.g. escalated: helm --some-option list uninstall shop
    // e.g. refused: npm --some-option value publish
    // e.g. every-time: docker $VERB shop
    pub(crate) fn describe(&self, run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
        let options = self.options.parse(args);
        let positions = (0..).map_while(|index| options.position(index));
        let operands: Vec<Operand<'_>> = options.operands.iter().copied().zip(positions).collect();
        // An option that the spec does not list may have taken the word after it.
        let surely_operands: Vec<_> =
            operands.iter().copied().filter(|(_, at)| !options.follows_unlisted(*at)).collect();

        let found = match self.entry(run, &operands, &options) {
            Some(found) if !found.0.is_read() || surely_operands.first() == operands.first() => Some(found),
            doubtful => self.entry(run, &surely_operands, &options).or(doubtful),
        };
        let Some((entry, words)) = found else {
            return run.act(if options.asks_for_help() && operands.len() < 3 { Act::Inspect } else { self.otherwise });
        };
        let is_subcommand = |position: usize| words.iter().any(|(_, at)| *at == position);
        let others = || args.iter().enumerate().filter(|(position, _)| !is_subcommand(*position));
        let last = words.last().map_or(0, |(_, at)| *at);
        let after = others().filter(|(position, _)| *position > last).map(|(_, arg)| *arg);
        if !words.is_empty() {
            run.is_usually_spelled(&words.iter().map(|(word, _)| *word).chain(after).collect::<Vec<_>>());
        }
        // After `run SCRIPT` or `exec PROGRAM`, a `--help` is not this program's.
        let is_own_help = matches!(entry.does, Does::Act(_)) || operands.len() == words.len();
        match entry.does {
            _ if is_own_help && options.asks_for_help() => run.act(Act::Inspect),
            Does::Act(act) => run.act(act),
            Does::Described(program) | Does::Guarded(program) => {
                program(run, &others().map(|(_, arg)| *arg).collect::<Vec<_>>())
            }
        }
    }

    /// The first entry that matches, with the subcommand's words as the manual spells them.
    fn entry<'a>(
        &self,
        run: &mut Run<'_, '_>,
        operands: &[Operand<'a>],
        options: &Options<'_>,
    ) -> Option<(&Entry, Vec<Operand<'a>>)> {
        let has_unknown = operands.iter().take(MAX_SKIPPED).any(|(operand, _)| operand.is_unknown());
        self.entries.iter().find_map(|entry| {
            let words = entry.words(operands, options, false);
            let can_be_refused = matches!(entry.does, Does::Guarded(_))
                || matches!(entry.does, Does::Act(act) if act.is_out_of_bounds());
            if words.is_none() && has_unknown && can_be_refused && entry.words(operands, options, true).is_some() {
                run.act(Act::MaybeRefused);
            }
            Some((entry, words?))
        })
    }
}

impl Entry {
    fn is_read(&self) -> bool {
        matches!(self.does, Does::Act(Act::Inspect | Act::Query))
    }

    fn words<'a>(&self, operands: &[Operand<'a>], options: &Options<'_>, guesses: bool) -> Option<Vec<Operand<'a>>> {
        let tokens = || self.pattern.split_ascii_whitespace();
        let words = match_operands(tokens().filter(|token| !token.starts_with(['-', '!'])), operands, guesses)?;
        let holds = |token: &str| match token.strip_prefix('!') {
            Some(names) => !options.is_on(names),
            None if !token.starts_with('-') || options.is_on(token) => true,
            // With a value that is not known it may be on, which can only make things worse.
            None => !self.is_read() && options.values(token).any(Arg::is_unknown),
        };
        tokens().all(holds).then_some(words)
    }
}

fn match_operands<'a>(
    mut tokens: impl Iterator<Item = &'static str> + Clone,
    operands: &[Operand<'a>],
    guesses: bool,
) -> Option<Vec<Operand<'a>>> {
    let (mut words, taken) = match tokens.next() {
        None => return Some(Vec::new()),
        Some("$") => return operands.is_empty().then(Vec::new),
        Some("**") => (0..=MAX_SKIPPED).find_map(|count| {
            let (skipped, rest) = operands.split_at_checked(count)?;
            Some((match_operands(tokens.clone(), rest, guesses)?, skipped.to_vec()))
        })?,
        Some(token) => {
            let ((operand, position), rest) = operands.split_first()?;
            let fits = |name: &str| match name.split_once('*') {
                Some((start, end)) => operand.strip_prefix(start).is_some_and(|rest| rest.outline().ends_with(end)),
                None => operand.outline() == name || guesses && operand.could_be(name),
            };
            let aliases = token.split('|').find(|aliases| aliases.split('=').any(fits))?;
            let usual = aliases.split_once('=').map_or(*operand, |(first, _)| Arg::new(first));
            (match_operands(tokens, rest, guesses)?, vec![(usual, *position)])
        }
    };
    words.splice(..0, taken);
    Some(words)
}
