// Text and diffs, as the desk has prepared them.

import { make } from "./dom.js";

/**
 * @typedef {[kind: string, text: string][]} Pieces
 * @typedef {{ side: "both" | "old" | "new" | "neither", numbers: (number | null)[], text: Pieces }} Line
 */

const SIGNS = { both: " ", old: "-", new: "+", neither: "" };

/** The browser lays out a block only when it comes near the screen. */
const BLOCK_LINES = 500;

/**
 * @template {HTMLElement} Parent
 * @param {Parent} parent
 * @param {Pieces} pieces
 */
export function withPieces(parent, pieces) {
  for (const [kind, text] of pieces) parent.append(kind === "plain" ? text : make("span", { class: `piece-${kind}` }, text));
  return parent;
}

/** @param {Line[]} lines */
export function diffOf(lines) {
  const highest = lines.reduce((most, { numbers }) => Math.max(most, ...numbers.map(Number)), 0);
  const diff = make("div", { class: highest > 0 ? "diff numbered" : "diff" });
  diff.style.setProperty("--digits", String(Math.max(2, String(highest).length)));
  for (let start = 0; start < lines.length; start += BLOCK_LINES) {
    diff.append(make("div", start > 0 ? { class: "later" } : {}, ...lines.slice(start, start + BLOCK_LINES).map(row)));
  }
  return diff;
}

/**
 * The numbers and the sign are attributes, so that copied text is the file's own.
 * @param {Line} line
 */
function row({ side, numbers: [before, after], text }) {
  const gutter = make("span", { "class": "gutter", "data-old": String(before ?? ""), "data-new": String(after ?? "") });
  const words = make(side === "old" ? "del" : side === "new" ? "ins" : "span", { "class": "words", "data-sign": SIGNS[side] });
  return make("div", { class: `line ${side}` }, gutter, withPieces(words, text));
}
