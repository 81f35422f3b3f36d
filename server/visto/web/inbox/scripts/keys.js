// The queue's shortcuts. A key only ever leads to a button, so the guards of a click cover it too.
import { flash } from "./flash.js";
import {
  backToList,
  currentRow,
  focusRequest,
  isShown,
  opened,
  openRow,
  queue,
  rows,
  search,
} from "./opening.js";

const SWITCHED_OFF = "visto-keys-off";
const WORD_MS = 1000;
const NEXT_LETTER_MS = 500;
const FIELDS = "input, textarea, select, [contenteditable]";

const help = /** @type {HTMLDialogElement} */ (document.getElementById("keys"));
const isOn = /** @type {HTMLInputElement} */ (help.querySelector("input"));

/** @type {Record<string, () => void>} */
const KEYS = {
  j: () => move(1),
  k: () => move(-1),
  o: open,
  a: offerApproval,
  r: () => unfold(".rejecting", "textarea"),
  e: () => unfold(".editing", ".field :is(input, textarea, select)"),
  "/": startSearch,
  "?": () => help.showModal(),
};

let strayAt = -WORD_MS;
let letterAt = -WORD_MS;

export function listenToKeys() {
  isOn.checked = !localStorage.getItem(SWITCHED_OFF);
  isOn.addEventListener("change", () => localStorage.setItem(SWITCHED_OFF, isOn.checked ? "" : "yes"));
  document.getElementById("show-keys")?.addEventListener("click", () => help.showModal());
  // Before Escape has closed a form, so that it does not also leave the request.
  document.addEventListener("keydown", press, { capture: true });
}

/** @param {KeyboardEvent} event */
function press(event) {
  const { target, key } = event;
  if (!(target instanceof HTMLElement) || !key || event.isComposing || document.querySelector("dialog[open]"))
    return;
  if (key === "Enter" && event.repeat && target.closest("[data-guard] button")) return event.preventDefault();
  if (target.closest(FIELDS)) return pressInField(event, target);
  if (!isOn.checked || event.ctrlKey || event.metaKey || event.altKey) return;
  if (key === "Escape" && !target.closest("details[open]")) return leave();
  if (key.length !== 1 || (key === " " && target.matches("button"))) return;
  // Someone who thinks that they are typing in a field must not end up on Approve when they press Enter.
  if (target.closest(".approve")) focusRequest();
  const does = KEYS[key.toLowerCase()];
  const isInAWord = event.timeStamp - strayAt < WORD_MS && !"/?".includes(key);
  const followsALetter = event.timeStamp - letterAt < NEXT_LETTER_MS;
  letterAt = event.timeStamp;
  if (does === offerApproval && followsALetter) return; // "ja" consists of shortcuts only.
  if (!does || isInAWord) {
    strayAt = event.timeStamp;
    return;
  }
  event.preventDefault();
  if (!event.repeat || "jk".includes(key)) does();
}

/**
 * @param {KeyboardEvent} event
 * @param {HTMLElement} field
 */
function pressInField(event, field) {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && !event.repeat) {
    event.preventDefault();
    field.closest(".choices form")?.querySelector("button")?.click();
  } else if (field.matches("[type=search]") && event.key === "ArrowDown") {
    event.preventDefault();
    (currentRow() ?? rows()[0])?.focus();
  }
}

/** @param {number} step */
function move(step) {
  const isListAlone = !isShown(opened);
  const at = rows().findIndex((row) => row.matches(isListAlone ? ":focus" : "[aria-current]"));
  const row = rows()[at < 0 ? 0 : at + step];
  row?.focus();
  if (row && !isListAlone) openRow(row);
}

function open() {
  const row = rows().find((one) => one === document.activeElement);
  if (row?.hasAttribute("aria-disabled")) return;
  if (row && !(row === currentRow() && isShown(opened))) openRow(row, focusRequest);
  else focusRequest();
}

function offerApproval() {
  const button = opened.querySelector(".approve button");
  if (button instanceof HTMLElement) button.focus();
  if (button && button === document.activeElement) flash(queue.dataset.armed, "info");
}

/**
 * @param {string} choice
 * @param {string} field
 */
function unfold(choice, field) {
  if (!isShown(opened) || opened.hasAttribute("inert")) return;
  const details = opened.querySelector(`details${choice}`);
  details?.setAttribute("open", "");
  /** @type {HTMLElement | null | undefined} */ (details?.querySelector(field))?.focus();
}

function startSearch() {
  if (!isShown(search)) return backToList();
  const field = /** @type {HTMLInputElement} */ (search.querySelector("[type=search]"));
  field.focus();
  field.select();
}

function leave() {
  if (isShown(search)) currentRow()?.focus();
  else backToList();
}
