//! The flags that several subcommands share.

use std::path::PathBuf;

use askfirst_gate::{GateBuilder, Mode};
use clap::builder::{PossibleValuesParser, TypedValueParser};

#[derive(clap::Args)]
pub(crate) struct GateFlags {
    /// How much runs without asking [default: yours, or auto]
    #[arg(long, value_name = "MODE", ignore_case = true, value_parser = mode_parser())]
    mode: Option<Mode>,
    /// The same as --mode cautious
    #[arg(long, conflicts_with_all = ["mode", "yolo"])]
    cautious: bool,
    /// The same as --mode yolo
    #[arg(long, conflicts_with = "mode")]
    yolo: bool,
    /// Keep off the network
    #[arg(long)]
    local: bool,
    /// Add the rules in FILE for this run
    #[arg(long, value_name = "FILE")]
    rules: Vec<PathBuf>,
}

#[derive(clap::Args)]
pub(crate) struct PromptFlags {
    /// Refuse at once what needs approval; the variable CI implies it
    #[arg(long)]
    no_prompt: bool,
}

fn mode_parser() -> impl TypedValueParser<Value = Mode> {
    PossibleValuesParser::new(Mode::ALL.iter().map(|mode| mode.name())).try_map(|name| name.parse::<Mode>())
}

impl GateFlags {
    pub(crate) fn builder(&self, surface: &str) -> anyhow::Result<GateBuilder> {
        let mut builder = crate::gate()?.surface(surface);
        if let Some(mode) = self.mode.or(self.cautious.then_some(Mode::Cautious)).or(self.yolo.then_some(Mode::Yolo)) {
            builder = builder.mode(mode);
        }
        for file in &self.rules {
            builder = builder.rules(std::path::absolute(file)?);
        }
        Ok(if self.local { builder.local() } else { builder })
    }
}

impl PromptFlags {
    pub(crate) fn may_prompt(&self) -> bool {
        !self.no_prompt && !is_ci()
    }
}

pub(crate) fn is_ci() -> bool {
    std::env::var("CI").is_ok_and(|value| !matches!(value.to_ascii_lowercase().as_str(), "" | "0" | "false"))
}
