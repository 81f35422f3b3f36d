// A live page must not turn a click meant for one thing into a decision on another.
import { flash } from "./flash.js";

const SETTLE_MS = 900;
const SLACK_PX = 4;
const BUTTONS = "[data-guard] form button";
const ROWS = "[data-row]";

/** @type {WeakMap<Element, number>} */
const holds = new WeakMap();
/** @type {WeakMap<Element, string | null>} */
const answered = new WeakMap();

export function guardClicks() {
  document.addEventListener("click", stopIfUnsafe, { capture: true });
}

/**
 * The member has been told what became of this form. If it made a version, that one is their own doing.
 * @param {HTMLFormElement} form
 * @param {boolean} isSaved
 */
export function noteAnswer(form, isSaved) {
  const guard = form.closest("[data-guard]");
  if (guard) answered.set(guard, isSaved ? form.getAttribute("data-makes-version") : null);
}

/**
 * Change the page. Buttons and rows that moved or appeared ignore clicks for a moment, and a guard whose version
 * changed takes no decision until the member has been told.
 * @param {() => void} change
 */
export function guarding(change) {
  // A list that the member has just asked for is no surprise.
  const held = document.querySelector("[data-searching]") ? BUTTONS : `${BUTTONS}, ${ROWS}`;
  const buttons = () => [...document.querySelectorAll(held)];
  const places = new Map(buttons().map((button) => [button, button.getBoundingClientRect()]));
  const before = guards().map((guard) => ({
    guard,
    version: guard.dataset.guard,
    state: guard.dataset.state,
    wasInUse: Boolean(guard.querySelector("details[open] form")),
  }));
  change();
  for (const { guard, version, state, wasInUse } of before) {
    const isKnown = [version, answered.get(guard)].includes(guard.dataset.guard);
    // Another state has other buttons, which cannot be taken for the old ones.
    if (guard.dataset.state !== state) guard.removeAttribute("data-unseen");
    else if (!isKnown) guard.toggleAttribute("data-unseen", true);
    if (!answered.delete(guard) && !guard.isConnected && wasInUse) flash(guard.dataset.gone, "warn");
  }
  for (const button of buttons().filter((button) => hasMoved(button, places.get(button)))) hold(button);
}

function guards() {
  return [.../** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("[data-guard]"))];
}

/**
 * @param {Element} button
 * @param {DOMRect | undefined} was
 */
function hasMoved(button, was) {
  const now = button.getBoundingClientRect();
  return !was || Math.hypot(now.x - was.x, now.y - was.y) > SLACK_PX;
}

/** @param {Element} button */
function hold(button) {
  clearTimeout(holds.get(button));
  button.setAttribute("aria-disabled", "true");
  holds.set(
    button,
    setTimeout(() => button.removeAttribute("aria-disabled"), SETTLE_MS),
  );
}

/**
 * Enter in a field clicks its form's button too, so this covers the keyboard.
 * @param {MouseEvent} event
 */
function stopIfUnsafe(event) {
  if (event.target instanceof Element && event.target.closest(`${ROWS}[aria-disabled]`))
    event.preventDefault();
  const button = event.target instanceof Element ? event.target.closest("button") : null;
  const guard = /** @type {HTMLElement | null | undefined} */ (button?.closest("[data-guard]"));
  if (!button || !guard) return;
  if (button.hasAttribute("aria-disabled")) {
    event.preventDefault();
  } else if (guard.hasAttribute("data-unseen")) {
    event.preventDefault();
    guarding(() => guard.removeAttribute("data-unseen"));
    if (button.form) {
      flash(guard.dataset.changed, "warn");
      hold(button);
    }
  }
}
