//! The `askfirst` command: arguments and terminal output, a module a subcommand.

fn main() {}
