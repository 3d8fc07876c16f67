// The Mode tab.

import { post } from "./api.js";
import { button, confirmed, fill, make, part, sync, toast } from "./dom.js";
import * as status from "./status.js";
import { badge } from "./words.js";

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

export async function refresh() {
  const { modes, damage } = await status.refresh();
  if (modes === null) throw new Error(damage?.why);
  const { all, chosen, in_force, loosest, capped_by, is_managed } = modes;
  const holder = is_managed ? "an administrator" : "this project";
  const why = `You chose ${chosen}, but ${holder} allows nothing looser than ${loosest}, in `;
  fill(part("mode-cap"), make("b", {}, `${in_force} is in force.`), why, make("code", {}, capped_by), ".").hidden = chosen === in_force;
  const rows = all.map((mode, place) => ({
    mode,
    isInForce: mode === in_force,
    isChosen: mode === chosen,
    isLooser: place > all.indexOf(chosen),
    cappedBy: place > all.indexOf(loosest) ? holder : null,
  }));
  sync(part("modes"), rows, ({ mode }) => mode, row);
  return in_force;
}

/** @param {{ mode: string, isInForce: boolean, isChosen: boolean, isLooser: boolean, cappedBy: string | null }} facts */
function row({ mode, isInForce, isChosen, isLooser, cappedBy }) {
  const use = button(isChosen ? "Chosen" : "Use", { "class": "item", "aria-label": `Use ${mode}` }, () => choose(mode, isLooser));
  if (isChosen) use.ariaDisabled = "true";
  return make(
    "li",
    isInForce ? { "aria-current": "true" } : {},
    make("div", { class: "grow" }, make("h3", {}, mode), make("p", { class: "muted" }, MEANINGS[mode])),
    isInForce && badge("In force", "accent"),
    cappedBy && badge(`Above the cap of ${cappedBy}`),
    use,
  );
}

/**
 * @param {string} mode
 * @param {boolean} isLooser
 */
async function choose(mode, isLooser) {
  if (isLooser && !await confirmed(`Switch to ${mode}?`, "Switch", MEANINGS[mode], "It applies to all your agents at once.")) return;
  await post("mode", mode);
  const inForce = await refresh();
  toast(inForce === mode ? `The mode is now ${mode}.` : `Saved, but ${inForce} stays in force here.`);
}
