//! sed, with its script read for the commands that touch files or start programs.

use askfirst_effects::{Access, Act, Arg, Run, Spec, Stream, Value, is_hole};

use super::output::passes_fields;
use super::{doubts_unknown_words, reads};

// e.g. read: sed -n '10,40p' src/main.rs
// e.g. read: sed -n "$((n - 5)),+9p;/^w e/I{s|[|]|w|2gp;q}" src/main.rs
// e.g. read: sed -e ':a;N;$!ba' -e 'y/we/ew/' notes.txt
// e.g. write: sed -n 1p "$FILE"
// e.g. write: sed "s/a/$B/" notes.txt
// e.g. write: sed -n 's/a/b/w out.txt' notes.txt
// e.g. write: sed -i '' 's/a/b/' src/main.rs
// e.g. write: sed -i '3a\⏎e git push\⏎w /etc/passwd' notes.txt
// e.g. write: sed -i s/a/b/ .env
// e.g. destructive: sed -ni.bak 1p ../other/README.md
// e.g. destructive: sed -i $SCRIPT_AND_FILES
// e.g. destructive: sed '1r .env' notes.txt
// e.g. escalated: sed 's/^/rm /e' notes.txt
// e.g. escalated: sed -n '$w /home/dev/.bashrc' notes.txt
// e.g. refused: sed '1e git push' notes.txt
pub(crate) fn sed(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    const OPTIONS: Spec = Spec::gnu("n e|expression= i|I|in-place=? E f|file= l|line-length=");
    let options = OPTIONS.parse(args);
    let in_place = options.has("i");
    // On macOS the backup's suffix is a word of its own.
    let is_suffix = |word: Arg<'_>| word.is("|.bak|.orig|.backup|.old|.tmp|~");
    let skipped = usize::from(in_place && options.value("i").is_none() && options.operand(0).is_some_and(is_suffix));
    let first_path = if options.has("e|f") {
        let mut lines: Vec<Value> = options.values("e").map(Arg::to_value).collect();
        lines.extend(options.values("f").map(|file| run.read(file).unwrap_or_else(Value::unknown)));
        read_script(run, &lines.iter().map(Value::outline).collect::<Vec<_>>().join("\n"));
        skipped
    } else {
        read_script(run, options.operand(skipped).map_or("", Arg::outline));
        skipped + 1
    };
    let paths = if in_place { options.needed_from(first_path) } else { options.operands_from(first_path) };
    reads(run, if in_place { Access::Overwrite } else { Access::Show }, paths);
    doubts_unknown_words(run, &options);
    if let Some(backup) = options.value("i").filter(|suffix| suffix.outline().contains('/')) {
        run.file(Access::Overwrite, Arg::new(&backup.outline().replace('*', Value::some_name().outline())));
    }
    if in_place {
        run.only_touches_files();
    } else if paths.is_empty() {
        passes_fields(run);
    }
    let mut scripts = options.values("e").chain(options.operand(0).filter(|_| !options.has("e|f")));
    if !in_place && scripts.next().is_some_and(blanks_values) && scripts.next().is_none() {
        run.prints_only_names();
    }
}

/// Whether `script` is one substitution, of fixed text for all that follows `=`.
// e.g. read: sed -E 's|=.+$|=<hidden>|' .env
// e.g. destructive: sed 's/=.*/&/' .env
// e.g. destructive: sed 'p;s/=.*//' .env
fn blanks_values(script: Arg<'_>) -> bool {
    let Some(rest) = script.literal().and_then(|text| text.strip_prefix('s')) else { return false };
    let fields: Vec<_> = rest.chars().next().map(|delimiter| rest.split(delimiter).collect()).unwrap_or_default();
    matches!(fields.as_slice(), ["", from, to, "" | "g" | "p"]
        if matches!(from.trim_end_matches('$'), "=.*" | "=.+") && !to.contains(['&', '\\']))
}

fn read_script(run: &mut Run<'_, '_>, text: &str) {
    let mut script = SedScript { rest: text };
    let mut is_understood = !Arg::new(text).is_unknown();
    while !script.rest.is_empty() {
        if script.address().and_then(|()| script.command(run)).is_none() {
            is_understood = false;
            script.line();
        }
    }
    if !is_understood {
        run.act(Act::RunUnknown);
    }
}

/// What is left of a script. Each step gives `None` where it makes no sense of it.
struct SedScript<'s> {
    rest: &'s str,
}

impl<'s> SedScript<'s> {
    fn next(&mut self) -> Option<char> {
        let mut characters = self.rest.chars();
        let next = characters.next();
        self.rest = characters.as_str();
        next
    }

    fn skip(&mut self, skipped: impl Fn(char) -> bool) {
        self.rest = self.rest.trim_start_matches(skipped);
    }

    fn line(&mut self) -> Arg<'s> {
        let (line, rest) = self.rest.split_once('\n').unwrap_or((self.rest, ""));
        self.rest = rest;
        Arg::new(line.trim_start())
    }

    fn address(&mut self) -> Option<()> {
        loop {
            self.skip(|it| it.is_ascii_digit() || it.is_whitespace() || is_hole(it) || "$,~+!;".contains(it));
            if !self.rest.starts_with(['/', '\\']) {
                return Some(());
            }
            let delimiter = if self.next()? == '/' { '/' } else { self.next()? };
            self.delimited(delimiter, true)?;
            self.skip(|flag| "IM".contains(flag));
        }
    }

    fn command(&mut self, run: &mut Run<'_, '_>) -> Option<()> {
        match self.next() {
            None => {}
            Some(plain) if "{}=dDFgGhHlLnNpPqQxz".contains(plain) => {}
            Some(':' | 'b' | 't' | 'T' | 'v') => {
                self.skip(|it| it == ' ');
                self.skip(|it| !it.is_whitespace() && it != ';');
            }
            Some('#') => _ = self.line(),
            Some('a' | 'i' | 'c') => _ = self.delimited('\n', false),
            Some('r' | 'R') => run.file(Access::Show, self.line()),
            Some('w' | 'W') => run.file(Access::Overwrite, self.line()),
            Some('e') => {
                run.runs_shell(Some(self.line()).filter(|command| !command.is("")).unwrap_or(Arg::UNKNOWN), &[]);
                run.prints(Stream::Unknown);
            }
            Some(command @ ('s' | 'y')) => {
                let delimiter = self.next()?;
                self.delimited(delimiter, command == 's')?;
                self.delimited(delimiter, false)?;
                // The flag `w` reads like the command, and so is left for the next round.
                self.skip(|flag| flag.is_ascii_digit() || "gpiImM ".contains(flag));
                if self.rest.starts_with('e') {
                    run.act(Act::RunUnseenCode);
                    self.skip(|flag| flag.is_ascii_digit() || "egpiImM".contains(flag));
                }
            }
            Some(_) => return None,
        }
        Some(())
    }

    fn delimited(&mut self, delimiter: char, is_regex: bool) -> Option<()> {
        loop {
            match self.next()? {
                end if end == delimiter => return Some(()),
                '\\' => _ = self.next(),
                '[' if is_regex => self.rest = after_bracket(self.rest)?,
                _ => {}
            }
        }
    }
}

/// What follows a regex's bracket expression, given what follows its `[`.
pub(super) fn after_bracket(inside: &str) -> Option<&str> {
    let inside = inside.strip_prefix('^').unwrap_or(inside);
    let mut rest = inside.strip_prefix(']').unwrap_or(inside);
    loop {
        let (members, after) = rest.split_once(']')?;
        if !(members.ends_with(':') && members.contains("[:")) {
            return Some(after);
        }
        rest = after;
    }
}
