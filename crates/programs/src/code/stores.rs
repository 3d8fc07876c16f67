//! Stores that speak no SQL, and the tools that dump, restore and drop databases.

use askfirst_effects::{Access, Act, Arg, Options, Run, Spec};

use super::sql::DataChange;
use super::sql_clients::{act_of, is_remote};

pub(crate) fn mongodump(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::new("o|out= archive=? d|db= c|collection= h|host= uri=").parse(args);
    run.act(Act::ChangeLocalState);
    run.files(Access::Fill, options.value("out"));
    run.files(Access::Overwrite, options.value("archive"));
}

pub(crate) fn kcat(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    match Spec::new("b= t= X= f= o=").parse(args).has("C|L|G|Q") {
        true => run.act(Act::RunUnknown),
        false => produces(run, args),
    }
}

fn changes(run: &mut Run<'_, '_>, options: &Options<'_>, change: DataChange) {
    let variable = if run.name().starts_with("pg_") || run.name() == "createdb" { "PGHOST" } else { "" };
    run.act(act_of(change, is_remote(run, options, variable)));
}

fn change_if(drops: bool, reads: bool) -> DataChange {
    match (drops, reads) {
        (true, _) => DataChange::Drop,
        (_, true) => DataChange::None,
        _ => DataChange::Some,
    }
}

const REDIS_READS: &str = "ping|info|get|mget|keys|scan|type|ttl|pttl|exists|dbsize|strlen|hget|hmget|hgetall|hkeys|\
    hvals|hlen|hscan|llen|lrange|lindex|smembers|scard|sismember|zrange|zrevrange|zcard|zscore|xlen|xrange|xinfo|\
    monitor|select|time|role";

