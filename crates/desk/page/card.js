// One waiting call.

import { post, retried } from "./api.js";
import { originOf, particularsOf } from "./call.js";
import { button, fill, make } from "./dom.js";
import { Steadiness } from "./steady.js";
import { badge } from "./words.js";

/**
 * @typedef {import("./call.js").View} View
 * @typedef {"once" | import("./call.js").Grant | { no: string }} Answer
 * @typedef {{ id: number, drawn: number, timeout_ms: number, left_ms: number, prompt: string | null }} Facts
 */

const SOON_SECONDS = 15;
const GRANT_LABELS = { session: "Yes, this session", always: "Yes, always", disposable: "Yes, and mark disposable" };

export class Card {
  /** Whether this page has sent an answer. */
  isAnswered = false;
  hasEnded = false;
  #facts;
  #deadline;
  #clock = make("span", { class: "clock", role: "timer" });
  #bar = make("div", { class: "time-left" });
  #particulars = make("div", { class: "stack" });
  #offers = make("div", { class: "stack" });
  #remark = make("p", { class: "remark ask", role: "alert" });
  #words = make("input", { "placeholder": "With a no: what to do instead", "aria-label": "Words for the agent", "maxlength": "1000" });
  #no = button("No", { class: "solid item" }, () => this.#refuse());

  /**
   * @param {Facts} facts
   * @param {View} view
   */
  constructor(facts, view) {
    this.view = view;
    this.#facts = facts;
    this.#deadline = performance.now() + facts.left_ms;
    const prompt = facts.prompt !== null && make("p", { class: "prompt muted" }, `“${facts.prompt}”`);
    this.element = make(
      "article",
      { "class": `box card ${view.level}`, "aria-label": `${view.surface} asks to use ${view.tool}` },
      this.#bar,
      make("header", {}, make("h2", {}, view.tool), badge(view.level), this.#clock, originOf(view), prompt),
      this.#particulars,
      this.#remark,
      make("div", { class: "answer" }, this.#no, this.#words, button("Yes, once", {}, () => this.#answer("once"))),
      this.#offers,
    );
    this.steadiness = new Steadiness(this.element);
    this.#words.addEventListener("keydown", (key) => key.key === "Enter" && !key.isComposing && this.#refuse());
    this.element.addEventListener("keydown", (key) => key.key === "Escape" && !key.isComposing && this.#refuse());
    // Keys that are on their way were meant for where the focus came from.
    this.#no.addEventListener("focus", ({ relatedTarget }) => {
      const isFromElsewhere = !(relatedTarget instanceof Node && this.element.contains(relatedTarget));
      if (isFromElsewhere && this.#no.matches(":focus-visible")) this.steadiness.disturb();
    });
    this.#draw(view);
    this.tick();
  }

  /**
   * @param {Facts} facts
   * @param {View} view
   */
  redraw(facts, view) {
    if (facts.drawn === this.#facts.drawn) return;
    this.#facts = facts;
    this.#draw(view);
    this.#remark.textContent = "Files have changed since this card appeared. It shows them as they are now.";
    this.steadiness.disturb();
  }

  /**
   * It keeps its size and its focus, so that a click or a key that was meant for it reaches no other card.
   * @param {string} why
   */
  end(why) {
    this.hasEnded = true;
    this.element.classList.add("ended");
    this.#clock.classList.remove("soon");
    this.#clock.textContent = why;
    for (const control of this.element.querySelectorAll("button")) control.ariaDisabled = "true";
  }

  focus() {
    this.steadiness.disturb();
    this.#no.focus({ preventScroll: true });
    this.element.scrollIntoView({ block: "nearest" });
  }

  tick() {
    if (this.hasEnded) return;
    const left = Math.max(0, this.#deadline - performance.now());
    const seconds = Math.ceil(left / 1000);
    this.#clock.textContent = `Refused in ${seconds} s`;
    this.#clock.classList.toggle("soon", seconds <= SOON_SECONDS);
    this.#bar.style.transform = `scaleX(${left / this.#facts.timeout_ms})`;
  }

  /** @param {View} view */
  #draw(view) {
    fill(this.#particulars, ...particularsOf(view));
    // A row for each thing that could be stored. This session and always share theirs.
    const rows = [
      { verb: "Allows", row: view.offers.filter(({ answer }) => answer !== "disposable") },
      { verb: "Counts as scratch", row: view.offers.filter(({ answer }) => answer === "disposable") },
    ];
    fill(this.#offers, ...rows.map(({ verb, row }) => row.length > 0 && make(
      "div",
      { class: "offers" },
      make("span", { class: "muted grow" }, verb, ...row[0].stores.map((rule) => make("code", {}, rule))),
      ...row.map(({ answer }) => button(GRANT_LABELS[answer], {}, () => this.#answer(answer))),
    )));
  }

  #refuse() {
    return this.#answer({ no: this.#words.value.trim() });
  }

  /** @param {Answer} answer */
  async #answer(answer) {
    if (this.hasEnded || !this.steadiness.admits()) return;
    this.steadiness.disturb();
    this.isAnswered = true;
    const { id, drawn } = this.#facts;
    await retried(() => post("answer", { id, drawn, answer })).catch((/** @type {Error} */ error) => {
      this.isAnswered = false;
      // An ended card has its outcome, and must not move those below it.
      if (!this.hasEnded) this.#remark.textContent = error.message;
    });
  }
}
