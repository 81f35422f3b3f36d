/** @import { Conversation } from "./conversation.js" */

/** Keeps the widget's labels and the conversation in one language. */
export class Language {
  #spoken = "";

  /** @param {Conversation} chat */
  constructor(chat) {
    this.chat = chat;
  }

  /** The page has asked for a language. */
  change() {
    const { memory } = this.chat;
    if (memory.kept.asked) memory.keep({ asked: undefined });
    this.agree();
  }

  /** The page's language is passed on once. After that, the chat follows what the visitor writes.
   * @param {string} [current] The conversation's. */
  agree(current) {
    const { chat } = this;
    const language = this.#offered();
    if (!language || language === chat.memory.kept.asked) return this.follow(current);
    if (chat.send({ type: "language", language })) chat.memory.keep({ asked: language });
    this.follow(language);
  }

  /** @param {string} [language] */
  follow(language) {
    const { page } = this.chat;
    if (!language || language === (this.#spoken || page.settings.language)) return;
    this.#spoken = language;
    page.speak([language]).catch(() => {
      this.#spoken = ""; // Keep the current labels until the next message.
    });
  }

  /** The agent's language that matches the page's, with or without its region. */
  #offered() {
    const { language = "", settings } = this.chat.page;
    const tag = language.toLowerCase().replace("_", "-");
    return (
      settings.languages.find((each) => each.toLowerCase() === tag) ??
      settings.languages.find((each) => each.split("-")[0] === tag.split("-")[0])
    );
  }
}
