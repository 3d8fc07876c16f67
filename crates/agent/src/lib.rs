//! Internal to askfirst: the built-in coding agent.
