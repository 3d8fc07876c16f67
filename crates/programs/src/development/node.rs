//! npm, pnpm, yarn and bun, which share most of their subcommands.

use askfirst_effects::Act::*;
use askfirst_effects::{Access, Arg, Options, Run, Spec, Value};

use super::package_scripts::{Scripts, enter_member};
use super::{is_switched_on, joined, launches_as};
use crate::records;

pub(crate) fn corepack(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    match args.first().map_or("", |verb| verb.outline()) {
        "enable" | "disable" => run.act(InstallGlobally),
        // e.g. destructive: corepack prepare pnpm@9 --activate
        "install" | "prepare" if args.iter().any(|it| it.is("-g|--global|--activate")) => run.act(InstallGlobally),
        "use" | "up" | "install" | "prepare" | "pack" | "cache" => run.act(InstallLocally),
        _ => execute(run, args),
    }
}

pub(crate) fn pnpm_test(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    named_script(run, "test", args);
}

pub(crate) fn pnpm_start(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    named_script(run, "start", args);
}

pub(crate) fn pnpm_stop(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    named_script(run, "stop", args);
}

pub(crate) fn pnpm_restart(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    named_script(run, "restart", args);
}

pub(crate) fn pnpm_explore(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    run.runs_shell(&joined(records::NPM.options().parse(args).operands_from(1)), &[]);
}

/// Subcommands that are never taken for a script.
const BUILT_IN: &str = "access|add|adduser|audit|bin|cache|config|create|dedupe|deprecate|dist-tag|dlx|exec|global|help|\
    i|import|info|init|install|licenses|link|list|login|logout|ls|npm|outdated|owner|pack|patch|pm|prune|publish|\
    rebuild|remove|rm|root|run|run-script|self-update|set|store|tag|uninstall|unlink|unpublish|up|update|upgrade|\
    version|view|whoami|why|x";

// e.g. write: npm --prefix web test
// e.g. write: yarn lint --fix
// e.g. write: bun test
// e.g. write: bun src/index.ts
// e.g. escalated: pnpm nuke
// e.g. escalated: cd web && yarn build
// e.g. escalated: pnpm rimraf src
// e.g. refused: yarn workspace web npm publish
// e.g. refused: yarn workspaces foreach -A npm publish
// e.g. refused: pnpm -r --filter web publish
// e.g. refused: npm -w test publish
// e.g. refused: npm run -w web ship
// e.g. refused: pnpm -w ship
// e.g. refused: bun ship
pub(crate) fn manager(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let is_npm = run.name().ends_with("npm") && run.name() != "pnpm";
    let options =
        if is_npm { records::NPM.options().parse(args) } else { records::PNPM.options().in_order().parse(args) };
    let is_global = options.has("global");
    options.value("cwd").into_iter().filter(|_| !is_global).for_each(|folder| run.enter(folder));
    options.value("filter").into_iter().for_each(|member| enter_member(run, member));
    match options.operands.as_slice() {
        _ if is_npm => records::NPM.describe(run, args),
        _ if run.name() == "bun" && options.has("e|eval|p|print") => launches_as(run, "node".into(), args),
        [] if run.name().starts_with("yarn") && !options.has("version|help") => install(run, args),
        [verb, member, rest @ ..] if verb.is("workspace") => {
            enter_member(run, *member);
            launches_as(run, Arg::new(run.name()), rest);
        }
        // e.g. refused: pnpm recursive publish
        [verb, rest @ ..] if run.name() == "pnpm" && verb.is("recursive|multi|m") => {
            launches_as(run, "pnpm".into(), rest)
        }
        // e.g. refused: yarn workspaces run ship
        [verb, each, rest @ ..] if verb.is("workspaces") && each.is("run") => run_script(run, rest),
        [verb, each, rest @ ..] if verb.is("workspaces") && each.is("foreach") => {
            let command = Spec::new("from= include= exclude= j|jobs=").in_order().parse(rest).operands;
            launches_as(run, Arg::new(run.name()), &command);
        }
        [verb, ..] if run.name() == "bun" && verb.is("test|build") => {
            super::builds_into(run, &Spec::new("outdir|outfile=").parse(args), "outdir");
        }
        // e.g. destructive: bun upgrade
        [verb, ..] if run.name() == "bun" && verb.is("upgrade") => run.act(InstallGlobally),
        [verb, what, ..] if verb.is("env") && what.is("use|add|remove|rm") => run.act(InstallGlobally),
        [verb, rest @ ..] if !verb.is(BUILT_IN) && verb.literal().is_some() && !may_be_value(&options) => {
            script_or_program(run, *verb, rest);
        }
        _ => records::PNPM.describe(run, args),
    }
}

/// Whether the first operand may be the value of an option that stands before a built-in subcommand.
fn may_be_value(options: &Options<'_>) -> bool {
    options.position(0).is_some_and(|position| options.follows_unlisted(position))
        && options.operand(1).is_some_and(|next| next.is(BUILT_IN))
}

