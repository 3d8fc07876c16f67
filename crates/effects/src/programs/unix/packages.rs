//! The package managers of the machine.

use super::{Program, inspects, unless};
use crate::Act::{
    Build, ChangeLocalState, ChangeSystem, ControlService, Inspect, InstallGlobally, OpenShell, Publish, Query,
};
use crate::options::Spec;
use crate::programs::table::{Table, does, via};
use crate::reader::Run;
use crate::{Access, Arg};

pub(super) fn find(name: &str) -> Option<Program> {
    Some(match name {
        "apt" | "apt-get" | "aptitude" | "apt-mark" | "nala" => |run, args| APT.describe(run, args),
        "dnf" | "dnf5" | "microdnf" | "yum" | "zypper" | "apk" | "snap" | "flatpak" | "port" | "pkg" | "mas"
        | "choco" | "winget" | "scoop" => |run, args| COMMON.describe(run, args),
        "brew" => |run, args| BREW.describe(run, args),
        "pacman" | "yay" | "paru" => pacman,
        // e.g. read: dpkg -l | grep ssl; rpm -qa
        // e.g. destructive: dpkg -i app.deb
        // e.g. destructive: rpm -Uvh app.rpm
        // e.g. write: dpkg -x app.deb /tmp/app
        // e.g. destructive: dpkg-deb -x app.deb ~/app
        "dpkg" | "dpkg-deb" => |run, args| {
            let looks = "l|list|L|listfiles|s|status|S|search|p|c|contents|I|info|V|verify|get-selections|\
                print-architecture|print-foreign-architectures|compare-versions|dry-run|simulate";
            match args {
                [verb, _, folder] if verb.is("-x|-X|-R|--extract|--vextract|--raw-extract") => {
                    run.file(Access::Fill, folder)
                }
                _ if run.name() == "dpkg-deb" => unless(run, args, "c|contents|I|info|f|field|W|show", Build),
                _ => unless(run, args, looks, InstallGlobally),
            }
        },
        "rpm" => |run, args| unless(run, args, "q|query|V|verify|K|test|E|eval", InstallGlobally),
        "update-alternatives" | "alternatives" => |run, args| unless(run, args, "list|display|query", InstallGlobally),
        "softwareupdate" => |run, args| unless(run, args, "l|list|history", InstallGlobally),
        "xcode-select" => |run, args| unless(run, args, "p|print-path|v", InstallGlobally),
        "emerge" => |run, args| unless(run, args, "p|pretend|s|search|info", InstallGlobally),
        "ldconfig" => |run, args| unless(run, args, "p|print-cache", InstallGlobally),
        "add-apt-repository"
        | "apt-add-repository"
        | "apt-key"
        | "dpkg-reconfigure"
        | "installer"
        | "xbps-install"
        | "xbps-remove"
        | "nixos-rebuild"
        | "darwin-rebuild"
        | "nix-collect-garbage"
        | "do-release-upgrade" => |run, _| run.act(InstallGlobally),
        "apt-cache" | "dpkg-query" | "xbps-query" | "pkg-config" | "pkgconf" => inspects,
        "nix-env" | "nix-channel" => {
            |run, args| unless(run, args, "q|query|list|list-generations|dry-run", InstallGlobally)
        }
        // e.g. read: nix-store -q --references ./result
        // e.g. destructive: nix-store --gc
        "nix-store" => |run, args| match Spec::new("").parse(args) {
            options if options.has("gc|delete") => run.act(InstallGlobally),
            _ => unless(run, args, "q|query", Build),
        },
        // e.g. write: stow -n zsh
        // e.g. destructive: stow -t ~ zsh
        // e.g. destructive: chezmoi apply
        "stow" => |run, args| {
            let options = Spec::gnu("t|target= d|dir= n|no|simulate").parse(args);
            run.act(Build);
            run.files(Access::Fill, (!options.has("n")).then(|| options.value("t").unwrap_or("..".into())));
        },
        "chezmoi" | "home-manager" => |run, args| DOTFILES.describe(run, args),
        "nix" => |run, args| NIX.describe(run, args),
        // e.g. refused: nix-shell -p git --run 'git push'
        "nix-shell" => |run, args| {
            run.act(Build);
            match Spec::new("run|command=").parse(args).value("run") {
                Some(text) => run.runs_shell(text, &[]),
                None => run.act(OpenShell),
            }
        },
        _ => return None,
    })
}

