//! The task, from the arguments or standard input. A mistyped subcommand is not one.

use std::io::{IsTerminal, Read};

use anyhow::Context;
use askfirst_gate::escaped;
use clap::CommandFactory;
use clap::error::ErrorKind;

use crate::cli::Cli;

const MAX_BYTES: u64 = 1 << 20;

/// Empty only if `resume`. A usage error ends the process, as the parser's own do.
pub(super) fn of(words: &[String], resume: bool) -> anyhow::Result<String> {
    if let Some(word) = words.first().filter(|_| std::env::args_os().nth(1).is_none_or(|first| first != "run")) {
        refuse_subcommand(word);
        // With `--continue`, one word is an answer to the model.
        if !resume {
            refuse_guess(words);
        }
    }
    let task = match words {
        [dash] if dash == "-" => from_input()?,
        [] if !std::io::stdin().is_terminal() => from_input()?,
        words => words.join(" "),
    };
    let task = task.trim_start_matches('\u{feff}').trim().replace("\r\n", "\n");
    if task.is_empty() && !resume {
        usage_error("there is no task; give one in quotes, or on standard input");
    }
    Ok(task)
}

/// Ends the process with a usage error if `word` is a subcommand, or nearly one.
pub(crate) fn refuse_subcommand(word: &str) {
    let Some(meant) = subcommand_like(word) else { return };
    let what = if meant == word {
        format!("options go after the subcommand: askfirst {meant} …")
    } else {
        format!("there is no subcommand '{}'; did you mean '{meant}'?", escaped(word))
    };
    not_a_task(&what);
}

/// The same for words with which people guess at a subcommand.
fn refuse_guess(words: &[String]) {
    let command = Cli::command();
    let is_verb =
        |word: &str| command.find_subcommand("approvals").is_some_and(|it| it.find_subcommand(word).is_some());
    let meant = match words.iter().map(String::as_str).collect::<Vec<_>>().as_slice() {
        [verb] | [verb, _] if is_verb(verb) => format!("approvals {verb}"),
        ["rules" | "config"] => "approvals".into(),
        ["init" | "setup"] => "install".into(),
        ["status"] => "doctor".into(),
        ["version"] => "--version".into(),
        // No task is one word long, so it was meant for a subcommand.
        [word] if *word != "-" && is_one_word(word) => {
            not_a_task(&format!("there is no subcommand '{}'", escaped(word)))
        }
        _ => return,
    };
    not_a_task(&format!("did you mean 'askfirst {meant}'?"));
}

/// Some languages put no space between words, and no subcommand is written in those.
fn is_one_word(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|it| it.is_ascii_graphic())
}

fn not_a_task(what: &str) -> ! {
    usage_error(&format!("{what}\n\nIf it is a task for the agent: askfirst run \"TASK\""))
}

fn from_input() -> anyhow::Result<String> {
    let mut task = String::new();
    let length = std::io::stdin().take(MAX_BYTES + 1).read_to_string(&mut task).context("the task cannot be read")?;
    anyhow::ensure!(length as u64 <= MAX_BYTES, "the task is past the limit of 1 MiB; put it in a file and name that");
    Ok(task)
}

/// The subcommand that `word` begins, or misses by a slip; by two if it is long.
fn subcommand_like(word: &str) -> Option<String> {
    let word = Some(word.to_lowercase()).filter(|word| !word.contains(char::is_whitespace))?;
    let command = Cli::command();
    let names = command.get_subcommands().filter(|it| !it.is_hide_set()).map(clap::Command::get_name).chain(["help"]);
    let slips = names.map(|name| (strsim::osa_distance(&word, name), name));
    let near = slips
        .filter(|(slips, name)| *slips <= 1 + usize::from(name.len() > 6) || word.len() > 2 && name.starts_with(&word));
    near.min().map(|(_, name)| name.to_owned())
}

fn usage_error(message: &str) -> ! {
    Cli::command().error(ErrorKind::InvalidSubcommand, message).exit()
}
