//! The programs that rule files describe, as a person sees them.

use std::path::Path;

use askfirst_policy::Layer;
use askfirst_state::Environment;

use super::document::Document;
use super::{Error, PROJECT_FILE, store};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ListedProgram {
    pub name: String,
    pub layer: Layer,
    /// The keys of its table, less the examples.
    pub record: String,
}

/// Those of the user's file, the project's and the administrator's.
pub fn list(environment: &Environment, workspace: Option<&Path>) -> Result<Vec<ListedProgram>, Error> {
    let project = workspace.map(|folder| (folder.join(PROJECT_FILE), Layer::Project));
    let own = [(store::user_file(environment), Layer::User), (environment.managed.clone(), Layer::Managed)];
    let mut listed = Vec::new();
    for (path, layer) in own.into_iter().chain(project) {
        let document = Document::parse(&store::read_text(&path, layer)?.unwrap_or_default(), &environment.home)?;
        listed.extend(document.programs().map(|(name, record)| ListedProgram { name: name.to_owned(), layer, record }));
    }
    Ok(listed)
}

/// Takes a program's table out of the user's file. One that is gone already is no error.
pub fn remove(environment: &Environment, name: &str) -> Result<(), Error> {
    store::edit(environment, |document, _| document.remove_program(name))
}
