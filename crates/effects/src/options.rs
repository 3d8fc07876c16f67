//! Reads a program's options as the program does.

use crate::Arg;

/// A program's options, separated by spaces: `"r|R|recursive o|output= i|in-place=? arg=="`.
///
/// `|` joins the names of one option. `=` takes a value, `=?` only an attached one, and `==` two. An option that is not
/// listed is taken for a flag, so list those that take a value or have a second name.
#[derive(Debug, Clone, Copy)]
pub struct Spec<'s> {
    options: &'s str,
    abbreviates: bool,
    stops_at_operand: bool,
    single_dash: bool,
}

impl<'s> Spec<'s> {
    /// Short options bundle, and options may follow operands.
    pub const fn new(options: &'s str) -> Self {
        Spec { options, abbreviates: false, stops_at_operand: false, single_dash: false }
    }

    /// As `new`, and a long option may be shortened, as with GNU tools, git and argparse.
    pub const fn gnu(options: &'s str) -> Self {
        Spec { abbreviates: true, ..Spec::new(options) }
    }

    /// Options end at the first operand, as with wrappers and interpreters.
    pub const fn in_order(self) -> Self {
        Spec { stops_at_operand: true, ..self }
    }

    /// `-name` is one long option, as with Go's flags.
    pub const fn single_dash(self) -> Self {
        Spec { single_dash: true, ..self }
    }

    pub fn parse<'a>(&self, args: &[Arg<'a>]) -> Options<'a>
    where
        's: 'a,
    {
        let mut parsed = Options::default();
        let mut rest = args.iter().copied();
        while let Some(arg) = rest.next() {
            let position = args.len() - rest.len() - 1;
            let long = arg.strip_prefix("--").or(arg.strip_prefix("-").filter(|_| self.single_dash));
            if arg.is("--") {
                parsed.before_dashes = Some(parsed.operands.len());
                break;
            } else if arg.is("-") || !arg.starts_with("-") {
                parsed.push_operand(arg, position);
                if self.stops_at_operand {
                    break;
                }
            } else if let Some(long) = long {
                let (name, attached) = long.split_once('=').map_or((long, None), |(name, value)| (name, Some(value)));
                parsed.push_option(self.long(name.outline()), name, attached, position, &mut rest);
            } else {
                self.bundle(arg, position, &mut parsed, &mut rest);
            }
        }
        for (arg, position) in rest.clone().zip(args.len() - rest.len()..) {
            parsed.push_operand(arg, position);
        }
        parsed
    }

    fn bundle<'a>(
        &self,
        arg: Arg<'a>,
        position: usize,
        parsed: &mut Options<'a>,
        rest: &mut impl Iterator<Item = Arg<'a>>,
    ) where
        's: 'a,
    {
        let mut letters = arg.outline().get(1..).unwrap_or_default();
        while let Some((name, after)) = letters.chars().next().and_then(|it| letters.split_at_checked(it.len_utf8())) {
            let entry = self.entries().find(|entry| names_of(entry).any(|it| it == name));
            let takes_rest = entry.is_some_and(|entry| entry.contains('=')) || after.starts_with('=');
            let attached = (takes_rest && !after.is_empty())
                .then(|| Arg::new(after.strip_prefix('=').filter(|it| !it.is_empty()).unwrap_or(after)));
            parsed.push_option(entry, Arg::new(name), attached, position, rest);
            letters = if takes_rest { "" } else { after };
        }
    }

    fn long(&self, name: &str) -> Option<&'s str> {
        self.entries().find(|entry| names_of(entry).any(|it| it == name)).or_else(|| {
            let mut longer = self.entries().filter(|entry| names_of(entry).any(|it| it.starts_with(name)));
            longer.next().filter(|_| self.abbreviates && longer.next().is_none())
        })
    }

    fn entries(&self) -> impl Iterator<Item = &'s str> + use<'s> {
        self.options.split_ascii_whitespace()
    }
}

fn names_of(entry: &str) -> impl Iterator<Item = &str> {
    entry.split(['|', '=', '?']).filter(|name| !name.is_empty())
}

/// Options are looked up by any of their names, without dashes; `"force|f"` looks for either.
#[derive(Debug, Default)]
pub struct Options<'a> {
    given: Vec<Given<'a>>,
    pub operands: Vec<Arg<'a>>,
    /// Where each operand stands among the arguments.
    positions: Vec<usize>,
    /// How many operands stand before `--`, if there is one.
    pub before_dashes: Option<usize>,
}

#[derive(Debug)]
struct Given<'a> {
    /// Its entry in the spec, or else its name as typed.
    names: &'a str,
    listed: bool,
    value: Option<Arg<'a>>,
    position: usize,
}

impl Given<'_> {
    fn is(&self, names: &str) -> bool {
        let is_wanted = |own: &str| names.split('|').any(|name| name.trim_start_matches('-') == own);
        if self.listed { names_of(self.names).any(is_wanted) } else { is_wanted(self.names) }
    }
}

