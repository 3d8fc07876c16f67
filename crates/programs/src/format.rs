//! Reads `[programs.NAME]` tables: the built-in ones in the build script, and a user's when their rule file loads.

use std::collections::{BTreeMap, BTreeSet};

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::tables::{Record, Stretch, Subcommand, Syntax, Tables};

/// Gives meaning to the words of a record, or says why one has none.
pub(crate) trait Vocabulary {
    type Fact: Clone + 'static;
    type Deed: Clone + 'static;

    /// A key that says nothing about arguments, with its items. A flag has none.
    fn fact(&self, key: &str, items: Option<&[&str]>) -> Result<Self::Fact, String>;
    fn act(&self, name: &str) -> Result<Self::Deed, String>;
    fn function(&self, path: &str) -> Result<Self::Deed, String>;

    /// A key that may not be stated is ignored, with a notice.
    fn may_state(&self, _key: &str) -> bool {
        true
    }

    fn may_wrap(&self, _name: &str) -> bool {
        true
    }
}

/// What is wrong with a record, and what to write instead.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct BadRecord {
    pub line: usize,
    pub message: String,
}

/// A message, and the offset of what it is about.
type Fault = (usize, String);
type Item<'t> = Spanned<DeValue<'t>>;

/// One of these keys says where the login is, or that there is none.
const LOGIN_KEYS: [&str; 3] = ["login", "tokens", "borrows"];
/// `like` multiplies entries, and `**` the time that one takes to match, in a file that a repository may bring along.
const MAX_ENTRIES: usize = 10_000;
const MAX_SKIPS: usize = 2;
const MAX_NOTICES: usize = 100;
const REMOTE_ACTS: [&str; 3] = ["change-remote", "deploy-to-production", "merge-pull-request"];

pub(crate) struct Builder<V: Vocabulary> {
    vocabulary: V,
    ignored: Vec<Fault>,
    text: String,
    names: BTreeMap<String, usize>,
    records: Vec<Record<V::Deed>>,
    entries: Vec<Subcommand<V::Deed>>,
    facts: Vec<(V::Fact, Stretch)>,
    totals: BTreeMap<String, (V::Fact, BTreeSet<String>)>,
}

impl<V: Vocabulary> Builder<V> {
    pub(crate) fn new(vocabulary: V) -> Self {
        let (ignored, text, names, records, entries, facts, totals) = Default::default();
        Builder { vocabulary, ignored, text, names, records, entries, facts, totals }
    }

    /// Adds the records in `text`, whose other tables are left alone. Gives a notice for each key that is ignored.
    pub(crate) fn read(&mut self, text: &str) -> Result<Vec<BadRecord>, BadRecord> {
        let located = |(offset, message)| BadRecord { line: line_at(text, offset), message };
        self.read_document(text).map_err(located)?;
        Ok(self.ignored.drain(..).take(MAX_NOTICES).map(located).collect())
    }

    pub(crate) fn finish(mut self) -> Tables<V::Fact, V::Deed> {
        let names = std::mem::take(&mut self.names).iter().map(|(name, index)| (self.store(name), *index)).collect();
        let totals = std::mem::take(&mut self.totals).into_values();
        let totals = totals.map(|(fact, items)| (fact, self.store(&Vec::from_iter(items).join("\n")))).collect();
        let Builder { text, records, entries, facts, .. } = self;
        Tables {
            text: text.into(),
            names,
            records: records.into(),
            entries: entries.into(),
            facts: facts.into(),
            totals,
        }
    }

    fn read_document(&mut self, text: &str) -> Result<(), Fault> {
        let document = DeTable::parse(text).map_err(|it| (it.span().map_or(0, |it| it.start), it.message().into()))?;
        let Some(programs) = document.get_ref().get("programs") else { return Ok(()) };
        let mut programs: Vec<_> = table(programs)?.iter().collect();
        programs.sort_by_key(|(name, _)| name.span().start);
        for (name, fields) in programs {
            let record = self.record(name.get_ref(), name.span().start, table(fields)?);
            self.records.push(record.map_err(|(at, message)| (at, format!("`{name}`: {message}")))?);
        }
        Ok(())
    }

