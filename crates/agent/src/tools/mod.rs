//! The tools. Each executor takes a [`Permit`] by value, and reads its arguments and paths from that alone.

mod catalog;
mod commit;
mod disk;
mod fetch;
mod files;
mod schema;
mod search;
mod server_list;
mod servers;
mod shell;

use std::collections::BTreeMap;
use std::path::Path;

use askfirst_gate::{Mode, Permit, Refusal};
use genai::chat::Tool;
use serde::de::DeserializeOwned;
use serde_json::Value as Json;
use tokio::runtime::Runtime;

pub(crate) use commit::Stamp;
pub(crate) use files::read_unasked;
pub(crate) use server_list::listed_servers;

use crate::conversation::ToolExchange;
use crate::keeper::Keeper;
use crate::text::clipped;
use crate::{CallOutcome, Changed, Run, RunEvent};

/// Room for the notes that follow a result which is at its limit.
const NOTE_BYTES: usize = 2 << 10;

pub(crate) struct Tools<'a> {
    pub(crate) keeper: Keeper<'a>,
    runtime: &'a Runtime,
    /// `None` outside a git repository, and where nothing may change.
    work_tree: Option<commit::WorkTree>,
    servers: servers::Servers,
    /// The most that one result may take, in bytes.
    limit: usize,
}

/// Why a call has no ordinary result. The model is told, and the run goes on.
#[derive(Debug, thiserror::Error)]
enum ToolFault {
    #[error("The call did not run: {0}")]
    Invalid(String),
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error("{0}")]
    Failed(String),
    #[error("{0}")]
    Io(#[from] std::io::Error),
    #[error("The run was stopped before this call finished.")]
    Stopped,
}

impl<'a> Tools<'a> {
    /// `own_files` are what an earlier part of this conversation left uncommitted.
    pub(crate) fn open(
        run: &'a Run<'a>,
        runtime: &'a Runtime,
        servers: Vec<askfirst_mcp::McpServer>,
        own_files: &BTreeMap<String, Stamp>,
        limit: usize,
    ) -> Tools<'a> {
        let mut keeper = Keeper::new(run);
        let work_tree = commit::WorkTree::survey(&mut keeper, own_files);
        if let Some(dirty @ 1..) =
            work_tree.as_ref().map(commit::WorkTree::users_files).filter(|_| run.mode == Mode::Yolo)
        {
            let files = if dirty == 1 { "file has" } else { "files have" };
            run.notice(format!(
                "yolo on a dirty tree: {dirty} {files} uncommitted changes, and it will not ask before losing them"
            ));
        }
        Tools { keeper, runtime, work_tree, servers: servers::Servers::open(servers, run, runtime), limit }
    }

    pub(crate) fn offered(&mut self) -> Vec<Tool> {
        self.servers.refresh(self.keeper.run, self.runtime);
        catalog::offered(self.keeper.run, self.work_tree.is_some()).chain(self.servers.offered()).collect()
    }

    /// What to tell the model about its call.
    pub(crate) fn answer(&mut self, call: &ToolExchange) -> String {
        let run = self.keeper.run;
        if run.stop.is_set() {
            return "The run was stopped, and this call did not run.".into();
        }
        self.keeper.take_up(&call.id);
        let (outcome, text) = match self.dispatch(&call.tool, &call.args) {
            Ok(text) => (CallOutcome::Ok, text),
            Err(fault @ ToolFault::Invalid(_)) => (CallOutcome::Invalid, fault.to_string()),
            Err(fault @ ToolFault::Refused(_)) => (CallOutcome::Refused, fault.to_string()),
            Err(fault) => (CallOutcome::Failed, fault.to_string()),
        };
        let text = text + &self.keeper.put_down(&call.tool, &call.args);
        let text = self.keeper.secrets.mask(&text);
        let text = if text.trim().is_empty() { "(nothing)".into() } else { clipped(&text, self.limit + NOTE_BYTES) };
        (run.report)(RunEvent::Result { id: call.id.clone(), outcome, text: text.clone() });
        text
    }

    fn dispatch(&mut self, tool: &str, args: &Json) -> Result<String, ToolFault> {
        if !args.is_object() {
            let given = clipped(args.as_str().unwrap_or(&args.to_string()), 200);
            return Err(ToolFault::Invalid(format!("its arguments must be one whole JSON object, and were: {given}")));
        }
        let (run, limit) = (self.keeper.run, self.limit);
        match tool {
            "shell" => shell::run(self.permit::<shell::ShellArgs>(tool, args)?, run, limit),
            "read" => files::read(self.permit::<files::Read>(tool, args)?, &self.keeper, limit),
            "write" => files::write(self.permit::<files::Write>(tool, args)?),
            "edit" => files::edit(self.permit::<files::Edit>(tool, args)?),
            "glob" => search::glob(self.permit::<search::SearchArgs>(tool, args)?, &self.keeper, limit),
            "grep" => search::grep(self.permit::<search::SearchArgs>(tool, args)?, &self.keeper, limit),
            "fetch" => fetch::follow(args, &mut self.keeper, self.runtime, limit),
            "commit" => commit::commit(args, self.work_tree.as_ref(), &mut self.keeper, limit),
            _ if self.servers.has(tool) => self.servers.call(tool, args, &mut self.keeper, self.runtime),
            _ => {
                let names: Vec<_> = self.offered().iter().map(|tool| tool.name.to_string()).collect();
                Err(ToolFault::Invalid(format!("there is no tool `{tool}`. There are: {}.", names.join(", "))))
            }
        }
    }

    /// Nobody is asked about a call whose arguments do not fit `Args`.
    fn permit<Args: DeserializeOwned>(&mut self, tool: &str, args: &Json) -> Result<Permit, ToolFault> {
        parsed::<Args>(args)?;
        Ok(self.keeper.permit(self.keeper.call(tool, args.clone()))?)
    }

    /// Of `earlier` and `changed`, the files that hold none of the user's work.
    pub(crate) fn own_files(&self, earlier: BTreeMap<String, Stamp>, changed: &[Changed]) -> BTreeMap<String, Stamp> {
        match &self.work_tree {
            Some(tree) => tree.own(earlier.into_keys().chain(changed.iter().map(|it| it.path.clone())), &self.keeper),
            None => earlier,
        }
    }

    pub(crate) fn close(self) {
        self.servers.close(self.runtime);
    }
}

fn parsed<Args: DeserializeOwned>(args: &Json) -> Result<Args, ToolFault> {
    Args::deserialize(args).map_err(|error| ToolFault::Invalid(format!("its arguments do not fit the tool: {error}")))
}

/// The file or folder that `permit` is for, as the gate resolved it.
fn permitted_path(permit: &Permit) -> Result<&Path, ToolFault> {
    permit.paths().next().ok_or_else(|| ToolFault::Failed("The path could not be resolved.".into()))
}
