//! Databases that are reached through a service's own client.

use askfirst_effects::{Arg, Run, Spec};

use super::verbs::by_verb;
use crate::records;

pub(crate) fn snow(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    if args.contains(&"sql".into()) { statements(run, args) } else { by_verb(run, args) }
}

pub(crate) fn influx(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    match Spec::new("execute=").single_dash().parse(args).value("execute") {
        Some(text) => statements(run, &["-c".into(), text]),
        None => records::RABBITMQCTL.describe(run, args),
    }
}

/// SQL among the arguments or on standard input, judged as it would be if psql sent it.
// e.g. read: heroku pg:psql -a shop -c "select 'a; drop table b'"
// e.g. escalated: heroku pg:psql -a shop < drop.sql
pub(crate) fn statements(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::new("c|command|sql|statement|query-string|execute= f|file|filename=").parse(args);
    let is_local = options.has("local") || run.name() == "wrangler" && !options.has("remote");
    let loose = options.operands.iter().copied().filter(|text| text.outline().trim().contains(char::is_whitespace));
    let mut words = vec![Arg::new("-h"), if is_local { "localhost".into() } else { Arg::UNKNOWN }];
    words.extend(loose.chain(options.values("command")).flat_map(|text| ["-c".into(), text]));
    words.extend(options.values("file").flat_map(|path| ["-f".into(), path]));
    run.reaches_service(!is_local);
    crate::code::sql_clients::psql(run, &words);
}
