// The rules, connectors, mode and log tabs.

import assert from "node:assert/strict";
import process from "node:process";

import { scenario } from "./scene.mjs";

scenario("rules are added and removed, and loosening confirms", async (scene) => {
  const { page } = scene;
  const dialog = page.getByRole("dialog");
  const add = async (/** @type {string} */ kind, /** @type {string} */ rule) => {
    await page.getByLabel(`New ${kind} rule`).fill(rule);
    await page.keyboard.press("Enter");
  };
  const listed = (/** @type {string} */ rule) => page.getByRole("button", { name: `Remove ${rule}` });
  await scene.tab("Rules");

  await add("Deny", "git tag");
  await add("Ask", "git log");
  await listed("git tag").waitFor();
  await listed("git log").waitFor();
  assert.deepEqual([scene.verdict("git tag v1"), scene.verdict("git log")], ["deny", "ask"]);

  await add("Allow", "git add");
  await dialog.waitFor();
  await page.keyboard.press("Enter");
  await add("Workspace", "git commit");
  await scene.click("Allow", dialog);
  await listed("git commit").waitFor();
  assert.deepEqual([scene.verdict("git add ."), scene.verdict("git commit")], ["ask", "allow"]);
  assert.equal(scene.verdict("--cwd", scene.home, "git commit"), "ask");

  await listed("git tag").click();
  await scene.click("Remove", dialog);
  await listed("git tag").waitFor({ state: "detached" });
  assert.equal(scene.verdict("git tag v1"), "ask");

  await add("Allow", "sudo ls");
  await scene.click("Allow", dialog);
  await page.getByRole("status").getByText("sudo").waitFor();
  assert.equal(await listed("sudo ls").count(), 0);
});

scenario("a connector is blocked at once, and trusted after a confirmation", async (scene) => {
  const { page } = scene;
  const verdict = () => scene.verdict("--tool", "mcp__github__get_issue", "--args", "{}");
  await scene.tab("Connectors");
  await page.getByLabel("Server").fill("github");
  await page.getByLabel("Tool", { exact: true }).fill("get_issue");
  await scene.click("Save");
  for (const [standing, expected, next] of [["blocked", "deny", "Ask"], ["asks", "ask", "Trust"], ["trusted", "allow"]]) {
    await page.getByText(standing, { exact: true }).waitFor();
    assert.equal(verdict(), expected);
    if (!next) break;
    await scene.click(next);
    await scene.click("Change");
  }
  await scene.click("Forget");
  await page.locator("#servers > ul:empty").waitFor();
  assert.equal(verdict(), "ask");
});

scenario("a stricter mode holds at once, and a looser one after a confirmation", async (scene) => {
  const { page } = scene;
  await page.getByRole("tab", { name: "Waiting" }).focus();
  for (const key of ["ArrowLeft", "ArrowLeft"]) await page.keyboard.press(key);
  await scene.click("Use safe");
  await page.getByText("The mode is now safe.").waitFor();
  await scene.click("Use yolo");
  await page.keyboard.press("Escape");
  assert.equal(scene.verdict("mkdir made"), "deny");
  await scene.click("Use auto");
  await scene.click("Switch");
  await page.getByText("The mode is now auto.").waitFor();
  assert.equal(scene.verdict("mkdir made"), "allow");
});

scenario("the log is live, and undoes a call", async (scene) => {
  const { page } = scene;
  const call = scene.exec("rm -rf src");
  await scene.click("Yes, once", await scene.card("rm -rf src"));
  await call;
  await scene.tab("Log");
  await page.getByText("you: yes").waitFor();
  await scene.codex("git push");
  await page.locator("#entries li:first-child", { hasText: "git push" }).waitFor();
  assert.ok(!scene.has("src/notes.md"));
  await scene.click("Undo");
  await page.getByRole("dialog").getByText("src/notes.md").waitFor();
  await scene.click("Undo", page.getByRole("dialog"));
  await page.getByText("Undone.").waitFor();
  assert.ok(scene.has("src/notes.md"));
});

scenario("every tab fits a phone", async (scene) => {
  const { page } = scene;
  const patch = "*** Update File: src/cart.js\n@@\n export const total = (items) =>\n-  items.length;\n+  items.reduce((sum, { price }) => sum + price, 0);\n";
  scene.write(".askfirst.toml", 'version = 1\ndeny = ["terraform destroy"]\nask = ["write:migrations/**"]\n');
  scene.write("src/cart.js", "changed\n");
  await scene.codex("git status --short");
  await scene.codex("git push --force origin main");
  await scene.exec(`echo ${"long".repeat(40)}`);
  scene.exec("git stash list && rm -rf src/ build/");
  await scene.card("rm -rf");
  scene.codex(`*** Begin Patch\n${patch}*** End Patch\n`, "apply_patch");
  await scene.card("Update File");

  const looks = [["light", 960, 940], ["dark", 960, 940], ["light", 360, 740]];
  for (const [colorScheme, width, height] of looks) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height });
    for (const name of ["Waiting", "Rules", "Connectors", "Mode", "Log"]) {
      await scene.tab(name);
      await (name === "Waiting" ? scene.card("rm -rf") : page.locator(`#${name.toLowerCase()} :is(li, #servers ul)`).first().waitFor());
      assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), `${name} at ${width}`);
      const folder = process.env.SCREENSHOTS;
      if (folder) await page.screenshot({ path: `${folder}/${name}-${colorScheme}-${width}.png`, animations: "disabled" });
    }
  }
});
