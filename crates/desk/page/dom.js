// Building the page. Text only ever becomes a text node, and the page's policy forbids parsing any as markup.

/** @typedef {Node | string | null | undefined | false} Child */

const TOAST_MS = 6000;
const CONTROLS = "button, input, select, [tabindex]";

let toastTimer = 0;

/** @type {WeakMap<Element, { key: unknown, drawnFrom: string }>} */
const synced = new WeakMap();

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {Child[]} children
 */
export function make(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return fill(element, ...children);
}

/**
 * @template {Element} Parent
 * @param {Parent} parent
 * @param {Child[]} children
 */
export function fill(parent, ...children) {
  parent.replaceChildren(...children.flatMap((child) => child || []));
  return parent;
}

/**
 * It ignores the second half of a double click, which may have been aimed at what stood here before, and any click
 * while its action runs.
 * @param {string} label
 * @param {Record<string, string>} attributes
 * @param {() => Promise<unknown>} action
 */
export function button(label, attributes, action) {
  const element = make("button", { type: "button", ...attributes }, label);
  element.addEventListener("click", async (click) => {
    if (click.detail > 1 || element.ariaBusy || element.ariaDisabled) return;
    element.ariaBusy = "true";
    await attempt(action);
    element.ariaBusy = null;
  });
  return element;
}

/**
 * A button that shows and hides `panel`.
 * @param {HTMLElement} panel
 * @param {() => Promise<unknown>} onOpen
 * @param {Child[]} label
 */
export function discloser(panel, onOpen, ...label) {
  const element = make("button", { "type": "button", "class": "discloser item", "aria-expanded": String(!panel.hidden) }, ...label);
  element.addEventListener("click", () => {
    panel.hidden = !panel.hidden;
    element.ariaExpanded = String(!panel.hidden);
    if (!panel.hidden) attempt(onOpen);
  });
  return element;
}

/**
 * What `action` throws, or gives, is said beside the form's fields. A fault stays there until the text is changed.
 * @param {HTMLFormElement} form
 * @param {(field: (name: string) => string) => Promise<string>} action
 */
export function onSubmit(form, action) {
  const remark = make("p", { class: "remark", role: "alert" });
  const say = (/** @type {string} */ text, isFault = false) => {
    fill(remark, ...withCode(text)).classList.toggle("deny", isFault);
    form.querySelector("input")?.setAttribute("aria-invalid", String(isFault));
  };
  form.append(remark);
  form.addEventListener("input", () => say(""));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const fields = new FormData(form);
    action((name) => String(fields.get(name)).trim()).then(say, (/** @type {Error} */ error) => say(error.message, true));
  });
}

/**
 * Gives `parent` one child for each item. A child whose item has not changed stays as it is, with its focus, its
 * selection and its place under the pointer. One that is drawn anew gets the focus back.
 * @template Item
 * @param {Element} parent
 * @param {Item[]} items
 * @param {(item: Item) => unknown} keyOf
 * @param {(item: Item) => Element} draw
 */
export function sync(parent, items, keyOf, draw) {
  const focused = document.activeElement;
  const before = new Map([...parent.children].map((child) => [synced.get(child)?.key, child]));
  /** @type {(() => void) | undefined} */
  let refocus;
  const children = items.map((item) => {
    const [key, drawnFrom] = [keyOf(item), JSON.stringify(item)];
    const old = before.get(key);
    if (old && synced.get(old)?.drawnFrom === drawnFrom) return old;
    const place = old && focused ? [...old.querySelectorAll(CONTROLS)].indexOf(focused) : -1;
    const child = draw(item);
    synced.set(child, { key, drawnFrom });
    if (place >= 0) refocus = () => /** @type {HTMLElement[]} */ ([...child.querySelectorAll(CONTROLS)]).slice(0, place + 1).at(-1)?.focus({ preventScroll: true });
    return child;
  });
  const kept = new Set(children);
  for (const child of [...parent.children]) if (!kept.has(child)) child.remove();
  let next = parent.firstElementChild;
  for (const child of children) {
    if (child === next) next = child.nextElementSibling;
    else parent.insertBefore(child, next);
  }
  refocus?.();
}

/** @param {string} id */
export function part(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * A sentence of the gate's, with its quoted parts set as code. If a quote holds a backtick itself, none is.
 * @param {string} sentence
 * @returns {Child[]}
 */
export function withCode(sentence) {
  const pieces = sentence.split("`");
  return pieces.length % 2 === 0 ? [sentence] : pieces.map((piece, place) => place % 2 ? make("code", {}, piece) : piece);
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
 * @param {string | null} verb The label of the button that goes ahead. With none, it only tells.
 * @param {Child[]} paragraphs
 * @returns {Promise<boolean>}
 */
export function confirmed(title, verb, ...paragraphs) {
  const dialog = /** @type {HTMLDialogElement} */ (part("confirm"));
  part("confirm-title").textContent = title;
  fill(part("confirm-body"), ...paragraphs.map((paragraph) => paragraph && make("div", {}, paragraph)));
  return new Promise((resolve) => {
    const close = (/** @type {boolean} */ isYes) => async () => {
      resolve(isYes);
      dialog.close();
    };
    const cancel = button(verb ? "Cancel" : "Close", { autofocus: "" }, close(false));
    fill(part("confirm-buttons"), cancel, verb && button(verb, { class: "solid" }, close(true)));
    dialog.oncancel = () => resolve(false);
    dialog.showModal();
  });
}
