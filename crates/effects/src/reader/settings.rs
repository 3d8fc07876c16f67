//! The values that a program takes from its environment or from a dotenv file.

use std::path::Path;

use super::Reader;
use super::state::State;
use crate::Value;

impl Reader<'_> {
    /// What `name` is set to outside the call's text: in a file that the call loaded, the environment or `usual_file`.
    pub(super) fn outer_setting(&mut self, name: &str, usual_file: Option<Value>, state: &State) -> Option<Value> {
        let sourced = self.traces.sourced_secret.as_ref().and_then(|file| file.path.to_str()).map(Value::literal);
        let loaded = self.traces.dotenv_file.clone().or(sourced);
        let inherited = self.files.world().variables.get(name).map(Value::literal);
        let mut in_file = |file: Option<Value>| {
            let file = self.resolved(file?.as_arg(), true, state).pop()?;
            let on_disk = || self.files.world().disk.read(Path::new(&file), 1 << 16);
            let planned = self.files.text_of_settings(&file).map(|text| text.outline().to_owned());
            let text = planned.or_else(|| Some(String::from_utf8_lossy(&on_disk()?).into_owned()))?;
            self.spend(text.len() / 64);
            text.lines().rev().find_map(|line| value_in(line, name)).map(Value::from_outline)
        };
        in_file(loaded).or(inherited).or_else(|| in_file(usual_file))
    }
}

fn value_in<'l>(line: &'l str, name: &str) -> Option<&'l str> {
    let (key, value) =
        line.trim_start_matches(['\u{feff}', ' ', '\t']).trim_start_matches("export ").split_once('=')?;
    value.split_whitespace().next().filter(|_| key.trim() == name).map(|value| value.trim_matches(['"', '\'']))
}
