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
  process.chdir(cwd);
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

test("a call that the gate cannot read is refused", async (t) => {
  const { gate } = scene(t);
  const deep = Array.from({ length: 200 }).reduce((inner) => [inner], []);
  for (const value of ["\ud800", deep]) assert.match(await gate.guard("own", "read", assert.fail)({ value }), /refused/);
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

test("a signal withdraws the question", async (t) => {
  const { gate, work } = scene(t);
  const stop = new AbortController();
  const ask = () => new Promise(() => stop.abort());
  assert.match(await gate.shell("rm -r src", { ask, signal: stop.signal }), /withdrawn/);
  await assert.rejects(gate.shell("rm src/work.txt", { signal: stop.signal }), { name: "AbortError" });
  assert.ok(existsSync(work));
});

test("a guarded tool keeps its owner, and gets the arguments that were approved", async (t) => {
  const { gate } = scene(t, { ask: () => true });
  const pay = gate.guard("pay", "destructive", function ({ order }) {
    return this.fee + order.cents;
  });
  const order = { cents: 1 };
  const paying = { fee: 10, pay }.pay({ order });
  order.cents = 999;
  assert.equal(await paying, 11);
  assert.throws(() => gate.guard("own", "read", async function* () {}), TypeError);
  const read = gate.guard("read", "read", assert.fail);
  assert.match(await read({ path: new URL("file:///a/.env") }).catch(String), /refused|GateError/);
});

test("a guarded tool is judged where it runs", async (t) => {
  const { gate, cwd } = scene(t, { ask: () => (process.chdir(cwd), true) });
  process.chdir("..");
  await assert.rejects(gate.guard("write", "write", assert.fail)({ path: "notes" }), /directory changed/);
});

test("undo takes back this session's step", async (t) => {
  const { gate, cwd } = scene(t);
  const other = new Gate({ cwd });
  await gate.shell("touch mine");
  await other.shell("touch theirs").finally(() => other.close());
  await gate.undo();
  assert.deepEqual([existsSync("mine"), existsSync("theirs")], [false, true]);
});

test("a missing folder is named", () => {
  assert.throws(() => new Gate({ cwd: "/no/such/folder" }), { name: "GateError", message: /such.folder/ });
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
