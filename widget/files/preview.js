/** @import { Transfers } from "./transfers.js" */
import { h, icon, refresh } from "../dom.js";
import { t } from "./words.js";

const PIXELS = 320;

/** One file: a small picture or its name, which saves the file when pressed. */
export class Preview {
  /** Empty while it is being uploaded. */
  id = "";
  /** Ends its upload. */
  life = new AbortController();

  /** @param {Transfers} transfers @param {string} id @param {() => void} [remove] */
  static of(transfers, id, remove) {
    const preview = new Preview(transfers, "", remove);
    preview.show(id);
    return preview;
  }

  /** @param {Transfers} transfers @param {string} given Its name until the server has one.
   * @param {() => void} [remove] */
  constructor(transfers, given, remove) {
    this.transfers = transfers;
    this.name = () => transfers.known.get(this.id)?.name ?? (given || t("File"));
    this.button = h(
      "button",
      { class: "file", title: this.name, "aria-disabled": () => !this.id, onclick: () => this.#save() },
      h("span", {
        dir: "auto",
        text: () => (this.id ? this.name() : t("Uploading {name}…", { name: given })),
      }),
    );
    const label = () => t("Remove {name}", { name: this.name() });
    this.element = h(
      "li",
      { test: "attachment", "aria-busy": () => !this.id },
      this.button,
      remove &&
        h("button", { class: "round", test: "remove", "aria-label": label, onclick: remove }, icon("close")),
    );
  }

  /** A picture goes on a canvas, which a page's `img-src` does not restrict. @param {string} id */
  async show(id) {
    this.id = id;
    refresh(this.element);
    if (this.transfers.known.get(id)?.type === "application/pdf") return;
    try {
      const blob = await this.transfers.download(id);
      refresh(this.element);
      const picture = await createImageBitmap(blob);
      const side = Math.min(picture.width, picture.height);
      const [left, top] = [(picture.width - side) / 2, (picture.height - side) / 2];
      const canvas = h("canvas", { width: PIXELS, height: PIXELS, "aria-hidden": true });
      canvas.getContext("2d")?.drawImage(picture, left, top, side, side, 0, 0, PIXELS, PIXELS);
      picture.close();
      this.button.append(canvas);
    } catch {
      // Its name stands in for it, and pressing that tries again.
    }
  }

  async #save() {
    if (!this.id) return;
    try {
      // Without its type, no browser opens it as a part of the shop's site.
      const blob = new Blob([await this.transfers.download(this.id)], { type: "application/octet-stream" });
      const href = URL.createObjectURL(blob);
      h("a", { href, download: this.name() }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
    } catch (error) {
      this.transfers.chat.panel.warn(/** @type {Error} */ (error).message);
    }
  }
}
