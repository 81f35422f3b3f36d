// A region is an element with an id and data-live="TOPIC…". It is read again from the page, or from data-source.
import { lastApproved } from "./alarms.js";
import { guarding } from "./guards.js";
import { morph } from "./morph.js";
import { keepingPlaces, rowsInView } from "./places.js";
import { localiseTimes } from "./times.js";

export const SCRIPT = { "Visto-Script": "1" };
const PATIENCE_MS = 15_000;
const REST_MS = 250;
const RETRY_MS = 2000;
const LATE = "late";

/** @type {Set<string>} */
const stale = new Set();
/** @type {AbortController | null} */
let reading = null;
let pauses = 0;
/** @type {ReturnType<typeof setTimeout> | undefined} */
let resting;

document.addEventListener("visibilitychange", () => document.hidden || refresh());

/** @param {string[]} [changed] Without it, every region. */
export function refresh(changed) {
  const isAll = !changed || changed.includes(`member:${document.body.dataset.member}`);
  for (const region of regions()) {
    if (isAll || region.dataset.live?.split(" ").some((topic) => changed.includes(topic)))
      stale.add(region.id);
  }
  catchUp();
}

/**
 * Nothing is redrawn while a form is on its way, and everything after it.
 * @param {() => Promise<void>} send
 */
export async function paused(send) {
  pauses += 1;
  reading?.abort();
  try {
    await send();
  } finally {
    pauses -= 1;
    if (resting) endRest(); // The member is waiting.
    refresh();
  }
}

function regions() {
  return [.../** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("[data-live][id]"))];
}

async function catchUp() {
  if (reading || pauses || !stale.size) return;
  const controller = new AbortController();
  reading = controller;
  const due = regions().filter((region) => stale.has(region.id));
  let rest = REST_MS;
  stale.clear();
  const patience = setTimeout(() => controller.abort(LATE), PATIENCE_MS);
  try {
    await redraw(due, controller.signal);
  } catch {
    for (const region of due) stale.add(region.id);
    rest = controller.signal.aborted && controller.signal.reason !== LATE ? 0 : RETRY_MS;
  }
  clearTimeout(patience);
  resting = setTimeout(() => {
    endRest();
    catchUp();
  }, rest);
}

function endRest() {
  clearTimeout(resting);
  resting = undefined;
  reading = null;
}

/**
 * @param {HTMLElement[]} due
 * @param {AbortSignal} signal
 */
async function redraw(due, signal) {
  /** @param {HTMLElement} region */
  const sourceOf = (region) => region.dataset.source ?? document.body.dataset.here;
  const sources = [...new Set(due.map(sourceOf))];
  const pages = await Promise.all(sources.map((source) => (source ? read(source, signal) : null)));
  signal.throwIfAborted();
  const change = () => {
    for (const region of due) {
      const fresh = pages[sources.indexOf(sourceOf(region))]?.getElementById(region.id);
      if (fresh) morph(region, fresh);
    }
  };
  guarding(() => keepingPlaces(change));
  const waiting = Number(document.querySelector("#navigation [data-testid=pending-count]")?.textContent);
  document.title = document.title.replace(/^(\(\d+\) )?/, waiting ? `(${waiting}) ` : "");
  document.dispatchEvent(new Event("inbox:refreshed"));
}

/**
 * @param {string} source
 * @param {AbortSignal} signal
 */
async function read(source, signal) {
  const headers = { ...SCRIPT, "Visto-In-View": rowsInView(), "Visto-Approved": lastApproved() };
  const response = await fetch(source, { headers, signal });
  if (response.status >= 500) throw new Error(`${source} answered ${response.status}`);
  if (!response.headers.get("content-type")?.startsWith("text/html")) {
    location.reload(); // It is gone, or no longer theirs to see. The server has a page that says which.
    return null;
  }
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  localiseTimes(page);
  return page;
}
