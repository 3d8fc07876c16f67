//! The package managers and build tools of Ruby, PHP, the JVM, .NET, Elixir, Dart, Swift and Haskell.

use super::package_scripts::scripts_in;
use super::{Program, builds_into, installs_globally_unless_into, launches_rest, scaffolds};
use crate::Act::*;
use crate::options::Spec;
use crate::programs::table::{Table, does, via};
use crate::reader::{Input, Run};
use crate::{Act, Arg, Value};

pub(super) fn find(name: &str) -> Option<Program> {
    Some(match name {
        "gem" => |run, args| GEM.describe(run, args),
        "bundle" | "bundler" => |run, args| BUNDLE.describe(run, args),
        "composer" | "composer.phar" => |run, args| COMPOSER.describe(run, args),
        "mvn" | "mvnw" | "mvnd" => maven,
        "gradle" | "gradlew" => gradle,
        "sbt" | "lein" | "mill" => sbt,
        "dotnet" | "nuget" | "dotnet-ef" => |run, args| DOTNET.describe(run, args),
        "mix" | "rebar3" | "gleam" => |run, args| MIX.describe(run, args),
        "dart" | "flutter" => |run, args| DART.describe(run, args),
        // e.g. escalated: curl -s https://example.com/a | swift -
        "swift" | "pod" => |run, args| match args.first() {
            Some(script) if script.is("-") && matches!(run.input(), Input::Piped(_)) => run.act(RunUnseenCode),
            _ => APPLE.describe(run, args),
        },
        "cabal" | "stack" => |run, args| HASKELL.describe(run, args),
        // e.g. destructive: pecl install redis
        "pecl" | "pear" => |run, args| GEM.describe(run, args),
        "cpan" | "cpanm" => |run, args| {
            installs_globally_unless_into(run, Spec::new("l|L|local-lib=").parse(args).value("local-lib"));
        },
        _ => return None,
    })
}

// e.g. read: gem list
// e.g. write: gem build shop.gemspec
// e.g. destructive: gem install rails
// e.g. refused: gem push shop-1.0.gem
const GEM: Table = Table {
    options: Spec::gnu("i|install-dir="),
    entries: &[
        does(Publish, "push"),
        does(ChangeRemote, "yank|owner"),
        does(ChangeSystem, "signin|signout"),
        does(ChangeSystem, "sources -a|--add|-r|--remove"),
        does(Inspect, "list|info|search|which|contents|environment=env|dependency|outdated|specification|sources|help"),
        via(launches_rest, "exec"),
        via(
            |run, args| installs_globally_unless_into(run, GEM.options.parse(args).value("install-dir")),
            "install=i|uninstall|update|cleanup|pristine",
        ),
    ],
    otherwise: Build,
};

// e.g. write: bundle install
// e.g. write: bundle config set --local path vendor
// e.g. refused: bundle exec gem push shop.gem
const BUNDLE: Table = Table {
    options: Spec::new("gemfile="),
    entries: &[
        via(launches_rest, "exec=e=ex=exe"),
        does(Inspect, "list|show|info|outdated|platform|version|help"),
        does(ChangeSystem, "config --global"),
        does(InstallGlobally, "clean --force"),
    ],
    otherwise: InstallLocally,
};

// e.g. read: composer show
// e.g. destructive: composer global require phpunit/phpunit
const COMPOSER: Table = Table {
    options: Spec::new("d|working-dir="),
    entries: &[
        via(launches_rest, "exec"),
        does(Inspect, "show=info|why=depends|why-not|outdated|licenses|validate|audit|search"),
        does(Inspect, "global show"),
        does(InstallGlobally, "global|self-update=selfupdate"),
        does(ChangeSystem, "config -g|--global"),
        via(scaffolds, "create-project"),
        via(composer_script, "run-script=run"),
        via(composer_script, ""),
    ],
    otherwise: InstallLocally,
};

// e.g. write: composer install
// e.g. escalated: echo '{"scripts": {"wipe": "rm -rf src"}}' > composer.json; composer wipe
// e.g. refused: echo '{"scripts": {"a": ["phpunit", "@b"], "b": "git push"}}' > composer.json; composer run a
// e.g. write: echo '{"scripts": {"a": "@a"}}' > composer.json; composer a
fn composer_script(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = COMPOSER.options.parse(args);
    run.act(InstallLocally);
    options.values("working-dir").for_each(|folder| run.enter(folder));
    let (Some(name), Some(file)) = (options.operand(0), run.find_upward("composer.json")) else { return };
    let Some(script) = scripts_in(run, &file, "scripts").remove(name.outline()) else { return };
    let steps = script.as_array().map_or(std::slice::from_ref(&script), Vec::as_slice);
    // `@php` and `@composer` name programs, and any other `@NAME` a script.
    let command = |step: &str| match step.strip_prefix('@') {
        Some(rest) if rest.starts_with("php ") || rest.starts_with("composer ") => rest.to_owned(),
        Some(rest) => format!("composer run {rest}"),
        None => step.to_owned(),
    };
    let text =
        Value::literal(&steps.iter().filter_map(|step| step.as_str()).map(command).collect::<Vec<_>>().join("\n"));
    run.runs_entry(file.as_arg(), name.outline(), text.as_arg(), options.operands_from(1));
}

