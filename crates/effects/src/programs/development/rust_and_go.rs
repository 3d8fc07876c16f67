//! cargo, rustup and go.

use super::{Program, builds_into, changes_project, installs_globally_unless_into, launches_as};
use crate::Act::*;
use crate::options::Spec;
use crate::programs::table::{Table, does, via};
use crate::reader::Run;
use crate::{Access, Act, Arg, Value};

pub(super) fn find(name: &str) -> Option<Program> {
    Some(match name {
        "cargo" | "cross" => cargo,
        "rustup" => |run, args| RUSTUP.describe(run, args),
        "go" => |run, args| GO.describe(run, args),
        _ => return None,
    })
}

// e.g. refused: cargo +nightly publish
// e.g. write: cargo --config 'build.rustc="./x"' tree
fn cargo(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let args = args.split_first().filter(|(first, _)| first.starts_with("+")).map_or(args, |(_, rest)| rest);
    if args.iter().take_while(|arg| !arg.is("--")).any(|arg| arg.starts_with("--config")) {
        run.steer();
    }
    CARGO.describe(run, args);
}

const CARGO: Table = Table {
    options: Spec::new(
        "C= Z= config= color= manifest-path= p|package= F|features= j|jobs= target= n|dry-run x|execute root= path= \
         git= target-dir|artifact-dir|out-dir=",
    ),
    entries: &[
        // e.g. write: cargo test --release -- --help
        // e.g. destructive: cargo build --target-dir ~/out
        via(cargo_build, "build=b|check=c|test=t|run=r|doc=d|clippy|bench|nextest|rustc"),
        // e.g. write: cargo clean
        // e.g. escalated: cargo clean --target-dir src
        via(cargo_clean, "clean"),
        // e.g. write: cargo publish -n
        // e.g. write: cargo release patch
        // e.g. refused: cargo release patch --execute
        // e.g. destructive: cargo yank --version 1.0.0
        does(Publish, "publish !--dry-run"),
        does(Publish, "workspaces=ws publish !--dry-run"),
        does(RecordHistory, "release version|replace|hook|commit|tag"),
        does(Publish, "release|smart-release --execute"),
        does(Query, "owner -l|--list"),
        does(ChangeRemote, "yank|owner"),
        does(ChangeSystem, "login|logout"),
        // e.g. read: cargo install --list
        // e.g. write: cargo install --root /tmp/tools ripgrep
        // e.g. write: CARGO_HOME=/tmp/c cargo install just
        // e.g. destructive: CARGO_HOME=/tmp/c; cargo install --path .
        // e.g. every-time: cargo uninstall askfirst
        does(Inspect, "install --list"),
        via(cargo_install, "install|binstall|uninstall|install-update"),
        // e.g. read: cargo tree -d
        // e.g. read: cargo fmt --all -- --check
        does(Inspect, "$"),
        does(Inspect, "tree|metadata|version|help|locate-project|pkgid|read-manifest|verify-project"),
        does(Query, "search|info"),
        // e.g. destructive: cd ../other && cargo fmt
        // e.g. destructive: cd ../other && cargo add serde
        // e.g. destructive: cargo add serde --manifest-path ../other/Cargo.toml
        via(
            |run, args| {
                if args.iter().any(|arg| arg.is("--check")) {
                    run.act(Inspect)
                } else {
                    changes_crate(run, args, Build)
                }
            },
            "fmt",
        ),
        via(|run, args| changes_crate(run, args, InstallLocally), "add|remove=rm|update|vendor|generate-lockfile"),
        does(InstallLocally, "fetch"),
        via(
            |run, args| {
                run.file(Access::Fill, Spec::new("name= vcs= edition=").parse(args).operand(0).unwrap_or(".".into()))
            },
            "new|init",
        ),
        // e.g. refused: cargo watch -s 'git push'
        via(cargo_watch, "watch"),
        // e.g. escalated: cargo sqlx database drop -y
        via(|run, args| launches_as(run, "sqlx".into(), args), "sqlx"),
    ],
    otherwise: Build,
};

