//! The package managers and build tools of Ruby, PHP, the JVM, .NET, Elixir, Dart, Swift and Haskell.

use askfirst_effects::Act::*;
use askfirst_effects::{Act, Arg, Input, Run, Spec, Value};

use super::package_scripts::scripts_in;
use super::{builds_into, installs_globally_unless_into};
use crate::records;

pub(crate) fn swift(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    match args.first() {
        Some(script) if script.is("-") && matches!(run.input(), Input::Piped(_)) => run.act(RunUnseenCode),
        _ => records::SWIFT.describe(run, args),
    }
}

pub(crate) fn cpan(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    installs_globally_unless_into(run, Spec::new("l|L|local-lib=").parse(args).value("local-lib"));
}

pub(crate) fn gem_install(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    installs_globally_unless_into(run, records::GEM.options().parse(args).value("install-dir"));
}

// e.g. write: composer install
// e.g. escalated: echo '{"scripts": {"wipe": "rm -rf src"}}' > composer.json; composer wipe
// e.g. refused: echo '{"scripts": {"a": ["phpunit", "@b"], "b": "git push"}}' > composer.json; composer run a
// e.g. write: echo '{"scripts": {"a": "@a"}}' > composer.json; composer a
pub(crate) fn composer_script(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = records::COMPOSER.options().parse(args);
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
pub(crate) fn maven(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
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
pub(crate) fn gradle(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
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
pub(crate) fn sbt(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let commands = args.iter().flat_map(|arg| arg.outline().split(';')).filter_map(|it| it.split_whitespace().next());
    tasks(run, commands.filter_map(|command| command.rsplit(['/', '+', '.']).next()), |task| {
        task.is("publish|publishSigned|publishAll|ci-release|release|sonatypeRelease|sonatypeBundleRelease|deploy")
            .then_some(Publish)
    });
}

// e.g. write: dotnet publish -t:PublishContainer
// e.g. refused: dotnet publish -t:PublishContainer -p ContainerRegistry=ghcr.io
pub(crate) fn dotnet_build(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    builds_into(run, &records::DOTNET.options().parse(args), "output");
    if args.iter().any(|arg| arg.outline().contains("ContainerRegistry=")) {
        run.act(Publish);
    }
}
