//! Databases that are reached through a service's own client.

use super::verbs::{by_verb, deploy_live};
use crate::Act::{Build, ChangeLocalState, ChangeRemote, DeleteResource, DropData, Query, RevealSecret};
use crate::Arg;
use crate::options::Spec;
use crate::programs::table::{Table, does, via};
use crate::programs::{self, Program};
use crate::reader::Run;

pub(super) fn find(name: &str) -> Option<Program> {
    Some(match name {
        "bq" => |run, args| BIGQUERY.describe(run, args),
        // e.g. escalated: snowsql -q 'drop table orders'
        // e.g. read: trino --execute 'select 1'
        // e.g. escalated: beeline -u jdbc:hive2://warehouse -e 'drop table orders'
        // e.g. escalated: sqlplus shop@orcl <<< 'truncate table orders;'
        "snowsql" | "trino" | "presto" | "spark-sql" | "beeline" | "hive" | "impala-shell" | "sqlplus" | "vsql" => {
            statements
        }
        // e.g. escalated: snow sql -q 'truncate orders'
        "snow" => |run, args| if args.contains(&"sql".into()) { statements(run, args) } else { by_verb(run, args) },
        // e.g. read: rabbitmqctl list_queues
        // e.g. escalated: rabbitmqctl purge_queue orders
        // e.g. escalated: rabbitmqctl reset
        // e.g. escalated: influx bucket delete -n metrics
        // e.g. escalated: influx -execute 'drop database metrics'
        "influx" => |run, args| match Spec::new("execute=").single_dash().parse(args).value("execute") {
            Some(text) => statements(run, &["-c".into(), text]),
            None => BROKER.describe(run, args),
        },
        "rabbitmqctl" | "rabbitmqadmin" | "nats" | "rpk" => |run, args| BROKER.describe(run, args),
        "supabase" => |run, args| SUPABASE.describe(run, args),
        "turso" | "pscale" | "neonctl" | "neon" => |run, args| HOSTED.describe(run, args),
        _ => return None,
    })
}

/// SQL among the arguments or on standard input, judged as it would be if psql sent it.
// e.g. read: heroku pg:psql -a shop -c "select 'a; drop table b'"
// e.g. escalated: heroku pg:psql -a shop < drop.sql
pub(super) fn statements(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::new("c|command|sql|statement|query-string|execute= f|file|filename=").parse(args);
    let is_local = options.has("local") || run.name() == "wrangler" && !options.has("remote");
    let loose = options.operands.iter().copied().filter(|text| text.outline().trim().contains(char::is_whitespace));
    let mut words = vec![Arg::new("-h"), if is_local { "localhost".into() } else { Arg::UNKNOWN }];
    words.extend(loose.chain(options.values("command")).flat_map(|text| ["-c".into(), text]));
    words.extend(options.values("file").flat_map(|path| ["-f".into(), path]));
    if let Some(psql) = programs::find("psql") {
        psql(run, &words);
    }
}

// e.g. read: bq ls shop
// e.g. read: bq query --use_legacy_sql=false 'select count(*) from `shop.orders`'
// e.g. destructive: bq query 'insert into shop.orders values (1)'
// e.g. escalated: bq query 'DROP TABLE shop.orders'
// e.g. escalated: bq rm -r -f shop
// e.g. escalated: bq load --replace shop.orders a.csv
const BIGQUERY: Table = Table {
    options: Spec::new("project_id= location= format= dataset_id="),
    entries: &[
        does(Query, "query --dry_run"),
        does(DropData, "load|query --replace"),
        does(ChangeRemote, "query --destination_table"),
        via(statements, "query"),
        via(by_verb, ""),
    ],
    otherwise: ChangeRemote,
};

// e.g. read: supabase migration list
// e.g. read: supabase db push --dry-run
// e.g. write: supabase start
// e.g. write: supabase migration new add_orders
// e.g. destructive: supabase db push
// e.g. escalated: supabase db reset
// e.g. escalated: supabase stop --no-backup
// e.g. escalated: supabase functions deploy cart
const SUPABASE: Table = Table {
    options: Spec::new("workdir= project-ref= db-url= o|output= debug h|help"),
    entries: &[
        does(DropData, "db reset"),
        does(DropData, "migration down"),
        does(DeleteResource, "stop --no-backup"),
        does(Query, "db push --dry-run"),
        does(ChangeLocalState, "db push --local"),
        does(ChangeLocalState, "migration up|new|squash|fetch !--linked|--db-url"),
        does(ChangeLocalState, "start|stop|init|link|unlink"),
        does(Build, "db diff|pull|dump|lint|start"),
        does(Build, "functions new|serve|download"),
        does(Build, "gen|test"),
        does(RevealSecret, "projects api-keys"),
        via(statements, "db query"),
        via(deploy_live, "functions deploy"),
        via(by_verb, ""),
    ],
    otherwise: ChangeRemote,
};

// e.g. read: turso db list
// e.g. destructive: neonctl connection-string main
// e.g. escalated: turso db shell shop 'drop table orders'
// e.g. escalated: neonctl branches reset dev --parent
// e.g. escalated: pscale database delete shop
const HOSTED: Table = Table {
    options: Spec::new("org= project-id= o|output= h|help"),
    entries: &[
        via(statements, "db shell"),
        via(statements, "shell"),
        does(RevealSecret, "connection-string|cs"),
        does(RevealSecret, "auth token"),
        does(DropData, "branches reset|restore"),
        does(ChangeLocalState, "dev|connect"),
        via(by_verb, ""),
    ],
    otherwise: ChangeRemote,
};

const BROKER: Table = Table {
    options: Spec::new("n|node= p|vhost= s|server="),
    entries: &[does(DropData, "reset|force_reset"), via(by_verb, "")],
    otherwise: ChangeRemote,
};
