const site = /** @type {any} */ (window);
// The widget's script is async, so calls wait in a queue until it has loaded.
site.Visto ??= Object.assign((/** @type {unknown[]} */ ...call) => site.Visto.q.push(call), { q: [] });

document.addEventListener("click", ({ target }) => {
  const sentence = target instanceof HTMLElement ? target.dataset.say : undefined;
  if (!sentence) return;
  site.Visto("prefill", sentence);
  site.Visto("open");
});

document.querySelector("[data-signs-out]")?.addEventListener("submit", () => site.Visto("reset"));

// Shows a refund, a cancellation or a new mail on the page without closing the chat.
site.Visto("on", "approval:resolved", refresh);
if (document.querySelector("[data-live]")) setInterval(refresh, 2000);

async function refresh() {
  const response = await fetch(location.href);
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html").querySelector("main");
  const shown = document.querySelector("main");
  if (fresh && !fresh.isEqualNode(shown)) shown?.replaceWith(fresh);
}
