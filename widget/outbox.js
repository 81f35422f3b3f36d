/** @import { Conversation } from "./conversation.js" */
/** @import { Outgoing, Refusal } from "./inner" */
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

  get items() {
    return this.chat.memory.kept.outbox ?? [];
  }

  /** Send a message or a form, now or as soon as possible. @param {Outgoing} item */
  post(item) {
    const { memory, panel } = this.chat;
    memory.keep({ outbox: [...this.items.filter(({ id }) => id !== item.id), item] });
    this.#deliver(item);
    panel.warn("");
    panel.draw();
    panel.transcript.follow();
  }

  /** Send a frame now or not at all: after a reconnection, the visitor may no longer want it.
   * @param {object} frame @returns {Promise<boolean>} whether it was accepted */
  async ask(frame) {
    const sent = this.chat.send(frame);
    this.chat.panel.warn(sent ? "" : t("There is no connection. Try again in a moment."));
    this.#warned = !sent;
    return sent && new Promise((resolve) => this.#asking.push(resolve));
  }

  /** The socket has reconnected. */
  flush() {
    if (this.#warned) this.chat.panel.warn("");
    this.#warned = false;
    for (const item of this.items) if (!item.failed) this.#deliver(item);
  }

  /** @param {string | undefined} id */
  discard(id) {
    const outbox = this.items.filter((item) => item.id !== id);
    if (outbox.length < this.items.length) this.chat.memory.keep({ outbox });
  }

  /** @param {string} id */
  acknowledged(id) {
    if (this.#underWay.delete(id)) this.busy = true;
    this.discard(id);
  }

  /** @param {Refusal} refusal */
  refused({ message, id, fields }) {
    const { memory, panel } = this.chat;
    const item = this.items.find((item) => item.id === id);
    this.#underWay.delete(id);
    if (item?.type === "message") {
      item.failed = message;
      return memory.keep({ outbox: this.items });
    }
    this.discard(id);
    if (!panel.transcript.form?.refuse(id, message, fields)) panel.warn(message);
    if (!id) this.#answer(false);
  }

  /** The server has dealt with everything or, if not `accepted`, the socket closed. @param {boolean} accepted */
  settle(accepted) {
    this.busy = false;
    this.#answer(accepted);
  }

  /** @param {Outgoing} item */
  #deliver({ secret, failed, ...frame }) {
    if (this.chat.send(frame)) this.#underWay.add(frame.id);
  }

  /** @param {boolean} accepted */
  #answer(accepted) {
    for (const resolve of this.#asking.splice(0)) resolve(accepted);
  }
}
