// What the member or a script set, and the server knows nothing of.
const OURS = new Set(["open", "inert", "style", "data-unseen", "data-busy", "aria-disabled", "aria-invalid"]);

/**
 * Make `old` look like `fresh` with the least change, so that focus, scroll, open forms and typed text stay.
 * Elements with an id are matched by it, and never turned into one another.
 * @param {Node} old
 * @param {Node} fresh
 */
export function morph(old, fresh) {
  if (!(old instanceof Element && fresh instanceof Element)) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
  } else if (!isKept(old)) {
    copyAttributes(old, fresh);
    morphChildren(old, fresh);
  }
}

/**
 * @param {Element} old
 * @param {Element} fresh
 */
function copyAttributes(old, fresh) {
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (OURS.has(name) || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
}

/**
 * @param {Element} old
 * @param {Element} fresh
 */
function morphChildren(old, fresh) {
  /** @type {Map<string, ChildNode[]>} */
  const spare = new Map();
  for (const node of old.childNodes) {
    if (!isOurs(node)) spare.set(keyOf(node), [...(spare.get(keyOf(node)) ?? []), node]);
  }
  const wanted = [...fresh.childNodes].map((child) => {
    const match = spare.get(keyOf(child))?.shift();
    if (match) morph(match, child);
    return match ?? child;
  });
  for (const node of [...spare.values()].flat()) node.remove();
  // Moving a node takes its focus away, so the others are placed around the one that has it.
  const focused = wanted.find((node) => node.contains(document.activeElement));
  /** @type {ChildNode | null} */
  let next = null;
  for (const node of wanted.reverse()) {
    if (node !== focused && (node.parentNode !== old || following(node) !== next))
      old.insertBefore(node, next);
    next = node;
  }
}

/** @param {Node} node */
function following(node) {
  let next = node.nextSibling;
  while (next && isOurs(next)) next = next.nextSibling;
  return next;
}

/** @param {Node} node */
function keyOf(node) {
  if (!(node instanceof Element)) return node.nodeName;
  if (node.hasAttribute("id")) return `${node.nodeName}#${node.getAttribute("id")}`;
  const names = ["name", "action", "data-testid"].map((name) => node.getAttribute(name));
  return [node.nodeName, node.getAttribute("class")?.split(" ")[0], ...names].join("|");
}

/** @param {Element} element */
function isKept(element) {
  return element.hasAttribute("data-keep");
}

/** @param {Node} node */
function isOurs(node) {
  return node instanceof Element && node.hasAttribute("data-fault");
}
