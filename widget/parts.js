/** The fields that a text box cannot hold: labelled choices, objects, and lists of either.
 * This file is loaded only for a form that has one, so the chat hands it what it needs. */
/** @import { Form } from "./form.js" */
/** @import { Field } from "./field.js" */
/** @import { Choices, Kit } from "./inner" */
/** @typedef {{element: HTMLElement, value: () => unknown}} Editor Its value is "" while it is empty. */
/** @typedef {() => Visto.Field} Spec A field, in the language of the moment. */

const ASK_AGAIN_MS = 8000;

/** @param {Form} form @param {Kit} kit */
export function addParts(form, kit) {
  const parts = form.fields.filter(({ hasParts }) => hasParts).map((field) => new Parts(form, field, kit));
  if (!form.fields.some(({ given }) => given.looked_up)) return;
  const { chat, action } = form;
  let keys = form.fields.filter(({ isPrivate }) => !isPrivate);
  let id = "";
  let asked = "";
  let timer = 0;
  const payload = () => Object.fromEntries(keys.map(({ name, value }) => [name, value]));
  /** @type {Record<string, unknown>} */
  let sent = {};

  function ask() {
    clearTimeout(timer);
    if (chat.panel.transcript.form !== form || chat.page.signal.aborted) return;
    id = kit.newId();
    sent = payload();
    asked = JSON.stringify(sent);
    form.element.toggleAttribute("data-asking", true);
    const isSent = chat.send({ type: "choices", id, action, payload: sent });
    timer = setTimeout(ask, isSent ? ASK_AGAIN_MS : 500);
  }
  const askIfChanged = () => JSON.stringify(payload()) !== asked && ask();

  form.hear = (answer) => {
    if (answer.id !== id) return;
    clearTimeout(timer);
    form.element.removeAttribute("data-asking");
    keys = form.fields.filter(({ name }) => answer.depends_on.includes(name));
    asked = JSON.stringify(Object.fromEntries(keys.map(({ name }) => [name, sent[name] ?? ""])));
    for (const { given } of form.fields) {
      if (given.looked_up) given.currency = answer.fields[given.name]?.currency;
    }
    if (answer.message) form.refusal = { code: "choices", message: answer.message };
    else if (form.refusal?.code === "choices") form.refusal = undefined;
    const ready = keys.filter(({ given, name }) => !given.picked || answer.fields[name]);
    for (const part of parts) part.offer(answer.fields, ready);
    kit.refresh(form.element);
    askIfChanged();
  };
  form.element.addEventListener("change", askIfChanged);
  ask();
}

/** Edits one field, whose own hidden input keeps the value as text. */
class Parts {
  /** What the server has looked up, by path. @type {Choices["fields"] | undefined} */
  #found;
  /** The other fields that choices depend on, and that can be filled in now. @type {Field[]} */
  #keys = [];
  #hasDropped = false;
  /** @type {Editor | undefined} */
  #editor;

