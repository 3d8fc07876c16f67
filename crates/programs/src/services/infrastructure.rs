//! Infrastructure as code.

use askfirst_effects::Act::{Build, ChangeRemote, DeleteResource, Inspect, Query, RevealSecret};
use askfirst_effects::{Access, Arg, Run, Spec};

use super::ssh::remote_shell;
use super::verbs::{deploy, mentions};
use crate::records;

pub(crate) fn ansible_inventory(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    run.act(Inspect);
    run.files(Access::Overwrite, Spec::gnu("output=").parse(args).values("output"));
}

pub(crate) fn terraform(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    // Terragrunt's words for running the rest in each module.
    let args: Vec<_> = args.iter().copied().filter(|arg| !arg.is("run-all|run|stack|--")).collect();
    let options = records::TERRAFORM.options().parse(&args);
    options.value("chdir").into_iter().for_each(|folder| run.enter(folder));
    run.files(Access::Overwrite, options.values("out"));
    records::TERRAFORM.describe(run, &args);
}

/// An output that is asked for by name is shown even if it is sensitive, and so is each one as JSON.
// e.g. read: terraform output -raw bucket_name
// e.g. destructive: terraform output -raw db_password
pub(crate) fn output(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let is_secret = args.iter().any(|name| mentions(*name, "password|secret|token|credentials|kubeconfig|key"));
    let options = records::TERRAFORM.options().parse(args);
    let shows_all = options.has("json") && options.operands.is_empty();
    run.act(if is_secret || shows_all { RevealSecret } else { Query });
}

// e.g. read: ansible-playbook site.yml --syntax-check
// e.g. read: ansible all -m ping
// e.g. write: ansible-playbook -i hosts site.yml --check --diff
// e.g. destructive: ansible-playbook -i hosts site.yml
// e.g. destructive: ansible web -a uptime
// e.g. escalated: ansible-playbook -i inventories/production deploy.yml
// e.g. escalated: ansible web -m shell -a 'docker volume prune -f'
// e.g. escalated: ansible web -m file -a 'path=/srv state=absent'
pub(crate) fn ansible(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    const OPTIONS: Spec = Spec::gnu(
        "m|module-name= a|args= i|inventory= l|limit= e|extra-vars= t|tags= u|user= c|connection= f|forks= C|check \
         syntax-check list-hosts list-tasks list-tags h|help",
    );
    let options = OPTIONS.parse(args);
    let module = options.value("module-name").and_then(|name| name.outline().rsplit('.').next());
    match (module.unwrap_or("command"), options.value("args")) {
        _ if options.asks_for_help() || options.has("syntax-check|list-hosts|list-tasks|list-tags") => run.act(Inspect),
        ("ping" | "setup" | "gather_facts" | "stat", _) => run.act(Query),
        // A task can opt out of a check, so it is no read.
        _ if options.has("check") => run.act(Build),
        ("command" | "shell" | "raw", Some(text)) => remote_shell(run, &[text]),
        (_, Some(text)) if text.outline().contains("state=absent") => run.act(DeleteResource),
        _ if options.operands.iter().any(|it| mentions(*it, "deploy|release")) => deploy(run, args),
        _ => run.act(ChangeRemote),
    }
}
