//! Compiles the records into static tables, so that a hook parses none of them.

#![allow(dead_code, unreachable_pub, reason = "the shared files serve the library too")]

#[path = "src/format.rs"]
mod format;
#[path = "src/tables.rs"]
mod tables;

use std::error::Error;
use std::fmt::{self, Write};
use std::path::{Path, PathBuf};

use format::Vocabulary;

/// Rust source.
#[derive(Clone)]
struct Source(String);

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// Takes any word. The compiler then checks that each key, act and function which a record names exists.
struct Words;

impl Vocabulary for Words {
    type Fact = Source;
    type Deed = Source;

    fn fact(&self, key: &str, _: Option<&[&str]>) -> Result<Source, String> {
        Ok(Source(format!("Fact::{}", camel_case(key))))
    }

    fn act(&self, name: &str) -> Result<Source, String> {
        Ok(Source(format!("Deed::Act(Act::{})", camel_case(name))))
    }

    fn function(&self, path: &str) -> Result<Source, String> {
        Ok(Source(format!("Deed::Rust(crate::{path})")))
    }
}

fn camel_case(name: &str) -> String {
    name.split('-')
        .filter_map(|word| word.split_at_checked(1))
        .map(|(first, rest)| first.to_uppercase() + rest)
        .collect()
}

fn files_below(path: &Path) -> std::io::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in path.read_dir()? {
        let path = entry?.path();
        if path.is_dir() {
            files.extend(files_below(&path)?);
        } else if path.extension().is_some_and(|ending| ending == "toml") {
            files.push(path);
        }
    }
    files.sort();
    Ok(files)
}

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=records");
    let mut builder = format::Builder::new(Words);
    for file in files_below(Path::new("records"))? {
        let text = std::fs::read_to_string(&file)?;
        builder.read(&text).map_err(|fault| format!("{}:{}: {}", file.display(), fault.line, fault.message))?;
    }
    let tables = builder.finish();
    let tables::Tables { text, names, records, entries, facts, totals } = &tables;
    let mut source = format!(
        "pub(crate) static TABLES: Tables<Fact, Deed> = Tables {{ text: Borrowed({text:?}), \
         names: Borrowed(&{names:?}), records: Borrowed(&{records:?}), entries: Borrowed(&{entries:?}), \
         facts: Borrowed(&{facts:?}), totals: Borrowed(&{totals:?}) }};\n"
    );
    for (name, index) in names.iter() {
        let name = tables.text(*name);
        if name.starts_with(char::is_lowercase) && name.chars().all(|it| it.is_ascii_alphanumeric() || it == '-') {
            let constant = name.to_uppercase().replace('-', "_");
            writeln!(source, "pub(crate) const {constant}: Program<'_> = Program::at(&TABLES, {index});")?;
        }
    }
    Ok(std::fs::write(Path::new(&std::env::var("OUT_DIR")?).join("records.rs"), source)?)
}
