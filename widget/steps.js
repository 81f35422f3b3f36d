import { h, t } from "./dom.js";

export const FINAL = ["succeeded", "failed", "rejected", "expired", "withdrawn", "rehearsed"];

/** @param {Visto.State} state */
const inWords = (state) =>
  ({
    unconfirmed: t("Needs your confirmation"),
    pending: t("Waiting for the team"),
    approved: t("Approved"),
    executing: t("In progress"),
    uncertain: t("Being checked"),
    paused: t("Being checked"),
    succeeded: t("Done"),
    failed: t("Could not be completed"),
    rejected: t("Not approved"),
    expired: t("Expired"),
    withdrawn: t("Withdrawn"),
    rehearsed: t("Rehearsed"),
  })[state];

/** Where a request stands: asked, with the team, done. The step that it is at names its state.
 * @param {() => Visto.State} state @param {() => boolean} reachedTeam */
export function steps(state, reachedTeam) {
  const now = () => (state() === "unconfirmed" ? 0 : FINAL.includes(state()) ? 2 : 1);
  const names = () => [t("Asked"), t("With the team"), t("Done")];
  const items = [0, 1, 2].map((step) =>
    h("li", {
      "aria-current": () => step === now() && "step",
      // Only their look says that the later steps are still to come.
      "aria-hidden": () => step > now(),
      hidden: () => step === 1 && now() === 2 && !reachedTeam(),
      text: () => (step === now() ? inWords(state()) : names()[step]),
    }),
  );
  return h("ol", { class: "steps", "aria-live": "off" }, ...items);
}
