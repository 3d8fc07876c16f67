//! The `[programs.NAME]` tables of a rule file, and the examples that they must bear out.

use askfirst_effects::Variables;
use askfirst_policy::{KINDS, kind_of};
use askfirst_programs::{BadRecord, Descriptions, Programs};
use askfirst_state::Environment;
use toml::Spanned;
use toml::de::DeValue;

use super::Error;
use super::file::{RuleFile, Source};
use super::trial::Trial;

/// Each is judged again on every call.
const MAX_EXAMPLES: usize = 500;

#[derive(Debug)]
pub(super) struct Described {
    pub(super) descriptions: Descriptions,
    /// The whole file, from which `export` and `import` copy the tables.
    pub(super) text: String,
}

impl Source<'_> {
    pub(super) fn programs(&self, tables: &Spanned<DeValue<'_>>, file: &mut RuleFile) -> Result<(), Error> {
        let located = |bad: BadRecord| Error(format!("{}, line {}: {}", self.path.display(), bad.line, bad.message));
        let (descriptions, ignored) = Descriptions::read(self.text, self.only_tightens()).map_err(located)?;
        file.ignored.extend(ignored.into_iter().map(|notice| located(notice).to_string()));

        let records = tables.get_ref().as_table().into_iter().flat_map(|programs| programs.values());
        let examples: Vec<_> =
            records.filter_map(|it| it.get_ref().get("examples")?.get_ref().as_array()).flatten().collect();
        if let Some(example) = examples.get(MAX_EXAMPLES) {
            return Err(self.error(example.span(), format!("a file holds at most {MAX_EXAMPLES} examples; drop some")));
        }
        let programs = Programs::from_iter([descriptions.clone()]);
        let environment = Environment::new(self.home, Variables::default()).map_err(|why| Error(why.to_string()))?;
        let mut trial = Trial::new(&environment);
        trial.programs = &programs;
        for example in examples {
            let text = example.get_ref().as_str().unwrap_or_default();
            self.try_example(text, &trial).map_err(|why| self.error(example.span(), why))?;
        }
        file.programs = Some(Described { descriptions, text: self.text.to_owned() });
        Ok(())
    }

    fn try_example(&self, example: &str, trial: &Trial<'_>) -> Result<(), String> {
        let rank = |kind: &str| KINDS.iter().position(|listed| *listed == kind);
        let Some((wanted, command)) = example.split_once(": ").filter(|(kind, _)| rank(kind).is_some()) else {
            return Err(format!("write an example as \"KIND: COMMAND\", where KIND is one of {}", KINDS.join(", ")));
        };
        let decision = trial.judge(&trial.call("shell", serde_json::json!({ "command": command })));
        let found = kind_of(&decision);
        // What such a file calls a read stays a write, unless the user says so too.
        if found == wanted || self.only_tightens() && rank(found) > rank(wanted) {
            return Ok(());
        }
        Err(format!(
            "this example should be {wanted} and is {found}: {}; correct the entries or the example",
            decision.reason
        ))
    }
}
