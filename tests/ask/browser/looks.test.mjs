// An afternoon's work on every tab, in light, in dark and on a phone. The pictures in the docs come from here.

import assert from "node:assert/strict";
import fs from "node:fs";
import process from "node:process";

import { scenario } from "./scene.mjs";

const CART = `import { round } from "./money.js";

export function total(items) {
  const sum = items.reduce((sum, item) => sum + item.price, 0);
  return round(sum);
}
`;
const DISCOUNTED = CART.replace("total(items)", "total(items, discount = 0)")
  .replace("item.price", "item.price * item.count").replace("round(sum)", "round(sum * (1 - discount))");
const SESSIONS = ["7c1e40d2-5b0a-4f6e-9d31-08a2f3c94e1b", "d94b7a10-22c6-4c58-b7e0-5f1d6e27ab53"];
const LOOKS = [["light", 1120, 800], ["dark", 1120, 800], ["light", 360, 740]];

/** What shows that a tab has been drawn. */
const SIGNS = {
  Waiting: "#cards article:not(.unsteady)",
  Review: ".diff",
  Outbox: ".commits",
  Log: "#entries li",
  Rules: "#rules li",
  Connectors: "#servers li",
  Mode: "#modes li",
};

scenario("every tab fits a phone", async (scene) => {
  const { page } = scene;
  scene.settings('timeout = 600\nallow = ["make deploy"]\ndisposable = ["./coverage"]', "auto");
  scene.write(".askfirst.toml", 'version = 1\ndeny = ["terraform destroy"]\nask = ["write:migrations/**"]\n');
  scene.write("src/cart.js", CART);
  scene.git("remote", "add", "origin", "git@example.com:shop.git");
  scene.git("commit", "-am", "Round the total");
  await scene.turn(SESSIONS[1], "Explain the checkout in the README", ["node scripts/docs.js", () => scene.write("README.md", "# Shop\n")]);
  await scene.turn(
    SESSIONS[0],
    "Add discounts to the cart, and get the tests to pass",
    ["npx jscodeshift -t discount.js src", () => scene.write("src/cart.js", DISCOUNTED)],
    ["node scripts/clean.js", () => fs.rmSync(`${scene.project}/src/notes.md`)],
    ["npm test -- --update", () => scene.write("test/cart.snap", "total with 10% off: 17.82\n")],
  );
  await scene.codex("git push origin main");
  await scene.codex("sudo make install");
  await scene.codex(`echo ${"long".repeat(40)}`);
  for (const tool of ["get_issue", "create_issue"]) await scene.hook("claude", { session_id: SESSIONS[0], tool_name: `mcp__github__${tool}`, tool_input: {} });
  scene.codex("git stash list && rm -rf src/ build/", "Bash", "019a3f52-77d0-7c41-a6b8-3e90c5d1f27a");
  await scene.card("rm -rf");
  scene.write("migrations/001.sql", "create table cart (\n\tid integer,\n\tprice integer\n);\n");
  const tool_input = { file_path: "migrations/001.sql", old_string: "integer", new_string: "bigint", allow_multiple: true };
  scene.hook("gemini", { hook_event_name: "BeforeTool", session_id: "b2f08c3e-91aa-4d07-8c55-e47a90b6d3c8", tool_name: "replace", tool_input });
  await scene.card("2 replacements");

  for (const [colorScheme, width, height] of LOOKS) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height });
    for (const [name, sign] of Object.entries(SIGNS)) {
      await scene.tab(name);
      await page.locator(`${sign}:visible`).first().waitFor();
      assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), `${name} at ${width}`);
      const folder = process.env.SCREENSHOTS;
      if (folder) await page.screenshot({ path: `${folder}/${name}-${colorScheme}-${width}.png`, animations: "disabled" });
    }
  }
});
