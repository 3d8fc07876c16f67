//! The path by which hosts start askfirst, and how that is told from another program's.

use std::path::Path;

use askfirst_state::Environment;

use crate::host::on_path;

pub(crate) const NAME: &str = "askfirst";

/// This program, by its name on `PATH` if it has one there, since that outlives an upgrade.
pub fn lasting_path(environment: &Environment) -> std::io::Result<String> {
    let real = environment.binary.as_ref().ok_or(std::io::ErrorKind::NotFound)?.canonicalize()?;
    let on_path = on_path(environment, NAME).find(|it| is_this(environment, it));
    let program = on_path.unwrap_or(real).into_os_string().into_string();
    program.map_err(|_| std::io::Error::other("the path of this program is not UTF-8"))
}

/// Whether `path` leads to the very binary that is running.
pub(crate) fn is_this(environment: &Environment, path: &Path) -> bool {
    let real = |path: &Path| path.canonicalize().ok();
    path.is_absolute() && real(path).is_some_and(|it| Some(it) == environment.binary.as_deref().and_then(real))
}

/// Whether `program` is this askfirst or another.
pub(crate) fn is_askfirst(environment: &Environment, program: &str) -> bool {
    let program = Path::new(program);
    let is_named_so = program.file_name().is_some_and(|name| name.to_string_lossy().starts_with(NAME));
    is_named_so || environment.binary.as_deref() == Some(program)
}
