//! What SQL text does, and the client's own commands that stand between its statements.

use askfirst_effects::{ANY, Arg, is_hole};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Dialect {
    Postgres,
    MySql,
    Sqlite,
}

/// What a statement does to stored data, least first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Default)]
pub(super) enum DataChange {
    #[default]
    None,
    Some,
    Drop,
}

#[derive(Default)]
pub(super) struct SqlScript<'a> {
    pub(super) change: DataChange,
    /// Lines for the client, without their `\` or `.`.
    pub(super) commands: Vec<&'a str>,
    pub(super) programs: Vec<&'a str>,
    pub(super) outputs: Vec<&'a str>,
}

const READS: &str = "select|with|show|explain|describe|desc|values|table|use|begin|start|commit|rollback|end|set|\
    pragma|summarize|from|help|go|exit|quit|copy";
const CHANGES: &str = "insert|update|delete|merge|into|global|persist|setval|nextval|pg_terminate_backend|\
    pg_cancel_backend|pg_reload_conf|lo_export|lo_unlink|dblink_exec|writefile|load_extension|password";

/// Whether text from inline code drops data, in a dialect that is not known.
// e.g. escalated: python3 -c "m = sqlite3.connect(':memory:'); sqlite3.connect(path).execute('DROP TABLE t')"
// e.g. escalated: python3 -c "print(':memory:'); db.drop_all()"
// e.g. write: node -e "new Database(':memory:').exec('DROP TABLE t')"
pub(super) fn drops(text: Arg<'_>) -> bool {
    SqlScript::of(text, Dialect::Postgres).change == DataChange::Drop
}

impl<'a> SqlScript<'a> {
    pub(super) fn of(text: Arg<'a>, dialect: Dialect) -> Self {
        let mut script = SqlScript::default();
        script.scan(text.outline().trim_start_matches('\u{FEFF}'), dialect, false);
        script
    }

    fn scan(&mut self, mut rest: &'a str, dialect: Dialect, is_block: bool) {
        let mut words: Vec<&'a str> = Vec::new();
        while !rest.is_empty() {
            let is_command = rest.starts_with('\\') && !rest.starts_with("\\G") && !rest.starts_with("\\g")
                || words.is_empty() && ["system ", "source ", "."].iter().any(|start| rest.starts_with(start));
            let length = if is_command { rest.find('\n').unwrap_or(rest.len()) } else { token_length(rest, dialect) };
            let (token, after) = rest.split_at(length);
            rest = after;
            let starts_statement = is_block && is(token, "begin|then|else|loop");
            if is_command {
                self.commands.push(token.trim_start_matches(['\\', '.']).trim());
            } else if is(token, ";|go|\\G|\\g") || starts_statement {
                // psql's `\gexec` runs what the statement selects.
                words.extend((token == "\\g" && rest.starts_with("exec")).then_some("exec"));
                self.statement(&std::mem::take(&mut words), dialect, is_block);
            } else if !token.trim().is_empty() && !token.starts_with("--") && !token.starts_with("/*") {
                words.extend(Some(token).filter(|_| dialect != Dialect::MySql || !token.starts_with('#')));
            }
        }
        self.statement(&words, dialect, is_block);
    }

    fn statement(&mut self, words: &[&'a str], dialect: Dialect, is_block: bool) {
        let Some(first) = words.iter().find(|word| **word != "(") else { return };
        let has = |names| words.iter().any(|word| is(word, names));
        let after = |names| {
            words.windows(2).filter_map(move |it| it.last().filter(|_| it.first().is_some_and(|it| is(it, names))))
        };
        let unquoted = |word: &&'a str| word.strip_prefix('\'').map(|word| word.trim_end_matches('\''));
        self.programs.extend(after("program").filter_map(unquoted));
        self.outputs
            .extend(after("outfile|dumpfile").chain(after("to").filter(|_| is(first, "copy"))).filter_map(unquoted));
        if is(first, "do") && !is_block {
            words.iter().copied().filter_map(dollar_quoted).for_each(|body| self.scan(body, dialect, true));
        }
        let is_drop = |text: &str| text.split_whitespace().next().is_some_and(|verb| is(verb, "drop|truncate"));
        let change = match first.to_ascii_lowercase().as_str() {
            "explain" if !has("analyze") => DataChange::None,
            "drop" | "truncate" => DataChange::Drop,
            // Transact-SQL needs no semicolon between a condition or a statement and the next.
            "if" | "use" | "begin" if after("drop|truncate").any(|what| is(what, "database|schema|table")) => {
                DataChange::Drop
            }
            _ if has("exec|execute|prepare")
                && words.iter().filter_map(|it| unquoted(it).or(dollar_quoted(it))).any(is_drop) =>
            {
                DataChange::Drop
            }
            "alter" if after("drop").any(|what| !is(what, "default|not|constraint")) || has("truncate") => {
                DataChange::Drop
            }
            "delete" | "update" | "with" | "explain" | "begin" | "alter" if changes_every_row(words) => {
                DataChange::Drop
            }
            "pragma" if has("=") => DataChange::Some,
            "copy" if !has("to") => DataChange::Some,
            _ if is(first, READS) && !has(CHANGES) && !words.iter().any(|word| word.contains(ANY)) => DataChange::None,
            _ => DataChange::Some,
        };
        self.change = self.change.max(change);
    }
}

