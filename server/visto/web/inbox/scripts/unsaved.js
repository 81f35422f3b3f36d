// Approving covers the stored data, so it must wait while the editor holds anything else.
import { flash } from "./flash.js";

export function guardUnsavedEdits() {
  document.addEventListener("submit", stopApproval, { capture: true });
  document.addEventListener("toggle", restWhileEditing, { capture: true });
  document.addEventListener("click", ({ target }) => {
    if (target instanceof Element && target.matches(".editing [type=reset]"))
      target.closest("details")?.removeAttribute("open");
  });
}

/** @param {HTMLFormElement} form */
export function valuesOf(form) {
  return new URLSearchParams([...new FormData(form)].map(([name, value]) => [name, `${value}`]));
}

/** @param {Event} event */
function stopApproval(event) {
  const approval = event.target instanceof Element ? event.target.closest(".approve") : null;
  const editor = approval?.parentElement?.querySelector(".editing");
  const form = editor?.querySelector("form");
  if (!editor || !form || !isChanged(form)) return;
  event.preventDefault();
  event.stopPropagation();
  editor.setAttribute("open", "");
  flash(editor.closest("[data-unsaved]")?.getAttribute("data-unsaved"), "warn");
}

/** @param {HTMLFormElement} form */
function isChanged(form) {
  const saved = /** @type {HTMLFormElement} */ (form.cloneNode(true));
  saved.reset();
  return `${valuesOf(form)}` !== `${valuesOf(saved)}`;
}

/** @param {Event} event */
function restWhileEditing({ target }) {
  if (target instanceof HTMLDetailsElement && target.matches(".editing")) {
    target.parentElement?.querySelector(".approve")?.toggleAttribute("inert", target.open);
  }
}
