/** @import { Conversation } from "./conversation.js" */
import { h, refresh, t } from "./dom.js";
import { choices } from "./messages.js";

/** What comes before the messages: the greeting and the main topics, or the way to earlier messages. */
export class Opening {
  /** @type {string[] | undefined} */
  #offered;

  /** @param {Conversation} chat @param {() => boolean} hasEarlier @param {() => void} showEarlier */
  constructor(chat, hasEarlier, showEarlier) {
    const { page } = chat;
    this.chat = chat;
    this.topics = h("div", { class: "topics" });
    this.element = h(
      "div",
      { class: "start", "aria-live": "off" },
      page.temporary &&
        h("p", {
          class: "aside",
          test: "temporary",
          text: () => t("This chat is temporary. It ends when you leave this page."),
        }),
      h("button", {
        class: "button",
        test: "earlier",
        hidden: () => !hasEarlier(),
        text: () => t("Show earlier messages"),
        onclick: showEarlier,
      }),
      h("p", {
        class: "bubble",
        test: "greeting",
        hidden: hasEarlier,
        text: () => page.settings.greeting ?? t("Hello! How can I help?"),
      }),
      this.topics,
    );
  }

  draw() {
    const { page, memory, outbox, line } = this.chat;
    // Until the server has answered, a visitor may turn out to have a conversation already.
    const isFirstScreen = line !== "connecting" && !memory.kept.told && !outbox.items.length;
    const topics = isFirstScreen ? page.settings.topics : undefined;
    if (topics !== this.#offered) this.topics.replaceChildren(topics ? choices(this.chat, topics) : "");
    this.#offered = topics;
    refresh(this.element);
  }
}
