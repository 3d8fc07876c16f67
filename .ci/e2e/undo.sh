#!/bin/sh
# Undo on a disk that is really full: a small tmpfs in a mount namespace of the test's own.
set -eu
cargo test --locked -p askfirst --test undo -- --ignored
