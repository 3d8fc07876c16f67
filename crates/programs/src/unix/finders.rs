//! find and fd: which paths they select, and what they do with them.

use askfirst_effects::{Access, Act, Arg, Run, Spec, Stream, Value};

use super::output::{folder_of, found_in};
use super::xargs::replaced;
use super::{doubts_unknown_words, or_here, reads};

const NAME_TESTS: &str = "-name|-iname|-path|-ipath|-wholename|-iwholename";
const TESTS_WITH_VALUE: &str = "-regex|-iregex|-lname|-ilname|-size|-perm|-user|-group|-uid|-gid|-links|-inum|-mtime|\
    -atime|-ctime|-Btime|-mmin|-amin|-cmin|-Bmin|-used|-anewer|-cnewer|-samefile|-fstype|-flags|-context";
const TESTS: &str = "-empty|-readable|-writable|-executable|-nouser|-nogroup|-false|-quit|-xattr";
/// These leave the selection as good as everything.
const SETTINGS_WITH_VALUE: &str = "-type|-xtype|-maxdepth|-mindepth|-regextype";
const SETTINGS: &str =
    "-a|-and|-true|-depth|-d|-xdev|-mount|-follow|-daystart|-noleaf|-nowarn|-warn|-ignore_readdir_race|-print|-print0";

/// What the tests so far let through.
#[derive(Default)]
struct Selection<'a> {
    /// The name globs of the alternatives that are complete.
    names: Vec<Arg<'a>>,
    /// That of the alternative being read.
    name: Option<Arg<'a>>,
    is_filtered: bool,
    follows_links: bool,
}

impl Selection<'_> {
    fn paths(&self, run: &Run<'_, '_>, roots: &[Arg<'_>]) -> Vec<Value> {
        let last = self.name.or(self.is_filtered.then_some("*".into()));
        let globs = || self.names.iter().copied().map(Some).chain([last]);
        // A link below a root may lead anywhere.
        let linked = self.follows_links.then(|| Value::literal("./").followed_by(Arg::UNKNOWN));
        roots.iter().flat_map(|root| globs().map(|glob| found_in(run, *root, glob))).chain(linked).collect()
    }
}

// e.g. read: find . -name '*.rs' -not -path './target/*' -exec grep -l main {} +
// e.g. read: find ~ -name -delete -newermt 2020-01-01 -printf '%p\n'
// e.g. read: find . -name .env -prune -o -type f -exec cat {} \;
// e.g. write: find "$WHERE" -name x
// e.g. write: find /tmp/bench-7 -name '*.log' -delete
// e.g. write: find src -name '*.rs' -exec sed -i s/a/b/ {} +
// e.g. write: find . -fprint list.txt
// e.g. destructive: find . \( -name '*.md' -o -name .env \) -exec cat {} \;
// e.g. escalated: find . -name '*.rs' -delete
// e.g. escalated: find ~ -name '*.tmp' -execdir rm {} \;
// e.g. escalated: find . -type d -exec sh -c 'rm -r "$1"' _ {} \;
// e.g. refused: find ~ -type f -delete
// e.g. refused: find . -name .git -execdir git push \;
// e.g. read: find -L . -name '*.rs' | xargs grep main
// e.g. destructive: find -L . -name '*.txt' -exec sed -i s/a/b/ {} +
// e.g. escalated: find -L /tmp/clone -delete
pub(crate) fn find_files(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let follows_links = args.iter().any(|arg| arg.is("-L|-follow"));
    let is_leading = |arg: &&Arg<'_>| arg.is("-H|-L|-P|-E|-X|-s|-x|-d|-f|--") || arg.starts_with("-O");
    let args = args.get(args.iter().take_while(is_leading).count()..).unwrap_or_default();
    let (roots, expression) = args.split_at(args.iter().take_while(|it| !it.starts_with("-") && !it.is("(|!")).count());
    if roots.iter().any(|root| root.could_be_option()) {
        run.act(Act::RunUnknown);
    }
    let roots = if expression.contains(&"-files0-from".into()) { &[Arg::UNKNOWN] } else { or_here(roots) };
    reads(run, Access::List, roots);
    let (mut selection, mut words) =
        (Selection { follows_links, ..Selection::default() }, expression.iter().copied().peekable());
    let (mut is_negated, mut groups, mut prints_only_paths) = (false, Vec::new(), true);
    while let Some(word) = words.next() {
        let is_excluded = std::mem::take(&mut is_negated) || groups.last() == Some(&true);
        match word.outline() {
            "!" | "-not" => is_negated = true,
            "(" => groups.push(is_excluded),
            ")" => _ = groups.pop(),
            "-o" | "-or" | "," => selection.names.push(selection.name.take().unwrap_or("*".into())),
            "-prune" if words.next_if(|next| next.is("-o|-or")).is_some() => {
                selection = Selection { is_filtered: true, follows_links, ..Selection::default() }
            }
            "-prune" => {}
            "-delete" if selects_empty_folders(expression) && !follows_links => run.files(Access::Fill, roots),
            "-delete" => run.files(Access::Remove, &selection.paths(run, roots)),
            "-exec" | "-execdir" | "-ok" | "-okdir" => {
                let mut command = Vec::new();
                while let Some(word) = words.next().filter(|it| !(it.is(";") || it.is("+") && ends_in_braces(&command)))
                {
                    command.push(word);
                }
                runs_on_each(run, &command, &selection.paths(run, roots), word.outline().ends_with("dir"));
                (selection.is_filtered, prints_only_paths) = (true, false);
            }
            "-fprint" | "-fprint0" | "-fls" | "-fprintf" => {
                run.files(Access::Overwrite, words.next());
                words.next_if(|_| word.is("-fprintf"));
            }
            "-ls" | "-printf" => {
                prints_only_paths &= words.next_if(|_| word.is("-printf")).is_some_and(|it| it.is(r"%p\n|%p\0"))
            }
            _ if word.is(NAME_TESTS) => {
                let glob = words.next().filter(|glob| !glob.is("*"));
                selection.is_filtered |= glob.is_some();
                selection.name = glob.filter(|_| !is_excluded).or(selection.name);
            }
            _ if word.is(SETTINGS) => {}
            _ if word.is(SETTINGS_WITH_VALUE) || word.is("-files0-from") => _ = words.next(),
            _ if word.is(TESTS) => selection.is_filtered = true,
            _ if word.is(TESTS_WITH_VALUE) || word.starts_with("-newer") => {
                selection.is_filtered = words.next().is_some()
            }
            // A glob that the shell expanded leaves stray names, for which find stops with an error.
            _ if !word.starts_with("-") && !word.could_be_option() => {}
            _ => run.act(Act::RunUnknown),
        }
    }
    if prints_only_paths {
        run.prints(Stream::Paths(selection.paths(run, roots)));
    } else if expression.iter().any(|word| word.starts_with("-print") || word.is("-ls")) {
        run.prints(Stream::Unknown);
    }
}

