const site = /** @type {any} */ (window);
// The widget's script is async, so calls wait in a queue until it has loaded.
site.Visto ??= Object.assign((/** @type {unknown[]} */ ...call) => site.Visto.q.push(call), { q: [] });

document.addEventListener("click", ({ target }) => {
  const sentence = target instanceof HTMLElement ? target.dataset.say : undefined;
  if (!sentence) return;
  site.Visto("prefill", sentence);
  site.Visto("open");
});

// Shows a refund or a cancellation on the page without closing the chat.
site.Visto("on", "approval:resolved", async () => {
  const response = await fetch(location.href);
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html").querySelector("main");
  if (fresh) document.querySelector("main")?.replaceWith(fresh);
});
