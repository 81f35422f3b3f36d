// Each side sees the other typing. Only the fact is sent, never the text.
import { SCRIPT } from "../scripts/regions.js";

const TELL_EVERY_MS = 3000;
const SHOW_MS = 6000;

export function showTyping() {
  const line = /** @type {HTMLElement} */ (document.getElementById("typing"));
  const lastSaid = () => [...document.querySelectorAll(".said.by-visitor")].at(-1);
  let timer = 0;
  let said = lastSaid();
  document.addEventListener("inbox:heard", (event) => {
    if (!(/** @type {CustomEvent<string[]>} */ (event).detail.includes("visitor_typing"))) return;
    line.hidden = false;
    clearTimeout(timer);
    timer = setTimeout(() => line.toggleAttribute("hidden", true), SHOW_MS);
  });
  document.addEventListener("inbox:refreshed", () => {
    if (said !== lastSaid()) line.hidden = true;
    said = lastSaid();
  });
}

export function tellOfTyping() {
  const form = document.forms.namedItem("reply-form");
  let quietUntil = 0;
  form?.addEventListener("input", ({ timeStamp }) => {
    const values = new FormData(form);
    if (!values.get("text") || timeStamp < quietUntil) return;
    quietUntil = timeStamp + TELL_EVERY_MS;
    const body = new URLSearchParams({ csrf: `${values.get("csrf")}` });
    fetch(`${form.dataset.typing}`, { method: "POST", headers: SCRIPT, body }).catch(() => {});
  });
}