    fn record(&mut self, name: &str, at: usize, fields: &DeTable<'_>) -> Result<Record<V::Deed>, Fault> {
        let mut record = match fields.get("like") {
            Some(other) => self.earlier(other)?.clone(),
            None => {
                let (facts, options, syntax, entries) = Default::default();
                Record { facts, whole: None, wraps: None, options, syntax, entries, otherwise: None }
            }
        };
        let first_fact = self.facts.len();
        let names = self.add_names(name, at, fields)?;
        record.whole = self.deed(fields)?.or(record.whole);
        for (key, value) in fields {
            match key.get_ref().as_ref() {
                "like" | "names" | "does" | "rust" => {}
                key if !self.vocabulary.may_state(key) => {
                    let notice = format!("`{key}` is ignored, since only the user's own file may set it");
                    self.ignored.push((value.span().start, notice));
                }
                "wraps" => record.wraps = Some(count(value)?),
                "options" => record.options = self.store(string(value)?),
                "syntax" => record.syntax = syntax(value)?,
                "entries" => record.entries = self.add_entries(value)?,
                "otherwise" => record.otherwise = Some(self.vocabulary.act(string(value)?).map_err(about(value))?),
                _ if value.get_ref().as_bool() == Some(false) => {}
                key if value.get_ref().is_bool() => self.add_fact(key, None).map_err(about(value))?,
                key => self.add_fact(key, Some(&strings(value)?)).map_err(about(value))?,
            }
        }
        if record.wraps.is_some() && !names.iter().all(|name| self.vocabulary.may_wrap(name)) {
            return Err((at, "the gate knows already what it runs; take `wraps` out".into()));
        }
        if self.vocabulary.may_state("login")
            && is_remote(fields)
            && !LOGIN_KEYS.iter().any(|key| fields.contains_key(*key))
        {
            let remedy = "name its files in `login`, or write `login = []` if it has none";
            return Err((at, format!("it reaches a service, so {remedy}")));
        }
        if fields.contains_key("does") && fields.contains_key("entries") {
            return Err((at, "`does` would hold for every run; beside `entries`, write `otherwise`".into()));
        }
        Ok(Record { facts: stretch(first_fact, self.facts.len()), ..record })
    }

    fn add_names<'n>(&mut self, first: &'n str, at: usize, fields: &'n DeTable<'_>) -> Result<Vec<&'n str>, Fault> {
        let names = [vec![first], fields.get("names").map(strings).transpose()?.unwrap_or_default()].concat();
        for name in &names {
            if self.names.insert((*name).to_owned(), self.records.len()).is_some() {
                return Err((at, format!("`{name}` is described twice; keep one of the two")));
            }
        }
        self.add_fact("names", Some(&names)).map_err(|message| (at, message))?;
        Ok(names)
    }

    fn add_fact(&mut self, key: &str, items: Option<&[&str]>) -> Result<(), String> {
        let (fact, items) = (self.vocabulary.fact(key, items)?, items.unwrap_or_default());
        if items.iter().any(|item| item.is_empty() || item.contains(char::is_control)) {
            return Err(format!("an item of `{key}` is empty or spans lines; give each on one line"));
        }
        if key != "examples" {
            let (_, total) = self.totals.entry(key.to_owned()).or_insert_with(|| (fact.clone(), BTreeSet::new()));
            total.extend(items.iter().map(|item| (*item).to_owned()));
        }
        let stored = self.store(&items.join("\n"));
        self.facts.push((fact, stored));
        Ok(())
    }

    fn add_entries(&mut self, list: &Item<'_>) -> Result<Stretch, Fault> {
        const SHAPE: &str = r#"write an entry as { on = "orders purge", does = "destructive" }"#;
        let first = self.entries.len();
        for entry in array(list)? {
            if self.entries.len() > MAX_ENTRIES {
                return Err((
                    entry.span().start,
                    format!("there are more than {MAX_ENTRIES} entries; join some with `|`"),
                ));
            }
            let fields = entry.get_ref().as_table().ok_or(SHAPE.into()).map_err(about(entry))?;
            if let Some(other) = fields.get("like") {
                let shared = self.earlier(other)?.entries.of(&self.entries).to_vec();
                self.entries.extend(shared);
                continue;
            }
            let is_known = |key: &str| matches!(key, "on" | "does" | "rust" | "guarded" | "local");
            if let Some(key) = fields.keys().find(|key| !is_known(key.get_ref())) {
                return Err((key.span().start, format!("an entry has no key `{key}`; {SHAPE}")));
            }
            let (pattern, deed) = fields.get("on").zip(self.deed(fields)?).ok_or(SHAPE.into()).map_err(about(entry))?;
            if string(pattern)?.matches("**").count() > MAX_SKIPS {
                return Err((pattern.span().start, format!("write `**` at most {MAX_SKIPS} times in a pattern")));
            }
            let pattern = self.store(string(pattern)?);
            let (guarded, local) = (is_set(fields, "guarded"), is_set(fields, "local"));
            self.entries.push(Subcommand { pattern, deed, guarded, local });
        }
        Ok(stretch(first, self.entries.len()))
    }

    fn deed(&self, fields: &DeTable<'_>) -> Result<Option<V::Deed>, Fault> {
        match (fields.get("does"), fields.get("rust")) {
            (Some(act), Some(_)) => Err((act.span().start, "give `does` or `rust`, not both".into())),
            (Some(act), None) => self.vocabulary.act(string(act)?).map(Some).map_err(about(act)),
            (None, Some(path)) => self.vocabulary.function(string(path)?).map(Some).map_err(about(path)),
            (None, None) => Ok(None),
        }
    }

    fn earlier(&self, name: &Item<'_>) -> Result<&Record<V::Deed>, Fault> {
        let record = self.names.get(string(name)?).and_then(|index| self.records.get(*index));
        record.ok_or("`like` must name a program that is described further up".into()).map_err(about(name))
    }

    fn store(&mut self, text: &str) -> Stretch {
        self.text.push_str(text);
        stretch(self.text.len() - text.len(), self.text.len())
    }
}

