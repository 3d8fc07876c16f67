//! Changes the user's file, and leaves its comments and order as they were.

use std::path::Path;

use askfirst_policy::{ConnectorRuling, Ruling};
use askfirst_state::main_work_tree;
use toml_edit::{Array, DocumentMut, Item, RawString, Table, TableLike, Value};

use super::connectors::{Choice, is_same_name};
use super::file::{ALL_TOOLS, VERSION};
use super::{Error, portable};
use askfirst_policy::Verdict;

const INDENT: &str = "\n    ";

pub(super) struct Document<'a> {
    toml: DocumentMut,
    home: &'a Path,
    has_crlf: bool,
}

impl<'a> Document<'a> {
    pub(super) fn blank(home: &'a Path) -> Result<Self, Error> {
        Document::parse(&format!("# askfirst's rules. A change applies on the next call.\nversion = {VERSION}\n"), home)
    }

    pub(super) fn parse(text: &str, home: &'a Path) -> Result<Self, Error> {
        let toml = text.parse().map_err(|error: toml_edit::TomlError| Error(error.to_string()))?;
        Ok(Document { toml, home, has_crlf: text.contains("\r\n") })
    }

    pub(super) fn text(&self) -> String {
        let text = self.toml.to_string();
        if self.has_crlf { text.replace("\r\n", "\n").replace('\n', "\r\n") } else { text }
    }

    /// Gives whether the setting was different before. `tables` is empty for the top level.
    pub(super) fn set(&mut self, tables: &[&str], key: &str, value: impl Into<Value>) -> Result<bool, Error> {
        let (table, mut value) = (self.table(tables)?, value.into());
        let Some(old) = table.get_mut(key).and_then(Item::as_value_mut) else {
            table.insert(key, value.into());
            return Ok(true);
        };
        let differs = (old.as_str(), old.as_integer()) != (value.as_str(), value.as_integer());
        std::mem::swap(value.decor_mut(), old.decor_mut());
        *old = value;
        Ok(differs)
    }

    /// Adds each rule, given as its portable text, and gives whether it was new.
    pub(super) fn add_rules(
        &mut self,
        verdict: Verdict,
        workspace: Option<&Path>,
        rules: &[impl AsRef<str>],
    ) -> Result<Vec<bool>, Error> {
        let home = self.home;
        let list = self.list(workspace, &verdict.to_string())?;
        let mut held: std::collections::HashSet<_> = list.iter().filter_map(|item| rule_text(item, home)).collect();
        let add = |rule: &str| held.insert(rule.to_owned()).then(|| push(list, rule)).is_some();
        Ok(rules.iter().map(AsRef::as_ref).map(add).collect())
    }

    pub(super) fn add_disposable(&mut self, workspace: Option<&Path>, glob: &str) -> Result<bool, Error> {
        let list = self.list(workspace, "disposable")?;
        let is_new = !list.iter().any(|item| item.as_str() == Some(glob));
        Ok(is_new.then(|| push(list, glob)).is_some())
    }

    /// The name of each `[programs.NAME]` table, with its keys on one line.
    pub(super) fn programs(&self) -> impl Iterator<Item = (&str, String)> {
        fn fields(table: &Item) -> impl Iterator<Item = (&str, &Item)> {
            table.as_table_like().into_iter().flat_map(TableLike::iter)
        }
        let field = |(key, item): (&str, &Item)| {
            let text = item.clone().into_value().ok().filter(|_| key != "examples")?.decorated("", "").to_string();
            Some(format!("{key} = {}", text.split_whitespace().collect::<Vec<_>>().join(" ")))
        };
        let records = self.toml.get("programs").into_iter().flat_map(fields);
        records.map(move |(name, record)| (name, fields(record).filter_map(field).collect::<Vec<_>>().join(", ")))
    }

    pub(super) fn remove_program(&mut self, name: &str) -> Result<(), Error> {
        self.table(&["programs"]).map(|programs| drop(programs.remove(name)))
    }

    /// Removes the rules that `is_unwanted` picks by their portable text, and gives whether there were any.
    pub(super) fn remove_rules(
        &mut self,
        verdict: Verdict,
        workspace: Option<&Path>,
        is_unwanted: impl Fn(&str) -> bool,
    ) -> bool {
        let home = self.home;
        self.remove_items(workspace, &verdict.to_string(), |item| {
            rule_text(item, home).is_some_and(|rule| is_unwanted(&rule))
        })
    }

    pub(super) fn remove_disposable(&mut self, workspace: Option<&Path>, glob: &str) -> bool {
        self.remove_items(workspace, "disposable", |item| item.as_str().map(str::trim) == Some(glob))
    }

    fn remove_items(&mut self, workspace: Option<&Path>, list: &str, is_unwanted: impl Fn(&Value) -> bool) -> bool {
        let keys_of = |folder| [self.workspace_keys(folder), self.workspace_keys(&main_work_tree(folder, self.home))];
        let keys = workspace.map(|folder| keys_of(folder).concat());
        let remove_from = |table: Option<&mut Item>| {
            let list = table.and_then(|it| it.as_table_like_mut()?.get_mut(list)?.as_array_mut());
            list.is_some_and(|list| remove(list, &is_unwanted))
        };
        let Some(keys) = keys else { return remove_from(Some(self.toml.as_item_mut())) };
        let mut removed = false;
        for key in keys {
            removed |= remove_from(self.toml.get_mut("workspace").and_then(|all| all.get_mut(&key)));
        }
        removed
    }

