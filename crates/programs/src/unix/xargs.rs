//! Programs that make commands out of their input.

use askfirst_effects::{Access, Act, Arg, Input, Run, Spec, Stream, Value, quote};

use super::output::{endless, joined};
use super::reads;

/// More items than this count as one that is not known.
const MAX_ITEMS: usize = 256;

// e.g. read: find src -type f -print0 | xargs -0 -n1 wc -l
// e.g. read: ls | xargs -I{} sh -c 'head -1 {}'
// e.g. read: cat notes.txt | xargs
// e.g. write: echo /tmp/a /tmp/b | xargs rm -rf
// e.g. destructive: echo .env | xargs cat
// e.g. escalated: echo notes.txt | xargs rm
// e.g. escalated: xargs -a missing.txt rm
// e.g. escalated: frobnicate | xargs -I% sh -c %
// e.g. escalated: yes | xargs -P0 -n1 ./worker
// e.g. write: yes | head -4 | xargs -P0 -n1 ./worker; yes | xargs -P4 -n1 ./worker
// e.g. every-time: frobnicate | xargs git
// e.g. refused: echo status push | xargs -n1 git
pub(crate) fn xargs(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    const OPTIONS: Spec = Spec::gnu(
        "0|null I|J= i|replace=? n|max-args= L= l|max-lines=? P|max-procs= d|delimiter= a|arg-file= E= e|eof=? \
         s|max-chars= R= S= process-slot-var= o|open-tty",
    );
    let options = OPTIONS.in_order().parse(args);
    let placeholder = options.value("I|i").or(options.has("i").then_some("{}".into()));
    reads(run, Access::Show, options.value("a").as_slice());
    if options.value("P").is_some_and(|limit| limit.is("0")) && *run.input().stream() == endless() {
        run.act(Act::SpawnWithoutEnd);
    }
    let separators: &[char] = match options.value("d") {
        _ if options.has("0") => &['\0'],
        Some(delimiter) if delimiter.is("\n|\\n") => &['\n'],
        Some(_) => &[],
        None if placeholder.is_some() => &['\n'],
        None => &[' ', '\t', '\n'],
    };
    let items = if options.has("a") { vec![Value::unknown()] } else { items(run, separators) };
    let command = if options.operands.is_empty() { &[Arg::new("echo")] } else { options.operands.as_slice() };
    let items = in_bulk(command, items);
    let per_command = options.value("n").and_then(|count| count.outline().parse().ok()).filter(|count| *count > 0);
    let per_command =
        if placeholder.is_some() || options.has("L|l") { 1 } else { per_command.unwrap_or(MAX_ITEMS + 1) };
    if !options.has("a") {
        run.gives_input(if options.has("o") { Input::Inherited } else { Input::Redirected(Stream::empty()) });
    }
    for batch in items.chunks(per_command) {
        let words = match (placeholder, batch) {
            (Some(placeholder), [item]) => replaced(command, &[placeholder.outline()], item.as_arg()),
            _ => command.iter().map(|word| word.to_value()).chain(batch.iter().cloned()).collect(),
        };
        run.runs(&words.iter().map(Value::as_arg).collect::<Vec<_>>());
    }
    if items.len() > per_command {
        run.prints(Stream::Unknown);
    }
}

/// The items on standard input, of which there is at least one.
fn items(run: &mut Run<'_, '_>, separators: &[char]) -> Vec<Value> {
    let items = match run.input().stream() {
        Stream::Paths(paths) => paths.clone(),
        _ => {
            let text = run.input_text();
            let is_plain = !separators.is_empty() && !text.outline().contains(['"', '\'', '\\']);
            let items = text.outline().split(separators).map(str::trim).filter(|item| is_plain && !item.is_empty());
            items.take(MAX_ITEMS + 1).map(Value::from_outline).collect()
        }
    };
    if items.is_empty() || items.len() > MAX_ITEMS { vec![Value::unknown()] } else { items }
}

/// Removing what a list names is removal in bulk, however short the list is now.
fn in_bulk(command: &[Arg<'_>], mut items: Vec<Value>) -> Vec<Value> {
    if command.first().is_some_and(|program| program.file_name().is("rm|unlink")) {
        let named = items.iter().filter(|item| item.as_arg().literal().is_some());
        let siblings = named.map(|item| Value::standing_for(std::slice::from_ref(item))).collect::<Vec<_>>();
        items.extend(siblings);
    }
    items
}

/// `command` with `item` in place of each of the `placeholders`.
pub(super) fn replaced(command: &[Arg<'_>], placeholders: &[&str], item: Arg<'_>) -> Vec<Value> {
    let replace = |text: String, placeholder: &&str| match text.matches(placeholder).count() {
        count if count.saturating_mul(item.outline().len()) > askfirst_shell::MAX_LENGTH => {
            Arg::UNKNOWN.outline().into()
        }
        _ => text.replace(placeholder, item.outline()),
    };
    command.iter().map(|word| Value::from_outline(placeholders.iter().fold(word.outline().into(), replace))).collect()
}

// e.g. read: ls | parallel -j4 wc -l {}
// e.g. escalated: parallel rm -r ::: src web
// e.g. escalated: frobnicate | parallel
// e.g. refused: parallel ::: ls 'git push'
pub(crate) fn parallel(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    const OPTIONS: Spec = Spec::new(
        "j|P|jobs= n|N|max-args= L= I= a|arg-file= S|sshlogin= joblog|results= colsep= delay= timeout= halt= \
         retries= d|delimiter= k|keep-order 0|null X m bar eta progress tag u line-buffer will-cite v r",
    );
    let options = OPTIONS.in_order().parse(args);
    let mut lists = options.operands.split(|word| word.starts_with(":::"));
    let command = joined(lists.next().unwrap_or_default());
    let items = match (lists.next(), lists.next()) {
        _ if options.has("a") || options.operands.iter().any(|word| word.starts_with("::::")) => vec![Value::unknown()],
        (None, _) => items(run, &['\n', '\0']),
        (Some(list), None) if list.len() <= MAX_ITEMS => list.iter().map(|item| item.to_value()).collect(),
        _ => vec![Value::unknown()],
    };
    reads(run, Access::Overwrite, options.value("joblog").as_slice());
    if !options.all_understood() || options.has("S") || command.outline().contains("{=") {
        run.steer();
    }
    run.gives_input(Input::Redirected(Stream::empty()));
    // The item is quoted for the shell, so it goes in as a parameter and not as text.
    let placeholders = [options.value("I").map_or("{}", Arg::outline), "{.}", "{/}", "{//}", "{/.}", "{1}", "{2}"];
    let filled =
        replaced(&[command.as_arg()], &placeholders, "\"$1\"".into()).pop().filter(|filled| *filled != command);
    let text = filled.unwrap_or_else(|| command.clone().followed_by(" \"$1\"".into()));
    for item in in_bulk(&options.operands, items) {
        match command.outline() {
            "" => run.runs_shell(&item, &[]),
            _ => run.runs_shell(&text, &["parallel".into(), item.as_arg()]),
        }
    }
    run.prints(Stream::Unknown);
}

/// `words` as shell text that gives the same words back.
pub(crate) fn quoted(words: &[Arg<'_>]) -> String {
    words.iter().map(|word| quote(word.outline())).collect::<Vec<_>>().join(" ")
}
