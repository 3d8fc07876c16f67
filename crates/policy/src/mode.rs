//! How much runs without asking.

use askfirst_effects::Level;
use serde::{Deserialize, Serialize};

use crate::{Confinement, Verdict};

/// How much runs without asking, strictest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Default, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", try_from = "String")]
#[non_exhaustive]
pub enum Mode {
    /// Reads run, and everything else is refused.
    Safe,
    /// As `Safe`, and a refusal tells the model to present a plan.
    Plan,
    /// Reads run, and everything else asks.
    Cautious,
    /// As `Cautious`, and writes run in a sandbox with no network.
    SkipApprovals,
    /// Reads and writes run, and destructive calls ask.
    #[default]
    Auto,
    /// Destructive calls run too, unless they are escalated.
    Autopilot,
    /// Everything runs that is neither refused nor asked about every time.
    Yolo,
}

impl Mode {
    /// Every mode, strictest first.
    pub const ALL: &[Mode] =
        &[Mode::Safe, Mode::Plan, Mode::Cautious, Mode::SkipApprovals, Mode::Auto, Mode::Autopilot, Mode::Yolo];

    /// Its name in files and on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Mode::Safe => "safe",
            Mode::Plan => "plan",
            Mode::Cautious => "cautious",
            Mode::SkipApprovals => "skip-approvals",
            Mode::Auto => "auto",
            Mode::Autopilot => "autopilot",
            Mode::Yolo => "yolo",
        }
    }

    pub(crate) fn is_read_only(self) -> bool {
        self <= Mode::Plan
    }

    pub(crate) fn verdict(self, level: Level, confinement: Confinement) -> Verdict {
        match (self, level) {
            (_, Level::Read) | (Mode::Autopilot | Mode::Yolo, _) | (Mode::Auto, Level::Write) => Verdict::Allow,
            (Mode::SkipApprovals, Level::Write) if confinement == Confinement::Offline => Verdict::Allow,
            (Mode::Safe | Mode::Plan, _) => Verdict::Deny,
            (Mode::Cautious | Mode::SkipApprovals | Mode::Auto, _) => Verdict::Ask,
        }
    }
}

/// Text that names no [`Mode`].
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("`{0}` is no mode; the modes are {names}", names = Mode::ALL.iter().map(|mode| mode.name()).collect::<Vec<_>>().join(", "))]
pub struct UnknownMode(String);

impl std::str::FromStr for Mode {
    type Err = UnknownMode;

    fn from_str(name: &str) -> Result<Self, UnknownMode> {
        let mode = Mode::ALL.iter().find(|mode| mode.name().eq_ignore_ascii_case(name.trim()));
        mode.copied().ok_or_else(|| UnknownMode(name.to_owned()))
    }
}

impl TryFrom<String> for Mode {
    type Error = UnknownMode;

    fn try_from(name: String) -> Result<Self, UnknownMode> {
        name.parse()
    }
}

impl std::fmt::Display for Mode {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(self.name())
    }
}
