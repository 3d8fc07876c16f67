// Catching up on what agents did, taking it back, and publishing.

import assert from "node:assert/strict";
import fs from "node:fs";

import { scenario } from "./scene.mjs";

const TOKEN = "k3Jx9QmZ7vLp2WnR8sTb";

/** @param {any} scene */
async function tidyUp(scene) {
  scene.settings("", "auto");
  await scene.turn(
    "first",
    "Tidy up the cart",
    ["node format.js", () => scene.write("src/cart.js", "export const total = (items) =>\n  items.size;\n")],
    ["node clean.js", () => {
      fs.rmSync(`${scene.project}/src/notes.md`);
      scene.write("src/new.js", `const key = "${TOKEN}";\n`);
    }],
  );
  await scene.tab("Review");
  return scene.page.getByRole("region", { name: "Tidy up the cart" });
}

scenario("a turn shows its prompt, its steps, its loss and its diff, with secrets masked", async (scene) => {
  const { page } = scene;
  scene.write(".env", `API_TOKEN=${TOKEN}\n`);
  const turn = await tidyUp(scene);
  const cart = turn.getByRole("region", { name: "src/cart.js" });
  await cart.waitFor();
  assert.deepEqual(await turn.locator(".steps .discloser").allInnerTexts(), ["node format.js", "node clean.js"]);
  assert.match(await turn.locator(".note").innerText(), /Work was lost.*src\/notes\.md/s);
  assert.deepEqual(await cart.locator(".piece-changed").allInnerTexts(), ["length", "size"]);
  assert.match(await turn.getByRole("region", { name: "src/new.js" }).innerText(), /API_TOKEN/);
  assert.ok(!(await page.content()).includes(TOKEN));

  await scene.turn("second", "Write the docs", ["node docs.js", () => scene.write("docs.md", "docs\n")]);
  await page.getByRole("region", { name: "Write the docs" }).waitFor();
  await page.getByRole("button", { name: /claude first/ }).click();
  await page.getByRole("region", { name: "Write the docs" }).waitFor({ state: "detached" });
  assert.ok(await turn.isVisible());
});

scenario("a file, a step and a turn are undone and redone, after a preview", async (scene) => {
  const { page } = scene;
  const [turn, dialog] = [await tidyUp(scene), page.getByRole("dialog")];
  const state = () => [scene.read("src/cart.js").includes("size"), scene.has("src/new.js"), !scene.has("src/notes.md")];
  const press = async (/** @type {string} */ name, /** @type {string} */ previewed, /** @type {string} */ next) => {
    await turn.getByRole("button", { name, exact: true }).focus();
    await page.keyboard.press("u");
    await dialog.getByText(previewed).first().waitFor();
    for (const key of ["Tab", "Enter"]) await page.keyboard.press(key);
    await turn.getByRole("button", { name: next, exact: true }).waitFor();
    return state();
  };
  assert.deepEqual(await press("Undo file src/notes.md", "brings back", "Redo src/notes.md"), [true, true, false]);
  await turn.getByText("partly undone").waitFor();
  assert.deepEqual(await press("Redo src/notes.md", "removes", "Undo file src/notes.md"), [true, true, true]);
  assert.deepEqual(await press("Undo step node format.js", "src/cart.js", "Redo node format.js"), [false, true, true]);
  assert.deepEqual(await press("Redo node format.js", "src/cart.js", "Undo step node format.js"), [true, true, true]);
  assert.deepEqual(await press("Undo turn Tidy up the cart", "src/new.js", "Redo Tidy up the cart"), [false, false, false]);
  assert.equal(await turn.locator(".steps > .undone").count(), 2);
  assert.deepEqual(await press("Redo src/new.js", "brings back", "Undo file src/new.js"), [false, true, false]);
});

scenario("an undo overwrites a later change only when told to", async (scene) => {
  const { page } = scene;
  const turn = await tidyUp(scene);
  scene.write("src/cart.js", "mine\n");
  await scene.click("Undo step node format.js", turn);
  await page.getByLabel("Overwrite those later changes too").check();
  assert.equal(scene.read("src/cart.js"), "mine\n");
  await scene.click("Undo", page.getByRole("dialog"));
  await page.getByText("Undone.").waitFor();
  assert.match(scene.read("src/cart.js"), /items\.length/);
});

scenario("what the sandbox refused stands out, though nothing changed", async (scene) => {
  scene.settings("", "auto");
  scene.write("../papers/thesis.txt", "mine\n");
  scene.write("write.js", 'require("fs").writeFileSync(process.env.HOME + "/papers/thesis.txt", "theirs");\n');
  await scene.run(["exec", "node write.js"]);
  await scene.tab("Review");
  await scene.page.getByText(/not allowed to write to .*papers\/thesis\.txt/).waitFor();
  assert.equal(scene.read("../papers/thesis.txt"), "mine\n");
});

scenario("a held push shows its commits, and runs only from the outbox", async (scene) => {
  const { page } = scene;
  scene.git("init", "--bare", "../remote.git");
  scene.git("remote", "add", "origin", `${scene.home}/remote.git`);
  await scene.codex("git push origin main");
  await page.getByRole("tab", { name: "Outbox 1" }).click();
  await page.getByText("Sends 1 commit to origin").waitFor();
  assert.equal(scene.git("-C", "../remote.git", "branch"), "");
  await scene.click("Run…");
  await scene.click("Run", page.getByRole("dialog"));
  await page.getByLabel("Output").getByText("main -> main").waitFor();
  assert.match(scene.git("-C", "../remote.git", "branch"), /main/);
});

scenario("a held call shows the file that it would send", async (scene) => {
  scene.write("body.md", "Says <b>hello</b>.\n");
  await scene.run(["away"]);
  await scene.exec("gh pr create --body-file body.md");
  await scene.tab("Outbox");
  await scene.page.getByLabel("body.md", { exact: true }).getByText("Says <b>hello</b>.").waitFor();
});

scenario("an undo overwrites only what its preview showed", async (scene) => {
  const [{ page }, dialog] = [scene, scene.page.getByRole("dialog")];
  scene.settings("", "auto");
  await scene.exec("echo agent | tee one two");
  scene.write("one", "mine\n");
  await scene.tab("Review");
  await page.getByRole("button", { name: /^Undo step/ }).click();
  await dialog.getByRole("checkbox").check();
  scene.write("two", "mine too\n");
  await scene.click("Undo", dialog);
  await dialog.getByText("Files changed just now").waitFor();
  await scene.click("Undo", dialog);
  await page.getByText("Nothing was put back.").waitFor();
  assert.ok(scene.has("one") && scene.has("two"));
  await page.getByRole("button", { name: /^Undo step/ }).waitFor();
});

scenario("while the user is away a question is held at once, and can be discarded or run", async (scene) => {
  const { page } = scene;
  await page.getByRole("switch", { name: "Away" }).click();
  await page.getByText("You are away").waitFor();
  assert.equal((await scene.exec("rm -rf src")).code, 20);
  await scene.tab("Outbox");
  await page.getByText("Not in git: src/notes.md").waitFor();
  await scene.click("Discard");
  await page.getByText("Discarded.").waitFor();
  await page.getByRole("tab", { name: "Outbox", exact: true }).click();
  await page.getByText("The outbox is empty").waitFor();
  assert.ok(scene.has("src/notes.md"));

  await scene.exec("rm -rf build");
  await scene.click("Run…");
  await scene.click("Run", page.getByRole("dialog"));
  await page.getByText("Done.").waitFor();
  assert.ok(!scene.has("build"));
});
