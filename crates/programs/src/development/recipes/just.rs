//! Which recipes `just` runs.

use std::collections::HashMap;

use askfirst_effects::{ANY, Arg, Run, Value};

use super::{MAX_EXPANSION, MAX_RECIPES, logical_lines, shell_line};
use crate::output::folder_of;

const MAX_IMPORTS: usize = 20;

#[derive(Default)]
struct Justfile {
    recipes: Vec<Recipe>,
    aliases: HashMap<String, String>,
    variables: HashMap<String, String>,
    imports: usize,
}

struct Recipe {
    name: String,
    /// Each as it is written: `target`, `mode='debug'`, `*args`.
    parameters: Vec<String>,
    /// Each a name, or a name and its arguments in parentheses.
    dependencies: Vec<String>,
    attributes: String,
    lines: Vec<String>,
    /// How many imports lead to its file. The nearest recipe is the default, and overrides others of its name.
    depth: usize,
}

// e.g. refused: printf 'ship: test\n  @cargo publish\ntest:\n  cargo test\n' > justfile; just
// e.g. write: printf 'test:\n  cargo test\n\n# git push\nship:\n  git push\n' > justfile; just; just test; just -n ship
// e.g. refused: printf 'a:\r\n\tls\r\n[private]\r\n@b:\r\n\tgit push\r\n' > Justfile; cd web; just a b
// e.g. refused: printf 'a:\n  ls\n[default]\nb: a && (c "push")\nc verb:\n  git {{ verb }}\n' > .justfile; just
// e.g. refused: printf 'alias g := git\ngit *args:\n  git {{args}}\n' > justfile; just g -C . push
// e.g. write: printf 'g verb="push":\n  git {{verb}}\n' > justfile; just g status
// e.g. refused: printf 'g verb="push":\n  git {{verb}}\n' > justfile; just g
// e.g. refused: printf 'v := "status"\na:\n  git {{v}}\n' > justfile; just v=push a
// e.g. escalated: printf 'out := "sr" + "c"\na:\n  cd /tmp/clone\n  rm -r {{out}}\n' > justfile; just
// e.g. write: printf 'a:\n  #!/usr/bin/env bash\n  cd /tmp/clone\n  rm -r src\n' > justfile; just
// e.g. write: printf 'a:\n  #!/usr/bin/env python3\n  reboot\n' > justfile; just
// e.g. refused: printf 'import "b.just"\n' > justfile; printf 'b:\n  git push\n' > b.just; just b
// e.g. refused: printf 'import "a.just"\nship:\n  git push\n' > justfile; printf 'a:\n  ls\n' > a.just; just
// e.g. write: printf 'import "a.just"\nb:\n  ls\n' > justfile; printf 'a:\n  git push\n' > a.just; just
// e.g. refused: printf 'a:\n  git push\n' > web/x.just; just -f web/x.just a
pub(crate) fn runs_just_recipes(run: &mut Run<'_, '_>, file: Option<Arg<'_>>, mut words: &[Arg<'_>]) {
    let nearest = ["justfile", "Justfile", ".justfile"].iter().filter_map(|name| run.find_upward(name));
    let nearest = nearest.max_by_key(|path| folder_of(path.as_arg()).outline().len());
    let given = file.map(|file| run.variable("PWD").unwrap_or_default().as_arg().join(file));
    let Some(file) = given.or(nearest) else { return };
    let mut justfile = Justfile::default();
    while let Some((name, value)) = words.first().and_then(|word| word.split_once('=')) {
        justfile.variables.insert(name.outline().to_owned(), value.outline().to_owned());
        words.split_off_first();
    }
    justfile.read(run, file.as_arg(), 0);
    let mut invocation = Invocation { justfile: &justfile, file, runs: 0 };
    if words.is_empty() {
        let marked = justfile.recipes.iter().find(|recipe| recipe.attributes.contains("[default]"));
        let first = justfile.nearest(|_| true);
        marked.or(first).iter().for_each(|recipe| invocation.run(run, recipe, Vec::new()));
    }
    while let Some(recipe) = words.split_off_first().and_then(|name| justfile.recipe(name.outline())) {
        let takes_all = recipe.parameters.last().is_some_and(|last| last.starts_with(['*', '+']));
        let count = if takes_all { words.len() } else { recipe.parameters.len().min(words.len()) };
        let arguments = words.split_off(..count).unwrap_or_default();
        invocation.run(run, recipe, arguments.iter().map(|word| word.outline().to_owned()).collect());
    }
}