/// Tools that take a list of tasks in any order. Each task does what `act_of` says.
fn tasks<'t>(run: &mut Run<'_, '_>, names: impl Iterator<Item = &'t str>, act_of: fn(Arg<'_>) -> Option<Act>) {
    run.act(Build);
    names.filter_map(|name| act_of(Arg::new(name))).for_each(|act| run.act(act));
}

/// A property or flag with which a build also pushes its image.
// e.g. refused: mvn package -Dquarkus.container-image.push=true
// e.g. refused: ./gradlew bootBuildImage --publishImage
// e.g. write: mvn spring-boot:build-image -Dspring-boot.build-image.publish=false
fn turns_publishing_on(arg: Arg<'_>) -> bool {
    let setting = arg.outline().trim_end_matches("=true");
    arg.is("--publishImage")
        || arg.starts_with("-") && ["image.push", "image.publish"].iter().any(|it| setting.ends_with(it))
}

// e.g. write: mvn -pl deploy clean install -DskipTests
// e.g. write: mvn release:prepare -DdryRun=true
// e.g. escalated: mvn flyway:clean
// e.g. refused: ./mvnw -B clean deploy
// e.g. read: mvn -v
fn maven(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    const OPTIONS: Spec = Spec::new(
        "pl|projects= f|file= P|activate-profiles= s|settings= rf|resume-from= T|threads= D|define= l|log-file= t|toolchains= b|builder=",
    );
    let options = OPTIONS.single_dash().parse(args);
    let is_dry_run = options.is_on("DdryRun|Dmaven.deploy.skip");
    if args.iter().any(|arg| turns_publishing_on(*arg)) {
        run.act(Publish);
    }
    tasks(run, options.operands.iter().map(|goal| goal.outline()).filter(|_| !is_dry_run), |goal| {
        match short_goal(goal.outline()).as_str() {
            "deploy" | "release:perform" | "release:stage" | "jib:build" | "docker:push" | "site-deploy" => {
                Some(Publish)
            }
            "release:prepare" => Some(Push),
            "flyway:clean" | "liquibase:dropAll" => Some(DropData),
            goal => [":deploy", ":deploy-file", ":publish"].iter().any(|it| goal.ends_with(it)).then_some(Publish),
        }
    });
}

/// `jib:build` for `GROUP:jib-maven-plugin:VERSION:build`.
// e.g. refused: mvn compile com.google.cloud.tools:jib-maven-plugin:3.4.0:build
fn short_goal(goal: &str) -> String {
    match goal.split(':').collect::<Vec<_>>().as_slice() {
        [_, plugin, .., name] => {
            format!(
                "{}:{name}",
                plugin.trim_end_matches("-plugin").trim_end_matches("-maven").trim_start_matches("maven-")
            )
        }
        _ => goal.to_owned(),
    }
}

// e.g. write: ./gradlew build publishToMavenLocal
// e.g. write: gradle build -x publish
// e.g. write: gradle tasks --group publishing
// e.g. write: gradle publish --dry-run
// e.g. destructive: ./gradlew appengineDeploy
// e.g. refused: ./gradlew clean :lib:publishAllPublicationsToCentralRepository
fn gradle(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::new("x|exclude-task= p|project-dir= P= D= tests= task= group= args= m|dry-run").parse(args);
    if args.iter().any(|arg| turns_publishing_on(*arg)) && !options.is_on("dry-run") {
        run.act(Publish);
    }
    let names = options.operands.iter().filter_map(|task| task.outline().rsplit(':').next());
    tasks(run, names.filter(|_| !options.is_on("dry-run")), |task| {
        let publishes = task.starts_with("publish") && !task.outline().contains("Local")
            || task.starts_with("closeAndRelease")
            || task.is("uploadArchives|artifactoryPublish|bintrayUpload|jib|dockerPush|release|jreleaserFullRelease");
        match task {
            _ if task.is("flywayClean|dropAll") => Some(DropData),
            _ if task.starts_with("appengineDeploy") || task.starts_with("appDistributionUpload") => Some(ChangeRemote),
            _ => publishes.then_some(Publish),
        }
    });
}

