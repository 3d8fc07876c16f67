//! Programs and builtins that only print, test or wait.

use askfirst_effects::{Access, Act, Arg, Run, Spec, Stream, Value};

use super::output::{endless, folder_of, joined, line, name_of, prints_a_name};
use super::{doubts_unknown_words, reads};

/// A longer `printf` is not followed, since its format repeats for each argument.
const MAX_PRINTED: usize = 1 << 20;

pub(crate) fn test(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    run.act(Act::Inspect);
    run.prints(if args.is_empty() { Stream::Unknown } else { Stream::empty() });
}

pub(crate) fn pwd(run: &mut Run<'_, '_>, _: &[Arg<'_>]) {
    run.act(Act::Inspect);
    run.prints(run.variable("PWD").map_or(Stream::Unknown, line));
}

pub(crate) fn dirname(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    prints_each(run, args, |_, path| folder_of(path).to_value());
}

pub(crate) fn realpath(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    prints_each(run, args, absolute);
}

pub(crate) fn readlink(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    match args {
        [option, ..] if option.is("-f|-e|-m") => prints_each(run, args, absolute),
        _ => run.act(Act::Inspect),
    }
}

pub(crate) fn seq(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    match args.iter().all(|arg| arg.is("-w") || !arg.starts_with("-")) {
        true => prints_a_name(run, args),
        false => run.act(Act::Inspect),
    }
}

pub(crate) fn printenv(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let names = Spec::new("").parse(args).operands;
    if names.is_empty() || names.iter().any(|name| name.is_unknown()) {
        return run.shows_environment();
    }
    run.act(Act::Inspect);
    // A variable that the call set need not have been exported, so its value is not sure to be printed.
    let values = names.into_iter().map(|name| run.environment_value(name)).filter(|it| it.as_arg().is_unknown());
    let values = values.reduce(|text, value| {
        text.followed_by(
            "
"
            .into(),
        )
        .followed_by(value.as_arg())
    });
    run.prints(values.map_or(Stream::Unknown, line));
}

/// zsh's `echo`. To bash it is some other program.
pub(crate) fn print(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    run.act(Act::RunUnknown);
    let values = args.iter().filter(|arg| arg.is_unknown());
    run.prints(line(values.fold(Value::unknown(), |text, value| text.followed_by(*value))));
}

pub(crate) fn yes(run: &mut Run<'_, '_>, _: &[Arg<'_>]) {
    run.act(Act::Inspect);
    run.prints(endless());
}

pub(crate) fn which(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    run.act(Act::Inspect);
    run.prints(Stream::path_of_program(args));
}

pub(crate) fn history(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::new("").parse(args);
    run.act(if options.has("c|d|w|a") { Act::ChangeSystem } else { Act::Inspect });
}

pub(crate) fn compgen(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    run.act(if Spec::new("").parse(args).has("C|F|W") { Act::RunUnknown } else { Act::Inspect });
}

// e.g. read: echo 'sudo reboot'
// e.g. refused: $(echo git) push
// e.g. refused: echo -e 'ls\ngit push' > a.sh; sh a.sh
pub(crate) fn echo(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let is_option = |arg: &&Arg<'_>| {
        arg.strip_prefix("-").is_some_and(|it| !it.is("") && it.outline().chars().all(|letter| "neE".contains(letter)))
    };
    let (options, words) = args.split_at(args.iter().take_while(is_option).count());
    let has = |letter: char| options.iter().any(|option| option.outline().contains(letter));
    let text = joined(words);
    let text = if has('e') { Value::from_outline(unescape(text.outline())) } else { text };
    run.act(Act::Inspect);
    run.prints(if has('n') { Stream::Text(text) } else { line(text) });
}

// e.g. refused: printf '%s %s\n' git push > a.sh; sh a.sh
// e.g. write: touch "$(printf 'f%03d' 7)"
pub(crate) fn printf(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    run.act(Act::Inspect);
    let args = args.strip_prefix(&["--".into()]).unwrap_or(args);
    let Some((format, values)) = args.split_first().filter(|(format, _)| !format.starts_with("-v")) else { return };
    let (format, mut values, mut text) = (unescape(format.outline()), values.iter(), String::new());
    while text.len() < MAX_PRINTED {
        let left = values.len();
        format_once(&format, &mut values, &mut text);
        if values.len() == 0 || values.len() == left {
            return run.prints(Stream::Text(Value::from_outline(text)));
        }
    }
}

fn format_once(format: &str, values: &mut std::slice::Iter<'_, Arg<'_>>, text: &mut String) {
    let mut rest = format;
    while let Some((before, directive)) = rest.split_once('%') {
        text.push_str(before);
        let mut after = directive.trim_start_matches(|it: char| it.is_ascii_digit() || "-+ #.".contains(it)).chars();
        let is_plain = after.as_str().len() == directive.len();
        let conversion = after.next();
        let value = if conversion == Some('%') { "%" } else { values.next().map_or("", |value| value.outline()) };
        match conversion {
            Some('%' | 's') if is_plain => text.push_str(value),
            Some('b') if is_plain => text.push_str(&unescape(value)),
            Some('d' | 'i') if is_plain && Arg::new(value).is_number() => text.push_str(value),
            Some('d' | 'i' | 'u' | 'x' | 'o' | 'f') => text.push_str(Value::some_name().outline()),
            _ => text.push_str(Arg::UNKNOWN.outline()),
        }
        rest = after.as_str();
    }
    text.push_str(rest);
}

/// A character that is given by its number is left unknown.
fn unescape(text: &str) -> String {
    let (mut plain, mut characters) = (String::with_capacity(text.len()), text.chars().peekable());
    while let Some(character) = characters.next() {
        match characters.next_if(|_| character == '\\') {
            None => plain.push(character),
            Some('n') => plain.push('\n'),
            Some('t') => plain.push('\t'),
            Some('r') => plain.push('\r'),
            Some('\\') => plain.push('\\'),
            Some('0') if !characters.peek().is_some_and(char::is_ascii_digit) => plain.push('\0'),
            Some('0'..='7' | 'x' | 'u' | 'U' | 'c') => plain.push_str(Arg::UNKNOWN.outline()),
            Some(other) => plain.extend(['\\', other]),
        }
    }
    plain
}

fn prints_each(run: &mut Run<'_, '_>, args: &[Arg<'_>], printed: fn(&Run<'_, '_>, Arg<'_>) -> Value) {
    let options = Spec::gnu("relative-to|relative-base=").parse(args);
    run.act(Act::Inspect);
    if !options.has("relative-to") {
        run.prints(Stream::Paths(options.operands.iter().map(|path| printed(run, *path)).collect()));
    }
}

fn absolute(run: &Run<'_, '_>, path: Arg<'_>) -> Value {
    // The real path is what a link leads to, even for a command that would not follow the link.
    let slash = if run.is_folder(path) && !path.outline().ends_with('/') { "/." } else { "" };
    let whole = run.variable("PWD").unwrap_or_else(Value::unknown).as_arg().join(path);
    whole.followed_by(slash.into())
}

// e.g. write: touch "$(basename "$FILE" .md).html"
pub(crate) fn basename(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    run.act(Act::Inspect);
    let options = Spec::gnu("a|multiple s|suffix=").parse(args);
    let (Some(path), false) = (options.operand(0), options.has("a|s")) else { return };
    let (name, suffix) = (name_of(path), options.operand(1).unwrap_or("".into()));
    let stem = name.outline().strip_suffix(suffix.outline()).filter(|stem| !stem.is_empty());
    run.prints(match stem.unwrap_or(name.outline()) {
        "" => line(Value::literal("/")),
        _ if suffix.literal().is_none() => line(Value::some_name()),
        stem => line(Value::from_outline(stem)),
    });
}

// e.g. write: t=$(mktemp -d); cd "$t"; rm -rf *
// e.g. write: t=$(mktemp -t build.XXXX); rm -rf "$t"
// e.g. escalated: t=$(mktemp -d build.XXXX); rm -rf "$t"
// e.g. destructive: mktemp -p ~/Documents
pub(crate) fn mktemp(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::gnu("d|directory u|dry-run p= tmpdir=? suffix=").parse(args);
    let template = options.operand(0).unwrap_or("tmp.".into());
    let temp = run.variable("TMPDIR").filter(|it| !it.outline().is_empty()).unwrap_or_else(|| Value::literal("/tmp"));
    let folder = match options.value("p|tmpdir") {
        Some(folder) => folder,
        None if options.operands.is_empty() || options.has("t|tmpdir") => temp.as_arg(),
        None => "".into(),
    };
    let (start, end) = template.outline().rsplit_once("XXX").unwrap_or((template.outline(), ""));
    let path = folder.join(Arg::new(start.trim_end_matches('X'))).followed_by(Value::some_name().as_arg());
    let path = path.followed_by(Arg::new(end)).followed_by(options.value("suffix").unwrap_or("".into()));
    run.only_touches_files();
    run.file(if options.has("u") { Access::List } else { Access::Add }, &path);
    if options.has("d") && !options.has("u") {
        run.makes_folder(&path);
    }
    run.prints(line(path));
}

// e.g. read: date -d yesterday +%F
// e.g. write: cp notes.txt "notes-$(date +%Y%m%d).txt"
// e.g. write: date $OPTIONS
// e.g. destructive: date -s '2020-01-01'
// e.g. destructive: date 010100002020
pub(crate) fn date(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::gnu("d|date= f|file= r|reference= s|set= I|iso-8601=? v= z=").parse(args);
    let gives_time = !options.has("j") && options.operands.iter().any(|it| it.outline().starts_with(char::is_numeric));
    if options.has("s") || gives_time {
        return run.act(Act::ChangeSystem);
    }
    reads(run, Access::Show, options.value("f").filter(|_| !options.has("j")).as_slice());
    doubts_unknown_words(run, &options);
    let may_hold_slash =
        |it: &Arg<'_>| it.is_unknown() || ["/", "%D", "%x", "%c"].iter().any(|s| it.outline().contains(s));
    if !options.operands.iter().any(may_hold_slash) {
        prints_a_name(run, args);
    }
}
