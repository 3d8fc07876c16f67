//! Internal to askfirst: hooks and installers for existing agents.
