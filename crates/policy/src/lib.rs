//! Internal to askfirst: effects, rules and a mode to a verdict.
