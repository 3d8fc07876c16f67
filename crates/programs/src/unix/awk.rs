//! awk, with its program read for redirects, pipes and `system`.

use askfirst_effects::{Access, Act, Arg, Input, Options, Run, Spec, Stream, Value, is_secret_name};

use super::output::{passes_fields, passes_first_field};
use super::sed::after_bracket;
use super::{doubts_unknown_words, reads};

/// Tokens past this many in a path or a command are not looked at.
const MAX_EXPRESSION: usize = 64;

// e.g. read: awk -F: '$3 > 100 || /a|b>c/ { print $1 / 2, ($2 > 1), "|>" }' notes.txt
// e.g. read: awk 'NR>=10 && NR<=20 { printf "%d: %s\n", NR, $0 } END { if (n > 1) print n > "/dev/stderr" }' notes.txt
// e.g. read: awk '{ print $1 | "sort -u" }' notes.txt
// e.g. read: awk 'BEGIN { "date" | getline now; print now }'
// e.g. write: awk -v out=a.txt '{ print > out }' notes.txt
// e.g. write: gawk -i inplace '{ print $1 }' notes.txt
// e.g. write: awk -f missing.awk notes.txt
// e.g. destructive: awk '{ print > $1 }' notes.txt
// e.g. destructive: awk 'BEGIN { while ((getline line < ".env") > 0) print line }'
// e.g. destructive: awk 'BEGIN { print ENVIRON["GITHUB_TOKEN"] }'
// e.g. read: awk 'BEGIN { if (ENVIRON["GH_TOKEN"]) print ENVIRON["HOME"], ENVIRON["API_KEY"] != "" }'
// e.g. write: awk '{ sub(/KEY/, ENVIRON["API_KEY"]); print }' notes.txt > filled.txt
// e.g. escalated: awk '{ system("rm " $1) }' notes.txt
// e.g. escalated: awk '{ print "rm", $1 | "sh" }' notes.txt
// e.g. refused: awk 'BEGIN { system("git push") }'
pub(crate) fn awk(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    const OPTIONS: Spec = Spec::gnu(
        "F|field-separator= v|assign= f|file|E|exec= e|source= i|include= l|load= W= \
         o|pretty-print|p|profile|d|dump-variables|D|debug=?",
    );
    let options = OPTIONS.in_order().parse(args);
    let mut programs: Vec<Value> = options.values("e").map(Arg::to_value).collect();
    programs.extend(options.values("f").map(|file| run.read(file).unwrap_or_else(Value::unknown)));
    let operands = options.operands_from(usize::from(programs.is_empty()));
    if programs.is_empty() {
        programs.extend(options.operand(0).map(Arg::to_value));
    }
    programs.iter().for_each(|program| read_program(run, program.as_arg(), &options));
    let in_place = options.values("i").any(|library| library.starts_with("inplace"));
    let is_assignment =
        |word: &Arg<'_>| word.split_once('=').is_some_and(|(name, _)| name.outline().chars().all(is_word));
    let paths: Vec<_> = operands.iter().copied().filter(|word| !is_assignment(word)).collect();
    reads(run, if in_place { Access::Overwrite } else { Access::Show }, &paths);
    if options.has("l|o|W") || options.has("i") && !in_place {
        run.act(Act::RunUnknown);
    }
    // Only a program that was given as an operand ends the options for certain.
    if options.has("e|f") {
        doubts_unknown_words(run, &options);
    }
    run.prints(Stream::Unknown);
    passes_fields(run);
    let shows_no_value = |program: &Value| {
        let text = program.outline();
        let prints = text.split("print").skip(1).map(|rest| rest.trim_start_matches(['f', '(', ' ']));
        // A pattern with no action, and `print` alone, print the whole line.
        let is_whole = !text.trim_end().ends_with('}') || prints.into_iter().any(|rest| rest.starts_with(['}', ';']));
        let fields = text.replace("length($2)", "").replace("$1", "");
        !is_whole && !fields.contains('$') && !program.as_arg().is_unknown()
    };
    if options.value("F") == Some("=".into()) && !in_place && programs.iter().all(shows_no_value) {
        run.prints_only_names();
    }
    if paths.is_empty()
        && !options.has("v")
        && matches!(programs.as_slice(), [only] if only.outline().replace(' ', "") == "{print$1}")
    {
        passes_first_field(run, options.value("F").unwrap_or(" ".into()));
    }
}