// e.g. read: apt list --installed; apt-get -s install jq
// e.g. write: apt-get download jq
// e.g. destructive: apt-get update
// e.g. destructive: apt -o A=1 purge jq
const APT: Table = Table {
    options: Spec::new("o|option= c|config-file= t|target-release= s|simulate|dry-run|just-print|no-act"),
    entries: &[
        does(Inspect, "list|search|show*|info|policy|depends|rdepends|why*|changelog|check|help !-o|-c"),
        does(Inspect, "-s|--print-uris !-o|-c"),
        does(ChangeLocalState, "download|source !-o|-c"),
    ],
    otherwise: InstallGlobally,
};

// e.g. read: dnf info jq; apk info -L jq; snap list; apk add --simulate jq
// e.g. destructive: apk add --no-cache jq
// e.g. destructive: dnf history undo 3
const COMMON: Table = Table {
    options: Spec::new("enablerepo= disablerepo= repo= X|repository="),
    entries: &[
        does(Inspect, "list|ls|info|show|installed|outdated|version|policy|repolist|repos|lr|services|logs|help"),
        does(Inspect, "history $"),
        does(Query, "search|se|find|provides|whatprovides|repoquery|deplist|check-update|list-updates"),
        does(Inspect, "--simulate|--dry-run|--assumeno"),
        // e.g. refused: choco push shop.nupkg
        does(Publish, "push"),
        does(Build, "run"),
    ],
    otherwise: InstallGlobally,
};

// e.g. read: brew list --versions; brew --prefix openssl; brew services list; brew upgrade --dry-run
// e.g. destructive: brew install jq
// e.g. destructive: brew services restart postgresql
const BREW: Table = Table {
    options: Spec::new("n|dry-run"),
    entries: &[
        does(Inspect, "--prefix|--cellar|--cache|--repository|--repo|--env|-n"),
        does(
            Inspect,
            "list|ls|info|abv|desc|deps|uses|leaves|outdated|doctor|config|cat|shellenv|missing|tap-info|help",
        ),
        does(Inspect, "services|tap $"),
        does(Inspect, "services|bundle list|info|check"),
        does(Query, "search"),
        does(ControlService, "services"),
        does(Build, "audit|style|test|fetch|livecheck"),
        does(Build, "bundle dump !--global|-g|--file"),
    ],
    otherwise: InstallGlobally,
};

// e.g. read: pacman -Qi jq; pacman -Ss jq
// e.g. destructive: pacman -Syu
// e.g. destructive: pacman -Rs jq
fn pacman(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::gnu("Q|query S|sync F|files s|search i|info l|list g|groups p|print y|refresh").parse(args);
    let looks = options.has("Q|F|T") || options.has("S") && options.has("s|i|l|g|p");
    run.act(if looks && !options.has("y") { Inspect } else { InstallGlobally });
}

// e.g. read: nix search nixpkgs jq
// e.g. write: nix build .#app
// e.g. destructive: nix profile install nixpkgs#jq
// e.g. refused: nix develop -c git push
const NIX: Table = Table {
    options: Spec::new("extra-experimental-features= experimental-features=").in_order(),
    entries: &[
        does(Query, "search|path-info|why-depends|log"),
        does(Inspect, "profile|registry list|history"),
        does(InstallGlobally, "profile|registry|upgrade-nix"),
        does(InstallGlobally, "store gc|delete"),
        via(nix_shell, "develop|shell"),
        via(nix_run, "run"),
    ],
    otherwise: Build,
};

// e.g. write: nix run .#test
// e.g. escalated: nix run nixpkgs#terraform -- destroy
fn nix_run(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::new("").parse(args);
    run.act(Build);
    if let Some(program) = options.operand(0).and_then(|package| package.strip_prefix("nixpkgs#")) {
        run.launches(&[&[program], options.operands_from(1)].concat());
    }
}

fn nix_shell(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    run.act(Build);
    match args.splitn(2, |arg| arg.is("-c|--command")).nth(1) {
        Some(command) => run.launches(command),
        None => run.act(OpenShell),
    }
}

const DOTFILES: Table = Table {
    options: Spec::new("n|dry-run"),
    entries: &[
        does(ChangeSystem, "apply|update|switch|destroy|purge !--dry-run"),
        does(ChangeSystem, "--apply|-a !--dry-run"),
    ],
    otherwise: Build,
};
