//! Python's installers, project managers and environments.

use super::{
    Program, builds_into, changes_project, installs_globally_unless_into, is_switched_on, launches_after, launches_as,
};
use crate::Act::*;
use crate::options::Spec;
use crate::programs::table::{Table, does, via};
use crate::reader::Run;
use crate::{Access, Arg};

pub(super) fn find(name: &str) -> Option<Program> {
    Some(match name {
        "uv" => |run, args| {
            UV.options.in_order().parse(args).values("directory").for_each(|folder| run.enter(folder));
            UV.describe(run, args);
        },
        "uvx" => uv_run,
        "poetry" | "pdm" | "hatch" | "pipenv" | "rye" | "pixi" => |run, args| PROJECT.describe(run, args),
        "pipx" => |run, args| PIPX.describe(run, args),
        "conda" | "mamba" | "micromamba" => |run, args| CONDA.describe(run, args),
        "tox" | "nox" | "pip-compile" | "pip-sync" => |run, _| run.act(Build),
        // e.g. destructive: virtualenv ~/env
        "virtualenv" => |run, args| run.files(Access::Fill, Spec::gnu("p|python= prompt=").parse(args).operand(0)),
        // e.g. write: pre-commit run --all-files
        // e.g. escalated: pre-commit install
        "pre-commit" | "prek" | "lefthook" => |run, args| {
            run.act(if args.first().is_some_and(|verb| verb.is("install")) && !args.contains(&"--help".into()) {
                Schedule
            } else {
                Build
            });
        },
        _ if name.trim_end_matches(|it: char| it.is_ascii_digit() || it == '.') == "pip" => pip,
        _ => return None,
    })
}

// e.g. write: pip list --log pip.log
fn pip(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    run.files(Access::Add, PIP.options.parse(args).values("log"));
    PIP.describe(run, args);
}

// e.g. read: pip3 list --outdated
// e.g. read: pip config list
// e.g. destructive: pip config set global.index-url https://example.com
const PIP: Table = Table {
    options: Spec::gnu(
        "python= proxy= log|log-file|local-log= cache-dir= timeout= retries= cert= client-cert= trusted-host= exists-action=",
    ),
    entries: &[
        via(pip_install, "install|uninstall|sync"),
        does(Inspect, "list|show|freeze|check|inspect|help|debug|hash|tree"),
        does(Inspect, "config|cache list|get|debug|dir|info"),
        does(Inspect, "$"),
        does(Query, "index|search"),
        does(ChangeSystem, "config !--site"),
        does(ChangeLocalState, "cache"),
        via(|run, args| builds_into(run, &Spec::gnu("d|dest|w|wheel-dir=").parse(args), "dest"), "download|wheel"),
    ],
    otherwise: InstallLocally,
};

// e.g. write: pip install -e '.[dev]'
// e.g. write: pip3.12 install --target /tmp/deps requests
// e.g. write: pip uninstall -y requests
// e.g. destructive: pip install --user requests
// e.g. destructive: pip install --break-system-packages requests
// e.g. destructive: uv pip install --system requests
// e.g. destructive: PIP_USER=1 pip install requests
// e.g. every-time: pip install -t ~/.askfirst x
fn pip_install(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    const OPTIONS: Spec = Spec::gnu(
        "t|target|prefix|root= r|requirement= e|editable= c|constraint= i|index-url= f|find-links= user system \
         break-system-packages dry-run",
    );
    let options = OPTIONS.parse(args);
    let leaves_project = options.has("user|system|break-system-packages|target")
        || is_switched_on(run, "PIP_USER|PIP_BREAK_SYSTEM_PACKAGES|UV_SYSTEM_PYTHON|UV_BREAK_SYSTEM_PACKAGES");
    if leaves_project && !options.is_on("dry-run") {
        installs_globally_unless_into(run, options.value("target"));
    } else {
        run.act(InstallLocally);
    }
}

// e.g. read: uv pip list
// e.g. write: uv sync --all-extras
// e.g. destructive: uv tool install ruff
// e.g. refused: uv --directory web publish
const UV: Table = Table {
    options: Spec::new("directory= project= cache-dir= config-file= color= p|python="),
    entries: &[
        via(uv_run, "run"),
        via(uv_run, "tool run"),
        via(pip_install, "pip install|uninstall|sync"),
        does(Publish, "publish !--dry-run"),
        does(Inspect, "pip|tool|python|cache|self list|show|freeze|check|tree|dir|find|version"),
        does(Inspect, "help"),
        does(Inspect, "version $ !--bump"),
        does(Inspect, "$"),
        via(changes_dependencies, "add|remove|lock|sync !--dry-run|--check"),
        does(InstallGlobally, "tool|self"),
        does(InstallGlobally, "python install|uninstall|upgrade"),
        does(RevealSecret, "auth token"),
        does(ChangeSystem, "auth"),
        via(|run, args| builds_into(run, &Spec::new("o|out-dir|output-file=").parse(args), "o"), "build|export"),
        via(|run, args| run.file(Access::Fill, UV.options.parse(args).operand(0).unwrap_or(".".into())), "venv|init"),
    ],
    otherwise: InstallLocally,
};

