//! Which recipes `make` runs.

use askfirst_effects::{Arg, Run, Value};

use super::makefile::Makefile;
use super::{MAX_RECIPES, perhaps, shell_line};

// e.g. refused: printf 'ship: test\n\t@git push\ntest:\n\tcargo test\n' > Makefile; make
// e.g. refused: printf 'all: a\r\na: b\r\nb: a ; -npm publish\r\n' > makefile; make -j4 all
// e.g. write: printf 'test:\n\tcargo test\nship:\n\tgit push\n' > Makefile; make; make test; make -n ship
// e.g. write: printf 'help:\n\t@echo "git push"\n\t# git push\n' > Makefile; make help
// e.g. refused: printf '.DEFAULT_GOAL := b\na:\n\tls\nb:\n\tgit push\n' > GNUmakefile; make
// e.g. refused: printf 'a:\n\t$(MAKE) -C web b\n' > Makefile; printf 'b:\n\tgit push\n' > web/Makefile; make
// e.g. refused: printf 'ship-%%:\n\tgit $*\n' > x.mk; make -f x.mk ship-push
// e.g. write: printf 'a:\n\t$(MAKE) a\n' > Makefile; make
// e.g. escalated: printf 'a:\n\tcd /tmp/clone\n\t$(RM) -r src\n' > Makefile; make
// e.g. write: printf '.ONESHELL:\na:\n\tcd /tmp/clone\n\trm -r src\n' > Makefile; make
// e.g. write: printf 'a:\n\tcd /tmp/clone && \\\n\trm -r src\n' > Makefile; make
// e.g. every-time: printf 'README.md: notes.txt\n\tgit push\n' > Makefile; make
// e.g. refused: printf 'a: .pushed\n.pushed:\n\tgit push\n' > Makefile; make
// e.g. refused: make -f - <<'E'⏎a: ; git push⏎E
pub(crate) fn runs_make_targets(run: &mut Run<'_, '_>, files: &[Arg<'_>], operands: &[Arg<'_>], only_shows: bool) {
    let usual = ["GNUmakefile", "makefile", "Makefile"].map(Arg::new).into_iter().filter(|_| files.is_empty());
    let files: Vec<_> = usual.filter(|name| run.exists(*name)).take(1).chain(files.iter().copied()).collect();
    let Some(&file) = files.first() else { return };
    let mut makefile = Makefile::with_overrides(operands.iter().filter_map(|operand| operand.split_once('=')));
    files.iter().for_each(|file| makefile.read(run, *file, 0));
    let file = run.variable("PWD").unwrap_or_default().as_arg().join(file);
    let on_loading = std::mem::take(&mut makefile.on_loading);
    if !on_loading.is_empty() {
        run.runs_entry(file.as_arg(), "$(shell …)", Arg::new(&on_loading), &[]);
    }
    let goals = operands.iter().filter(|operand| operand.split_once('=').is_none());
    let mut goals: Vec<String> = goals.map(|goal| goal.outline().to_owned()).collect();
    if goals.is_empty() {
        goals.extend(makefile.default_goal());
    }
    let mut build = Build { makefile, file, visited: Vec::new() };
    goals.iter().filter(|_| !only_shows).for_each(|goal| build.make(run, goal));
}

struct Build {
    makefile: Makefile,
    file: Value,
    visited: Vec<String>,
}

impl Build {
    fn make(&mut self, run: &mut Run<'_, '_>, target: &str) {
        if self.visited.len() >= MAX_RECIPES || self.visited.iter().any(|earlier| earlier == target) {
            return;
        }
        self.visited.push(target.to_owned());
        let (prerequisites, lines, stem) = self.makefile.rule_for(target);
        // Sources and objects are many, and their recipes only compile.
        let is_task = |name: &&String| !name.contains('/') && name.rfind('.').is_none_or(|dot| dot == 0);
        let tasks: Vec<_> = prerequisites.iter().filter(|it| is_task(it) || self.makefile.is_phony(it)).collect();
        tasks.into_iter().for_each(|prerequisite| self.make(run, prerequisite));

        let first = prerequisites.first().cloned().unwrap_or_default();
        for (name, value) in [("@", target.to_owned()), ("<", first), ("^", prerequisites.join(" ")), ("*", stem)] {
            self.makefile.set(name, value);
        }
        let shares_shell = self.makefile.has_rule(".ONESHELL");
        let mut text = String::new();
        for line in lines {
            let expanded = self.makefile.expand(&line.text, 0).replace("\\\n", " ");
            let commands: String = expanded.lines().map(|command| shell_line(command, shares_shell)).collect();
            text.push_str(&if line.is_conditional { perhaps(&commands) } else { commands });
        }
        let may_be_up_to_date = !self.makefile.is_phony(target) && run.exists(Arg::new(target));
        let text = if may_be_up_to_date { perhaps(&text) } else { text };
        if !text.is_empty() {
            run.runs_entry(self.file.as_arg(), target, Arg::new(&text), &[]);
        }
    }
}
