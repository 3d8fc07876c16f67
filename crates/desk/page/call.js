// A call as it is put to the user, on a card and in the outbox.

import { make, withCode } from "./dom.js";
import { diffOf, withPieces } from "./lines.js";
import { who } from "./words.js";

/**
 * @typedef {"session" | "always" | "disposable"} Grant
 * @typedef {object} View
 * @property {string} tool
 * @property {string} level
 * @property {string} surface
 * @property {string | null} session
 * @property {string | null} workspace
 * @property {string} directory
 * @property {import("./lines.js").Pieces} body
 * @property {import("./lines.js").Line[]} change
 * @property {string[]} reasons
 * @property {string | null} stakes
 * @property {{ answer: Grant, stores: string[] }[]} offers
 */

const SUMMARY_LENGTH = 200;

/** @param {View} view */
export function originOf(view) {
  const { workspace, directory } = view;
  const place = workspace === null ? `, with no workspace, in ${directory}` : ` in ${workspace}`;
  const elsewhere = workspace !== null && workspace !== directory && `, running in ${directory}`;
  return make("p", { class: "origin muted" }, who(view), place, elsewhere);
}

/** @param {View} view */
export function particularsOf({ body, change, reasons, stakes }) {
  return [
    make("div", { class: "arguments" }, body.length > 0 && withPieces(make("pre", {}), body), change.length > 0 && diffOf(change)),
    make("div", { class: "reasons" }, ...reasons.map((reason) => make("p", {}, ...withCode(reason)))),
    stakes !== null && make("p", { class: "note" }, make("b", {}, "What would be lost"), stakes),
  ];
}

/** @param {View} view */
export function summaryOf({ tool, body, change }) {
  const lines = body.length > 0 ? body : change.slice(0, 2).flatMap(({ text }) => text);
  const text = lines.map(([, piece]) => piece).join("").trim().replaceAll("\n", " ");
  return `${tool === "shell" ? "" : `${tool} `}${text.slice(0, SUMMARY_LENGTH)}`;
}
