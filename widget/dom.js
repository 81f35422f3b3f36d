/** @typedef {string | number | boolean | null | undefined} Value */
/** @typedef {Record<string, Value | ((event: any) => unknown)>} Attributes */

/** @type {WeakMap<Element, [string, Function][]>} */
const bindings = new WeakMap();

/** @type {import("./inner").Page["t"]} */
export let t;

/** @param {typeof t} translate */
export function useWords(translate) {
  t = translate;
}

/**
 * An element. `text` is its text, `test` its test id and `on…` a listener.
 * An attribute given as a function is worked out again by each `refresh`.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Attributes} attributes @param {(Node | string | false | null | undefined)[]} children
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  if (tag === "button") set(element, "type", "button");
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value !== "function") set(element, name, value);
    else if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else bindings.set(element, [...(bindings.get(element) ?? []), [name, value]]);
  }
  refresh(element);
  for (const child of children) if (child) element.append(child);
  return element;
}

/** @param {Element} root */
export function refresh(root) {
  for (const element of [root, ...root.querySelectorAll("*")]) {
    for (const [name, value] of bindings.get(element) ?? []) set(element, name, value());
  }
}

/** Writes only what differs, or a screen reader would say it again.
 * @param {Element} element @param {string} name @param {Value} value */
function set(element, name, value) {
  const attribute = name === "test" ? "data-testid" : name;
  const text = value === true && !name.startsWith("aria") ? "" : `${value ?? ""}`;
  if (name === "text") {
    if (element.textContent !== text) element.textContent = text;
  } else if (value === false || value == null) element.removeAttribute(attribute);
  else if (element.getAttribute(attribute) !== text) element.setAttribute(attribute, text);
}

const ICONS = {
  close: "M6 6l12 12M18 6 6 18",
  send: "M12 19V5M6 11l6-6 6 6",
  add: "M12 5v14M5 12h14",
  down: "M12 5v14M6 13l6 6 6-6",
  thumb: "M8 11v9H4v-9h4l4-7h2v6h6l-2 10H8",
  out: "M8 16l9-9M9 7h8v8",
  done: "M21 12a9 9 0 1 1-18 0 9 9 0 0 1 18 0M8.5 12.5l2.5 2.5 4.5-5.5",
  ended: "M21 12a9 9 0 1 1-18 0 9 9 0 0 1 18 0M8.5 12h7",
  system: "M21 12a9 9 0 1 1-18 0 9 9 0 0 1 18 0M12 11.5v4.5M12 8v.01",
};

/** @param {keyof typeof ICONS} name */
export function icon(name) {
  const [svg, path] = ["svg", "path"].map((tag) =>
    document.createElementNS("http://www.w3.org/2000/svg", tag),
  );
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("aria-hidden", "true");
  path.setAttribute("d", ICONS[name]);
  svg.append(path);
  return svg;
}

/** @type {{createHTML(html: string): string} | undefined} */
let policy;

/** Only for a message's `html`, which the server has made safe. @param {string} html */
export function prose(html) {
  const element = h("div", { class: "prose", dir: "auto" });
  try {
    element.innerHTML = policy?.createHTML(html) ?? html;
  } catch {
    // The page requires Trusted Types. Asking for a policy any sooner would violate other pages' CSP.
    // eslint-disable-next-line compat/compat -- Only a browser that has them gets here.
    policy = /** @type {any} */ (window).trustedTypes.createPolicy("visto", { createHTML: String });
    element.innerHTML = policy?.createHTML(html) ?? "";
  }
  for (const link of element.querySelectorAll("a"))
    Object.assign(link, { target: "_blank", rel: "noopener" });
  return element;
}

/** `crypto.randomUUID` is missing on pages served without TLS. */
export const newId = () => crypto.getRandomValues(new Uint32Array(3)).join("");
