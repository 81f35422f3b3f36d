// Adds and removes an action's fields, and shows for each only what its type can use.
import { keepDraft } from "./draft.js";

const form = document.getElementById("action-form");
if (form instanceof HTMLFormElement) enliven(form);

/** @param {HTMLFormElement} form */
function enliven(form) {
  const template = /** @type {HTMLTemplateElement} */ (form.querySelector("template"));
  const add = /** @type {HTMLElement} */ (form.querySelector("[data-add-param]"));
  let count = form.querySelectorAll(".action-param").length;
  const ranUnapproved = runsUnapproved(form);

  /** @param {string} number */
  function addRow(number) {
    template.insertAdjacentHTML("beforebegin", template.innerHTML.replaceAll(".NUMBER.", `.${number}.`));
    count = Math.max(count, Number(number) + 1);
  }

  add.addEventListener("click", () => {
    addRow(`${count}`);
    form.dispatchEvent(new Event("change"));
    template.previousElementSibling?.querySelector("input")?.focus();
  });
  form.addEventListener("click", ({ target }) => {
    if (!(target instanceof Element && target.matches("[data-remove-param]"))) return;
    target.closest(".action-param")?.remove();
    form.dispatchEvent(new Event("change"));
    add.focus();
  });
  form.addEventListener("submit", () => {
    if (runsUnapproved(form) && !ranUnapproved) form.dataset.confirm = form.dataset.withoutApproval;
    else delete form.dataset.confirm;
  });
  form.addEventListener("change", ({ target }) => {
    fitTypes(form);
    if (target instanceof HTMLSelectElement && target.name.endsWith(".type")) fitDedupe(target);
  });
  new MutationObserver(() => revealFaults(form)).observe(form, {
    subtree: true,
    attributeFilter: ["aria-invalid"],
  });
  keepDraft(form, addRow);
  fitTypes(form);
}

/** @param {HTMLFormElement} form */
function runsUnapproved(form) {
  const values = new FormData(form);
  return values.get("approval") === "never" && values.get("method") !== "GET";
}

/** @param {HTMLElement} form */
function fitTypes(form) {
  for (const part of form.querySelectorAll("[data-for]")) {
    const type = part.closest(".action-param")?.querySelector("select")?.value ?? "";
    part.toggleAttribute("hidden", !part.getAttribute("data-for")?.split(" ").includes(type));
  }
}

/** As in visto.toml, another photo does not make another request. @param {HTMLSelectElement} type */
function fitDedupe(type) {
  const box = type.closest(".action-param")?.querySelector('[name$=".dedupe"]');
  if (box instanceof HTMLInputElement) box.checked = type.value !== "file" && box.defaultChecked;
}

/** @param {HTMLElement} form */
function revealFaults(form) {
  for (const folded of form.querySelectorAll("details")) {
    if (folded.querySelector("[aria-invalid]")) folded.open = true;
  }
  /** @type {HTMLElement | null} */ (form.querySelector("[aria-invalid]"))?.focus();
}
