// Keeps drafts, and marks the conversation as read while someone is looking at it.
import { SCRIPT } from "../scripts/regions.js";
import { showTyping, tellOfTyping } from "./typing.js";

for (const form of document.forms) if (form.hasAttribute("data-draft")) keepDraft(form);
document.addEventListener("inbox:refreshed", markRead);
markRead();
showTyping();
tellOfTyping();

/**
 * A draft outlives a reload, but not its tab.
 * @param {HTMLFormElement} form
 */
function keepDraft(form) {
  const box = /** @type {HTMLTextAreaElement} */ (form.elements.namedItem("text"));
  const key = /** @type {HTMLInputElement} */ (form.elements.namedItem("key"));
  const place = `visto-draft ${document.body.dataset.member} ${form.getAttribute("action")}`;
  const save = () => {
    // The same words keep their key, so that sending them again after a lost answer says nothing twice.
    key.value = crypto.getRandomValues(new Uint32Array(3)).join("-");
    if (box.value) sessionStorage.setItem(place, JSON.stringify([box.value, key.value]));
    else sessionStorage.removeItem(place);
  };
  const draft = sessionStorage.getItem(place);
  if (draft) [box.value, key.value] = JSON.parse(draft);
  let sent = "";

  box.addEventListener("input", save);
  box.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
  });
  form.addEventListener("submit", () => {
    if (!form.hasAttribute("data-busy")) sent = box.value;
  });
  form.addEventListener("inbox:sent", () => {
    // What was typed while it was on its way is the next draft.
    if (box.value.startsWith(sent)) box.value = box.value.slice(sent.length).trimStart();
    save();
    // What was sent is not among the earlier messages that this page shows.
    if (new URLSearchParams(location.search).has("before")) return location.assign(location.pathname);
    box.focus();
    document.querySelector(".transcript")?.scrollTo({ top: 0 }); // Reversed, so this is its end.
  });
}

function markRead() {
  const form = document.forms.namedItem("unread");
  if (!form || document.hidden) return;
  const body = new URLSearchParams([...new FormData(form)].map(([name, value]) => [name, `${value}`]));
  // If this fails, the next refresh brings the form again.
  fetch(form.action, { method: "POST", headers: SCRIPT, body, keepalive: true }).catch(() => {});
}
