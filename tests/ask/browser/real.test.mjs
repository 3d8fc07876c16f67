// The desk beside a real host and a real MCP server.

import assert from "node:assert/strict";
import { on, once } from "node:events";
import { createServer } from "node:http";
import process from "node:process";
import { createInterface } from "node:readline";
import { json } from "node:stream/consumers";

import { scenario } from "./scene.mjs";

const installed = (/** @type {string} */ name) => `${process.env.E2E_DIR}/${name}/node_modules/.bin/${name}`;

/**
 * A model that makes each batch of calls in turn, in Anthropic's protocol.
 * @param {[name: string, input: object][][]} batches
 */
async function scriptedModel(batches) {
  let count = 0;
  const model = createServer(async (request, response) => {
    const { tools } = await json(request).catch(() => ({}));
    const calls = tools?.length > 0 && batches.shift() || [];
    const blocks = calls.length === 0 ? [[{ type: "text", text: "" }, { type: "text_delta", text: "done" }]] : calls.map(([name, input]) =>
      [{ type: "tool_use", id: `call_${++count}`, name, input: {} }, { type: "input_json_delta", partial_json: JSON.stringify(input) }]);
    const usage = { input_tokens: 1, output_tokens: 1 };
    const events = [
      { type: "message_start", message: { id: `message_${count}`, type: "message", role: "assistant", model: "scripted", content: [], usage } },
      ...blocks.flatMap(([content_block, delta], index) => [
        { type: "content_block_start", index, content_block },
        { type: "content_block_delta", index, delta },
        { type: "content_block_stop", index },
      ]),
      { type: "message_delta", delta: { stop_reason: calls.length > 0 ? "tool_use" : "end_turn" }, usage },
      { type: "message_stop" },
    ];
    response.writeHead(200, { "Content-Type": "text/event-stream" });
    response.end(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(""));
  }).listen(0, "127.0.0.1").unref();
  await once(model, "listening");
  return `http://127.0.0.1:${model.address().port}`;
}

scenario("the log finds a real host's first call behind 210 later ones, and Review has its turn", async (scene) => {
  const { page } = scene;
  scene.settings('deny = ["git tag"]', "auto");
  const read = (/** @type {number} */ number) => {
    scene.write(`pages/${number}.txt`, "text\n");
    return ["Read", { file_path: `${scene.project}/pages/${number}.txt` }];
  };
  const reads = Array.from({ length: 7 }, (_, batch) => Array.from({ length: 30 }, (_, place) => read(30 * batch + place)));
  const write = ["Write", { file_path: `${scene.project}/summary.md`, content: "All read.\n" }];
  const ANTHROPIC_BASE_URL = await scriptedModel([[["Bash", { command: "git tag v1" }]], ...reads, [write]]);
  const offline = { CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1", DISABLE_AUTOUPDATER: "1", ENABLE_TOOL_SEARCH: "false" };
  assert.equal((await scene.run(["install", "claude", "--yes"])).code, 0);
  const args = ["-p", "Read every page", "--permission-mode", "bypassPermissions"];
  const { said } = await scene.run(args, "", installed("claude"), { ANTHROPIC_BASE_URL, ANTHROPIC_API_KEY: "dummy", SHELL: "/bin/bash", ...offline });
  assert.match(said, /done/);

  const range = (/** @type {string} */ text) => page.getByText(text, { exact: true }).waitFor();
  await page.keyboard.press("/");
  await range("1–100 of 212 decisions");
  for (const next of ["101–200", "201–212"]) {
    await scene.click("Older");
    await range(`${next} of 212 decisions`);
  }
  await page.getByLabel("Denied").check();
  await range("1 decision");
  assert.match(await page.locator("#entries").innerText(), /denied\s+git tag v1/);
  await page.getByRole("radio", { name: /^All\b/ }).check();
  await page.getByLabel("Path").fill("~/shop/pages/20");
  await range("11 decisions");
  await page.getByLabel("Text").fill("READ 209");
  await range("1 decision");

  await scene.tab("Review");
  await page.getByRole("region", { name: "Read every page" }).getByText("All read.").waitFor();
});

scenario("the log tells sessions apart, and gives each question's outcome", async (scene) => {
  const { page } = scene;
  for (const [session, answer] of [["one", "Yes, once"], ["two", "No"]]) {
    const call = scene.codex(`mkdir ${session}`, "Bash", session);
    await scene.click(answer, await scene.card(`mkdir ${session}`));
    await call;
  }
  await scene.tab("Log");
  await page.getByText("2 decisions").waitFor();
  assert.deepEqual(await page.locator("#entries .badge").allInnerTexts(), ["you said no", "yes, once"]);
  await page.getByLabel("Session", { exact: true }).selectOption({ index: 2 });
  await page.getByText("1 decision", { exact: true }).waitFor();
  assert.match(await page.locator("#entries").innerText(), /mkdir one/);

  await page.getByLabel("Session", { exact: true }).selectOption("All sessions");
  await scene.turn("three", "Make a folder", ["mkdir approved", () => {}]);
  await scene.hook("claude", { session_id: "three", permission_mode: "default", tool_name: "Bash", tool_input: { command: "mkdir open" } });
  await page.getByText("4 decisions").waitFor();
  assert.deepEqual((await page.locator("#entries .badge").allInnerTexts()).slice(0, 2), ["no yes seen", "yes, in its host"]);
});

scenario("a real MCP server's tools are listed, unblocked and approved", async (scene) => {
  const { page } = scene;
  const proxy = scene.start(["mcp", "--name", "files", "--", installed("mcp-server-filesystem"), "."]);
  const replies = on(createInterface({ input: proxy.stdout }), "line");
  const send = (/** @type {object} */ message) => proxy.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  const request = async (/** @type {string} */ method, /** @type {object} */ params) => {
    send({ id: method, method, params });
    for (;;) {
      const [line] = (await replies.next()).value;
      if (JSON.parse(line).id === method) return line;
    }
  };
  await request("initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "test", version: "1" } });
  send({ method: "notifications/initialized" });
  await request("tools/list", {});

  await scene.tab("Connectors");
  const tool = page.getByRole("listitem").filter({ has: page.getByText("write_file", { exact: true }) });
  await tool.getByText("blocked", { exact: true }).waitFor();
  await scene.click("Ask", tool);
  await scene.click("Change");
  await page.getByText("A call to files write_file now asks.").waitFor();

  await scene.tab("Waiting");
  const reply = request("tools/call", { name: "write_file", arguments: { path: "new.txt", content: "10" } });
  const card = await scene.card('content: "10"');
  assert.ok(!scene.has("new.txt"));
  await scene.click("Yes, once", card);
  assert.match(await reply, /Successfully wrote/);
  assert.equal(scene.read("new.txt"), "10");
});
