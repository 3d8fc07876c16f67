// Talking to the desk. The secret stays in this module: a browser writes its storage to files that agents can read.

let secret = "";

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

/** @param {string} link The token of a link, which works once. */
export async function signIn(link) {
  secret = await post("sign-in", link);
}

/**
 * @param {string} route
 * @param {Record<string, string | number | null>} [query] What is null is left out.
 */
export function get(route, query = {}) {
  const given = Object.entries(query).filter(([, value]) => value !== null);
  return send(`${route}?${new URLSearchParams(given.map(([name, value]) => [name, String(value)]))}`, {});
}

/**
 * @param {string} route
 * @param {unknown} body
 */
export function post(route, body) {
  return send(route, { method: "POST", body: JSON.stringify(body) });
}

/**
 * @param {string} route
 * @param {RequestInit} options
 * @returns {Promise<any>}
 */
async function send(route, options) {
  const headers = { "Authorization": `Bearer ${secret}`, "Content-Type": "application/json" };
  const response = await fetch(`/api/${route}`, { ...options, headers });
  if (!response.ok) throw new Refused(response.status, await response.text());
  return response.json();
}
