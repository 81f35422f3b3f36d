const format = new Intl.DateTimeFormat(document.documentElement.lang, {
  dateStyle: "medium",
  timeStyle: "short",
});

/**
 * The server does not know the reader's time zone.
 * @param {ParentNode} root
 */
export function localiseTimes(root) {
  for (const time of root.querySelectorAll("time")) {
    const local = format.format(new Date(time.dateTime));
    if ("local" in time.dataset) time.textContent = local;
    else time.title = local;
  }
}
