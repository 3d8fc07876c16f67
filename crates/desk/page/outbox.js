// The Outbox tab, and the switch that sends every question there.

import { get, post } from "./api.js";
import { originOf, particularsOf, summaryOf } from "./call.js";
import { attempt, button, confirmed, make, part, sync, withCode } from "./dom.js";
import * as status from "./status.js";
import { badge, counted, when } from "./words.js";

/**
 * @typedef {object} Push
 * @property {string} remote
 * @property {string} address
 * @property {{ id: string, author: string, subject: string }[]} commits
 * @property {number} count
 * @property {boolean} of_every_branch
 * @typedef {object} Held
 * @property {string} id
 * @property {string} since
 * @property {boolean} publishes
 * @property {boolean} is_command
 * @property {import("./call.js").View} view
 * @property {Push[]} pushes
 * @property {{ name: string, lines: string[] }[]} files
 * @property {string[]} warnings
 * @property {string | null} obstacle
 * @property {string} seal Stands for all that is shown. The desk runs nothing else.
 * @typedef {{ label: string, tone: string, isOver: boolean, output?: string, notes?: string[] }} Outcome
 */

/** @type {Held[]} A call that has left keeps its card until the tab is left, so that its output can be read. */
let shown = [];
/** @type {Map<string, Outcome>} */
const outcomes = new Map();
let requests = 0;

part("away").addEventListener("click", () => attempt(async () => {
  await post("away", part("away").ariaChecked !== "true");
  await status.refresh();
}));

export function enter() {
  shown = shown.filter(({ id }) => outcomes.get(id)?.isOver === false);
  for (const [id, { isOver }] of outcomes) if (isOver) outcomes.delete(id);
}

export async function refresh() {
  const request = ++requests;
  /** @type {Held[]} */
  const held = await get("outbox");
  if (request !== requests) return;
  const now = new Map(held.map((call) => [call.id, call]));
  // One that was settled and is held again is a new request. A failure stays held, and keeps its output.
  for (const [id, { isOver, tone }] of outcomes) if (now.has(id) && isOver && tone !== "deny") outcomes.delete(id);
  const before = new Set(shown.map(({ id }) => id));
  shown = [...shown.map((old) => now.get(old.id) ?? old), ...held.filter(({ id }) => !before.has(id))];
  const cards = shown.map((call) => ({ call, isHeld: now.has(call.id), outcome: outcomes.get(call.id) }));
  sync(part("held"), cards, ({ call }) => call.id, card);
  part("outbox-none").hidden = shown.length > 0;
}

/** @param {{ call: Held, isHeld: boolean, outcome?: Outcome }} facts */
function card({ call, isHeld, outcome }) {
  const { view, publishes, is_command, pushes, files, warnings, obstacle, since } = call;
  const isOpen = isHeld && outcome?.isOver !== false;
  const drop = button("Discard", {}, () => discard(call));
  const go = button(is_command ? "Run…" : "Approve…", { class: "solid item" }, () => is_command ? run(call) : approve(call));
  if (!isOpen) drop.ariaDisabled = "true";
  if (!isOpen || obstacle !== null) go.ariaDisabled = "true";
  const { label, tone } = outcome ?? { label: isHeld ? "" : "No longer held", tone: "" };
  return make(
    "article",
    { "class": `box card ${publishes ? "accent" : view.level}`, "aria-label": summaryOf(view) },
    make("div", { class: "time-left" }),
    make("header", {}, make("h2", {}, view.tool), badge(publishes ? "publishes" : view.level), make("span", { class: "clock" }, "Held since ", when(since)), originOf(view)),
    ...particularsOf(view),
    ...pushes.map(commitsOf),
    ...files.map(textOf),
    warnings.length > 0 && make("p", { class: "note ask" }, make("b", {}, "Before you run it"), ...withCode(warnings.join("\n"))),
    obstacle !== null && isHeld && make("p", { class: "note deny" }, make("b", {}, "It cannot run now"), ...withCode(obstacle)),
    make("div", { class: "answer" }, make("b", { class: `grow outcome ${tone}`, role: "status" }, label), drop, go),
    outcome?.output && make("div", { class: "arguments output" }, make("pre", { "tabindex": "0", "aria-label": "Output" }, outcome.output)),
    ...(outcome?.notes ?? []).map((note) => make("p", { class: "muted" }, ...withCode(note))),
  );
}

/** @param {Held["files"][0]} file */
function textOf({ name, lines }) {
  const text = make("pre", { "tabindex": "0", "aria-label": name }, lines.join("\n"));
  return make("div", { class: "arguments output" }, make("b", {}, `Sends ${name}`), text);
}

/** @param {Push} push */
function commitsOf({ remote, address, commits, count, of_every_branch }) {
  const amount = count === 0 ? "no new commit" : `${of_every_branch ? "up to " : ""}${counted(count, "commit")}`;
  const row = (/** @type {Push["commits"][0]} */ { id, author, subject }) =>
    make("li", {}, make("code", { class: "muted" }, id.slice(0, 8)), make("span", { class: "grow" }, subject), make("span", { class: "muted" }, author));
  return make(
    "div",
    { class: "commits" },
    make("p", {}, make("b", {}, `Sends ${amount} to ${remote} `), make("code", { class: "muted" }, address)),
    make("ul", {}, ...commits.map(row), count > commits.length && make("li", { class: "muted" }, `and ${count - commits.length} more`)),
  );
}

/** @param {Held} call */
async function run({ id, seal, view, publishes }) {
  const consequence = publishes ? "What is published cannot be taken back from here." : view.stakes;
  if (!await confirmed("Run this call?", "Run", make("code", {}, summaryOf(view)), consequence)) return;
  await settle(id, async () => {
    /** @type {{ code: number, stopped: boolean, output: string, notes: string[] }} */
    const { code, stopped, output, notes } = await post("outbox/run", { id, seal });
    const failure = `${stopped ? "It ran out of time" : `It failed with exit code ${code}`}, and stays held.`;
    return { label: code === 0 ? "Done." : failure, tone: code === 0 ? "allow" : "deny", output, notes };
  });
}

/** @param {Held} call */
async function approve({ id, view }) {
  if (!await confirmed("Approve this call?", "Approve", make("code", {}, summaryOf(view)), "It goes through once, if its agent makes it again.")) return;
  await settle(id, () => post("outbox/approve", id).then(() => ({ label: "Approved. Tell the agent to try again.", tone: "allow" })));
}

/** @param {Held} call */
function discard({ id }) {
  return settle(id, () => post("outbox/discard", id).then(() => ({ label: "Discarded.", tone: "" })));
}

/**
 * @param {string} id
 * @param {() => Promise<Omit<Outcome, "isOver">>} action
 */
async function settle(id, action) {
  outcomes.set(id, { label: "Working…", tone: "", isOver: false });
  attempt(refresh);
  const outcome = await action().catch((/** @type {Error} */ error) => ({ label: error.message, tone: "deny" }));
  outcomes.set(id, { ...outcome, isOver: true });
  await Promise.all([refresh(), status.refresh()]);
}
