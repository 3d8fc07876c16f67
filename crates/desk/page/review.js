// The Review tab: the sessions of a workspace, and their turns.

import { get, scope } from "./api.js";
import { attempt, button, make, part, sync } from "./dom.js";
import { TurnBox } from "./turn.js";
import { badge, counted, when, who } from "./words.js";

/**
 * @typedef {import("./turn.js").Turn} Turn
 * @typedef {{ key: string, session: string, surface: string | null, last: string, prompt: string | null, steps: number, losses: number }} Session
 */

const PAGE_TURNS = 20;

/** @type {Map<string, TurnBox>} */
let boxes = new Map();
let wanted = { workspace: scope.workspace, session: /** @type {string | null} */ (null), turns: PAGE_TURNS };
let requests = 0;

const earlier = button("Show earlier turns", { hidden: "" }, () => {
  wanted.turns += PAGE_TURNS;
  return refresh();
});

part("turns").after(earlier);

export async function refresh() {
  if (wanted.workspace !== scope.workspace) wanted = { workspace: scope.workspace, session: null, turns: PAGE_TURNS };
  const request = ++requests;
  /** @type {{ sessions: Session[], turns: Turn[], has_more: boolean }} */
  const { sessions, turns, has_more } = await get("review", wanted);
  if (request !== requests) return;
  sync(part("sessions"), [null, ...sessions], (session) => session?.key ?? "", sessionRow);
  for (const choice of part("sessions").querySelectorAll("button")) choice.ariaPressed = String(choice.value === (wanted.session ?? ""));

  const before = boxes;
  boxes = new Map(turns.map((turn, place) => {
    const key = turn.turn?.id ?? turn.steps[0].id;
    const box = before.get(key) ?? new TurnBox(turn, place === 0, refresh);
    box.update(turn);
    return [key, box];
  }));
  sync(part("turns"), [...boxes.keys()], String, (key) => /** @type {TurnBox} */ (boxes.get(key)).element);
  part("review-none").hidden = turns.length > 0;
  earlier.hidden = !has_more;
}

/** @param {Session | null} session */
function sessionRow(session) {
  const label = session === null ? [make("b", {}, "All sessions")] : [
    make("span", { class: "spread" }, who(session), when(session.last)),
    session.prompt && make("span", { class: "clipped" }, session.prompt),
    make("span", { class: "spread muted" }, counted(session.steps, "step"), session.losses > 0 && badge(counted(session.losses, "loss", "losses"), "deny")),
  ];
  const choice = make("button", { type: "button", value: session?.key ?? "" }, ...label);
  choice.addEventListener("click", () => {
    wanted = { ...wanted, session: session?.key ?? null, turns: PAGE_TURNS };
    attempt(refresh);
  });
  return make("li", {}, choice);
}
