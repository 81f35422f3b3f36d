/** @import { Conversation } from "./conversation.js" */
/** @import { Row } from "./messages.js" */
import { h, refresh, t } from "./dom.js";

const FINAL = ["succeeded", "failed", "rejected", "expired", "withdrawn"];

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
  })[state];

/** One request, with its live state and what the visitor can still do about it. */
export class Card {
  #placed = false;
  #live = false;
  #asking = false;
  #mailing = false;

  /** @param {Conversation} chat @param {Visto.Approval} approval */
  constructor(chat, approval) {
    this.chat = chat;
    this.approval = approval;
    this.details = h("dl");
    const state = () => this.approval.state;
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
        // Its outcome is a message, which the log announces. The card must not say it a second time.
        "aria-live": "off",
        "aria-label": () => this.approval.title,
        "data-id": approval.id,
        "data-action": approval.action,
        "data-state": state,
      },
      h(
        "div",
        { class: "heading" },
        h("h3", { text: () => this.approval.title }),
        h("span", { class: "state", text: () => inWords(state()) }),
      ),
      this.details,
      h(
        "div",
        { class: "buttons", hidden: () => !["unconfirmed", "pending"].includes(state()) },
        button("confirm", () => t("Confirm"), ["unconfirmed"]),
        button("withdraw", () => t("Withdraw"), ["unconfirmed", "pending"]),
      ),
      this.#mail(),
    );
    this.#show(approval);
  }

  /** @param {Visto.Approval} approval Its state now. */
  update(approval) {
    this.#live = true;
    this.#show(approval);
  }

  /** @param {Visto.Approval} approval Its state when the message was written. @param {Row} row */
  mentioned(approval, row) {
    if (!this.#placed) this.moveTo(row);
    if (!this.#live || FINAL.includes(approval.state)) this.#show(approval);
  }

  /** @param {Row} row */
  moveTo(row) {
    this.#placed = true;
    row.element.append(this.element);
  }

  /** @param {Visto.Approval} approval */
  #show(approval) {
    if (FINAL.includes(this.approval.state) && !FINAL.includes(approval.state)) return;
    this.approval = approval;
    this.details.replaceChildren(
      ...approval.details.flatMap(({ label, value }) => [
        h("dt", {}, label),
        h("dd", { dir: "auto" }, value),
      ]),
    );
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

  #mail() {
    const { chat } = this;
    const waits = () => ![...FINAL, "unconfirmed"].includes(this.approval.state);
    const email = h("input", {
      name: "email",
      inputmode: "email",
      autocomplete: "email",
      autocapitalize: "none",
      "aria-label": () => t("Your email address"),
      placeholder: () => t("Your email address"),
    });
    const unfold = () => {
      this.#mailing = true;
      email.value ||= chat.page.contact?.email ?? "";
      refresh(this.element);
      email.focus();
    };
    /** @param {Event} event */
    const submit = async (event) => {
      event.preventDefault();
      if (!email.value.trim()) return email.focus();
      if (await this.#ask({ type: "mail_me", email: email.value.trim() })) chat.memory.keep({ mailed: true });
      chat.panel.draw();
    };
    return h(
      "div",
      { class: "mail", hidden: () => !chat.offersMail || !waits() || !!chat.memory.kept.mailed },
      h("button", {
        class: "plain",
        test: "mail-me",
        hidden: () => this.#mailing,
        text: () => t("Get the outcome by email"),
        onclick: unfold,
      }),
      h(
        "form",
        { test: "mail-form", hidden: () => !this.#mailing, onsubmit: submit },
        email,
        h("button", { class: "button primary", type: "submit", text: () => t("Notify me") }),
      ),
    );
  }
}
