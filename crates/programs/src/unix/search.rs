//! grep and its kin.

use askfirst_effects::{Access, Act, Arg, Input, Options, Run, Sieve, Spec, Stream, Value, is_secret_name};

use super::output::{found_in, led_by_name, line, passes_fields, passes_lines, some_of};
use super::{doubts_unknown_words, or_here, reads};

// e.g. read: grep -rn 'git push' .
// e.g. read: grep -n .env .gitignore
// e.g. read: grep -c TOKEN .env; grep -q TOKEN .env; grep -rl KEY ~
// e.g. read: grep -r --include='*.py' TOKEN ~
// e.g. destructive: grep -e TOKEN .env
// e.g. destructive: grep -r --include=.env TOKEN .
// e.g. destructive: grep -ri secret ~/.aws
// e.g. write: grep -rl old src | xargs sed -i s/old/new/
// e.g. escalated: grep -rl old src | xargs rm
// e.g. escalated: find ~ -exec grep -l old {} + | xargs rm
pub(crate) fn grep(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    const OPTIONS: Spec = Spec::gnu(
        "n|line-number i E r|R|recursive|dereference-recursive e|regexp= A|after-context= B|before-context= C|context= f|file= \
         m|max-count= l|L|files-with-matches|files-without-match c|count q|quiet|silent o|only-matching \
         d|directories= D|devices= include= exclude= exclude-dir= exclude-from= label=",
    );
    let options = OPTIONS.parse(args);
    let recurses = options.has("r") || run.name() == "rgrep" || options.values("d").any(|it| it.starts_with("rec"));
    search(run, &options, recurses, options.values("include").collect());
}

// e.g. read: rg -n 'rm -rf /' src
// e.g. read: rg --files -g '*.rs' | head
// e.g. read: rg -g '!.env' -- "$PATTERN"
// e.g. write: rg "$PATTERN" src
// e.g. write: rg --pre ./decode x
// e.g. destructive: rg -uu -g '.env*' TOKEN
pub(crate) fn ripgrep(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    const OPTIONS: Spec = Spec::new(
        "n|line-number i S e|regexp= g|glob|iglob= A|after-context= B|before-context= C|context= f|file= t|type= T|type-not= \
         l|files-with-matches|files-without-match c|count|count-matches q|quiet o|only-matching m|max-count= \
         r|replace= d|max-depth= M|max-columns= j|threads= E|encoding= color= colors= sort= sortr= type-add= \
         max-filesize= ignore-file= engine= pre-glob= pre|hostname-bin=",
    );
    let options = OPTIONS.parse(args);
    for program in options.values("pre") {
        run.steer();
        run.runs(&[program, Arg::new(".").some_below("*".into()).as_arg()]);
        run.prints(Stream::Unknown);
    }
    doubts_unknown_words(run, &options);
    let globs = options.values("g").filter(|glob| !glob.starts_with("!")).collect();
    search(run, &options, *run.input() == Input::Inherited || options.operands.len() > 1, globs);
}

// e.g. read: ag -l TODO src
// e.g. write: ack --pager=./pager TODO
pub(crate) fn silver_searcher(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::gnu("A= B= C=? m= G= ignore= ignore-dir= pager= ackrc= output= l|L c|count").parse(args);
    if options.has("pager|ackrc|output") {
        run.act(Act::RunUnknown);
    }
    doubts_unknown_words(run, &options);
    search(run, &options, true, Vec::new());
}

/// The specs agree on these names: `e` and `f` give the pattern, and `l`, `c` and `q` show no lines.
fn search(run: &mut Run<'_, '_>, options: &Options<'_>, recurses: bool, globs: Vec<Arg<'_>>) {
    let named = options.operands_from(usize::from(!options.has("e|f|files")));
    let paths = if recurses { or_here(named) } else { named };
    let prints_names = options.has("l|files");
    let shows_lines = !prints_names && !options.has("c|q");
    run.files(Access::Load, options.values("f"));
    match (shows_lines, recurses) {
        (false, _) => reads(run, Access::Load, paths),
        (true, true) if globs.is_empty() => reads(run, Access::ShowTree, paths),
        (true, true) => run.files(Access::Show, &matching(run, paths, &globs)),
        (true, false) => reads(run, Access::Show, paths),
    }
    if shows_lines {
        sieves(run, options);
    }
    let is_one_file = paths.len() < 2 && paths.iter().all(|path| path.literal().is_some() && !run.is_folder(path));
    if options.has("n") && is_one_file && !options.has("A|B|C|H|with-filename|passthru|json|0|1|2|3|4|5|6|7|8|9") {
        run.prints(led_by_name(":".into()));
    }
    if prints_names {
        run.prints(Stream::Paths(matching(run, paths, if globs.is_empty() { ANY_NAME } else { &globs })));
    } else if options.has("c") && named.len() < 2 && !recurses {
        run.prints(line(Value::some_name()));
    } else if paths.is_empty() && options.has("o|n|b|H|replace") {
        passes_fields(run);
    } else if paths.is_empty() {
        passes_lines(run);
    }
}

/// What its patterns pick out of lines such as `NAME=value`.
fn sieves(run: &mut Run<'_, '_>, options: &Options<'_>) {
    let patterns: Vec<_> = options.values("e").chain(options.operand(0).filter(|_| !options.has("e|f"))).collect();
    let words = || {
        let words = patterns.iter().flat_map(|it| it.outline().split(|it: char| !it.is_alphanumeric() && it != '_'));
        words.filter(|word| word.len() > 2)
    };
    let stays_in_name = |pattern: &Arg<'_>| {
        let name =
            pattern.strip_prefix("^").and_then(Arg::literal).map(|it| it.trim_end_matches('=').replace("[^=]", ""));
        name.is_some_and(|name| name.chars().all(|it| it.is_ascii_alphanumeric() || "[]-_*+".contains(it)))
    };
    if options.has("v|invert-match|A|B|C") || patterns.is_empty() {
        return;
    }
    if options.has("o") && patterns.iter().all(stays_in_name) {
        run.prints_only_names();
    } else if words().any(|word| is_secret_name(&word.to_ascii_uppercase())) {
        run.sieves(Sieve::Secrets);
    } else if words().next().is_some() {
        run.sieves(Sieve::Others);
    }
}

const ANY_NAME: &[Arg<'_>] = &[Arg::new("*")];

fn matching(run: &Run<'_, '_>, paths: &[Arg<'_>], globs: &[Arg<'_>]) -> Vec<Value> {
    let found = |path: Arg<'_>, glob: Arg<'_>| match path.literal() {
        None if !run.is_folder(path) => some_of(path),
        _ => found_in(run, path, Some(glob)),
    };
    paths.iter().flat_map(|path| globs.iter().map(|glob| found(*path, *glob))).collect()
}
