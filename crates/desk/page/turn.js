// One turn: the user's prompt, the steps that the agent took for it, and all that they changed.

import { attempt, discloser, make, sync, withCode } from "./dom.js";
import { Files } from "./files.js";
import { redoButton, undoButton } from "./undo.js";
import { badge, counted, when, who } from "./words.js";

/**
 * @typedef {object} Step
 * @property {string} id
 * @property {string} time
 * @property {string} label
 * @property {number | null} status
 * @property {number} files
 * @property {string[]} git
 * @property {boolean} complete
 * @property {string | null} doubt
 * @property {string | null} lost
 * @property {string[]} refused
 * @property {boolean} undone
 * @property {string[]} undone_by
 * @typedef {object} Turn
 * @property {{ id: string, prompt: string } | null} turn
 * @property {string | null} surface
 * @property {string | null} session
 * @property {number} files
 * @property {Step[]} steps
 */

/** Of a longer turn, only this many of the last steps are listed at first, and those that need attention. */
const FEW_STEPS = 8;

export class TurnBox {
  #heading = make("div", {});
  #steps = make("ul", { class: "steps" });
  #more = make("div", {});
  #changes = make("div", {});
  /** @type {Map<string, Files>} By the id of a step or of the turn. */
  #files = new Map();
  #drawnFrom = "";
  #listsAll = false;
  #onUndone;

  /**
   * @param {Turn} turn
   * @param {boolean} isOpen Whether its changes show at once.
   * @param {() => Promise<unknown>} onUndone
   */
  constructor({ turn, steps }, isOpen, onUndone) {
    this.#onUndone = onUndone;
    this.#filesOf(turn?.id ?? steps[steps.length - 1].id).element.hidden = !isOpen;
    this.element = make("section", { "class": "box turn", "aria-label": turn?.prompt ?? "Calls" }, this.#heading, this.#more, this.#steps, this.#changes);
  }

  /** @param {Turn} shown */
  update(shown) {
    const drawnFrom = JSON.stringify([shown, this.#listsAll]);
    if (drawnFrom === this.#drawnFrom) return;
    this.#drawnFrom = drawnFrom;
    const { turn, steps, files } = shown;
    const needsAttention = (/** @type {Step} */ { lost, refused, complete }) => lost !== null || refused.length > 0 || !complete;
    const listed = steps.filter((step, place) => this.#listsAll || place >= steps.length - FEW_STEPS || needsAttention(step));
    const unlisted = steps.length - listed.length;
    sync(this.#heading, [shown], () => "", () => this.#drawHeading(shown));
    sync(this.#more, unlisted > 0 ? [unlisted] : [], () => "", () => this.#drawMore(unlisted, shown));
    sync(this.#steps, listed, ({ id }) => id, (step) => this.#drawStep(step));
    sync(this.#changes, turn && files > 0 ? [{ id: turn.id, files }] : [], () => "", ({ id }) => this.#drawChanges(id, files));
    for (const shownFiles of this.#files.values()) if (!shownFiles.element.hidden) attempt(() => shownFiles.load());
  }

  /** @param {Turn} shown */
  #drawHeading(shown) {
    const { turn, steps } = shown;
    const isUndone = steps.every(({ undone }) => undone);
    const undos = new Set(steps.flatMap(({ undone_by }) => undone_by));
    const title = make("h3", { class: turn ? "item" : "item muted", tabindex: "-1" }, turn?.prompt ?? "Calls with no prompt on record");
    const facts = make("p", { class: "muted" }, who(shown), " · ", when(steps[steps.length - 1].time), ` · ${counted(steps.length, "step")}`);
    return make(
      "header",
      { class: "bar" },
      make("div", { class: "grow" }, title, facts),
      turn && isUndone && badge("undone"),
      turn && !isUndone && undoButton("turn", turn.prompt, { id: turn.id }, this.#onUndone),
      turn && isUndone && undos.size === 1 && redoButton(turn.prompt, { id: [...undos][0] }, this.#onUndone),
    );
  }

  /**
   * @param {number} count
   * @param {Turn} shown
   */
  #drawMore(count, shown) {
    const more = make("button", { type: "button", class: "quiet more item" }, `Show ${counted(count, "earlier step")}`);
    more.addEventListener("click", () => {
      this.#listsAll = true;
      this.update(shown);
      this.#steps.querySelector("button")?.focus();
    });
    return more;
  }

  /** @param {Step} step */
  #drawStep({ id, time, label, status, files, git, complete, doubt, lost, refused, undone, undone_by }) {
    const shownFiles = this.#filesOf(id);
    shownFiles.notes = [doubt, git.length > 0 ? `In git it changed: ${git.join(", ")}.` : null].flatMap((note) => note ?? []);
    const bar = make(
      "div",
      { class: "bar" },
      discloser(shownFiles.element, () => shownFiles.load(), make("code", { class: "clipped", title: label }, label)),
      status !== null && status !== 0 && badge(`exit ${status}`, "ask"),
      undone_by.length > 0 && badge(undone ? "undone" : "partly undone"),
      make("span", { class: "muted size" }, files > 0 ? counted(files, "file") : git.length > 0 && "git"),
      when(time),
      make(
        "span",
        { class: "action" },
        undone && undone_by.length > 0 && redoButton(label, { id: undone_by[0] }, this.#onUndone),
        !undone && (files > 0 || git.length > 0 || refused.length === 0) && undoButton("step", label, { id }, this.#onUndone),
      ),
    );
    const alert = (/** @type {string} */ tone, /** @type {string} */ heading, /** @type {string} */ text) =>
      make("p", { class: `note ${tone}` }, make("b", {}, heading), ...withCode(text));
    return make(
      "li",
      undone ? { class: "undone" } : {},
      bar,
      lost !== null && !undone && alert("deny", "Work was lost", lost),
      !complete && alert("deny", "Not all was saved", "An undo cannot bring back all that this step replaced."),
      refused.length > 0 && alert("ask", "The sandbox refused", `It was not allowed to ${refused.join(", or ")}.`),
      shownFiles.element,
    );
  }

  /**
   * @param {string} id
   * @param {number} count
   */
  #drawChanges(id, count) {
    const files = this.#filesOf(id);
    const bar = make("div", { class: "bar" }, discloser(files.element, () => files.load(), `${counted(count, "file")} changed in this turn`));
    return make("div", { class: "changes" }, bar, files.element);
  }

  /** @param {string} id */
  #filesOf(id) {
    const files = this.#files.get(id) ?? new Files(id, this.#onUndone);
    this.#files.set(id, files);
    return files;
  }
}
