// The Rules tab.

import { get, post } from "./api.js";
import { attempt, button, confirmed, make, onSubmit, part, toast } from "./dom.js";
import { workspaces } from "./log.js";

/**
 * @typedef {{ tab: string, rule: string, layer: string, session?: string }} Listed
 * @typedef {{ workspace: string | null, rules: Listed[], ignored: string[] }} Listing
 * @typedef {{ tab: string, title: string, verdict: string, meaning: string, example: string }} Kind
 */

/** @type {Kind[]} */
const KINDS = [
  { tab: "allow", title: "Allow", verdict: "allow", meaning: "Runs without asking, everywhere", example: "cargo test" },
  { tab: "workspace", title: "Workspace", verdict: "allow", meaning: "Runs without asking, in this workspace", example: "make deploy" },
  { tab: "ask", title: "Ask", verdict: "ask", meaning: "Asks in every mode", example: "write:migrations/**" },
  { tab: "deny", title: "Deny", verdict: "deny", meaning: "Refused in every mode", example: "terraform destroy" },
];

/** Layers whose files are not the user's own. */
const FIXED_LAYERS = ["managed", "project"];

const chooser = /** @type {HTMLSelectElement} */ (part("workspace"));
const groups = KINDS.map((kind) => ({ kind, list: make("ul", { "class": "rows", "data-empty": "No rules." }) }));

part("rule-lists").append(...groups.map(({ kind, list }) => group(kind, list)));
chooser.addEventListener("change", () => attempt(show));

export async function show() {
  /** @type {Listing} */
  const listing = await get("rules", { workspace: chooser.value || null });
  const known = new Set([listing.workspace ?? "", ...[...chooser.options].map(({ value }) => value), ...await workspaces()]);
  chooser.replaceChildren(...[...known].sort().map((value) => make("option", { value }, value || "None")));
  chooser.value = listing.workspace ?? "";
  part("ignored").replaceChildren(...listing.ignored.map((text) => make("p", { class: "note ask" }, text)));
  for (const { kind, list } of groups) {
    list.replaceChildren(...listing.rules.filter(({ tab }) => tab === kind.tab).map((listed) => row(kind, listed)));
  }
}

/**
 * @param {Kind} kind
 * @param {HTMLElement} list
 */
function group(kind, list) {
  const field = { "name": "rule", "placeholder": `Such as ${kind.example}`, "aria-label": `New ${kind.title} rule` };
  const input = make("input", { ...field, required: "", autocomplete: "off", autocapitalize: "off", spellcheck: "false" });
  const form = make("form", { class: "add" }, input, make("button", {}, "Add"));
  onSubmit(form, async (value) => {
    if (await add(kind, value("rule"))) form.reset();
  });
  const heading = make("header", { class: kind.verdict }, make("h3", {}, kind.title), make("span", { class: "muted" }, kind.meaning));
  return make("section", { "class": "box group", "aria-label": `${kind.title} rules` }, heading, list, form);
}

/**
 * @param {Kind} kind
 * @param {Listed} listed
 */
function row(kind, listed) {
  const attributes = { "class": "quiet", "aria-label": `Remove ${listed.rule}` };
  return make(
    "li",
    {},
    make("code", { class: "grow" }, listed.rule),
    !["user", "workspace"].includes(listed.layer) && make("span", { class: "badge", title: listed.session ?? "" }, listed.layer),
    !FIXED_LAYERS.includes(listed.layer) && button("Remove", attributes, () => remove(kind, listed)),
  );
}

/**
 * @param {Kind} kind
 * @param {string} rule
 */
async function add({ tab, verdict, meaning }, rule) {
  if (verdict === "allow" && !await confirmed("Add this rule?", "Allow", make("code", {}, rule), `${meaning}.`)) return false;
  /** @type {{ is_new: boolean, warnings: string[] }} */
  const added = await post("rules/add", { tab, rule, workspace: chooser.value || null });
  toast([added.is_new ? "Saved." : "That rule was there already.", ...added.warnings].join(" "));
  await show();
  return true;
}

/**
 * @param {Kind} kind
 * @param {Listed} listed
 */
async function remove({ verdict }, { tab, rule, session }) {
  const consequence = "What it matches may then run without asking.";
  if (verdict !== "allow" && !await confirmed("Remove this rule?", "Remove", make("code", {}, rule), consequence)) return;
  await post("rules/remove", { tab, rule, session, workspace: chooser.value || null });
  toast("Removed.");
  await show();
}