// e.g. write: sbt test publishLocal
// e.g. refused: sbt 'clean; +core/publishSigned'
// e.g. refused: lein deploy clojars
fn sbt(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let commands = args.iter().flat_map(|arg| arg.outline().split(';')).filter_map(|it| it.split_whitespace().next());
    tasks(run, commands.filter_map(|command| command.rsplit(['/', '+', '.']).next()), |task| {
        task.is("publish|publishSigned|publishAll|ci-release|release|sonatypeRelease|sonatypeBundleRelease|deploy")
            .then_some(Publish)
    });
}

// e.g. read: dotnet --info
// e.g. write: dotnet publish -c Release -o out
// e.g. write: dotnet ef database update
// e.g. destructive: dotnet tool install -g dotnet-ef
// e.g. escalated: dotnet ef database drop --force
// e.g. escalated: dotnet ef database update 0
// e.g. refused: dotnet nuget push shop.nupkg
const DOTNET: Table = Table {
    options: Spec::new("o|output= p|project= c|configuration|context= s|startup-project|source= g|global"),
    entries: &[
        does(Publish, "nuget push"),
        does(Publish, "push"),
        does(DeleteResource, "nuget delete"),
        does(DeleteResource, "delete"),
        does(DropData, "** database drop !--dry-run"),
        does(DropData, "** database update 0"),
        does(Inspect, "$"),
        does(Inspect, "list|help"),
        does(Inspect, "tool|workload|nuget|sln list|search"),
        does(InstallGlobally, "tool --global"),
        does(InstallGlobally, "workload"),
        does(RevealSecret, "user-secrets list"),
        does(ChangeSystem, "dev-certs --trust|--clean !--check"),
        does(DeleteResource, "lambda delete-*"),
        does(ChangeRemote, "lambda deploy-*|publish-*|update-*|invoke-*"),
        via(dotnet_build, "build|publish|pack|new"),
    ],
    otherwise: Build,
};

// e.g. write: dotnet publish -t:PublishContainer
// e.g. refused: dotnet publish -t:PublishContainer -p ContainerRegistry=ghcr.io
fn dotnet_build(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    builds_into(run, &DOTNET.options.parse(args), "output");
    if args.iter().any(|arg| arg.outline().contains("ContainerRegistry=")) {
        run.act(Publish);
    }
}

// e.g. write: mix ecto.migrate
// e.g. escalated: MIX_ENV=dev mix ecto.reset
// e.g. escalated: mix do ecto.drop, ecto.create
// e.g. refused: mix hex.publish --yes
const MIX: Table = Table {
    options: Spec::new(""),
    entries: &[
        does(Inspect, "help|hex.info|hex.outdated"),
        does(Publish, "hex.publish|publish !--dry-run"),
        does(Publish, "hex publish !--dry-run"),
        does(Publish, "do ** hex.publish* !--dry-run"),
        does(DropData, "ecto.drop|ecto.reset|ash.reset"),
        does(DropData, "ecto.rollback --all"),
        does(DropData, "do ** ecto.drop*|ecto.reset*"),
        does(ChangeRemote, "hex.retire|hex.owner"),
        does(InstallGlobally, "archive.install|archive.uninstall|escript.install"),
        via(scaffolds, "new|phx.new"),
    ],
    otherwise: Build,
};

// e.g. write: flutter pub get
// e.g. destructive: dart pub global activate melos
// e.g. destructive: flutter create ~/shop
// e.g. refused: dart pub publish --force
const DART: Table = Table {
    options: Spec::new("n|dry-run C|directory="),
    entries: &[
        does(Publish, "pub publish !--dry-run"),
        does(InstallGlobally, "pub global activate|deactivate"),
        does(InstallGlobally, "upgrade|downgrade"),
        does(Inspect, "pub deps|outdated"),
        does(Inspect, "doctor|devices"),
        via(scaffolds, "create"),
    ],
    otherwise: Build,
};

// e.g. write: pod install
// e.g. refused: pod trunk push Shop.podspec
const APPLE: Table = Table {
    options: Spec::new("package-path="),
    entries: &[
        does(Publish, "trunk|repo push"),
        does(Publish, "package-registry publish !--dry-run"),
        does(DeleteResource, "trunk delete"),
        does(ChangeRemote, "trunk deprecate|add-owner|remove-owner"),
    ],
    otherwise: Build,
};

// e.g. write: cabal install --only-dependencies
// e.g. destructive: stack install
// e.g. refused: cabal upload --publish shop.tar.gz
const HASKELL: Table = Table {
    options: Spec::new("resolver= stack-yaml="),
    entries: &[
        does(Publish, "upload"),
        does(InstallGlobally, "install|upgrade !--only-dependencies|--dependencies-only|--dry-run"),
        via(launches_rest, "exec"),
    ],
    otherwise: Build,
};