// e.g. destructive: cd ../other && uv add requests
// e.g. destructive: poetry -P ../other add requests
fn changes_dependencies(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = if run.name() == "uv" { UV.options } else { PROJECT.options }.parse(args);
    options.value("project").into_iter().for_each(|folder| run.enter(folder));
    changes_project(run, InstallLocally);
}

// e.g. write: uv run --with pytest -p 3.12 pytest -x
// e.g. refused: uv run --env-file .env twine upload dist/*
// e.g. refused: uvx --from twine twine@6 upload dist/*
// e.g. refused: uv run -m twine upload dist/*
// e.g. refused: uv run --index-strategy unsafe-best-match twine upload dist/a.whl
fn uv_run(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    const OPTIONS: Spec = Spec::new(
        "w|with= with-editable= with-requirements= from|spec= p|python= extra= group= only-group= no-group= package= \
         project= directory= env-file= index= index-url= default-index= extra-index-url= cache-dir= config-file= \
         color= exclude-newer= resolution= prerelease= m|module no-extra= index-strategy= keyring-provider= \
         link-mode= python-platform= fork-strategy= allow-insecure-host= f|find-links= C|config-setting= \
         P|upgrade-package= reinstall-package= refresh-package= no-binary-package= no-build-package=",
    );
    let options = OPTIONS.in_order().parse(args);
    let Some((&program, rest)) = options.operands.split_first() else { return };
    let name = program.outline().split(['@', '=', '[']).next().unwrap_or_default();
    run.act(Build);
    if options.has("module") || program.is("-") || name.ends_with(".py") {
        let module = options.has("module").then_some(Arg::new("-m"));
        launches_as(run, "python".into(), &[module.as_slice(), &options.operands].concat());
    } else {
        launches_as(run, Arg::new(name), rest);
    }
}

// e.g. read: poetry show --tree
// e.g. write: poetry publish --dry-run
// e.g. write: poetry config virtualenvs.in-project true --local
// e.g. escalated: pipenv run git reset --hard
// e.g. destructive: pixi global install jq
// e.g. refused: poetry -C web publish --build
const PROJECT: Table = Table {
    options: Spec::new("C|directory= P|project= e|env|environment="),
    entries: &[
        via(|run, args| launches_after(run, PROJECT.options, args), "run|exec"),
        does(Publish, "publish|upload !--dry-run"),
        does(Inspect, "show|list|graph|info|about|help|tree"),
        does(Inspect, "env info|list|show|find"),
        does(Inspect, "config $"),
        does(Inspect, "config * $ !--unset"),
        does(ChangeSystem, "config !--local|-l"),
        does(InstallGlobally, "self|global"),
        does(OpenShell, "shell $"),
        via(changes_dependencies, "add|remove|lock|update !--dry-run|--check"),
    ],
    otherwise: InstallLocally,
};

// e.g. destructive: pipx install black
// e.g. refused: pipx run twine upload dist/*
const PIPX: Table = Table {
    options: Spec::new(""),
    entries: &[via(uv_run, "run"), does(Inspect, "list|environment")],
    otherwise: InstallGlobally,
};

// e.g. read: conda env list
// e.g. write: conda activate shop
// e.g. write: conda create -y -p ./env python
// e.g. destructive: conda install -n base numpy
// e.g. refused: conda run -n shop twine upload dist/*
const CONDA: Table = Table {
    options: Spec::gnu("n|name= p|prefix= c|channel= f|file= cwd= r|root-prefix="),
    entries: &[
        via(|run, args| launches_after(run, CONDA.options, args), "run"),
        does(Inspect, "list|info|search|export|compare"),
        does(Inspect, "env list|export"),
        does(Inspect, "config --show|--show-sources|--get|--describe"),
        does(ChangeLocalState, "activate|deactivate|clean|shell|shell.*"),
        does(Schedule, "init !--dry-run"),
        does(ChangeSystem, "config"),
        does(Query, "* --dry-run"),
        via(
            |run, args| installs_globally_unless_into(run, CONDA.options.parse(args).value("prefix")),
            "install|create|update|upgrade|remove|uninstall|env",
        ),
    ],
    otherwise: RunUnknown,
};
