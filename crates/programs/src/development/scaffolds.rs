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
        run.file(Access::Fill, folder);
        if replaces {
            clears(run, folder);
        }
    }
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
