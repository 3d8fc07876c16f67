//! Compilers, formatters, linters and test runners, and where they write.

use super::{Program, builds_into};
use crate::options::Spec;
use crate::reader::Run;
use crate::{Access, Act, Arg};

pub(super) fn find(name: &str) -> Option<Program> {
    Some(match name {
        // e.g. read: rustc -vV
        // e.g. write: gcc -O2 -o /tmp/a a.c
        // e.g. destructive: cc a.c -o ~/bin/a
        "cc" | "c++" | "gcc" | "g++" | "clang" | "clang++" | "gfortran" | "nvcc" | "as" | "ld" | "nasm" | "rustc"
        | "swiftc" | "ghc" => |run, args| compiler(run, args, Spec::new("o|out-dir= I= L= l= D= W= f= m= O=? C=")),
        "javac" | "kotlinc" | "scalac" => |run, args| compiler(run, args, Spec::new("o|d=").single_dash()),
        // e.g. destructive: tsc --outDir ~/site
        "tsc" | "esbuild" | "vite" | "webpack" | "rollup" | "tsup" | "swc" | "babel" | "protoc" => |run, args| {
            compiler(run, args, Spec::new("o|outDir|outFile|outdir|outfile|out-dir|out-file|output-path="));
        },
        // e.g. write: hugo --minify; sphinx-build -b html docs /tmp/site
        // e.g. destructive: hugo -d ~/site
        // e.g. destructive: sphinx-build -b html docs ~/site
        "hugo" | "jekyll" | "mdbook" | "zola" => |run, args| {
            builds_into(run, &Spec::new("d|destination|dest-dir|output-dir=").parse(args), "d");
        },
        "sphinx-build" => |run, args| {
            run.act(Act::Build);
            run.files(Access::Fill, Spec::new("b|builder= M= c= d= D= A= t= j= w=").parse(args).operand(1));
        },
        // They run the project's own tests, configuration or plug-ins.
        "jest" | "vitest" | "mocha" | "ava" | "cypress" | "pytest" | "py.test" | "rspec" | "phpunit" | "gotestsum"
        | "golangci-lint" | "staticcheck" | "mypy" | "pyright" | "pylint" | "flake8" | "bats" => {
            |run, _| run.act(Act::Build)
        }
        // e.g. write: eslint --fix src
        // e.g. write: prettier --check ~/Documents
        // e.g. destructive: prettier --write ~/Documents
        "prettier" | "eslint" | "biome" | "stylelint" | "rubocop" | "oxlint" | "markdownlint" => |run, args| {
            run.act(Act::Build);
            formatter(run, args, Spec::new("w|write fix a|A|autocorrect"), Rewrites::With("write|fix|autocorrect"));
        },
        // e.g. read: gofmt -s -l .
        // e.g. write: gofmt -w src
        "gofmt" | "goimports" | "gofumpt" | "shfmt" => |run, args| {
            formatter(run, args, Spec::new("w|write l d s e ci i= r= local=").single_dash(), Rewrites::With("w"));
        },
        "clang-format" => |run, args| {
            formatter(run, args, Spec::new("i n|dry-run Werror style=").single_dash(), Rewrites::With("i"));
        },
        // e.g. read: black --check .
        // e.g. destructive: rustfmt ../other/lib.rs
        "black" | "isort" | "rustfmt" => |run, args| {
            let options = Spec::new("check|check-only diff q|quiet l|line-length= edition= profile=");
            formatter(run, args, options, Rewrites::Unless("check|diff"));
        },
        // e.g. read: ruff format --check src
        // e.g. write: ruff check --fix .
        "ruff" => |run, args| match args.split_first() {
            Some((verb, rest)) if verb.is("format") => {
                formatter(run, rest, Spec::new("check diff q|quiet"), Rewrites::Unless("check|diff"));
            }
            _ => {
                run.act(Act::Build);
                formatter(run, args, Spec::new("fix"), Rewrites::With("fix"));
            }
        },
        // e.g. read: hadolint Dockerfile; actionlint
        // e.g. write: actionlint -shellcheck ./check
        "hadolint" | "actionlint" => {
            |run, args| formatter(run, args, Spec::new("no-color").single_dash(), Rewrites::With("init-config"))
        }
        // e.g. read: java -version
        // e.g. write: java -jar app.jar
        // e.g. escalated: java -jar lib/liquibase-4.2.jar dropAll
        "java" => |run, args| {
            run.act(Act::Build);
            if let Some([jar, rest @ ..]) = args.splitn(2, |arg| arg.is("-jar")).nth(1)
                && let Some(tool) = ["flyway", "liquibase"].into_iter().find(|tool| jar.file_name().starts_with(tool))
            {
                super::launches_as(run, tool.into(), rest);
            }
        },
        // e.g. destructive: npx playwright install --with-deps chromium
        "playwright" => |run, args| {
            let installs_packages = args.iter().any(|arg| arg.is("install-deps|--with-deps"));
            run.act(if installs_packages && !args.contains(&"--dry-run".into()) {
                Act::InstallGlobally
            } else {
                Act::Build
            });
        },
        // e.g. read: shellcheck -x scripts/test.sh
        "shellcheck" | "yamllint" => |run, _| run.act(Act::Inspect),
        _ => return None,
    })
}

/// `options` calls the output `o`.
fn compiler(run: &mut Run<'_, '_>, args: &[Arg<'_>], options: Spec) {
    match args {
        [only] if only.is("-v|-V|-vV|-version|-dumpversion|-dumpmachine") => run.act(Act::Inspect),
        // e.g. read: rustc --explain E0308; clang --print-search-dirs
        [explain, _] if explain.is("--explain") => run.act(Act::Inspect),
        [only] if only.starts_with("-print-") || only.starts_with("--print-") => run.act(Act::Inspect),
        // e.g. read: rustc --print sysroot
        [print, what] if print.is("--print") && what.is("sysroot|cfg|target-list|host-tuple") => run.act(Act::Inspect),
        _ => builds_into(run, &options.parse(args), "o"),
    }
}

/// The options that decide whether a formatter changes its files.
enum Rewrites {
    With(&'static str),
    Unless(&'static str),
}

fn formatter(run: &mut Run<'_, '_>, args: &[Arg<'_>], spec: Spec, rewrites: Rewrites) {
    let options = spec.parse(args);
    let rewrites = match rewrites {
        Rewrites::With(names) => options.has(names),
        Rewrites::Unless(names) => !options.is_on(names),
    };
    run.act(if !rewrites && options.all_understood() { Act::Inspect } else { Act::Build });
    let is_operand = |index| options.position(index).is_some_and(|position| !options.follows_unlisted(position));
    let files = options.operands.iter().enumerate().filter(|(index, path)| is_operand(*index) && !path.is_unknown());
    // Formatting loses nothing, so only the place matters.
    run.files(if rewrites { Access::Fill } else { Access::Load }, files.map(|(_, path)| path));
}
