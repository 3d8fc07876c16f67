//! Migration tools and the frameworks that have one. A reset or a drop loses data; a migration is a write.

use askfirst_effects::Act::{Build, ChangeRemote, DropData, Publish, RevealSecret};
use askfirst_effects::{Access, Arg, Input, Run, Spec, Value};

use super::inline::{self, Language};
use super::sql::Dialect;
use super::{interpreters, sql_clients};

pub(crate) fn sail(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    match args.first() {
        Some(tool) if tool.is("artisan|console|composer|php|wp|drush|npm|mysql|psql") => run.launches(args),
        Some(verb) if verb.is("exec") => {
            run.launches(Spec::new("s|service= d|dir=").in_order().parse(args.split_at(1).1).operands_from(0))
        }
        Some(verb) if verb.is("delete|destroy") || verb.is("down") && args.contains(&"-v".into()) => run.act(DropData),
        _ => run.act(Build),
    }
}

pub(crate) fn phinx(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let target = Spec::new("t|target=").parse(args).value("target").filter(|_| args.contains(&"rollback".into()));
    run.act(if target.is_some_and(|version| version.is("0|all")) { DropData } else { Build });
}

pub(crate) fn manage_py_dbshell(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    run.launches(&[&["psql".into()], args.splitn(2, |it| it.is("--")).nth(1).unwrap_or_default()].concat())
}

const DATABASE_SERVERS: &str = "clickhouse cockroach maria mongo mssql mysql oracle postgres sqlserver";

// e.g. destructive: DATABASE_URL=postgres://app@db.example.com/shop npx prisma migrate deploy
// e.g. destructive: flyway -url=jdbc:postgresql://db.example.com/shop migrate
// e.g. destructive: DATABASE_URL=postgres://db.example.com/shop bin/rails db:migrate
// e.g. write: DATABASE_URL=postgres://localhost/shop alembic upgrade head
// e.g. write: DATABASE_URL=postgres://db.example.com/shop sqlx migrate info
// e.g. write: DATABASE_URL=postgres://db.example.com/shop knex migrate:status
// e.g. write: DATABASE_URL=postgres://db/shop alembic upgrade head
// e.g. write: DATABASE_URL=sqlite:///tmp/shop.db alembic upgrade head
pub(crate) fn migrates(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let only_looks = args.iter().any(|verb| verb.is("status|list|info|diff|generate|add|--check"));
    run.act(if names_far_database(run, args) && !only_looks { ChangeRemote } else { Build });
}

/// A tool whose entries act on whichever database it is pointed at.
pub(crate) fn on_its_database(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    run.reaches_service(names_far_database(run, args));
    crate::registry::built_in(&run.name().to_ascii_lowercase()).iter().for_each(|tool| tool.describe(run, args));
}

fn names_far_database(run: &Run<'_, '_>, args: &[Arg<'_>]) -> bool {
    let inherited = run.variable("DATABASE_URL");
    let given = args.iter().map(|arg| arg.split_once('=').filter(|_| arg.starts_with("-")).map_or(*arg, |it| it.1));
    let is_server = |address: &Arg<'_>| {
        let (scheme, rest) = address.outline().split_once("://").unwrap_or_default();
        DATABASE_SERVERS.split(' ').any(|kind| scheme.contains(kind)) && !rest.starts_with('/')
    };
    given.chain(inherited.as_ref().map(Value::as_arg)).filter(is_server).any(sql_clients::is_far)
}

pub(crate) fn prisma_execute(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::new("file= url|host= schema=").parse(args);
    let text = match options.value("file") {
        Some(file) => run.read(file).unwrap_or_else(Value::unknown),
        None => run.input_text(),
    };
    let change = sql_clients::follow(run, vec![text], Dialect::Postgres);
    run.act(sql_clients::act_of(change, sql_clients::is_remote(run, &options, "")));
}

const RAILS_DROPS: &str = "db:drop db:reset db:purge db:truncate_all db:migrate:reset db:schema:load db:structure:load \
    db:seed:replant db:setup";

// e.g. escalated: rails db:create db:drop:all
// e.g. escalated: rake db:migrate VERSION=0
// e.g. escalated: rails runner 'User.delete_all'
// e.g. escalated: rails db <<< 'drop table orders'
// e.g. escalated: echo User.delete_all | rails console
// e.g. destructive: bin/rails credentials:show
// e.g. destructive: rails new ~/shop
// e.g. write: rails db:migrate
// e.g. refused: rake build 'release[origin]'
pub(crate) fn rails(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::new("e|environment= f|rakefile= n|dry-run T|tasks D|describe").parse(args);
    run.act(Build);
    run.reaches_service(names_far_database(run, &[]));
    match options.operands.as_slice() {
        [command, code, ..] if command.is("runner|r") => inline::read(run, *code, Language::Ruby),
        [command, ..] if command.is("dbconsole|db") => run.launches(&["psql".into()]),
        [command, ..] if command.is("console|c") && *run.input() != Input::Inherited => {
            let code = run.input_text();
            inline::read(run, code.as_arg(), Language::Ruby);
        }
        [command, folder, ..] if command.is("new") => run.file(Access::Fill, folder),
        [command, ..] if command.is("credentials:show|credentials:fetch|secrets:show") => run.act(RevealSecret),
        [command, ..] if command.is("generate|g") => {}
        _ if options.has("dry-run|tasks|describe") || options.asks_for_help() => {}
        tasks => {
            for task in tasks.iter().filter_map(|task| task.outline().split('[').next()) {
                let is = |name| task.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with(':'));
                if RAILS_DROPS.split_ascii_whitespace().any(is) || task == "VERSION=0" {
                    run.act(DropData);
                } else if Arg::new(task).is("release|release:rubygem_push|release:source_control_push|gem:release") {
                    run.act(Publish);
                } else if ["db:migrate", "db:rollback", "db:seed", "db:prepare"].contains(&task) {
                    migrates(run, &[]);
                }
            }
        }
    }
}

pub(crate) fn django_shell(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    match Spec::gnu("c|command=").parse(args).value("c") {
        Some(code) => inline::read(run, code, Language::Python),
        // `echo … | manage.py shell` is how its manual gives it code.
        None if matches!(run.input(), Input::Piped(askfirst_effects::Stream::Text(_))) => {
            let code = run.input_text();
            inline::read(run, code.as_arg(), Language::Python);
        }
        None => interpreters::from_input(run, Language::Python),
    }
}

// e.g. escalated: php artisan tinker --execute='User::truncate();'
// e.g. write: php artisan tinker --execute='echo User::count();'
pub(crate) fn tinker(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let code = Spec::new("execute=").parse(args).value("execute").map_or_else(|| run.input_text(), Arg::to_value);
    inline::read(run, code.as_arg(), Language::Php);
}

// e.g. escalated: wp db query 'DROP TABLE orders' --skip-column-names
// e.g. escalated: php bin/console dbal:run-sql 'DELETE FROM orders'
pub(crate) fn runs_sql(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let given = Spec::new("").parse(args).operands.last().map(|text| ["-c".into(), *text]);
    run.act(Build);
    run.launches(&["psql".into()].into_iter().chain(given.into_iter().flatten()).collect::<Vec<_>>());
}
