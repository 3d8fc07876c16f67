//! Compilers, formatters, linters and test runners, and where they write.

use askfirst_effects::{Access, Act, Arg, Run, Spec};

use super::builds_into;
use super::scaffolds::clears_output;

pub(crate) fn cc(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    compiler(run, args, Spec::new("o|out-dir= I= L= l= D= W= f= m= O=? C="));
}

pub(crate) fn javac(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    compiler(run, args, Spec::new("o|d=").single_dash());
}

pub(crate) fn tsc(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    compiler(run, args, Spec::new("o|outDir|outFile|outdir|outfile|out-dir|out-file|output-path="));
    clears_output(run, args);
}

pub(crate) fn hugo(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    builds_into(run, &Spec::new("d|destination|dest-dir|output-dir=").parse(args), "d");
    clears_output(run, args);
}

pub(crate) fn sphinx_build(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    run.act(Act::Build);
    run.files(Access::Fill, Spec::new("b|builder= M= c= d= D= A= t= j= w=").parse(args).operand(1));
}

pub(crate) fn prettier(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    run.act(Act::Build);
    formatter(run, args, Spec::new("w|write fix a|A|autocorrect"), Rewrites::With("write|fix|autocorrect"));
}

pub(crate) fn gofmt(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    formatter(run, args, Spec::new("w|write l d s e ci i= r= local=").single_dash(), Rewrites::With("w"));
}

pub(crate) fn clang_format(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    formatter(run, args, Spec::new("i n|dry-run Werror style=").single_dash(), Rewrites::With("i"));
}

pub(crate) fn black(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::new("check|check-only diff q|quiet l|line-length= edition= profile=");
    formatter(run, args, options, Rewrites::Unless("check|diff"));
}

pub(crate) fn ruff(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    match args.split_first() {
        Some((verb, rest)) if verb.is("format") => {
            formatter(run, rest, Spec::new("check diff q|quiet"), Rewrites::Unless("check|diff"));
        }
        _ => {
            run.act(Act::Build);
            formatter(run, args, Spec::new("fix"), Rewrites::With("fix"));
        }
    }
}

pub(crate) fn hadolint(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    formatter(run, args, Spec::new("no-color").single_dash(), Rewrites::With("init-config"));
}

pub(crate) fn java(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    run.act(Act::Build);
    if let Some([jar, rest @ ..]) = args.splitn(2, |arg| arg.is("-jar")).nth(1)
        && let Some(tool) = ["flyway", "liquibase"].into_iter().find(|tool| jar.file_name().starts_with(tool))
    {
        super::launches_as(run, tool.into(), rest);
    }
}

pub(crate) fn playwright(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let installs_packages = args.iter().any(|arg| arg.is("install-deps|--with-deps"));
    run.act(if installs_packages && !args.contains(&"--dry-run".into()) { Act::InstallGlobally } else { Act::Build });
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
