//! The recipes of Makefiles and justfiles, turned into shell text and then read as scripts are.
//!
//! A variable that the file leaves open becomes the shell's variable of that name, and other unknown text a hole.

mod just;
mod make;
mod makefile;

pub(crate) use just::runs_just_recipes;
pub(crate) use make::runs_make_targets;

/// A call that leads to more recipes than this is a build, whose further steps are not read.
const MAX_RECIPES: usize = 200;
/// How deep variables may refer to variables, and files include files.
const MAX_NESTING: usize = 16;
/// How many bytes the variables of one file may expand to in all.
const MAX_EXPANSION: usize = 1 << 20;

/// The lines of `text`, with each that ends in a backslash kept together with the next.
fn logical_lines(text: &str) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for line in text.lines() {
        match lines.last_mut().filter(|last| last.ends_with('\\')) {
            Some(last) => last.extend(["\n", line]),
            None => lines.push(line.to_owned()),
        }
    }
    lines
}

/// A recipe's line as shell text. Each runs in a shell of its own, unless the recipe `shares_shell`.
fn shell_line(line: &str, shares_shell: bool) -> String {
    match line.trim_start_matches(['@', '-', '+', ' ', '\t']) {
        command if command.is_empty() || command.starts_with('#') => String::new(),
        command if shares_shell => format!("{command}\n"),
        command => format!("( {command}\n)\n"),
    }
}

/// `text`, to be run under a condition that is not known.
fn perhaps(text: &str) -> String {
    if text.is_empty() { String::new() } else { format!("if [ \"$?\" ]; then\n{text}fi\n") }
}
