//! The last conversation of each workspace, for `--continue`.

use std::collections::BTreeMap;
use std::fs::DirBuilder;
use std::io::{self, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use askfirst_gate::Secrets;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::conversation::Conversation;
use crate::tools::Stamp;
use crate::{AgentError, Run};

const VERSION: u32 = 1;

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Transcript {
    version: u32,
    pub(crate) conversation: Conversation,
    /// The files that held only the agent's changes when the run ended. While they stay so, it may commit them.
    pub(crate) own_files: BTreeMap<String, Stamp>,
    #[serde(skip)]
    path: PathBuf,
}

impl Transcript {
    /// The one that `run` resumes, or an empty one.
    pub(crate) fn of(run: &Run<'_>) -> Result<Transcript, AgentError> {
        let folder = run.workspace.unwrap_or(run.cwd);
        let name = hex::encode(Sha256::digest(folder.as_os_str().as_encoded_bytes()));
        let path = run.transcripts.join(format!("{name}.json"));
        if !run.resume {
            let conversation = Conversation::default();
            return Ok(Transcript { version: VERSION, conversation, own_files: BTreeMap::new(), path });
        }
        match read(&path) {
            Ok(transcript) => Ok(Transcript { path, ..transcript }),
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                Err(AgentError::NothingToResume(folder.to_owned()))
            }
            Err(error) => Err(AgentError::File { path, why: format!("{error}; start afresh without --continue") }),
        }
    }

    /// Replaces the file in one move. A temporary file is owner-only from its creation.
    pub(crate) fn save(&self, secrets: &Secrets) -> io::Result<()> {
        let folder = self.path.parent().ok_or(io::ErrorKind::InvalidInput)?;
        DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
        let mut staged = tempfile::NamedTempFile::new_in(folder)?;
        let json = serde_json::to_string(self)?;
        staged.write_all(secrets.mask_json_text(&json).unwrap_or(json).as_bytes())?;
        staged.persist(&self.path)?;
        Ok(())
    }
}

fn read(path: &Path) -> io::Result<Transcript> {
    let json: serde_json::Value = serde_json::from_slice(&std::fs::read(path)?)?;
    match json.get("version") {
        Some(version) if *version != VERSION => {
            Err(io::Error::other(format!("it has version {version}, and this askfirst reads {VERSION}")))
        }
        _ => Ok(serde_json::from_value(json)?),
    }
}
