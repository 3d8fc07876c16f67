//! Finds the parts of a call that would show a denied file among others: `grep -r`, `tar c`, `git diff`.

use std::path::{Path, PathBuf};

use askfirst_effects::{Access, Analysis, Arg, Effect, Extent, Part, PathGlob, Roots, Subject, Target};
use askfirst_policy::{Policy, Sweep};
use askfirst_sandbox::{Protection, Support};
use ignore::WalkBuilder;

use crate::{Call, Gate, Sandbox};

/// A folder with more entries is taken to hold a denied file.
const MAX_WALKED: usize = 50_000;
/// With these a program is told to leave a path out.
const EXCLUDING: [&str; 8] = [":!", ":^", ":(exclude)", "!", "-g!", "--glob=!", "--exclude-dir=", "--exclude="];
/// Options of git that change only how it shows what it shows.
const FORMATTING: [&str; 10] =
    ["--color", "--format", "--no-", "--oneline", "--patch", "--pretty", "--stat", "--word-diff", "-U", "-p"];

/// One tree that a part shows.
struct Shown<'a> {
    target: &'a Target,
    folder: PathBuf,
    /// `None` for a tool.
    words: Option<Vec<&'a str>>,
    /// It takes in all that lies in `folder`, and not only what the target's pattern matches.
    is_whole: bool,
}

impl Gate {
    pub(crate) fn sweeps(&self, call: &Call, analysis: &Analysis, policy: &Policy<'_>) -> Vec<Sweep> {
        if policy.denied_reads().next().is_none() || self.options.filters_searches && call.tool == "grep" {
            return Vec::new();
        }
        let is_confined = self.options.sandbox == Some(Sandbox::On) && call.command().is_some();
        let mut sweeps = Vec::new();
        for (place, part) in analysis.parts.iter().enumerate() {
            let mut trees: Vec<_> = part.effects.iter().filter_map(|effect| Shown::of(part, effect)).collect();
            // A search tool that is given a glob shows only what that matches.
            if call.tool == "grep" && trees.iter().any(|tree| !tree.is_whole) {
                trees.retain(|tree| !tree.is_whole);
            }
            for shown in trees {
                let roots = policy.roots.around(&shown.folder);
                let denying: Vec<_> =
                    policy.denied_reads().filter(|(_, glob)| glob.may_hide_in(&shown.folder, roots)).collect();
                if denying.is_empty() {
                    continue;
                }
                let in_git = shown.files_of_git();
                // The sandbox lets git open them, since it would otherwise take them for changed.
                let is_hidden = || is_confined && !shown.is_by("git") && Support::probe().enforces(Protection::Reading);
                let found = denying.iter().find(|(_, glob)| shown.holds(glob, in_git.as_deref(), roots));
                sweeps.extend(found.map(|(rule, _)| Sweep {
                    part: place,
                    rule: (*rule).clone(),
                    is_hidden: is_hidden(),
                }));
            }
        }
        sweeps
    }
}