impl Justfile {
    fn read(&mut self, run: &mut Run<'_, '_>, file: Arg<'_>, depth: usize) {
        let mut attributes = String::new();
        for line in logical_lines(run.read_settings(file).unwrap_or_default().outline()) {
            if line.starts_with([' ', '\t']) {
                self.recipes.last_mut().into_iter().for_each(|recipe| recipe.lines.push(line.trim().to_owned()));
                continue;
            }
            let line = line.replace("\\\n", " ");
            let words = split_words(&line);
            match words.as_slice() {
                [] => {}
                _ if line.starts_with('[') => attributes.push_str(&line),
                ["alias", alias, ":=", name] => _ = self.aliases.insert((*alias).to_owned(), (*name).to_owned()),
                ["import" | "import?", path] if self.imports < MAX_IMPORTS => {
                    self.imports += 1;
                    let path = evaluate(&[path], &self.variables);
                    self.read(run, folder_of(file).join(Arg::new(&path)).as_arg(), depth + 1);
                }
                [name, ":=", expression @ ..] | ["export", name, ":=", expression @ ..] => {
                    let value = evaluate(expression, &self.variables);
                    self.variables.entry((*name).to_owned()).or_insert(value);
                }
                [name, rest @ ..] if rest.contains(&":") => {
                    let mut sides = rest.split(|word| *word == ":");
                    let mut side = || sides.next().unwrap_or_default().iter().map(|word| (*word).to_owned());
                    self.recipes.push(Recipe {
                        name: name.trim_start_matches('@').to_owned(),
                        parameters: side().collect(),
                        dependencies: side().collect(),
                        attributes: std::mem::take(&mut attributes),
                        lines: Vec::new(),
                        depth,
                    });
                }
                _ => {}
            }
        }
    }

    fn recipe(&self, name: &str) -> Option<&Recipe> {
        let name = self.aliases.get(name).map_or(name, String::as_str);
        self.nearest(|recipe| recipe.name == name)
    }

    fn nearest(&self, fits: impl Fn(&Recipe) -> bool) -> Option<&Recipe> {
        let usable = self.recipes.iter().filter(|recipe| fits(recipe) && !recipe.attributes.contains("[windows]"));
        usable.min_by_key(|recipe| recipe.depth)
    }
}

struct Invocation<'j> {
    justfile: &'j Justfile,
    file: Value,
    runs: usize,
}

