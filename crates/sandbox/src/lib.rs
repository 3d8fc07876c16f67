//! Internal to askfirst: runs a process confined and reports what was enforced.
