// The Log tab, and undo.

import { get, post } from "./api.js";
import { attempt, button, confirmed, make, part, toast } from "./dom.js";

/**
 * @typedef {object} Entry
 * @property {number} number
 * @property {string} summary
 * @property {string} time
 * @property {string} surface
 * @property {string} [workspace]
 * @property {"allow" | "ask" | "deny"} verdict
 * @property {string} reason
 * @property {string} [answer]
 * @property {string} [checkpoint]
 * @typedef {{ changes: { action: string, path: string, name: string | null }[], missed: string[], notes: string[] }} Preview
 */

const POLL_MS = 1000;
const MAX_ROWS = 200;
const MAX_CHANGES = 50;

/** @type {Record<string, [label: string, tone: string]>} By answer, or else by verdict. */
const OUTCOMES = {
  allow: ["allowed", "allow"],
  ask: ["asked", "ask"],
  deny: ["denied", "deny"],
  no: ["you: no", "deny"],
  silence: ["silence", "deny"],
  nobody: ["nobody", "deny"],
};

const filter = /** @type {HTMLSelectElement} */ (part("log-filter"));

/** @type {Entry[]} Newest first. */
let entries = [];

filter.addEventListener("change", () => part("entries").replaceChildren(...rows(entries)));
setInterval(() => part("log").hidden || document.hidden || attempt(show), POLL_MS);

export async function show() {
  /** @type {Entry[]} */
  const fetched = await get("log", { after: latest() });
  // Another request may have brought some of them meanwhile.
  const fresh = fetched.filter(({ number }) => number > latest()).reverse();
  entries = [...fresh, ...entries].slice(0, MAX_ROWS);
  part("entries").prepend(...rows(fresh));
  for (const row of [...part("entries").children].slice(MAX_ROWS)) row.remove();
}

/** The workspaces in which agents have lately worked. */
export async function workspaces() {
  await attempt(show);
  return entries.flatMap(({ workspace }) => workspace ?? []);
}

function latest() {
  return entries.at(0)?.number ?? 0;
}

/** @param {Entry[]} some */
function rows(some) {
  return some.filter(({ verdict }) => filter.value === "" || verdict === filter.value).map(row);
}

/** @param {Entry} entry */
function row({ summary, time, surface, workspace, verdict, reason, answer, checkpoint }) {
  const [label, tone] = OUTCOMES[answer ?? verdict] ?? ["you: yes", "allow"];
  const when = new Date(time);
  const isToday = when.toDateString() === new Date().toDateString();
  const details = [surface, workspace?.split("/").at(-1), verdict !== "allow" && reason.replaceAll("`", "")];
  return make(
    "li",
    {},
    make("time", { class: "muted", datetime: time, title: when.toLocaleString() }, isToday ? when.toTimeString().slice(0, 8) : when.toLocaleDateString()),
    make("span", { class: `badge ${tone}` }, label),
    make("div", { class: "grow" }, make("code", {}, summary), make("p", { class: "muted" }, details.filter(Boolean).join(" · "))),
    checkpoint !== undefined && button("Undo", { class: "quiet" }, () => undo(checkpoint, summary)),
  );
}

/**
 * @param {string} id
 * @param {string} summary
 */
async function undo(id, summary) {
  /** @type {Preview} */
  const { changes, missed, notes } = await get("undo", { id });
  const caveats = [...missed.map((what) => `Cannot be put back: ${what}`), ...notes];
  if (changes.length === 0) return toast(["There is nothing to put back.", ...caveats].join(" "));
  const lines = changes.slice(0, MAX_CHANGES).map(({ action, path, name }) => make("li", {}, `${action} `, make("code", {}, name ?? path)));
  if (changes.length > MAX_CHANGES) lines.push(make("li", {}, `and ${changes.length - MAX_CHANGES} more`));
  const shown = [make("code", {}, summary), make("ul", { class: "muted" }, ...lines), ...caveats, "What this replaces is saved first."];
  if (!await confirmed("Undo this call?", "Undo", ...shown)) return;
  /** @type {Preview & { undo_id: string | null }} */
  const done = await post("undo", { id });
  const outcome = done.missed.length > 0 ? `Undone, except: ${done.missed.join("; ")}.` : "Undone.";
  toast(done.undo_id === null ? outcome : `${outcome} To take that back: askfirst undo ${done.undo_id}`);
}
