// The Waiting tab: keeps the cards in step with the desk, and announces new ones.

import { get } from "./api.js";
import { Card } from "./card.js";
import { part } from "./dom.js";

/**
 * @typedef {import("./card.js").View} View
 * @typedef {{ id: number, timeout_ms: number, left_ms: number, view: View | null }} Shown
 */

const TICK_MS = 250;

/** @type {Map<number, Card>} */
const cards = new Map();

/** @type {Notification | null} */
let notification = null;

/**
 * Runs until the desk stops answering, and then throws.
 * @param {() => void} bringForward Shows this tab.
 */
export async function watch(bringForward) {
  setInterval(() => cards.forEach((card) => card.tick()), TICK_MS);
  new ResizeObserver(lookForMovement).observe(part("cards"));
  window.addEventListener("focus", disturbAll);
  document.addEventListener("visibilitychange", disturbAll);
  offerNotifications();
  try {
    for (let seen = null; ; ) {
      /** @type {{ revision: number, cards: Shown[] }} */
      const board = await get("waiting", { seen });
      seen = board.revision;
      draw(board.cards);
      const newest = board.cards.findLast(({ view }) => view !== null)?.view;
      if (newest) announce(newest, bringForward);
    }
  } finally {
    draw([]);
  }
}

/** @param {boolean} [takeFocus] */
export async function show(takeFocus = true) {
  disturbAll();
  if (takeFocus) focusFirst();
}

/** @param {Shown[]} shown */
function draw(shown) {
  const [scrolled, wasEmpty] = [window.scrollY, cards.size === 0];
  const waiting = new Set(shown.map(({ id }) => id));
  for (const [id, card] of cards) {
    if (waiting.has(id)) continue;
    card.element.remove();
    cards.delete(id);
  }
  for (const { view, ...timing } of shown) {
    if (view === null) continue;
    const card = new Card(timing, view);
    cards.set(timing.id, card);
    part("cards").append(card.element);
  }
  part("idle").hidden = cards.size > 0;
  part("count").textContent = String(cards.size);
  part("count").classList.toggle("some", cards.size > 0);
  document.title = `${cards.size > 0 ? `(${cards.size}) ` : ""}askfirst desk`;
  lookForMovement();
  // A page that gets shorter scrolls by itself, which moves every card.
  if (window.scrollY !== scrolled) disturbAll();
  if (wasEmpty || document.activeElement === document.body) focusFirst();
  if (cards.size === 0) notification?.close();
}

/** The card that gets the focus was not the aim of a key that is on its way. */
function focusFirst() {
  const [first] = cards.values();
  first?.steadiness.disturb();
  first?.focus();
}

function lookForMovement() {
  cards.forEach((card) => card.steadiness.lookForMovement());
}

function disturbAll() {
  cards.forEach((card) => card.steadiness.disturb());
}

function offerNotifications() {
  const update = () => {
    part("notify").hidden = window.Notification?.permission !== "default";
  };
  part("notify").addEventListener("click", () => Notification.requestPermission().then(update));
  update();
}

/**
 * It names no argument, because a system keeps notifications and shows them on a locked screen.
 * @param {View} view
 * @param {() => void} bringForward
 */
function announce({ surface, tool, level, workspace, directory }, bringForward) {
  if (window.Notification?.permission !== "granted") return;
  notification?.close();
  const body = `${tool} (${level}) in ${workspace ?? directory}`;
  notification = new Notification(`${surface} needs your approval`, { body, icon: "icon.svg" });
  notification.addEventListener("click", () => {
    window.focus();
    bringForward();
  });
}