impl<'a> Shown<'a> {
    fn of(part: &'a Part, effect: &'a Effect) -> Option<Shown<'a>> {
        let Effect::File { access: access @ (Access::Show | Access::ShowTree), target } = effect else { return None };
        let words = match &part.subject {
            Subject::Command(command) => Some(command.usual_spelling.as_ref().unwrap_or(&command.words)),
            _ => None,
        };
        let words = words.map(|words| words.iter().map(|word| word.as_arg().outline()).collect());
        let shown = Shown { target, folder: target.bound()?, words, is_whole: target.extent == Extent::Exact };
        // To git, a folder stands for all that it holds.
        let is_tree = *access == Access::ShowTree || target.extent == Extent::Many || shown.is_by("git");
        let is_whole = shown.is_whole || *access == Access::ShowTree;
        (is_tree && shown.folder.is_dir()).then_some(Shown { is_whole, ..shown })
    }

    fn words(&self) -> &[&'a str] {
        self.words.as_deref().unwrap_or_default()
    }

    fn is_by(&self, program: &str) -> bool {
        self.words().first().is_some_and(|name| name.rsplit('/').next() == Some(program))
    }

    /// Whether a file that `glob` denies is among those shown. `in_git` are all that git could show, if it is git.
    fn holds(&self, glob: &PathGlob, in_git: Option<&[PathBuf]>, roots: Roots<'_>) -> bool {
        let (patterns, excluded) = (alternatives(&self.target.path.to_string_lossy()), self.excluded());
        let is_swept = |file: &Path| {
            file.starts_with(&self.folder)
                && glob.hides(file, roots)
                && (self.is_whole || patterns.iter().any(|it| Arg::new(it).could_be(&file.to_string_lossy())))
                && !excluded.iter().any(|it| it.covers(file, roots))
        };
        if let Some(files) = in_git {
            return files.iter().any(|file| is_swept(file));
        }
        // The walk wants a filter that borrows nothing.
        let (own_glob, home, workspace) = (glob.clone(), roots.home.to_owned(), roots.workspace.map(str::to_owned));
        let mut walk = WalkBuilder::new(&self.folder);
        walk.standard_filters(self.skips_ignored()).hidden(false).filter_entry(move |entry| {
            let roots = crate::examine::roots(home.as_ref(), workspace.as_deref().map(Path::new));
            entry.file_name() != ".git" && own_glob.may_hide_in(entry.path(), roots)
        });
        let is_found =
            |entry: &ignore::DirEntry| entry.file_type().is_some_and(|it| it.is_file()) && is_swept(entry.path());
        walk.build().flatten().enumerate().any(|(count, entry)| count >= MAX_WALKED || is_found(&entry))
    }

    fn excluded(&self) -> Vec<PathGlob> {
        let after = |word: &&'a str| EXCLUDING.iter().find_map(|start| word.strip_prefix(start));
        self.words()
            .iter()
            .filter_map(after)
            .filter(|it| !it.is_empty())
            .filter_map(|it| PathGlob::new(it).ok())
            .collect()
    }

    /// ripgrep does, on which hosts build their search tools, unless a glob brings ignored files back.
    fn skips_ignored(&self) -> bool {
        let unrestricts = |word: &&str| {
            word.starts_with("--no-ignore")
                || word.starts_with("--unrestricted")
                || !word.starts_with("--") && word.starts_with('-') && word.contains('u')
        };
        self.target.extent == Extent::Exact
            && (self.words.is_none() || self.is_by("rg") && !self.words().iter().any(unrestricts))
    }

    /// The files that this call of git would show, or failing that all those that it tracks. `None` if it is not git,
    /// or reads the disk as any program does.
    fn files_of_git(&self) -> Option<Vec<PathBuf>> {
        let reads_disk = self.words().iter().any(|word| matches!(*word, "--no-index" | "--untracked"));
        let [_, verb, arguments @ ..] = Some(self.words()).filter(|_| self.is_by("git") && !reads_disk)? else {
            return None;
        };
        let listed = |arguments: &[&str]| askfirst_timeline::paths_listed_by_git(&self.folder, arguments).ok();
        let is_path = |word: &str| word == "." || self.folder.ends_with(word) || self.folder.join(word).exists();
        let selects = |word: &&str| {
            let is_count = word.strip_prefix('-').is_some_and(|count| count.parse::<u32>().is_ok());
            !word.starts_with('-') || is_count || matches!(*word, "-n" | "--all" | "--cached" | "--staged")
        };
        let before_paths = arguments.iter().copied().take_while(|word| *word != "--").filter(|word| !is_path(word));
        let (selecting, others): (Vec<_>, Vec<_>) = before_paths.partition(selects);
        let is_understood = matches!(*verb, "diff" | "log" | "show")
            && others.iter().all(|word| FORMATTING.iter().any(|start| word.starts_with(start)));
        let naming = [*verb, "--name-only", "--format=", "--no-renames", "--no-relative", "--no-ext-diff", "-z"];
        let named = is_understood.then(|| listed(&[&naming[..], &selecting, &["--"]].concat()));
        named.flatten().or_else(|| listed(&["ls-files", "-z"]))
    }
}

/// Searches take `*.{js,ts}` for two patterns.
fn alternatives(pattern: &str) -> Vec<String> {
    let parts = pattern.split_once('{').and_then(|(before, rest)| Some((before, rest.split_once('}')?)));
    let Some((before, (choices, after))) = parts else { return vec![pattern.to_owned()] };
    choices.split(',').map(|choice| format!("{before}{choice}{after}")).collect()
}
