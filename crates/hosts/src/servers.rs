//! The lists in which hosts keep their MCP servers.

use std::path::{Path, PathBuf};

use askfirst_state::Environment;
use serde_json::Value;

use crate::host::{Host, HostFiles};
use crate::install::InstallScope;
use crate::settings;

/// Where a host lists its servers, and how it writes one.
pub(crate) struct ServerLists {
    pub(crate) files: HostFiles,
    /// The user's file, where that does not lie in the host's folder.
    pub(crate) user_file: Option<fn(&Environment) -> PathBuf>,
    pub(crate) key: &'static str,
    /// The key under which the user's file has further lists, one for each project.
    pub(crate) projects_key: Option<&'static str>,
    pub(crate) environment_key: &'static str,
    pub(crate) headers_key: &'static str,
    /// The `type` of a server that is started by a command.
    pub(crate) local_type: &'static str,
    pub(crate) command: CommandForm,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum CommandForm {
    /// `command` is the program, and `args` is left out when there are none.
    OptionalArgs,
    RequiredArgs,
    /// `command` is a list of all the words.
    OneList,
}

impl ServerLists {
    /// The form that most hosts share.
    pub(crate) const fn usual(files: HostFiles) -> ServerLists {
        ServerLists {
            files,
            user_file: None,
            key: "mcpServers",
            projects_key: None,
            environment_key: "env",
            headers_key: "headers",
            local_type: "stdio",
            command: CommandForm::OptionalArgs,
        }
    }

    /// Each server's name and entry.
    pub(crate) fn entries<'v>(&self, settings: &'v mut Value) -> Vec<(&'v String, &'v mut Value)> {
        let mut found = Vec::new();
        for (key, value) in settings.as_object_mut().into_iter().flatten() {
            let members = value.as_object_mut().into_iter().flatten();
            if key == self.key {
                found.extend(members);
            } else if Some(key.as_str()) == self.projects_key {
                found.extend(members.flat_map(|(_, project)| self.entries(project)));
            }
        }
        found
    }
}

pub(crate) fn files(host: &Host, scope: InstallScope<'_>) -> Vec<PathBuf> {
    let elsewhere = host.servers.user_file.filter(|_| scope.project.is_none()).map(|file| file(scope.environment));
    host.servers.files.of(host, scope).into_iter().chain(elsewhere).collect()
}

/// The servers that a session in `project` has, as far as its files can be read.
pub(crate) fn names(host: &Host, environment: &Environment, project: &Path) -> Vec<String> {
    let paths =
        [None, Some(project)].into_iter().flat_map(|project| files(host, InstallScope { environment, project }));
    let names_in =
        |mut file: Value| host.servers.entries(&mut file).into_iter().map(|(name, _)| name.clone()).collect::<Vec<_>>();
    paths.filter_map(|path| settings::read(&path).ok()).flat_map(names_in).collect()
}
