//! Internal to askfirst: the local approval page.
