/** @import { Conversation } from "./conversation.js" */
/** @import { Outgoing, Refusal } from "./inner" */
import { newId, t } from "./dom.js";

/** What the visitor sends, from the click until the server has dealt with it. */
export class Outbox {
  /** Whether the server has a message from this page, and has not finished answering it. */
  busy = false;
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

  /** A typed "yes" sends the open form with the server's values, so it must know if they were changed.
   * @param {string} text @param {string} id @param {string[]} [files] */
  say(text, id = newId(), files = undefined) {
    const { memory, panel } = this.chat;
    const isEdited = panel.transcript.form?.isEdited ?? memory.kept.filled?.typed.length;
    this.post({ type: "message", id, text, files, form_edited: isEdited ? true : undefined });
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
    this.chat.panel.warn(sent ? "" : t("There is no connection. Try again in a moment."), "offline");
    return sent && new Promise((resolve) => this.#asking.push(resolve));
  }

  /** The socket has reconnected. */
  flush() {
    this.chat.panel.retract("offline");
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
  refused(refusal) {
    const { message, id } = refusal;
    const { memory, panel } = this.chat;
    const item = this.items.find((item) => item.id === id);
    this.#underWay.delete(id);
    if (item?.type === "message") {
      item.failed = message;
      return memory.keep({ outbox: this.items });
    }
    this.discard(id);
    if (!panel.transcript.form?.refuse(refusal)) panel.warn(message, refusal.code);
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
