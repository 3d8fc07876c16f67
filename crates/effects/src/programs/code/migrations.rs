//! Migration tools and the frameworks that have one. A reset or a drop loses data; a migration is a write.

use super::inline::{self, Language};
use super::sql::Dialect;
use super::{interpreters, sql_clients};
use crate::Act::{Build, ChangeLocalState, ChangeRemote, DropData, Inspect, InstallGlobally, Publish, RevealSecret};
use crate::options::Spec;
use crate::programs::Program;
use crate::programs::table::{Entry, Table, does, via};
use crate::reader::{Input, Run};
use crate::{Access, Arg, Host, Value};

pub(super) fn find(name: &str) -> Option<Program> {
    Some(match name {
        "prisma" => |run, args| PRISMA.describe(run, args),
        "rails" | "rake" => rails,
        "manage.py" | "django-admin" | "django-admin.py" | "django" => |run, args| DJANGO.describe(run, args),
        "setup.py" => |run, args| SETUP.describe(run, args),
        "artisan" | "console" | "doctrine" | "doctrine-migrations" => |run, args| PHP.describe(run, args),
        // e.g. escalated: vendor/bin/sail artisan migrate:fresh
        // e.g. escalated: symfony console doctrine:database:drop --force
        // e.g. refused: ddev exec git push
        // e.g. write: sail up -d
        "sail" | "symfony" | "ddev" | "lando" => |run, args| match args.first() {
            Some(tool) if tool.is("artisan|console|composer|php|wp|drush|npm|mysql|psql") => run.launches(args),
            Some(verb) if verb.is("exec") => {
                run.launches(Spec::new("s|service= d|dir=").in_order().parse(args.split_at(1).1).operands_from(0))
            }
            Some(verb) if verb.is("delete|destroy") || verb.is("down") && args.contains(&"-v".into()) => {
                run.act(DropData)
            }
            _ => run.act(Build),
        },
        // e.g. escalated: wp db reset --yes
        // e.g. escalated: drush sql-drop -y
        // e.g. escalated: sqlite-utils drop-table dev.db orders
        // e.g. write: wp plugin list
        "wp" | "drush" | "sqlite-utils" => |run, args| SITE.describe(run, args),
        "phinx" => |run, args| {
            let target =
                Spec::new("t|target=").parse(args).value("target").filter(|_| args.contains(&"rollback".into()));
            run.act(if target.is_some_and(|version| version.is("0|all")) { DropData } else { Build });
        },
        "alembic" | "flask" => |run, args| ALEMBIC.describe(run, args),
        "drizzle-kit"
        | "knex"
        | "sequelize"
        | "sequelize-cli"
        | "typeorm"
        | "typeorm-ts-node-commonjs"
        | "typeorm-ts-node-esm"
        | "ace"
        | "mikro-orm" => |run, args| NODE.describe(run, args),
        "flyway" | "liquibase" => |run, args| JAVA.describe(run, args),
        "diesel" | "sqlx" | "sea-orm-cli" | "goose" | "dbmate" | "atlas" => |run, args| NATIVE.describe(run, args),
        "migrate" => |run, args| MIGRATE.describe(run, args),
        _ => return None,
    })
}

/// The subcommands that change a database's tables or rows.
const MIGRATES: Entry = via(
    migrates,
    "** migrate|migration|migrate:latest|migrate:up|migrate:down|migrate:rollback|migration:run|migration:up|\
     migration:revert|*:migrate|db:seed|db:seed:all|upgrade|downgrade|update|up|down|rollback|push|apply|loaddata \
     !--sql|--dry-run|--plan",
);

const DATABASE_SERVERS: &str = "clickhouse cockroach maria mongo mssql mysql oracle postgres sqlserver";

