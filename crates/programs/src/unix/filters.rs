//! Text tools that can also write files.

use askfirst_effects::Access::{Add, Fill, Load, Overwrite, Show, ShowTree};
use askfirst_effects::{Act, Arg, Run, Spec, Stream, Value};

use super::output::{line, passes_fields, passes_lines};
use super::{doubts_unknown_words, or_here, reads, writes};

pub(crate) fn uniq(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    in_then_out(run, args, Spec::gnu("f|skip-fields= s|skip-chars= w|check-chars="));
    if args.is_empty() { passes_lines(run) } else { passes_fields(run) }
}

pub(crate) fn xxd(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    in_then_out(run, args, Spec::new("c|cols= g|groupsize= l|len= o= s|seek= n|name= R=").single_dash())
}

pub(crate) fn shuf(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    with_output_option(run, args, "o|output= n|head-count= i|input-range=");
}

pub(crate) fn iconv(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    with_output_option(run, args, "o|output= f|from-code= t|to-code=");
}

pub(crate) fn base64(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    with_output_option(run, args, "o|output= input= w|wrap= b=");
}

pub(crate) fn pdftotext(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::new("f= l= r= x= y= W= H= enc= eol= opw= upw=").single_dash().parse(args);
    let Some(source) = options.operand(0) else { return };
    let beside = Value::from_outline(format!("{}.txt", source.outline().trim_end_matches(".pdf")));
    run.file(Show, source);
    writes(run, [options.operand(1).unwrap_or(beside.as_arg())]);
}

pub(crate) fn xmllint(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::new("o|output= xpath= schema=").single_dash().parse(args);
    reads(run, Show, &options.operands);
    writes(run, options.values("o"));
    if options.has("shell") {
        run.act(Act::RunUnknown);
    }
}

pub(crate) fn xmlstarlet(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    match (args.first().map_or("", |verb| verb.outline()), args.last()) {
        ("ed" | "edit", Some(file)) if args.iter().any(|arg| arg.is("-L|--inplace")) => run.file(Overwrite, file),
        ("sel" | "select" | "el" | "val" | "fo", Some(file)) => reads(run, Show, &[*file]),
        _ => run.act(Act::RunUnknown),
    }
}

pub(crate) fn xsv(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    match args.split_first() {
        Some((verb, rest)) if verb.is("headers|count|select|slice|search|sort|table|flatten|frequency") => {
            with_output_option(run, rest, "o|output=");
        }
        _ => run.act(Act::RunUnknown),
    }
}

pub(crate) fn htmlq(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    with_output_option(run, args, "o|output= f|filename|input= a|attribute=");
}

pub(crate) fn recode(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    reads(run, Overwrite, Spec::new("").parse(args).needed_from(1));
}

pub(crate) fn dos2unix(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::new("i|info=? c=").parse(args);
    reads(run, if options.has("i") { Load } else { Overwrite }, &options.operands);
}

pub(crate) fn bc(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    with_output_option(run, args, "output=");
}

// e.g. read: sort -t, -k2 -nr notes.txt
// e.g. write: sort -uo notes.txt notes.txt
// e.g. write: sort "$OPTION" notes.txt
// e.g. destructive: sort --out=../other/README.md notes.txt
pub(crate) fn sort(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    const OPTIONS: Spec =
        Spec::gnu("o|output= k|key= t|field-separator= S|buffer-size= T= compress-program= files0-from=");
    let options = OPTIONS.parse(args);
    reads(run, Show, &options.operands);
    run.files(Show, options.values("files0-from").filter(|path| !path.is("-")));
    writes(run, options.values("o"));
    doubts_unknown_words(run, &options);
    if let Some(program) = options.value("compress-program") {
        run.steer();
        run.runs(&[program]);
    } else if options.operands.is_empty() {
        passes_lines(run);
    }
}

