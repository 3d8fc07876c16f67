// The browser's notifications, for a desk that cannot show any itself.

import { post } from "./api.js";
import { attempt, part } from "./dom.js";

/** @type {Notification | null} */
let notification = null;
let isNeeded = false;
let isPortKept = false;

part("notify").addEventListener("click", () => Notification.requestPermission().then(() => offer(isNeeded)));

/** @param {boolean} isLeftToPage */
export function offer(isLeftToPage) {
  isNeeded = isLeftToPage;
  const permission = isNeeded && window.Notification?.permission;
  part("notify").hidden = permission !== "default";
  if (permission !== "granted" || isPortKept) return;
  // The browser's leave holds for this port alone.
  isPortKept = true;
  attempt(() => post("keep-port", null));
}

/**
 * It names no argument, because a system keeps notifications and shows them on a locked screen.
 * @param {import("./call.js").View} view
 */
export function announce({ surface, tool, level, workspace, directory }) {
  if (!isNeeded || window.Notification?.permission !== "granted") return;
  withdrawAnnouncement();
  // With one tag, several tabs show one notification.
  const options = { body: `${tool} (${level}) in ${workspace ?? directory}`, icon: "icon.svg", tag: "call" };
  notification = new Notification(`${surface} needs your approval`, options);
  notification.addEventListener("click", () => {
    window.focus();
    part("tabs").querySelector("button")?.click();
  });
}

export function withdrawAnnouncement() {
  notification?.close();
}
