const format = new Intl.DateTimeFormat(document.documentElement.lang, {
  dateStyle: "medium",
  timeStyle: "short",
});

// The server counts days, and writes mails, in the reader's time zone.
const home = new URL("../../..", import.meta.url).pathname.slice(0, -1);
const zone = encodeURIComponent(format.resolvedOptions().timeZone);
// biome-ignore lint/suspicious/noDocumentCookie: cookieStore needs HTTPS and a recent browser.
document.cookie = `visto_time_zone=${zone}; path=${home}; max-age=31536000; samesite=lax`;

/**
 * Writes times as the reader's browser does.
 * @param {ParentNode} root
 */
export function localiseTimes(root) {
  for (const time of root.querySelectorAll("time")) {
    const local = format.format(new Date(time.dateTime));
    if ("local" in time.dataset) time.textContent = local;
    else time.title = local;
  }
}
