/** @import { Conversation } from "../conversation.js" */
import { t } from "./words.js";

const MEGABYTES = 10;

/** Sends files to the server and fetches them back. A failure is an error with a sentence for the visitor. */
export class Transfers {
  /** @type {Map<string, Visto.File>} */
  known = new Map();
  /** One upload at a time, so that they keep their order. @type {Promise<unknown>} */
  #queue = Promise.resolve();

  /** @param {Conversation} chat */
  constructor(chat) {
    this.chat = chat;
  }

  /** @param {File} file @param {AbortSignal} signal @returns {Promise<Visto.File>} */
  async upload(file, signal) {
    if (file.size > MEGABYTES * 1e6) throw tooLarge();
    const body = new FormData();
    body.append("file", file);
    const answer = this.#queue.then(async () => {
      await this.#welcomed();
      return this.#ask("", { method: "POST", body, signal });
    });
    this.#queue = answer.catch(() => {});
    const stored = await (await answer).json();
    this.known.set(stored.id, stored);
    return stored;
  }

  /** @param {string} id */
  async download(id) {
    const { identity } = this.chat.page;
    const response = await this.#ask(`/${encodeURIComponent(id)}`, {}, identity);
    const blob = await response.blob();
    const name = decodeURIComponent(response.headers.get("Content-Disposition")?.split("''")[1] ?? "");
    this.known.set(id, { id, name, type: blob.type });
    return blob;
  }

  /** A file may be dropped before the socket has brought the token. The socket gives up by itself. */
  async #welcomed() {
    while (this.chat.line === "connecting" && !this.chat.page.signal.aborted) {
      await new Promise((resolve) => setTimeout(resolve, 100));
    }
  }

  /** @param {string} path @param {RequestInit} options @param {string} [identity] */
  async #ask(path, options, identity) {
    const { page, memory } = this.chat;
    const headers = {
      Authorization: `Bearer ${memory.kept.token}`,
      "Accept-Language": page.settings.language,
      ...(identity && { "Visto-Identity": identity }),
    };
    const url = new URL(`files/${page.agent}${path}`, page.base);
    const response = memory.kept.token ? await fetch(url, { ...options, headers }).catch(() => null) : null;
    if (response?.ok) return response;
    // A proxy's refusal is not JSON.
    const refusal = await response?.json().catch(() => null);
    if (!refusal && response?.status === 413) throw tooLarge();
    throw new Error(refusal?.message ?? t("The file could not be transferred. Please try again."));
  }
}

const tooLarge = () => new Error(t("This file is too large. The limit is {limit} MB.", { limit: MEGABYTES }));
