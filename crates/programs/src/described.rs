//! Programs that a rule file describes.
//!
//! A description adds to what is built in and takes nothing away, so no refusal is lost. One from a project or an
//! administrator gives only levels. Any other key could earn a call a path or a login, or keep a script from being read.

use askfirst_effects::{Act, Fact, Gravity};
use serde::Deserialize;
use serde::de::value::{Error, StrDeserializer};

use crate::format::{BadRecord, Builder, Vocabulary};
use crate::program::{Compiled, Deed};
use crate::registry::built_in;

const LEVELS: &str = "read, write, destructive, escalated or refused";
const TIGHTENING_KEYS: [&str; 8] = ["does", "entries", "examples", "like", "names", "options", "otherwise", "syntax"];

/// The `[programs.NAME]` tables of one file.
#[derive(Debug, Clone)]
pub struct Descriptions {
    pub(crate) tables: Compiled,
    pub(crate) only_tighten: bool,
}

impl Descriptions {
    /// Reads them from the text of a rule file. Also gives each key that is ignored, since it may not `only_tighten`.
    pub fn read(text: &str, only_tighten: bool) -> Result<(Descriptions, Vec<BadRecord>), BadRecord> {
        let mut builder = Builder::new(Author { only_tightens: only_tighten });
        let ignored = builder.read(text)?;
        Ok((Descriptions { tables: builder.finish(), only_tighten }, ignored))
    }
}

struct Author {
    only_tightens: bool,
}

impl Vocabulary for Author {
    type Fact = Fact;
    type Deed = Deed;

    fn may_state(&self, key: &str) -> bool {
        !self.only_tightens || TIGHTENING_KEYS.contains(&key) || named::<Fact>(key).is_none() && key != "wraps"
    }

    fn may_wrap(&self, name: &str) -> bool {
        built_in(name).is_none()
    }

    fn fact(&self, key: &str, items: Option<&[&str]>) -> Result<Fact, String> {
        let fact = named(key).ok_or_else(|| {
            format!(
                "`{key}` is not a key here; the usual ones are entries, otherwise, options, login, writes and examples"
            )
        })?;
        check(fact, items).map(|()| fact).map_err(|remedy| format!("for `{key}`, {remedy}"))
    }

    fn act(&self, name: &str) -> Result<Deed, String> {
        match (name, named::<Gravity>(name)) {
            ("read", _) => Ok(Deed::Level(None)),
            (_, Some(gravity)) => Ok(Deed::Level(Some(gravity))),
            _ => named::<Act>(name)
                .filter(|_| !self.only_tightens)
                .map(Deed::Act)
                .ok_or_else(|| format!("`{name}` is no level; write {LEVELS}")),
        }
    }

    fn function(&self, _: &str) -> Result<Deed, String> {
        Err(format!("only a built-in record has `rust`; write `does` with {LEVELS}"))
    }
}

fn named<T: for<'de> Deserialize<'de>>(name: &str) -> Option<T> {
    T::deserialize(StrDeserializer::<Error>::new(name)).ok()
}

/// The remedy, if `items` do not have the form that `fact` takes.
fn check(fact: Fact, items: Option<&[&str]>) -> Result<(), String> {
    use Fact::*;
    let is_path = |item: &str| {
        ["~/", "/", "$"].iter().any(|start| item.starts_with(start)) && (fact == Scratch || !item.contains(['*', '?']))
    };
    let (fits, remedy): (&dyn Fn(&str) -> bool, _) = match (fact, items) {
        (_, None) if fact.is_flag() => return Ok(()),
        (_, Some(_)) if fact.is_flag() => return Err("write true or false".into()),
        (_, None) => return Err(r#"write a list, as in ["one", "two"]"#.into()),
        (Login | Tokens | Renews | Sockets | Writes | Locks | Scratch, _) => {
            (&is_path, "write a file or folder that begins with ~/, / or a $VARIABLE, with no wildcard")
        }
        (Keeps, _) => (&|item| is_path(item) || item.starts_with(askfirst_effects::WORKSPACE), "write a whole path"),
        (Moves, _) => {
            (&|item| item.split_once("=$").is_some_and(|(usual, _)| is_path(usual)), "write ~/FOLDER=$VARIABLE")
        }
        (Names, _) => {
            (&|item| !item.contains([' ', '/']), "write the program's bare name; subcommands go in `entries`")
        }
        _ => return Ok(()),
    };
    items
        .into_iter()
        .flatten()
        .find(|item| !fits(item))
        .map_or(Ok(()), |item| Err(format!("in place of `{item}` {remedy}")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn built_in_facts_have_the_form_that_users_must_give() {
        let tables = &crate::records::TABLES;
        for (fact, items) in tables.facts.iter().filter(|(fact, _)| *fact != Fact::Names) {
            let items: Vec<_> = tables.text(*items).lines().collect();
            let is_flag = fact.is_flag() && items.is_empty();
            assert_eq!(check(*fact, Some(items.as_slice()).filter(|_| !is_flag)), Ok(()), "{fact:?}");
        }
    }
}
