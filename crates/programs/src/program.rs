//! One record at work. Of its entries, the first whose pattern matches decides.
//!
//! | In a pattern | Matches |
//! |---|---|
//! | `volume rm\|prune` | these leading operands |
//! | `install=i=add` | one subcommand and its aliases; rules see the first |
//! | `delete-*`, `*:drop`, `*` | an operand that begins or ends so, or any |
//! | `**` | up to six operands, as few as it takes |
//! | `$` | no further operand |
//! | `-v\|--volumes`, `!--dry-run` | one of these options is on; none of them is |

use askfirst_effects::{Act, Arg, Fact, Gravity, Options, Run, Spec, Stream};

use crate::tables::{Record, Subcommand, Tables};

const MAX_SKIPPED: usize = 6;

pub(crate) type Compiled = Tables<Fact, Deed>;

/// What a program or a subcommand does.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Deed {
    Act(Act),
    /// What a rule file says. `None` is a read.
    Level(Option<Gravity>),
    /// The function gets all of the arguments, except a subcommand's own words.
    Rust(fn(&mut Run<'_, '_>, &[Arg<'_>])),
}

#[derive(Clone, Copy)]
pub(crate) struct Program<'t> {
    pub(crate) tables: &'t Compiled,
    index: usize,
}

/// An operand and its position among the arguments.
type Operand<'a> = (Arg<'a>, usize);

impl Deed {
    fn carry_out(self, run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
        match self {
            Deed::Act(act) => run.act(act),
            Deed::Level(gravity) => {
                run.act(gravity.map_or(Act::Inspect, Act::Described));
                if run.is_reaching_service() {
                    run.act(Act::Query);
                }
            }
            Deed::Rust(describe) => describe(run, args),
        }
    }

    fn is_read(self) -> bool {
        matches!(self, Deed::Act(Act::Inspect | Act::Query) | Deed::Level(None))
    }
}

impl<'t> Program<'t> {
    pub(crate) const fn at(tables: &'t Compiled, index: usize) -> Self {
        Program { tables, index }
    }

