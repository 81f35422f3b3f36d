/** @import { Kept, Page } from "./inner" */

/** What the browser keeps of one visitor's chat. Where storage is blocked or full, it lasts for this page.
 * Each field has a key of its own: tabs write at the same moment, and none may undo what another changed. */
export class Memory {
  /** @type {Kept} */
  kept = {};
  #stored = false;
  /** The last write failed, so the storage is out of date. */
  #behind = false;

  /** @param {Page} page @param {string} visitor Their `sub`, or "" while anonymous. */
  constructor(page, visitor) {
    this.page = page;
    this.visitor = visitor;
    this.recall();
  }

  /** @param {string} key */
  owns(key) {
    const { prefix } = this.page;
    return key.startsWith(prefix) && key.slice(prefix.length).replace(/^\w+/, "") === this.visitor;
  }

  /** Read again what another tab may have changed. False if that tab has forgotten it all. */
  recall() {
    const wasStored = this.#stored;
    this.#use((storage) => {
      if (this.#behind) return;
      const fields = this.#keys(storage).map((key) => JSON.parse(storage[key]));
      const secret = this.kept.outbox?.filter((item) => item.secret) ?? [];
      this.#stored = !!fields.length;
      this.kept = Object.assign({}, ...fields);
      this.kept.outbox = [...(this.kept.outbox ?? []), ...secret];
    });
    return this.#stored || !wasStored;
  }

  /** @param {Kept} changes */
  keep(changes) {
    Object.assign(this.kept, changes);
    const storable = { ...this.kept, outbox: this.kept.outbox?.filter((item) => !item.secret) };
    const due = Object.entries(storable).filter(([field]) => this.#behind || field in changes);
    this.#behind = true;
    this.#use((storage) => {
      for (const [field, value] of due) {
        storage.setItem(this.page.prefix + field + this.visitor, JSON.stringify({ [field]: value }));
      }
      this.#stored = true;
      this.#behind = false;
    });
  }

  /** Take over a chat that was kept under another name. An empty one replaces nothing. @param {Kept} other */
  adopt({ draft, outbox = [], ...place }) {
    if (place.told) this.keep(place);
    if (draft) this.keep({ draft });
    if (outbox.length) this.keep({ outbox: [...(this.kept.outbox ?? []), ...outbox] });
  }

  forget() {
    this.kept = {};
    this.#use((storage) => {
      for (const key of this.#keys(storage)) storage.removeItem(key);
    });
  }

  /** @param {Storage} storage */
  #keys(storage) {
    return Object.keys(storage).filter((key) => this.owns(key));
  }

  /** @param {(storage: Storage) => void} use */
  #use(use) {
    try {
      const storage = this.page.storage();
      if (storage) use(storage);
    } catch {}
  }
}

/** Whose chat this is. The server checks the signature; this only keeps visitors' drafts apart.
 * @param {string | undefined} jwt */
export function subject(jwt) {
  if (!jwt) return "";
  try {
    return `:${JSON.parse(atob(jwt.split(".")[1].replaceAll("-", "+").replaceAll("_", "/"))).sub}`;
  } catch {
    return ":";
  }
}
