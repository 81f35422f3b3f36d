import { watchDecisions } from "./alarms.js";
import { copyOnClick } from "./dialog.js";
import { showFirstFlash } from "./flash.js";
import { sendForms } from "./forms.js";
import { guardClicks } from "./guards.js";
import { refresh } from "./regions.js";
import { listen } from "./socket.js";
import { localiseTimes } from "./times.js";
import { guardUnsavedEdits } from "./unsaved.js";

// Deadlines pass, and other processes write, without a signal.
const REFRESH_ANYWAY_MS = 30_000;

localiseTimes(document);

const socket = document.body.dataset.socket;
if (socket) {
  showFirstFlash();
  showCurrentEntry();
  guardClicks();
  guardUnsavedEdits();
  sendForms();
  watchDecisions();
  copyOnClick();
  listen(socket, refresh);
  setInterval(refresh, REFRESH_ANYWAY_MS);
  document.addEventListener("click", (event) => closeMenus(event.target));
  document.addEventListener("keydown", (event) => event.key === "Escape" && closeFocused());
}

/** On a phone the navigation is one row that scrolls. */
function showCurrentEntry() {
  const entry = document.querySelector("#navigation [aria-current]");
  if (entry instanceof HTMLElement) entry.parentElement?.scrollTo(entry.offsetLeft - 48, 0);
}

/** @param {EventTarget | null} clicked */
function closeMenus(clicked) {
  for (const menu of document.querySelectorAll("details[data-menu][open]")) {
    if (!(clicked instanceof Node && menu.contains(clicked))) menu.removeAttribute("open");
  }
}

function closeFocused() {
  const opened = document.activeElement?.closest("details[open]");
  opened?.removeAttribute("open");
  opened?.querySelector("summary")?.focus();
}