// e.g. escalated: redis-cli -n 2 FLUSHDB async
// e.g. escalated: redis-cli <<< flushall
// e.g. escalated: redis-cli del $(redis-cli --scan)
// e.g. read: redis-cli get flushall
// e.g. write: redis-cli del cart:1
// e.g. destructive: redis-cli -h cache.example.com set a 1
pub(crate) fn redis(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::new("h|u|host= p= a|pass= n= s= r= i= d= user= pattern= eval= rdb=").in_order().parse(args);
    let of_command = |words: &[Arg<'_>]| {
        let word = |index| words.get(index).map_or(String::new(), |it: &Arg<'_>| it.outline().to_lowercase());
        let (name, next) = (word(0), word(1));
        let name = Arg::new(&name);
        let drops = name.is("flushall|flushdb")
            || name.is("del|unlink") && words.iter().any(|key| key.could_be_option())
            || name.is("eval") && ["flushall", "flushdb", "'keys'"].iter().any(|it| next.contains(it));
        change_if(drops, name.is(REDIS_READS) || name.is("config|client|slowlog") && Arg::new(&next).is("get|list"))
    };
    let change = if !options.operands.is_empty() {
        of_command(&options.operands)
    } else if options.has("scan|bigkeys|stat|latency") {
        DataChange::None
    } else {
        let input = run.input_text();
        let lines = input.outline().lines().map(|line| line.split_whitespace().map(Arg::new).collect::<Vec<_>>());
        lines.map(|words| of_command(&words)).max().unwrap_or(DataChange::Some)
    };
    changes(run, &options, change);
    run.files(Access::Overwrite, options.value("rdb"));
}

const MONGO_READS: &str = "find|findOne|count|countDocuments|estimatedDocumentCount|distinct|limit|skip|sort|pretty|\
    toArray|stats|version|getCollection|getCollectionNames|getIndexes|getSiblingDB|print|printjson|ObjectId";

// e.g. escalated: mongosh shop --eval 'db.dropDatabase()'
// e.g. escalated: mongosh --eval 'db.orders.deleteMany({ })'
// e.g. write: mongosh --eval 'db.orders.deleteMany({id: 1})'
// e.g. read: mongosh --eval 'db.log.find({text: "db.t.drop()"}).limit(1)'
pub(crate) fn mongo(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::new("eval= host= port= u|username= p|password= authenticationDatabase= f|file=").parse(args);
    let mut texts: Vec<_> = options.values("eval").map(Arg::to_value).collect();
    let files =
        options.values("file").chain(options.operands.iter().copied().filter(|it| it.outline().ends_with(".js")));
    texts.extend(files.map(|file| run.read(file).unwrap_or(Arg::UNKNOWN.to_value())));
    if texts.is_empty() {
        texts.push(run.input_text());
    }
    let change = texts.iter().map(|text| mongo_change(text.as_arg())).max();
    changes(run, &options, change.unwrap_or_default());
}

fn mongo_change(text: Arg<'_>) -> DataChange {
    let Some(code) = super::inline::without_strings(text) else { return DataChange::Some };
    let stretches = || code.split('(');
    let calls = stretches().zip(stretches().skip(1)).map(|(before, arguments)| {
        let name = Arg::new(before.rsplit(|it: char| !it.is_alphanumeric()).next().unwrap_or_default());
        let has_no_filter = arguments.starts_with("{}") || arguments.starts_with(')');
        change_if(
            name.is("drop|dropDatabase") || name.is("deleteMany|remove|updateMany") && has_no_filter,
            name.is(MONGO_READS),
        )
    });
    calls.max().unwrap_or_default().max(change_if(false, !text.is_unknown()))
}

// e.g. escalated: dropdb --if-exists shop
// e.g. escalated: pg_restore -cd shop a.dump
// e.g. write: pg_restore -d shop a.dump
// e.g. read: pg_restore --list a.dump
// e.g. escalated: mongorestore --drop dump/
// e.g. write: mongoimport -c orders a.json
pub(crate) fn restore(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let is_postgres = run.name() == "pg_restore";
    let options = Spec::gnu("h|host|uri= d|dbname= U= p= j= F= n= t= f|file= c|clean l|list drop").parse(args);
    let drops = if is_postgres { options.has("clean") && options.has("d") } else { options.has("drop") };
    changes(run, &options, change_if(drops && !options.has("dryRun"), is_postgres && options.has("list")));
    run.files(Access::Overwrite, options.value("f").filter(|_| is_postgres));
}

// e.g. read: pg_dump --clean shop
// e.g. destructive: pg_dump -f ~/Documents/a.sql shop
pub(crate) fn dump(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let spec =
        if run.name().starts_with("pg_") { "f|file= F= U= d= t= n= h=" } else { "r|o|out|result-file|file= u= p=? h=" };
    run.act(Act::Query);
    run.files(Access::Overwrite, Spec::new(spec).parse(args).value("file"));
}

// e.g. escalated: mysqladmin -u root -f drop shop
// e.g. read: mysqladmin ping
pub(crate) fn mysqladmin(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::gnu("h|host= u|user= p|password=? P|port= S|socket=").parse(args);
    let words = || options.operands.iter();
    if words().any(|word| word.is("shutdown")) {
        run.act(Act::ControlService);
    }
    let reads = words().all(|word| word.is("ping|status|extended-status|version|variables|processlist"));
    changes(run, &options, change_if(words().any(|word| word.is("drop")), reads));
}

// e.g. escalated: etcdctl del --prefix /
// e.g. read: etcdctl get --prefix /
pub(crate) fn etcdctl(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::new("endpoints|host= user= cacert= cert= key= w|write-out=").parse(args);
    let is = |index, names| options.operand(index).is_some_and(|word| word.is(names));
    let drops = is(0, "del|rm") && (options.has("prefix|from-key|recursive") || options.operands.len() > 2);
    changes(run, &options, change_if(drops, is(0, "get|watch|version") || is(1, "list|status|health")));
}

// e.g. escalated: kafka-topics.sh --bootstrap-server localhost:9092 --delete --topic orders
// e.g. read: kafka-topics --bootstrap-server localhost:9092 --list
pub(crate) fn kafka(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::new("bootstrap-server|zookeeper|host= topic= group=").parse(args);
    let drops = options.has("delete|delete-offsets|offset-json-file|execute");
    changes(run, &options, change_if(drops, options.has("list|describe")));
}

pub(crate) fn produces(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::new("h|b|L|url|server|bootstrap-server|broker-list|host= t|topic= m= f= p=").parse(args);
    changes(run, &options, DataChange::Some);
    run.files(Access::Show, options.values("f"));
}

// e.g. escalated: cypher-shell -u neo4j 'MATCH (n) DETACH DELETE n'
// e.g. write: cypher-shell 'MATCH (n {id: 1}) DELETE n'
pub(crate) fn cypher(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::new("a|address|uri|host= u|username= p|password= d|database= format=").parse(args);
    let text = options.operand(0).map_or_else(|| run.input_text(), Arg::to_value).outline().to_lowercase();
    let drops = |statement: &str| {
        let has = |name| statement.split_whitespace().any(|word| word == name);
        has("drop") && has("database") || has("delete") && !has("where") && !statement.contains('{')
    };
    changes(run, &options, change_if(text.split(';').any(drops), false));
}
