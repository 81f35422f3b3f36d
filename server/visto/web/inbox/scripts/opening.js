// Shows another request or list of the queue without loading the page again.
import { release } from "./places.js";
import { paused } from "./regions.js";

export const queue = /** @type {HTMLElement} */ (document.getElementById("approvals"));
export const opened = /** @type {HTMLElement} */ (document.getElementById("opened"));
export const search = /** @type {HTMLFormElement} */ (document.getElementById("queue-search"));

/** @type {(() => void) | null} */
let whenShown = null;
let listScroll = 0;

document.addEventListener("inbox:refreshed", () => {
  if (!whenShown || queue.hasAttribute("data-awaited")) return; // The server's copy has no such mark.
  opened.removeAttribute("inert");
  whenShown();
  whenShown = null;
});

export function rows() {
  return [.../** @type {NodeListOf<HTMLAnchorElement>} */ (queue.querySelectorAll("[data-row]"))];
}

export function currentRow() {
  return rows().find((row) => row.hasAttribute("aria-current"));
}

/** @param {Element} element */
export function isShown(element) {
  return element.getClientRects().length > 0;
}

export function focusRequest() {
  opened.querySelector("article")?.focus({ preventScroll: true });
}

/**
 * @param {HTMLAnchorElement} row
 * @param {() => void} [then]
 */
export function openRow(row, then = () => isShown(row) || focusRequest()) {
  const isFromTheList = !queue.matches(".chosen");
  if (isFromTheList) listScroll = scrollY;
  for (const other of rows()) other.removeAttribute("aria-current");
  row.setAttribute("aria-current", "true");
  history[isFromTheList ? "pushState" : "replaceState"](null, "", row.href);
  show(row.href, () => {
    scrollTo(0, 0);
    then();
  });
}

export function backToList() {
  const id = opened.querySelector("article")?.dataset.id;
  history.pushState(null, "", listAddress());
  show(listAddress(id), () => {
    scrollTo(0, listScroll);
    currentRow()?.focus({ preventScroll: true });
  });
}

/** The one after the request that was decided, or else the nearest before it. */
export function openNext() {
  const at = rows().findIndex((row) => row.hasAttribute("aria-current"));
  const others = [...rows().slice(at + 1), ...rows().slice(0, Math.max(at, 0)).reverse()];
  const next = others.find((row) => row.hasAttribute("data-to-do"));
  release();
  if (!queue.matches(".chosen")) show(listAddress(next?.dataset.id), focusRequest);
  else if (next) openRow(next, focusRequest);
  else show(location.href, focusRequest);
}

/** Show how the request that was decided has ended. */
export function stay() {
  release();
  const id = opened.querySelector("article")?.dataset.id;
  show(queue.matches(".chosen") ? location.href : listAddress(id), focusRequest);
}

export function find() {
  const filled = [...new FormData(search)]
    .filter(([, value]) => value)
    .map(([name, value]) => [name, `${value}`]);
  const address = `${search.getAttribute("action")}${filled.length ? "?" : ""}${new URLSearchParams(filled)}`;
  history.replaceState(null, "", address);
  showList(address, () => document.getElementById("queue-rows")?.scrollTo(0, 0));
}

export function followHistory() {
  if (location.hash) return;
  showList(location.href, () => {
    search.reset();
    scrollTo(0, queue.matches(".chosen") ? 0 : listScroll);
  });
}

/** @param {string} [id] The request to have open beside it. */
function listAddress(id) {
  const address = new URL(queue.dataset.listAddress ?? "", location.href);
  if (id) address.searchParams.set("open", id);
  return address.href;
}

/**
 * @param {string} address
 * @param {() => void} then
 */
function showList(address, then) {
  release();
  queue.toggleAttribute("data-searching", true);
  show(address, then);
}

/**
 * Until it has come, the old request takes no click and no key.
 * @param {string} address
 * @param {() => void} then
 */
function show(address, then) {
  opened.toggleAttribute("inert", true);
  queue.toggleAttribute("data-awaited", true);
  queue.dataset.source = address;
  document.body.dataset.here = location.pathname + location.search;
  whenShown = () => {
    opened.scrollTo(0, 0);
    then();
  };
  paused(async () => {});
}
