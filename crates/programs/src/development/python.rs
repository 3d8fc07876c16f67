//! Python's installers, project managers and environments.

use askfirst_effects::Act::*;
use askfirst_effects::{Access, Arg, Run, Spec};

use super::{builds_into, changes_project, installs_globally_unless_into, is_switched_on, launches_after, launches_as};
use crate::records;

pub(crate) fn uv(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    records::UV.options().in_order().parse(args).values("directory").for_each(|folder| run.enter(folder));
    records::UV.describe(run, args);
}

pub(crate) fn virtualenv(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    run.files(Access::Fill, Spec::gnu("p|python= prompt=").parse(args).operand(0));
}

pub(crate) fn pre_commit(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    run.act(if args.first().is_some_and(|verb| verb.is("install")) && !args.contains(&"--help".into()) {
        Schedule
    } else {
        Build
    });
}

pub(crate) fn pip_download(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    builds_into(run, &Spec::gnu("d|dest|w|wheel-dir=").parse(args), "dest");
}

pub(crate) fn uv_build(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    builds_into(run, &Spec::new("o|out-dir|output-file=").parse(args), "o");
}

pub(crate) fn uv_venv(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    run.file(Access::Fill, records::UV.options().parse(args).operand(0).unwrap_or(".".into()));
}

pub(crate) fn poetry_run(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    launches_after(run, records::POETRY.options(), args);
}

pub(crate) fn conda_run(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    launches_after(run, records::CONDA.options(), args);
}

pub(crate) fn conda_install(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    installs_globally_unless_into(run, records::CONDA.options().parse(args).value("prefix"));
}

// e.g. write: pip list --log pip.log
pub(crate) fn pip(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    run.files(Access::Add, records::PIP.options().parse(args).values("log"));
    records::PIP.describe(run, args);
}

// e.g. write: pip install -e '.[dev]'
// e.g. write: pip3.12 install --target /tmp/deps requests
// e.g. write: pip uninstall -y requests
// e.g. destructive: pip install --user requests
// e.g. destructive: pip install --break-system-packages requests
// e.g. destructive: uv pip install --system requests
// e.g. destructive: PIP_USER=1 pip install requests
// e.g. every-time: pip install -t ~/.askfirst x
pub(crate) fn pip_install(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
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

// e.g. destructive: cd ../other && uv add requests
// e.g. destructive: poetry -P ../other add requests
pub(crate) fn changes_dependencies(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = if run.name() == "uv" { records::UV.options() } else { records::POETRY.options() }.parse(args);
    options.value("project").into_iter().for_each(|folder| run.enter(folder));
    changes_project(run, InstallLocally);
}

// e.g. write: uv run --with pytest -p 3.12 pytest -x
// e.g. refused: uv run --env-file .env twine upload dist/*
// e.g. refused: uvx --from twine twine@6 upload dist/*
// e.g. refused: uv run -m twine upload dist/*
// e.g. refused: uv run --index-strategy unsafe-best-match twine upload dist/a.whl
pub(crate) fn uv_run(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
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
