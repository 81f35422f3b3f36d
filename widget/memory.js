/** @import { Kept, Page } from "./inner" */

/** What the browser keeps of one visitor's chat. Where storage is blocked or full, it lasts for this page. */
export class Memory {
  /** @type {Kept} */
  kept = {};

  /** @param {Page} page @param {string} visitor Their `sub`, or "" while anonymous. */
  constructor(page, visitor) {
    this.page = page;
    this.visitor = visitor;
    this.key = page.prefix + visitor;
    this.recall();
  }

  /** Read again what another tab may have changed. */
  recall() {
    this.#use((storage) => {
      const secret = this.kept.outbox?.filter((letter) => letter.secret) ?? [];
      this.kept = { ...JSON.parse(storage.getItem(this.key) ?? "{}") };
      this.kept.outbox = [...(this.kept.outbox ?? []), ...secret];
    });
  }

  /** @param {Kept} changes */
  keep(changes) {
    Object.assign(this.kept, changes);
    const outbox = this.kept.outbox?.filter((letter) => !letter.secret);
    this.#use((storage) => storage.setItem(this.key, JSON.stringify({ ...this.kept, outbox })));
  }

  forget() {
    this.kept = {};
    this.#use((storage) => storage.removeItem(this.key));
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
