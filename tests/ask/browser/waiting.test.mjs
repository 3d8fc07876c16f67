// Answering calls on the page.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";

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
  await page.locator("article", { hasText: "mkdir first" }).waitFor({ state: "detached" });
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
  scene.settings("timeout = 10");
  const call = scene.exec("mkdir made");
  await page.route("**/api/answer", async (route) => {
    await call;
    await route.continue();
  });
  await scene.click("Yes, once", await scene.card("mkdir made"));
  await page.getByText("Too late").waitFor();
  await page.getByText("Nothing is waiting").waitFor();
  assert.match((await call).said, /no answer came in time/);
  assert.ok(!scene.has("made"));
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
  assert.equal(await scene.page.locator("#entries code").textContent(), shown);
  assert.equal(await scene.page.locator("main img, main script").count(), 0);
});

scenario("a notification announces a call without its arguments", async (scene) => {
  await scene.context.grantPermissions(["notifications"]);
  await scene.page.evaluate(() => {
    window.Notification = new Proxy(Notification, {
      construct(Real, [title, options]) {
        window.announced = `${title}: ${options.body}`;
        return new Real(title, options);
      },
    });
  });
  scene.exec("mkdir private");
  await scene.card("mkdir private");
  assert.equal(await scene.page.evaluate(() => window.announced), "exec needs your approval: shell (write) in ~/shop");
});

scenario("the browser stores no secret, so a reloaded page needs a new link", async (scene) => {
  const { page } = scene;
  assert.deepEqual(await scene.context.storageState({ indexedDB: true }), { cookies: [], origins: [] });
  assert.deepEqual(await page.evaluate(() => [sessionStorage.length, location.hash]), [0, ""]);
  const call = scene.exec("mkdir made");
  await scene.card("mkdir made");
  await page.reload();
  await page.getByText("press Enter in the terminal").waitFor();
  assert.equal(await page.locator("article").count(), 0);
  scene.desk.stdin.write("\n");
  await page.goto(await scene.nextLink());
  await scene.click("Yes, once", await scene.card("mkdir made"));
  assert.equal((await call).code, 0);
});

scenario("a page without the secret cannot answer, nor one of another origin with it", async (scene) => {
  const authorization = scene.page.waitForRequest("**/api/waiting*").then((sent) => sent.headers().authorization);
  const call = scene.exec("mkdir made");
  const card = await scene.card("mkdir made");
  const desk = new URL(scene.link).origin;
  const sayYes = async ([origin, headers]) => {
    const options = { method: "POST", headers: { "Content-Type": "application/json", ...headers } };
    const sent = fetch(`${origin}/api/answer`, { ...options, body: '{"id":1,"answer":"once"}' });
    return sent.then(({ status }) => status, () => "blocked");
  };

  const site = createServer((_, response) => response.end()).listen(0, "127.0.0.1").unref();
  await once(site, "listening");
  const other = await scene.context.newPage();
  await other.goto(desk);
  assert.equal(await other.evaluate(sayYes, [desk, {}]), 401);
  await other.goto(`http://127.0.0.1:${site.address().port}`);
  assert.equal(await other.evaluate(sayYes, [desk, { authorization: await authorization }]), "blocked");
  await other.close();
  site.close();

  assert.equal(await card.count(), 1);
  assert.equal(await scene.page.evaluate(sayYes, [desk, { authorization: await authorization }]), 200);
  assert.equal((await call).code, 0);
});

scenario("when the desk stops, the call is refused and the page says so", async (scene) => {
  const call = scene.exec("mkdir made");
  await scene.card("mkdir made");
  scene.desk.kill("SIGINT");
  await scene.page.getByText("The desk has stopped.").waitFor();
  assert.equal((await call).code, 20);
  assert.ok(!scene.has("../.askfirst/desk/socket"));
});
