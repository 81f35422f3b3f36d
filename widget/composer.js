/** @import { Conversation } from "./conversation.js" */
import { h, icon, t } from "./dom.js";

/** The text box, and the draft in it. */
export class Composer {
  #quietUntil = 0;
  /** @type {import("./files/tray.js").Tray | undefined} */
  tray;
  picker = h("input", { type: "file", accept: "image/*,.heic,.pdf", multiple: true, hidden: true });

  /** @param {Conversation} chat */
  constructor(chat) {
    this.chat = chat;
    /** @type {HTMLTextAreaElement} */
    this.box = h("textarea", {
      test: "composer",
      rows: 1,
      dir: "auto",
      enterkeyhint: "send",
      "aria-label": () => t("Message"),
      placeholder: () => t("Write a message…"),
      oninput: (event) => this.#typed(event),
      onkeydown: (event) => this.#pressed(event),
    });
    const send = h(
      "button",
      {
        class: "round",
        test: "send",
        "aria-label": () => t("Send"),
        // Leaves the focus in the text box, so that a phone's keyboard stays up.
        onmousedown: (event) => event.preventDefault(),
        onclick: () => this.send(),
      },
      icon("send"),
    );
    const add = h(
      "button",
      {
        class: "round",
        test: "attach",
        "aria-label": () => t("Attach a file"),
        onclick: () => this.picker.click(),
      },
      icon("add"),
    );
    this.grower = h("div", { class: "grower" }, this.box);
    this.element = h("div", { class: "composer" }, this.picker, add, this.grower, send);
  }

  /** Show what the page has prefilled, else the stored draft. */
  restore() {
    const { page, memory } = this.chat;
    if (page.draft !== undefined && memory.kept.token) memory.keep({ draft: page.draft });
    this.#show(page.draft ?? memory.kept.draft ?? "");
    if (memory.kept.token) page.draft = undefined;
  }

  /** @param {string} draft */
  write(draft) {
    this.chat.page.draft = undefined;
    this.chat.memory.keep({ draft });
    this.#show(draft);
  }

  /** @param {Event} event */
  #typed({ timeStamp }) {
    this.write(this.box.value);
    if (this.box.value && this.chat.line === "online" && timeStamp > this.#quietUntil) {
      this.#quietUntil = timeStamp + 3000;
      this.chat.socket.send({ type: "typing" });
    }
  }

  /** @param {string} text */
  #show(text) {
    if (this.box.value !== text) this.box.value = text;
    this.grower.dataset.text = text;
  }

  /** @param {KeyboardEvent} event */
  #pressed(event) {
    // Safari ends the composition first, and marks the Enter that confirmed it only with code 229.
    if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.keyCode === 229) return;
    event.preventDefault();
    this.send();
  }

  send() {
    const text = this.box.value.trim();
    const limit = this.chat.page.settings.message_chars;
    if ([...text].length > limit) {
      this.chat.panel.warn(t("This message is too long. Use at most {limit} characters.", { limit }));
    } else if (!this.tray?.send(text) && text) {
      this.chat.outbox.say(text);
      this.write("");
      this.#quietUntil = 0;
    }
  }
}
