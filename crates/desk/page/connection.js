// Keeps the page signed in and in step with the desk, and says so when it is not.

import { Refused, get, pause, signIn } from "./api.js";
import { fill, make, part, withCode } from "./dom.js";
import * as waiting from "./waiting.js";

const RETRY_MS = 1000;
const SILENT = "The desk does not answer. This page keeps trying.";
const SILENT_REMEDY = "If it has stopped, the calls that waited were refused. `askfirst desk` starts it again.";
const SIGNED_OUT_REMEDY = "For a new link, press Enter in the terminal where `askfirst desk` runs.";

/**
 * Runs for as long as the page is open.
 * @param {string} link
 * @param {(isSignedIn: boolean) => Promise<void>} onChange
 */
export async function stayConnected(link, onChange) {
  // Holding a lock asks the browser not to freeze the tab while it is in the background.
  navigator.locks?.request("desk", { mode: "shared" }, () => new Promise(() => {}));
  let refusal = "";
  for (;; await pause(RETRY_MS)) {
    try {
      await signIn(link);
      [link, refusal] = ["", ""];
      await onChange(true);
      await follow();
    } catch (error) {
      if (!(error instanceof Refused)) {
        say(SILENT, SILENT_REMEDY);
        continue;
      }
      // Another tab may yet sign this browser in, so it goes on asking. The first reason is the telling one.
      [link, refusal] = ["", refusal || error.message];
      waiting.abandon();
      await onChange(false);
      say(refusal, SIGNED_OUT_REMEDY);
    }
  }
}

/** Throws only when the desk refuses. */
async function follow() {
  for (let seen = null; ; ) {
    try {
      /** @type {import("./waiting.js").Board} */
      const board = await get("waiting", { seen, at_once: String(!part("connection").hidden) });
      part("connection").hidden = true;
      seen = board.revision;
      waiting.draw(board);
    } catch (error) {
      if (error instanceof Refused) throw error;
      say(SILENT, SILENT_REMEDY);
      await pause(RETRY_MS);
    }
  }
}

/**
 * @param {string} what
 * @param {string} remedy
 */
function say(what, remedy) {
  const banner = part("connection");
  if (banner.firstChild?.textContent !== what) fill(banner, make("b", {}, what), ...withCode(remedy));
  banner.hidden = false;
}
