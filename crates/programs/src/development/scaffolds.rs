//! Programs that lay out a project or a build in a folder, and can be told to clear it first.

use askfirst_effects::{Access, Act, Arg, Input, Run, Spec};

/// Makes a project in the folder that an operand names. Any other, such as a template, is no path out of the workspace.
// e.g. escalated: npm create vite@latest web -- --template react --overwrite
// e.g. escalated: pnpm create vue . -f
// e.g. escalated: npx create-anything@2 src --force
// e.g. escalated: npx degit acme/starter web --force
// e.g. escalated: yes | npx create-vite web
// e.g. escalated: npx nuxi init web --force
// e.g. escalated: rails new . --force
// e.g. escalated: ng new shop --directory web --force
// e.g. escalated: npx @angular/cli new app --directory . --force
// e.g. write: npm create vite@latest shop -- --overwrite; npm create vite . -- --overwrite=ignore; npm init -y --force
// e.g. write: mkdir shop && cd shop && npx create-vue . --force
// e.g. write: cd /tmp/clone && npx create-vue . --force
pub(crate) fn scaffolds(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let args: Vec<_> = args.iter().copied().filter(|arg| !arg.is("--")).collect();
    let options = Spec::new("t|template= e|example= import-alias= directory= f|force").parse(&args);
    let keeps = args.iter().any(|arg| arg.is("ignore|--overwrite=ignore"));
    let replaces = options.is_on("force|overwrite") && !keeps || says_yes(run);
    run.act(Act::InstallLocally);
    for folder in options.operands.iter().copied().chain(options.value("directory")).filter(|path| !path.is_unknown()) {
        lays_out(run, folder, replaces);
    }
}

fn lays_out(run: &mut Run<'_, '_>, folder: Arg<'_>, replaces: bool) {
    run.file(Access::Fill, folder);
    if replaces {
        clears(run, folder);
    }
}

// e.g. escalated: dotnet new webapi --force
// e.g. escalated: dotnet new webapi -n web --force
// e.g. write: dotnet new webapi; dotnet new webapi -o api --force; dotnet new gitignore --force
pub(crate) fn dotnet_new(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    const NO_PROJECTS: &str = "install|uninstall|update|list|search|details|buildprops|editorconfig|gitattributes|\
        gitignore|globaljson|nugetconfig|sln|tool-manifest";
    let options = Spec::new("o|output= n|name= f|framework=").parse(args);
    run.act(Act::Build);
    let is_project = options.operand(0).is_some_and(|template| !template.is(NO_PROJECTS));
    let replaces = is_project && options.is_on("force") && !options.is_on("dry-run");
    let folder = options.value("output").or(options.value("name").filter(|name| !name.is_unknown()));
    folder.or(replaces.then_some(".".into())).into_iter().for_each(|folder| lays_out(run, folder, replaces));
}

// e.g. escalated: copier copy --overwrite gh:a/b .
// e.g. escalated: uvx copier recopy -f
// e.g. write: copier copy gh:a/b .; copier copy -f ~/other shop; copier copy --pretend -w gh:a/b .
pub(crate) fn copier(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::new("d|data= data-file= a|answers-file= r|vcs-ref= x|exclude= s|skip=").parse(args);
    run.act(Act::InstallLocally);
    let replaces = options.is_on("w|overwrite|f|force") && !options.is_on("n|pretend");
    let folder = options.operands.last().copied().unwrap_or(".".into());
    if !folder.is_unknown() {
        lays_out(run, folder, replaces);
    }
}

/// The template names the project's folder, so it may be any that is there.
// e.g. escalated: cookiecutter gh:a/b --overwrite-if-exists
// e.g. write: cookiecutter gh:a/b; cookiecutter -f -o fresh gh:a/b; cookiecutter -fs gh:a/b
pub(crate) fn cookiecutter(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::new("o|output-dir= c|checkout= f|overwrite-if-exists s|skip-if-file-exists").parse(args);
    run.act(Act::InstallLocally);
    lays_out(run, options.value("o").unwrap_or(".".into()), options.is_on("f") && !options.is_on("s"));
}

/// Whether its questions are answered from a pipe, before anyone has read them.
pub(crate) fn says_yes(run: &mut Run<'_, '_>) -> bool {
    *run.input() != Input::Inherited && {
        let answers = run.input_text();
        answers.as_arg().could_be_option() || answers.outline().trim_start().starts_with(['y', 'Y'])
    }
}

/// A bundler or a site generator. Vite clears a folder inside the project unless it is told not to.
// e.g. escalated: vite build --outDir src
// e.g. escalated: tsup --clean -d web
// e.g. escalated: webpack --output-clean --output-path .
// e.g. escalated: hugo --cleanDestinationDir -d src
// e.g. escalated: vite build --outDir ../other --emptyOutDir
// e.g. write: vite build --outDir fresh; vite build --outDir src --no-emptyOutDir
// e.g. write: tsc --outDir src
pub(crate) fn clears_output(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::new("o|d|outDir|out-dir|output-path|destination=").parse(args);
    let Some(folder) = options.value("outDir") else { return };
    let by_default = run.name() == "vite" && !options.has("emptyOutDir|no-emptyOutDir") && !folder.starts_with("..");
    if (by_default || options.is_on("emptyOutDir|clean|output-clean|cleanDestinationDir"))
        && !run.is_rebuildable(folder)
    {
        clears(run, folder);
    }
}

fn clears(run: &mut Run<'_, '_>, folder: Arg<'_>) {
    if run.holds_files(folder) {
        run.file(Access::Remove, &folder.some_below("*".into()));
    }
}
