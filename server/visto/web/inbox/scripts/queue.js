import { guarding } from "./guards.js";
import { listenToKeys } from "./keys.js";
import { backToList, find, followHistory, openNext, openRow, queue, search, stay } from "./opening.js";

const TYPING_MS = 200;

/** @type {ReturnType<typeof setTimeout> | undefined} */
let typing;

history.scrollRestoration = "manual";
addEventListener("popstate", followHistory);
listenToKeys();

queue.addEventListener("click", (event) => {
  const link = event.target instanceof Element ? event.target.closest("[data-row], .to-the-list") : null;
  const isPlain = !(event.ctrlKey || event.metaKey || event.shiftKey || event.altKey);
  if (!(link instanceof HTMLAnchorElement) || !isPlain || event.defaultPrevented) return;
  event.preventDefault();
  clearTimeout(typing);
  if (link.hasAttribute("data-row")) openRow(link);
  else backToList();
});

// The buttons float at the bottom of the screen, but their forms unfold at the end of the card.
queue.addEventListener("click", ({ target }) => {
  const choices = target instanceof Element ? target.closest("summary")?.closest(".choices") : null;
  if (choices) requestAnimationFrame(() => guarding(() => choices.scrollIntoView({ block: "nearest" })));
});

queue.addEventListener("inbox:sent", ({ target }) => {
  // The member may have opened another request while the decision was on its way.
  if (!(target instanceof Element && target.matches("[data-decides]")) || target.closest("#opened[inert]"))
    return;
  // Someone who is trying things out must not find a real request under their next press.
  if (target.closest("[data-playground]")) stay();
  else openNext();
});

search.addEventListener("input", () => {
  clearTimeout(typing);
  typing = setTimeout(find, TYPING_MS);
});

search.addEventListener("submit", (event) => {
  event.preventDefault();
  clearTimeout(typing);
  search.querySelector("details")?.removeAttribute("open");
  find();
});
