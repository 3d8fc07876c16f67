//! Colours, warnings, JSON and confirmation. Write through `anstream`, which drops colour for pipes and under `NO_COLOR`.

use std::io::{self, BufRead, IsTerminal, Write};

use anstyle::{AnsiColor, Style};
use askfirst_gate::{Verdict, escaped};
use askfirst_state::escaped_json;

pub(crate) const BOLD: Style = Style::new().bold();
pub(crate) const DIM: Style = Style::new().dimmed();
pub(crate) const GREEN: Style = AnsiColor::Green.on_default().bold();
pub(crate) const YELLOW: Style = AnsiColor::Yellow.on_default().bold();
pub(crate) const RED: Style = AnsiColor::Red.on_default().bold();

/// The exit code of a call that is refused.
pub(crate) const REFUSED: u8 = 20;

pub(crate) fn colour(verdict: Verdict) -> Style {
    match verdict {
        Verdict::Allow => GREEN,
        Verdict::Ask => YELLOW,
        Verdict::Deny => RED,
    }
}

pub(crate) fn warn(warnings: &[String]) -> io::Result<()> {
    warnings.iter().try_for_each(|it| writeln!(anstream::stderr(), "{YELLOW}warning:{YELLOW:#} {}", escaped(it)))
}

pub(crate) fn print_json(value: &impl serde::Serialize) -> io::Result<()> {
    io::stdout().write_all((escaped_json(value)? + "\n").as_bytes())
}

/// Asks `question` unless `--yes` was given. The default is No.
pub(crate) fn confirm(question: &str, yes: bool) -> anyhow::Result<bool> {
    if yes {
        return Ok(true);
    }
    anyhow::ensure!(io::stdin().is_terminal(), "there is no terminal to confirm on, so nothing was changed; add --yes");
    write!(anstream::stderr(), "{BOLD}{question}{BOLD:#} [y/N] ")?;
    let mut answer = String::new();
    io::stdin().lock().read_line(&mut answer)?;
    Ok(matches!(answer.trim().to_ascii_lowercase().as_str(), "y" | "yes"))
}
