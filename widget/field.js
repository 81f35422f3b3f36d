import { withFiles } from "./attaching.js";
import { h, t } from "./dom.js";

/** One of a form's inputs, with its label, its hint and what the server found wrong with it. */
export class Field {
  fault = "";
  /** Set by parts.js, to redraw. @type {(() => void) | undefined} */
  changed;

  /** @param {Visto.Field} given @param {string} id @param {() => Visto.Wording | undefined} translated */
  constructor(given, id, translated) {
    const { name, type, required, value } = given;
    this.given = given;
    this.name = name;
    this.isPrivate = !!(given.secret || given.sensitive);
    this.isDecimal = ["money", "number"].includes(given.of ?? type);
    this.hasParts = !!(given.labels || given.picked || given.fields || given.item);
    /** The server's value, as text. */
    this.suggested = type === "boolean" ? `${value === true}` : [value ?? ""].flat().join("\n");
    if (value && (given.item ?? given).fields) this.suggested = JSON.stringify(value);
    this.input = control(this.hasParts ? undefined : given, this.suggested, {
      id,
      name,
      "aria-describedby": `${id}-about`,
      "aria-invalid": () => `${!!this.fault}`,
    });
    const wording = () => ({ ...given, ...translated() });
    this.wording = wording;
    const title = () => {
      const { currency } = wording();
      const label = currency ? `${wording().label} (${currency})` : wording().label;
      return required || type === "boolean" ? label : t("{label} (optional)", { label });
    };
    const hint = () => wording().hint ?? (type === "list" && !given.item ? t("Write one on each line.") : "");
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
    else if (this.input.value !== value) {
      this.input.value = `${value}`;
      this.changed?.();
    }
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

/** @param {Visto.Field | undefined} field @param {string} text @param {import("./dom.js").Attributes} attributes
 * @returns {(HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement) & {checked?: boolean}} */
function control(field, text, attributes) {
  if (!field) return h("input", { ...attributes, type: "hidden" });
  const { type, required, choices, secret } = field;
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
    inputmode: { money: "decimal", email: "email", phone: "tel" }[type],
    autocomplete: { email: "email", phone: "tel" }[type] ?? "off",
  });
}
