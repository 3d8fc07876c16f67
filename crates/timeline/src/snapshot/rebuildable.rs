//! What a tool can make again, and is therefore left out. Whatever git tracks is recorded all the same.

use std::io::Read;
use std::path::Path;

use crate::disk;
use crate::git::{GitFolder, Ignores, enclosing_work_tree};

/// A folder that holds one of these was made by a tool.
const MARKERS: &str = "CACHEDIR.TAG CMakeCache.txt conda-meta pyvenv.cfg";
/// Folders with names that only tools use.
const TOOL_FOLDERS: &str = ".angular .dart_tool .gradle .hypothesis .mypy_cache .next .nox .nuxt .parcel-cache \
    .pnpm-store .pytest_cache .ruff_cache .stack-work .svelte-kit .tox .turbo .venv .zig-cache __pycache__ \
    bower_components dist-newstyle node_modules";
/// These count only if git ignores them.
const IGNORED_FOLDERS: [&str; 2] = ["target", "venv"];
/// Names that people use too. Such a folder counts only if git ignores it, one of these files lies beside it, and it is
/// too large to be recorded just in case.
const OUTPUT_FOLDERS: [(&str, &str); 7] = [
    ("build", "CMakeLists.txt build.gradle build.gradle.kts meson.build package.json pubspec.yaml pyproject.toml"),
    ("dist", "package.json pyproject.toml setup.py"),
    ("coverage", "package.json"),
    ("vendor", "Gemfile composer.json go.mod"),
    ("_build", "dune-project mix.exs"),
    (".build", "Package.swift"),
    ("Pods", "Podfile"),
];
const SMALL_FOLDER: (usize, u64) = (500, 16 << 20);
/// These count only if they are not text.
const TOOL_FILES: [&str; 6] = [".DS_Store", ".class", ".gcda", ".gcno", ".o", ".pyc"];

/// What builds write to, though no snapshot can count on that. They are recorded, so a wrong guess can be undone.
const LIKELY_OUTPUT: &str = ".cache .output _build _site bin build cjs coverage dist es esm lib obj out \
    storybook-static target";

/// The same, with endings that nobody gives to work of their own.
const SURE_OUTPUT: [&str; 4] = [".egg-info", ".nyc_output", ".tsbuildinfo", "htmlcov"];

/// Folders of packages, which git ignores unless somebody keeps work in them.
const INSTALLED: [&str; 3] = [".venv", "bower_components", "node_modules"];

/// Whether `path` is, or lies in, the output of a tool, with nothing tracked. A name that people use too counts only if
/// git ignores it. `folder/**/*.o` stands for each such path below the folder.
pub fn is_ignored_output(path: &Path) -> bool {
    let Some(top) = path.parent().and_then(enclosing_work_tree) else { return false };
    if let Some(folder) = path.parent().filter(|parent| parent.ends_with("**")).and_then(Path::parent) {
        let name = path.file_name().and_then(|name| name.to_str()).unwrap_or_default();
        let is_tools = is_tools_name(name) || TOOL_FILES.iter().any(|ending| name.ends_with(ending));
        let ending = name.rsplit('*').next().unwrap_or(name);
        return is_tools
            && !folder.to_string_lossy().contains('*')
            && tracks_ending(top, folder, ending) == Some(false);
    }
    let is_output = |folder: &Path| {
        let name = folder.file_name().and_then(|name| name.to_str()).unwrap_or_default();
        let is_likely = LIKELY_OUTPUT.split_ascii_whitespace().any(|it| it == name);
        let entries = || folder.read_dir().into_iter().flatten().flatten();
        let names = || entries().map(|entry| entry.file_name().into_encoded_bytes()).collect::<Vec<_>>();
        let is_named = is_likely || is_file(folder) || is_folder(folder, &names(), || false);
        is_tools_name(name) && !(INSTALLED.contains(&name) && folder.exists())
            || is_named && Ignores::default().has(folder, !folder.is_file())
    };
    let holds_tracked = || {
        let (index, name) = (GitFolder::of_work_tree(top)?.index()?, disk::as_bytes(path.strip_prefix(top).ok()?));
        Some(index.find(name).is_some() || index.below(&[name, b"/"].concat()).next().is_some())
    };
    path.ancestors().take_while(|folder| *folder != top).any(is_output) && holds_tracked() != Some(true)
}

fn is_tools_name(name: &str) -> bool {
    TOOL_FOLDERS.split_ascii_whitespace().any(|it| it == name) || SURE_OUTPUT.iter().any(|it| name.ends_with(it))
}

/// Whether git tracks a path below `folder` in which some name has this `ending`.
fn tracks_ending(top: &Path, folder: &Path, ending: &str) -> Option<bool> {
    let (index, start) = (GitFolder::of_work_tree(top)?.index()?, disk::as_bytes(folder.strip_prefix(top).ok()?));
    let mut names = index.below(start).flat_map(|rest| rest.split(|byte| *byte == b'/'));
    Some(names.any(|name| name.ends_with(ending.as_bytes())))
}

/// `names` are its entries.
pub(super) fn is_folder(path: &Path, names: &[Vec<u8>], holds_tracked: impl Fn() -> bool) -> bool {
    let has = |marker: &str| names.iter().any(|name| name == marker.as_bytes());
    // A build or an environment can be made right among the sources.
    let holds_sources = || has("CMakeLists.txt") || names.iter().any(|name| name.ends_with(b".py")) || holds_tracked();
    let name = path.file_name().and_then(|name| name.to_str()).unwrap_or_default();
    let is_output = |(output, manifests): &(&str, &str)| {
        *output == name && manifests.split(' ').any(|manifest| path.with_file_name(manifest).exists()) && is_large(path)
    };
    TOOL_FOLDERS.split_ascii_whitespace().any(|listed| listed == name)
        || (MARKERS.split(' ').any(has) && !holds_sources())
        || ((IGNORED_FOLDERS.contains(&name) || OUTPUT_FOLDERS.iter().any(is_output))
            && Ignores::default().has(path, true))
}

pub(super) fn is_file(path: &Path) -> bool {
    let mut start = [0; 64];
    TOOL_FILES.iter().any(|ending| disk::as_bytes(path).ends_with(ending.as_bytes()))
        && disk::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start.contains(&0)
}

fn is_large(folder: &Path) -> bool {
    let (mut entries, mut bytes, mut folders) = (0, 0, vec![folder.to_owned()]);
    while let Some(folder) = folders.pop() {
        for (path, found) in folder
            .read_dir()
            .into_iter()
            .flatten()
            .flatten()
            .flat_map(|it| it.metadata().map(|found| (it.path(), found)))
        {
            (entries, bytes) = (entries + 1, bytes + found.len());
            if entries > SMALL_FOLDER.0 || bytes > SMALL_FOLDER.1 {
                return true;
            }
            folders.extend(found.is_dir().then_some(path));
        }
    }
    false
}
