// The one configuration for all JavaScript here. `run` installs the packages and points NODE_PATH at them.

import { createRequire } from "node:module";

const require = createRequire(import.meta.url);
const js = require("@eslint/js");
const globals = require("globals");

const PAGE = "crates/desk/page/**";

export default [
  js.configs.recommended,
  {
    linterOptions: { reportUnusedDisableDirectives: "error" },
    rules: { "eqeqeq": "error", "no-eval": "error", "no-implied-eval": "error", "no-var": "error", "prefer-const": "error" },
  },
  { ignores: [PAGE], languageOptions: { globals: globals.nodeBuiltin } },
  // Parts of the browser tests run inside the page.
  { files: [PAGE, "tests/ask/browser/**"], languageOptions: { globals: globals.browser } },
];
