// Building the page. Text only ever becomes a text node, and the page's policy forbids parsing any as markup.

/** @typedef {Node | string | null | false} Child */

const TOAST_MS = 6000;

let toastTimer = 0;

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {Child[]} children
 */
export function make(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children.filter((child) => child !== null && child !== false));
  return element;
}

/**
 * @param {string} label
 * @param {Record<string, string>} attributes
 * @param {() => Promise<unknown>} action
 */
export function button(label, attributes, action) {
  const element = make("button", { type: "button", ...attributes }, label);
  element.addEventListener("click", () => attempt(action));
  return element;
}

/**
 * @param {HTMLFormElement} form
 * @param {(field: (name: string) => string) => Promise<unknown>} action
 */
export function onSubmit(form, action) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const fields = new FormData(form);
    attempt(() => action((name) => String(fields.get(name)).trim()));
  });
}

/** @param {string} id */
export function part(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * A reason of the gate's, whose quoted part is set as code.
 * @param {string} reason
 * @returns {Child[]}
 */
export function withCode(reason) {
  const [, quoted, rest] = /^`([^`]*)`([^`]*)$/.exec(reason) ?? [];
  return quoted ? [make("code", {}, quoted), rest] : [reason];
}

/** @param {string} message */
export function toast(message) {
  part("toast").textContent = message;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => part("toast").replaceChildren(), TOAST_MS);
}

/**
 * Runs `action`, and tells the user if it fails.
 * @param {() => Promise<unknown>} action
 */
export function attempt(action) {
  return action().catch((/** @type {Error} */ error) => toast(error.message));
}

/**
 * Asks before a change that loosens or overwrites. The focus starts on Cancel.
 * @param {string} title
 * @param {string} verb The label of the button that goes ahead.
 * @param {Child[]} paragraphs
 * @returns {Promise<boolean>}
 */
export function confirmed(title, verb, ...paragraphs) {
  const dialog = /** @type {HTMLDialogElement} */ (part("confirm"));
  part("confirm-title").textContent = title;
  part("confirm-body").replaceChildren(...paragraphs.map((paragraph) => make("div", {}, paragraph)));
  part("confirm-yes").textContent = verb;
  // The second half of a double click may land on this button.
  part("confirm-yes").onclick = (click) => click.detail < 2 && dialog.close("yes");
  part("confirm-no").onclick = () => dialog.close();
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => resolve(dialog.returnValue === "yes");
  });
}
