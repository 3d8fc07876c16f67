//! Programs that show, measure or list files.

use askfirst_effects::Access::{List, Load, Show, ShowTree};
use askfirst_effects::{Access, Act, Arg, Run, Spec, Stream, Value};

use super::output::{line, passes_fields, passes_first_field, passes_lines};
use super::{doubts_unknown_words, or_here, reads, writes};

pub(crate) fn head(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::gnu("n|lines= c|bytes= s= pid=").parse(args);
    reads(run, Show, &options.operands);
    if options.operands.is_empty() && !options.has("c") {
        passes_lines(run);
    }
}

pub(crate) fn nl(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    _ = operands(run, args, Show, "b= d= f= h= i= l= n= s= v= w=");
}

pub(crate) fn cut(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::gnu("b|bytes= c|characters= d|delimiter= f|fields= complement").parse(args);
    reads(run, Show, &options.operands);
    passes_fields(run);
    if options.value("f").is_some_and(|it| it.is("1")) && options.operands.is_empty() && !options.has("complement") {
        passes_first_field(run, options.value("d").unwrap_or("\t".into()));
    }
    if options.value("f") == Some("1".into()) && options.value("d") == Some("=".into()) && !options.has("complement") {
        run.prints_only_names();
    }
}

pub(crate) fn col(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    _ = operands(run, args, Show, "");
}

pub(crate) fn cmp(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::gnu("l|verbose b|print-bytes i= n=").parse(args);
    reads(run, if options.has("l|b") { Show } else { Load }, &options.operands);
}

pub(crate) fn wc(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    if operands(run, args, Load, "") == 0 {
        run.prints(line(Value::some_name()));
    }
}

pub(crate) fn b2sum(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    _ = operands(run, args, Load, "a|algorithm=");
}

pub(crate) fn file(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::gnu("C|compile m|magic-file= e= F= f= P=").parse(args);
    reads(run, Load, &options.operands);
    run.files(Access::Fill, options.has("C").then_some("."));
}

pub(crate) fn stat(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    _ = operands(run, args, List, "c|format= printf=");
}

pub(crate) fn du(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    _ = operands(run, args, List, "d|max-depth= B= t= exclude=");
}

pub(crate) fn cloc(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options =
        Spec::new("o|out|output|report-file= by-file json csv quiet exclude-dir= exclude-ext= include-lang= c p v l s")
            .parse(args);
    reads(run, if run.name() == "delta" { Show } else { Load }, &options.operands);
    writes(run, options.values("o"));
    if !options.all_understood() {
        run.act(Act::RunUnknown);
    }
}

pub(crate) fn man(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::gnu("P|pager= H|html=? C|config-file=").parse(args);
    run.act(if options.has("H|C") { Act::RunUnknown } else { Act::Inspect });
    options.values("P").for_each(|pager| runs_pager(run, pager));
}

/// Reads each operand, and says how many there are.
fn operands(run: &mut Run<'_, '_>, args: &[Arg<'_>], access: Access, options: &'static str) -> usize {
    let paths = Spec::gnu(options).parse(args).operands;
    reads(run, access, &paths);
    paths.len()
}

// e.g. read: cat .env.example
// e.g. destructive: cat -n .env
// e.g. refused: cat <<'S' > a.sh⏎git push⏎S⏎sh a.sh
// e.g. refused: cat scripts/release.sh | sh
pub(crate) fn cat(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    operands(run, args, Show, "");
    match args {
        [path] if !path.starts_with("-") => run.prints(run.contents(*path)),
        _ if args.iter().all(|arg| arg.is("-")) => run.prints(run.input().stream().clone()),
        _ => {}
    }
}

// e.g. read: less +G notes.txt
// e.g. write: less -o copy.txt
// e.g. write: less '+!make' notes.txt
pub(crate) fn pager(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::gnu("o|O|log-file|LOG-FILE= k|lesskey-file|lesskey-src|lesskey-content= p= P= x=").parse(args);
    let (commands, paths): (Vec<_>, Vec<_>) = options.operands.iter().partition(|word| word.starts_with("+"));
    reads(run, Show, &paths);
    writes(run, options.values("o"));
    let only_moves = |command: &Arg<'_>| {
        command.starts_with("+/") && !command.outline().contains(char::is_control)
            || command.outline().chars().all(|it| it.is_ascii_digit() || "+FGg".contains(it))
    };
    if options.has("k") || !commands.iter().all(only_moves) {
        run.act(Act::RunUnknown);
    }
}

// e.g. read: bat -r 1:20 --paging=never src/main.rs
// e.g. escalated: bat --pager 'rm -r src' notes.txt
pub(crate) fn bat(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::new("pager= l|language= r|line-range= H|highlight-line= style= theme=").parse(args);
    reads(run, Show, &options.operands);
    options.values("pager").for_each(|pager| runs_pager(run, pager));
    if options.has("generate-config-file") || options.operand(0).is_some_and(|first| first.is("cache")) {
        run.act(Act::ChangeLocalState);
    }
}

fn runs_pager(run: &mut Run<'_, '_>, pager: Arg<'_>) {
    run.runs_shell(pager, &[]);
    run.prints(Stream::Unknown);
}

// e.g. read: diff -ru src web
// e.g. read: diff -q .env .env.example
// e.g. destructive: diff .env .env.example
// e.g. write: sdiff -o merged notes.txt README.md
pub(crate) fn diff(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    const OPTIONS: Spec =
        Spec::gnu("q|brief o|output= x|exclude= X= I= F= L|label= U= C= W|width= from-file|to-file= diff-program=");
    let options = OPTIONS.parse(args);
    let access = if options.has("q") { Load } else { ShowTree };
    reads(run, access, &options.operands);
    run.files(access, options.values("from-file"));
    writes(run, options.values("o"));
    options.values("diff-program").for_each(|program| run.runs(&[program]));
}

// e.g. read: ls -la ~/.ssh
// e.g. escalated: ls | xargs rm
// e.g. write: ls /tmp/bench-7/*.log | xargs rm
// e.g. write: cd /tmp/clone && ls | xargs rm
// e.g. escalated: ls /tmp/clone | xargs rm -r
pub(crate) fn list(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::new("I|ignore= d|directory").parse(args);
    let paths = or_here(&options.operands);
    reads(run, List, paths);
    if options.has("l|g|n|o|s|i|R|m|long") {
        return;
    }
    // What a folder holds is printed without the folder, so it is taken from the working directory.
    let printed = |path: &Arg<'_>| match options.has("d") || !path.is(".") && !run.is_folder(path) {
        true if path.is_unknown() => Value::unknown(),
        true => path.to_value(),
        false => Arg::new(".").some_below("*".into()),
    };
    run.prints(Stream::Paths(paths.iter().map(printed).collect()));
}

// e.g. read: tree -L 2 -I node_modules
// e.g. destructive: tree -o ../other/tree.txt
pub(crate) fn tree(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::new("o= L= I= P= H= T= filelimit= sort= charset=").parse(args);
    reads(run, List, or_here(&options.operands));
    writes(run, options.values("o"));
    doubts_unknown_words(run, &options);
    if options.has("R") {
        run.files(Access::Fill, or_here(&options.operands));
    }
}
