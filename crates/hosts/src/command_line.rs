//! The folders that a host was started with. No payload tells of them, so they are read from its command line.
//!
//! That takes `/proc`. Where there is none, such a folder is outside the workspace.

use std::path::{Path, PathBuf};

use askfirst_state::process;

use crate::Host;

/// Between a host and its hook stand at most a shell, a prefix of the user's and the shell of that.
const GENERATIONS: usize = 5;

/// Call it in a hook. `directory` is where the host was started.
pub(crate) fn added_folders(host: &Host, directory: &Path) -> Vec<PathBuf> {
    let Some(option) = host.folder_option else { return Vec::new() };
    let words = process::ancestors().take(GENERATIONS).filter_map(words_of).find(|words| starts(host.program, words));
    values(option, &words.unwrap_or_default()).into_iter().map(|folder| directory.join(folder)).collect()
}

fn words_of(id: u32) -> Option<Vec<String>> {
    let line = String::from_utf8(process::file_of(id, "cmdline")?).ok()?;
    Some(line.split_terminator('\0').map(str::to_owned).collect())
}

/// By itself, or as a script that Node runs.
fn starts(program: &str, words: &[String]) -> bool {
    let is_named = |word: &String, name: &str| Path::new(word).file_stem().is_some_and(|stem| stem == name);
    let mut operands = words.iter().filter(|word| !word.starts_with('-'));
    operands.find(|word| !is_named(word, "node")).is_some_and(|word| is_named(word, program))
}

/// Hosts take several after one option, as words or with commas.
fn values<'w>(option: &str, words: &'w [String]) -> Vec<&'w str> {
    let (mut values, mut is_open) = (Vec::new(), false);
    for word in words.iter().take_while(|word| *word != "--") {
        if word.starts_with('-') {
            is_open = word == option;
            values.extend(word.strip_prefix(option).and_then(|rest| rest.strip_prefix('=')));
        } else if is_open {
            values.push(word.as_str());
        }
    }
    values.into_iter().flat_map(|value| value.split(',')).filter(|value| !value.is_empty()).collect()
}

#[cfg(test)]
mod tests {
    fn words(line: &str) -> Vec<String> {
        line.split(' ').map(str::to_owned).collect()
    }

    #[test]
    fn only_the_hosts_own_option_names_folders() {
        let line = words("host /no --add-dir ../a /b -p /no --add-dir=c,d --add-dirs /no -- --add-dir /no");
        assert_eq!(super::values("--add-dir", &line), ["../a", "/b", "c", "d"]);
        for (line, is_host) in [("/bin/host -p", true), ("node --max=1 /lib/host.js", true), ("sh -c host", false)] {
            assert_eq!(super::starts("host", &words(line)), is_host, "{line}");
        }
    }
}
