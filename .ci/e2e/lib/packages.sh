# shellcheck shell=bash
# What building, linting and testing the wheel and the npm package takes. Source this file from the repository root.

# shellcheck source=.ci/e2e/lib/hosts.sh
. .ci/e2e/lib/hosts.sh

# Puts Node on PATH, fills packages/npm/node_modules, and sets PYTHON_TOOLS to a virtual environment.
need_package_tools() {
    need_node
    if ! cmp -s packages/npm/package.json packages/npm/node_modules/installed; then
        npm install --prefix packages/npm --include dev --no-package-lock --no-audit --no-fund --loglevel error
        cp packages/npm/package.json packages/npm/node_modules/installed
    fi
    PYTHON_TOOLS=$E2E_DIR/python-tools
    if ! cmp -s packages/python/requirements-dev.txt "$PYTHON_TOOLS/installed"; then
        need_debian python3-venv
        python3 -m venv "$PYTHON_TOOLS"
        "$PYTHON_TOOLS/bin/pip" install --quiet --no-compile --requirement packages/python/requirements-dev.txt
        cp packages/python/requirements-dev.txt "$PYTHON_TOOLS/installed"
    fi
}
