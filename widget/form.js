/** @import { Conversation } from "./conversation.js" */
/** @import { Choices, Refusal } from "./inner" */
import { h, newId, refresh, t } from "./dom.js";
import { Field } from "./field.js";

/** An action's data, for the visitor to check and submit. The server validates it, in their language. */
export class Form {
  /** @type {Refusal | undefined} */
  refusal;
  /** Set by parts.js. @type {((answer: Choices) => void) | undefined} */
  hear;
  #cancelling = false;

  /** @param {Conversation} chat @param {Visto.Form} form @param {number} seq
   * @param {Form} [replaced] The form that was open until now. */
  constructor(chat, form, seq, replaced) {
    this.chat = chat;
    this.action = form.action;
    this.seq = seq;
    this.prefix = `form${seq}-`;
    const wording = () => form.translations?.[chat.page.settings.language];
    const title = () => (wording() ?? form).title;
    /** @type {Field[]} */
    this.fields = form.fields.map(
      (field, index) => new Field(field, this.prefix + index, () => wording()?.fields[field.name]),
    );
    const busy = () => this.#isBusy;
    this.element = h(
      "form",
      {
        class: "card",
        test: "form",
        novalidate: true,
        "aria-label": title,
        "data-action": form.action,
        oninput: () => this.#keep(),
        onsubmit: (event) => this.#submit(event),
      },
      h("h3", { text: title }),
      ...this.fields.map(({ element }) => element),
      h("p", { class: "fault", role: "alert", text: () => this.refusal?.message }),
      h(
        "div",
        { class: "buttons" },
        h("button", {
          class: "button primary",
          test: "form-submit",
          type: "submit",
          "aria-disabled": busy,
          text: () => (this.#isSent ? t("Sending…") : t("Submit")),
        }),
        h("button", {
          class: "button",
          test: "form-cancel",
          "aria-disabled": busy,
          text: () => t("Cancel"),
          onclick: () => this.#cancel(),
        }),
      ),
    );
    for (const field of this.fields) {
      const old = replaced?.action === form.action ? replaced.field(field.name) : undefined;
      if (old?.isEdited && old.suggested === field.suggested) field.value = old.value;
      else field.reset(chat.page.settings.language);
    }
    if ((chat.memory.kept.filled?.seq ?? seq) < seq) this.#keep();
    else this.restore();
    if (this.fields.some(({ hasParts, given }) => hasParts || given.looked_up)) this.#load(0);
  }

  /** A browser remembers a failed import by its address. @param {number} tries */
  #load(tries) {
    import(`./parts.js?${tries}`).then(
      ({ addParts }) => addParts(this, { h, t, newId, refresh, Field }),
      () => this.element.isConnected && setTimeout(() => this.#load(tries + 1), 3000),
    );
  }

  get isEdited() {
    return this.fields.some(({ isEdited }) => isEdited);
  }

  /** @param {string | null | undefined} name */
  field(name) {
    return this.fields.find((field) => field.name === name);
  }

  /** Show what was typed before a reload, or in another tab. */
  restore() {
    const { memory, page } = this.chat;
    const { filled } = memory.kept;
    if (filled?.seq !== this.seq || filled.action !== this.action) return;
    for (const field of this.fields) {
      const typed = filled.typed.find(([name]) => name === field.name);
      if (typed) field.value = typed[1];
      else if (field.isEdited && !field.isPrivate) field.reset(page.settings.language);
    }
  }

  /** The language has changed. The server's complaints are in the old one, so they go. */
  translate() {
    for (const field of this.fields) if (!field.isEdited) field.reset(this.chat.page.settings.language);
    this.#complain();
  }

  /** Show why the server refused a submission, if it was this form's. @param {Refusal} refusal */
  refuse(refusal) {
    if (!refusal.id?.startsWith(this.prefix)) return false;
    this.#complain(refusal);
    return true;
  }

  get #isSent() {
    return this.chat.outbox.items.some(({ id }) => id.startsWith(this.prefix));
  }

  get #isBusy() {
    return this.#isSent || this.#cancelling;
  }

  /** @param {Refusal} [refusal] */
  #complain(refusal) {
    const faults = new Map(Object.entries(refusal?.fields ?? {}));
    for (const field of this.fields) field.fault = faults.get(field.name) ?? "";
    const wrong = this.fields.find(({ fault }) => fault);
    this.refusal = wrong ? undefined : refusal;
    refresh(this.element);
    wrong?.input.focus();
  }

  #keep() {
    const edited = this.fields.filter(({ isEdited, isPrivate }) => isEdited && !isPrivate);
    const { seq, action } = this;
    this.chat.memory.keep({ filled: { seq, action, typed: edited.map(({ name, value }) => [name, value]) } });
  }

  /** @param {Event} event */
  #submit(event) {
    event.preventDefault();
    if (this.#isBusy) return;
    const filled = this.fields.filter(({ value, given }) => value !== "" || given.allow_empty);
    this.#complain();
    this.chat.outbox.post({
      type: "submit",
      id: this.prefix + newId(),
      action: this.action,
      payload: Object.fromEntries(filled.map(({ name, value }) => [name, value])),
      secret: this.fields.some(({ isPrivate }) => isPrivate),
    });
  }

  async #cancel() {
    if (this.#isBusy) return;
    this.#cancelling = true;
    refresh(this.element);
    await this.chat.outbox.ask({ type: "cancel" });
    this.#cancelling = false;
    refresh(this.element);
  }
}
