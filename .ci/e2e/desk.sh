#!/usr/bin/env bash
# The desk in headless Chromium, with a real host and a real MCP server: offline, not as root, and with an /etc of its
# own. With SCREENSHOTS=FOLDER it also saves pictures of each tab there, and with ONLY=WORDS it runs only those tests.
set -euo pipefail
# shellcheck source=.ci/e2e/lib/hosts.sh
. .ci/e2e/lib/hosts.sh

if ! command -v chromium >/dev/null || ! command -v ip >/dev/null; then
  apt-get update -qq
  apt-get install -y -qq --no-install-recommends chromium fonts-dejavu-core iproute2
fi
need_hosts claude
need_package playwright playwright-core@1.66.1
need_package mcp-server-filesystem @modelcontextprotocol/server-filesystem@2026.8.31

tests=$(cargo test --test ask --no-run --message-format json | sed -n 's|.*"executable":"\([^"]*/deps/ask-[^"]*\)".*|\1|p')
etc=$(mktemp -d)
trap 'rm -rf "$etc"' EXIT
for name in alternatives chromium chromium.d fonts group hosts ld.so.cache localtime passwd; do
  [ ! -e "/etc/$name" ] || cp -a "/etc/$name" "$etc"
done

unshare --user --map-root-user --net --mount --pid --fork --kill-child --mount-proc bash -es -- "$tests" "$etc" <<'INSIDE'
ip link set lo up
mount --bind "$2" /etc
unshare --user --map-user=1000 --map-group=1000 \
  env -i PATH="$PATH" E2E_DIR="$E2E_DIR" NODE_PATH="$E2E_DIR/playwright/node_modules" SCRATCH_ETC="$2" \
  SCREENSHOTS="${SCREENSHOTS:-}" ONLY="${ONLY:-}" "$1" --ignored --nocapture in_a_browser </dev/null
INSIDE
