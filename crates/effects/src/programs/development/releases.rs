//! Tools whose job is to publish, and the monorepo tools that can.

use super::node_tools::scripts_matching;
use super::{Program, launches_rest};
use crate::Act::*;
use crate::Arg;
use crate::options::Spec;
use crate::programs::table::{Table, does, via};
use crate::reader::Run;

pub(super) fn find(name: &str) -> Option<Program> {
    Some(match name {
        // e.g. write: npx semantic-release --dry-run
        // e.g. refused: npx release-it minor --ci
        "semantic-release" | "release-it" | "np" | "publish-please" | "clean-publish" | "fullrelease"
        | "cargo-release" | "dput" | "cpan-upload" => releases,
        // e.g. refused: npx bumpp --yes
        "bumpp" => |run, args| {
            run.act(if Spec::new("no-push").parse(args).has("no-push") { RecordHistory } else { Push });
        },
        // e.g. refused: mike deploy --push 1.0
        "ghp-import" | "mike" | "changelogen" => {
            |run, args| run.act(if Spec::gnu("p|push m= r= b=").parse(args).has("p") { Push } else { Build })
        }
        // e.g. refused: npx docusaurus deploy
        // e.g. refused: npx auto shipit
        // e.g. write: npx auto release -d; npx docusaurus deploy -h
        "docusaurus" | "auto" => |run, args| match args.split_first() {
            Some((verb, rest)) if verb.is("deploy|shipit|release|canary|next|latest") => releases(run, rest),
            _ => run.act(Build),
        },
        // e.g. refused: quarto publish gh-pages
        "quarto" | "changeset" | "vsce" | "ovsx" | "jsr" | "twine" | "flit" | "maturin" | "wasm-pack"
        | "pkg-pr-new" | "rush" | "electron-forge" | "conan" | "ansible-galaxy" | "buf" | "anaconda" | "hatchling"
        | "jreleaser" | "mkdocs" | "beachball" | "elm" | "nimble" | "snapcraft" | "cachix" | "expo" | "release-plz"
        | "devpi" | "charmcraft" | "cog" | "tfx" | "wally" | "cloudsmith" | "package_cloud" => {
            |run, args| PACKAGER.describe(run, args)
        }
        // e.g. write: electron-builder --publish never; earthly +test
        // e.g. refused: electron-builder -p always
        // e.g. refused: earthly --push +all
        "electron-builder" | "earthly" => |run, args| {
            let options = Spec::new("p|publish= push").parse(args);
            let publishes = options.is_on("push") || options.value("publish").is_some_and(|when| !when.is("never"));
            run.act(if publishes { Publish } else { Build });
        },
        "fastlane" | "web-ext" | "release-please" => |run, args| STORE.describe(run, args),
        "hf" | "huggingface-cli" | "ollama" => |run, args| MODELS.describe(run, args),
        // e.g. destructive: luarocks install busted
        // e.g. write: luarocks install --tree lua_modules busted
        // e.g. refused: opam publish
        // e.g. refused: opam exec -- git push
        "luarocks" | "opam" => |run, args| {
            if let [verb, command @ ..] = args
                && verb.is("exec")
            {
                return launches_rest(run, command);
            }
            PACKAGER.describe(run, args);
            if args.first().is_some_and(|verb| verb.is("install|remove"))
                && !Spec::new("").parse(args).has("tree|deps-only|help")
            {
                run.act(InstallGlobally);
            }
        },
        "lerna" => |run, args| LERNA.describe(run, args),
        "nx" => |run, args| NX.describe(run, args),
        // e.g. write: turbo run test --filter web
        // e.g. write: turbo run ship --dry-run
        // e.g. refused: npx turbo run test ship
        "turbo" => |run, args| {
            let options = Spec::new("F|filter= concurrency= dry|dry-run=?").parse(args);
            scripts_matching(run, if options.has("dry-run") { &[] } else { &options.operands });
        },
        "goreleaser" => |run, args| GORELEASER.describe(run, args),
        _ => return None,
    })
}

fn releases(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::new("d|dry-run").parse(args);
    let only_looks = options.is_on("dry-run|noop|preview|print|release-version|changelog") || options.has("h|help");
    run.act(if only_looks { Build } else { Publish });
}

// e.g. write: twine check dist/app.js
// e.g. write: npx jsr publish --dry-run
// e.g. refused: twine upload -r testpypi dist/*
// e.g. refused: mkdocs gh-deploy
const PACKAGER: Table = Table {
    options: Spec::new("r|repository= f|ini-file= p|pat="),
    entries: &[
        does(Publish, "publish|upload|push|release|full-release !--dry-run"),
        does(Publish, "collection|extension publish"),
        does(Push, "gh-deploy"),
        does(DeleteResource, "unpublish"),
        does(ChangeSystem, "login|logout"),
    ],
    otherwise: Build,
};

// e.g. write: lerna version --no-push
// e.g. refused: lerna version patch
// e.g. refused: lerna exec -- npm publish
const LERNA: Table = Table {
    options: Spec::new("scope= ignore= concurrency= loglevel="),
    entries: &[
        does(Publish, "publish !--dry-run"),
        does(Push, "version !--no-push|--no-git-tag-version|--dry-run"),
        via(launches_rest, "exec"),
        does(Inspect, "list=ls|changed|diff|info"),
    ],
    otherwise: Build,
};

// e.g. write: nx release version
// e.g. refused: npx nx release --yes
const NX: Table = Table {
    options: Spec::new("d|dry-run t|target= p|projects= filter="),
    entries: &[does(Publish, "release $ !--dry-run|--skip-publish"), does(Publish, "release publish !--dry-run")],
    otherwise: Build,
};

// e.g. write: goreleaser release --snapshot --clean
// e.g. write: goreleaser release --skip=publish,sign
// e.g. refused: goreleaser --clean
const GORELEASER: Table = Table {
    options: Spec::new("f|config= skip= p|parallelism= timeout="),
    entries: &[via(goreleaser, "release|publish|continue"), via(goreleaser, "$")],
    otherwise: Build,
};

fn goreleaser(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = GORELEASER.options.parse(args);
    let skips = options.values("skip").any(|steps| steps.outline().split(',').any(|step| step == "publish"));
    run.act(if skips || options.is_on("snapshot|skip-publish|v|h") { Build } else { Publish });
}

// e.g. write: fastlane test
// e.g. refused: bundle exec fastlane ios release
// e.g. refused: fastlane pilot upload
// e.g. refused: web-ext sign
const STORE: Table = Table {
    options: Spec::new("env="),
    entries: &[
        does(Build, "deliver|supply|pilot init|download*|list|builds"),
        does(Publish, "** deliver|supply|pilot|upload_to_*|release|beta|deploy|github-release !--dry-run"),
        does(Publish, "sign"),
        does(DeleteResource, "match nuke"),
    ],
    otherwise: Build,
};

// e.g. read: ollama list
// e.g. write: hf download org/model
// e.g. refused: hf upload org/model .
// e.g. refused: ollama push org/model
// e.g. escalated: hf repo delete org/model
const MODELS: Table = Table {
    options: Spec::new("token= repo-type="),
    entries: &[
        does(Publish, "upload|upload-large-folder|push"),
        does(DeleteResource, "repo|repos|repo-files delete"),
        does(ChangeRemote, "repo|repos create|move"),
        does(ChangeSystem, "** login|logout"),
        does(Inspect, "list|ls|ps|show|version"),
    ],
    otherwise: ChangeLocalState,
};
