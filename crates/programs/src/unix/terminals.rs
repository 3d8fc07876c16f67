//! Terminal multiplexers, which start shells and type into them.

use askfirst_effects::Act::{ChangeLocalState, Inspect, KillByName, RunUnknown, Signal};
use askfirst_effects::{Arg, Run, Spec, Value};

use super::output::joined;

// e.g. read: tmux ls; tmux capture-pane -pt work
// e.g. write: tmux new -d -s work 'npm test'; tmux send-keys -t work C-c; tmux kill-session -t work
// e.g. escalated: tmux kill-server
// e.g. refused: tmux -L a new -d \; send-keys -t work 'git pu' sh Enter
pub(crate) fn tmux(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let global = Spec::new("L= S= f= c= T=").in_order().parse(args);
    global.values("c").for_each(|text| run.runs_shell(text, &[]));
    // A format can hold a command.
    if args.iter().any(|arg| arg.outline().contains("#(")) {
        run.act(RunUnknown);
    }
    for command in global.operands.split(|word| word.is(";")) {
        let Some((verb, args)) = command.split_first() else { continue };
        let options = Spec::new("t= s= n= c= e= x= y= F= N=").in_order().parse(args);
        match verb.outline() {
            "ls" | "lsw" | "lsp" | "has" | "has-session" | "capture-pane" | "capturep" | "display-message" => {
                run.act(Inspect)
            }
            listing if listing.starts_with("list-") || listing.starts_with("show") => run.act(Inspect),
            "send" | "send-keys" => types(run, &options.operands),
            "kill-server" => run.act(KillByName),
            "kill-session" | "kill-window" | "kill-pane" => run.act(Signal),
            "new" | "new-session" | "neww" | "new-window" | "splitw" | "split-window" | "run" | "run-shell"
            | "respawn-pane" | "respawn-window" | "pipe-pane" | "if-shell" | "popup" | "display-popup" => {
                run.scoped(|run| {
                    let operands = Spec::new("t= s= n= c= e= x= y= F= l= p=").in_order().parse(args).operands;
                    run.act(ChangeLocalState);
                    options.values("c").for_each(|folder| run.enter(folder));
                    if let [text] = operands.as_slice() { run.runs_shell(text, &[]) } else { run.runs(&operands) }
                })
            }
            _ => run.act(ChangeLocalState),
        }
    }
}

/// Keys that go to a terminal, where a shell may be waiting.
fn types(run: &mut Run<'_, '_>, keys: &[Arg<'_>]) {
    let typed = |key: &Arg<'_>| match key.outline() {
        "Enter" | "C-m" | "C-j" | "C-c" | "C-d" | "C-u" | "Escape" => "\n".to_owned(),
        "Space" => " ".to_owned(),
        text => text.to_owned(),
    };
    run.act(RunUnknown);
    run.runs_shell(&Value::from_outline(keys.iter().map(typed).collect::<String>()), &[]);
}

// e.g. read: screen -ls
// e.g. write: screen -dmS work npm test
// e.g. refused: screen -S work -X stuff 'git push\n'
pub(crate) fn screen(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    if args.first().is_some_and(|first| first.is("-ls|-list")) {
        return run.act(Inspect);
    }
    let options = Spec::new("S= p= c= t= T= h= e= s=").in_order().parse(args);
    run.act(ChangeLocalState);
    match options.operands.as_slice() {
        [verb, keys @ ..] if verb.is("stuff") => types(
            run,
            &[Arg::new(&joined(keys).outline().replace("\\n", "\n").replace("\\r", "\n").replace("^M", "\n"))],
        ),
        [verb, command @ ..] if verb.is("exec|screen") => run.runs(command),
        command if !options.has("X|r|x") => run.runs(command),
        _ => {}
    }
}