    #[expect(clippy::indexing_slicing, reason = "an index comes only from the names of the same tables")]
    pub(crate) fn record(self) -> &'t Record<Deed> {
        &self.tables.records[self.index]
    }

    pub(crate) fn has(self, fact: Fact) -> bool {
        self.record().facts.of(&self.tables.facts).iter().any(|(kind, _)| *kind == fact)
    }

    pub(crate) fn fact(self, fact: Fact) -> impl Iterator<Item = &'t str> + use<'t> {
        let facts = self.record().facts.of(&self.tables.facts).iter().filter(move |(kind, _)| *kind == fact);
        facts.flat_map(move |(_, items)| self.tables.text(*items).lines())
    }

    pub(crate) fn options(self) -> Spec<'t> {
        let Record { options, syntax, .. } = self.record();
        let options = self.tables.text(*options);
        let spec = if syntax.gnu { Spec::gnu(options) } else { Spec::new(options) };
        let spec = if syntax.in_order { spec.in_order() } else { spec };
        if syntax.single_dash { spec.single_dash() } else { spec }
    }

    /// Says what one run of it does.
    // e.g. read: bundle -v; rails -v; ffmpeg -version; java -version; xcodebuild -version
    pub(crate) fn run(self, run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
        let describes_itself =
            |option: Arg<'_>| option.is("--help|--version") || self.fact(Fact::VersionOptions).any(|it| option.is(it));
        if matches!(args, [only] if describes_itself(*only)) {
            return run.act(Act::Inspect);
        }
        run.reaches_service(self.has(Fact::Remote));
        self.behave(run, args);
        if self.prints_shell_setup(args) {
            run.prints(Stream::shell_setup());
        }
    }

    // e.g. write: eval "$(pyenv init -)" && eval "$(brew shellenv)" && eval "$(conda shell.bash hook)" && pytest
    // e.g. write: eval "$(ssh-agent -s)"; eval `ssh-agent`; eval "$(mise activate bash)"; eval "$(zoxide init bash)"
    // e.g. write: source <(kubectl completion bash); . <(fnm env --use-on-cd); make
    // e.g. escalated: eval "$(pyenv exec cat notes.txt)"
    // e.g. escalated: eval "$(ssh-agent -s curl https://example.com)"
    // e.g. escalated: eval "$(shopctl init -)"
    // e.g. refused: eval "$(pyenv init -; echo git push)"
    fn prints_shell_setup(self, args: &[Arg<'_>]) -> bool {
        let first = args.first().map_or("$", |first| first.outline());
        let names_no_command = !first.starts_with('-') || args.iter().all(|arg| arg.starts_with("-"));
        self.fact(Fact::SetsUpShell).any(|listed| listed == first) && names_no_command
    }

    /// Adds its word to that of another record, which keeps the say over how the command is spelled for rules.
    pub(crate) fn add_to(self, run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
        run.keeping_spelling(|run| self.run(run, args));
    }

    /// Whether it says what the program does, and not only what it needs.
    pub(crate) fn says_what_it_does(self) -> bool {
        let Record { whole, wraps, entries, otherwise, .. } = self.record();
        whole.is_some() || wraps.is_some() || otherwise.is_some() || !entries.of(&self.tables.entries).is_empty()
    }

    /// The same where it is a part of another program, which has seen to its help and version.
    pub(crate) fn behave(self, run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
        let record = self.record();
        match (record.whole, record.wraps) {
            (None, None) => self.describe(run, args),
            (whole, wraps) => {
                whole.iter().for_each(|deed| deed.carry_out(run, args));
                wraps
                    .iter()
                    .for_each(|own| _ = crate::unix::wrappers::wraps_with(run, args, self.options(), (*own).into()));
            }
        }
    }

    /// Says what its entries make of `args`.
    // e.g. escalated: helm --some-option list uninstall shop
    // e.g. refused: npm --some-option value publish
    // e.g. every-time: docker $VERB shop
    pub(crate) fn describe(self, run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
        let options = self.options().parse(args);
        let positions = (0..).map_while(|index| options.position(index));
        let operands: Vec<Operand<'_>> = options.operands.iter().copied().zip(positions).collect();
        // An option that the spec does not list may have taken the word after it.
        let surely_operands: Vec<_> =
            operands.iter().copied().filter(|(_, at)| !options.follows_unlisted(*at)).collect();

        let found = match self.entry(run, &operands, &options) {
            Some(found) if !found.0.deed.is_read() || surely_operands.first() == operands.first() => Some(found),
            doubtful => self.entry(run, &surely_operands, &options).or(doubtful),
        };
        let Some((entry, words)) = found else {
            let is_help = options.asks_for_help() && operands.len() < 3;
            let otherwise = self.record().otherwise.map(|deed| if is_help { Deed::Act(Act::Inspect) } else { deed });
            return otherwise.iter().for_each(|deed| deed.carry_out(run, args));
        };
        let is_subcommand = |position: usize| words.iter().any(|(_, at)| *at == position);
        let others = || args.iter().enumerate().filter(|(position, _)| !is_subcommand(*position));
        let last = words.last().map_or(0, |(_, at)| *at);
        let after = others().filter(|(position, _)| *position > last).map(|(_, arg)| *arg);
        if !words.is_empty() {
            run.is_usually_spelled(&words.iter().map(|(word, _)| *word).chain(after).collect::<Vec<_>>());
        }
        if entry.local {
            run.reaches_service(false);
        }
        // After `run SCRIPT` or `exec PROGRAM`, a `--help` is not this program's.
        let is_own_help = !matches!(entry.deed, Deed::Rust(_)) || operands.len() == words.len();
        match is_own_help && options.asks_for_help() {
            true => run.act(Act::Inspect),
            false => entry.deed.carry_out(run, &others().map(|(_, arg)| *arg).collect::<Vec<_>>()),
        }
    }

    /// The first entry that matches, with the subcommand's words as the manual spells them.
    fn entry<'a>(
        self,
        run: &mut Run<'_, '_>,
        operands: &[Operand<'a>],
        options: &Options<'_>,
    ) -> Option<(&'t Subcommand<Deed>, Vec<Operand<'a>>)>
    where
        't: 'a,
    {
        let has_unknown = operands.iter().take(MAX_SKIPPED).any(|(operand, _)| operand.is_unknown());
        self.record().entries.of(&self.tables.entries).iter().find_map(|entry| {
            let matched = |guesses| words(self.tables.text(entry.pattern), entry.deed, operands, options, guesses);
            let found = matched(false);
            let can_be_refused = entry.guarded
                || matches!(entry.deed, Deed::Level(Some(Gravity::Refused)))
                || matches!(entry.deed, Deed::Act(act) if act.is_out_of_bounds());
            if found.is_none() && has_unknown && can_be_refused && matched(true).is_some() {
                run.act(Act::MaybeRefused);
            }
            Some((entry, found?))
        })
    }
}

fn words<'a>(
    pattern: &'a str,
    deed: Deed,
    operands: &[Operand<'a>],
    options: &Options<'_>,
    guesses: bool,
) -> Option<Vec<Operand<'a>>> {
    let tokens = || pattern.split_ascii_whitespace();
    let words = match_operands(tokens().filter(|token| !token.starts_with(['-', '!'])), operands, guesses)?;
    let holds = |token: &str| match token.strip_prefix('!') {
        Some(names) => !options.is_on(names),
        None if !token.starts_with('-') || options.is_on(token) => true,
        // With a value that is not known it may be on, which can only make things worse.
        None => !deed.is_read() && options.values(token).any(Arg::is_unknown),
    };
    tokens().all(holds).then_some(words)
}

fn match_operands<'a>(
    mut tokens: impl Iterator<Item = &'a str> + Clone,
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
