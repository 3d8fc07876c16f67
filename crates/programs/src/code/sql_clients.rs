//! Clients that are given SQL.

use askfirst_effects::{Access, Act, Arg, Input, NetworkHost, Options, Run, Spec, Value};

use super::sql::{DataChange, Dialect, SqlScript};

/// Files that include files are followed this many times in all.
const MAX_INCLUDES: usize = 16;
const LISTINGS: &str = "c|connect|conninfo|x|q|quit|exit|timing|pset|echo|a|t|z|sf|sv|set|h|help|tables|schema|\
    fullschema|indexes|indices|databases|dbinfo|dump|header|headers|mode|width|show|timer|print|separator|nullvalue";

pub(crate) fn psql(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    PSQL.describe(run, args);
}

pub(crate) fn mysql(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    MYSQL.describe(run, args);
}

pub(crate) fn sqlcmd(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    SQLCMD.describe(run, args);
}

pub(crate) fn clickhouse(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    CLICKHOUSE.describe(run, args);
}

pub(crate) fn cqlsh(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    CQLSH.describe(run, args);
}

/// A client of a server. Its spec calls the options for SQL, a file of it, the server and an output file
/// `command`, `file`, `host` and `output`.
struct SqlClient {
    options: Spec<'static>,
    dialect: Dialect,
    host_variable: &'static str,
}

// e.g. read: psql -h db.example.com -Atc 'select count(*) from t' -c '\dt'
// e.g. write: psql shop -c 'delete from t where id = 1'
// e.g. destructive: psql postgres://u@db.example.com/shop -c 'insert into t values (1)'
// e.g. destructive: PGHOST=db.example.com psql -c "$SQL"
// e.g. escalated: psql -f drop.sql
// e.g. escalated: psql <<'E'⏎\c shop⏎\i drop.sql⏎E
// e.g. escalated: psql -c 'update t set a = (select 1 from u where b)'
// e.g. escalated: psql -c 'with d as (delete from t returning *) select * from d where a'
// e.g. escalated: psql -c 'DELETE FROM t WHERE 1=1 -- where id = 2'
// e.g. escalated: psql -c 'do $$ begin truncate t; end $$'
// e.g. escalated: psql -c 'alter table t drop column a'
// e.g. write: psql -c 'alter table t add foreign key (a) references u (b) on delete cascade'
// e.g. write: psql -c 'insert into t values ($x$;drop table t$x$) on conflict (a) do update set b = 1'
// e.g. escalated: psql <<'E'⏎select format('drop table %I', tablename) from pg_tables \gexec⏎E
// e.g. escalated: psql <<'E'⏎do $$ begin execute 'DROP TABLE ' || name; end $$⏎E
// e.g. destructive: psql -c "\copy orders to '~/Documents/tax.txt' csv"
// e.g. read: psql -c 'explain delete from t'
// e.g. refused: psql -c '\! git push'
// e.g. refused: psql -c "copy t to program 'git push'"
// e.g. destructive: psql -L ~/queries.log -c 'select 1'
// e.g. escalated: usql pg://localhost/shop -c 'drop table orders'
const PSQL: SqlClient = SqlClient {
    options: Spec::gnu(
        "c|command= f|file= h|host= o|output|L|log-file= d|dbname= U|username= p|port= v|set|variable= P|pset= \
         F|field-separator= R|record-separator= T|table-attr= l|list V|version",
    ),
    dialect: Dialect::Postgres,
    host_variable: "PGHOST",
};

// e.g. escalated: mysql -uroot -psecret shop < drop.sql
// e.g. escalated: mysql -e '/*!40000 DROP DATABASE shop */'
// e.g. read: mysql -e "select 'it\'s; drop table t'\G"
const MYSQL: SqlClient = SqlClient {
    options: Spec::gnu(
        "e|execute|command|init-command= h|host= u|user= p|password=? P|port= D|database= S|socket= tee|output= V|version",
    ),
    dialect: Dialect::MySql,
    host_variable: "MYSQL_HOST",
};

