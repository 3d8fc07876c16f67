// Undo and redo, each after a preview of what it would change.

import { get, post } from "./api.js";
import { button, confirmed, make, toast } from "./dom.js";
import { badge } from "./words.js";

/**
 * @typedef {{ id: string, file?: string }} Pick A step or a turn, or one file of it.
 * @typedef {{ changes: [action: string, name: string][], unlisted: number, missed: string[], has_conflicts: boolean, notes: string[] }} Preview
 */

/** @type {Record<string, [label: string, tone: string]>} */
const ACTIONS = {
  "recreate": ["brings back", "allow"],
  "revert": ["changes back", "ask"],
  "remove": ["removes", "deny"],
  "set-mode": ["resets mode", ""],
  "stage": ["restages", ""],
  "reference": ["resets ref", ""],
  "stash": ["resets stash", ""],
};

/**
 * @param {"turn" | "step" | "file"} what
 * @param {string} subject
 * @param {Pick} pick
 * @param {() => Promise<unknown>} then
 */
export function undoButton(what, subject, pick, then) {
  const attributes = { "class": what === "turn" ? "undo" : "quiet undo", "aria-label": `Undo ${what} ${subject}` };
  return button(what === "turn" ? "Undo turn" : "Undo", attributes, () => takeBack("Undo", `Undo this ${what}?`, subject, pick).then(then));
}

/**
 * @param {string} subject
 * @param {Pick} undo The undo to take back.
 * @param {() => Promise<unknown>} then
 */
export function redoButton(subject, undo, then) {
  const title = undo.file ? "Redo this file?" : "Take back the undo of this?";
  return button("Redo", { "class": "quiet undo", "aria-label": `Redo ${subject}` }, () => takeBack("Redo", title, subject, undo).then(then));
}

/**
 * @param {"Undo" | "Redo"} verb
 * @param {string} title
 * @param {string} subject
 * @param {Pick} pick
 * @returns {Promise<void>}
 */
async function takeBack(verb, title, subject, pick) {
  /** @type {Preview} */
  const preview = await get("undo", pick);
  const force = make("input", { type: "checkbox" });
  const canAct = preview.changes.length > 0 || preview.has_conflicts;
  const isConfirmed = await confirmed(
    title,
    canAct ? verb : null,
    make("code", {}, subject),
    ...described(preview),
    preview.has_conflicts && make("label", {}, force, " Overwrite those later changes too"),
    make("p", { class: "muted" }, canAct ? "Whatever this replaces is saved first." : "There is nothing to put back."),
  );
  if (!isConfirmed) return;
  if (JSON.stringify(await get("undo", pick)) !== JSON.stringify(preview)) {
    return takeBack(verb, `Files changed just now. ${verb} all the same?`, subject, pick);
  }
  // An undo that changes nothing would still mark its step as undone.
  if (preview.changes.length === 0 && !force.checked) return toast("Nothing was put back.");
  /** @type {Preview} */
  const done = await post("undo", { force: force.checked }, pick);
  if (done.missed.length === 0) toast(verb === "Undo" ? "Undone." : "Redone.");
  else await confirmed(done.changes.length > 0 ? "Only part was put back" : "Nothing was put back", null, ...described(done));
}

/** @param {Preview} preview */
function described({ changes, unlisted, missed, has_conflicts, notes }) {
  const rows = changes.map(([action, name]) => make("li", {}, badge(...ACTIONS[action] ?? [action]), make("code", {}, name)));
  return [
    rows.length > 0 && make("ul", { class: "preview" }, ...rows, unlisted > 0 && make("li", { class: "muted" }, `and ${unlisted} more`)),
    missed.length > 0 && make("p", { class: "note deny" }, make("b", {}, has_conflicts ? "Left as they are" : "Cannot be put back"), missed.join("\n")),
    ...notes.map((note) => make("p", { class: "muted" }, note)),
  ];
}
