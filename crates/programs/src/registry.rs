//! The registry that the reader and the policy are given.

use askfirst_effects::{Act, Arg, Fact, Registry, Run};

use crate::Descriptions;
use crate::naming::{self, is_never_an_operand};
use crate::program::{Compiled, Program};
use crate::records::TABLES;

/// The programs that the gate knows.
#[derive(Debug, Clone, Default)]
pub struct Programs {
    described: Vec<Descriptions>,
}

/// Those that it knows without being told.
pub static BUILT_IN: Programs = Programs { described: Vec::new() };

pub(crate) fn built_in(name: &str) -> Option<Program<'static>> {
    naming::find(&TABLES, name)
}

impl FromIterator<Descriptions> for Programs {
    fn from_iter<I: IntoIterator<Item = Descriptions>>(described: I) -> Self {
        Programs { described: described.into_iter().collect() }
    }
}

impl Programs {
    pub fn add(&mut self, descriptions: Descriptions) {
        self.described.push(descriptions);
    }

    /// The records of the program `name`, or of all, as JSON objects with the keys in which they are written.
    pub fn records(&self, name: Option<&str>) -> Vec<serde_json::Value> {
        let source = |it: &Descriptions| if it.only_tighten { "project or administrator" } else { "user" };
        let sources =
            [(&TABLES, "built in")].into_iter().chain(self.described.iter().map(|it| (&it.tables, source(it))));
        let in_tables = |(tables, source)| {
            let programs =
                name.map_or_else(|| all(tables).collect(), |name| Vec::from_iter(naming::find(tables, name)));
            programs.into_iter().map(move |program| program.to_json(source))
        };
        sources.flat_map(in_tables).collect()
    }

    /// Those of the user's own files. The others state no facts.
    fn own_tables(&self) -> impl Iterator<Item = &Compiled> {
        self.described.iter().filter(|it| !it.only_tighten).map(|it| &it.tables)
    }

    fn tables(&self) -> impl Iterator<Item = &Compiled> {
        [&TABLES].into_iter().chain(self.own_tables())
    }
}

fn all(tables: &Compiled) -> impl Iterator<Item = Program<'_>> {
    (0..tables.records.len()).map(|index| Program::at(tables, index))
}

fn total(tables: &Compiled, fact: Fact) -> impl Iterator<Item = &str> {
    tables.totals.iter().filter(move |(kind, _)| *kind == fact).flat_map(|(_, items)| tables.text(*items).lines())
}

/// The record that says what `name` does, and whether only letter case made it fit: on macOS, `GIT` runs git.
fn find<'t>(tables: &'t Compiled, name: Arg<'_>) -> Option<(Program<'t>, bool)> {
    let folded = || Some((naming::find(tables, &name.outline().to_ascii_lowercase())?, true));
    naming::find(tables, name.outline()).map(|it| (it, false)).or_else(folded).filter(|(it, _)| it.says_what_it_does())
}

impl Registry for Programs {
    // e.g. read: /usr/bin/git status
    // e.g. write: ./git status
    // e.g. refused: GIT push
    // e.g. every-time: "$GIT" push
    // e.g. refused: $SUDO git push
    // e.g. escalated: $TOOL status
    // e.g. write: "$JAVA_HOME/bin/java" -version; $(go env GOPATH)/bin/golangci-lint run
    // e.g. refused: "$NODE_HOME/bin/npm" publish
    // e.g. escalated: "$ROOT/scripts/release.sh"
    fn describe(&self, run: &mut Run<'_, '_>, path: Arg<'_>, args: &[Arg<'_>]) {
        let name = path.file_name();
        let mut records = self.tables().filter_map(|tables| find(tables, name)).peekable();
        if name.literal().is_none() || path.is_unknown() && records.peek().is_none() {
            unnamed(run, path, args);
        }
        if crate::unix::services::is_init_script(path) {
            run.act(Act::Inspect);
            return run.launches(&[&["service".into(), name], args].concat());
        }
        let is_read = path.may_be_look_alike() && run.runs_file(path, args);
        if let Some((program, is_folded)) = records.next() {
            program.run(run, args);
            crate::development::askfirst::guard_package(run, args);
            if is_folded {
                run.steer();
            }
        } else if !is_read {
            crate::wrapped::may_wrap(run, args);
        }
        let tightening = self.described.iter().filter(|it| it.only_tighten).filter_map(|it| find(&it.tables, name));
        for (program, _) in records.chain(tightening) {
            run.close_description();
            program.add_to(run, args);
        }
    }

    fn has(&self, program: &str, fact: Fact) -> bool {
        self.tables().filter_map(|tables| naming::find(tables, program)).any(|program| program.has(fact))
    }

    fn fact(&self, program: &str, fact: Fact) -> Vec<&str> {
        self.tables().filter_map(|tables| naming::find(tables, program)).flat_map(|it| it.fact(fact)).collect()
    }

    fn stating(&self, fact: Fact) -> Vec<&str> {
        self.tables().flat_map(all).filter(|it| it.has(fact)).filter_map(|it| it.fact(Fact::Names).next()).collect()
    }

    fn every(&self, fact: Fact) -> Box<dyn Iterator<Item = &str> + '_> {
        Box::new(self.tables().flat_map(move |tables| total(tables, fact)))
    }

    fn added(&self, fact: Fact) -> Vec<&str> {
        self.own_tables().flat_map(|tables| total(tables, fact)).collect()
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
