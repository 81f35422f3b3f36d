// Sends a form without leaving the page, so that a refusal loses nothing that was typed.
import { showDialog } from "./dialog.js";
import { flash } from "./flash.js";
import { noteAnswer } from "./guards.js";
import { paused, SCRIPT } from "./regions.js";
import { valuesOf } from "./unsaved.js";

const PATIENCE_MS = 45_000;

/** @typedef {{go?: string, message?: string, tone?: string, fields?: Record<string, string>}} Answer */

export function sendForms() {
  document.addEventListener("submit", (event) => {
    const form = /** @type {HTMLFormElement} */ (event.target);
    const question = event.submitter?.dataset.confirm ?? form.getAttribute("data-confirm");
    if (form.hasAttribute("data-busy") || (question && !confirm(question))) {
      // A switch must not show a position that was never sent.
      if (form.hasAttribute("data-send-on-change")) form.reset();
      return event.preventDefault();
    }
    if (!form.hasAttribute("data-send")) return;
    event.preventDefault();
    paused(() => send(form, event.submitter));
  });
  document.addEventListener("change", ({ target }) => {
    if (target instanceof Element && target.closest("[data-send-on-change]"))
      target.closest("form")?.requestSubmit();
  });
}

/**
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} submitter
 */
async function send(form, submitter) {
  // Attributes, because a field named "action" hides the form's property of that name.
  const address = submitter?.getAttribute("formaction") ?? form.getAttribute("action") ?? "";
  const body = valuesOf(form);
  if (submitter instanceof HTMLButtonElement && submitter.name) body.append(submitter.name, submitter.value);
  form.toggleAttribute("data-busy", true);
  try {
    const signal = AbortSignal.timeout(PATIENCE_MS);
    const response = await fetch(address, { method: "POST", headers: SCRIPT, body, signal });
    const isPage = response.ok && response.headers.get("content-type")?.startsWith("text/html");
    /** @type {Answer} */
    const answer = isPage ? {} : await response.json();
    const isSignedOut = answer.go?.includes("/inbox/sign-in");
    if (response.ok && !isSignedOut) form.dispatchEvent(new Event("inbox:accepted"));
    if (answer.go) return await leaveFor(answer.go);
    if (isPage) showDialog(await response.text());
    noteAnswer(form, response.ok);
    flash(answer.message, answer.tone);
    markFaults(form, answer.fields ?? {});
    if (response.ok) finish(form);
    else if (form.hasAttribute("data-send-on-change")) form.reset();
  } catch {
    flash(document.body.dataset.unreachable, "bad");
    if (form.hasAttribute("data-send-on-change")) form.reset();
  } finally {
    form.removeAttribute("data-busy");
  }
}

/**
 * The old page must not be read again meanwhile: if it is gone, reloading it would cancel the departure.
 * @param {string} address
 */
function leaveFor(address) {
  location.assign(address);
  return new Promise((resume) => {
    setTimeout(resume, PATIENCE_MS);
    for (const event of ["pageshow", "hashchange"]) addEventListener(event, resume, { once: true });
  });
}

/** @param {HTMLFormElement} form */
function finish(form) {
  const opened = form.closest("details[open]:not([data-stay-open])");
  opened?.removeAttribute("open");
  opened?.querySelector("summary")?.focus();
  // What was saved comes back with the refresh; resetting sooner would flash the old values.
  if (form.closest("[data-live]") && form.matches("[data-send-on-change], [data-saves]")) {
    document.addEventListener("inbox:refreshed", () => form.reset(), { once: true });
  } else if (!form.hasAttribute("data-keep-values") && !form.hasAttribute("data-send-on-change")) {
    form.reset();
  }
  form.dispatchEvent(new Event("inbox:sent", { bubbles: true }));
}

/**
 * @param {HTMLFormElement} form
 * @param {Record<string, string>} faults
 */
function markFaults(form, faults) {
  for (const old of form.querySelectorAll("[data-fault]")) old.remove();
  for (const field of form.querySelectorAll("[aria-invalid]")) field.removeAttribute("aria-invalid");
  for (const [name, text] of Object.entries(faults)) {
    const field = form.querySelector(`[data-field="${CSS.escape(name)}"], [name="${CSS.escape(name)}"]`);
    const fault = Object.assign(document.createElement("small"), { className: "fault" });
    fault.toggleAttribute("data-fault", true);
    fault.textContent = field ? text : `${name}: ${text}`;
    field?.setAttribute("aria-invalid", "true");
    (field?.closest("label") ?? form).append(fault);
  }
  /** @type {HTMLElement | null} */ (form.querySelector("[aria-invalid]"))?.focus();
}
