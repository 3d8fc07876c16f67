//! The paths by which hosts start askfirst, and how those are told from another program's.

use std::io;
use std::path::{Path, PathBuf};

use askfirst_state::{Environment, files};

use crate::host::on_path;

pub(crate) const NAME: &str = "askfirst";

/// How a line that a team shares names the program: by the link that `install` made here, and else by its name.
pub(crate) const ON_ANY_MACHINE: &str = r#""$(command -v ~/.askfirst/links/askfirst || echo askfirst)""#;

/// The binary itself, with no launcher before it, by the path that is likeliest to outlive an upgrade.
pub fn lasting_path(environment: &Environment) -> io::Result<String> {
    let real = environment.binary.as_ref().ok_or(io::ErrorKind::NotFound)?.canonicalize()?;
    let aliases = on_path(environment, NAME).filter(|it| !it.starts_with(links(environment)));
    let alias = aliases.chain(in_outer_packages(&real)).find(|it| is_this(environment, it));
    let program = alias.unwrap_or(real).into_os_string().into_string();
    program.map_err(|_| io::Error::other("the path of this program is not UTF-8"))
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
    links(environment).join(NAME)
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
