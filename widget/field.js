import { withFiles } from "./attaching.js";
import { h, t } from "./dom.js";

/** One of a form's inputs, with its label, its hint and what the server found wrong with it. */
export class Field {
  fault = "";

  /** @param {Visto.Field} given @param {string} id @param {() => Visto.Wording | undefined} translated */
  constructor(given, id, translated) {
    const { name, type, required, currency } = given;
    this.given = given;
    this.name = name;
    this.isPrivate = !!(given.secret || given.sensitive);
    this.isDecimal = ["money", "number"].includes(given.of ?? type);
    /** The server's value, as text. */
    this.suggested = type === "boolean" ? `${given.value === true}` : [given.value ?? ""].flat().join("\n");
    this.input = control(given, this.suggested, {
      id,
      name,
      "aria-describedby": `${id}-about`,
      "aria-invalid": () => `${!!this.fault}`,
    });
    const wording = () => ({ ...given, ...translated() });
    const title = () => {
      const label = currency ? `${wording().label} (${currency})` : wording().label;
      return required || type === "boolean" ? label : t("{label} (optional)", { label });
    };
    const hint = () => wording().hint ?? (type === "list" ? t("Write one on each line.") : "");
    this.element = h(
      "div",
      { class: `field ${type}` },
      h("label", { for: id, text: title }),
      this.input,
      h(
        "div",
        { id: `${id}-about`, "aria-live": "off" },
        h("p", { class: "hint", text: hint }),
        h("p", { class: "fault", test: "fault", "data-field": name, text: () => this.fault }),
      ),
    );
    if ((given.of ?? type) === "file") withFiles((all) => all.equip(this));
  }

  get value() {
    return this.given.type === "boolean" ? !!this.input.checked : this.input.value;
  }

  /** @param {string | boolean} value */
  set value(value) {
    if (this.given.type === "boolean") this.input.checked = `${value}` === "true";
    else if (this.input.value !== value) this.input.value = `${value}`;
  }

  get isEdited() {
    const text = `${this.value}`;
    return (this.isDecimal ? text.replaceAll(",", ".") : text) !== this.suggested;
  }

  /** Show the server's value, with this language's decimal sign. @param {string} language */
  reset(language) {
    const hasComma = this.isDecimal && (0.5).toLocaleString(language).includes(",");
    this.value = hasComma ? this.suggested.replaceAll(".", ",") : this.suggested;
  }
}

/** @param {Visto.Field} field @param {string} text @param {import("./dom.js").Attributes} attributes
 * @returns {(HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement) & {checked?: boolean}} */
function control({ type, required, choices, secret }, text, attributes) {
  if (type === "boolean") return h("input", { ...attributes, type: "checkbox" });
  const common = { ...attributes, "aria-required": required };
  if (type === "list" || text.includes("\n")) return h("textarea", { ...common, rows: 3 });
  if (choices?.length) {
    return h("select", common, ...["", ...choices].map((value) => h("option", { value }, `${value}`)));
  }
  // Amounts are text: a number input would refuse "12,50 €", or silently read it in the wrong locale.
  return h("input", {
    ...common,
    type: secret ? "password" : type === "date" ? "date" : "text",
    inputmode: { money: "decimal", email: "email" }[type],
    autocomplete: type === "email" ? "email" : "off",
  });
}
