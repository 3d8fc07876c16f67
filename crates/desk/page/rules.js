// The Rules tab.

import { get, post } from "./api.js";
import { button, confirmed, make, onSubmit, part, sync, withCode } from "./dom.js";
import { badge, tagOf } from "./words.js";

/**
 * @typedef {object} Listed
 * @property {unknown} key What the desk takes to remove it.
 * @property {string} group
 * @property {string} text
 * @property {string} layer
 * @property {string | null} session
 * @property {string | null} detail
 * @property {boolean} [isRemoved]
 * @typedef {object} Group
 * @property {string} name
 * @property {string} title
 * @property {string} meaning
 * @property {string} [tone]
 * @property {string} [example] Set if the page can add to it.
 * @property {string} [removal] What removing one loosens.
 */

const UNGUARDED = "What it matches may then run without asking.";

/** @type {Group[]} */
const GROUPS = [
  { name: "allow", title: "Allow", tone: "allow", meaning: "Runs without asking, everywhere", example: "cargo test" },
  { name: "workspace", title: "Workspace", tone: "allow", meaning: "Runs without asking, in this workspace", example: "make deploy" },
  { name: "ask", title: "Ask", tone: "ask", meaning: "Asks in every mode", example: "write:migrations/**", removal: UNGUARDED },
  { name: "deny", title: "Deny", tone: "deny", meaning: "Refused in every mode", example: "terraform destroy", removal: UNGUARDED },
  { name: "access", title: "Access", meaning: "What commands get beyond the sandbox" },
  { name: "disposable", title: "Disposable", meaning: "Scratch: removed without a question" },
  { name: "program", title: "Programs", meaning: "Described by you", removal: "The gate then goes by what it knows of this program itself." },
];

/** Layers whose files are not the user's own. */
const FIXED_LAYERS = ["managed", "project"];

const boxes = GROUPS.map((group) => ({ group, list: make("ul", { "class": "rows", "data-empty": "None." }) }));

/** @type {Listed[]} */
let shown = [];
let requests = 0;

part("rule-lists").append(...boxes.map(({ group, list }) => box(group, list)));

export function enter() {
  shown = [];
}

/** A rule that is gone keeps its row until the tab is left, so that no other slides under the pointer. */
export async function refresh() {
  const request = ++requests;
  /** @type {{ rules: Listed[], ignored: string[] }} */
  const { rules, ignored } = await get("rules");
  if (request !== requests) return;
  const now = new Map(rules.map((listed) => [idOf(listed), listed]));
  const before = new Set(shown.map(idOf));
  shown = [...shown.map((old) => now.get(idOf(old)) ?? { ...old, isRemoved: true }), ...rules.filter((it) => !before.has(idOf(it)))];
  sync(part("ignored"), ignored, String, (text) => make("p", { class: "note ask" }, ...withCode(text)));
  for (const { group, list } of boxes) {
    sync(list, shown.filter((listed) => listed.group === group.name), idOf, (listed) => row(group, listed));
  }
}

/** @param {Listed} listed */
function idOf({ key }) {
  return JSON.stringify(key);
}

/**
 * @param {Group} group
 * @param {HTMLElement} list
 */
function box(group, list) {
  const { title, tone = "", meaning, example } = group;
  const heading = make("header", { class: tone }, make("h3", {}, title), make("span", { class: "muted" }, meaning));
  const section = make("section", { "class": "box group", "aria-label": `${title} rules` }, heading, list);
  if (example === undefined) return section;
  const field = { "name": "rule", "placeholder": `Such as ${example}`, "aria-label": `New ${title} rule` };
  const input = make("input", { ...field, required: "", autocomplete: "off", autocapitalize: "off", spellcheck: "false" });
  const form = section.appendChild(make("form", { class: "add" }, input, make("button", {}, "Add")));
  onSubmit(form, (value) => add(group, value("rule"), form));
  return section;
}

/**
 * @param {Group} group
 * @param {Listed} listed
 */
function row(group, listed) {
  const { text, layer, session, detail, isRemoved } = listed;
  const label = isRemoved ? "Removed" : "Remove";
  const remover = button(label, { "class": "quiet item", "aria-label": `${label} ${text}` }, () => remove(group, listed));
  if (isRemoved) remover.ariaDisabled = "true";
  return make(
    "li",
    {},
    make("div", { class: "grow" }, make(isRemoved ? "s" : "span", {}, make("code", {}, text)), detail && make("p", { class: "muted" }, detail)),
    layer !== "user" && layer !== group.name && badge(session === null ? layer : `session ${tagOf(session)}`),
    !FIXED_LAYERS.includes(layer) && remover,
  );
}

/**
 * @param {Group} group
 * @param {string} rule
 * @param {HTMLFormElement} form
 */
async function add({ name, tone, meaning }, rule, form) {
  if (tone === "allow" && !await confirmed("Add this rule?", "Allow", make("code", {}, rule), `${meaning}.`)) return "";
  /** @type {{ is_new: boolean, warnings: string[] }} */
  const added = await post("rules/add", { tab: name, rule });
  form.reset();
  await refresh();
  return [added.is_new ? "Saved." : "That rule was there already.", ...added.warnings].join(" ");
}

/**
 * @param {Group} group
 * @param {Listed} listed
 */
async function remove({ removal }, { key, text }) {
  if (removal && !await confirmed("Remove this?", "Remove", make("code", {}, text), removal)) return;
  await post("rules/remove", key);
  await refresh();
}
