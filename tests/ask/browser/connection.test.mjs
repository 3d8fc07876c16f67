// Signing in, staying in, and who else cannot.

import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import { createServer } from "node:http";
import path from "node:path";

import { scenario } from "./scene.mjs";

scenario("a reload, a second tab and a reopened tab keep working", async (scene) => {
  const answer = async (/** @type {string} */ name) => {
    const call = scene.exec(`mkdir ${name}`);
    await scene.click("Yes, once", await scene.card(`mkdir ${name}`));
    assert.equal((await call).code, 0);
  };
  await scene.tab("Log");
  await scene.page.reload();
  await scene.page.getByRole("searchbox", { name: "Text" }).waitFor();
  await scene.tab("Waiting");
  await answer("reloaded");

  const first = scene.page;
  scene.page = await scene.context.newPage();
  await scene.page.goto(new URL(scene.link).origin);
  await answer("second");
  await first.getByText("Answered: yes, once").waitFor();

  await Promise.all([first.close(), scene.page.close()]);
  scene.page = await scene.context.newPage();
  await scene.page.goto(scene.link);
  await answer("reopened");
});

scenario("the browser gives the secret to no file and no other port", async (scene) => {
  const { page } = scene;
  const sent = page.waitForRequest("**/api/status*");
  await page.reload();
  const secret = (await sent).headers().authorization.replace("Bearer ", "");
  const holdsIt = (/** @type {string | Buffer} */ text) =>
    [secret, btoa(`desk:${secret}`).slice(0, -4), Buffer.from(secret, "utf16le")].some((form) => Buffer.from(text).includes(form));
  assert.match(secret, /^[0-9a-f]{40}$/);

  const heard = [];
  const site = createServer((request, response) => {
    heard.push(JSON.stringify(request.headers));
    response.writeHead(401, { "WWW-Authenticate": 'Basic realm="askfirst desk"' }).end();
  }).listen(0, "127.0.0.1").unref();
  await once(site, "listening");
  await page.goto(`http://127.0.0.1:${site.address().port}/key/exchange`, { waitUntil: "commit" }).catch(() => {});
  site.close();
  assert.ok(heard.length > 0 && !heard.some(holdsIt));

  await scene.context.close();
  const files = fs.readdirSync(scene.home, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  assert.ok(files.some(({ name }) => name === "History"));
  assert.deepEqual(files.map((file) => path.join(file.parentPath, file.name)).filter((file) => holdsIt(fs.readFileSync(file))), []);
}, { hasProfile: true });

scenario("a page without the secret cannot answer, nor one of another origin with it", async (scene) => {
  const authorization = scene.page.waitForRequest("**/api/waiting*").then((sent) => sent.headers().authorization);
  const call = scene.exec("mkdir made");
  const card = await scene.card("mkdir made");
  const desk = new URL(scene.link).origin;
  const sayYes = async ([origin, headers]) => {
    const options = { method: "POST", headers: { "Content-Type": "application/json", ...headers } };
    const sent = fetch(`${origin}/api/answer`, { ...options, body: '{"id":1,"drawn":1,"answer":"once"}' });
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

scenario("a request that fails is made again, and the page shows the true state", async (scene) => {
  const { page } = scene;
  const call = scene.exec("mkdir made");
  await scene.card("mkdir made");
  await page.route("**/api/waiting*", (route) => route.abort());
  scene.exec("mkdir other");
  await page.getByText("The desk does not answer").waitFor();
  await page.unroute("**/api/waiting*");
  await page.getByText("The desk does not answer").waitFor({ state: "hidden" });
  await scene.card("mkdir other");
  await page.route("**/api/answer*", (route) => route.abort(), { times: 1 });
  await scene.click("Yes, once", await scene.card("mkdir made"));
  assert.equal((await call).code, 0);
});

scenario("when the desk stops, the call is refused and the page says so", async (scene) => {
  const call = scene.exec("mkdir made");
  await scene.card("mkdir made");
  scene.desk.kill("SIGINT");
  await scene.page.getByText("If it has stopped, the calls that waited were refused").waitFor();
  assert.equal((await call).code, 20);
  assert.ok(!scene.has("../.askfirst/desk/socket"));
});

scenario("the browser's notifications last from one start to the next, and name no argument", async (scene) => {
  const { origin } = new URL(scene.link);
  const kept = scene.page.waitForResponse("**/api/keep-port*");
  await scene.context.grantPermissions(["notifications"], { origin });
  await kept;
  scene.desk.kill("SIGINT");
  await once(scene.desk, "exit");
  const old = scene.page;
  scene.page = await scene.context.newPage();
  await scene.startDesk();
  assert.equal(new URL(scene.link).origin, origin);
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
  await old.locator("article", { hasText: "mkdir private" }).waitFor();
});
