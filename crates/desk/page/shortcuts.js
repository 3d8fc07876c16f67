// Single keys that move about the page. None of them answers a call or changes anything unasked.

import { part } from "./dom.js";

const tabs = [...part("tabs").querySelectorAll("button")];

/** @type {Record<string, () => void>} */
const SHORTCUTS = {
  ...Object.fromEntries(tabs.map((tab, place) => [place + 1, () => open(tab)])),
  "j": () => move(1),
  "k": () => move(-1),
  "u": () => pressable(document.activeElement?.closest(".bar")?.querySelector(".undo"))?.click(),
  "w": () => part("workspace").click(),
  "/": () => {
    open(tabs.find((tab) => tab.getAttribute("aria-controls") === "log"));
    part("log-text").focus();
  },
  "?": () => part("help").click(),
};

part("help").addEventListener("click", () => /** @type {HTMLDialogElement} */ (part("keys")).showModal());

window.addEventListener("keydown", (key) => {
  const isTyped = key.target instanceof Element && key.target.closest("input:not([type=radio]), select, dialog");
  if (isTyped || key.ctrlKey || key.metaKey || key.altKey || !Object.hasOwn(SHORTCUTS, key.key)) return;
  key.preventDefault();
  SHORTCUTS[key.key]();
});

/** @param {HTMLElement | undefined} tab */
function open(tab) {
  tab?.focus();
  tab?.click();
}

/** @param {1 | -1} direction */
function move(direction) {
  const items = [...document.querySelectorAll("main .item:not([aria-disabled])")].filter((item) => item.checkVisibility());
  const side = direction > 0 ? Node.DOCUMENT_POSITION_FOLLOWING : Node.DOCUMENT_POSITION_PRECEDING;
  const beyond = items.filter((item) => (document.activeElement ?? document.body).compareDocumentPosition(item) & side);
  const next = pressable(beyond.at(direction > 0 ? 0 : -1));
  next?.focus({ preventScroll: true });
  (next?.closest(".card") ?? next)?.scrollIntoView({ block: "nearest" });
}

/** @param {Element | null | undefined} element */
function pressable(element) {
  return element instanceof HTMLElement ? element : undefined;
}
