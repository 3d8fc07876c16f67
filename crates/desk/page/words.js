// Small things that every tab says the same way.

import { make } from "./dom.js";

/** Many hosts begin an id with the time, so two sessions differ at its end. */
const TAG_LENGTH = 6;

/** @type {Record<string, [label: string, tone: string]>} By the answer, as the log names it. */
export const ANSWERS = {
  once: ["yes, once", "allow"],
  session: ["yes, this session", "allow"],
  always: ["yes, always", "allow"],
  disposable: ["yes, as scratch", "allow"],
  no: ["you said no", "deny"],
  silence: ["no answer", "deny"],
  nobody: ["nobody to ask", "deny"],
  expired: ["expired", "deny"],
  withdrawn: ["withdrawn", ""],
};

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun, plural = `${noun}s`) {
  return `${count.toLocaleString()} ${count === 1 ? noun : plural}`;
}

/**
 * @param {string} label
 * @param {string} [tone]
 */
export function badge(label, tone = "") {
  return make("span", { class: `badge ${tone}` }, label);
}

/** @param {string} time */
export function clockTime(time) {
  const date = new Date(time);
  const isToday = date.toDateString() === new Date().toDateString();
  const clock = date.toTimeString();
  return isToday ? clock.slice(0, 8) : `${date.toLocaleDateString([], { month: "short", day: "numeric" })}, ${clock.slice(0, 5)}`;
}

/** @param {string} time */
export function when(time) {
  return make("time", { class: "muted", datetime: time, title: new Date(time).toLocaleString() }, clockTime(time));
}

/** @param {string} session */
export function tagOf(session) {
  return session.length > 2 * TAG_LENGTH ? `…${session.slice(-TAG_LENGTH)}` : session;
}

/**
 * An agent, with a tag and a colour that its session has on every tab.
 * @param {{ surface: string | null, session: string | null }} origin
 */
export function who({ surface, session }) {
  const element = make("span", { class: "who" }, make("b", {}, surface ?? "an agent"));
  if (session === null) return element;
  const tag = make("span", { class: "session", title: `Session ${session}` }, tagOf(session));
  const hue = [...session].reduce((sum, character) => (sum * 31 + character.charCodeAt(0) * 137) % 360, 0);
  tag.style.setProperty("--hue", String(hue));
  element.append(" ", tag);
  return element;
}
