//! Programs that run another command.

use askfirst_effects::{Access, Act, Arg, Input, Options, Run, Spec, Stream, Value};

use super::output::joined;
use super::writes;
use super::xargs::quoted;

pub(crate) fn time(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = wraps(run, args, "f|format= o|output=", 0);
    writes(run, options.values("o"));
}

pub(crate) fn setsid(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = wraps(run, args, "f|fork w|wait", 0);
    if options.has("fork") && !options.has("wait") {
        run.detaches();
    }
}

pub(crate) fn busybox(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    if wraps(run, args, "", 0).has("install") {
        run.act(Act::InstallGlobally);
    }
}

pub(crate) fn ionice(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    schedules(run, args, "c|class= n|classdata= p|pid|P|pgid|u|uid", 0);
}

pub(crate) fn taskset(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    schedules(run, args, "p|pid", 1);
}

pub(crate) fn prlimit(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    schedules(run, args, "p|pid l|limit=", 0);
}

pub(crate) fn numactl(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    schedules(run, args, "C|physcpubind= N|cpunodebind= m|membind= i|interleave=", 0);
}

pub(crate) fn watch(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::gnu("n|interval= q|equexit= x|exec d|differences=?").in_order().parse(args);
    run.act(Act::Inspect);
    if options.has("x") { run.runs(&options.operands) } else { run.runs_shell(&joined(&options.operands), &[]) }
}

pub(crate) fn strace(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = instruments(run, args, "o|output= e= p|attach= s= E= P= u= a= I= S= X=", 0);
    for output in options.values("o") {
        match output.strip_prefix("|").or(output.strip_prefix("!")) {
            Some(command) => run.runs_shell(command, &[]),
            None => run.file(Access::Overwrite, output),
        }
    }
}

pub(crate) fn entr(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::new("").in_order().parse(args);
    run.act(Act::Build);
    run.gives_input(Input::Inherited);
    if options.has("s") { run.runs_shell(&joined(&options.operands), &[]) } else { run.runs(&options.operands) }
}

pub(crate) fn watchexec(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::new("e|exts= w|watch= i|ignore= f|filter= d|debounce= s|signal=").in_order().parse(args);
    run.act(Act::Build);
    run.runs_shell(&joined(&options.operands), &[]);
}

/// Runs the command that follows its options and `own` operands.
pub(super) fn wraps<'a>(run: &mut Run<'_, '_>, args: &[Arg<'a>], spec: &'static str, own: usize) -> Options<'a> {
    wraps_with(run, args, Spec::gnu(spec), own)
}

pub(crate) fn wraps_with<'a>(run: &mut Run<'_, '_>, args: &[Arg<'a>], spec: Spec<'a>, own: usize) -> Options<'a> {
    let options = spec.in_order().parse(args);
    let command = options.operands_from(own);
    match command.strip_prefix(&["--".into()]).unwrap_or(command) {
        [] => run.act(Act::Inspect),
        command => run.runs(command),
    }
    options
}

/// A wrapper that changes how its command runs.
fn instruments<'a>(run: &mut Run<'_, '_>, args: &[Arg<'a>], spec: &'static str, own: usize) -> Options<'a> {
    run.act(Act::Build);
    wraps(run, args, spec, own)
}

