/** @import { Conversation } from "../conversation.js" */
/** @import { Field } from "../field.js" */
/** @import { Transfers } from "./transfers.js" */
import { h, icon, refresh } from "../dom.js";
import { MAX_FILES, Selection } from "./selection.js";
import { t } from "./words.js";

/** A form's field for files. The field's own input is hidden and holds their ids, one on each line. */
export class FileField {
  #isWaiting = false;

  /** @param {Conversation} chat @param {Transfers} transfers @param {Field} field */
  constructor(chat, transfers, field) {
    const { input, element } = field;
    const room = field.given.type === "list" ? MAX_FILES : 1;
    this.element = element;
    this.selection = new Selection(transfers, room, {
      changed: () => {
        input.value = this.selection.ids.join("\n");
        input.dispatchEvent(new Event("input", { bubbles: true }));
        refresh(element);
      },
      complain: (sentence) => {
        field.fault = sentence;
        refresh(element);
      },
    });
    const picker = chat.panel.composer.picker.cloneNode();
    Object.assign(picker, { id: input.id, multiple: room > 1 });
    const button = h(
      "button",
      {
        class: "button",
        test: "attach",
        "aria-describedby": `${input.id}-about`,
        onclick: () => /** @type {HTMLElement} */ (picker).click(),
      },
      icon("add"),
      h("span", { text: () => (this.hasRoom || room > 1 ? t("Add a photo or PDF") : t("Choose another")) }),
    );
    // Each `refresh` works this out again, so the files follow a value that another tab has changed.
    const count = () => {
      this.selection.set(input.value.split("\n").filter(Boolean));
      return this.selection.previews.length;
    };
    const group = { role: "group", "aria-label": () => element.querySelector("label")?.textContent };
    const chooser = h(
      "div",
      { ...group, class: "chooser", "data-count": count },
      this.selection.element,
      button,
      picker,
    );
    chat.panel.transcript.scrolling.steady(() => {
      input.removeAttribute("id");
      Object.assign(input, { hidden: true, focus: () => button.focus() });
      input.after(chooser);
      element.classList.add("for-files");
      refresh(element);
    });
    input.form?.addEventListener("submit", (event) => this.#holdBack(event), { capture: true });
  }

  get hasRoom() {
    return this.selection.previews.length < this.selection.room;
  }

  /** @param {File[]} files */
  add(files) {
    this.selection.add(files);
  }

  /** A form that is submitted during an upload goes once the file has arrived. @param {Event} event */
  async #holdBack(event) {
    if (!this.selection.isUploading) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    if (this.#isWaiting) return;
    this.#isWaiting = true;
    const haveArrived = await this.selection.uploaded();
    this.#isWaiting = false;
    if (haveArrived && this.element.isConnected) this.element.closest("form")?.requestSubmit();
  }
}
