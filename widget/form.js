/** @import { Conversation } from "./conversation.js" */
import { h, newId, refresh, t } from "./dom.js";

/** An action's data, for the visitor to check and submit. The server validates it, in their language. */
export class Form {
  /** @type {Record<string, string>} */
  #faults = {};
  #refusal = "";

  /** @param {Conversation} chat @param {Visto.Form} form @param {number} seq */
  constructor(chat, form, seq) {
    this.chat = chat;
    this.form = form;
    // Submissions are named after their form, so that a replay shows which forms have been dealt with.
    this.prefix = `form${seq}-`;
    this.inputs = form.fields.map((field) => input(field, this.#sent?.payload?.[field.name] ?? field.value));
    this.element = h(
      "form",
      {
        class: "card",
        test: "form",
        novalidate: true,
        "aria-label": form.title,
        "data-action": form.action,
        onsubmit: (event) => this.#submit(event),
      },
      h("h3", {}, form.title),
      ...form.fields.map((field, index) => this.#labelled(field, this.inputs[index], this.prefix + index)),
      h("p", { class: "fault", role: "alert", text: () => this.#refusal }),
      h("button", {
        class: "button primary",
        test: "form-submit",
        type: "submit",
        "aria-disabled": () => !!this.#sent,
        text: () => (this.#sent ? t("Sending…") : t("Submit")),
      }),
    );
  }

  get #sent() {
    return this.chat.outbox.items.find(({ id }) => id.startsWith(this.prefix));
  }

  /** @param {Visto.Message} message */
  isAnsweredBy({ id }) {
    return id?.startsWith(this.prefix);
  }

  /** Show why the server refused a submission, if it was this form's.
   * @param {string | undefined} id @param {string} message @param {Record<string, string>} [faults] */
  refuse(id, message, faults = {}) {
    if (!id?.startsWith(this.prefix) || !this.element.isConnected) return false;
    const wrong = this.inputs.find(({ name }) => Object.hasOwn(faults, name));
    this.#faults = faults;
    this.#refusal = wrong ? "" : message;
    refresh(this.element);
    wrong?.focus();
    return true;
  }

  /** @param {Event} event */
  #submit(event) {
    event.preventDefault();
    if (this.#sent) return;
    const { action, fields } = this.form;
    const values = this.inputs.map((input) => [
      input.name,
      input instanceof HTMLInputElement && input.type === "checkbox" ? input.checked : input.value,
    ]);
    this.#faults = {};
    this.#refusal = "";
    this.chat.outbox.post({
      type: "submit",
      id: this.prefix + newId(),
      action,
      payload: Object.fromEntries(values.filter(([, value]) => value !== "")),
      secret: fields.some(({ secret }) => secret),
    });
  }

  /** @param {Visto.Field} field @param {HTMLElement} input @param {string} id */
  #labelled({ name, label, type, required, currency, hint }, input, id) {
    const fault = () => {
      const sentence = Object.hasOwn(this.#faults, name) ? this.#faults[name] : "";
      input.setAttribute("aria-invalid", `${!!sentence}`);
      return sentence;
    };
    const title = currency ? `${label} (${currency})` : label;
    input.id = id;
    input.setAttribute("aria-describedby", `${id}-about`);
    return h(
      "div",
      { class: `field ${type}` },
      h("label", {
        for: id,
        text: () => (required || type === "boolean" ? title : t("{label} (optional)", { label: title })),
      }),
      input,
      h(
        "div",
        { id: `${id}-about`, "aria-live": "off" },
        h("p", { class: "hint", text: () => hint ?? (type === "list" ? t("Write one on each line.") : "") }),
        h("p", { class: "fault", test: "fault", "data-field": name, text: fault }),
      ),
    );
  }
}

/** @param {Visto.Field} field @param {unknown} value */
function input({ name, type, required, choices, secret }, value) {
  if (type === "boolean") return h("input", { name, type: "checkbox", checked: value === true });
  const common = { name, "aria-required": required };
  const text = [value ?? ""].flat().join("\n");
  let element;
  if (type === "list" || text.includes("\n")) element = h("textarea", { ...common, rows: 3 });
  else if (choices?.length) {
    element = h("select", common, ...["", ...choices].map((value) => h("option", { value }, value)));
  } else {
    // Amounts are text: a number input would refuse "12,50 €", or silently read it in the wrong locale.
    element = h("input", {
      ...common,
      type: secret ? "password" : type === "date" ? "date" : "text",
      inputmode: { money: "decimal", email: "email" }[type],
      autocomplete: type === "email" ? "email" : "off",
    });
  }
  element.value = text;
  return element;
}