fn changes_crate(run: &mut Run<'_, '_>, args: &[Arg<'_>], act: Act) {
    if let Some(manifest) = CARGO.options.parse(args).value("manifest-path") {
        run.enter(&manifest.join("..".into()));
    }
    changes_project(run, act);
}

fn cargo_build(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    run.act(Build);
    run.files(Access::Fill, CARGO.options.parse(args).values("target-dir"));
}

fn cargo_clean(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = CARGO.options.parse(args);
    run.act(Build);
    run.files(Access::RemoveTree, options.value("target-dir").filter(|_| !options.is_on("dry-run")));
}

fn cargo_install(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = CARGO.options.parse(args);
    let moved = run.exported("CARGO_INSTALL_ROOT").or(run.exported("CARGO_HOME"));
    installs_globally_unless_into(run, options.value("root").or(moved.as_ref().map(Value::as_arg)));
    let is_gate = |name: &Arg<'_>| name.is("askfirst") || name.starts_with("askfirst@");
    if !options.has("root") && options.operands.iter().copied().chain(options.values("package")).any(|it| is_gate(&it))
    {
        run.act(ChangeGate);
    }
}

fn cargo_watch(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::new("s|shell= x|exec= w|watch= i|ignore= d|delay=").parse(args);
    run.act(Build);
    options.values("shell").for_each(|text| run.runs_shell(text, &[]));
    options.values("exec").for_each(|text| run.runs_shell(&Value::literal("cargo ").followed_by(text), &[]));
    run.runs(options.operands_from(options.before_dashes.unwrap_or(usize::MAX)));
}

// e.g. read: rustup toolchain list
// e.g. write: rustup override set nightly
// e.g. destructive: rustup component add clippy
// e.g. refused: rustup run stable cargo publish
const RUSTUP: Table = Table {
    options: Spec::new("toolchain="),
    entries: &[
        via(|run, args| run.launches(Spec::new("").in_order().parse(args).operands_from(1)), "run"),
        does(Inspect, "show|which|check|help|doc|completions"),
        does(Inspect, "* list"),
        does(Inspect, "default $"),
        does(Inspect, "$"),
        does(ChangeLocalState, "override"),
    ],
    otherwise: InstallGlobally,
};

const GO: Table = Table {
    options: Spec::new(
        "C= o|coverprofile|cpuprofile|memprofile|trace|outputdir= exec|toolexec|vettool= run= tags= ldflags= gcflags= \
         count= timeout= bench= f=",
    )
    .single_dash(),
    entries: &[
        // e.g. write: go test -race -run Cart ./...
        // e.g. write: go build -o /tmp/shop ./cmd/shop
        // e.g. destructive: go build -o ~/bin/shop .
        // e.g. refused: go test -exec 'git push' ./...
        via(go_build, "build|test|vet"),
        via(go_run, "run"),
        via(super::launches_rest, "tool"),
        // e.g. write: GOBIN=/tmp/bin go install ./cmd/shop
        // e.g. destructive: go install golang.org/x/tools/gopls@latest
        via(|run, _| installs_globally_unless_into(run, run.exported("GOBIN").as_ref().map(Value::as_arg)), "install"),
        // e.g. read: go env GOPATH
        // e.g. read: go list -m all
        // e.g. destructive: go env -w GOFLAGS=-mod=mod
        does(ChangeSystem, "env -w|-u"),
        does(Inspect, "version|env|doc|help"),
        does(Inspect, "list !-toolexec|-export"),
        does(Inspect, "mod graph|why|verify"),
        does(InstallLocally, "mod download"),
        // e.g. destructive: go -C ../other mod tidy
        via(
            |run, args| {
                GO.options.parse(args).value("C").into_iter().for_each(|folder| run.enter(folder));
                changes_project(run, InstallLocally);
            },
            "get|mod|work",
        ),
    ],
    otherwise: Build,
};

fn go_build(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = GO.options.parse(args);
    options.value("C").into_iter().for_each(|folder| run.enter(folder));
    builds_into(run, &options, "o");
    options.values("exec").for_each(|command| run.runs_shell(command, &[]));
}

// e.g. write: go run ./cmd/shop -o ~/x
// e.g. refused: go run github.com/goreleaser/goreleaser/v2@latest release
fn go_run(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    run.act(Build);
    let options = GO.options.in_order().parse(args);
    options.values("exec").for_each(|command| run.runs_shell(command, &[]));
    let Some((module, _)) = options.operand(0).and_then(|package| package.split_once('@')) else { return };
    let is_version = |part: &&str| part.strip_prefix('v').is_some_and(|number| Arg::new(number).is_number());
    if let Some(name) = module.outline().rsplit('/').find(|part| !is_version(part)) {
        launches_as(run, Arg::new(name), options.operands_from(1));
    }
}
