// The rules, connectors and mode tabs.

import assert from "node:assert/strict";
import fs from "node:fs";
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
  const reason = page.getByLabel("Allow rules").getByRole("alert");
  await reason.getByText("sudo").first().waitFor();
  await page.clock.install();
  await page.clock.runFor(60_000);
  assert.ok(await reason.isVisible());
  await page.getByLabel("New Allow rule").fill("ls");
  assert.ok(!await reason.isVisible());
});

scenario("a double click on Remove removes one rule", async (scene) => {
  const { page } = scene;
  scene.settings('allow = ["git add", "git commit", "git tag"]');
  await scene.tab("Rules");
  await page.getByRole("button", { name: "Remove git add" }).click();
  await page.getByRole("button", { name: "Removed git add" }).waitFor();
  await page.mouse.down();
  await page.mouse.up();
  await page.getByRole("button", { name: "Remove git tag" }).dblclick();
  await page.getByRole("button", { name: "Removed git tag" }).waitFor();
  assert.deepEqual(["git add .", "git commit", "git tag v1"].map((command) => scene.verdict(command)), ["ask", "allow", "ask"]);
});

scenario("disposable globs, described programs and access grants are listed and removed", async (scene) => {
  const { page } = scene;
  scene.settings('disposable = ["./build"]\nallow = ["access:write:~/cache"]\n[programs.deploy]\nentries = [{ on = "release", does = "refused" }]');
  await scene.tab("Rules");
  for (const [group, name] of [["Disposable", "./build"], ["Access", "access:write:~/cache"], ["Programs", "deploy"]]) {
    await scene.click(`Remove ${name}`, page.getByLabel(`${group} rules`));
    if (group === "Programs") await scene.click("Remove", page.getByRole("dialog"));
    await page.getByRole("button", { name: `Removed ${name}` }).waitFor();
    assert.ok(!scene.read("../.askfirst/permissions.toml").includes(name));
  }
});

scenario("a damaged rule file is named with its line, and never passes for no rules", async (scene) => {
  const { page } = scene;
  scene.settings('deny = "git tag');
  await scene.tab("Rules");
  await page.getByText("Every call is being refused").waitFor();
  assert.match(await page.locator("#damage").innerText(), /permissions\.toml, line 3/);
  await page.locator("#rule-lists").waitFor({ state: "hidden" });
  scene.settings('deny = ["git tag"]');
  await page.getByRole("button", { name: "Remove git tag" }).waitFor();
  await page.locator("#damage").waitFor({ state: "hidden" });
});

scenario("a workspace that no log names is chosen by its path, and outlasts a reload", async (scene) => {
  const { page } = scene;
  scene.write("../code/blog/.askfirst.toml", 'version = 1\ndeny = ["hugo deploy"]\n');
  for (const key of ["5", "w"]) await page.keyboard.press(key);
  await page.keyboard.type("~/code/b\n");
  await page.getByText("hugo deploy").waitFor();
  await page.reload();
  await page.getByText("hugo deploy").waitFor();
  assert.equal(await page.locator("#workspace").innerText(), "~/code/blog");
});

scenario("a connector tool that only a hook has seen is listed, and ruled on", async (scene) => {
  const { page } = scene;
  const verdict = () => scene.verdict("--tool", "mcp__github__get_issue", "--args", "{}");
  await scene.hook("claude", { session_id: "one", tool_name: "mcp__github__get_issue", tool_input: {} });
  await scene.tab("Connectors");
  for (const [choice, standing, expected] of [["Block", "blocked", "deny"], ["Ask", "asks", "ask"], ["Trust", "runs", "allow"], ["Forget", "asks", "ask"]]) {
    await scene.click(choice);
    if (choice !== "Block" && choice !== "Forget") await scene.click("Change");
    await page.locator("#servers .badge", { hasText: standing }).waitFor();
    assert.equal(verdict(), expected);
  }
});

scenario("a ruling that has no effect says so, and why", async (scene) => {
  const { page } = scene;
  scene.settings('deny = ["tool:mcp__github__get_issue"]');
  await scene.tab("Connectors");
  await page.getByLabel("Server").fill("github");
  await page.getByLabel("Tool", { exact: true }).fill("get_issue");
  await page.getByLabel("Ruling").selectOption("Trust");
  await scene.click("Save");
  await scene.click("Change");
  await page.getByRole("alert").getByText(/Saved, but it has no effect\. A call is refused: .*tool:mcp__github__get_issue/).waitFor();
});

scenario("a stricter mode holds at once, and a looser one after a confirmation", async (scene) => {
  const { page } = scene;
  await page.getByRole("tab", { name: "Waiting" }).focus();
  await page.keyboard.press("ArrowLeft");
  await scene.click("Use safe");
  await page.getByText("The mode is now safe.").waitFor();
  await scene.click("Use yolo");
  await page.getByRole("dialog").waitFor();
  await page.keyboard.press("Escape");
  assert.equal(scene.verdict("mkdir made"), "deny");
  await scene.click("Use auto");
  await scene.click("Switch");
  await page.getByText("The mode is now auto.").waitFor();
  assert.equal(scene.verdict("mkdir made"), "allow");
});

scenario("the mode in force is shown, with why, when it is changed elsewhere or capped", async (scene) => {
  const { page } = scene;
  const inForce = (/** @type {string} */ mode) => page.locator("#modes [aria-current] h3").getByText(mode, { exact: true }).waitFor();
  await scene.tab("Mode");
  await inForce("cautious");
  scene.settings("", "yolo");
  await inForce("yolo");
  const managed = `${process.env.SCRATCH_ETC}/askfirst`;
  fs.mkdirSync(managed);
  try {
    fs.writeFileSync(`${managed}/permissions.toml`, 'version = 1\nmode = "auto"\n', { mode: 0o644 });
    await inForce("auto");
    assert.match(await page.locator("#mode-cap").innerText(), /You chose yolo, but an administrator .* \/etc\/askfirst\/permissions\.toml/);
    scene.write(".askfirst.toml", 'version = 1\nmode = "safe"\n');
    await inForce("safe");
    assert.match(await page.locator("#mode-cap").innerText(), /but this project .* ~\/shop\/\.askfirst\.toml/);
  } finally {
    fs.rmSync(managed, { recursive: true });
  }
});