  /** @param {Form} form @param {Field} field @param {Kit} kit */
  constructor(form, field, kit) {
    this.form = form;
    this.field = field;
    this.kit = kit;
    this.id = field.input.id;
    for (const name of ["id", "name"]) field.input.removeAttribute(name);
    field.element.querySelector("label")?.remove();
    field.input.focus = (options) => this.#controls()[0]?.focus(options);
    field.changed = () => this.#draw();
    field.element.addEventListener("input", () => this.#store());
    this.#draw();
  }

  /** @param {Choices["fields"]} fields @param {Field[]} keys */
  offer(fields, keys) {
    this.#keys = keys.filter((key) => key !== this.field);
    const own = Object.entries(fields).filter(([path]) => path.split(".")[0] === this.field.name);
    const found = Object.fromEntries(own);
    if (JSON.stringify(found) === JSON.stringify(this.#found)) return;
    this.#found = found;
    this.#draw();
    if (this.#hasDropped) this.#edited();
  }

  #controls() {
    return /** @type {HTMLElement[]} */ ([...this.field.element.querySelectorAll("[name]")]);
  }

  #draw() {
    const { field, id } = this;
    const { fields, item } = field.given;
    const text = field.input.value;
    const focused = field.element.querySelector(":focus")?.id;
    const value = text && ((item ?? field.given).fields ? JSON.parse(text) : item ? text.split("\n") : text);
    this.#hasDropped = false;
    this.#editor?.element.remove();
    this.#editor = this.#edit(field.wording, field.name, id, value);
    const described = fields || item ? this.#editor.element : this.#editor.element.querySelector("select");
    described?.setAttribute("aria-describedby", `${id}-about`);
    field.element.prepend(this.#editor.element);
    this.#controls()
      .find((control) => control.id === focused)
      ?.focus({ preventScroll: true });
  }

  #store() {
    const value = this.#editor?.value() ?? "";
    const { given, input } = this.field;
    input.value = value && (given.item ?? given).fields ? JSON.stringify(value) : [value].flat().join("\n");
  }

  #edited() {
    this.field.element.dispatchEvent(new Event("input", { bubbles: true }));
  }

  /** @param {Spec} spec @param {string} path @param {string} id @param {any} value @returns {Editor} */
  #edit(spec, path, id, value) {
    const { item, fields, labels, picked } = spec();
    const itemSpec = () => /** @type {Visto.Field} */ (spec().item);
    if (item) {
      const keys = item.fields?.filter(({ picked }) => picked) ?? [];
      const items = Array.isArray(value) ? value : [];
      const isTicked = !item.fields || keys.length === 1;
      const { element, value: all } = isTicked
        ? this.#ticks(itemSpec, keys[0]?.name, path, id, items)
        : this.#rows(itemSpec, path, id, items);
      return { element: this.#group(spec, path, element), value: all };
    }
    if (fields) {
      const { element, value: all } = this.#object(spec, path, id, value);
      return { element: this.#group(spec, path, element), value: all };
    }
    if (labels || picked) return this.#select(spec, path, id, `${value ?? ""}`);
    const own = () => ({ ...spec(), ...this.#found?.[path], choices: spec().choices });
    const leaf = new this.kit.Field({ ...own(), name: path, value }, id, own);
    leaf.reset(this.form.chat.page.settings.language);
    return { element: leaf.element, value: () => leaf.value };
  }

  /** @param {Spec} spec @param {string} path @param {HTMLElement} content */
  #group(spec, path, content) {
    const { h } = this.kit;
    return h("fieldset", { "data-path": path }, h("legend", { text: () => this.#title(spec) }), content);
  }

  /** @param {Spec} spec */
  #title(spec) {
    const { t } = this.kit;
    const { label, required } = spec();
    return required ? label : t("{label} (optional)", { label });
  }

  /** @param {Spec} spec @param {string} path @returns {{value: string, text: () => string}[]} */
  #options(spec, path) {
    const listed = this.#found?.[path]?.choices?.map(({ value, label }) => ({ value, text: () => label }));
    const fixed = spec().choices?.map((value) => ({ value, text: () => spec().labels?.[value] ?? value }));
    return listed ?? fixed ?? [];
  }

  /** Why there is nothing to choose. @param {string} path */
  #note(path) {
    const { t } = this.kit;
    if (!this.#found) return t("Loading…");
    const key = this.#keys.find(({ given, value }) => given.required && value === "") ?? this.#keys[0];
    if (this.#found[path] || !key) return t("There is nothing to choose from.");
    return t("Fill in “{label}” first.", { label: key.wording().label });
  }

  /** @param {Spec} spec @param {string} path @param {string} id @param {string} chosen @returns {Editor} */
  #select(spec, path, id, chosen) {
    const { h } = this.kit;
    const options = this.#options(spec, path);
    const select = h(
      "select",
      { id, name: path, "aria-required": spec().required, "aria-invalid": () => `${!!this.field.fault}` },
      h("option", { value: "", text: () => (options.length ? "" : this.#note(path)) }),
      ...options.map(({ value, text }) => h("option", { value, text, selected: value === chosen })),
    );
    const isWaiting = !options.length && !this.#found;
    this.#hasDropped ||= !isWaiting && select.value !== chosen;
    const label = h("label", { for: id, text: () => this.#title(spec) });
    return {
      element: h("div", { class: "field" }, label, select),
      value: () => (isWaiting ? chosen : select.value),
    };
  }

  /** @param {Spec} spec @param {string} path @param {string} id @param {any} value
   * @param {string} [without] @returns {Editor} */
  #object(spec, path, id, value, without) {
    const editors = (spec().fields ?? []).flatMap(({ name }, at) => {
      const inner = () => /** @type {Visto.Field} */ (spec().fields?.[at]);
      if (name === without) return [];
      return [{ name, at, ...this.#edit(inner, `${path}.${name}`, `${id}-${at}`, value?.[name]) }];
    });
    const all = () => {
      const filled = editors.filter(({ at, value }) => value() !== "" || spec().fields?.[at].allow_empty);
      const isEmpty = without === undefined && !filled.some(({ value }) => value());
      return isEmpty ? "" : Object.fromEntries(filled.map(({ name, value }) => [name, value()]));
    };
    return {
      element: this.kit.h("div", { class: "parts" }, ...editors.map(({ element }) => element)),
      value: all,
    };
  }

  /** A box for each choice. If the items are objects, the choice is their `key`, and ticking shows the rest.
   * @param {Spec} spec @param {string | undefined} key @param {string} path @param {string} id
   * @param {any[]} items @returns {Editor} */
  #ticks(spec, key, path, id, items) {
    const { h, refresh } = this.kit;
    const name = key ? `${path}.${key}` : path;
    const options = this.#options(spec, name);
    const counts = spec().fields?.filter(({ type, required }) => type === "integer" && required) ?? [];
    const rows = options.map(({ value, text }, at) => {
      const item = items.find((item) => `${key ? item[key] : item}` === value);
      const box = h("input", {
        type: "checkbox",
        id: `${id}-${at}`,
        name,
        value,
        checked: item !== undefined,
      });
      const start = item ?? Object.fromEntries(counts.map(({ name }) => [name, 1]));
      const rest = key ? this.#object(spec, path, `${id}-${at}`, start, key) : undefined;
      /** @type {HTMLElement} */
      const element = h(
        "div",
        { test: "pick", role: "group", "aria-label": text, oninput: () => refresh(element) },
        h("div", { class: "field boolean" }, h("label", { for: box.id, text }), box),
        rest && h("div", { hidden: () => !box.checked }, rest.element),
      );
      return { element, box, value: () => (key ? { ...Object(rest?.value()), [key]: value } : value) };
    });
    const isWaiting = !options.length && !this.#found;
    const ticked = () =>
      isWaiting ? items : rows.filter(({ box }) => box.checked).map(({ value }) => value());
    this.#hasDropped ||= ticked().length < items.length;
    const note = !options.length && h("p", { class: "hint", text: () => this.#note(name) });
    const element = h("div", {}, note, ...rows.map(({ element }) => element));
    return { element, value: () => (ticked().length ? ticked() : "") };
  }

  /** @param {Spec} spec @param {string} path @param {string} id @param {unknown[]} items @returns {Editor} */
  #rows(spec, path, id, items) {
    const { h, t } = this.kit;
    /** @type {Set<Editor>} */
    const rows = new Set();
    let count = 0;
    /** @param {unknown} item */
    const addRow = (item) => {
      const row = this.#object(spec, path, `${id}-${count++}`, item);
      const onclick = () => {
        rows.delete(row);
        row.element.remove();
        add.focus();
        this.#edited();
      };
      row.element.append(
        h("button", { class: "button", test: "row-remove", text: () => t("Remove"), onclick }),
      );
      rows.add(row);
      add.before(row.element);
      return /** @type {HTMLElement | null} */ (row.element.querySelector("[name]"));
    };
    const onclick = () => addRow("")?.focus();
    const add = h("button", { class: "button", test: "row-add", text: () => t("Add another"), onclick });
    const element = h("div", {}, add);
    for (const item of items.length ? items : [""]) addRow(item);
    const filled = () => [...rows].map(({ value }) => value()).filter(Boolean);
    return { element, value: () => (filled().length ? filled() : "") };
  }
}
