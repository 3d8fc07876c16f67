//! The `bash` process for a command's text.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::process::Command;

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

pub(super) fn running(text: &str, cwd: &Path, home: &Path) -> Command {
    let mut bash = Command::new("bash");
    // `~` and `..` must mean what they meant to the gate.
    bash.args(["--norc", "-c", "--"]).current_dir(cwd).env("PWD", cwd).env("HOME", home);
    if text.len() <= MAX_ARGUMENT {
        bash.arg(text);
    } else {
        bash.args([JOIN_AND_RUN, "bash"]).args(text.as_bytes().chunks(MAX_ARGUMENT).map(OsStr::from_bytes));
    }
    remove_variables(&mut bash, |name| STEERING.contains(&name) || name.starts_with("BASH_FUNC_"));
    bash
}

pub(super) fn remove_model_keys(bash: &mut Command) {
    let is_provider = |provider: &str| MODEL_PROVIDERS.split(' ').any(|known| known == provider);
    remove_variables(bash, |name| {
        name.strip_suffix("_API_KEY").is_some_and(is_provider) || OTHER_MODEL_KEYS.contains(&name)
    });
}

fn remove_variables(bash: &mut Command, is_unwanted: impl Fn(&str) -> bool) {
    for (name, _) in std::env::vars_os().filter(|(name, _)| name.to_str().is_some_and(&is_unwanted)) {
        bash.env_remove(name);
    }
}
