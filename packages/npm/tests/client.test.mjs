// The installed package, in a scratch home.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { Gate, GateError } from "askfirst";

function scene(t, options = {}) {
  const root = realpathSync(mkdtempSync(`${tmpdir()}/askfirst-`));
  const cwd = `${root}/dev/proj`;
  const work = `${cwd}/src/work.txt`;
  mkdirSync(`${cwd}/src`, { recursive: true });
  writeFileSync(work, "a day's work\n");
  Object.assign(process.env, { HOME: `${root}/dev`, CI: "1" });
  execFileSync("git", ["init", "-q"], { cwd });
  const gate = new Gate({ cwd, ...options });
  t.after(() => gate.close().then(() => rmSync(root, { recursive: true })));
  return { gate, cwd, work };
}

test("a guarded tool runs only after a yes", async (t) => {
  const { gate } = scene(t, { ask: async ({ text }) => text.includes("300") || { no: "offer a voucher" } });
  const refunded = [];
  const refund = gate.guard("refund", "destructive", ({ cents }) => refunded.push(cents));
  const [small, large] = await Promise.all([refund({ cents: 300 }), refund({ cents: 9999 })]);
  assert.deepEqual([small, refunded], [1, [300]]);
  assert.match(large, /offer a voucher/);
});

test("a shell call is undone", async (t) => {
  const { gate, work } = scene(t, { ask: () => true });
  assert.match(await gate.shell("rm -r src; echo 'a\u2028b'; exit 3"), /^a\u2028b\n\[exit code 3\]/);
  const [step] = await gate.steps();
  assert.deepEqual((await gate.diff(step.id)).files.at(-1).hunks[0].lines, ["-a day's work\n"]);
  await gate.undo(step.id, { dryRun: true });
  assert.ok(!existsSync(work));
  await gate.undo();
  assert.equal(readFileSync(work, "utf8"), "a day's work\n");
});

test("nobody to ask, or a dialog that fails, approves nothing", async (t) => {
  const { gate, work } = scene(t);
  assert.match(await gate.shell("rm -r src"), /askfirst approve/);
  await assert.rejects(gate.shell("rm -r src", { ask: () => Promise.reject(new RangeError()) }), RangeError);
  assert.ok(existsSync(work));
});

test("a call that the gate cannot read fails", async (t) => {
  const { gate } = scene(t);
  const deep = Array.from({ length: 200 }).reduce((inner) => [inner], []);
  for (const value of ["\ud800", deep]) await assert.rejects(gate.check("own", { value }), GateError);
  assert.equal((await gate.check("own", {}, { level: "read" })).verdict, "allow");
});

test("a signal stops the command", async (t) => {
  const { gate, cwd } = scene(t);
  const stop = new AbortController();
  const running = gate.shell("touch begun; sleep 100", { signal: stop.signal });
  while (!existsSync(`${cwd}/begun`)) await sleep(10);
  stop.abort();
  assert.match(await running, /\[stopped\]/);
});

test("without the gate nothing runs", async (t) => {
  const { gate } = scene(t, { binary: "/no/such/askfirst" });
  await assert.rejects(gate.guard("own", "read", () => assert.fail())({}), GateError);
});

test("an idle gate lets Node exit", (t) => {
  const { cwd } = scene(t);
  const script = `import { Gate } from ${JSON.stringify(import.meta.resolve("askfirst"))};
    console.log(await new Gate().shell("echo hello"));`;
  const options = { cwd, encoding: "utf8", timeout: 60_000 };
  assert.equal(execFileSync(process.execPath, ["--input-type=module", "-e", script], options), "hello\n");
});