impl Invocation<'_> {
    fn run(&mut self, run: &mut Run<'_, '_>, recipe: &Recipe, arguments: Vec<String>) {
        self.runs += 1;
        if self.runs > MAX_RECIPES {
            return;
        }
        let scope = self.scope(recipe, &arguments);
        for dependency in &recipe.dependencies {
            let words =
                split_words(dependency.strip_prefix('(').and_then(|it| it.strip_suffix(')')).unwrap_or(dependency));
            if let Some(dependency) = words.first().and_then(|name| self.justfile.recipe(name)) {
                self.run(run, dependency, words.iter().skip(1).map(|word| evaluate(&[word], &scope)).collect());
            }
        }
        let interpreter = recipe.lines.first().and_then(|line| line.strip_prefix("#!"));
        let is_shell = |word: &str| Arg::new(word).file_name().is("sh|bash|dash|zsh");
        if interpreter.is_some_and(|line| !line.split(' ').any(is_shell)) {
            return;
        }
        let shares_shell = interpreter.is_some() || recipe.attributes.contains("[script");
        let text: String =
            recipe.lines.iter().map(|line| shell_line(&interpolate(line, &scope), shares_shell)).collect();
        run.scoped(|run| {
            let named = recipe.attributes.split_once("working-directory").map(|(_, rest)| rest.split(['\'', '"']));
            if !recipe.attributes.contains("no-cd") {
                run.enter(folder_of(self.file.as_arg()));
            }
            named.and_then(|mut pieces| pieces.nth(1)).into_iter().for_each(|folder| run.enter(Arg::new(folder)));
            run.runs_entry(self.file.as_arg(), &recipe.name, Arg::new(&text), &[]);
        });
    }

    /// The file's variables, and the recipe's parameters.
    fn scope(&self, recipe: &Recipe, arguments: &[String]) -> HashMap<String, String> {
        let mut scope = self.justfile.variables.clone();
        for (index, parameter) in recipe.parameters.iter().enumerate() {
            let (name, default) = parameter.split_once('=').unwrap_or((parameter, "''"));
            let value = match arguments.get(index..).unwrap_or_default() {
                [] => evaluate(&[default], &scope),
                rest if name.starts_with(['*', '+']) => rest.join(" "),
                [first, ..] => first.clone(),
            };
            scope.insert(name.trim_start_matches(['*', '+', '$']).to_owned(), value);
        }
        scope
    }
}

fn interpolate(mut line: &str, scope: &HashMap<String, String>) -> String {
    let mut text = String::new();
    while let Some((before, (expression, rest))) =
        line.split_once("{{").and_then(|(before, after)| Some((before, after.split_once("}}")?)))
        && text.len() < MAX_VALUE
    {
        text.extend([before, &evaluate(&split_words(expression), scope)]);
        line = rest;
    }
    text + line
}

/// No one value may take more than its share of all expansion.
const MAX_VALUE: usize = MAX_EXPANSION / MAX_RECIPES;

/// Strings, variables and commands, joined by `+` and `/`. Any other expression is not known.
fn evaluate(words: &[&str], scope: &HashMap<String, String>) -> String {
    let within = |word: &str, quote: char| word.strip_prefix(quote)?.strip_suffix(quote).map(str::to_owned);
    let pieces = words.iter().map(|word| match *word {
        "+" => Some(String::new()),
        "/" => Some("/".into()),
        word => (within(word, '"').or(within(word, '\'')).or(scope.get(word).cloned()))
            .or(within(word, '`').map(|command| format!("$( {command})"))),
    });
    let value = pieces.take(MAX_RECIPES).collect::<Option<String>>();
    value.filter(|value| value.len() <= MAX_VALUE).unwrap_or(ANY.into())
}

/// The words of a line up to its comment. Quotes and parentheses hold a word together, and `:` and `:=` stand alone.
fn split_words(line: &str) -> Vec<&str> {
    let (mut words, mut rest) = (Vec::new(), line.trim_start());
    while !rest.is_empty() && !rest.starts_with('#') {
        let (mut quote, mut depth) = (None, 0_usize);
        let ends_word = |character: char| {
            match character {
                _ if quote.is_some() => quote = quote.filter(|open| *open != character),
                '"' | '\'' | '`' => quote = Some(character),
                '(' => depth += 1,
                ')' => depth = depth.saturating_sub(1),
                _ => return depth == 0 && (character == ':' || character.is_whitespace()),
            }
            false
        };
        let sign = [":=", ":"].into_iter().find(|sign| rest.starts_with(sign));
        let (word, after) = rest.split_at(sign.map(str::len).or_else(|| rest.find(ends_word)).unwrap_or(rest.len()));
        words.push(word);
        rest = after.trim_start();
    }
    words
}
