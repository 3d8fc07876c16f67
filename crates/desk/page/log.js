// The Log tab. The desk searches the whole log, and gives one page of it.

import { get } from "./api.js";
import { attempt, button, make, part, sync, withCode } from "./dom.js";
import { ANSWERS, badge, clockTime, counted, tagOf, when, who } from "./words.js";

/**
 * @typedef {object} Entry
 * @property {number} number
 * @property {string} summary
 * @property {string} time
 * @property {string} surface
 * @property {string | null} session
 * @property {string | null} workspace
 * @property {"allow" | "ask" | "deny"} verdict
 * @property {string} reason
 * @property {string | null} answer
 * @property {string | null} by
 * @property {boolean | null} ran For a question that a host asked.
 * @property {{ reached: string[], refused: string[] } | null} hosts
 * @typedef {{ key: string, session: string, surface: string, workspace: string | null, last: string }} Session
 * @typedef {{ rows: Entry[], counts: Record<string, number>, newer: number, sessions: Session[], unreadable: number }} Found
 */

/** @type {Record<string, [label: string, tone: string]>} For an entry with no answer. */
const VERDICTS = { allow: ["allowed", ""], ask: ["asked by host", "ask"], deny: ["denied", "deny"] };

const form = /** @type {HTMLFormElement} */ (part("log-search"));
const newer = button("Newer", {}, () => turnTo(pages.slice(0, -1)));
const older = button("Older", {}, () => turnTo([...pages, oldest]));

/** @type {number[]} Where each page after the first begins. */
let pages = [];
let oldest = 0;
let requests = 0;

part("log-pages").append(newer, older);
form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("input", () => {
  pages = [];
  attempt(refresh);
});

export async function refresh() {
  const request = ++requests;
  const search = Object.fromEntries([...new FormData(form)].map(([name, value]) => [name, String(value) || null]));
  /** @type {Found} */
  const { rows, counts, newer: skipped, sessions, unreadable } = await get("log", { ...search, before: pages.at(-1) });
  if (request !== requests) return;
  const total = counts[search.show ?? "all"];
  oldest = rows.at(-1)?.number ?? 0;
  sync(part("entries"), rows, ({ number }) => number, row);
  for (const count of form.querySelectorAll("output")) count.textContent = counts[count.dataset.of ?? ""].toLocaleString();
  const range = total > rows.length ? `${(skipped + 1).toLocaleString()}–${(skipped + rows.length).toLocaleString()} of ` : "";
  const damaged = unreadable > 0 ? `. ${counted(unreadable, "line")} of the log could not be read` : "";
  part("log-range").textContent = `${range}${counted(total, "decision")}${damaged}`;
  newer.ariaDisabled = pages.length === 0 ? "true" : null;
  older.ariaDisabled = skipped + rows.length >= total ? "true" : null;
  // Its options would move under the pointer.
  if (document.activeElement !== part("log-session")) offerSessions(sessions, search.session);
}

/** @param {number[]} starts */
async function turnTo(starts) {
  pages = starts;
  await refresh();
  window.scrollTo(0, 0);
}

/**
 * @param {Session[]} sessions
 * @param {string | null} chosen
 */
function offerSessions(sessions, chosen) {
  const label = (/** @type {Session} */ { surface, session, workspace, last }) =>
    [`${surface} ${tagOf(session)}`, workspace, clockTime(last)].filter(Boolean).join(" · ");
  const options = [["", "All sessions"], ...sessions.map((session) => [session.key, label(session)])];
  sync(part("log-session"), options, ([value]) => value, ([value, text]) => make("option", { value }, text));
  /** @type {HTMLSelectElement} */ (part("log-session")).value = chosen ?? "";
}

/**
 * @param {Entry} entry
 * @returns {[label: string, tone: string]}
 */
function outcomeOf({ verdict, answer, ran, hosts }) {
  if (hosts !== null) return hosts.refused.length > 0 ? ["network refused", "ask"] : ["network", ""];
  // A host sends no word of a no, nor of a question that is still open.
  if (ran !== null) return ran ? ["yes, in its host", "allow"] : ["no yes seen", "ask"];
  return answer === null ? VERDICTS[verdict] : ANSWERS[answer] ?? [answer, "ask"];
}

/** @param {Entry} entry */
function row(entry) {
  const { summary, time, workspace, verdict, reason, by, hosts } = entry;
  const answerer = by !== null && by !== "nobody" && ` (${by})`;
  const contacts = Object.entries(hosts ?? {}).filter(([, names]) => names.length > 0).map(([how, names]) => `${how} ${names.join(", ")}`);
  return make(
    "li",
    { class: "item", tabindex: "-1" },
    when(time),
    badge(...outcomeOf(entry)),
    make(
      "div",
      { class: "grow" },
      make("code", {}, summary),
      hosts ? make("p", { class: "muted" }, contacts.join("; ")) : verdict !== "allow" && make("p", { class: "muted" }, ...withCode(reason.replace(`\`${summary}\` `, "")), answerer),
    ),
    make("span", { class: "muted whose", title: workspace ?? "" }, who(entry), workspace && ` in ${workspace.split("/").at(-1)}`),
  );
}
