//! Records as JSON, with the keys in which they are written.

use askfirst_effects::Fact;
use serde_json::{Map, Value, json};

use crate::program::{Deed, Program};

impl Deed {
    fn to_json(self) -> Value {
        match self {
            Deed::Act(act) => json!(act),
            Deed::Level(None) => json!("read"),
            Deed::Level(Some(gravity)) => json!(gravity),
            Deed::Rust(_) => json!("depends on its arguments"),
        }
    }
}

impl Program<'_> {
    pub(crate) fn to_json(self, source: &str) -> Value {
        let (record, tables) = (self.record(), self.tables);
        let list = |fact| json!(self.fact(fact).collect::<Vec<_>>());
        let mut keys = Map::from_iter([("source".into(), json!(source))]);
        for (fact, _) in record.facts.of(&tables.facts).iter().filter(|(fact, _)| *fact != Fact::Examples) {
            let key = json!(fact).as_str().unwrap_or_default().to_owned();
            keys.insert(key, if fact.is_flag() { json!(true) } else { list(*fact) });
        }
        let options: Vec<_> = tables.text(record.options).split_ascii_whitespace().collect();
        let entries = record.entries.of(&tables.entries).iter();
        let entries: Vec<_> =
            entries.map(|it| json!({ "on": tables.text(it.pattern), "does": it.deed.to_json() })).collect();
        let behaviour = [
            ("does", record.whole.map(Deed::to_json)),
            ("wraps", record.wraps.map(Value::from)),
            ("options", (!options.is_empty()).then(|| json!(options))),
            ("entries", (!entries.is_empty()).then(|| json!(entries))),
            ("otherwise", record.otherwise.map(Deed::to_json)),
            ("examples", self.has(Fact::Examples).then(|| list(Fact::Examples))),
        ];
        keys.extend(behaviour.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))));
        keys.into()
    }
}