fn in_then_out(run: &mut Run<'_, '_>, args: &[Arg<'_>], spec: Spec) {
    let options = spec.parse(args);
    reads(run, Show, options.operand(0).as_slice());
    writes(run, options.operands_from(1).iter().copied());
    doubts_unknown_words(run, &options);
}

fn with_output_option(run: &mut Run<'_, '_>, args: &[Arg<'_>], options: &'static str) {
    let options = Spec::gnu(options).parse(args);
    reads(run, Show, &options.operands);
    run.files(Show, options.values("input"));
    writes(run, options.values("output"));
}

// e.g. write: find /tmp/bench-7 -name '*.log' | tr '\n' '\0' | xargs -0 rm
// e.g. write: touch "count-$(wc -l < notes.txt | tr -d ' ')"
pub(crate) fn translate(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    run.act(Act::Inspect);
    let is_separator = |set: &Arg<'_>| set.is(r"\n|\0|\000|\r| |[:space:]");
    match (args, run.input().stream()) {
        ([from, to], _) if is_separator(from) && is_separator(to) && !from.is(" |[:space:]") => passes_lines(run),
        ([option, set], Stream::Text(text))
            if option.is("-d") && is_separator(set) && Arg::new(text.outline().trim()).is_number() =>
        {
            run.prints(line(Value::some_name()))
        }
        _ => passes_fields(run),
    }
}

// e.g. read: ls | tee /dev/stderr
// e.g. write: ls | tee -a notes.txt
// e.g. escalated: echo x | tee -a ~/.bashrc
// e.g. refused: echo 'git push' | tee a.sh; sh a.sh
pub(crate) fn tee(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::gnu("a|append").parse(args);
    let input = run.input().stream();
    run.only_touches_files();
    run.act(Act::Inspect);
    for path in &options.operands {
        run.file(if options.has("a") { Add } else { Overwrite }, path);
        run.saves(path, input, options.has("a"));
    }
    run.prints(input.clone());
}

// e.g. write: split -l 100 notes.txt part-
// e.g. destructive: split notes.txt ../other/part-
// e.g. refused: split --filter='git push' notes.txt
pub(crate) fn split(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    const OPTIONS: Spec = Spec::gnu("a= b|bytes= C= l|lines= n|number= t= p= f|prefix= filter=");
    let options = OPTIONS.parse(args);
    reads(run, Show, options.operand(0).as_slice());
    let prefix = if run.name().ends_with("csplit") { options.value("f") } else { options.operand(1) };
    match prefix {
        Some(prefix) => run.file(Overwrite, &prefix.to_value().followed_by(Value::some_name().as_arg())),
        None => run.file(Fill, "."),
    }
    options.values("filter").for_each(|command| run.runs_shell(command, &[]));
}

// e.g. read: jq -r --arg k .env '.[$k]' package.json
// e.g. read: jq .env package.json
// e.g. destructive: jq . ~/.docker/config.json
// e.g. destructive: jq -n --rawfile k .env '$k'
pub(crate) fn jq(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    const OPTIONS: Spec = Spec::new("arg|argjson== slurpfile|rawfile|argfile== f|from-file L= indent= i|in-place");
    let options = OPTIONS.parse(args);
    let paths = if options.has("args|jsonargs") { &[] } else { options.operands_from(usize::from(!options.has("f"))) };
    reads(run, if options.has("i") { Overwrite } else { Show }, paths);
    run.files(Show, options.values("rawfile").skip(1).step_by(2));
}

// e.g. read: yq '.services | keys' compose.yml
// e.g. write: yq -i '.a = 1' compose.yml
// e.g. destructive: yq ~/.kube/config
// e.g. every-time: yq e -i '.hooks = {}' .claude/settings.json
pub(crate) fn yq(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    const OPTIONS: Spec = Spec::new(
        "i|inplace|in-place o|output-format= p|input-format= I|indent= s|split-exp= from-file|expression= arg|argjson==",
    );
    let options = OPTIONS.parse(args);
    let has_verb = options.operand(0).is_some_and(|first| first.is("e|eval|ea|eval-all"));
    let operands = options.operands_from(usize::from(has_verb));
    // The expression may be left out.
    let has_expression = !options.has("from-file")
        && operands.first().is_some_and(|first| !first.starts_with("/") && (first.is(".") || !run.exists(first)));
    let paths = operands.get(usize::from(has_expression)..).unwrap_or_default();
    reads(run, if options.has("i") { Overwrite } else { Show }, paths);
    run.files(Fill, options.has("s").then_some("."));
    doubts_unknown_words(run, &options);
}

// e.g. read: cat notes.txt | sd a b
// e.g. read: sd -p a b notes.txt
// e.g. write: sd a b notes.txt
// e.g. write: sd $ARGUMENTS
pub(crate) fn sd(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::new("p|preview f|flags= n|max-replacements=").parse(args);
    reads(run, if options.has("p") { Show } else { Overwrite }, options.operands_from(2));
    doubts_unknown_words(run, &options);
    run.only_touches_files();
}

// e.g. read: ast-grep -p 'foo($A)' -r 'bar($A)' src
// e.g. write: sg run -p 'foo($A)' -r 'bar($A)' -U src
// e.g. destructive: ast-grep -p a -r b -U ~/other
pub(crate) fn ast_grep(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options =
        Spec::new("p|pattern= r|rewrite|rule= l|lang= c|config= globs= U|update-all|i|interactive").parse(args);
    let has_verb = options.operand(0).is_some_and(|verb| verb.is("run|scan"));
    reads(run, if options.has("U") { Fill } else { ShowTree }, or_here(options.operands_from(has_verb.into())));
    doubts_unknown_words(run, &options);
    if !options.has("p") {
        run.act(Act::Build);
    }
}