    pub(super) fn set_ruling(&mut self, ruled: &ConnectorRuling) -> Result<bool, Error> {
        let text = match &ruled.ruling {
            Ruling::Trust(Some(pin)) | Ruling::Allow(Some(pin)) => format!("{}@{pin}", Choice::of(&ruled.ruling)),
            ruling => Choice::of(ruling).to_string(),
        };
        let server = spelling(self.table(&["connectors"])?, &ruled.server);
        let tool = match &ruled.tool {
            Some(tool) => spelling(self.table(&["connectors", &server])?, tool),
            None => ALL_TOOLS.to_owned(),
        };
        self.set(&["connectors", &server], &tool, text)
    }

    /// Copies the `[programs.NAME]` tables in `text` over any of the same names, and gives those that were different.
    pub(super) fn set_programs(&mut self, text: &str) -> Result<Vec<String>, Error> {
        // A new table takes neither its place nor its comments from the old file.
        let afresh = |item: &Item| -> Table {
            let fields = item.as_table_like().into_iter().flat_map(TableLike::iter);
            fields.filter_map(|(key, value)| Some((key, value.clone().into_value().ok()?.decorated(" ", "")))).collect()
        };
        let (source, mut changed) = (Document::parse(text, self.home)?.toml, Vec::new());
        for (name, record) in source.get("programs").and_then(Item::as_table_like).into_iter().flat_map(TableLike::iter)
        {
            let (programs, record) = (self.table(&["programs"])?, afresh(record));
            if programs.get(name).is_none_or(|held| afresh(held).to_string() != record.to_string()) {
                programs.insert(name, record.into());
                changed.push(name.to_owned());
            }
        }
        Ok(changed)
    }

    pub(super) fn remove_ruling(&mut self, ruled: &ConnectorRuling) -> Result<(), Error> {
        self.table(&["connectors", &ruled.server])?.remove(ruled.tool.as_deref().unwrap_or(ALL_TOOLS));
        Ok(())
    }

    /// The keys under which the file names `folder`, which may be spelled with or without `~`.
    fn workspace_keys(&self, folder: &Path) -> Vec<String> {
        let keys = self.toml.get("workspace").and_then(Item::as_table_like).into_iter().flat_map(TableLike::iter);
        keys.map(|(key, _)| key.to_owned()).filter(|key| portable::expand(key, self.home) == folder).collect()
    }

    fn list(&mut self, workspace: Option<&Path>, key: &str) -> Result<&mut Array, Error> {
        let table = match workspace {
            None => self.table(&[])?,
            Some(folder) => {
                let folder = &main_work_tree(folder, self.home);
                let path = folder.to_str().ok_or_else(|| Error::in_file(folder, "this path is not UTF-8"))?;
                let name = self.workspace_keys(folder).pop().unwrap_or_else(|| portable::shorten(path, self.home));
                self.table(&["workspace", &name])?
            }
        };
        let list = table.entry(key).or_insert(Array::new().into()).as_array_mut();
        list.ok_or_else(|| Error(format!("`{key}` is not a list")))
    }

    /// Makes the table if it is missing.
    fn table(&mut self, path: &[&str]) -> Result<&mut dyn TableLike, Error> {
        let mut table: &mut dyn TableLike = self.toml.as_table_mut();
        for key in path {
            if !table.contains_key(key) {
                let mut new = Table::new();
                new.set_implicit(true);
                table.insert(key, new.into());
            }
            let inner = table.get_mut(key).and_then(Item::as_table_like_mut);
            table = inner.ok_or_else(|| Error(format!("`{key}` is not a table")))?;
        }
        Ok(table)
    }
}

fn rule_text(item: &Value, home: &Path) -> Option<String> {
    Some(portable::text(&portable::parse(item.as_str()?, home).ok()?, home))
}

/// `name` as `table` spells it already, if it does.
fn spelling(table: &dyn TableLike, name: &str) -> String {
    table.iter().map(|(key, _)| key).find(|key| *key != ALL_TOOLS && is_same_name(key, name)).unwrap_or(name).to_owned()
}

fn raw(text: Option<&RawString>) -> String {
    text.and_then(RawString::as_str).unwrap_or_default().to_owned()
}

/// Adds `text` on a line of its own, after any comment that ends the list.
fn push(list: &mut Array, text: &str) {
    let mut ending = String::new();
    if let Some(last) = list.len().checked_sub(1).and_then(|index| list.get_mut(index)) {
        ending = raw(last.decor().suffix());
        last.decor_mut().set_suffix("");
    }
    ending += &raw(Some(list.trailing()));
    list.push_formatted(Value::from(text).decorated(format!("{}{INDENT}", ending.trim_end()), ""));
    list.set_trailing("\n");
    list.set_trailing_comma(true);
}

/// A comment is kept in the space before the item that follows it, so that space is handed on when an item goes.
fn remove(list: &mut Array, is_unwanted: impl Fn(&Value) -> bool) -> bool {
    let unwanted: Vec<usize> =
        list.iter().enumerate().filter(|(_, item)| is_unwanted(item)).map(|(at, _)| at).collect();
    for &index in unwanted.iter().rev() {
        let gone = list.remove(index);
        let before = joined(&raw(gone.decor().prefix()), &raw(gone.decor().suffix()));
        match list.get_mut(index) {
            Some(next) => {
                let prefix = joined(&before, &raw(next.decor().prefix()));
                next.decor_mut().set_prefix(prefix);
            }
            None => list.set_trailing(joined(&before, &raw(Some(list.trailing())))),
        }
    }
    !unwanted.is_empty()
}

/// The space and comments before and after a removed item, as one, without the line that it stood on.
fn joined(before: &str, after: &str) -> String {
    match after.split_once('\n') {
        None => before.to_owned(),
        Some((rest_of_line, _)) if rest_of_line.contains('#') => format!("{before}{}", after.trim_start()),
        Some(_) => format!("{}{after}", before.trim_end()),
    }
}
