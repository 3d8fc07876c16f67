//! git's configuration files, as far as aliases need them.

use askfirst_effects::{Arg, Run, Stream, Value};

use super::repository;

/// Bounds a chain, or a cycle, of includes.
const MAX_FILES: usize = 24;

/// The value of `key`, such as `alias.st`, and the file that sets it.
pub(super) fn look_up(run: &mut Run<'_, '_>, key: &str) -> Option<(Value, Value)> {
    let home = run.variable("HOME").unwrap_or_default();
    let xdg = run.variable("XDG_CONFIG_HOME").unwrap_or_else(|| home.as_arg().join(".config".into()));
    // The last one counts most.
    let mut files = vec![Value::literal("/etc/gitconfig"), xdg.as_arg().join("git/config".into()), user_file(run)];
    files.extend(repository_file(run));
    for _ in 0..MAX_FILES {
        let file = files.pop()?;
        let entries = run.read_settings(&file).map(|text| entries(text.outline())).unwrap_or_default();
        if let Some((_, value)) = entries.iter().rfind(|(name, _)| name.eq_ignore_ascii_case(key)) {
            return Some((file, Value::from_outline(value)));
        }
        let folder = Arg::new(file.outline().rsplit_once('/').map_or(".", |(folder, _)| folder));
        for (_, path) in entries.iter().filter(|(name, _)| name.starts_with("include") && name.ends_with(".path")) {
            files.push(folder.join(run.with_home(Arg::new(path)).as_arg()));
        }
    }
    None
}

pub(super) fn user_file(run: &Run<'_, '_>) -> Value {
    let in_home = || run.variable("HOME").unwrap_or_default().as_arg().join(".gitconfig".into());
    run.exported("GIT_CONFIG_GLOBAL").unwrap_or_else(in_home)
}

pub(super) fn repository_file(run: &mut Run<'_, '_>) -> Option<Value> {
    Some(repository::common_folder(run)?.as_arg().join("config".into()))
}

/// Notes an alias that the call defines, in case a later part of it uses the alias.
pub(super) fn define_alias(run: &mut Run<'_, '_>, file: &Value, name: &str, text: Arg<'_>) {
    let escaped = text.outline().replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n");
    run.saves(file, &Stream::Text(Value::from_outline(format!("\n[alias]\n{name} = \"{escaped}\"\n"))), true);
}

/// Each `section.name`, in lower case, with its value.
fn entries(text: &str) -> Vec<(String, String)> {
    let (mut entries, mut section) = (Vec::new(), String::new());
    let mut characters = text.trim_start_matches('\u{feff}').chars().filter(|it| *it != '\r');
    let mut name = String::new();
    while let Some(character) = characters.next() {
        match character {
            '[' => section = characters.by_ref().take_while(|it| *it != ']').collect(),
            '=' => entries.push((format!("{}.{}", section.trim(), name.trim()).to_lowercase(), value(&mut characters))),
            '#' | ';' => skip_line(&mut characters),
            '\n' => {}
            _ => {
                name.push(character);
                continue;
            }
        }
        name.clear();
    }
    entries
}

fn skip_line(characters: &mut impl Iterator<Item = char>) {
    characters.find(|it| *it == '\n');
}

fn value(characters: &mut impl Iterator<Item = char>) -> String {
    let (mut value, mut is_quoted) = (String::new(), false);
    while let Some(character) = characters.next() {
        match character {
            '\n' => break,
            '"' => is_quoted = !is_quoted,
            '#' | ';' if !is_quoted => {
                skip_line(characters);
                break;
            }
            '\\' => match characters.next() {
                Some('n') => value.push('\n'),
                Some('t') => value.push('\t'),
                Some('\n') | None => {}
                Some(escaped) => value.push(escaped),
            },
            _ => value.push(character),
        }
    }
    value.trim().to_owned()
}

/// The words of a plain alias. git honours quotes and backslashes there, and expands nothing.
pub(super) fn split_alias(text: Arg<'_>) -> Vec<Value> {
    let (mut words, mut word, mut quote) = (Vec::new(), None::<String>, None);
    let mut characters = text.outline().chars();
    while let Some(character) = characters.next() {
        match (character, quote) {
            (_, None) if character.is_whitespace() => words.extend(word.take()),
            ('"' | '\'', None) => quote = Some(character),
            _ if quote == Some(character) => quote = None,
            ('\\', None | Some('"')) => word.get_or_insert_default().extend(characters.next()),
            _ => word.get_or_insert_default().push(character),
        }
    }
    words.into_iter().chain(word).map(Value::from_outline).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_a_file_as_people_save_it() {
        let text = "\u{feff}; a = b\r\n[Alias] Up = pu\\\r\nsh # publish\r\n\r\n\tbare\r\n\tw = \"!a; \\\"b\\\"\"\r\n";
        let wanted = [("alias.up", "push"), ("alias.w", "!a; \"b\"")];
        assert_eq!(entries(text), wanted.map(|(key, value)| (key.to_owned(), value.to_owned())));
    }

    #[test]
    fn splits_an_alias_at_unquoted_spaces() {
        assert_eq!(
            split_alias(r#"l"o"g  --format='%h \s' a\ b"#.into()),
            ["log", r"--format=%h \s", "a b"].map(Value::literal)
        );
    }
}
