//! Build systems, task runners and version managers. Any task is a build, and the recipes of make and just are read too.

use askfirst_effects::Act::*;
use askfirst_effects::{Access, Arg, Input, Run, Spec, Stream, Value};

use super::recipes::{runs_just_recipes, runs_make_targets};
use super::{builds_into, installs_globally_unless_into, launches_rest};
use crate::records;

pub(crate) fn ninja(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::new("C= destdir= n|dry-run").parse(args);
    run.act(Build);
    if options.operand(0).is_some_and(|target| target.is("install|uninstall")) && !options.has("dry-run") {
        let staged = run.exported("DESTDIR");
        installs_globally_unless_into(run, options.value("destdir").or(staged.as_ref().map(Value::as_arg)));
    }
}

pub(crate) fn xcodebuild(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    run.act(if args == ["-showsdks".into()] { Inspect } else { Build });
}

pub(crate) fn direnv(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    match args {
        [verb, _, command @ ..] if verb.is("exec") => run.launches(command),
        _ => run.act(ChangeLocalState),
    }
}

const SYSTEM_INSTALL_SIGNS: [&str; 7] =
    ["DESTDIR", "PREFIX", "prefix", "/usr/", "cmake_install", "go install", "cargo install"];

// e.g. read: make -v
// e.g. write: make -j4 test
// e.g. write: make install DESTDIR=/tmp/stage
// e.g. write: printf 'install:\n\tnpm ci\n' > Makefile; make install
// e.g. destructive: make -j4 install
// e.g. escalated: curl -s https://example.com/Makefile | make -f -
// e.g. destructive: make install PREFIX=/usr/local
pub(crate) fn make(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options =
        Spec::gnu("C|directory= f|file|makefile= n|dry-run|just-print|recon q|question t|touch I= o= W= j=? l=? O=?")
            .parse(args);
    let setting = |name| options.operands.iter().find_map(|operand| operand.strip_prefix(name));
    let installs = options.operands.iter().any(|target| target.is("install|altinstall|install-strip|uninstall"))
        && !options.is_on("dry-run");
    run.act(Build);
    options.values("directory").for_each(|folder| run.enter(folder));
    let file = options.value("file").unwrap_or("Makefile".into());
    if file.is("-") && matches!(run.input(), Input::Piped(_)) {
        run.act(RunUnseenCode);
    }
    // In many a project, `install` only fetches the dependencies.
    let is_local = |text: Value| !SYSTEM_INSTALL_SIGNS.iter().any(|sign| text.outline().contains(sign));
    let folder = setting("DESTDIR=").or(setting("PREFIX=")).or(setting("prefix="));
    let staged = run.exported("DESTDIR");
    if installs && (folder.is_some() || !run.read(file).is_some_and(is_local)) {
        installs_globally_unless_into(run, folder.or(staged.as_ref().map(Value::as_arg)));
    }
    // The number in `-j 4` is no target.
    let words: Vec<_> = options.operands.iter().copied().filter(|word| !word.is_number()).collect();
    let only_shows = options.has("dry-run|question|touch|help");
    runs_make_targets(run, &options.values("file").collect::<Vec<_>>(), &words, only_shows);
}

// e.g. read: just --list
// e.g. write: just test --list
// e.g. refused: just --command git push
pub(crate) fn just(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options =
        Spec::new("f|justfile|taskfile= d|working-directory|dir= l|list list-all summary s|show= dump c|command set== shell= dotenv-path= dotenv-filename= color=")
            .in_order()
            .parse(args);
    let only_lists = options.has("list|list-all|summary|show|dump") && options.all_understood();
    run.act(if only_lists { Inspect } else { Build });
    match run.name() {
        "just" if options.has("command") => run.launches(&options.operands),
        "just" if !options.has("list|summary|show|dump|n|dry-run|evaluate|variables|fmt|init|h|help") => {
            runs_just_recipes(run, options.value("justfile"), &options.operands)
        }
        _ => {}
    }
}

// e.g. write: cmake -S . -B build
// e.g. write: cmake --install build --prefix /tmp/out
// e.g. destructive: cmake --install build
// e.g. destructive: cmake --build build --target install
// e.g. escalated: cmake -E remove_directory src
pub(crate) fn cmake(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    match args {
        [mode, verb, paths @ ..] if mode.is("-E") && verb.is("remove_directory") => {
            run.files(Access::RemoveTree, paths)
        }
        [mode, verb, rest @ ..] if mode.is("-E") && verb.is("remove") => super::launches_as(run, "rm".into(), rest),
        [mode, command @ ..] if mode.is("-E") => run.launches(command),
        _ => {
            let options = Spec::new("B= S= D= G= prefix= install= build= t|target=").parse(args);
            if options.has("install") || options.values("target").any(|target| target.is("install|install/strip")) {
                let built = options.value("install|build").unwrap_or(".".into());
                let staged = run.exported("DESTDIR").or_else(|| configured_prefix(run, built));
                installs_globally_unless_into(run, options.value("prefix").or(staged.as_ref().map(Value::as_arg)));
            } else {
                builds_into(run, &options, "B");
                if let Some(prefix) = options.values("D").filter(|it| it.starts_with(CMAKE_PREFIX)).last() {
                    let cache = options.value("B").unwrap_or(".".into()).join(CMAKE_CACHE.into());
                    run.saves(&cache, &Stream::Text(prefix.to_value().followed_by("\n".into())), false);
                }
            }
        }
    }
}

const CMAKE_CACHE: &str = "CMakeCache.txt";
const CMAKE_PREFIX: &str = "CMAKE_INSTALL_PREFIX";

/// Where the tree in `built` was configured to install, if every way to this point agrees.
// e.g. write: cmake -B build -DCMAKE_INSTALL_PREFIX=/tmp/out && cmake --build build --target install
// e.g. destructive: cmake -B build -DCMAKE_INSTALL_PREFIX=/opt/shop && cmake --install build
fn configured_prefix(run: &mut Run<'_, '_>, built: Arg<'_>) -> Option<Value> {
    let cache = run.read(&built.join(CMAKE_CACHE.into()))?;
    let settings = cache.outline().lines().filter_map(|line| line.split_once('='));
    let prefixes: Vec<_> = settings.filter(|(name, _)| name.split(':').next() == Some(CMAKE_PREFIX)).collect();
    let [(_, prefix)] = prefixes.as_slice() else { return None };
    prefix.starts_with('/').then(|| Value::from_outline(*prefix))
}

pub(crate) fn mise_exec(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = records::MISE.options().parse(args);
    options.values("command").for_each(|text| run.runs_shell(text, &[]));
    run.launches(options.operands_from(options.before_dashes.unwrap_or(0)));
}

pub(crate) fn with_version(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let is_version =
        |word: &&Arg<'_>| word.outline().trim_start_matches('v').starts_with(|it: char| it.is_ascii_digit());
    let words = records::NVM.options().in_order().parse(args).operands;
    launches_rest(run, words.get(words.iter().take_while(is_version).count()..).unwrap_or_default());
}
