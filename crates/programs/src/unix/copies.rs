//! Utilities that copy, move and link files.

use askfirst_effects::Access::{Add, Fill, List, Load, MoveAway, Overwrite, Remove, RemoveTree, ShowTree};
use askfirst_effects::{Act, Arg, Options, Run, Spec, Stream, Value};

use super::modes::sets_mode;
use super::output::{folder_of, name_of};

/// The text of a copy is followed, in case it is run later, when there are at most this many.
const MAX_FOLLOWED: usize = 8;

const OPTIONS: Spec = Spec::gnu(
    "t|target-directory= T|no-target-directory S|suffix= n|no-clobber f|force r|R|recursive|a|archive \
     s|symbolic|symbolic-link l|link parents no-dereference",
);

pub(crate) fn ditto(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    copy(run, &[&["-RT".into()], Spec::new("").parse(args).operands.as_slice()].concat());
}

/// Each source, with the path that it gets.
fn pairs<'a>(run: &mut Run<'_, '_>, options: &Options<'a>, may_be_folder: bool) -> Vec<(Arg<'a>, Value)> {
    run.only_touches_files();
    let (destination, sources) = match (options.value("t"), options.operands.split_last()) {
        (Some(folder), _) => (folder, options.operands.as_slice()),
        (None, Some((last, sources))) if !sources.is_empty() => (*last, sources),
        // One word is a link into the working directory, a mistake, or several words that are not known.
        (None, Some((only, _))) if only.is_unknown() => (*only, options.operands.as_slice()),
        (None, _) => (".".into(), options.operands.as_slice()),
    };
    let is_folder = options.has("t")
        || sources.len() > 1
        || destination.outline().ends_with('/')
        || may_be_folder && !options.has("T") && run.is_folder(destination);
    let path = |source: Arg<'_>| match is_folder {
        true if options.has("parents") => destination.join(Arg::new(source.outline().trim_start_matches('/'))),
        true => destination.join(name_of(source).as_arg()),
        false => destination.to_value(),
    };
    sources.iter().map(|source| (*source, path(*source))).collect()
}

/// A secret is as good as shown once it has a name that is not secret, or has left its folder in home.
fn carries(run: &mut Run<'_, '_>, source: Arg<'_>, destination: Arg<'_>) {
    let in_home = run.variable("HOME").is_some_and(|home| source.starts_with(&format!("{}/.", home.outline())));
    let leaves_home = in_home && folder_of(source) != folder_of(destination);
    let is_shown = run.is_secret(source) && (leaves_home || !run.is_secret(destination));
    run.file(if is_shown { ShowTree } else { Load }, source);
}

fn follows_contents(run: &mut Run<'_, '_>, source: Arg<'_>, destination: Arg<'_>, count: usize) {
    if run.is_folder(source) {
        run.makes_folder(destination);
    } else if count <= MAX_FOLLOWED
        && let Some(text) = run.read(source).filter(|text| !text.outline().contains('\0'))
    {
        run.saves(destination, &Stream::Text(text), false);
    }
}

// e.g. write: cp notes.txt /tmp
// e.g. write: cp -r src /tmp/copy; cp -a /tmp/copy/. .
// e.g. write: cp .env.example .env; cp .env .env.bak
// e.g. write: cp "$FILE" src/
// e.g. write: cp target/debug/app /tmp/app && /tmp/app
// e.g. destructive: cp .env settings.txt
// e.g. destructive: cp ~/.ssh/id_ed25519 web/
// e.g. destructive: cp -t papers notes.txt
// e.g. escalated: cp /tmp/.bashrc ~
// e.g. refused: cp scripts/release.sh go.sh && sh go.sh
pub(crate) fn copy(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = OPTIONS.parse(args);
    let pairs = pairs(run, &options, true);
    for (source, destination) in &pairs {
        carries(run, *source, destination.as_arg());
        match (options.has("r") && (run.is_folder(source) || source.file_name().is(".")), options.has("n")) {
            (true, false) => run.copies_tree(*source, destination.as_arg()),
            (true, true) => run.file(Fill, destination),
            (false, false) => run.file(Overwrite, destination),
            (false, true) => run.file(Add, destination),
        }
        if options.has("s|l") {
            links_to(run, *source, destination.as_arg(), options.has("s"));
        } else {
            follows_contents(run, *source, destination.as_arg(), pairs.len());
        }
    }
}

