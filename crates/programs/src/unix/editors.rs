//! Editors, and patch.

use askfirst_effects::Access::{Fill, Load, Overwrite, Show};
use askfirst_effects::{Act, Arg, GitLoss, Input, Run, Spec, Value};

use super::output::is_given_uncommitted_patch;
use super::{reads, writes};

pub(crate) fn nano(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::new("eval|execute= l|load= f|funcall= script=").parse(args);
    run.act(Act::RunUnknown);
    writes(run, options.operands.iter().copied().filter(|word| !word.starts_with("+")));
}

// e.g. read: patch --dry-run -p1 < fix.patch
// e.g. write: patch -p1 < fix.patch
// e.g. destructive: patch -d ../other -p1 -i fix.patch
// e.g. every-time: patch -p1 <<'P'⏎--- a/.askfirst.toml⏎+++ b/.askfirst.toml⏎@@ -1 +1 @@⏎P
pub(crate) fn patch(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    const OPTIONS: Spec = Spec::gnu(
        "p|strip= i|input= d|directory= o|output= r|reject-file= F|fuzz= B= D= V= Y= z= g= R|reverse dry-run|C|check",
    );
    let options = OPTIONS.parse(args);
    options.values("d").for_each(|folder| run.enter(folder));
    let source = options.value("i").or(options.operand(1));
    reads(run, Load, source.as_slice());
    writes(run, options.values("o|r"));
    if options.has("dry-run") {
        return;
    }
    if options.has("R") && is_given_uncommitted_patch(run) {
        run.discards(GitLoss::Changes { pathspecs: Vec::new() });
    }
    if let Some(original) = options.operand(0) {
        return run.file(Overwrite, original);
    }
    run.file(Fill, ".");
    let text = source.and_then(|path| run.read(path)).unwrap_or_else(|| run.input_text());
    let stripped = options.value("p").and_then(|count| count.outline().parse::<usize>().ok());
    let lines = || text.outline().lines();
    for (old, new) in lines().zip(lines().skip(1)) {
        let (Some(old), Some(new)) = (old.strip_prefix("--- "), new.strip_prefix("+++ ")) else { continue };
        let mut paths = [new, old].into_iter().filter_map(|header| header.split('\t').next());
        let path = paths.find(|path| *path != "/dev/null").and_then(|path| match stripped {
            Some(count) => path.splitn(count.saturating_add(1), '/').last(),
            None => path.rsplit('/').next(),
        });
        run.files(Overwrite, path.map(Arg::new));
    }
}

// e.g. write: vim -es -c '%s/a/b/g' -c 'wq!' notes.txt
// e.g. write: printf '1a\n!sudo ls\n.\nw\n' | ed -s notes.txt
// e.g. destructive: ex -c 'w! ../other/README.md' notes.txt
// e.g. refused: vim '+!git push' +q
// e.g. refused: nvim --headless -c 'call system("git push")'
pub(crate) fn vi(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::new("c|cmd= S= u= U= i= T= p=? t= w|W=").parse(args);
    let (pluses, paths): (Vec<_>, Vec<_>) = options.operands.iter().copied().partition(|word| word.starts_with("+"));
    run.act(Act::RunUnknown);
    run.files(Show, &paths);
    writes(run, paths.into_iter().chain(options.values("w")));
    let typed = if *run.input() == Input::Inherited { Value::default() } else { run.input_text() };
    let given = options.values("c").chain(pluses.into_iter().filter_map(|word| word.strip_prefix("+")));
    let mut lines = given.chain([typed.as_arg()]).flat_map(|text| text.outline().lines());
    while let Some(line) = lines.next() {
        let command = line.trim_start_matches(|it: char| it.is_ascii_digit() || ":%$,. ".contains(it));
        let command = command.strip_prefix("silent").map_or(command, |rest| rest.trim_start_matches('!').trim_start());
        let (verb, rest) = command.split_once(' ').unwrap_or((command, ""));
        if let Some(text) = command.strip_prefix('!').or(rest.strip_prefix('!').filter(|_| matches!(verb, "r" | "w"))) {
            run.runs_shell(Arg::new(text), &[]);
        } else if Arg::new(verb.trim_end_matches('!')).is("w|W|wq|write|x|sav|saveas") && !rest.starts_with('|') {
            let path = rest.trim_start_matches(['>', ' ']).split('|').next().unwrap_or_default().trim_end();
            run.file(Overwrite, &run.with_home(Arg::new(path)));
        } else if let Some((_, argument)) = command.split_once("system(").filter(|_| matches!(verb, "call" | "echo")) {
            argument.split(['"', '\'']).nth(1).into_iter().for_each(|text| run.runs_shell(Arg::new(text), &[]));
        } else if matches!(command, "a" | "i" | "c") {
            lines.find(|text| *text == ".");
        }
    }
}
