// One waiting call.

import { post } from "./api.js";
import { attempt, button, make, withCode } from "./dom.js";
import { Steadiness } from "./steady.js";

/**
 * @typedef {"session" | "always" | "disposable"} Grant
 * @typedef {"once" | Grant | { no: string }} Answer
 * @typedef {object} View
 * @property {string} tool
 * @property {string} level
 * @property {string} surface
 * @property {string | null} workspace
 * @property {string} directory
 * @property {[kind: string, text: string][]} body
 * @property {string[]} reasons
 * @property {string | null} stakes
 * @property {{ answer: Grant, stores: string[] }[]} offers
 */

const SOON_SECONDS = 15;
const GRANT_LABELS = { session: "Yes, this session", always: "Yes, always", disposable: "Yes, and mark disposable" };

export class Card {
  #id;
  #timeout;
  #deadline;
  #clock = make("span", { class: "clock", role: "timer" });
  #bar = make("div", { class: "time-left" });
  #words = make("input", { "placeholder": "With a no: what to do instead", "aria-label": "Words for the agent", "maxlength": "1000" });
  #no = button("No", { class: "solid" }, () => this.#refuse());

  /**
   * @param {{ id: number, timeout_ms: number, left_ms: number }} timing
   * @param {View} view
   */
  constructor({ id, timeout_ms, left_ms }, view) {
    this.#id = id;
    this.#timeout = timeout_ms;
    this.#deadline = performance.now() + left_ms;
    this.element = make(
      "article",
      { "class": `box card ${view.level}`, "aria-label": `${view.surface} asks to use ${view.tool}` },
      this.#bar,
      this.#heading(view),
      argumentsOf(view),
      make("div", { class: "reasons" }, ...view.reasons.map((reason) => make("p", {}, ...withCode(reason)))),
      view.stakes !== null && make("p", { class: "stakes" }, make("b", {}, "What would be lost"), view.stakes),
      make("div", { class: "answer" }, this.#no, this.#words, button("Yes, once", {}, () => this.#answer("once"))),
      ...this.#offers(view),
    );
    this.steadiness = new Steadiness(this.element);
    this.#words.addEventListener("keydown", (key) => {
      if (key.key === "Enter" && !key.isComposing) attempt(() => this.#refuse());
    });
    this.element.addEventListener("keydown", (key) => {
      if (key.key === "Escape" && !key.isComposing) attempt(() => this.#refuse());
    });
    this.tick();
  }

  focus() {
    this.#no.focus({ preventScroll: true });
  }

  tick() {
    const left = Math.max(0, this.#deadline - performance.now());
    const seconds = Math.ceil(left / 1000);
    this.#clock.textContent = `Refused in ${seconds} s`;
    this.#clock.classList.toggle("soon", seconds <= SOON_SECONDS);
    this.#bar.style.transform = `scaleX(${left / this.#timeout})`;
  }

  /** @param {View} view */
  #heading({ tool, level, surface, workspace, directory }) {
    const place = workspace === null ? `, with no workspace, in ${directory}` : ` in ${workspace}`;
    const elsewhere = workspace !== null && workspace !== directory && `, running in ${directory}`;
    return make(
      "header",
      {},
      make("h2", {}, tool),
      make("span", { class: "badge" }, level),
      this.#clock,
      make("p", { class: "origin muted" }, make("b", {}, surface), place, elsewhere),
    );
  }

  /**
   * A row for each thing that could be stored. This session and always share theirs.
   * @param {View} view
   */
  #offers({ offers }) {
    const rows = [
      { verb: "Allows", row: offers.filter(({ answer }) => answer !== "disposable") },
      { verb: "Counts as scratch", row: offers.filter(({ answer }) => answer === "disposable") },
    ];
    return rows.filter(({ row }) => row.length > 0).map(({ verb, row }) => make(
      "div",
      { class: "offers" },
      make("span", { class: "muted grow" }, verb, ...row[0].stores.map((rule) => make("code", {}, rule))),
      ...row.map(({ answer }) => button(GRANT_LABELS[answer], {}, () => this.#answer(answer))),
    ));
  }

  #refuse() {
    return this.#answer({ no: this.#words.value.trim() });
  }

  /** @param {Answer} answer */
  async #answer(answer) {
    if (!this.steadiness.admits()) return;
    this.steadiness.disturb();
    await post("answer", { id: this.#id, answer });
  }
}

/** @param {View} view */
function argumentsOf({ body }) {
  const block = make("pre", {});
  for (const [kind, text] of body) block.append(make("span", { class: `piece-${kind}` }, text));
  return block;
}