impl<'a> Options<'a> {
    pub fn has(&self, names: &str) -> bool {
        self.given.iter().any(|option| option.is(names))
    }

    /// Whether it is given and not taken back, as by `--dry-run=false` or a later `--no-dry-run`.
    pub fn is_on(&self, names: &str) -> bool {
        let Some(last) = self.given.iter().rfind(|option| option.is(names)) else { return false };
        let negates =
            |later: &Given<'_>| names_of(later.names).filter_map(|it| it.strip_prefix("no-")).any(|it| last.is(it));
        !last.value.is_some_and(|value| value.says_off() || value.is_unknown())
            && !self.given.iter().any(|later| later.position > last.position && negates(later))
    }

    /// The last value given.
    pub fn value(&self, names: &str) -> Option<Arg<'a>> {
        self.values(names).last()
    }

    pub fn values(&self, names: &str) -> impl Iterator<Item = Arg<'a>> {
        self.given.iter().filter(move |option| option.is(names)).filter_map(|option| option.value)
    }

    pub fn operand(&self, index: usize) -> Option<Arg<'a>> {
        self.operands.get(index).copied()
    }

    pub fn operands_from(&self, index: usize) -> &[Arg<'a>] {
        self.operands.get(index..).unwrap_or_default()
    }

    /// As `operands_from`, for a program that needs one. If it seems to be missing, an unknown word may hold several.
    pub fn needed_from(&self, index: usize) -> &[Arg<'a>] {
        match self.operands_from(index) {
            [] if self.operands.iter().any(|operand| operand.is_unknown()) => &[Arg::UNKNOWN],
            operands => operands,
        }
    }

    /// Whether every option is in the spec, and no operand could turn out to be an option.
    pub fn all_understood(&self) -> bool {
        let open = self.operands.iter().take(self.before_dashes.unwrap_or(usize::MAX));
        self.given.iter().all(|option| option.listed) && !open.into_iter().any(|operand| operand.could_be_option())
    }

    /// Whether `--help` is given where it cannot be another option's value.
    pub fn asks_for_help(&self) -> bool {
        self.given
            .iter()
            .any(|option| option.is("help") && option.value.is_none() && !self.follows_unlisted(option.position))
    }

    /// Where an operand stands among the arguments.
    pub fn position(&self, operand: usize) -> Option<usize> {
        self.positions.get(operand).copied()
    }

    /// Whether the argument at `position` may really be the value of an option that the spec does not list.
    pub fn follows_unlisted(&self, position: usize) -> bool {
        let before = self.given.partition_point(|option| option.position < position);
        let previous = before.checked_sub(1).and_then(|index| self.given.get(index));
        previous.is_some_and(|option| option.position + 1 == position && !option.listed && option.value.is_none())
    }

    fn push_operand(&mut self, operand: Arg<'a>, position: usize) {
        self.operands.push(operand);
        self.positions.push(position);
    }

    fn push_option(
        &mut self,
        entry: Option<&'a str>,
        typed: Arg<'a>,
        attached: Option<Arg<'a>>,
        position: usize,
        rest: &mut impl Iterator<Item = Arg<'a>>,
    ) {
        let (names, listed) = (entry.unwrap_or(typed.outline()), entry.is_some());
        let value = attached.or_else(|| if listed && names.ends_with('=') { rest.next() } else { None });
        self.given.push(Given { names, listed, value, position });
        if listed && names.ends_with("==") {
            self.given.push(Given { names, listed, value: rest.next(), position });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SPEC: Spec = Spec::gnu("r|R|recursive o|output= i|in-place=? n|dry-run reverse");

    fn parse(spec: Spec<'static>, line: &'static str) -> Options<'static> {
        spec.parse(&line.split(' ').map(Arg::new).collect::<Vec<_>>())
    }

    #[test]
    fn reads_bundles_abbreviations_and_late_options() {
        for line in ["-Rox a", "a -r -o x", "--rec --out=x a", "--recursive --output x -- a"] {
            let options = parse(SPEC, line);
            assert!(options.has("recursive"), "{line}");
            assert_eq!((options.value("o"), options.operands), (Some("x".into()), vec!["a".into()]), "{line}");
        }
    }

    #[test]
    fn a_value_or_an_operand_is_no_option() {
        for line in ["-o -r", "-ir", "-- -r", "--re"] {
            assert!(!parse(SPEC, line).has("recursive"), "{line}");
        }
        assert!(!parse(SPEC, "--a|dry-run --dry-run?").has("dry-run"));
        assert!(!parse(SPEC.in_order(), "a -r").has("r"));
        assert!(!parse(SPEC.single_dash(), "-race").has("r"));
        assert!(!parse(SPEC, "--tag --help").asks_for_help());
    }

    #[test]
    fn a_dry_run_can_be_taken_back() {
        assert!(parse(SPEC, "--no-dry-run -n").is_on("dry-run"));
        assert!(!parse(SPEC, "-n --no-dry-run").is_on("dry-run"));
        assert!(!parse(SPEC, "--dry-run=false").is_on("dry-run"));
    }
}
