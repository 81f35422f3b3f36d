/** @import { Conversation } from "./conversation.js" */
/** @import { Outgoing, Refusal } from "./inner" */
import { newId, t } from "./dom.js";

const SIX_DIGITS = /(\p{Nd}[^\p{L}\p{Nd}]{0,3}){6}/u;

/** What the visitor sends, from the click until the server has dealt with it. */
export class Outbox {
  /** Whether the server has a message from this page, and has not finished answering it. */
  busy = false;
  /** @type {Set<string | undefined>} */
  #underWay = new Set();
  /** @type {((accepted: boolean) => void)[]} */
  #asking = [];
  /** The id of the message in which a guest's code was refused. @type {string | undefined} */
  #refusedCode;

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
    if (SIX_DIGITS.test(text)) this.dropRefusedCode();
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
    if (sent && "code" in frame) this.dropRefusedCode();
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

  dropRefusedCode() {
    if (this.#refusedCode) this.discard(this.#refusedCode);
    this.#refusedCode = undefined;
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
      if (isCode(item, refusal)) {
        if (id !== this.#refusedCode) this.dropRefusedCode();
        this.#refusedCode = id;
        item.secret = true;
      }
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

/** A wrong code is `invalid`. One that is refused unread, as by a rate limit, is known by having no words.
 * @param {Outgoing} item @param {Refusal} refusal */
function isCode({ text = "", files }, { code }) {
  return !files?.length && SIX_DIGITS.test(text) && (code === "invalid" || !/\p{L}/u.test(text));
}
