// Keeps what was typed into the action form, so that Back or a reload loses nothing.
// Only changes are kept, and they are laid over the action as it is now.
import { valuesOf } from "../scripts/unsaved.js";

/** @typedef {{changes: Record<string, string[]>, rows: string[] | null}} Draft */

/**
 * @param {HTMLFormElement} form
 * @param {(number: string) => void} addRow
 */
export function keepDraft(form, addRow) {
  const key = `visto draft ${document.body.dataset.member} ${form.getAttribute("action")}`;
  const saved = valuesOf(form);
  const stored = sessionStorage.getItem(key);
  if (stored) restore(form, JSON.parse(stored), addRow);

  const keep = () => {
    const draft = draftOf(form, saved);
    if (draft.rows || Object.keys(draft.changes).length) sessionStorage.setItem(key, JSON.stringify(draft));
    else sessionStorage.removeItem(key);
  };
  form.addEventListener("input", keep);
  form.addEventListener("change", keep);
  form.addEventListener("inbox:accepted", () => sessionStorage.removeItem(key));
  form.addEventListener("click", ({ target }) => {
    if (target instanceof Element && target.closest("[data-discard]")) sessionStorage.removeItem(key);
  });
}

/**
 * @param {HTMLFormElement} form
 * @param {URLSearchParams} saved
 * @returns {Draft}
 */
function draftOf(form, saved) {
  const now = valuesOf(form);
  const names = [...new Set([...saved.keys(), ...now.keys()])];
  const changed = names.filter(
    (name) => JSON.stringify(now.getAll(name)) !== JSON.stringify(saved.getAll(name)),
  );
  // The action's fields are numbered by their place, so if one has changed, all are kept.
  const hasRows = changed.some((name) => name.startsWith("params."));
  const kept = hasRows ? [...changed, ...names.filter((name) => name.startsWith("params."))] : changed;
  const rows = [...now.keys()].flatMap((name) => name.match(/^params\.(\d+)\.name$/)?.[1] ?? []);
  return {
    changes: Object.fromEntries(kept.map((name) => [name, now.getAll(name)])),
    rows: hasRows ? rows : null,
  };
}

/**
 * @param {HTMLFormElement} form
 * @param {Draft} draft
 * @param {(number: string) => void} addRow
 */
function restore(form, { changes, rows }, addRow) {
  if (rows) {
    for (const row of form.querySelectorAll(".action-param")) row.remove();
    for (const number of rows) addRow(number);
  }
  for (const field of /** @type {NodeListOf<HTMLInputElement>} */ (form.querySelectorAll("[name]"))) {
    const values = changes[field.name] ?? (rows && field.name.startsWith("params.") ? [] : null);
    if (!values) continue;
    if (field.type === "checkbox") field.checked = values.includes(field.value);
    else field.value = values[0] ?? "";
  }
  form.querySelector("[data-restored]")?.removeAttribute("hidden");
}
