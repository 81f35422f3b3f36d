// A member who approves has moved on by the time the target answers, and must hear of a refusal.
import { flash } from "./flash.js";

/** @type {Set<string>} */
const approved = new Set();

/** For the server, which says if one of them has failed, whichever list is on the screen. */
export function lastApproved() {
  return [...approved].slice(-20).join(" ");
}

export function watchDecisions() {
  document.addEventListener("inbox:sent", ({ target }) => {
    const card =
      target instanceof Element && target.matches(".approve") ? target.closest("[data-guard]") : null;
    if (card) approved.add(card.getAttribute("data-id") ?? "");
  });
  document.addEventListener("inbox:refreshed", () => {
    for (const request of document.querySelectorAll("[data-alarm]")) {
      if (approved.delete(request.getAttribute("data-id") ?? ""))
        flash(request.getAttribute("data-alarm"), "bad");
    }
  });
}
