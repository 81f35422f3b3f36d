/** @import { Conversation } from "./conversation.js" */
/** @import { Row } from "./row.js" */
import { h, refresh, t } from "./dom.js";
import { mailOffer } from "./mail.js";
import { FINAL, steps } from "./steps.js";

/** One request: its data, where it stands, and what the visitor can still do about it.
 * It stays under the latest message about it. A screen reader hears that message, and then the data. */
export class Card {
  /** @type {Row[]} */
  #rows = [];
  #live = false;
  #asking = false;
  #reachedTeam = false;
  #shown = "";

  /** @param {Conversation} chat @param {Visto.Approval} approval */
  constructor(chat, approval) {
    this.chat = chat;
    this.approval = approval;
    this.details = h("dl");
    const state = () => this.approval.state;
    const waits = () => ![...FINAL, "unconfirmed"].includes(state());
    /** @param {"confirm" | "withdraw"} type @param {() => string} text @param {Visto.State[]} states */
    const button = (type, text, states) =>
      h("button", {
        class: type === "confirm" ? "button primary" : "button",
        test: type,
        text,
        hidden: () => !states.includes(state()),
        "aria-disabled": () => this.#asking,
        // Withdraw appears where Submit or Confirm was, so the second half of a double click would hit it.
        onclick: ({ detail }) => detail > 1 || this.#ask({ type, approval: approval.id }),
      });
    this.element = h(
      "div",
      {
        class: "card",
        test: "request",
        role: "group",
        "aria-label": () => this.approval.title,
        "aria-live": () => !this.#rows.length && "off",
        "data-id": approval.id,
        "data-action": approval.action,
        "data-state": state,
      },
      h("h3", { "aria-live": "off", text: () => this.approval.title }),
      this.details,
      steps(state, () => this.#reachedTeam),
      h(
        "div",
        { class: "buttons", "aria-live": "off", hidden: () => !["unconfirmed", "pending"].includes(state()) },
        button("confirm", () => t("Confirm"), ["unconfirmed"]),
        button("withdraw", () => t("Withdraw"), ["unconfirmed", "pending"]),
      ),
      mailOffer(chat, waits, (frame) => this.#ask(frame)),
    );
  }

  /** @param {Visto.Approval} approval Its state now. */
  update(approval) {
    this.#live = true;
    this.#show(approval, true);
  }

  /** @param {Visto.Approval} approval Its state when the message was written. @param {Row} row */
  mentioned(approval, row) {
    const isLatest = this.#rows.every(({ message }) => message.seq < row.message.seq);
    this.#rows.push(row);
    if (isLatest) row.element.append(this.element);
    this.#show(approval, isLatest && (!this.#live || FINAL.includes(approval.state)));
  }

  /** @param {Visto.Approval} approval @param {boolean} isCurrent */
  #show(approval, isCurrent) {
    this.#reachedTeam ||= ["pending", "paused", "rejected"].includes(approval.state);
    if (isCurrent && (FINAL.includes(approval.state) || !FINAL.includes(this.approval.state))) {
      this.approval = approval;
    }
    const { details, payload } = this.approval;
    if (this.#shown !== JSON.stringify(details)) {
      this.#shown = JSON.stringify(details);
      this.details.replaceChildren(
        ...details.flatMap(({ label, value }) => [h("dt", {}, label), h("dd", { dir: "auto" }, value)]),
      );
    }
    for (const row of this.#rows) row.compare(payload);
    refresh(this.element);
  }

  /** @param {object} frame */
  async #ask(frame) {
    if (this.#asking) return false;
    this.#asking = true;
    refresh(this.element);
    const accepted = await this.chat.outbox.ask(frame);
    this.#asking = false;
    refresh(this.element);
    return accepted;
  }
}
