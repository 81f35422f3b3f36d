/** Scrolls a list along while the reader is at its end, and holds it still while they read further up. */
export class Scrolling {
  following = true;
  #top = 0;

  /** @param {HTMLElement} box @param {HTMLElement} content @param {() => void} moved */
  constructor(box, content, moved) {
    this.box = box;
    box.addEventListener("scroll", () => {
      this.#look();
      moved();
    });
    const sizes = new ResizeObserver(() => this.following && this.follow());
    sizes.observe(box);
    sizes.observe(content);
  }

  follow() {
    this.following = true;
    this.box.scrollTop = this.box.scrollHeight;
    this.#top = this.box.scrollTop;
  }

  /** Go back up to the start of an element that following has pushed out. @param {Element} element */
  keepInSight(element) {
    const above = this.box.getBoundingClientRect().top - element.getBoundingClientRect().top;
    if (this.following && above > 0) this.box.scrollTop -= above;
    this.#look();
  }

  /** Make a change without moving what is being read. Safari has no scroll anchoring of its own.
   * @param {() => void} change */
  steady(change) {
    this.#look();
    if (this.following) {
      change();
      return this.follow(); // At once, or content that shrinks and grows again would look like going up.
    }
    const edge = this.box.getBoundingClientRect().top;
    const anchor = [...this.box.querySelectorAll(".message")].find(
      (message) => message.getBoundingClientRect().bottom > edge,
    );
    const before = anchor?.getBoundingClientRect().top ?? 0;
    change();
    if (anchor?.isConnected) this.box.scrollTop += anchor.getBoundingClientRect().top - before;
  }

  /** Only scrolling up stops the following. Content that grows below the reader does not. */
  #look() {
    const { scrollTop, scrollHeight, clientHeight } = this.box;
    this.following =
      scrollHeight - scrollTop - clientHeight < 24 || (this.following && scrollTop >= this.#top);
    this.#top = scrollTop;
  }
}