// e.g. destructive: DATABASE_URL=postgres://app@db.example.com/shop npx prisma migrate deploy
// e.g. destructive: flyway -url=jdbc:postgresql://db.example.com/shop migrate
// e.g. destructive: DATABASE_URL=postgres://db.example.com/shop bin/rails db:migrate
// e.g. write: DATABASE_URL=postgres://localhost/shop alembic upgrade head
// e.g. write: DATABASE_URL=postgres://db.example.com/shop sqlx migrate info
// e.g. write: DATABASE_URL=postgres://db.example.com/shop knex migrate:status
// e.g. write: DATABASE_URL=postgres://db/shop alembic upgrade head
// e.g. write: DATABASE_URL=sqlite:///tmp/shop.db alembic upgrade head
fn migrates(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let inherited = run.variable("DATABASE_URL");
    let given = args.iter().map(|arg| arg.split_once('=').filter(|_| arg.starts_with("-")).map_or(*arg, |it| it.1));
    // A name with no dot is a container beside this one.
    let is_far = |address: Arg<'_>| {
        let scheme = address.outline().split_once("://").map_or("", |(scheme, _)| scheme);
        let host = Host::of(address);
        DATABASE_SERVERS.split(' ').any(|kind| scheme.contains(kind))
            && matches!(&host, Host::Named(name) if name.contains('.') && !host.is_loopback())
    };
    let is_remote = given.chain(inherited.as_ref().map(Value::as_arg)).any(is_far);
    let only_looks = args.iter().any(|verb| verb.is("status|list|info|diff|generate|add|--check"));
    run.act(if is_remote && !only_looks { ChangeRemote } else { Build });
}

const fn tool(options: &'static str, entries: &'static [Entry]) -> Table {
    Table { options: Spec::new(options), entries, otherwise: Build }
}

// e.g. escalated: prisma migrate reset --force
// e.g. escalated: prisma db execute --file drop.sql
// e.g. write: prisma migrate dev --name reset
const PRISMA: Table = tool(
    "schema= n|name= file= url=",
    &[
        does(DropData, "migrate reset"),
        does(DropData, "db push --force-reset|--accept-data-loss"),
        via(prisma_execute, "db execute"),
        does(Inspect, "migrate status"),
        MIGRATES,
    ],
);

