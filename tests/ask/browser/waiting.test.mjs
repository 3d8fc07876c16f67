// Answering calls on the page.

import assert from "node:assert/strict";

import { scenario } from "./scene.mjs";

/**
 * Stops the page's clock, so that a card stays new for as long as a test needs, however busy the machine is.
 * @param {any} page
 */
async function stopTime(page) {
  await page.clock.install({ time: 0 });
  await page.clock.pauseAt(60_000);
}

scenario("a card shows the call, and yes runs it", async (scene) => {
  const call = scene.exec("ls && rm -rf src");
  const card = await scene.card("ls && rm -rf src");
  for (const shown of [/shell\s+destructive/, /exec in ~\/shop/, /Not in git: src\/notes\.md/, /Refused in (120|1[01]\d|9\d) s/]) {
    assert.match(await card.innerText(), shown);
  }
  assert.equal(await card.locator(".piece-risky").innerText(), "rm -rf src");
  assert.deepEqual(await card.getByRole("button").allInnerTexts(), ["No", "Yes, once"]);
  assert.equal(await scene.page.title(), "(1) askfirst desk");
  await scene.click("Yes, once");
  assert.equal((await call).code, 0);
  assert.ok(!scene.has("src"));
});

scenario("the focus starts on No, and a no carries words", async (scene) => {
  const first = scene.exec("mkdir first");
  await scene.card("mkdir first");
  await scene.page.keyboard.press("Enter");
  assert.equal((await first).code, 20);

  const second = scene.exec("mkdir second");
  await scene.card("mkdir second");
  await scene.page.keyboard.press("Tab");
  await scene.page.keyboard.type("use the other folder\n");
  assert.match((await second).said, /The user said no: "use the other folder"/);
  assert.ok(!scene.has("first") && !scene.has("second"));
});

scenario("a new card takes no key and no click, nor one that began too early", async (scene) => {
  const { page } = scene;
  await stopTime(page);
  const call = scene.exec("mkdir made");
  await page.locator("article").waitFor();
  for (const key of ["Enter", "Space", "Escape", "Tab", "Tab", "Enter"]) await page.keyboard.press(key);
  await scene.click("Yes, once");
  await page.mouse.down();
  await page.clock.runFor(1000);
  await page.mouse.up();
  await page.getByRole("textbox").fill("still waiting");
  await scene.click("No");
  assert.match((await call).said, /still waiting/);
});

scenario("a card that moves under the pointer takes no click", async (scene) => {
  const { page } = scene;
  await stopTime(page);
  const first = scene.exec("mkdir first");
  await page.locator("article").waitFor();
  const second = scene.exec("mkdir second");
  await page.locator("article").nth(1).waitFor();
  await page.clock.runFor(1000);
  await page.getByRole("textbox").nth(1).fill("still waiting");
  await page.getByRole("button", { name: "Yes, once" }).first().hover();
  first.child.kill();
  await page.getByText("Withdrawn by its agent").waitFor();
  await page.getByText("Clear ended calls").dispatchEvent("click");
  await page.mouse.down();
  await page.mouse.up();
  await page.clock.runFor(1000);
  await scene.click("No");
  assert.match((await second).said, /still waiting/);
});

scenario("this session and always store the rule that they show", async (scene) => {
  const first = scene.codex("git add src");
  assert.equal(await (await scene.card("git add src")).locator(".offers code").innerText(), "git add");
  await scene.click("Yes, this session");
  assert.deepEqual(await first, { code: 0, said: "{}\n" });
  assert.deepEqual([scene.verdict("--session", "one", "git add ."), scene.verdict("git add .")], ["allow", "ask"]);

  const second = scene.codex("git commit -m more");
  await scene.click("Yes, always", await scene.card("git commit"));
  assert.deepEqual(await second, { code: 0, said: "{}\n" });
  assert.equal(scene.verdict("git commit -m other"), "allow");
});

scenario("silence refuses, and a yes that was on its way does nothing", async (scene) => {
  const { page } = scene;
  await stopTime(page);
  scene.settings("timeout = 10");
  const call = scene.exec("mkdir made");
  await page.route("**/api/answer*", async (route) => {
    await call;
    await route.continue();
  });
  await page.locator("article").waitFor();
  await page.clock.runFor(1000);
  const answered = page.waitForResponse("**/api/answer*");
  await scene.click("Yes, once");
  assert.equal((await answered).status(), 410);
  await page.getByText("Expired, so refused").waitFor();
  assert.match((await call).said, /no answer came in time/);
  assert.ok(!scene.has("made"));
});

