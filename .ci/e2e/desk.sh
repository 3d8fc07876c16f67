#!/usr/bin/env bash
# The desk in headless Chromium. With SCREENSHOTS=FOLDER it also saves pictures of each tab there.
set -euo pipefail
# shellcheck source=.ci/e2e/lib/hosts.sh
. .ci/e2e/lib/hosts.sh

if ! command -v chromium >/dev/null; then
  apt-get update -qq
  apt-get install -y -qq --no-install-recommends chromium fonts-dejavu-core
fi
need_node
need_package playwright playwright-core@1.66.1

NODE_PATH=$E2E_DIR/playwright/node_modules cargo test --locked -p askfirst --test ask -- --ignored --nocapture
