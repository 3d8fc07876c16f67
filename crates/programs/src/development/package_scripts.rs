//! The scripts in `package.json`.

use askfirst_effects::{Act, Arg, Run, Value};

pub(super) struct Scripts {
    file: Value,
    texts: serde_json::Map<String, serde_json::Value>,
}

impl Scripts {
    /// Those of the nearest package. There are none if it cannot be read.
    pub(super) fn nearest(run: &mut Run<'_, '_>) -> Scripts {
        let file = run.find_upward("package.json").unwrap_or_default();
        Scripts { texts: scripts_in(run, &file, "scripts"), file }
    }

    pub(super) fn has(&self, name: Arg<'_>) -> bool {
        self.texts.contains_key(name.outline())
    }

    /// The names that a pattern such as `build:*` matches.
    pub(super) fn matching<'s>(&'s self, pattern: &'s str) -> impl Iterator<Item = Arg<'s>> {
        let matches = move |name: &&String| match pattern.split_once('*') {
            Some((start, _)) => name.starts_with(start),
            None => *name == pattern,
        };
        self.texts.keys().filter(matches).map(|name| Arg::new(name))
    }

    /// Runs a script with its `pre` and `post` scripts.
    pub(super) fn run(&self, run: &mut Run<'_, '_>, name: Arg<'_>, args: &[Arg<'_>]) {
        run.act(if name.is_unknown() { Act::RunUnnamed } else { Act::Build });
        self.run_only(run, &format!("pre{name}"), &[]);
        self.run_only(run, name.outline(), args);
        self.run_only(run, &format!("post{name}"), &[]);
    }

    /// Runs those of the space-separated `names` that exist.
    pub(super) fn run_lifecycle(&self, run: &mut Run<'_, '_>, names: &str) {
        names.split(' ').for_each(|name| self.run_only(run, name, &[]));
    }

    fn run_only(&self, run: &mut Run<'_, '_>, name: &str, args: &[Arg<'_>]) {
        let Some(text) = self.texts.get(name).and_then(serde_json::Value::as_str) else { return };
        run.scoped(|run| {
            run.enter(Arg::new(self.file.outline().trim_end_matches("package.json")));
            run.runs_entry(self.file.as_arg(), name, Arg::new(text), args);
        });
    }
}

/// Enters the member of a monorepo that `selector` names by its folder or, by custom, its name.
pub(super) fn enter_member(run: &mut Run<'_, '_>, selector: Arg<'_>) {
    let name = Arg::new(selector.file_name().outline().trim_end_matches("..."));
    let customary = ["packages", "apps", "services", "libs", "."].map(|parent| Arg::new(parent).join(name));
    let mut folders = std::iter::once(selector.to_value()).chain(customary);
    if let Some(folder) = folders.find(|folder| run.exists(&folder.as_arg().join("package.json".into()))) {
        run.enter(&folder);
    }
}

/// The object called `key` in a JSON manifest. It is empty if the file cannot be read.
pub(crate) fn scripts_in(run: &mut Run<'_, '_>, file: &Value, key: &str) -> serde_json::Map<String, serde_json::Value> {
    let scripts = run.read_settings(file).and_then(|text| {
        let manifest: serde_json::Value = serde_json::from_str(text.outline().trim_start_matches('\u{feff}')).ok()?;
        manifest.get(key)?.as_object().cloned()
    });
    scripts.unwrap_or_default()
}
