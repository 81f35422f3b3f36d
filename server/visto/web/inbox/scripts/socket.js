const SIGNED_OUT = 4401;
// The server speaks every four seconds, so a longer silence is a line that dropped without saying so.
const SILENCE_MS = 10_000;
const LONGEST_WAIT_MS = 5000;

/**
 * @param {string} path
 * @param {(changed?: string[]) => void} onChange Without an argument, anything may have changed.
 */
export function listen(path, onChange, failures = 0) {
  const address = new URL(path, location.href);
  address.protocol = address.protocol.replace("http", "ws");
  const socket = new WebSocket(address);
  let silence = setTimeout(reconnect, SILENCE_MS);
  let isFirst = true;

  socket.onmessage = (event) => {
    clearTimeout(silence);
    silence = setTimeout(reconnect, SILENCE_MS);
    if (isFirst) showOffline(false);
    // The first frame means that the server is listening, so nothing falls between this refresh and the next.
    const { changed } = JSON.parse(event.data);
    onChange(isFirst ? undefined : (changed ?? undefined));
    document.dispatchEvent(new CustomEvent("inbox:heard", { detail: changed ?? [] }));
    isFirst = false;
  };
  socket.onclose = (event) => (event.code === SIGNED_OUT ? leave() : reconnect());

  function hangUp() {
    clearTimeout(silence);
    socket.onmessage = socket.onclose = null;
    socket.close();
  }

  function leave() {
    hangUp();
    // A moment's grace: this page may be the one that signs out, and already on its way.
    setTimeout(
      () => location.replace(document.body.dataset.here?.split("#")[0] ?? path.replace(/\/live(\?.*)?$/, "")),
      200,
    );
  }

  function reconnect() {
    hangUp();
    const failed = isFirst ? failures + 1 : 0;
    if (failed) showOffline(true);
    const wait = Math.min(LONGEST_WAIT_MS, 250 * 2 ** failed) * (0.5 + Math.random() / 2);
    setTimeout(() => listen(path, onChange, failed), wait);
  }
}

/** @param {boolean} isOffline */
function showOffline(isOffline) {
  document.getElementById("offline")?.toggleAttribute("hidden", !isOffline);
  document.body.dataset.connected = String(!isOffline);
}
