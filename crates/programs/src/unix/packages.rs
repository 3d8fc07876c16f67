//! The package managers of the machine.

use askfirst_effects::Act::{Build, Inspect, InstallGlobally, OpenShell};
use askfirst_effects::{Access, Arg, Run, Spec};

use super::unless;

pub(crate) fn dpkg(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let looks = "l|list|L|listfiles|s|status|S|search|p|c|contents|I|info|V|verify|get-selections|\
                print-architecture|print-foreign-architectures|compare-versions|dry-run|simulate";
    match args {
        [verb, _, folder] if verb.is("-x|-X|-R|--extract|--vextract|--raw-extract") => run.file(Access::Fill, folder),
        _ if run.name() == "dpkg-deb" => unless(run, args, "c|contents|I|info|f|field|W|show", Build),
        _ => unless(run, args, looks, InstallGlobally),
    }
}

pub(crate) fn nix_store(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    match Spec::new("").parse(args) {
        options if options.has("gc|delete") => run.act(InstallGlobally),
        _ => unless(run, args, "q|query", Build),
    }
}

pub(crate) fn stow(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::gnu("t|target= d|dir= n|no|simulate").parse(args);
    run.act(Build);
    run.files(Access::Fill, (!options.has("n")).then(|| options.value("t").unwrap_or("..".into())));
}

pub(crate) fn nix_shell_command(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    run.act(Build);
    match Spec::new("run|command=").parse(args).value("run") {
        Some(text) => run.runs_shell(text, &[]),
        None => run.act(OpenShell),
    }
}

// e.g. read: pacman -Qi jq; pacman -Ss jq
// e.g. destructive: pacman -Syu
// e.g. destructive: pacman -Rs jq
pub(crate) fn pacman(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::gnu("Q|query S|sync F|files s|search i|info l|list g|groups p|print y|refresh").parse(args);
    let looks = options.has("Q|F|T") || options.has("S") && options.has("s|i|l|g|p");
    run.act(if looks && !options.has("y") { Inspect } else { InstallGlobally });
}

// e.g. write: nix run .#test
// e.g. escalated: nix run nixpkgs#terraform -- destroy
pub(crate) fn nix_run(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::new("").parse(args);
    run.act(Build);
    if let Some(program) = options.operand(0).and_then(|package| package.strip_prefix("nixpkgs#")) {
        run.launches(&[&[program], options.operands_from(1)].concat());
    }
}

pub(crate) fn nix_shell(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    run.act(Build);
    match args.splitn(2, |arg| arg.is("-c|--command")).nth(1) {
        Some(command) => run.launches(command),
        None => run.act(OpenShell),
    }
}
