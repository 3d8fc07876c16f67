//! One-liners that print a secret by its name, which look alike in every language.

use askfirst_effects::{Arg, is_secret_name};

const PRINTERS: [&str; 6] = ["print(", "console.log(", "print ", "puts ", "echo ", "var_dump("];
/// Each is followed by a variable's name, perhaps in quotes.
const LOOK_UPS: &str = "process.env. process.env[ Bun.env. Deno.env.get( os.environ[ os.environ.get( os.getenv( getenv( \
    ENV[ ENV.fetch( $ENV{";
const WHOLE_FILES: [&str; 3] = ["dotenv_values(", "dotenv.dotenv_values(", "Dotenv.parse("];
/// No more of a statement than this is looked at, so that a line of printers takes linear time.
const MAX_STATEMENT: usize = 300;

/// Whether `code` hands a secret to a printer as it is, and not its length, a slice or a test of it.
// e.g. destructive: python3 -c 'import os; print("key:", os.environ.get("API_KEY", ""))'
// e.g. destructive: node -e 'console.log(process.env.GH_TOKEN)'
// e.g. destructive: ruby -e 'puts ENV["GH_TOKEN"]'
// e.g. write: python3 -c 'import os; print(len(os.environ["API_KEY"]), os.environ["API_KEY"][:4], os.getenv("HOME"))'
// e.g. write: node -p 'process.env.GH_TOKEN ? "set" : "unset"'
// e.g. write: python3 -c 'from dotenv import dotenv_values; print(dotenv_values().keys())'
pub(super) fn prints_secret(code: Arg<'_>, prints_its_value: bool) -> bool {
    let code = code.outline();
    let calls = PRINTERS
        .iter()
        .flat_map(|printer| code.match_indices(printer).filter_map(|(at, it)| code.get(at + it.len()..)));
    calls.chain(prints_its_value.then_some(code)).any(|rest| arguments(rest).into_iter().any(is_secret))
}

/// What stands between the commas and pluses that no bracket encloses, up to the end of the call.
fn arguments(text: &str) -> Vec<&str> {
    let text = text.get(..text.floor_char_boundary(MAX_STATEMENT)).unwrap_or_default();
    let (mut found, mut start, mut depth) = (Vec::new(), 0, 0_usize);
    for (at, character) in text.char_indices().chain([(text.len(), ';')]) {
        match character {
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' if depth > 0 => depth -= 1,
            ',' | '+' | ')' | ';' | '\n' if depth == 0 => {
                found.extend(text.get(start..at).map(str::trim));
                start = at + 1;
                if !matches!(character, ',' | '+') {
                    break;
                }
            }
            _ => {}
        }
    }
    found
}

fn is_secret(argument: &str) -> bool {
    // Nothing may follow the bracket that closes the look-up.
    let ends = |rest: &str| rest.is_empty() || rest.find([')', ']', '}']) == Some(rest.len() - 1);
    let names_secret = |rest: &str| {
        let rest = rest.trim_start_matches(['"', '\'']);
        let (name, after) =
            rest.split_at(rest.find(|it: char| !it.is_alphanumeric() && it != '_').unwrap_or(rest.len()));
        is_secret_name(name) && (after.is_empty() || after.starts_with(['"', '\'', '}']) && ends(after))
    };
    LOOK_UPS.split_ascii_whitespace().filter_map(|start| argument.strip_prefix(start)).any(names_secret)
        || WHOLE_FILES.iter().filter_map(|start| argument.strip_prefix(start)).any(ends)
}