// e.g. write: find src -mindepth 1 -empty -type d -not -path '*/keep/*' -delete
// e.g. destructive: find ~/Documents -type d -empty -delete
// e.g. escalated: find src -type f -empty -delete
// e.g. escalated: find src -type d -empty -o -name '*.rs' -delete
// e.g. escalated: find src -type d ! -empty -delete
// e.g. escalated: find src -delete -type d -empty
fn selects_empty_folders(expression: &[Arg<'_>]) -> bool {
    let tests = expression.split(|word| word.is("-delete")).next().unwrap_or_default();
    let is_negation = |word: &Arg<'_>| word.is("!|-not") || word.is(NAME_TESTS);
    let has = |test: &[Arg<'_>]| {
        let holds_at = |at: usize| {
            tests
                .split_at_checked(at)
                .is_some_and(|(before, rest)| rest.starts_with(test) && !before.last().is_some_and(is_negation))
        };
        (0..tests.len()).any(holds_at)
    };
    has(&["-type".into(), "d".into()])
        && has(&["-empty".into()])
        && !expression.iter().any(|word| word.is("-o|-or|,|("))
}

fn ends_in_braces(command: &[Arg<'_>]) -> bool {
    command.last().is_some_and(|last| last.is("{}"))
}

fn runs_on_each(run: &mut Run<'_, '_>, command: &[Arg<'_>], paths: &[Value], in_its_folder: bool) {
    for path in paths {
        run.scoped(|run| {
            let mut path = path.clone();
            if in_its_folder {
                run.enter(folder_of(path.as_arg()));
                path = Arg::new(".").join(path.as_arg().file_name());
            }
            let words = replaced(command, &["{}"], path.as_arg());
            run.runs(&words.iter().map(Value::as_arg).collect::<Vec<_>>());
        });
    }
    if paths.len() > 1 || in_its_folder {
        run.prints(Stream::Unknown);
    }
}

// e.g. read: fd -e rs -x wc -l
// e.g. write: fd . /tmp/bench-7 -X rm
// e.g. destructive: fd -H -g .env -x cat
// e.g. escalated: fd -e orig -x rm {}
pub(crate) fn fd(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    const OPTIONS: Spec = Spec::new(
        "e|extension= t|type= d|max-depth= min-depth= E|exclude= S|size= j|threads= c|color= o|owner= g|glob \
         changed-within= changed-before= max-results= base-directory= search-path= format= l|list-details",
    );
    const PLACEHOLDERS: &[&str] = &["{}", "{.}", "{/}", "{//}", "{/.}"];
    let starts_command = |arg: &Arg<'_>| {
        arg.starts_with("--exec")
            || arg.starts_with("-") && !arg.starts_with("--") && arg.outline().ends_with(['x', 'X'])
    };
    let (own, command) = args.split_at(args.iter().position(starts_command).unwrap_or(args.len()));
    let options = OPTIONS.parse(own);
    options.values("base-directory").for_each(|folder| run.enter(folder));
    let roots: Vec<_> = options.operands_from(1).iter().copied().chain(options.values("search-path")).collect();
    reads(run, Access::List, or_here(&roots));
    doubts_unknown_words(run, &options);
    let pattern = options.operand(0).map_or("", Arg::outline).replace(['^', '$', '\\'], "");
    let extension = options.value("e").map_or(String::new(), |it| format!("*.{}", it.outline()));
    let name = format!("*{}*{extension}", if pattern == "." { "" } else { &pattern });
    let paths: Vec<_> = or_here(&roots).iter().map(|root| root.some_below(Arg::new(&name))).collect();
    let Some((option, command)) = command.split_first() else {
        if options.has("x|X") {
            run.act(Act::RunUnseenCode);
        }
        return run.prints(if options.has("l|format") { Stream::Unknown } else { Stream::Paths(paths) });
    };
    let attached = option.split_once('=').map(|(_, program)| program);
    let command: Vec<_> =
        attached.into_iter().chain(command.iter().copied().take_while(|word| !word.is(";"))).collect();
    let mut command = replaced(&command, PLACEHOLDERS, "{}".into());
    if !command.iter().any(|word| word.outline().contains("{}")) {
        command.push(Value::literal("{}"));
    }
    runs_on_each(run, &command.iter().map(Value::as_arg).collect::<Vec<_>>(), &paths, false);
}
