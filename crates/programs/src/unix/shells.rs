//! Shells, all read as if they were bash.

use askfirst_effects::{Access, Act, Arg, Run};

use super::reads;

/// Their syntax differs, so what they are seen to do may not be all.
pub(crate) fn fish(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    shell(run, args);
    run.act(Act::RunUnknown);
}

// e.g. read: bash -lc 'ls | head'
// e.g. read: bash -n scripts/release.sh
// e.g. write: bash scripts/test.sh -c reboot
// e.g. escalated: bash
// e.g. escalated: cat notes.txt | bash -s -- -y
// e.g. escalated: sh -c "$NEXT"
// e.g. refused: bash -euo pipefail -c 'git push'
// e.g. refused: sh -c -- 'git "$1"' sh push
// e.g. refused: sh gradlew publish
// e.g. refused: bash -n +n scripts/release.sh
// e.g. refused: bash <<'S'⏎git push⏎S
pub(crate) fn shell(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let (mut has_text, mut reads_input, mut only_parses, mut is_interactive) = (false, false, false, false);
    run.echoes_commands(false);
    let mut words = args.iter().copied().peekable();
    while let Some(option) = words.next_if(|word| word.outline().starts_with(['-', '+'])) {
        match option.outline() {
            "-" | "--" => break,
            "--rcfile" | "--init-file" => {
                run.steer();
                words.next().into_iter().for_each(|file| run.runs_script(file, &[]));
            }
            "--command" | "--commands" => has_text = true,
            "--version" | "--help" => return run.act(Act::Inspect),
            long if long.starts_with("--") => {
                option.split_once('=').into_iter().for_each(|(_, text)| run.runs_shell(text, &[]));
            }
            letters => {
                for letter in letters.chars() {
                    match letter {
                        'c' => has_text = true,
                        's' => reads_input = true,
                        'i' => is_interactive = true,
                        'x' => run.echoes_commands(option.starts_with("-")),
                        'n' => only_parses = option.starts_with("-"),
                        'o' | 'O' => only_parses &= !words.next().is_some_and(|name| name.outline().ends_with("exec")),
                        _ => {}
                    }
                }
                if option.is_unknown() {
                    run.act(Act::RunUnseenCode);
                }
            }
        }
    }
    let operands: Vec<_> = words.collect();
    match operands.split_first() {
        _ if only_parses && !is_interactive => reads(run, Access::Load, if has_text { &[] } else { &operands }),
        Some((text, positional)) if has_text => run.runs_shell(text, positional),
        Some((script, args)) if !reads_input => {
            run.runs_script(*script, args);
            // These fetch a build tool and start it.
            if script.file_name().is("gradlew|mvnw") {
                run.launches(&[&[script.file_name()], args].concat());
            }
        }
        _ => run.runs_shell_from_input(&[&["sh".into()], operands.as_slice()].concat()),
    }
}