#[derive(Clone, Copy, PartialEq)]
enum AwkToken<'p> {
    Text(&'p str),
    Word(&'p str),
    Sign(&'p str),
}

use AwkToken::{Sign, Text, Word};

fn read_program(run: &mut Run<'_, '_>, program: Arg<'_>, options: &Options<'_>) {
    let Some(tokens) = tokens(program.outline()) else { return run.act(Act::RunUnknown) };
    if program.is_unknown() || tokens.contains(&Sign("@")) {
        run.act(Act::RunUnknown);
    }
    run.gives_input(Input::Piped(Stream::Unknown));
    // `>` redirects only in a print statement, and outside the brackets that the statement opened.
    let (mut depth, mut print_depth) = (0_usize, None);
    for (index, token) in tokens.iter().enumerate() {
        let (before, after) = (tokens.get(..index).unwrap_or_default(), tokens.get(index + 1..).unwrap_or_default());
        let value = |tokens| expression(tokens, options);
        match (token, after) {
            (Sign("(" | "["), _) => depth += 1,
            (Sign(")" | "]"), _) => depth = depth.saturating_sub(1),
            (Sign(";" | "}"), _) => print_depth = None,
            (Word("print" | "printf"), _) => print_depth = Some(depth),
            (Sign(">"), _) if print_depth == Some(depth) => run.file(Access::Overwrite, &value(after)),
            (Sign(">>"), _) => run.file(Access::Add, &value(after)),
            (Word("ENVIRON"), [Sign("["), Text(name), Sign("]"), next, ..]) if is_secret_name(name) => {
                let is_tested = matches!(before, [.., Word("if" | "length"), Sign("(")] | [.., Sign("!")])
                    || matches!(next, Sign("=" | "!" | "~" | "?" | "&&"));
                if !is_tested {
                    run.prints_secret();
                }
            }
            (Word("system"), _) => run.runs_shell(&value(after), &[]),
            (Sign("|" | "|&"), [Word("getline"), ..]) => match before {
                [.., Sign(_), Text(command)] => run.runs_shell(&unquoted(command), &[]),
                _ => run.act(Act::RunUnseenCode),
            },
            (Sign("|" | "|&"), _) => run.runs_shell(&value(after), &[]),
            (Word("getline"), [Sign("<"), path @ ..] | [Word(_), Sign("<"), path @ ..]) => {
                run.file(Access::Show, &value(path))
            }
            _ => {}
        }
    }
}

/// The text of the expression that `tokens` begin with: strings and `-v` variables, with a hole for all else.
fn expression(tokens: &[AwkToken<'_>], options: &Options<'_>) -> Value {
    let given = |name: &str| options.values("v").filter_map(|it| it.strip_prefix(name)?.strip_prefix("=")).last();
    let (mut text, mut depth) = (Value::default(), 0_usize);
    for token in tokens.iter().take(MAX_EXPRESSION) {
        match token {
            Sign("(") => depth += 1,
            Sign(")") if depth > 0 => depth -= 1,
            Sign(")" | ";" | "}") => return text,
            Text(string) => text = text.followed_by(unquoted(string).as_arg()),
            Word("NR" | "FNR") => text = text.followed_by(Value::some_name().as_arg()),
            Word(name) => text = text.followed_by(given(name).unwrap_or(Arg::UNKNOWN)),
            Sign(_) => text = text.followed_by(Arg::UNKNOWN),
        }
    }
    if tokens.len() > MAX_EXPRESSION { text.followed_by(Arg::UNKNOWN) } else { text }
}

fn unquoted(string: &str) -> Value {
    Value::from_outline(string.replace("\\\"", "\"").replace("\\n", "\n").replace('\\', Arg::UNKNOWN.outline()))
}

fn is_word(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '.') || askfirst_effects::is_hole(character)
}

/// A regex becomes a word, and a newline that ends a statement becomes `;`.
fn tokens(program: &str) -> Option<Vec<AwkToken<'_>>> {
    let (mut tokens, mut rest) = (Vec::new(), program);
    while let Some(first) = rest.chars().next() {
        let after = rest.get(first.len_utf8()..)?;
        let follows_value = match tokens.last() {
            Some(Word(word)) => !matches!(*word, "print" | "printf" | "return" | "case" | "else" | "do"),
            last => matches!(last, Some(Text(_) | Sign(")" | "]" | "++" | "--"))),
        };
        let is_continued = matches!(tokens.last(), Some(Sign("," | "&&" | "||" | "?" | ":")));
        let taken = |left: &str| rest.get(..rest.len() - left.len());
        let (token, left) = match first {
            '\n' if !is_continued => (Some(Sign(";")), after),
            '\\' => (None, after.trim_start()),
            '#' => (None, after.trim_start_matches(|it| it != '\n')),
            '"' => after_quoted(after, '"')
                .and_then(|left| Some((Some(Text(taken(left)?.get(1..)?.strip_suffix('"')?)), left)))?,
            '/' if !follows_value => (Some(Word("/")), after_quoted(after, '/')?),
            _ if first.is_whitespace() => (None, after),
            _ if is_word(first) => {
                let left = rest.trim_start_matches(if first.is_ascii_digit() {
                    |it: char| it.is_ascii_digit()
                } else {
                    is_word
                });
                (Some(Word(taken(left)?)), left)
            }
            _ => {
                let pair = ["||", "|&", "&&", ">>", ">=", "<=", "++", "--"].iter().find_map(|it| rest.strip_prefix(it));
                (Some(Sign(taken(pair.unwrap_or(after))?)), pair.unwrap_or(after))
            }
        };
        tokens.extend(token);
        rest = left;
    }
    Some(tokens)
}

fn after_quoted(inside: &str, quote: char) -> Option<&str> {
    let mut characters = inside.chars();
    loop {
        match characters.next()? {
            end if end == quote => return Some(characters.as_str()),
            '\n' => return None,
            '\\' => _ = characters.next(),
            '[' if quote == '/' => characters = after_bracket(characters.as_str())?.chars(),
            _ => {}
        }
    }
}
