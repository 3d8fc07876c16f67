//! Internal to askfirst: the MCP proxy.
