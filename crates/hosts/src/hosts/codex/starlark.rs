//! The part of Starlark that rule files are written in: calls whose arguments are text, or lists of it.
//!
//! Nothing is evaluated. A variable or a loop could hide a restriction, so it fails the whole file.

use serde_json::Value;

/// A list of alternatives in a pattern, and no deeper.
const MAX_DEPTH: usize = 2;

pub(super) struct FunctionCall {
    pub(super) function: String,
    pub(super) line: usize,
    /// Each with its keyword, if it has one.
    arguments: Vec<(Option<String>, Value)>,
}

impl FunctionCall {
    /// The value given for each of the function's `parameters`, by keyword or by position.
    pub(super) fn arguments<const N: usize>(&self, parameters: [&str; N]) -> Result<[Option<&Value>; N], String> {
        let mut values = [None; N];
        for (position, (keyword, value)) in self.arguments.iter().enumerate() {
            let index = keyword.as_ref().map_or(Some(position), |it| parameters.iter().position(|name| name == it));
            let slot = index.and_then(|index| values.get_mut(index)).filter(|slot| slot.is_none());
            *slot.ok_or_else(|| format!("`{}` takes {}, once each", self.function, parameters.join(", ")))? =
                Some(value);
        }
        Ok(values)
    }
}

pub(super) fn calls(text: &str) -> Result<Vec<FunctionCall>, String> {
    let (mut scanner, mut calls) = (StarlarkScanner { rest: text, line: 1 }, Vec::new());
    while !scanner.skip_blanks().is_empty() {
        let why = |line| format!("line {line}: only complete calls with quoted text and lists can be imported");
        calls.push(scanner.call().ok_or_else(|| why(scanner.line))?);
    }
    Ok(calls)
}

#[derive(Clone, Copy)]
struct StarlarkScanner<'t> {
    rest: &'t str,
    line: usize,
}

impl<'t> StarlarkScanner<'t> {
    fn call(&mut self) -> Option<FunctionCall> {
        let (line, function) = (self.line, self.name()?);
        self.take("(")?;
        let arguments = self.items(")", |scanner| Some((scanner.keyword(), scanner.value(0)?)))?;
        Some(FunctionCall { function, line, arguments })
    }

    fn keyword(&mut self) -> Option<String> {
        let mut ahead = *self;
        let name = ahead.name()?;
        ahead.take("=")?;
        *self = ahead;
        Some(name)
    }

    fn value(&mut self, depth: usize) -> Option<Value> {
        match depth < MAX_DEPTH && self.take("[").is_some() {
            true => self.items("]", |scanner| scanner.value(depth + 1)).map(Value::Array),
            false => self.text().map(Value::String),
        }
    }

    fn items<T>(&mut self, end: &str, item: impl Fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        let mut items = Vec::new();
        while self.take(end).is_none() {
            items.push(item(self)?);
            if self.take(",").is_none() {
                return self.take(end).map(|()| items);
            }
        }
        Some(items)
    }

    fn text(&mut self) -> Option<String> {
        let quote = ["\"\"\"", "'''", "\"", "'"].into_iter().find(|quote| self.take(quote).is_some())?;
        let mut text = String::new();
        while !self.rest.starts_with(quote) {
            if quote.len() == 1 && self.rest.starts_with('\n') {
                return None;
            }
            match self.next()? {
                '\\' => self.escape(&mut text)?,
                plain => text.push(plain),
            }
        }
        self.take(quote).map(|()| text)
    }

    fn escape(&mut self, text: &mut String) -> Option<()> {
        match self.next()? {
            'n' => text.push('\n'),
            'r' => text.push('\r'),
            't' => text.push('\t'),
            'u' => {
                let digits = (0..4).map(|_| self.next()).collect::<Option<String>>()?;
                text.push(char::from_u32(u32::from_str_radix(&digits, 16).ok()?)?);
            }
            itself @ ('\\' | '"' | '\'') => text.push(itself),
            'a' | 'b' | 'f' | 'v' | 'x' | 'U' | '0'..='7' | '\r' | '\n' => return None,
            other => text.extend(['\\', other]),
        }
        Some(())
    }

    fn name(&mut self) -> Option<String> {
        let name = self.skip_blanks().split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next()?;
        self.take(name).filter(|()| !name.is_empty()).map(|()| name.to_owned())
    }

    fn take(&mut self, token: &str) -> Option<()> {
        self.rest = self.skip_blanks().strip_prefix(token)?;
        Some(())
    }

    fn skip_blanks(&mut self) -> &'t str {
        let mut in_comment = false;
        while let Some(next) = self.rest.chars().next().filter(|c| in_comment || c.is_whitespace() || *c == '#') {
            in_comment = next == '#' || in_comment && !['\n', '\r'].contains(&next);
            self.next();
        }
        self.rest
    }

    fn next(&mut self) -> Option<char> {
        let mut chars = self.rest.chars();
        let next = chars.next()?;
        (self.rest, self.line) = (chars.as_str(), self.line + usize::from(next == '\n'));
        Some(next)
    }
}
