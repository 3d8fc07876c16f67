//! `askfirst programs`: shows what the gate knows about programs.

use std::io::{self, Write};
use std::process::ExitCode;

use askfirst_effects::{Fact, Registry};
use askfirst_gate::escaped;
use serde_json::Value;

use crate::terminal::{BOLD, DIM, print_json, warn};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Show all that is known about this one [default: list the names of all]
    name: Option<String>,
    /// Print a JSON array of records
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let gate = askfirst_gate::Gate::builder().environment(crate::environment()?).build()?;
    let (_, rules) = gate.in_force(&std::env::current_dir()?, None)?;
    warn(&rules.ignored)?;
    let records = rules.programs.records(args.name.as_deref());
    let out = &mut anstream::stdout().lock();
    match args.name {
        Some(name) if records.is_empty() => anyhow::bail!(
            "`{0}` is not described, so it counts as a write; describe it under [programs.{0}] in your rule file",
            escaped(&name)
        ),
        _ if args.json => print_json(&records)?,
        Some(_) => records.iter().try_for_each(|record| show(out, record))?,
        None => {
            let names: std::collections::BTreeSet<_> = rules.programs.every(Fact::Names).collect();
            names.into_iter().try_for_each(|name| writeln!(out, "{}", escaped(name)))?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn show(out: &mut impl Write, record: &Value) -> io::Result<()> {
    let text = |value: &Value| escaped(&value.as_str().map_or_else(|| value.to_string(), str::to_owned)).to_string();
    for (key, value) in record.as_object().into_iter().flatten() {
        let lines = match (key.as_str(), value.as_array()) {
            ("entries", Some(entries)) => {
                let field = |entry: &Value, name| entry.get(name).map(text).unwrap_or_default();
                entries.iter().map(|it| format!("{DIM}{:<25}{DIM:#} {}", field(it, "does"), field(it, "on"))).collect()
            }
            ("examples", Some(examples)) => examples.iter().map(text).collect(),
            (_, Some(items)) if items.is_empty() => vec!["none".into()],
            (_, Some(items)) => vec![items.iter().map(text).collect::<Vec<_>>().join(" ")],
            (_, None) => vec![text(value)],
        };
        for (index, line) in lines.iter().enumerate() {
            writeln!(out, "{BOLD}{:<16}{BOLD:#} {}", if index == 0 { key } else { "" }, line.trim_end())?;
        }
    }
    writeln!(out)
}
