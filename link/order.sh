#!/usr/bin/env bash
# Rewrites hook.ld with the functions that ordinary hook calls run. It needs valgrind, and a release binary with symbols:
#   CARGO_PROFILE_RELEASE_STRIP=false cargo build --release && link/order.sh target/release/askfirst
set -euo pipefail
binary=$(realpath "$1")
script=$(dirname "$(realpath "$0")")/hook.ld
home=$(mktemp -d)
trap 'rm -rf "$home"' EXIT
mkdir -p "$home/project/.git" "$home/project/src"

# Judges one call under valgrind. Nothing in it is run.
trace() {
    printf '{"session_id":"a","hook_event_name":"PreToolUse","cwd":"%s","tool_name":"%s","tool_input":%s}' \
        "$home/project" "$1" "$2" |
        env -i HOME="$home" "$(command -v valgrind)" --log-file="$home/valgrind.log" --tool=callgrind --demangle=no \
            --callgrind-out-file="$home/trace.%p" "$binary" hook claude >/dev/null
}
trace Bash '{"command":"git status"}'
trace Bash '{"command":"cd src && grep -n \"a b\" main.rs | sed -n 1,20p; cargo test 2>&1 | tail"}'
trace Read '{"file_path":"src/main.rs"}'

# The hashes in a name change with every build, and so become wildcards.
{
    echo "/* Written by order.sh. A stale name matches nothing, which costs only speed. */"
    echo "SECTIONS { .text.hook : { *("
    sed -nE "s/^c?fn=\([0-9]+\) (_ZN[^']*|_R[^']*|main)('[0-9]+)?$/\1/p" "$home"/trace.* |
        sed -E 's/17h[0-9a-f]{16}E.*|\.[0-9]+$/*/; s/Cs[0-9A-Za-z]{9,12}_/Cs*_/g; s/^/.text*./' | LC_ALL=C sort -u
    echo ") } } INSERT BEFORE .text;"
} >"$script"
