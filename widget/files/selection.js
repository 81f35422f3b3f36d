/** @import { Transfers } from "./transfers.js" */
import { h } from "../dom.js";
import { Preview } from "./preview.js";
import { t } from "./words.js";

export const MAX_FILES = 10;

/** The files that the visitor has chosen for a message or a field, and can still remove. */
export class Selection {
  /** @type {Preview[]} */
  previews = [];
  element = h("ul", { class: "files chosen" });
  /** @type {Set<Promise<boolean>>} */
  #uploads = new Set();

  /** @param {Transfers} transfers @param {number} room With room for one, a new file replaces the old.
   * @param {{changed(): void, complain(sentence: string): void}} owner */
  constructor(transfers, room, owner) {
    this.transfers = transfers;
    this.room = room;
    this.owner = owner;
  }

  get ids() {
    return this.previews.map(({ id }) => id).filter(Boolean);
  }

  get isUploading() {
    return this.#uploads.size > 0;
  }

  /** @returns {Promise<boolean>} once no upload is under way: whether they all arrived */
  async uploaded() {
    while (this.isUploading) if ((await Promise.all(this.#uploads)).includes(false)) return false;
    return true;
  }

  /** @param {File[]} files */
  add(files) {
    const free = this.room === 1 ? 1 : Math.max(0, this.room - this.previews.length);
    const left = files.slice(free).map(({ name }) => name);
    this.owner.complain(left.length ? t("There is no room for: {names}", { names: left.join(", ") }) : "");
    for (const file of files.slice(0, free)) {
      const upload = this.#upload(file).finally(() => this.#uploads.delete(upload));
      this.#uploads.add(upload);
    }
  }

  /** @param {string[]} ids Of files that the server has already. */
  set(ids) {
    this.drop(({ id }) => !!id && !ids.includes(id));
    for (const id of ids) if (!this.ids.includes(id)) this.#append("").show(id);
  }

  /** @param {(preview: Preview) => boolean} isGone */
  drop(isGone) {
    const gone = this.previews.filter(isGone);
    this.previews = this.previews.filter((preview) => !gone.includes(preview));
    for (const { life, element } of gone) {
      life.abort();
      element.remove();
    }
  }

  /** @param {string} name */
  #append(name) {
    const preview = new Preview(this.transfers, name, () => {
      this.transfers.chat.panel.keepFocus(() => this.drop((one) => one === preview));
      this.owner.changed();
    });
    this.previews.push(preview);
    this.element.append(preview.element);
    return preview;
  }

  /** @param {File} file */
  async #upload(file) {
    const preview = this.#append(file.name);
    const { signal } = preview.life;
    try {
      const { id } = await this.transfers.upload(file, signal);
      if (signal.aborted) return false;
      this.drop((other) => other !== preview && !!other.id && (this.room === 1 || other.id === id));
      preview.show(id);
      this.owner.changed();
      return true;
    } catch (error) {
      if (!signal.aborted) this.owner.complain(`${file.name}: ${/** @type {Error} */ (error).message}`);
      this.drop((one) => one === preview);
      return false;
    }
  }
}
