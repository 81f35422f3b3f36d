/**
 * Show a page's [data-dialog] over this one. It is for a secret, which no address or history should keep.
 * @param {string} html
 */
export function showDialog(html) {
  const page = new DOMParser().parseFromString(html, "text/html");
  const title = Object.assign(document.createElement("h2"), { id: "dialog-title" });
  title.textContent = page.querySelector("h1")?.textContent ?? "";
  const content = page.querySelector("[data-dialog]");
  content?.prepend(title);
  const dialog = document.createElement("dialog");
  dialog.setAttribute("aria-labelledby", title.id);
  dialog.append(content ?? title);
  dialog.addEventListener("close", () => dialog.remove());
  dialog.querySelector("[data-close]")?.addEventListener("click", (event) => {
    event.preventDefault();
    dialog.close();
  });
  document.body.append(dialog);
  dialog.showModal();
  dialog.querySelector("input")?.select();
}

export function copyOnClick() {
  document.addEventListener("click", async ({ target }) => {
    const button = target instanceof Element ? target.closest("[data-copy]") : null;
    const field = button?.closest("[data-dialog]")?.querySelector("input");
    if (!button || !field) return;
    field.select();
    // Plain HTTP has no clipboard, and then the text is at least selected.
    await navigator.clipboard?.writeText(field.value);
    if (navigator.clipboard) button.textContent = button.getAttribute("data-copied");
  });
}
