//! Build systems, task runners and version managers. Their recipes are not read, so any task is a build.

use super::{Program, builds_into, installs_globally_unless_into, launches_rest};
use crate::Act::*;
use crate::options::Spec;
use crate::programs::table::{Table, does, via};
use crate::reader::{Input, Run, Stream};
use crate::{Access, Arg, Value};

pub(super) fn find(name: &str) -> Option<Program> {
    Some(match name {
        "make" | "gmake" => make,
        "ctest" | "scons" | "ant" | "msbuild" | "mage" | "invoke" | "gulp" | "grunt" | "zig" | "buck2" | "pants"
        | "autoreconf" => |run, _| run.act(Build),
        // e.g. write: ninja -C build; DESTDIR=/tmp/stage meson install -C build
        // e.g. destructive: ninja -C build install
        "ninja" | "meson" => |run, args| {
            let options = Spec::new("C= destdir= n|dry-run").parse(args);
            run.act(Build);
            if options.operand(0).is_some_and(|target| target.is("install|uninstall")) && !options.has("dry-run") {
                let staged = run.exported("DESTDIR");
                installs_globally_unless_into(run, options.value("destdir").or(staged.as_ref().map(Value::as_arg)));
            }
        },
        // e.g. read: xcodebuild -showsdks
        "xcodebuild" => |run, args| run.act(if args == ["-showsdks".into()] { Inspect } else { Build }),
        "just" | "task" => just,
        "cmake" => cmake,
        "bazel" | "bazelisk" => |run, args| BAZEL.describe(run, args),
        "mise" | "rtx" => |run, args| MISE.describe(run, args),
        "nvm" | "fnm" | "volta" | "pyenv" | "rbenv" | "nodenv" | "goenv" | "jenv" | "asdf" | "sdk" | "rvm"
        | "tfenv" | "ghcup" => |run, args| VERSIONS.describe(run, args),
        // e.g. refused: direnv exec . git push
        "direnv" => |run, args| match args {
            [verb, _, command @ ..] if verb.is("exec") => run.launches(command),
            _ => run.act(ChangeLocalState),
        },
        _ => return None,
    })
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
fn make(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::gnu("C|directory= f|file= n|dry-run|just-print").parse(args);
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
}

// e.g. read: just --list
// e.g. write: just test --list
// e.g. refused: just --command git push
fn just(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options =
        Spec::new("f|justfile|taskfile= d|working-directory|dir= l|list list-all summary s|show= dump c|command")
            .in_order()
            .parse(args);
    let only_lists = options.has("list|list-all|summary|show|dump") && options.all_understood();
    run.act(if only_lists { Inspect } else { Build });
    if options.has("command") && run.name() == "just" {
        run.launches(&options.operands);
    }
}

// e.g. write: cmake -S . -B build
// e.g. write: cmake --install build --prefix /tmp/out
// e.g. destructive: cmake --install build
// e.g. destructive: cmake --build build --target install
// e.g. escalated: cmake -E remove_directory src
fn cmake(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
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

const BAZEL: Table = Table { options: Spec::new(""), entries: &[does(Inspect, "version|help")], otherwise: Build };

// e.g. read: mise tasks
// e.g. write: mise run test:ci
// e.g. write: mise lint
// e.g. destructive: mise use -g node@22
// e.g. refused: mise exec node@22 -- npm publish
const MISE: Table = Table {
    options: Spec::new("C|cd= E|env= j|jobs= c|command="),
    entries: &[
        via(mise_exec, "exec=x"),
        does(Inspect, "list=ls|ls-remote|current|which|where|doctor|version|outdated|latest|registry|help"),
        does(Inspect, "tasks|config|settings|plugins $"),
        does(Inspect, "tasks|config|settings|plugins ls|list|info|deps|get"),
        does(InstallGlobally, "use -g|--global"),
        does(InstallGlobally, "install=i * !--dry-run"),
        does(InstallGlobally, "uninstall|upgrade|prune|self-update|implode|plugins !--dry-run"),
        does(ChangeSystem, "settings"),
    ],
    otherwise: Build,
};

fn mise_exec(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = MISE.options.parse(args);
    options.values("command").for_each(|text| run.runs_shell(text, &[]));
    run.launches(options.operands_from(options.before_dashes.unwrap_or(0)));
}

// e.g. read: pyenv versions
// e.g. write: nvm use 22
// e.g. destructive: nvm install 22
// e.g. destructive: pyenv global 3.12
// e.g. refused: rbenv exec gem push shop.gem
// e.g. refused: rvm 3.2 do gem push shop.gem
// e.g. refused: nvm exec 22 npm publish
const VERSIONS: Table = Table {
    options: Spec::new("using= node="),
    entries: &[
        via(with_version, "exec|run"),
        via(with_version, "* do"),
        does(Inspect, "list=ls|ls-remote|list-all|versions|version|current|which|where|root|prefix|latest|help"),
        does(Inspect, "install -l|--list"),
        does(Inspect, "plugin list"),
        does(Inspect, "global|local|alias $"),
        does(InstallGlobally, "install=i|uninstall|rm|remove|upgrade|update|plugin|implode"),
        does(ChangeSystem, "global|default|alias"),
    ],
    otherwise: ChangeLocalState,
};

fn with_version(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let is_version =
        |word: &&Arg<'_>| word.outline().trim_start_matches('v').starts_with(|it: char| it.is_ascii_digit());
    let words = VERSIONS.options.in_order().parse(args).operands;
    launches_rest(run, words.get(words.iter().take_while(is_version).count()..).unwrap_or_default());
}
