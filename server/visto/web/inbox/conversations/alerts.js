// A browser notification when a visitor needs a person, from whichever page of the inbox is open.
import { flash } from "../scripts/flash.js";

const TOPIC = "hand_over:";
const SWITCHED_OFF = `visto-no-alerts ${document.body.dataset.member}`;

const { address, title = "", body } = /** @type {HTMLElement} */ (document.getElementById("alerts")).dataset;
const { Notification: Alert } = /** @type {{Notification?: typeof Notification}} */ (globalThis);

const isOn = () => Alert?.permission === "granted" && !localStorage.getItem(SWITCHED_OFF);

document.addEventListener("inbox:heard", (event) => {
  for (const change of /** @type {CustomEvent<string[]>} */ (event).detail) {
    if (change.startsWith(TOPIC)) notify(`${address}/${change.slice(TOPIC.length)}`);
  }
});
offerSwitch();

/**
 * It may show on a locked screen, so it says nothing about the visitor.
 * @param {string} page
 */
function notify(page) {
  if (!Alert || !isOn() || (location.pathname === page && document.hasFocus())) return;
  // With the same tag, several tabs show one notification.
  const shown = new Alert(title, { body, tag: page });
  shown.onclick = () => {
    shown.close();
    // A new tab, since this one may hold a half-filled form.
    if (location.pathname === page || !open(page)) focus();
  };
}

function offerSwitch() {
  const label = document.getElementById("alerts-switch");
  const box = label?.querySelector("input");
  // On a phone, only a service worker may show notifications.
  if (!Alert || !label || !box || !isSecureContext || /Android|iPhone/.test(navigator.userAgent)) return;
  label.hidden = false;
  box.checked = isOn();
  box.addEventListener("change", async () => {
    if (box.checked) {
      localStorage.removeItem(SWITCHED_OFF);
      if ((await Alert.requestPermission()) === "denied") flash(label.dataset.blocked, "warn");
    } else localStorage.setItem(SWITCHED_OFF, "1");
    box.checked = isOn();
  });
}
