// The files that a step or a turn changed, each with its diff.

import { get } from "./api.js";
import { button, discloser, fill, make, sync } from "./dom.js";
import { diffOf } from "./lines.js";
import { redoButton, undoButton } from "./undo.js";
import { badge, counted } from "./words.js";

/**
 * @typedef {object} File
 * @property {string} key
 * @property {string} name
 * @property {"added" | "modified" | "deleted"} how
 * @property {(number | null)[]} modes
 * @property {(number | null)[]} sizes
 * @property {boolean} binary
 * @property {boolean} withheld
 * @property {number} added
 * @property {number} removed
 * @property {import("./lines.js").Line[] | null} lines Left out while they are many.
 * @property {string | null} undone_by
 */

const TONES = { added: "allow", deleted: "deny" };

export class Files {
  /** @type {string[]} Said above the files. */
  notes = [];
  #id;
  #onUndone;
  #requests = 0;
  #remarks = make("p", { class: "muted" }, "Reading…");
  #list = make("div", { class: "stack" });
  element = make("div", { class: "files stack", hidden: "" }, this.#remarks, this.#list);

  /**
   * @param {string} id Of a step or a turn.
   * @param {() => Promise<unknown>} onUndone
   */
  constructor(id, onUndone) {
    this.#id = id;
    this.#onUndone = onUndone;
  }

  async load() {
    const request = ++this.#requests;
    /** @type {{ files: File[], unlisted: number, why?: string }} */
    const { files, unlisted, why } = await get("diff", { id: this.#id })
      .catch((/** @type {Error} */ error) => ({ files: [], unlisted: 0, why: error.message }));
    if (request !== this.#requests) return;
    const more = unlisted > 0 && `${counted(unlisted, "more file")} changed. To see all: askfirst diff ${this.#id}`;
    this.#remarks.textContent = [why ?? (files.length === 0 && "No file differs."), ...this.notes, more].filter(Boolean).join(" ");
    // A file stands twice if somebody else changed it between two steps.
    const placed = files.map((file, place) => ({ file, nth: place - files.findIndex(({ key }) => key === file.key) }));
    sync(this.#list, placed, ({ file, nth }) => `${file.key} ${nth}`, ({ file, nth }) => this.#draw(file, nth));
  }

  /**
   * @param {File} file
   * @param {number} nth
   */
  #draw(file, nth) {
    const { key, name, how, added, removed, undone_by } = file;
    const body = make("div", undone_by === null ? {} : { hidden: "" });
    const loadAlone = async () => {
      /** @type {File | undefined} */
      const alone = (await get("diff", { id: this.#id, file: key })).files[nth];
      fill(body, alone?.lines ? diffOf(alone.lines) : remark(`This is too long for a page. To see it: askfirst diff ${this.#id}`));
    };
    fill(body, ...contentsOf(file), file.lines === null && button(`Show ${counted(added + removed, "changed line")}`, { class: "quiet more item" }, loadAlone));
    const bar = make(
      "header",
      { class: "bar" },
      discloser(body, async () => {}, make("code", {}, name)),
      how !== "modified" && badge(how, TONES[how]),
      undone_by !== null && badge("undone"),
      make("span", { class: "size" }, added > 0 && make("span", { class: "allow" }, `+${added}`), removed > 0 && make("span", { class: "deny" }, `−${removed}`)),
      make("span", { class: "action" }, undone_by === null
        ? undoButton("file", name, { id: this.#id, file: key }, this.#onUndone)
        : redoButton(name, { id: undone_by, file: key }, this.#onUndone)),
    );
    return make("section", { "class": "file", "aria-label": name }, bar, body);
  }
}

/** @param {File} file */
function contentsOf({ how, modes, sizes, binary, withheld, lines }) {
  const [before, after] = modes.map((mode) => mode?.toString(8));
  return [
    before && after && before !== after && remark(`Its mode changed from ${before} to ${after}.`),
    (after ?? before)?.startsWith("120") && remark("A symbolic link. Its line is where it leads."),
    binary && remark(`Not text, or not recorded: ${sizes.map((size) => size === null ? "nothing" : counted(size, "byte")).join(" → ")}.`),
    withheld && remark("It may hold secrets, so its lines are not shown."),
    // A file that comes or goes whole needs no heading to say where.
    lines !== null && lines.length > 0 && diffOf(lines.slice(how === "modified" ? 0 : 1)),
  ];
}

/** @param {string} text */
function remark(text) {
  return make("p", { class: "muted more" }, text);
}
