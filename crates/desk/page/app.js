// Signs the page in, and switches between its tabs.

import { Refused, signIn } from "./api.js";
import * as connectors from "./connectors.js";
import { attempt, part } from "./dom.js";
import * as log from "./log.js";
import * as mode from "./mode.js";
import * as rules from "./rules.js";
import * as waiting from "./waiting.js";

/** @type {Record<string, { show: (takeFocus: boolean) => Promise<unknown> }>} */
const PANELS = { waiting, rules, connectors, mode, log };

/** @type {Record<string, number>} */
const ARROWS = { ArrowLeft: -1, ArrowRight: 1 };

const tabs = [...part("tabs").querySelectorAll("button")];

/**
 * @param {HTMLElement | null} chosen
 * @param {boolean} [takeFocus] Whether the panel may take the focus from the row of tabs.
 */
function select(chosen, takeFocus = true) {
  for (const tab of tabs) {
    const name = tab.getAttribute("aria-controls") ?? "";
    tab.ariaSelected = String(tab === chosen);
    tab.tabIndex = tab === chosen ? 0 : -1;
    part(name).hidden = tab !== chosen;
    if (tab === chosen) attempt(() => PANELS[name].show(takeFocus));
  }
}

function wireTabs() {
  tabs.forEach((tab, index) => {
    tab.addEventListener("click", () => select(tab));
    tab.addEventListener("keydown", ({ key }) => {
      const next = key in ARROWS && tabs.at((index + ARROWS[key]) % tabs.length);
      if (!next) return;
      next.focus();
      select(next, false);
    });
  });
  part("tabs").hidden = false;
}

/** @param {unknown} error */
function close(error) {
  const isRefusal = error instanceof Refused;
  select(null);
  part("tabs").hidden = true;
  part("closed-why").textContent = isRefusal ? error.message : "The desk has stopped.";
  part("closed-remedy").textContent = isRefusal
    ? "For a new link, press Enter in the terminal where askfirst desk runs."
    : "The calls that were waiting have been refused. Run askfirst desk to start it again.";
  part("closed").hidden = false;
}

async function start() {
  const link = location.hash.slice(1);
  history.replaceState(null, "", "/");
  if (link === "") throw new Refused(401, "This page keeps no secret when it is reloaded.");
  await signIn(link);
  // Holding a lock asks the browser not to freeze the tab while it is in the background.
  navigator.locks?.request("desk", { mode: "shared" }, () => new Promise(() => {}));
  wireTabs();
  select(tabs[0]);
  await waiting.watch(() => select(tabs[0]));
}

// A new link that is pasted into this tab differs only in its fragment, and would load nothing.
window.addEventListener("hashchange", () => location.reload());
start().catch(close);