pub(crate) fn run_script(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    if run.name() == "npm" {
        // npm keeps the options before `--` for itself.
        if let Some((name, rest)) = records::NPM.options().parse(args).operands.split_first() {
            Scripts::nearest(run).run(run, *name, rest);
        }
    } else if let Some((name, rest)) = records::PNPM.options().in_order().parse(args).operands.split_first() {
        script_or_program(run, *name, rest);
    }
}

fn named_script(run: &mut Run<'_, '_>, name: &'static str, args: &[Arg<'_>]) {
    Scripts::nearest(run).run(run, name.into(), &records::NPM.options().parse(args).operands);
}

/// `yarn NAME`: a script if there is one, and else an installed program or, for bun, a file.
fn script_or_program(run: &mut Run<'_, '_>, name: Arg<'_>, args: &[Arg<'_>]) {
    let scripts = Scripts::nearest(run);
    if scripts.has(name) || name.is("test|start|install|build|dev|clean|format|env|time|watch") {
        scripts.run(run, name, args.strip_prefix(&["--".into()]).unwrap_or(args));
    } else if name.outline().ends_with(".sh") {
        run.runs_script(name, args);
    } else if run.name() == "bun" && (name.is("-") || name.outline().contains('.')) {
        run.act(Build);
        launches_as(run, "node".into(), &[&[name], args].concat());
    } else {
        run.act(Build);
        launches_as(run, name, args);
    }
}

// e.g. destructive: cd ../other && npm install
// e.g. destructive: npm_config_global=true npm i typescript
// e.g. write: npm_config_prefix=/tmp/g npm i -g typescript
pub(crate) fn install(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = records::PNPM.options().parse(args);
    if options.is_on("dry-run") {
        run.act(Query);
    } else if options.is_on("global")
        || options.value("location").is_some_and(|it| it.could_be("global"))
        || is_switched_on(run, "npm_config_global|NPM_CONFIG_GLOBAL")
    {
        let prefix =
            run.exported("npm_config_prefix").or(run.exported("NPM_CONFIG_PREFIX")).filter(|_| run.name() == "npm");
        super::installs_globally_unless_into(run, options.value("prefix").or(prefix.as_ref().map(Value::as_arg)));
    } else {
        super::changes_project(run, InstallLocally);
        run.files(Access::Fill, options.has("prefix").then_some("."));
        if options.operands.is_empty() && !options.is_on("ignore-scripts") {
            Scripts::nearest(run).run_lifecycle(run, "preinstall install postinstall prepare");
        }
    }
}

pub(crate) fn configure(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let is_local = Spec::new("L|location=").parse(args).value("location").is_some_and(|it| it.is("project"));
    run.act(if is_local { InstallLocally } else { ChangeSystem });
}

// e.g. read: npm version
// e.g. write: npm version patch
pub(crate) fn version(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    if args.iter().all(|arg| arg.is("--json")) {
        return run.act(Inspect);
    }
    run.act(RecordHistory);
    Scripts::nearest(run).run_lifecycle(run, "preversion version postversion");
}

// e.g. write: npx -y tsc --noEmit
// e.g. escalated: npx rimraf@5 src
// e.g. escalated: npx -p x -c 'git reset --hard'
// e.g. refused: pnpm dlx @vscode/vsce@latest publish
// e.g. refused: npm exec -- @changesets/cli publish
pub(crate) fn execute(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    const EXECUTE: Spec =
        Spec::new("p|package= call= C|prefix|dir|cwd= F|filter|workspace= registry= cache= c|shell-mode");
    let options = EXECUTE.in_order().parse(args);
    if let Some(text) = options.value("call") {
        return run.runs_shell(text, &[]);
    }
    match options.operands.as_slice() {
        [] if options.has("v|version|h|help") => run.act(Inspect),
        [] => run.act(OpenShell),
        words if options.has("shell-mode") => run.runs_shell(&joined(words), &[]),
        [text] if text.outline().contains(' ') => run.runs_shell(text, &[]),
        [package, rest @ ..] if program_of(*package).starts_with("create-") => {
            run.launches(&[&[program_of(*package)], rest].concat());
            super::scaffolds::scaffolds(run, rest);
        }
        [package, rest @ ..] => {
            run.act(Build);
            launches_as(run, program_of(*package), rest.strip_prefix(&["--".into()]).unwrap_or(rest));
        }
    }
}

/// The program that a package such as `@scope/name-cli@2` provides.
fn program_of(package: Arg<'_>) -> Arg<'_> {
    let (scope, name) = package.strip_prefix("@").and_then(|it| it.split_once('/')).unwrap_or((package, package));
    let name = name.split_once('@').map_or(name, |(name, _)| name);
    match name.outline() {
        "cli" if scope.is("changesets") => "changeset".into(),
        "cli" if scope.is("angular") => "ng".into(),
        "cli" if scope.is("nestjs") => "nest".into(),
        "cli" => scope,
        "claude-code" => "claude".into(),
        name if crate::registry::built_in(name).is_some() => Arg::new(name),
        name => Arg::new(["-cli", "-tools", "-ai"].iter().find_map(|it| name.strip_suffix(it)).unwrap_or(name)),
    }
}
