//! The paths by which hosts start askfirst, and how those are told from another program's.

use std::io;
use std::path::{Path, PathBuf};

use askfirst_state::{Environment, files};

use super::InstallScope;
use crate::host::on_path;

pub(crate) const NAME: &str = "askfirst";

/// How a line that a team shares names the program: by the link that `install` made here, and else by its name.
pub(crate) const ON_ANY_MACHINE: &str = r#""$(command -v ~/.askfirst/links/askfirst || echo askfirst)""#;

const FOR_GOOD: &str = "Install it for good with `uv tool install`, `pipx install`, `npm install -g` or `cargo install`, \
    and run that one";
const PROJECT_FILES: [&str; 5] = [".git", "package.json", "pyproject.toml", "requirements.txt", "setup.py"];

/// The binary itself, with no launcher before it, by the path that is likeliest to outlive an upgrade. It fails if the
/// binary may go while the hooks of `scope` stay, since they would then block every call.
pub fn lasting_path(InstallScope { environment, project }: InstallScope<'_>) -> io::Result<String> {
    let real = environment.binary.as_ref().ok_or(io::ErrorKind::NotFound)?.canonicalize()?;
    let why_fleeting = |path: &Path| {
        let in_cache = cache_above(path).map(|it| format!("the cache {}, which may be emptied", it.display()));
        let holder = project_above(environment, path).filter(|_| project.is_none());
        in_cache.or(holder.map(|it| format!("the project {}; for that alone, add --project", it.display())))
    };
    if let Some(place) = why_fleeting(&real) {
        return Err(io::Error::other(format!(
            "this askfirst lies in {place}.\nOnce it is gone, its hooks would block every call. {FOR_GOOD}"
        )));
    }
    let aliases = on_path(environment, NAME).filter(|it| !it.starts_with(links(environment)));
    let alias =
        aliases.chain(in_outer_packages(&real)).find(|it| is_this(environment, it) && why_fleeting(it).is_none());
    let program = alias.unwrap_or(real).into_os_string().into_string();
    program.map_err(|_| io::Error::other("the path of this program is not UTF-8"))
}

/// A virtual environment and cargo's `target` are tagged too, but only to keep them out of backups.
fn cache_above(path: &Path) -> Option<&Path> {
    let tag = |folder: &Path| std::fs::read_to_string(folder.join("CACHEDIR.TAG")).ok();
    let is_tagged = |folder: &Path| tag(folder).is_some() && !is_virtual_environment(folder);
    let nearest = path.ancestors().find(|it| it.ends_with("_npx") || it.ends_with("pnpm/dlx") || is_tagged(it));
    nearest.filter(|it| !tag(it).is_some_and(|text| text.contains("created by cargo")))
}

/// The project whose `node_modules` or virtual environment holds `path`.
pub(super) fn project_above<'p>(environment: &Environment, path: &'p Path) -> Option<&'p Path> {
    let packages = path.ancestors().filter(|it| it.ends_with("node_modules") || is_virtual_environment(it)).last()?;
    let folder = packages.parent().filter(|it| !environment.home.starts_with(it))?;
    // pnpm, Yarn and Bun keep their global packages as a project, in or just below a folder of this name.
    let is_global = folder.ancestors().take(3).any(|it| it.ends_with("global")) && !folder.join(".git").exists();
    let is_project = packages.ends_with(".venv") || PROJECT_FILES.iter().any(|name| folder.join(name).exists());
    (is_project && !is_global).then_some(folder)
}

fn is_virtual_environment(folder: &Path) -> bool {
    folder.join("pyvenv.cfg").exists()
}

/// pnpm keeps a package in a folder that is named for its version, and links to it from folders that are not.
fn in_outer_packages(real: &Path) -> Vec<PathBuf> {
    let folders: Vec<_> = real.ancestors().filter(|it| it.ends_with("node_modules")).collect();
    let Some(in_package) = folders.first().and_then(|nearest| real.strip_prefix(nearest).ok()) else {
        return Vec::new();
    };
    let outer = folders.iter().skip(1).rev();
    outer.flat_map(|folder| [folder.join(in_package), folder.join(".pnpm/node_modules").join(in_package)]).collect()
}

/// In the state folder, where no confined command can change them. Only hosts run them, so they may be hidden too.
pub(crate) fn links(environment: &Environment) -> PathBuf {
    environment.state.join("links")
}

/// One name for askfirst that a host's allow rule can hold, wherever the binary is.
pub(crate) fn link(environment: &Environment) -> PathBuf {
    environment.installed_link()
}

/// In one step, since a running host may start it at any time.
pub(crate) fn set_link(link: &Path, target: &Path) -> io::Result<()> {
    let folder = link.parent().ok_or(io::ErrorKind::InvalidInput)?;
    files::create_private_folder(folder)?;
    let staged = tempfile::Builder::new().make_in(folder, |path| std::os::unix::fs::symlink(target, path))?;
    Ok(staged.persist(link)?)
}

/// The file that a hook's `program` stands for on this machine.
pub(crate) fn found(environment: &Environment, program: &str) -> Option<PathBuf> {
    match program {
        NAME => Some(link(environment)).filter(|it| it.exists()).or_else(|| on_path(environment, NAME).next()),
        path => Some(PathBuf::from(path)).filter(|it| it.is_absolute() && it.exists()),
    }
}

/// Whether `path` leads to the very binary that is running.
pub(crate) fn is_this(environment: &Environment, path: &Path) -> bool {
    let real = |path: &Path| path.canonicalize().ok();
    path.is_absolute() && real(path).is_some_and(|it| Some(it) == environment.binary.as_deref().and_then(real))
}

/// Whether `program` is this askfirst or another.
pub(crate) fn is_askfirst(environment: &Environment, program: &str) -> bool {
    is_named_so(program) || environment.binary.as_deref() == Some(Path::new(program))
}

pub(crate) fn is_named_so(program: &str) -> bool {
    Path::new(program).file_name().is_some_and(|name| name.to_string_lossy().starts_with(NAME))
}
