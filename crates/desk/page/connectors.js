// The Connectors tab.

import { get, post } from "./api.js";
import { button, confirmed, fill, make, onSubmit, part, sync, withCode } from "./dom.js";
import { badge, counted } from "./words.js";

/**
 * @typedef {"allow" | "ask" | "deny"} Verdict
 * @typedef {{ server: string, tool: string | null }} Subject
 * @typedef {object} Listed
 * @property {Subject} key
 * @property {string} server
 * @property {string | null} tool
 * @property {string | null} level
 * @property {Verdict} verdict Under the rulings alone.
 * @property {Verdict} outcome Under the rules and the mode too.
 * @property {string | null} why
 * @property {string | null} ruling
 * @property {string | null} changed
 */

const STANDINGS = { allow: "runs", ask: "asks", deny: "blocked" };
const FATES = { allow: "runs without asking", ask: "asks", deny: "is refused" };

/** @type {Record<string, { aim?: Verdict, loosens?: string }>} */
const CHOICES = {
  trust: { aim: "allow", loosens: "Its reads then run without asking, until the server or the tool changes." },
  allow: { aim: "allow", loosens: "It then runs without asking, whatever it changes, until the server or the tool changes." },
  ask: { aim: "ask", loosens: "It can then run whenever you approve it, even if it is blocked now." },
  block: { aim: "deny" },
  forget: { loosens: "It is then treated like a tool that you never ruled on." },
};

const form = /** @type {HTMLFormElement} */ (part("new-ruling"));
const report = part("ruling-report");
let requests = 0;

onSubmit(form, async (value) => {
  const [server, tool] = [value("server"), value("tool") || null];
  const said = await rule({ server: hex(server), tool: tool && hex(tool) }, { server, tool }, value("choice"));
  if (said) form.reset();
  return said;
});

export function enter() {
  report.replaceChildren();
}

export async function refresh() {
  const request = ++requests;
  /** @type {Listed[]} */
  const listed = await get("connectors");
  if (request !== requests) return;
  const names = [...new Set(listed.map(({ server }) => server))];
  sync(part("servers"), names, String, (name) =>
    make("section", { "class": "box group", "aria-label": name }, make("header", {}, make("h3", {}, name)), make("ul", { class: "rows" })));
  part("servers").querySelectorAll("ul").forEach((list, place) => {
    sync(list, listed.filter(({ server }) => server === names[place]), ({ tool }) => tool ?? "*", row);
  });
  part("no-servers").hidden = names.length > 0;
}

/** @param {Listed} listed */
function row(listed) {
  const { key, tool, level, verdict, outcome, why, ruling, changed } = listed;
  const labels = [
    verdict === "ask" && ((level ?? "read") === "read" ? "Trust" : "Allow"),
    verdict !== "ask" && "Ask",
    verdict !== "deny" && "Block",
    ruling !== null && "Forget",
  ];
  const choose = async (/** @type {string} */ label) => {
    const said = await rule(key, listed, label.toLowerCase(), verdict === "allow").catch((/** @type {Error} */ error) => error.message);
    fill(report, ...withCode(said));
  };
  return make(
    "li",
    {},
    badge(STANDINGS[outcome], outcome),
    make(
      "div",
      { class: "grow" },
      tool === null ? "All tools" : make("code", {}, tool),
      ruling !== null && make("span", { class: "muted" }, ` · your ruling: ${ruling}`),
      changed !== null && make("p", { class: "muted" }, `The ruling no longer holds: ${changed}`),
      why !== null && outcome !== (CHOICES[ruling ?? ""]?.aim ?? "ask") && make("p", { class: "muted" }, ...withCode(why)),
    ),
    ...labels.map((label) => label && button(label, { class: "quiet item" }, () => choose(label))),
  );
}

/**
 * Gives what came of it, or nothing if the user thought better of it.
 * @param {Subject} key
 * @param {Subject} names
 * @param {string} choice
 */
async function rule(key, { server, tool }, choice, onlyTightens = false) {
  const [{ aim, loosens }, subject] = [CHOICES[choice], `${server} ${tool ?? "(all tools)"}`];
  if (loosens && !onlyTightens && !await confirmed("Change this ruling?", "Change", make("code", {}, subject), loosens)) return "";
  /** @type {{ changed: number, tools: Listed[] }} */
  const { changed, tools } = await post("connectors", { ...key, choice: choice === "forget" ? null : choice });
  await refresh();
  const missed = tools.filter(({ outcome }) => aim && outcome !== aim);
  const done = changed === 0 ? "Nothing changed" : aim ? "Saved" : "Forgotten";
  if (missed.length > 0) {
    const [{ outcome, why }] = missed;
    const which = tool === null ? ` on ${missed.length} of ${counted(tools.length, "tool")}` : "";
    return `${changed === 0 ? done : `Saved, but it has no effect${which}`}. A call ${FATES[outcome]}: ${why}.`;
  }
  if (tools.length === 0) return aim ? `${done}. No tool of \`${server}\` has been seen yet, so check the name.` : `${done}.`;
  return tool === null && !aim ? `${done}.` : `${done}. A call to \`${subject}\` now ${FATES[tools[0].outcome]}.`;
}

/** @param {string} text */
function hex(text) {
  return [...new TextEncoder().encode(text)].map((byte) => byte.toString(16).padStart(2, "0")).join("");
}
