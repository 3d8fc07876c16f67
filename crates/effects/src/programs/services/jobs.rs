//! Job schedulers, fleets of machines, and the services that keep experiments and data sets.

use super::ssh::remote_shell;
use super::verbs::by_verb;
use crate::Act::{ChangeLocalState, ChangeRemote, DeleteResource, DropData, Query};
use crate::options::Spec;
use crate::programs::Program;
use crate::programs::table::{Table, does, via};

pub(super) fn find(name: &str) -> Option<Program> {
    Some(match name {
        // e.g. read: squeue --me
        // e.g. destructive: sbatch train.sh
        "squeue" | "sinfo" | "sacct" | "qstat" | "bjobs" => |run, _| run.act(Query),
        "sbatch" | "scancel" | "qsub" | "qdel" | "bsub" | "bkill" => |run, _| run.act(ChangeRemote),
        // e.g. destructive: salt '*' state.apply
        // e.g. escalated: salt 'web*' cmd.run 'docker volume prune -f'
        "salt" | "salt-ssh" => |run, args| {
            run.act(ChangeRemote);
            if let Some([command, ..]) = args.splitn(2, |arg| arg.is("cmd.run|cmd.shell")).nth(1) {
                remote_shell(run, &[*command]);
            }
        },
        "temporal" | "airflow" | "prefect" | "celery" | "wandb" | "kaggle" => |run, args| WORKFLOWS.describe(run, args),
        _ => return None,
    })
}

// Most of their subcommands run a server or a worker on this machine.
// e.g. write: celery -A shop worker; airflow db migrate; temporal server start-dev
// e.g. destructive: kaggle competitions submit -f out.csv titanic
// e.g. destructive: temporal workflow start --address temporal.example.com:7233 --type Order
// e.g. escalated: airflow db reset -y
// e.g. escalated: celery -A shop purge -f
const WORKFLOWS: Table = Table {
    options: Spec::new("A|app= b|broker= address="),
    entries: &[
        does(DropData, "** db|database reset|clean|drop-archived"),
        does(DropData, "purge"),
        does(DeleteResource, "* delete"),
        does(ChangeRemote, "competitions|datasets|kernels|artifact submit|create|version|push|put"),
        does(ChangeRemote, "sync|deploy"),
        via(by_verb, "--address"),
    ],
    otherwise: ChangeLocalState,
};
