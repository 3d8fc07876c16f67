#!/usr/bin/env bash
# Runs real clients, package managers and PostgreSQL against the sandbox's network, in namespaces with no way out.
set -euo pipefail

# shellcheck source=.ci/e2e/lib/hosts.sh
. .ci/e2e/lib/hosts.sh
need_debian curl golang-go iproute2 maven postgresql python3-venv
need_node

if [ ! -x "$E2E_DIR/uv/bin/uv" ]; then
    /usr/bin/python3 -m venv "$E2E_DIR/uv"
    "$E2E_DIR/uv/bin/pip" install --quiet uv==0.9.5
fi

postgres=$(find /usr/lib/postgresql -name initdb -printf '%h' -quit)
PATH=$E2E_DIR/uv/bin:$PATH:$postgres:/usr/sbin cargo test --test network -- --ignored "$@"
