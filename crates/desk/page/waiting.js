// The Waiting tab: keeps the cards in step with the desk, and says what became of each.

import { summaryOf } from "./call.js";
import { Card } from "./card.js";
import { button, make, part } from "./dom.js";
import { announce, withdrawAnnouncement } from "./notify.js";
import { ANSWERS, badge, when, who } from "./words.js";

/**
 * @typedef {import("./card.js").Facts & { view: import("./call.js").View | null }} Shown
 * @typedef {import("./card.js").Answer | "expired" | "withdrawn"} Outcome
 * @typedef {{ revision: number, cards: Shown[], ended: { id: number, outcome: Outcome }[] }} Board
 */

const TICK_MS = 250;
const MAX_OUTCOMES = 10;

/** After this long with no key and no pointer, nothing is on its way to a card. */
const IDLE_MS = 10_000;

/** @type {Record<string, string>} */
const ENDINGS = { expired: "Expired, so refused", withdrawn: "Withdrawn by its agent", lost: "Refused: the desk stopped" };

/** @type {Map<number, Card>} Those that ended by themselves stay until the user moves on. */
const cards = new Map();

const clear = button("Clear ended calls", { class: "quiet", hidden: "" }, async () => tidy());
let lastInput = -Infinity;

part("waiting-actions").prepend(clear);
setInterval(() => cards.forEach((card) => card.tick()), TICK_MS);
new ResizeObserver(lookForMovement).observe(document.body);
window.addEventListener("focus", disturbAll);
document.addEventListener("visibilitychange", disturbAll);
for (const input of ["keydown", "pointerdown", "pointermove"]) {
  window.addEventListener(input, () => lastInput = performance.now(), true);
}

/** @param {boolean} takeFocus */
export function enter(takeFocus) {
  disturbAll();
  tidy(takeFocus);
}

/** @param {Board} board */
export function draw({ cards: shown, ended }) {
  const [scrolled, wasEmpty, hadNoneWaiting] = [window.scrollY, cards.size === 0, waiting().length === 0];
  const outcomes = new Map(ended.map(({ id, outcome }) => [id, outcome]));
  const stillWaits = new Set(shown.map(({ id }) => id));
  let hasMovedOn = false;
  for (const [id, card] of cards) {
    if (card.hasEnded || stillWaits.has(id)) continue;
    const outcome = outcomes.get(id) ?? "lost";
    const name = typeof outcome === "string" ? outcome : "no";
    card.end(ENDINGS[name] ?? `Answered: ${ANSWERS[name][0]}`);
    recordOutcome(card.view, name);
    hasMovedOn ||= card.isAnswered && !(name in ENDINGS);
  }
  let hasNew = false;
  for (const { view, ...facts } of shown) {
    if (view === null) continue;
    const known = cards.get(facts.id);
    if (known) {
      known.redraw(facts, view);
      continue;
    }
    const card = new Card(facts, view);
    cards.set(facts.id, card);
    part("cards").append(card.element);
    announce(view);
    hasNew = true;
  }
  const isIdle = performance.now() - lastInput > IDLE_MS;
  if (hasMovedOn || hasNew && (wasEmpty || hadNoneWaiting && isIdle)) tidy();
  count();
  // A page that gets shorter scrolls by itself, which moves every card.
  if (window.scrollY !== scrolled) disturbAll();
}

/** For a desk that is gone. The next one numbers its cards afresh. */
export function abandon() {
  draw({ revision: 0, cards: [], ended: [] });
  tidy(false);
}

function waiting() {
  return [...cards.values()].filter((card) => !card.hasEnded);
}

/** Takes the ended cards away, and gives the focus to the first that waits, unless one has it. */
function tidy(takeFocus = true) {
  for (const [id, card] of cards) {
    if (!card.hasEnded) continue;
    card.element.remove();
    cards.delete(id);
  }
  count();
  if (takeFocus && !part("cards").contains(document.activeElement)) waiting().at(0)?.focus();
}

function count() {
  const { length } = waiting();
  clear.hidden = cards.size === length;
  part("idle").hidden = cards.size > 0;
  part("waiting-count").textContent = length > 0 ? String(length) : "";
  document.title = `${length > 0 ? `(${length}) ` : ""}askfirst desk`;
  if (length === 0) withdrawAnnouncement();
  lookForMovement();
}

/**
 * @param {import("./call.js").View} view
 * @param {string} name
 */
function recordOutcome(view, name) {
  const [label, tone] = ANSWERS[name] ?? ["refused", "deny"];
  const call = make("code", { class: "grow clipped" }, summaryOf(view));
  part("outcomes").prepend(make("li", {}, when(new Date().toISOString()), badge(label, tone), call, who(view)));
  part("outcomes").children.item(MAX_OUTCOMES)?.remove();
  part("ended").hidden = false;
}

function lookForMovement() {
  cards.forEach((card) => card.steadiness.lookForMovement());
}

function disturbAll() {
  cards.forEach((card) => card.steadiness.disturb());
}
