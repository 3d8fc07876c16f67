//! Job schedulers, fleets of machines, and the services that keep experiments and data sets.

use super::ssh::remote_shell;
use super::verbs::{by_verb, names_production};
use crate::Act::{ChangeLocalState, ChangeRemote, DeleteResource, DeployToProduction, DropData, Query};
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
        // e.g. read: hdfs dfs -ls /data
        // e.g. destructive: hdfs dfs -put notes.txt /data
        // e.g. escalated: hadoop fs -rm -r /data
        "hdfs" | "hadoop" => |run, args| match args {
            [tool, verb, ..] if tool.is("dfs|fs") => run.act(match verb.outline() {
                "-ls" | "-cat" | "-du" | "-df" | "-count" | "-head" | "-tail" | "-stat" | "-test" => Query,
                "-get" | "-getmerge" | "-copyToLocal" => ChangeLocalState,
                "-rm" | "-rmr" | "-expunge" => DeleteResource,
                _ => ChangeRemote,
            }),
            _ => run.act(if args.contains(&"-format".into()) { DropData } else { ChangeLocalState }),
        },
        // e.g. write: dbt run; dbt compile --target prod
        // e.g. escalated: dbt build -t prod
        "dbt" => |run, args| {
            let options = Spec::new("t|target= s|select= profiles-dir= project-dir=").parse(args);
            let writes = options.operand(0).is_some_and(|verb| verb.is("run|build|seed|snapshot|run-operation"));
            let is_live = options.value("target").is_some_and(names_production);
            run.act(if writes && is_live { DeployToProduction } else { ChangeLocalState });
        },
        // e.g. write: ray start --head
        // e.g. escalated: ray down cluster.yaml -y
        "ray" | "sky" => |run, args| match args.first() {
            Some(verb) if verb.is("down") => run.act(DeleteResource),
            verb => run.act(if verb.is_some_and(|it| it.is("up|launch|exec|submit")) {
                ChangeRemote
            } else {
                ChangeLocalState
            }),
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
