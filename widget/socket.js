/** @import { Frame, Page } from "./inner" */

const QUIET = 15_000;
const PATIENCE = 8_000;
const LONGEST_PAUSE = 30_000;

/** A socket that reconnects: after a close, when the device wakes, and when it has died silently. */
export class Socket {
  /** @type {WebSocket | undefined} */
  #socket;
  #wanted = false;
  #failures = 0;
  #timer = 0;
  #probing = false;

  /** @param {Page} page
   * @param {{opened(): void, received(frame: Frame): void, lost(code?: number): void}} listener */
  constructor(page, listener) {
    this.url = new URL(`ws/${page.agent}`, page.base).href.replace(/^http/, "ws");
    this.listener = listener;
    const { signal } = page;
    const wake = () => {
      if (!this.#wanted || document.hidden) return;
      if (this.#socket) this.probe();
      else this.#connect();
    };
    for (const event of ["online", "pageshow", "focus"]) addEventListener(event, wake, { signal });
    document.addEventListener("visibilitychange", wake, { signal });
    addEventListener("offline", () => this.#socket && this.#lose(), { signal });
    // An open socket would keep the page out of the back/forward cache.
    addEventListener("pagehide", () => this.#socket && this.#lose(), { signal });
    signal.addEventListener("abort", () => this.stop());
  }

  start() {
    if (this.#wanted) return;
    this.#wanted = true;
    this.#connect();
  }

  stop() {
    this.#wanted = false;
    this.#hangUp();
  }

  /** @param {object} frame */
  send(frame) {
    if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(JSON.stringify(frame));
  }

  /** Send a ping. A browser can take minutes to notice that a connection is gone. */
  probe() {
    if (this.#probing) return;
    this.send({ type: "ping" });
    this.#expectAnswer();
  }

  #connect() {
    this.#hangUp();
    this.#expectAnswer();
    const socket = new WebSocket(this.url);
    this.#socket = socket;
    socket.onopen = () => this.listener.opened();
    socket.onclose = ({ code }) => this.#lose(code);
    socket.onmessage = ({ data }) => {
      const frame = JSON.parse(data);
      // Not at the welcome: a server that fails right after it would be called again without a pause.
      if (frame.type === "pong" || frame.type === "idle") this.#failures = 0;
      this.#probing = false;
      this.#after(QUIET, () => this.probe());
      this.listener.received(frame);
    };
  }

  #expectAnswer() {
    this.#probing = true;
    this.#after(PATIENCE, () => this.#lose());
  }

  /** @param {number} [code] */
  #lose(code) {
    this.#hangUp();
    const pause = Math.min(LONGEST_PAUSE, 1000 * 2 ** this.#failures++);
    this.#after(pause * (0.25 + 0.75 * Math.random()), () => this.#connect());
    this.listener.lost(code);
  }

  #hangUp() {
    clearTimeout(this.#timer);
    const socket = this.#socket;
    this.#socket = undefined;
    if (!socket) return;
    socket.onopen = socket.onclose = socket.onmessage = null;
    socket.close();
  }

  /** @param {number} delay @param {() => void} run */
  #after(delay, run) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(run, delay);
  }
}
