// The Mode tab.

import { get, post } from "./api.js";
import { button, confirmed, make, part, toast } from "./dom.js";

/** @type {Record<string, string>} */
const MEANINGS = {
  "safe": "Reads run. Everything else is refused.",
  "plan": "Reads run. Everything else is refused, and the agent is told to present a plan.",
  "cautious": "Reads run. Everything else asks.",
  "skip-approvals": "Reads run, and so do writes in a sandbox with no network. Everything else asks.",
  "auto": "Reads and writes run. What cannot be taken back asks. This is the default.",
  "autopilot": "Destructive calls run too, unless they are escalated, as recursive removal is.",
  "yolo": "Everything runs that is neither refused nor asked about every time.",
};

export async function show() {
  /** @type {{ mode: string, all: string[] }} */
  const { mode: current, all } = await get("mode");
  const row = (/** @type {string} */ mode) => make(
    "li",
    {},
    make("div", { class: "grow" }, make("h3", {}, mode), make("p", { class: "muted" }, MEANINGS[mode])),
    mode === current
      ? make("span", { class: "badge" }, "In use")
      : button("Use", { "aria-label": `Use ${mode}` }, () => choose(mode, all.indexOf(mode) > all.indexOf(current))),
  );
  part("modes").replaceChildren(...all.map(row));
  return current;
}

/**
 * @param {string} mode
 * @param {boolean} isLooser
 */
async function choose(mode, isLooser) {
  if (isLooser && !await confirmed(`Switch to ${mode}?`, "Switch", MEANINGS[mode], "It applies to all your agents at once.")) return;
  await post("mode", mode);
  const inForce = await show();
  toast(inForce === mode ? `The mode is now ${mode}.` : `Saved, but an administrator holds the mode at ${inForce}.`);
}
