#!/usr/bin/env bash
# Runs five real agent hosts against a scripted model: offline, not as root, and away from this machine's own settings.
set -euo pipefail

# shellcheck source=.ci/e2e/lib/hosts.sh
. .ci/e2e/lib/hosts.sh
type ip tmux python3 >/dev/null 2>&1 || { apt-get update -q && apt-get install -qy iproute2 tmux python3; }
need_hosts claude codex gemini copilot opencode

tests=$(cargo test --test hosts --no-run --message-format json | sed -n 's|.*"executable":"\([^"]*/deps/hosts-[^"]*\)".*|\1|p')

unshare --user --map-root-user --net --mount --pid --fork --kill-child --mount-proc bash -es -- "$tests" "$@" <<'INSIDE'
ip link set lo up
for folder in /etc/{askfirst,claude-code,codex,gemini-cli,github-copilot,opencode}; do
    [ ! -d "$folder" ] || mount -t tmpfs none "$folder"
done
unshare --user --map-user=1000 --map-group=1000 \
    env -i PATH="$PATH" E2E_DIR="$E2E_DIR" "$@" --ignored --test-threads 2 </dev/null
INSIDE
