//! The `bash` process for a command's text.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::process::Command;

use askfirst_state::resolved;

use super::Error;
use crate::{Permit, Sandbox};

/// Linux takes no longer argument.
const MAX_ARGUMENT: usize = 128 * 1024 - 1;
const JOIN_AND_RUN: &str = r#"printf -v askfirst_text %s "$@"; set --; eval "unset askfirst_text; $askfirst_text""#;

/// With these, bash would run more than the text, or read it otherwise than the gate did.
const STEERING: [&str; 5] = ["BASHOPTS", "BASH_ENV", "CDPATH", "GLOBIGNORE", "SHELLOPTS"];

/// Each has a key in `NAME_API_KEY`.
const MODEL_PROVIDERS: &str = "AIHUBMIX ALIYUN ANTHROPIC API_ROUTE ASKFIRST ATLASCLOUD AZURE_OPENAI BAIDU BEDROCK \
    BIGMODEL CEREBRAS CLOUDGPU CODEX COHERE CURSOR DEEPSEEK FIREWORKS GEMINI GOOGLE GROQ HEABSY KIMI MIMO MINIMAX \
    MISTRAL MOONSHOT NEBIUS OLLAMA OMLX OPENAI OPENCODE_GO OPENROUTER OPEN_ROUTER PERPLEXITY QWEN_CLOUD REQUESTY \
    RUNCRATE TOGETHER VERTEX XAI ZAI";
const OTHER_MODEL_KEYS: [&str; 3] = ["ANTHROPIC_AUTH_TOKEN", "AWS_BEARER_TOKEN_BEDROCK", "CLAUDE_CODE_OAUTH_TOKEN"];

pub(super) fn running(permit: &Permit) -> Result<Command, Error> {
    let (text, cwd) = (permit.call().command().ok_or(Error::NotShell)?, resolved(&permit.call().cwd));
    let environment = &permit.gate.environment;
    let mut bash = Command::new("bash");
    bash.args(["--norc", "-c", "--"]).current_dir(&cwd);
    if text.len() <= MAX_ARGUMENT {
        bash.arg(text);
    } else {
        bash.args([JOIN_AND_RUN, "bash"]).args(text.as_bytes().chunks(MAX_ARGUMENT).map(OsStr::from_bytes));
    }
    let keeps_model_keys = permit.gate.options.sandbox == Some(Sandbox::Off);
    let is_passed_on = |name: &str| !steers(name) && (keeps_model_keys || !is_model_key(name));
    let passed_on = environment.variables.raw().filter(|(name, _)| name.to_str().is_none_or(is_passed_on));
    // `~` and `..` must mean what they meant to the gate.
    bash.env_clear().envs(passed_on).env("PWD", cwd).env("HOME", &environment.home);
    Ok(bash)
}

fn steers(name: &str) -> bool {
    STEERING.contains(&name) || name.starts_with("BASH_FUNC_")
}

fn is_model_key(name: &str) -> bool {
    let is_provider = |provider: &str| MODEL_PROVIDERS.split(' ').any(|known| known == provider);
    name.strip_suffix("_API_KEY").is_some_and(is_provider) || OTHER_MODEL_KEYS.contains(&name)
}
