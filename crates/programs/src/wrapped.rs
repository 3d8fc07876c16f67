//! Finds the command that a program which nobody has described may be given to run.

use askfirst_effects::{Arg, Run};

use crate::registry::built_in;

/// A wrapper's own options and operands are few.
const MAX_OWN_WORDS: usize = 12;

/// Names of programs that are far more often another program's subcommand, or a plain word.
const PLAIN_WORDS: &str = "apropos|arch|at|auto|batch|bridge|build|caller|cap|clear|code|column|compress|console|\
    convert|cross|cursor|daemon|date|defaults|del|delta|diff|dir|dot|echo|eval|exec|expand|expect|file|fmt|fold|free|\
    func|go|groups|halt|hash|head|help|history|host|hostname|http|https|hub|id|identify|info|init|install|installer|\
    interpreter|invoke|ip|jobs|join|kill|kind|last|link|locale|log|login|look|ls|mail|migrate|modal|more|most|mount|\
    open|pack|parallel|pass|passwd|paste|patch|ping|pkg|please|pod|port|pr|q|reboot|rename|render|retry|route|scrub|\
    screen|script|security|service|shutdown|size|skill|snap|sort|source|split|stack|stat|strings|sum|sync|tail|task|\
    test|time|timeout|top|trash|tree|truncate|type|unlink|users|view|wait|watch|where|which|who|wipe";

/// Names that are a subcommand too, unless an option or a path follows.
const FILE_VERBS: &str = "rm|cp|mv|cat|find|rmdir|touch|mkdir";

/// Options whose value is shell text.
const COMMAND_OPTIONS: &str = "-c|--cmd|--command|--exec|--execute|--run";

// e.g. escalated: quietly -c 'git reset --hard'
// e.g. every-time: quietly --cmd='cd web && git push --force'
// e.g. write: quietly -c 'cargo test' --message 'git push fails'; notes add -c 'git push fails'; shopctl -c reboot
// e.g. write: ./tool.py -c "select * from t where id = $ID"; ./tool.py -c "$MSG more"
// e.g. every-time: quietly git push origin main
// e.g. every-time: ./tools/with-env staging --verbose npm publish
// e.g. every-time: teamrun -- reboot
// e.g. every-time: lockrun -n deploy /usr/bin/sudo ls
// e.g. every-time: quietly sh -c 'make && git push'
// e.g. every-time: quietly timeout 5 git push
// e.g. every-time: quietly bash scripts/release.sh
// e.g. write: shlint scripts/release.sh
// e.g. every-time: quietly askfirst approve 12
// e.g. escalated: teamrun --quiet terraform destroy
// e.g. escalated: quietly rm -rf src
// e.g. escalated: quietly psql -c 'drop table orders'
// e.g. destructive: quietly kubectl apply -f shop.yaml
// e.g. destructive: quietly cat .env
// e.g. write: quietly cargo test; quietly git commit -m 'git push'; quietly echo git push
// e.g. write: notes add 'git push fails on main'; notes add git push
// e.g. write: shopctl rm /orders/1; shopctl service stop web; shopctl reboot now; shopctl install a /opt/b
// e.g. write: shopctl --provider aws up; shopctl use bash; shopctl --shell bash run; shopctl --agent claude go
// e.g. write: quietly git $VERB; quietly rm -r "$DIR"
pub(crate) fn may_wrap(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let mut previous = Arg::new("");
    for (at, word) in args.iter().enumerate().take(MAX_OWN_WORDS) {
        let command = args.get(at..).unwrap_or_default();
        let may_be_value = previous.starts_with("-") && !previous.is("--") && previous.split_once('=').is_none();
        if !may_be_value && word.is("echo|printf|help|add|create|search|say|note|comment") {
            return;
        }
        let (option, value) = word.split_once('=').filter(|_| word.starts_with("--")).unwrap_or((previous, *word));
        let begins_command = |text: &str| is_command(&Vec::from_iter(text.split_whitespace().map(Arg::new)));
        if option.is(COMMAND_OPTIONS) && value.outline().split([';', '&', '|']).any(begins_command) {
            run.may_run(&["sh".into(), "-c".into(), value], false);
        }
        if previous.is("--") || is_command(command) {
            run.may_run(command, may_be_value);
            if !may_be_value {
                return;
            }
        }
        previous = *word;
    }
}

fn is_command(words: &[Arg<'_>]) -> bool {
    match words {
        [name, next, ..] if name.is(FILE_VERBS) => next.outline().starts_with(['-', '.']),
        [name, _, ..] => {
            !name.is(PLAIN_WORDS) && !name.may_be_look_alike() && built_in(name.file_name().outline()).is_some()
        }
        _ => false,
    }
}
