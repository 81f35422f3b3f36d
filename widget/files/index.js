/** @import { Conversation } from "../conversation.js" */
/** @import { Field } from "../field.js" */
/** @import { Row } from "../row.js" */
import { h } from "../dom.js";
import { FileField } from "./field.js";
import { Preview } from "./preview.js";
import { Transfers } from "./transfers.js";
import { Tray } from "./tray.js";
import { usePage } from "./words.js";

/** @type {WeakMap<Conversation, Files>} */
const started = new WeakMap();

/** @param {Conversation} chat */
export function start(chat) {
  const files = started.get(chat) ?? new Files(chat);
  started.set(chat, files);
  return files;
}

/** All that the chat does with photos and PDFs. It is loaded when the first one turns up. */
export class Files {
  /** @type {FileField[]} */
  #fields = [];

  /** @param {Conversation} chat */
  constructor(chat) {
    usePage(chat.page);
    // The server puts that file's text in place of its name.
    chat.page.style("files.css");
    this.chat = chat;
    this.transfers = new Transfers(chat);
    this.tray = new Tray(chat, this.transfers);
    chat.panel.composer.tray = this.tray;
  }

  /** Files go to the form in which they were chosen, pasted or dropped, and otherwise to the next message.
   * @param {File[]} files @param {Element} target */
  take(files, target) {
    if (target instanceof HTMLInputElement && target.type === "file") target.value = "";
    const inForm = this.#fields.filter(({ element }) => element.closest("form")?.contains(target));
    const field = inForm.find(({ element }) => element.contains(target)) ?? inForm.find((one) => one.hasRoom);
    (field ?? this.tray).add(files);
  }

  /** @param {Row} row */
  show({ message, element }) {
    const files = message.files ?? [];
    for (const file of files) this.transfers.known.set(file.id, file);
    const previews = files.map(({ id }) => Preview.of(this.transfers, id).element);
    this.chat.panel.transcript.scrolling.steady(() => {
      element.classList.add("with-files");
      if (!message.text.trim()) element.querySelector(".bubble")?.setAttribute("hidden", "");
      element.append(h("ul", { class: "files" }, ...previews));
    });
    this.tray.sent(files);
  }

  /** @param {Field} field */
  equip(field) {
    this.#fields = this.#fields.filter(({ element }) => element.isConnected);
    if (field.element.isConnected) this.#fields.push(new FileField(this.chat, this.transfers, field));
  }
}
