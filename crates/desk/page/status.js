// What stands above every tab: the workspace, the mode in force, and a rule file that cannot be read.

import { get } from "./api.js";
import { fill, make, part, withCode } from "./dom.js";
import { offer } from "./notify.js";

/**
 * @typedef {{ all: string[], chosen: string, in_force: string, loosest: string, capped_by: string, is_managed: boolean }} Modes
 * @typedef {object} Status
 * @property {string | null} workspace
 * @property {Modes | null} modes
 * @property {{ why: string, is_everywhere: boolean } | null} damage
 * @property {boolean} notifies
 * @property {boolean} is_away
 * @property {number} held
 */

/** @type {Status | undefined} */
let status;
let requests = 0;

export async function refresh() {
  const request = ++requests;
  /** @type {Status} */
  const now = await get("status");
  if (request === requests && JSON.stringify(now) !== JSON.stringify(status)) draw(status = now);
  offer(!now.notifies);
  return now;
}

/** Why the rules cannot be read, if they cannot. */
export function damage() {
  return status?.damage?.why;
}

/** @param {Status} status */
function draw({ workspace, modes, damage, is_away, held }) {
  part("workspace").textContent = workspace ?? "No workspace";
  part("mode-in-force").textContent = modes?.in_force ?? "refusing all";
  part("away").ariaChecked = String(is_away);
  part("away-note").hidden = !is_away;
  part("outbox-count").textContent = held > 0 ? String(held) : "";
  part("damage").hidden = damage === null;
  if (damage === null) return;
  const heading = `Every call${damage.is_everywhere ? "" : " in this workspace"} is being refused, because a rule file cannot be used.`;
  fill(part("damage"), make("b", {}, heading), ...withCode(damage.why));
}
