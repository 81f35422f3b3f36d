/** @import { Conversation } from "../conversation.js" */
/** @import { Transfers } from "./transfers.js" */
import { MAX_FILES, Selection } from "./selection.js";

/** The files above the text box. They stay until the server has their message, so a refusal loses none. */
export class Tray {
  #isWaiting = false;

  /** @param {Conversation} chat @param {Transfers} transfers */
  constructor(chat, transfers) {
    this.chat = chat;
    this.selection = new Selection(transfers, MAX_FILES, {
      changed: () => {},
      complain: (sentence) => chat.panel.warn(sentence),
    });
    this.selection.element.classList.add("tray");
    this.selection.element.setAttribute("aria-live", "polite");
    chat.panel.composer.element.before(this.selection.element);
  }

  /** @param {File[]} files */
  add(files) {
    this.selection.add(files);
  }

  /** Send the text with the files, once they are uploaded. @param {string} text
   * @returns {boolean} false if there are none */
  send(text) {
    const { outbox, panel } = this.chat;
    if (this.selection.isUploading) {
      this.#sendLater();
      return true;
    }
    const files = this.selection.ids.filter((id) => !outbox.items.some((item) => item.files?.includes(id)));
    if (!files.length) return false;
    outbox.say(text, undefined, files);
    panel.composer.write("");
    return true;
  }

  /** @param {Visto.File[]} files Those of a message that the server has stored. */
  sent(files) {
    this.selection.drop((preview) => files.some(({ id }) => id === preview.id));
  }

  clear() {
    this.selection.drop(() => true);
  }

  async #sendLater() {
    if (this.#isWaiting) return;
    this.#isWaiting = true;
    const haveArrived = await this.selection.uploaded();
    this.#isWaiting = false;
    if (haveArrived) this.chat.panel.composer.send();
  }
}
