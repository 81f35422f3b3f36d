/** @import { Conversation } from "./conversation.js" */
/** @import { Letter, Refusal } from "./inner" */
import { t } from "./dom.js";

/** What the visitor sends, from the click until the server has dealt with it. */
export class Outbox {
  /** Whether the server has a message from this page, and has not finished answering it. */
  busy = false;
  #warned = false;
  /** @type {Set<string | undefined>} */
  #underWay = new Set();
  /** @type {((accepted: boolean) => void)[]} */
  #asking = [];

  /** @param {Conversation} chat */
  constructor(chat) {
    this.chat = chat;
  }

  get letters() {
    return this.chat.memory.kept.outbox ?? [];
  }

  /** Send a message or a form, now or as soon as possible. @param {Letter} letter */
  post(letter) {
    const { memory, panel } = this.chat;
    memory.keep({ outbox: [...this.letters.filter(({ id }) => id !== letter.id), letter] });
    this.#deliver(letter);
    panel.warn("");
    panel.draw();
    panel.transcript.follow();
  }

  /** Send what must not wait, since by then it may no longer be meant.
   * @param {object} frame @returns {Promise<boolean>} whether it was accepted */
  async ask(frame) {
    const sent = this.chat.send(frame);
    this.chat.panel.warn(sent ? "" : t("There is no connection. Try again in a moment."));
    this.#warned = !sent;
    return sent && new Promise((resolve) => this.#asking.push(resolve));
  }

  /** The line is back. */
  flush() {
    if (this.#warned) this.chat.panel.warn("");
    this.#warned = false;
    for (const letter of this.letters) if (!letter.failed) this.#deliver(letter);
  }

  /** @param {string | undefined} id */
  discard(id) {
    const outbox = this.letters.filter((letter) => letter.id !== id);
    if (outbox.length < this.letters.length) this.chat.memory.keep({ outbox });
  }

  /** @param {string} id */
  acknowledged(id) {
    if (this.#underWay.delete(id)) this.busy = true;
    this.discard(id);
  }

  /** @param {Refusal} refusal */
  refused({ message, id, fields }) {
    const { memory, panel } = this.chat;
    const letter = this.letters.find((letter) => letter.id === id);
    this.#underWay.delete(id);
    if (letter?.type === "message") {
      letter.failed = message;
      return memory.keep({ outbox: this.letters });
    }
    this.discard(id);
    if (!panel.transcript.form?.refuse(id, message, fields)) panel.warn(message);
    if (!id) this.#answer(false);
  }

  /** The server has dealt with everything or, if not `accepted`, the line is gone. @param {boolean} accepted */
  settle(accepted) {
    this.busy = false;
    this.#answer(accepted);
  }

  /** @param {Letter} letter */
  #deliver({ secret, failed, ...frame }) {
    if (this.chat.send(frame)) this.#underWay.add(frame.id);
  }

  /** @param {boolean} accepted */
  #answer(accepted) {
    for (const resolve of this.#asking.splice(0)) resolve(accepted);
  }
}
