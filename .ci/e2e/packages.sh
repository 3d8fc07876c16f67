#!/usr/bin/env bash
# Packages the debug binary, installs it outside the checkout in each way that users do, and tries the result.
set -euo pipefail
# shellcheck source=.ci/e2e/lib/packages.sh
. .ci/e2e/lib/packages.sh
need_package_tools
need_hosts claude
need_debian iproute2

checkout=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# offline HOME COMMAND...: with a scratch home, no variables of ours, and only loopback to reach.
offline() {
    local home=$1
    shift
    unshare --net sh -c 'ip link set lo up && exec "$@"' sh env -i HOME="$home" PATH="$PATH" LANG=C.UTF-8 "$@"
}

# try NAME: the askfirst in $scratch/NAME/bin is the binary itself, installs its hooks and confines a call.
try() (
    echo "-- $1"
    home=$scratch/$1-home
    PATH=$scratch/$1/bin:$PATH
    [ "$(head -c 4 "$scratch/$1/bin/askfirst")" = $'\x7fELF' ]
    mkdir -p "$home/proj"
    cd "$home/proj"
    git init --quiet
    offline "$home" askfirst install claude --yes >/dev/null
    offline "$home" askfirst doctor
    echo 'touch inside ~/outside' >hidden.sh
    offline "$home" askfirst exec 'sh hidden.sh' 2>/dev/null || true
    [ -e inside ]
    [ ! -e "$home/outside" ]
)

cargo test --locked --test serve --no-run
python3 packages/build.py target/debug/askfirst "$scratch/dist"
wheel=$(echo "$scratch"/dist/*.whl)
tarball=$(echo "$scratch"/dist/*.tgz)
cd "$scratch"

export UV_CACHE_DIR=$scratch/cache UV_OFFLINE=1 UV_PYTHON=$PYTHON_TOOLS/bin/python
UV_TOOL_DIR=$scratch/uv/tools UV_TOOL_BIN_DIR=$scratch/uv/bin "$PYTHON_TOOLS/bin/uv" tool install --quiet "$wheel"
try uv
npm install --global --prefix "$scratch/npm" --offline --no-audit --no-fund --loglevel error "$tarball"
try npm

echo "-- the clients"
mkdir -p project/node_modules
ln -s "$checkout"/packages/npm/node_modules/{ai,@ai-sdk,zod} "$scratch/npm/lib/node_modules/askfirst" project/node_modules
cp "$checkout"/packages/npm/{tests/client.test.mjs,examples/vercel-ai.ts} project
echo '{"type": "module"}' >project/package.json
offline "$scratch" node --test project/client.test.mjs
offline "$scratch" PYTHONPATH="$(echo uv/tools/askfirst/lib/*/site-packages | xargs realpath)" \
    VERCEL_EXAMPLE="$scratch/project/vercel-ai.ts" \
    "$PYTHON_TOOLS/bin/python" -m unittest discover --start-directory "$checkout/packages/python/tests"

# This builds the latest commit. With the checkout's target folder, only askfirst's own crates are compiled again.
(cd "$checkout" && cargo install --quiet --git "file://$checkout" --rev "$(git rev-parse HEAD)" --locked --debug \
    --target-dir target --root "$scratch/cargo" askfirst)
try cargo
