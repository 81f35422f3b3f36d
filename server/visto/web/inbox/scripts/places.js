// A row on the screen keeps its place, so that no other request slides under the pointer.

let isReleased = false;

/** The member has moved on, so the rows that are over may leave their lists at the next refresh. */
export function release() {
  isReleased = true;
}

/** For the server, which then leaves these rows in their lists. */
export function rowsInView() {
  const kept = isReleased ? [] : inView();
  return `${new URLSearchParams(kept.map((row) => [row.closest("[data-list]")?.id ?? "", row.dataset.id ?? ""]))}`;
}

/** @param {() => void} change */
export function keepingPlaces(change) {
  const before = inView().map((row) => ({ row, list: row.closest("[data-list]"), top: topOf(row) }));
  change();
  isReleased = false;
  const kept = before.find(({ row, list }) => list?.isConnected && list.contains(row) && row.offsetParent);
  if (!kept) return;
  // At the top, what arrives above is meant to be seen. Further down, the list must not move.
  const scrolled = [kept.row.closest("#queue-rows"), document.scrollingElement].find((one) => one?.scrollTop);
  scrolled?.scrollBy(0, topOf(kept.row) - kept.top);
}

/** @param {Element} row */
function topOf(row) {
  return row.getBoundingClientRect().top;
}

function inView() {
  const rows = /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("[data-list] [data-row]"));
  return [...rows].filter((row) => {
    const { top, bottom } = row.getBoundingClientRect();
    return !document.hidden && bottom > 0 && top < innerHeight;
  });
}
