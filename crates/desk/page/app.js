// Starts the page, switches between its tabs, and keeps the visible one current.

import { pause, scope } from "./api.js";
import { stayConnected } from "./connection.js";
import * as connectors from "./connectors.js";
import { fill, make, part, withCode } from "./dom.js";
import * as log from "./log.js";
import * as mode from "./mode.js";
import * as outbox from "./outbox.js";
import * as review from "./review.js";
import * as rules from "./rules.js";
import "./shortcuts.js";
import * as status from "./status.js";
import * as waiting from "./waiting.js";
import * as workspace from "./workspace.js";

/**
 * @typedef {object} Panel
 * @property {(takeFocus: boolean) => void} [enter] It comes into view, or the workspace changes.
 * @property {() => Promise<unknown>} [refresh]
 */

const REFRESH_MS = 1500;

/** @type {Record<string, Panel>} */
const PANELS = { waiting, review, outbox, log, rules, connectors, mode };

const tabs = [...part("tabs").querySelectorAll("button")];
const nameOf = (/** @type {Element} */ tab) => tab.getAttribute("aria-controls") ?? "";

// The fragment is a link's token, or else the tab and the workspace that a reload comes back to.
const [first, folder] = location.hash.slice(1).split("/");
const link = first in PANELS ? "" : first;
let current = first in PANELS ? first : "waiting";
let isSignedIn = false;

/**
 * @param {string} name
 * @param {boolean} [takeFocus] Whether the panel may take the focus from the row of tabs.
 */
function select(name, takeFocus = true) {
  current = name;
  for (const tab of tabs) {
    const isChosen = isSignedIn && nameOf(tab) === name;
    tab.ariaSelected = String(isChosen);
    tab.tabIndex = isChosen ? 0 : -1;
    part(nameOf(tab)).hidden = !isChosen;
  }
  history.replaceState(null, "", `/#${name}/${scope.workspace ?? ""}`);
  part("failure").hidden = true;
  if (!isSignedIn) return;
  PANELS[name].enter?.(takeFocus);
  refresh();
}

/** A panel that cannot be read is hidden, so that it never passes for an empty one. */
async function refresh() {
  const name = current;
  await workspace.chooseIfNone();
  const [, drawn] = await Promise.allSettled([status.refresh(), PANELS[name].refresh?.()]);
  if (name !== current) return;
  const why = drawn.status === "rejected" ? String(drawn.reason.message) : "";
  const isExplained = !part("connection").hidden || why === status.damage();
  part(name).classList.toggle("unreadable", why !== "");
  fill(part("failure"), make("b", {}, "This tab cannot be shown."), ...withCode(why)).hidden = why === "" || isExplained;
}

async function keepCurrent() {
  for (;;) {
    const began = performance.now();
    if (isSignedIn && !document.hidden) await refresh();
    // What is slow to read is read less often.
    await pause(Math.max(REFRESH_MS, 10 * (performance.now() - began)));
  }
}

tabs.forEach((tab, index) => {
  tab.addEventListener("click", () => select(nameOf(tab)));
  tab.addEventListener("keydown", ({ key }) => {
    const place = { ArrowLeft: index - 1, ArrowRight: (index + 1) % tabs.length, Home: 0, End: -1 }[key];
    const next = place !== undefined && tabs.at(place);
    if (!next) return;
    next.focus();
    select(nameOf(next), false);
  });
});
part("mode-in-force").addEventListener("click", () => select("mode"));
document.addEventListener("visibilitychange", () => isSignedIn && !document.hidden && refresh());
// A new link that is pasted into this tab differs only in its fragment, and would load nothing.
window.addEventListener("hashchange", () => location.reload());
workspace.onChosen(() => select(current, false));

scope.workspace = /^([0-9a-f]{2})+$/.test(folder ?? "") ? folder : null;
select(current);
keepCurrent();
stayConnected(link, async (hasSignedIn) => {
  if (hasSignedIn) await workspace.chooseIfNone().then(status.refresh);
  isSignedIn = hasSignedIn;
  document.body.classList.toggle("signed-out", !isSignedIn);
  select(current);
});