fn line_at(text: &str, offset: usize) -> usize {
    text.bytes().take(offset).filter(|byte| *byte == b'\n').count() + 1
}

fn stretch(start: usize, end: usize) -> Stretch {
    Stretch(start as u32, end as u32)
}

fn is_set(fields: &DeTable<'_>, key: &str) -> bool {
    fields.get(key).is_some_and(|flag| flag.get_ref().as_bool() != Some(false))
}

fn is_remote(fields: &DeTable<'_>) -> bool {
    let entries = fields.get("entries").and_then(|list| array(list).ok()).unwrap_or_default();
    let acts = entries.iter().filter_map(|entry| entry.get_ref().get("does"));
    let mut acts = acts.chain(fields.get("does")).chain(fields.get("otherwise"));
    is_set(fields, "remote") || acts.any(|act| string(act).is_ok_and(|act| REMOTE_ACTS.contains(&act)))
}

fn syntax(list: &Item<'_>) -> Result<Syntax, Fault> {
    let mut syntax = Syntax::default();
    for word in strings(list)? {
        match word {
            "gnu" => syntax.gnu = true,
            "in-order" => syntax.in_order = true,
            "single-dash" => syntax.single_dash = true,
            _ => return Err((list.span().start, format!("`{word}` is no syntax; use gnu, in-order or single-dash"))),
        }
    }
    Ok(syntax)
}

fn about(item: &Item<'_>) -> impl Fn(String) -> Fault {
    move |message| (item.span().start, message)
}

fn expected(wanted: &str, item: &Item<'_>) -> Fault {
    (item.span().start, format!("this {} should be {wanted}", item.get_ref().type_str()))
}

fn table<'i, 't>(item: &'i Item<'t>) -> Result<&'i DeTable<'t>, Fault> {
    item.get_ref().as_table().ok_or_else(|| expected("a table", item))
}

fn array<'i, 't>(item: &'i Item<'t>) -> Result<&'i [Item<'t>], Fault> {
    item.get_ref().as_array().map(|list| &**list).ok_or_else(|| expected("a list, in square brackets", item))
}

fn string<'i>(item: &'i Item<'_>) -> Result<&'i str, Fault> {
    item.get_ref().as_str().ok_or_else(|| expected("text, in quotes", item))
}

fn strings<'i>(list: &'i Item<'_>) -> Result<Vec<&'i str>, Fault> {
    array(list)?.iter().map(string).collect()
}

fn count(item: &Item<'_>) -> Result<u8, Fault> {
    let number = item.get_ref().as_integer().and_then(|it| u8::from_str_radix(it.as_str(), it.radix()).ok());
    number.ok_or_else(|| expected("the number of operands before the command, such as 0", item))
}
