//! What is known of a program's output, so that the words made from it are known too.

use askfirst_effects::{Act, Arg, EACH, Input, Run, Stream, Value};

/// Marks process ids that were looked up by name, all the way to `kill`.
const FOUND_BY_NAME: &str = "pid-of-";

pub(crate) fn line(text: Value) -> Stream {
    Stream::Text(text.followed_by("\n".into()))
}

/// It only prints a number or a name.
pub(crate) fn prints_a_name(run: &mut Run<'_, '_>, _: &[Arg<'_>]) {
    run.act(Act::Inspect);
    run.prints(line(Value::some_name()));
}

/// Hashes or numbers, one a line.
pub(crate) fn names() -> Stream {
    Stream::Paths(vec![Value::some_name()])
}

/// Any text, which never ends.
pub(crate) fn endless() -> Stream {
    Stream::Text(Arg::UNKNOWN.everything_below())
}

/// Lines that begin with a number or a hash and `separator`, and go on with any words.
pub(crate) fn led_by_name(separator: Arg<'_>) -> Stream {
    line(joined(&[Value::some_name().followed_by(separator).followed_by(Arg::UNKNOWN).as_arg(), Arg::UNKNOWN]))
}

/// It prints each line up to its first `separator`.
// e.g. read: n=$(grep -n main src/main.rs | head -1 | cut -d: -f1); sed -n "${n}p" src/main.rs
// e.g. read: sed -n "$(grep -n main src/main.rs | awk -F: '{print $1}'),+5p" src/main.rs
// e.g. read: git log --oneline -3 | cut -d' ' -f1 | xargs git show --stat
// e.g. write: n=$(grep -n main src/main.rs | cut -d: -f2); sed -n "${n}p" src/main.rs
// e.g. write: n=$(grep -n -A1 main src/main.rs | cut -d: -f1); sed -n "${n}p" src/main.rs
// e.g. write: n=$(grep -rn main src | cut -d: -f1); sed -n "${n}p" src/main.rs
// e.g. write: git log --oneline -p | cut -d' ' -f1 | xargs git show
pub(crate) fn passes_first_field(run: &mut Run<'_, '_>, separator: Arg<'_>) {
    if *run.input().stream() == led_by_name(separator) {
        run.prints(names());
    }
}

/// The changes to a work tree that no commit holds, as a patch.
pub(crate) fn uncommitted_patch() -> Stream {
    line(Value::literal("diff --git ").followed_by(Arg::UNKNOWN))
}

/// Whether that patch is piped in, so that applying it in reverse leaves no copy of it.
// e.g. escalated: git diff | git apply -R
// e.g. escalated: git diff HEAD -- src | patch -R -p1
// e.g. write: git diff > /tmp/work.patch && git apply -R /tmp/work.patch
// e.g. write: git diff main feature | git apply -R
// e.g. write: git stash show -p | git apply -R
// e.g. read: git diff | git apply -R --check
pub(crate) fn is_given_uncommitted_patch(run: &Run<'_, '_>) -> bool {
    *run.input() == Input::Piped(uncommitted_patch())
}

pub(crate) fn processes_by_name() -> Stream {
    Stream::Paths(vec![Value::literal(FOUND_BY_NAME).followed_by(Arg::UNKNOWN)])
}

pub(crate) fn is_found_by_name(process: Arg<'_>) -> bool {
    process.outline().contains(FOUND_BY_NAME)
}

/// It prints some of the lines that it is given, unchanged.
pub(crate) fn passes_lines(run: &mut Run<'_, '_>) {
    match run.input().stream() {
        Stream::Paths(paths) => run.prints(Stream::Paths(paths.iter().map(|path| some_of(path.as_arg())).collect())),
        lines if [":", " "].into_iter().any(|it| *lines == led_by_name(it.into())) => run.prints(lines.clone()),
        _ => {}
    }
}

pub(crate) fn is_whole_tree(path: Arg<'_>) -> bool {
    path.outline().ends_with(EACH)
}

/// What is left of the paths that `path` stands for, once they are filtered.
pub(crate) fn some_of(path: Arg<'_>) -> Value {
    if is_whole_tree(path) { path.join(Value::some_name().as_arg()) } else { path.to_value() }
}

/// It prints pieces of its input: no longer the same paths, but still the same processes.
pub(crate) fn passes_fields(run: &mut Run<'_, '_>) {
    if matches!(run.input().stream(), Stream::Paths(lines) if lines.iter().any(|line| is_found_by_name(line.as_arg())))
    {
        run.prints(processes_by_name());
    }
}

/// The paths at or below `root` whose names match `glob`, or all of them.
pub(crate) fn found_in(run: &Run<'_, '_>, root: Arg<'_>, glob: Option<Arg<'_>>) -> Value {
    match glob {
        _ if !root.is(".") && !run.is_folder(root) && run.exists(root) => root.to_value(),
        Some(glob) => root.some_below(glob),
        None => root.everything_below(),
    }
}

pub(crate) fn joined(words: &[Arg<'_>]) -> Value {
    Value::from_outline(words.iter().map(|word| word.outline()).collect::<Vec<_>>().join(" "))
}

/// The folder that holds `path`, as `dirname` spells it.
pub(crate) fn folder_of(path: Arg<'_>) -> Arg<'_> {
    match path.outline().trim_end_matches('/').rsplit_once('/') {
        _ if path.file_name().is_unknown() => Arg::UNKNOWN,
        Some(("", _)) => "/".into(),
        Some((folder, _)) => Arg::new(folder),
        None if path.starts_with("/") => "/".into(),
        None => ".".into(),
    }
}

/// The last component of `path`, which is one name even where it is not known.
pub(crate) fn name_of(path: Arg<'_>) -> Value {
    Value::from_outline(path.file_name().outline().replace(Arg::UNKNOWN.outline(), Value::some_name().outline()))
}