// e.g. write: mv notes.txt plan.txt; mv src web
// e.g. destructive: mv ~/Documents/tax.txt .
// e.g. destructive: mv .env env.txt
// e.g. escalated: mv .git /tmp/old
// e.g. escalated: mv src /dev/null
// e.g. refused: mv ~ /tmp/old
pub(crate) fn move_(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = OPTIONS.parse(args);
    let pairs = pairs(run, &options, true);
    for (source, destination) in &pairs {
        carries(run, *source, destination.as_arg());
        let access = if run.is_folder(source) { Fill } else { Overwrite };
        run.file(if options.has("n") && access == Overwrite { Add } else { access }, destination);
        follows_contents(run, *source, destination.as_arg(), pairs.len());
        run.file(if destination.as_arg().is("/dev/null") { RemoveTree } else { MoveAway }, source);
    }
}

// e.g. write: ln -s ~/Documents docs
// e.g. write: ln -sfn src papers
// e.g. destructive: ln -s ~/Documents docs && echo x > docs/tax.txt
// e.g. destructive: ln -s "$PWD/repro.py" /usr/local/bin/repro
// e.g. destructive: ln .env settings.txt
// e.g. escalated: ln -sf ../../repro.py .git/hooks/pre-commit
pub(crate) fn link(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = OPTIONS.parse(args);
    for (source, link) in pairs(run, &options, !options.has("n|h|no-dereference")) {
        if options.has("s") {
            run.file(List, source)
        } else {
            carries(run, source, link.as_arg())
        }
        if options.has("f|F") && run.exists(&link) {
            run.file(Remove, &link);
        }
        run.file(Add, &link);
        links_to(run, source, link.as_arg(), options.has("s") && !options.has("r|relative"));
    }
}

/// A symlink's text is read from the link's own folder, and any other source from the working directory.
fn links_to(run: &mut Run<'_, '_>, source: Arg<'_>, link: Arg<'_>, is_text: bool) {
    let here = if is_text { Value::default() } else { run.variable("PWD").unwrap_or_else(Value::unknown) };
    run.makes_link(link, here.as_arg().join(source).as_arg());
}

// e.g. write: install -Dm755 repro.py build/bin/repro
// e.g. write: install -d build/a build/b
// e.g. destructive: install repro.py /usr/local/bin/
// e.g. refused: install -m 4755 repro.py build/repro
pub(crate) fn install(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    const OPTIONS: Spec = Spec::gnu(
        "t|target-directory= T|no-target-directory S|suffix= m|mode= o|owner= g|group= d|directory strip-program=",
    );
    let options = OPTIONS.parse(args);
    options.values("m").for_each(|mode| sets_mode(run, mode));
    if options.has("strip-program") {
        run.steer();
    }
    if options.has("d") {
        super::files::changes_paths(run, Add, &options.operands);
        return options.operands.iter().for_each(|folder| run.makes_folder(folder));
    }
    let pairs = pairs(run, &options, true);
    for (source, destination) in &pairs {
        carries(run, *source, destination.as_arg());
        run.file(Overwrite, destination);
        follows_contents(run, *source, destination.as_arg(), pairs.len());
    }
}

// e.g. read: rename -n 's/a/b/' notes.txt
// e.g. write: rename .txt .md notes.txt
// e.g. destructive: rename 's/a/b/' ~/Documents/*
pub(crate) fn rename(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::gnu("n|no-act|nono|dry-run|just-print e|E=").parse(args);
    // Perl's rename takes one expression, which is code, and util-linux's takes two texts.
    let expression = options.value("e").or(options.operand(0)).map_or("", Arg::outline);
    let is_plain = matches!(expression.split('/').collect::<Vec<_>>().as_slice(), ["s" | "y" | "tr", _, to, "" | "g" | "i" | "gi"] if !to.contains('{'));
    let is_perl = is_plain || expression.contains(['/', '$', '(', ';', '`']);
    let paths = options.operands_from(if options.has("e") { 0 } else { 2 - usize::from(is_perl) });
    super::reads(run, if options.has("n") { List } else { MoveAway }, paths);
    if !options.has("n") || is_perl && !is_plain {
        run.act(Act::RunUnknown);
    }
}
