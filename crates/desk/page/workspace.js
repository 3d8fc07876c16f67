// Choosing the workspace that Review, Rules, Connectors and Mode are about.

import { get, scope } from "./api.js";
import { attempt, fill, make, part } from "./dom.js";
import { when } from "./words.js";

/** @typedef {{ key: string, name: string, last: string | null }} Offered */

const dialog = /** @type {HTMLDialogElement} */ (part("chooser"));
const field = /** @type {HTMLInputElement} */ (part("chooser-field"));

/** @type {Offered[]} */
let offered = [];
let marked = 0;
let listing = Promise.resolve();
let tell = () => {};

/** @param {() => void} listener */
export function onChosen(listener) {
  tell = listener;
}

export async function chooseIfNone() {
  const known = scope.workspace === null ? await get("workspaces").catch(() => []) : [];
  scope.workspace ??= known.at(0)?.key ?? null;
}

part("workspace").addEventListener("click", () => {
  field.value = "";
  dialog.showModal();
  attempt(() => listing = list());
});
field.addEventListener("input", () => attempt(() => listing = list()));
field.addEventListener("keydown", (key) => {
  const step = { ArrowDown: 1, ArrowUp: offered.length - 1 }[key.key];
  if (step === undefined && key.key !== "Enter") return;
  key.preventDefault();
  if (step === undefined) attempt(() => listing.then(() => choose(offered.at(marked))));
  else mark((marked + step) % offered.length);
});

async function list() {
  const typed = field.value;
  /** @type {Offered[]} */
  const found = await get("workspaces", { typed });
  if (typed !== field.value) return;
  offered = found;
  fill(part("chooser-list"), ...offered.map((folder, place) => {
    const name = make("code", { class: "grow" }, folder.name);
    const option = make("li", { id: `folder-${place}`, role: "option" }, name, folder.last && when(folder.last));
    option.addEventListener("click", () => choose(folder));
    return option;
  }));
  mark(0);
}

/** @param {number} place */
function mark(place) {
  marked = place;
  [...part("chooser-list").children].forEach((option, other) => option.ariaSelected = String(other === place));
  part("chooser-list").children.item(place)?.scrollIntoView({ block: "nearest" });
  field.setAttribute("aria-activedescendant", `folder-${place}`);
}

/** @param {Offered | undefined} folder */
function choose(folder) {
  if (folder === undefined) return;
  scope.workspace = folder.key;
  dialog.close();
  tell();
}
