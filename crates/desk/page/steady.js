// A card that has just appeared or moved takes no click and no key, since those were meant for something else.

const STEADY_MS = 700;

export class Steadiness {
  #element;
  #place = "";
  #timer = 0;
  #isSteady = false;
  #wasSteadyWhenPressed = true;

  /** @param {HTMLElement} element */
  constructor(element) {
    this.#element = element;
    element.addEventListener("pointerdown", () => this.#press(), true);
    element.addEventListener("keydown", (key) => {
      this.#press(key.repeat);
      // Somebody who is still typing a sentence has not noticed the card, and its next space would be an answer.
      if (!this.#isSteady && key.key.length === 1 && key.target instanceof HTMLButtonElement) this.disturb();
    }, true);
    this.disturb();
  }

  /** Whether the click or key that is being handled counts: the card has stood still since before it began. */
  admits() {
    this.lookForMovement();
    const admitted = this.#isSteady && this.#wasSteadyWhenPressed;
    // A screen reader clicks without pressing anything.
    this.#wasSteadyWhenPressed = true;
    return admitted;
  }

  /** Its place is taken on the page and not in the window, since scrolling is the user's own doing. */
  lookForMovement() {
    const { offsetLeft, offsetTop, offsetHeight } = this.#element;
    const place = `${offsetLeft} ${offsetTop} ${offsetHeight}`;
    if (place !== this.#place) this.disturb();
    this.#place = place;
  }

  disturb() {
    this.#set(false);
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#set(true), STEADY_MS);
  }

  #press(isHeldDown = false) {
    this.#wasSteadyWhenPressed = this.#isSteady && !isHeldDown;
  }

  /** @param {boolean} isSteady */
  #set(isSteady) {
    this.#isSteady = isSteady;
    this.#element.classList.toggle("unsteady", !isSteady);
  }
}