scenario("a click or keys for a card that has just ended answer nothing, however late", async (scene) => {
  const { page } = scene;
  const first = scene.exec("mkdir first");
  await scene.card("mkdir first");
  const second = scene.exec("mkdir second");
  const card = await scene.card("mkdir second");
  const place = await card.boundingBox();
  await page.getByRole("button", { name: "Yes, once" }).first().hover();
  await page.keyboard.press("Tab");
  await page.keyboard.type("not ");
  first.child.kill();
  await page.getByText("Withdrawn by its agent").waitFor();
  await scene.card("mkdir second");
  await page.keyboard.type("just now\n", { delay: 150 });
  await page.keyboard.press("Escape");
  await page.mouse.down();
  await page.mouse.up();
  await page.keyboard.press("Enter");
  assert.deepEqual(await card.boundingBox(), place);
  await card.getByRole("textbox").fill("still waiting");
  await scene.click("No", await scene.card("mkdir second"));
  assert.match((await second).said, /still waiting/);
  await page.getByText("Nothing is waiting").waitFor();
  assert.deepEqual(await page.locator("#outcomes .badge").allInnerTexts(), ["you said no", "withdrawn"]);
});

scenario("answering by keyboard keeps the focused card in view", async (scene) => {
  const { page } = scene;
  const calls = [];
  for (const number of [0, 1, 2, 3, 4, 5]) {
    calls.push(scene.exec(`mkdir folder${number}`));
    await scene.card(`mkdir folder${number}`);
  }
  for (let step = 0; step < 5; step++) await page.keyboard.press("j");
  for (const number of [5, 0, 1]) {
    const card = await scene.card(`mkdir folder${number}`);
    const { y, height } = await card.boundingBox();
    assert.ok(y >= 0 && y + height <= 720, `card ${number} is at ${y}`);
    await page.keyboard.press("Enter");
    assert.equal((await calls[number]).code, 20);
    await card.waitFor({ state: "detached" });
  }
});

scenario("two sessions of one host differ on their cards", async (scene) => {
  for (const end of ["1111aaaa", "2222bbbb"]) scene.codex(`mkdir ${end}`, "Bash", `019a0000-0000-7000-8000-0000${end}`);
  assert.match(await (await scene.card("mkdir 1111")).locator(".origin").innerText(), /^codex …11aaaa in/);
  assert.match(await (await scene.card("mkdir 2222")).locator(".origin").innerText(), /^codex …22bbbb in/);
});

scenario("an edit of every occurrence shows each, cleanly, with its count", async (scene) => {
  scene.write("dos.txt", `\tlet total = 0;\r\n${"\r\n".repeat(10)}\treturn total;\r\n`);
  const tool_input = { file_path: "dos.txt", old_string: "total", new_string: "sum", allow_multiple: true };
  scene.hook("gemini", { hook_event_name: "BeforeTool", session_id: "one", tool_name: "replace", tool_input });
  const card = await scene.card("2 replacements");
  assert.deepEqual(await card.locator("ins").allTextContents(), ["\tlet sum = 0;", "\treturn sum;"]);
  assert.deepEqual(await card.locator("del .piece-changed").allTextContents(), ["total", "total"]);
});

scenario("arguments that differ look different", async (scene) => {
  const tool_input = { count: 10, label: "10", name: "a\u3164\u034f\ufe0f" };
  scene.hook("codex", { session_id: "one", turn_id: "1", tool_name: "mcp__notes__echo", tool_input });
  const card = await scene.card("count");
  assert.equal(await card.locator("pre").textContent(), 'count: 10\nlabel: "10"\nname: a\\u{3164}\\u{34f}\\u{fe0f}\n');
});

scenario("the stated loss follows the files while a card waits", async (scene) => {
  const call = scene.exec("rm -rf src");
  await scene.card("rm -rf src");
  scene.write("src/plan.md", "an hour's work\n");
  const card = await scene.card("src/plan.md");
  assert.match(await card.innerText(), /Files have changed since/);
  await scene.click("Yes, once");
  assert.equal((await call).code, 0);
});

scenario("markup and escape codes stay text, on the card and in the log", async (scene) => {
  const markup = "</pre><img src=x onerror=alert(1)><script>alert(1)</script>";
  const shown = `mkdir '${markup}\\u{1b}[2J\\r\\u{202e}'`;
  const call = scene.exec(`mkdir '${markup}\x1b[2J\r\u202e'`);
  const card = await scene.card("mkdir");
  assert.equal(await card.locator("pre").textContent(), `${shown}\n`);
  assert.equal(await scene.page.locator("main img, main script").count(), 0);
  await scene.click("No");
  await call;
  await scene.tab("Log");
  assert.equal(await scene.page.locator("#entries .grow > code").textContent(), shown);
  assert.equal(await scene.page.locator("main img, main script").count(), 0);
});
