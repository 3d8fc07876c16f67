#!/usr/bin/env bash
# Runs the matrix of ordinary work through the wrapper, as an ordinary user and with only loopback to reach.
set -euo pipefail

# shellcheck source=.ci/e2e/lib/hosts.sh
. .ci/e2e/lib/hosts.sh
need_debian chromium golang-go gnupg iproute2 junit5 libmaven-compiler-plugin-java maven \
    openssh-client postgresql python3-venv

downloads=$E2E_DIR/sandbox
if [ ! -f "$downloads/complete" ]; then
    mkdir -p "$downloads"
    npm pack --silent --pack-destination "$downloads" is-number@7.0.0 husky@9.1.7 pnpm@9.15.9
    /usr/bin/python3 -m venv "$E2E_DIR/pip"
    "$E2E_DIR/pip/bin/pip" download --quiet --dest "$downloads/wheels" pytest==8.3.5 pre-commit==4.2.0 ruff==0.11.0
    "$E2E_DIR/pip/bin/pip" install --quiet --upgrade --target "$downloads/uv" uv==0.9.5
    touch "$downloads/complete"
fi

# The toolchains and the checkout may lie in a home that nobody cannot enter.
tools=$(mktemp -d)
trap 'rm -rf "$tools"' EXIT
chmod 755 "$tools"
sysroot=$(rustc --print sysroot)
cp -al "$sysroot"/{bin,lib} "$tools" 2>/dev/null || cp -a "$sysroot"/{bin,lib} "$tools"
cp -r "$downloads"/{*.tgz,wheels} "$tools"
cp "$downloads"/uv/bin/{uv,uvx} "$tools/bin"
tar -xzf "$downloads"/pnpm-*.tgz -C "$tools"
ln -s ../package/bin/pnpm.cjs "$tools/bin/pnpm"
ln -s "$(find /usr/lib/postgresql -name initdb -printf '%h' -quit)"/{initdb,pg_ctl} "$tools/bin"
chmod -R a+rX "$tools"/{package,wheels}
chmod a+x "$tools/package/bin/pnpm.cjs"

cargo test --test exec --no-run
ASKFIRST_E2E_TOOLS=$tools unshare --net sh -c \
    'ip link set lo up && cargo test --offline --test exec -- --ignored ordinary::"$*"' sh "$@"