/// What follows the opening `$tag$`.
fn dollar_quoted(word: &str) -> Option<&str> {
    word.splitn(3, '$').nth(2)
}

fn is(word: &str, names: &str) -> bool {
    names.split('|').any(|name| name.eq_ignore_ascii_case(word))
}

/// Whether a DELETE or an UPDATE lacks a WHERE inside its own brackets that leaves any row out.
fn changes_every_row(mut words: &[&str]) -> bool {
    let (mut outer, mut is_open, mut previous) = (Vec::new(), false, "(");
    while let Some(&word) = words.split_off_first() {
        match word {
            "(" => outer.push(std::mem::take(&mut is_open)),
            ")" if is_open => return true,
            ")" => is_open = outer.pop().unwrap_or_default(),
            _ if is(word, "delete|update") && is(previous, "(|)|analyze|verbose|begin") => is_open = true,
            _ if is(word, "where") && !is_always_true(words) => is_open = false,
            _ => {}
        }
        previous = word;
    }
    is_open
}

fn is_always_true(condition: &[&str]) -> bool {
    let rest = match condition {
        [left, "=", right, rest @ ..] if left == right => rest,
        [constant, rest @ ..] if is(constant, "true|1") => rest,
        _ => return false,
    };
    rest.first().is_none_or(|next| is(next, ")|or|returning"))
}

/// The length of the word, string, comment or sign that `text` begins with.
fn token_length(text: &str, dialect: Dialect) -> usize {
    let through = |start: usize, end: &str| {
        text.get(start..).and_then(|rest| rest.find(end)).map_or(text.len(), |at| start + at + end.len())
    };
    let word_from = |start: usize| {
        let is_in_word = |it: char| it.is_alphanumeric() || it == '_' || is_hole(it);
        text.get(start..).and_then(|rest| rest.find(|it| !is_in_word(it))).map_or(text.len(), |at| start + at)
    };
    match (text.as_bytes(), dialect) {
        // MySQL runs what `/*!50001 … */` holds.
        ([b'/', b'*', b'!', ..], Dialect::MySql) => word_from(3),
        ([b'-', b'-', next, ..], Dialect::MySql) if !next.is_ascii_whitespace() => 1,
        ([b'-', b'-', ..], _) | ([b'#', ..], Dialect::MySql) => through(1, "\n"),
        ([b'/', b'*', ..], _) => through(2, "*/"),
        ([b'\\', b'G' | b'g', ..], _) => 2,
        ([b'e' | b'E', b'\'', rest @ ..], Dialect::Postgres) => 2 + quoted_length(rest, b'\'', true),
        ([quote @ (b'\'' | b'"' | b'`'), rest @ ..], _) => 1 + quoted_length(rest, *quote, dialect == Dialect::MySql),
        ([b'$', ..], Dialect::Postgres) => match text.get(..=word_from(1)).filter(|tag| tag.ends_with('$')) {
            Some(tag) => through(tag.len(), tag),
            None => 1,
        },
        _ => word_from(0).max(text.chars().next().map_or(0, char::len_utf8)),
    }
}

fn quoted_length(text: &[u8], quote: u8, has_escapes: bool) -> usize {
    let mut is_escaped = false;
    let end = text.iter().position(|byte| {
        let ends = *byte == quote && !is_escaped;
        is_escaped = has_escapes && *byte == b'\\' && !is_escaped;
        ends
    });
    end.map_or(text.len(), |at| at + 1)
}