// e.g. escalated: sqlcmd -Q "IF DB_ID('shop') IS NOT NULL DROP DATABASE shop"
// e.g. escalated: sqlcmd -Q "EXEC sp_MSforeachtable 'DROP TABLE ?'"
// e.g. escalated: sqlcmd -S localhost -Q 'TRUNCATE TABLE t'
const SQLCMD: SqlClient = SqlClient {
    options: Spec::new("Q|q|query|command= i|file= S|server|host= o|output= U= P= d= h= s= v="),
    dialect: Dialect::Sqlite,
    host_variable: "SQLCMDSERVER",
};

// e.g. escalated: clickhouse client --query 'drop table t'
const CLICKHOUSE: SqlClient = SqlClient {
    options: Spec::new("q|query|command= queries-file|file= h|host= u|user= password= port= d|database= f|format="),
    dialect: Dialect::MySql,
    host_variable: "CLICKHOUSE_HOST",
};

// e.g. escalated: cqlsh -e 'drop keyspace shop'
// e.g. escalated: cockroach sql --insecure -e 'drop database shop'
const CQLSH: SqlClient = SqlClient {
    options: Spec::new("e|execute|command= f|file= host|url= u|user= p|password= k|keyspace= d|database="),
    dialect: Dialect::Postgres,
    host_variable: "CQLSH_HOST",
};

pub(crate) fn cockroach(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    if args.first().is_some_and(|first| first.is("sql")) {
        CQLSH.describe(run, args);
    }
}

/// Whether the option `host`, a connection string or `variable` names another machine. What is not known, such as
/// `$DATABASE_URL`, may.
pub(super) fn is_remote(run: &Run<'_, '_>, options: &Options<'_>, variable: &str) -> bool {
    let strings = options.operands.iter().take(1).copied().chain(options.values("dbname"));
    let mut hosts: Vec<Arg<'_>> = options.values("host").collect();
    for word in strings.flat_map(|string| string.outline().split(' ')).map(Arg::new) {
        let is_address = word.could_be_option() || word.outline().contains("://") && !word.outline().contains(":///");
        hosts.extend(word.strip_prefix("host=").or(is_address.then_some(word)));
    }
    let inherited = run.variable(variable).filter(|_| hosts.is_empty());
    hosts.into_iter().chain(inherited.as_ref().map(Value::as_arg)).any(is_far)
}

/// Whether the server at `address` may be on another machine. A socket is not, nor a container by its usual name.
// e.g. write: psql -h db -c 'insert into t values (1)'
// e.g. destructive: psql -h orders-primary -c 'insert into t values (1)'
pub(super) fn is_far(address: Arg<'_>) -> bool {
    const CONTAINERS: &str = "database|db|mariadb|mongo|mongodb|mysql|postgres|redis";
    let host = NetworkHost::of(address);
    !(address.starts_with("/")
        || host.is_loopback()
        || matches!(host, NetworkHost::Named(name) if Arg::new(&name).is(CONTAINERS)))
}

pub(super) fn act_of(change: DataChange, is_remote: bool) -> Act {
    match (change, is_remote) {
        (DataChange::Drop, true) => Act::DropRemoteData,
        (DataChange::Drop, false) => Act::DropData,
        (DataChange::Some, true) => Act::ChangeRemote,
        (DataChange::Some, false) => Act::ChangeLocalState,
        (DataChange::None, true) => Act::Query,
        (DataChange::None, false) => Act::Inspect,
    }
}

impl SqlClient {
    fn describe(&self, run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
        let options = self.options.parse(args);
        let mut texts: Vec<Value> = options.values("command").map(Arg::to_value).collect();
        texts.extend(options.values("file").map(|file| text_of(run, file)));
        if texts.is_empty() && !options.has("list|version") || *run.input() != Input::Inherited {
            texts.push(run.input_text());
        }
        let change = follow(run, texts, self.dialect);
        run.act(act_of(change, is_remote(run, &options, self.host_variable)));
        run.files(Access::Overwrite, options.values("output"));
    }
}

