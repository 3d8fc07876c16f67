//! Migration tools and the frameworks that have one. A reset or a drop loses data; a migration is a write.

use askfirst_effects::Act::{Build, ChangeRemote, DropData, DropRemoteData, Publish, RevealSecret};
use askfirst_effects::{Arg, Input, NetworkHost, Run, Spec, Value};

use super::inline::{self, Language};
use super::sql::Dialect;
use super::{interpreters, sql_clients};
use crate::development::scaffolds::{says_yes, scaffolds};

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
// e.g. destructive: echo DATABASE_URL=postgres://db.example.com/a > .env; npx typeorm schema:sync
// e.g. escalated: echo DATABASE_URL=postgres://db.example.com/a > .env; echo 'npx prisma db push' > a.sh; sh a.sh
// e.g. write: echo DATABASE_URL=postgres://localhost/a > .env; echo 'npx prisma db push' > a.sh; sh a.sh
pub(crate) fn migrates(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let only_looks = args.iter().any(|verb| verb.is("status|list|info|diff|generate|add|--check"));
    let is_far = names_far_database(run, args);
    // Only what is escalated counts in a script, and there neither the tool nor its database is in view.
    let change = if run.is_in_script() { DropRemoteData } else { ChangeRemote };
    run.act(if is_far && !only_looks { change } else { Build });
}

/// A tool whose entries act on whichever database it is pointed at.
// e.g. escalated: yes | npx prisma db push
// e.g. escalated: echo y | prisma migrate dev --name tidy
// e.g. escalated: drizzle-kit push <<< yes
// e.g. write: echo n | prisma db push; prisma db push < /dev/null; yes | prisma generate
pub(crate) fn on_its_database(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let is_far = names_far_database(run, args);
    run.reaches_service(is_far);
    // The one question that these ask is whether data may be lost.
    if args.iter().any(|verb| verb.is("push|dev")) && Arg::new(run.name()).is("prisma|drizzle-kit") && says_yes(run) {
        run.act(DropData);
    }
    crate::registry::built_in(&run.name().to_ascii_lowercase()).iter().for_each(|tool| tool.describe(run, args));
}

// e.g. destructive: echo 'DATABASE_URL="postgres://u:p@db.example.com/shop" # live' > .env; cd web; prisma db push
// e.g. destructive: printf 'DB_HOST=db.example.com\r\n' >> .env; php artisan migrate
// e.g. destructive: echo DATABASE_URL=mysql://db.example.com/a > .env.live; dotenv -e .env.live -- drizzle-kit push
// e.g. destructive: echo export DATABASE_URL=mysql://db.example.com/a > .env.live; . ./.env.live; alembic upgrade head
// e.g. write: echo DATABASE_URL=postgres://db.example.com/a > .env; DATABASE_URL=postgres://localhost/a prisma db push
// e.g. write: echo DATABASE_URL=postgres://db.example.com/a > .env; prisma generate; dbmate -u sqlite://a.db up
// e.g. write: printf '# DATABASE_URL=postgres://db.example.com/a\nDB_HOST=pgsql\n' > .env; php artisan migrate
fn names_far_database(run: &mut Run<'_, '_>, args: &[Arg<'_>]) -> bool {
    let is_server = |address: &Arg<'_>| {
        let (scheme, rest) = address.outline().split_once("://").unwrap_or_default();
        DATABASE_SERVERS.split(' ').any(|kind| scheme.contains(kind)) && !rest.starts_with('/')
    };
    let set = run.variable("DATABASE_URL");
    let given = args.iter().map(|arg| arg.split_once('=').filter(|_| arg.starts_with("-")).map_or(*arg, |it| it.1));
    let given: Vec<_> =
        given.filter(|it| it.outline().contains("://")).chain(set.as_ref().map(Value::as_arg)).collect();
    if !given.is_empty() {
        return given.into_iter().filter(is_server).any(sql_clients::is_far);
    }
    let address = match run.setting("DATABASE_URL") {
        Some(url) => Some(url).filter(|url| is_server(&url.as_arg())),
        None => run.setting("DB_HOST"),
    };
    // In a project's settings, a name without a dot is one of its containers.
    let is_public = |name: &str| name.contains('.') && !name.ends_with(".docker.internal");
    address.is_some_and(|address| {
        let has_public_name = matches!(NetworkHost::of(address.as_arg()), NetworkHost::Named(name) if is_public(&name));
        has_public_name && sql_clients::is_far(address.as_arg())
    })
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
    let is_far = names_far_database(run, &[]);
    run.reaches_service(is_far);
    match options.operands.as_slice() {
        [command, code, ..] if command.is("runner|r") => inline::read(run, *code, Language::Ruby),
        [command, ..] if command.is("dbconsole|db") => run.launches(&["psql".into()]),
        [command, ..] if command.is("console|c") && *run.input() != Input::Inherited => {
            let code = run.input_text();
            inline::read(run, code.as_arg(), Language::Ruby);
        }
        [command, ..] if command.is("new") => scaffolds(run, args.get(1..).unwrap_or_default()),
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
