const GOOD_NEWS_MS = 6000;

/**
 * Show one sentence over the page. Bad news stays until it is clicked or replaced.
 * @param {string | null | undefined} message
 * @param {string} tone
 */
export function flash(message, tone = "good") {
  const place = document.getElementById("flash");
  place?.replaceChildren();
  if (!message) return;
  const note = Object.assign(document.createElement("p"), {
    className: `notice ${tone}`,
    textContent: message,
  });
  note.dataset.testid = "flash";
  place?.append(note);
  letGo(note);
}

export function showFirstFlash() {
  const note = document.querySelector("#flash > p");
  if (note) letGo(note);
  document.addEventListener("keydown", (event) => event.key === "Escape" && flash(null));
}

/** @param {Element} note */
function letGo(note) {
  note.addEventListener("click", () => note.remove());
  if (note.matches(".good, .info")) setTimeout(() => note.remove(), GOOD_NEWS_MS);
}