/// A wrapper that, given `-p`, acts on a running process instead.
fn schedules(run: &mut Run<'_, '_>, args: &[Arg<'_>], spec: &'static str, own: usize) {
    match Spec::gnu(spec).in_order().parse(args).has("p") {
        true => run.act(Act::Signal),
        false => _ = wraps(run, args, spec, own),
    }
}

// e.g. read: env | sort
// e.g. read: env -i -u X LANG=C ls
// e.g. write: env LD_PRELOAD=./x.so ls
// e.g. destructive: env -C .. touch new
// e.g. refused: env -S 'A=1 git' push
// e.g. refused: env - A=1 git push
pub(crate) fn env(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    const OPTIONS: Spec = Spec::gnu("u|unset= C|chdir= S|split-string= P= a|argv0=");
    let args: Vec<_> = match args {
        [dash, rest @ ..] if dash.is("-") => [&["-i".into()], rest].concat(),
        _ => args.to_vec(),
    };
    let options = OPTIONS.in_order().parse(&args);
    let all = options.has("i|ignore-environment").then_some(Arg::UNKNOWN);
    options.values("unset").chain(all).for_each(|names| run.withholds_variables(names));
    options.values("C").for_each(|folder| run.enter(folder));
    if options.has("P") {
        run.steer();
    }
    if options.has("S") {
        let split = joined(&options.values("S").collect::<Vec<_>>());
        return run.runs_shell(Arg::new(&format!("env {} {}", split.outline(), quoted(&options.operands))), &[]);
    }
    let mut command = options.operands.as_slice();
    while let [first, rest @ ..] = command
        && let Some((name, value)) = first.split_once('=')
    {
        run.sets_variable(name, value);
        command = rest;
    }
    if command.is_empty() { run.shows_environment() } else { run.runs(command) }
}

// e.g. read: flock -n 9
// e.g. write: flock /tmp/lock ls
// e.g. refused: flock -w 5 /tmp/lock -c 'git push'
pub(crate) fn flock(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::gnu("w|wait|timeout= E|conflict-exit-code= c|command=").in_order().parse(args);
    run.act(Act::Inspect);
    options.values("c").for_each(|text| run.runs_shell(text, &[]));
    let [lock, command @ ..] = options.operands.as_slice() else { return };
    if !lock.is_number() && !run.exists(lock) {
        run.file(Access::Add, lock);
    }
    match command {
        [option, text] if option.is("-c|--command") => run.runs_shell(text, &[]),
        _ => run.runs(command),
    }
}

// e.g. read: script -qec ls /dev/null
// e.g. escalated: script session.log
// e.g. refused: script -q /dev/null git push
pub(crate) fn script(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    const OPTIONS: Spec = Spec::gnu("c|command= O|I|B|T|log-out|log-in|log-io|log-timing= E= m= o=");
    // On Linux options may follow the log file. On macOS a command follows it.
    let leading = OPTIONS.in_order().parse(args);
    let has_command = leading.operand(1).is_some_and(|next| !next.starts_with("-"));
    let options = if has_command { leading } else { OPTIONS.parse(args) };
    writes(run, options.values("O").chain([options.operand(0).unwrap_or("typescript".into())]));
    match options.value("c") {
        Some(text) => run.runs_shell(text, &[]),
        None if has_command => run.runs(options.operands_from(1)),
        None => run.runs_shell_from_input(&[]),
    }
}

pub(crate) fn hyperfine(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    const OPTIONS: Spec = Spec::new(
        "w|warmup= r|runs= m|min-runs= M|max-runs= n|command-name= S|shell= u|time-unit= style= input= output= D= \
         L|parameter-list== P|parameter-scan== p|prepare|s|setup|c|cleanup|C|conclude|reference= \
         export-json|export-csv|export-markdown|export-asciidoc|export-orgmode=",
    );
    let options = OPTIONS.parse(args);
    run.act(Act::Build);
    writes(run, options.values("export-json"));
    let lists: Vec<_> = options.values("L").collect();
    for command in options.values("p").chain(options.operands.iter().copied().filter(|it| !it.is_number())) {
        let mut texts = vec![command.to_value()];
        if let [name, values] = lists.as_slice() {
            let filled =
                |value| Value::from_outline(command.outline().replace(&format!("{{{}}}", name.outline()), value));
            texts = values.outline().split(',').map(filled).collect();
        }
        texts.iter().for_each(|text| run.runs_shell(text, &[]));
    }
    run.prints(Stream::Unknown);
}

/// It shortens the output of the command that it is given, and has a few names of its own for some.
// e.g. read: rtk -v git status; rtk read -l minimal README.md; rtk gain --history
// e.g. refused: rtk --ultra-compact proxy git push
// e.g. refused: rtk err 'make && npm publish'
// e.g. refused: rtk run -c 'git push'
// e.g. destructive: rtk json ~/.aws/credentials
// e.g. write: rtk test cargo test
pub(crate) fn rtk(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let words = Spec::new("").in_order().parse(args).operands;
    let Some((verb, rest)) = words.split_first() else { return run.act(Act::Inspect) };
    match verb.outline() {
        "read" | "smart" | "json" | "log" => {
            let options = Spec::new("l|level= m|max-lines|model= tail-lines= d|depth=").parse(rest);
            run.runs(&[&["cat".into()], options.operands.as_slice()].concat());
        }
        "proxy" | "run" | "err" | "test" | "summary" => {
            match Spec::new("").in_order().parse(rest).operands.as_slice() {
                [text] => run.runs_shell(text, &[]),
                command => run.runs(command),
            }
        }
        "gain" | "discover" | "deps" | "rewrite" => run.act(Act::Inspect),
        "env" => run.shows_environment(),
        "init" if !rest.iter().any(|option| option.is("--show|--dry-run|--help")) => run.act(Act::ChangeGate),
        _ => run.runs(&words),
    }
}
