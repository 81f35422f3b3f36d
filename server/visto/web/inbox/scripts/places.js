// A card on the screen keeps its place and its height, so that no other request slides under its buttons.

/** @type {WeakSet<Element>} */
let released = new WeakSet();

/**
 * The member is done with the card that holds this, so it may leave its list at the next refresh.
 * @param {Element} element
 */
export function release(element) {
  const card = element.closest("[data-guard]");
  if (card) released.add(card);
}

/** For the server, which then leaves these cards in their lists. */
export function cardsInView() {
  const pairs = inView().map((card) => [card.closest("[data-list]")?.id ?? "", card.dataset.id ?? ""]);
  return `${new URLSearchParams(pairs)}`;
}

/** @param {() => void} change */
export function keepingPlaces(change) {
  const before = inView().map((card) => ({
    card,
    state: card.dataset.state,
    box: card.getBoundingClientRect(),
  }));
  change();
  released = new WeakSet();
  const kept = before.filter(({ card }) => card.isConnected);
  for (const { card, state, box } of kept) {
    if (card.dataset.state !== state) card.style.minHeight = `${box.height}px`;
  }
  // At the top, what arrives above is meant to be seen. Further down, the page must not move.
  if (kept[0] && scrollY > 0) scrollBy(0, kept[0].card.getBoundingClientRect().top - kept[0].box.top);
}

function inView() {
  const cards = /** @type {NodeListOf<HTMLElement>} */ (
    document.querySelectorAll("[data-list] > [data-guard]")
  );
  return [...cards].filter((card) => {
    const { top, bottom } = card.getBoundingClientRect();
    return !document.hidden && !released.has(card) && bottom > 0 && top < innerHeight;
  });
}
