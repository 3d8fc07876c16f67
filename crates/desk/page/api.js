// Talking to the desk. The secret is never put in storage: a browser writes that to files that agents can read.

/** @typedef {Record<string, string | number | null | undefined>} Query What has no value is left out. */

const RETRY_MS = [200, 800];

let secret = "";

/** The chosen workspace, which goes with every request. */
export const scope = { workspace: /** @type {string | null} */ (null) };

/** The desk refused a request, and said why. */
export class Refused extends Error {
  /**
   * @param {number} status
   * @param {string} why
   */
  constructor(status, why) {
    super(why);
    this.status = status;
  }
}

/** @param {string} link The token of a link, which works once. With an empty one, the browser must have kept the secret. */
export async function signIn(link) {
  secret = await send("/key/exchange", { method: "POST", body: JSON.stringify(link) });
  if (link === "") return;
  // Only this older interface takes a password. The browser then holds it, in memory, for this origin's other pages.
  const keeping = new XMLHttpRequest();
  keeping.open("POST", "/key/keep", true, "desk", secret);
  await new Promise((resolve) => {
    keeping.addEventListener("loadend", resolve);
    keeping.send();
  });
}

/**
 * @param {string} route
 * @param {Query} [query]
 */
export function get(route, query = {}) {
  return retried(() => send(address(route, query), {}, secret));
}

/**
 * @param {string} route
 * @param {unknown} body
 * @param {Query} [query]
 */
export function post(route, body, query = {}) {
  return send(address(route, query), { method: "POST", body: JSON.stringify(body) }, secret);
}

/**
 * For a request that does no harm if it arrives twice.
 * @param {() => Promise<any>} request
 */
export async function retried(request) {
  for (const delay of RETRY_MS) {
    try {
      return await request();
    } catch (error) {
      if (error instanceof Refused) throw error;
      await pause(delay);
    }
  }
  return request();
}

/** @param {number} milliseconds */
export function pause(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

/**
 * @param {string} route
 * @param {Query} query
 */
function address(route, query) {
  const given = Object.entries({ ...scope, ...query }).filter(([, value]) => value !== null && value !== undefined);
  return `/api/${route}?${new URLSearchParams(given.map(([name, value]) => [name, String(value)]))}`;
}

/**
 * @param {string} url
 * @param {RequestInit} options
 * @param {string} [bearer]
 * @returns {Promise<any>}
 */
async function send(url, options, bearer) {
  const headers = { "Content-Type": "application/json", ...bearer && { Authorization: `Bearer ${bearer}` } };
  const response = await fetch(url, { ...options, headers }).catch(() => null);
  if (response === null || response.status >= 500) throw new Error("The desk could not be reached. Try again.");
  if (!response.ok) throw new Refused(response.status, await response.text());
  return response.json();
}
