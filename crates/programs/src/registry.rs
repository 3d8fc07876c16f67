//! The registry that the reader and the policy are given.

use askfirst_effects::{Act, Arg, Fact, Registry, Run};

use crate::naming::{self, is_never_an_operand};
use crate::program::Program;
use crate::records::TABLES;

/// The programs that the gate knows.
#[derive(Debug, Clone, Default)]
pub struct Programs {}

/// Those that it knows without being told.
pub static BUILT_IN: Programs = Programs {};

pub(crate) fn built_in(name: &str) -> Option<Program<'static>> {
    naming::find(&TABLES, name)
}

impl Registry for Programs {
    // e.g. read: /usr/bin/git status
    // e.g. write: ./git status
    // e.g. refused: GIT push
    // e.g. every-time: "$GIT" push
    // e.g. refused: $SUDO git push
    // e.g. escalated: $TOOL status
    fn describe(&self, run: &mut Run<'_, '_>, path: Arg<'_>, args: &[Arg<'_>]) {
        let name = path.file_name();
        if name.literal().is_none() || path.is_unknown() {
            unnamed(run, path, args);
        }
        if crate::unix::services::is_init_script(path) {
            run.act(Act::Inspect);
            return run.launches(&[&["service".into(), name], args].concat());
        }
        if path.may_be_look_alike() {
            run.runs_file(path, args);
        }
        if let Some(program) = built_in(name.outline()) {
            program.run(run, args);
        } else if let Some(program) = built_in(&name.outline().to_ascii_lowercase()) {
            // On macOS, `GIT` runs git.
            program.run(run, args);
            run.steer();
        }
    }

    fn has(&self, program: &str, fact: Fact) -> bool {
        built_in(program).is_some_and(|program| program.has(fact))
    }

    fn fact(&self, program: &str, fact: Fact) -> Vec<&str> {
        built_in(program).iter().flat_map(|program| program.fact(fact)).collect()
    }

    fn stating(&self, fact: Fact) -> Vec<&str> {
        let all = (0..TABLES.records.len()).map(|index| Program::at(&TABLES, index));
        all.filter(|program| program.has(fact)).filter_map(|program| program.fact(Fact::Names).next()).collect()
    }

    fn every(&self, fact: Fact) -> Box<dyn Iterator<Item = &str> + '_> {
        let totals = TABLES.totals.iter().filter(move |(kind, _)| *kind == fact);
        Box::new(totals.flat_map(|(_, items)| TABLES.text(*items).lines()))
    }
}

fn unnamed(run: &mut Run<'_, '_>, path: Arg<'_>, args: &[Arg<'_>]) {
    run.act(Act::RunUnnamed);
    // `$SUDO git push` is refused whether or not the variable is empty.
    if path == Arg::UNKNOWN && args.first().is_some_and(|next| is_never_an_operand(next.outline())) {
        run.runs(args);
    }
    if path.file_name().literal().is_none() && args.first().is_some_and(|next| next.is("push|publish")) {
        run.act(Act::MaybeRefused);
    }
}
