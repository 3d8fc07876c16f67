//! The globs of paths that count as scratch, and so can be removed unasked.

use std::path::Path;

use askfirst_effects::{PathGlob, Roots};
use askfirst_policy::Layer;
use askfirst_state::{Environment, main_work_tree};
use serde::Serialize;

use super::{Error, portable, store};

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct ListedGlob {
    pub glob: String,
    /// `User` or `Workspace`.
    pub layer: Layer,
}

/// Those that hold in `workspace`.
pub fn list(environment: &Environment, workspace: Option<&Path>) -> Result<Vec<ListedGlob>, Error> {
    let user = store::read_user(environment)?;
    let main = workspace.map(|it| main_work_tree(it, &environment.home));
    let here = user.workspaces.into_iter().filter(|it| [workspace, main.as_deref()].contains(&Some(&it.folder)));
    let here = here.flat_map(|it| it.disposable).map(|it| ListedGlob { glob: it.text, layer: Layer::Workspace });
    Ok(user.disposable.into_iter().map(|it| ListedGlob { glob: it.text, layer: Layer::User }).chain(here).collect())
}

/// Adds `globs` for `workspace`, or with `None` for all. Gives whether any was new.
pub fn add(environment: &Environment, workspace: Option<&Path>, globs: &[String]) -> Result<bool, Error> {
    let globs = globs.iter().map(|glob| vetted(environment, workspace, glob)).collect::<Result<Vec<_>, _>>()?;
    store::edit(environment, |document, _| {
        globs.iter().try_fold(false, |is_new, glob| Ok(document.add_disposable(workspace, glob)? || is_new))
    })
}

/// Removes `glob` wherever [`list`] shows it, and gives whether it was there.
pub fn remove(environment: &Environment, workspace: Option<&Path>, glob: &str) -> Result<bool, Error> {
    let typed = [glob.trim().to_owned(), portable::shorten(glob.trim(), &environment.home)];
    let Some(listed) = list(environment, workspace)?.into_iter().find(|it| typed.contains(&it.glob)) else {
        return Ok(false);
    };
    store::edit(environment, |document, _| {
        Ok(document.remove_disposable(None, &listed.glob) | document.remove_disposable(workspace, &listed.glob))
    })
}

/// A glob that takes in a whole project or home would switch off every question about removing it.
fn vetted(environment: &Environment, workspace: Option<&Path>, glob: &str) -> Result<String, Error> {
    let text = portable::shorten(glob.trim(), &environment.home);
    let refuse = |why: &str| Error(format!("`{text}` cannot be disposable: {why}"));
    if text.is_empty() || text.contains(char::is_control) || text.split('/').any(|name| name == "..") {
        return Err(refuse("give one glob as in .gitignore, without `..`"));
    }
    let (parsed, home) = (PathGlob::new(&text).map_err(|why| refuse(why.msg))?, &environment.home);
    let project = workspace.map_or_else(|| home.join("project"), Path::to_owned);
    let roots = Roots { home: home.to_str().unwrap_or_default(), workspace: project.to_str(), folders: &[] };
    if [project.join("anything"), home.join("anything")].iter().any(|path| parsed.covers(path, roots)) {
        return Err(refuse("it matches everything; name what can be rebuilt, such as `node_modules` or `./dist`"));
    }
    Ok(text)
}
