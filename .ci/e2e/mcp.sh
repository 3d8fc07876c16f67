#!/usr/bin/env bash
# Runs the official MCP servers, the inspector and Claude Code through `askfirst mcp`, with only loopback to reach.
set -euo pipefail

# shellcheck source=.ci/e2e/lib/hosts.sh
. .ci/e2e/lib/hosts.sh
need_hosts claude
for package in server-filesystem@2026.8.31 server-everything@2026.8.31 inspector@2.12.0; do
    need_package "mcp-${package%@*}" "@modelcontextprotocol/$package"
done

git_server=$E2E_DIR/mcp-server-git
if [ ! -x "$git_server/bin/mcp-server-git" ]; then
    python3 -c 'import ensurepip' || { apt-get update -q && apt-get install -qy python3-venv; }
    python3 -m venv "$git_server"
    "$git_server/bin/pip" install --quiet mcp-server-git==2026.10.19 mcp==2.4.1
fi
command -v ip >/dev/null || { apt-get update -q && apt-get install -qy iproute2; }

cargo test --test mcp --no-run
PATH=$PATH:$git_server/bin unshare --net sh -c 'ip link set lo up && cargo test --offline --test mcp -- --ignored'