fn text_of(run: &mut Run<'_, '_>, file: Arg<'_>) -> Value {
    if file.is("-|/dev/stdin") {
        return run.input_text();
    }
    run.file(Access::Load, file);
    run.read(file).unwrap_or_else(Value::unknown)
}

/// Reports what `texts` do to this machine, and gives what they do to the database.
pub(super) fn follow(run: &mut Run<'_, '_>, mut texts: Vec<Value>, dialect: Dialect) -> DataChange {
    let (mut change, mut includes) = (DataChange::None, 0..MAX_INCLUDES);
    while let Some(text) = texts.pop() {
        let script = SqlScript::of(text.as_arg(), dialect);
        change = change.max(script.change);
        script.programs.iter().for_each(|program| run.runs_shell(Arg::new(program), &[]));
        script.outputs.iter().for_each(|path| writes_to(run, Arg::new(path)));
        for command in script.commands {
            let (name, rest) = command.split_once(' ').unwrap_or((command, ""));
            let rest = Arg::new(rest.trim().trim_end_matches(';'));
            let path = Arg::new(rest.outline().trim_matches(['\'', '"']));
            match name {
                _ if name.starts_with('!') => run.runs_shell(Arg::new(command.trim_start_matches('!')), &[]),
                "shell" | "system" => run.runs_shell(rest, &[]),
                "o" | "w" | "output" | "once" | "backup" | "save" => match path.strip_prefix("|") {
                    Some(program) => run.runs_shell(program, &[]),
                    None => writes_to(run, path),
                },
                "i" | "ir" | "include" | "read" | "source" if includes.next().is_some() => {
                    texts.push(text_of(run, path))
                }
                "copy" if includes.next().is_some() => texts.push(Arg::new(command).to_value()),
                "restore" => change = DataChange::Drop,
                // Backticks start a program, and a backslash another command.
                _ if command.contains(['`', '\\', ';']) && !command.ends_with(';') => {
                    change = change.max(DataChange::Some)
                }
                _ if Arg::new(name).is(LISTINGS) || name.starts_with('d') || Arg::new(name).is("l|l+|list") => {}
                _ => change = change.max(DataChange::Some),
            }
        }
    }
    change
}

/// Clients expand `~` themselves.
fn writes_to(run: &mut Run<'_, '_>, path: Arg<'_>) {
    run.file(Access::Overwrite, &run.with_home(path));
}

// e.g. read: sqlite3 -header dev.db .tables 'pragma table_info(t)'
// e.g. write: sqlite3 :memory: 'create table t (a); drop table t'
// e.g. destructive: sqlite3 ~/Documents/a.db 'insert into t values (1)'
// e.g. escalated: duckdb dev.db -c 'truncate t'
// e.g. refused: sqlite3 dev.db '.shell git push'
pub(crate) fn sqlite(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::new("cmd|c|s|e= init|f= separator= newline= nullvalue= vfs=").single_dash().parse(args);
    let given = options.values("cmd").chain(options.operands_from(1).iter().copied());
    let mut texts: Vec<Value> = given.map(Arg::to_value).collect();
    texts.extend(options.values("init").map(|file| text_of(run, file)));
    if texts.is_empty() && !options.has("version") || *run.input() != Input::Inherited {
        texts.push(run.input_text());
    }
    let opens_another = |text: &Value| ["attach", ".open"].iter().any(|it| text.outline().to_lowercase().contains(it));
    let file = options.operand(0).filter(|file| !file.is(":memory:|"));
    let most = if file.is_some() || texts.iter().any(opens_another) { DataChange::Drop } else { DataChange::Some };
    let change = follow(run, texts, Dialect::Sqlite).min(most);
    run.act(act_of(change, false));
    let access = match change {
        DataChange::None => Access::Show,
        DataChange::Some => Access::Add,
        DataChange::Drop => Access::Overwrite,
    };
    run.files(access, file);
}