fn prisma_execute(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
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
fn rails(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::new("e|environment= f|rakefile= n|dry-run T|tasks D|describe").parse(args);
    run.act(Build);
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

// e.g. escalated: python manage.py flush --noinput
// e.g. escalated: python manage.py migrate shop zero
// e.g. write: python manage.py sqlflush
const DJANGO: Table = tool(
    "settings= pythonpath= database= c|command= v|verbosity=",
    &[
        does(DropData, "flush|reset_db|reset_schema|drop_test_database"),
        does(DropData, "migrate * zero !--plan !--fake"),
        via(django_shell, "shell|shell_plus"),
        via(crate::programs::development::scaffolds, "startproject|startapp"),
        // e.g. escalated: python manage.py dbshell -- -c 'drop table orders'
        via(
            |run, args| {
                run.launches(&[&["psql".into()], args.splitn(2, |it| it.is("--")).nth(1).unwrap_or_default()].concat())
            },
            "dbshell",
        ),
        MIGRATES,
    ],
);

fn django_shell(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    match Spec::gnu("c|command=").parse(args).value("c") {
        Some(code) => inline::read(run, code, Language::Python),
        // `echo … | manage.py shell` is how its manual gives it code.
        None if matches!(run.input(), Input::Piped(crate::reader::Stream::Text(_))) => {
            let code = run.input_text();
            inline::read(run, code.as_arg(), Language::Python);
        }
        None => interpreters::from_input(run, Language::Python),
    }
}

// e.g. refused: python setup.py sdist bdist_wheel upload
// e.g. write: python setup.py build_ext --inplace
// e.g. destructive: python3 setup.py install --user
const SETUP: Table = tool(
    "r|repository=",
    &[does(Publish, "** upload|register !--dry-run"), does(InstallGlobally, "install|develop --user")],
);

// e.g. escalated: php bin/console doctrine:database:drop --force
// e.g. write: php artisan migrate --force
const PHP: Table = tool(
    "e|env= database=",
    &[
        does(DropData, "migrate:fresh|migrate:refresh|migrate:reset|db:wipe !--pretend"),
        does(DropData, "*:database:drop|*:schema:drop|*schema-tool:drop|d:d:d|d:s:d !--dump-sql"),
        does(DropData, "doctrine:fixtures:load|d:f:l !--append"),
        does(DropData, "*migrations:migrate first|0 !--dry-run"),
        via(tinker, "tinker"),
        via(runs_sql, "dbal:run-sql|doctrine:query:sql"),
        MIGRATES,
    ],
);

// e.g. escalated: php artisan tinker --execute='User::truncate();'
// e.g. write: php artisan tinker --execute='echo User::count();'
fn tinker(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let code = Spec::new("execute=").parse(args).value("execute").map_or_else(|| run.input_text(), Arg::to_value);
    inline::read(run, code.as_arg(), Language::Php);
}

// e.g. escalated: alembic -c a.ini downgrade base
// e.g. escalated: flask --app shop db downgrade base
// e.g. write: alembic upgrade head
const ALEMBIC: Table = tool(
    "c|config= n|name= x= A|app= m|message= d|directory=",
    &[
        does(DropData, "downgrade base !--sql"),
        does(DropData, "db downgrade base !--sql"),
        does(DropData, "db drop|reset"),
        MIGRATES,
    ],
);

// e.g. escalated: knex migrate:rollback --all
// e.g. escalated: typeorm -d a.ts schema:drop
// e.g. escalated: drizzle-kit push --force
// e.g. write: knex migrate:latest
const NODE: Table = tool(
    "d|dataSource= env= knexfile= config= url=",
    &[
        does(DropData, "db:drop|db:migrate:undo:all|db:seed:undo:all|schema:drop|schema:fresh|migration:fresh"),
        does(DropData, "migration:reset|migration:refresh|db:wipe|db:truncate"),
        does(DropData, "migrate:rollback --all"),
        does(DropData, "push|push:* --force"),
        via(runs_sql, "query"),
        MIGRATES,
    ],
);

// e.g. escalated: wp db query 'DROP TABLE orders' --skip-column-names
// e.g. escalated: php bin/console dbal:run-sql 'DELETE FROM orders'
fn runs_sql(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let given = Spec::new("").parse(args).operands.last().map(|text| ["-c".into(), *text]);
    run.act(Build);
    run.launches(&["psql".into()].into_iter().chain(given.into_iter().flatten()).collect::<Vec<_>>());
}

// e.g. escalated: flyway -url=jdbc:h2:a clean migrate
// e.g. escalated: liquibase drop-all
const JAVA: Table = Table {
    options: Spec::new("").single_dash(),
    entries: &[does(DropData, "** clean|drop-all|dropAll"), MIGRATES],
    otherwise: ChangeLocalState,
};

// e.g. escalated: sqlx database reset -y
// e.g. escalated: diesel migration revert --all
// e.g. escalated: dbmate drop
// e.g. escalated: atlas schema clean -u sqlite://dev.db
// e.g. write: diesel migration generate reset
const NATIVE: Table = tool(
    "D|database-url= u|url= e|env= d|migrations-dir= dir=",
    &[
        does(DropData, "database|db drop|reset"),
        does(DropData, "migration revert|redo -a|--all"),
        does(DropData, "migrate fresh|refresh|reset"),
        does(DropData, "schema clean !--dry-run"),
        does(DropData, "drop|reset"),
        does(DropData, "postgres|mysql|sqlite3|sqlite * reset"),
        does(DropData, "** down-to 0"),
        MIGRATES,
    ],
);

// e.g. escalated: migrate -path db -database sqlite://dev.db down -all
// e.g. write: migrate -path db -database sqlite://dev.db down 1
const MIGRATE: Table = Table {
    options: Spec::new("path= database= source=").single_dash(),
    entries: &[does(DropData, "drop"), does(DropData, "down $"), MIGRATES],
    otherwise: ChangeLocalState,
};

const SITE: Table = tool(
    "",
    &[
        does(DropData, "db drop|reset|clean"),
        does(DropData, "site empty"),
        via(runs_sql, "db query"),
        via(runs_sql, "sql-query|sql:query|sqlq"),
        does(DropData, "sql-drop|sql:drop|site-install|site:install|si|drop-table"),
    ],
);
