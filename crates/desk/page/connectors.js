// The Connectors tab.

import { get, post } from "./api.js";
import { button, confirmed, make, onSubmit, part, toast } from "./dom.js";

/**
 * @typedef {object} Listed
 * @property {string} server
 * @property {string | null} tool
 * @property {string | null} level
 * @property {"allow" | "ask" | "deny"} verdict
 * @property {string | null} ruling
 * @property {string | null} changed
 */

const STANDINGS = { allow: "trusted", ask: "asks", deny: "blocked" };

/** @type {Record<string, string>} */
const LOOSENINGS = {
  trust: "Its reads then run without asking, until the server or the tool changes.",
  ask: "It can then run whenever you approve it, even if it is blocked now.",
  forget: "It is then treated like a tool that you never ruled on.",
};

const form = /** @type {HTMLFormElement} */ (part("new-ruling"));

onSubmit(form, async (value) => {
  if (await rule({ server: value("server"), tool: value("tool") || null }, value("choice"))) form.reset();
});

export async function show() {
  /** @type {Listed[]} */
  const listed = await get("connectors");
  const groups = [...new Set(listed.map(({ server }) => server))].map((name) => make(
    "section",
    { "class": "box group", "aria-label": name },
    make("header", {}, make("h3", {}, name)),
    make("ul", { class: "rows" }, ...listed.filter(({ server }) => server === name).map(row)),
  ));
  const none = make("ul", { "class": "box rows", "data-empty": "No rulings yet, and askfirst mcp has seen no tools." });
  part("servers").replaceChildren(...(groups.length > 0 ? groups : [none]));
}

/** @param {Listed} listed */
function row(listed) {
  const { tool, level, verdict, ruling, changed } = listed;
  const choices = [
    verdict === "ask" && (level ?? "read") === "read" && "Trust",
    verdict !== "ask" && "Ask",
    verdict !== "deny" && "Block",
    ruling !== null && "Forget",
  ];
  const choose = (/** @type {string} */ label) =>
    button(label, { class: "quiet" }, () => rule(listed, label.toLowerCase(), ruling === "trust" && label !== "Trust"));
  return make(
    "li",
    {},
    make(
      "div",
      { class: "grow" },
      tool === null ? "All tools" : make("code", {}, tool),
      " ",
      make("span", { class: `badge ${verdict}` }, STANDINGS[verdict]),
      changed !== null && make("p", { class: "muted" }, `No longer trusted: ${changed}`),
    ),
    ...choices.filter((label) => label !== false).map(choose),
  );
}

/**
 * @param {{ server: string, tool: string | null }} subject
 * @param {string} choice
 * @param {boolean} [onlyTightens]
 */
async function rule({ server, tool }, choice, onlyTightens = false) {
  const [consequence, subject] = [LOOSENINGS[choice], make("code", {}, `${server} ${tool ?? "(all tools)"}`)];
  if (consequence && !onlyTightens && !await confirmed("Change this ruling?", "Change", subject, consequence)) return false;
  await post("connectors", { server, tool, choice: choice === "forget" ? null : choice });
  toast("Saved.");
  await show();
  return true;
}
