//! What runs unasked, or under the words "Saved first", can be undone.

use std::cell::RefCell;

use askfirst_gate::undo::Recovery;
use askfirst_gate::{Answer, Call, Gate, Request, Step};

use crate::site::Site;

fn assert_undone(site: &Site, command: &str) {
    let (files, state) = (site.files(), site.git_state());
    assert!(site.agent(command).step.is_some(), "{command} left no step");
    site.sh("askfirst undo --yes");
    site.assert_files(&files, command);
    assert_eq!(site.git_state(), state, "{command}");
}

#[test]
fn work_that_the_call_stages_or_stashes_first_is_saved() {
    for command in ["git add -A && git reset --hard", "git stash && git stash drop", "git stash -u; git stash clear"] {
        let site = Site::repository();
        site.sh("echo older >docs/keep; git stash; echo edited >src/keep; echo new >untracked");
        assert_undone(&site, command);
        assert_eq!(site.sh("git stash list").lines().count(), 1, "{command}");
    }
}

#[test]
fn giving_up_a_merge_saves_the_resolutions() {
    for verb in ["merge", "rebase", "cherry-pick"] {
        let site = Site::repository();
        site.sh(&format!(
            "git checkout -qb side; echo theirs >src/keep; git commit -qam theirs
             git checkout -q main; echo ours >src/keep; git commit -qam ours
             git {verb} side || echo resolved >src/keep"
        ));
        assert_undone(&site, &format!("git {verb} --abort"));
    }
}

#[test]
fn overwriting_what_cannot_be_saved_asks() {
    let site = Site::repository();
    std::fs::File::create(site.work.join("big.db")).unwrap().set_len(1 << 30).unwrap();
    let gate = Gate::builder().home(&site.home).build().unwrap();
    let runs = |command| gate.authorize(Call::shell(command, &site.work), &[]).is_ok();
    assert_eq!([": > big.db", "cp src/keep big.db", ": > src/keep"].map(runs), [false, false, true]);
    let hidden = [
        "mv big.db /tmp/x && rm -rf /tmp/x",
        "for name in big.db src/keep; do mv $name one; done",
        "mv big.db x; echo > x",
        "mv big.db x && cp src/keep x",
        "find . -name '*.db' | xargs truncate -s0",
    ];
    assert_eq!((hidden.map(runs), runs("mv big.db other.db")), ([false; 5], true));
    site.sh("rm -r ~/.askfirst/timeline; touch ~/.askfirst/timeline");
    assert_eq!([": > src/keep", "mv src /tmp/x && rm -rf /tmp/x", ": > src/new"].map(runs), [false, false, true]);
}

#[test]
fn a_yes_is_asked_for_again_if_saving_fails() {
    let site = Site::repository();
    let gate = Gate::builder().home(&site.home).build().unwrap();
    for (second, is_run) in [(Answer::Once, true), (Answer::No(String::new()), false), (Answer::Nobody, false)] {
        site.sh("rm -f ~/.askfirst/timeline");
        let promised = RefCell::new(Vec::new());
        let approver = |request: &Request| {
            site.sh("rm -r ~/.askfirst/timeline; touch ~/.askfirst/timeline");
            promised.borrow_mut().push(request.stakes.recovery);
            if request.stakes.recovery == Recovery::Full { Answer::Once } else { second.clone() }
        };
        let outcome = gate.authorize(Call::shell("rm -r src", &site.work), &[&approver]);
        assert_eq!((outcome.is_ok(), promised.take()), (is_run, vec![Recovery::Full, Recovery::Impossible]));
        assert_eq!(outcome.is_err_and(|refusal| refusal.decision.step == Step::Error), second == Answer::Nobody);
    }
}
