/** @import { Conversation } from "./conversation.js" */
import { attach } from "./attaching.js";
import { Composer } from "./composer.js";
import { h, icon, refresh, t } from "./dom.js";
import { Transcript } from "./transcript.js";

/** The chat's window: a corner of the page, or all of a phone's screen. */
export class Panel {
  #warning = "";
  #cause = "";

  /** @param {Conversation} chat */
  constructor(chat) {
    const { page } = chat;
    this.chat = chat;
    this.transcript = new Transcript(chat);
    this.composer = new Composer(chat);
    this.top = h("div", {}, this.#header(), this.#connection());
    this.alert = h("p", { class: "warning", role: "alert", test: "warning", text: () => this.#warning });
    this.announcer = h("div", { class: "unseen", role: "status", test: "announcer" });
    this.dialog = h(
      "dialog",
      {
        class: "panel",
        test: "panel",
        "aria-label": () => t("Chat with {name}", { name: page.settings.name }),
        onchange: attach,
        onpaste: attach,
        ondrop: attach,
        ondragover: (event) => event.preventDefault(),
        oncancel: () => page.show(false),
        onkeydown: (event) => event.key === "Escape" && !event.isComposing && page.show(false),
      },
      this.top,
      this.transcript.element,
      this.alert,
      this.composer.element,
    );
    // To the page, keys typed in a shadow root come from no text box, so they would set off its shortcuts.
    for (const event of ["keydown", "keypress", "keyup"]) {
      this.dialog.addEventListener(event, (typed) => typed.stopPropagation());
    }
    page.frame.append(this.dialog, this.announcer);

    const { signal } = page;
    page.phone.addEventListener("change", () => this.place(true), { signal });
    for (const event of ["resize", "scroll"]) {
      visualViewport?.addEventListener(event, () => this.#fit(), { signal });
    }
  }

  /** Open or close as the page says. On a phone it is modal, since it hides everything else. */
  place(anew = false) {
    const { dialog, chat } = this;
    const had = dialog.querySelector(":focus");
    const outside = document.querySelector(":focus:not(visto-chat)");
    if (anew || !chat.page.open) dialog.close();
    if (!chat.page.open || !dialog.isConnected) return;
    if (chat.page.phone.matches) dialog.showModal();
    else dialog.show();
    this.announcer.replaceChildren();
    this.#fit();
    this.transcript.follow();
    if (had instanceof HTMLElement) had.focus();
    else if (!anew || chat.page.phone.matches) this.focus();
    // Showing a dialog focuses its first button, but the visitor was busy with the page.
    else if (outside instanceof HTMLElement) outside.focus();
    else dialog.querySelector("button")?.blur();
  }

  /** On a touch screen, focusing the text box would cover half of the chat with a keyboard. */
  focus() {
    const target = matchMedia("(pointer: coarse)").matches ? this.transcript.log : this.composer.box;
    target.focus({ preventScroll: true });
  }

  /** Make a change, and catch the focus if the control that had it is moved or gone.
   * @param {() => void} change */
  keepFocus(change) {
    const had = this.dialog.querySelector(":focus");
    change();
    const has = this.dialog.querySelector(":focus") ?? had;
    if (!(has instanceof HTMLElement)) return;
    if (has.getClientRects().length) has.focus({ preventScroll: true });
    else this.focus();
  }

  draw() {
    this.keepFocus(() => {
      refresh(this.top);
      this.transcript.draw();
    });
  }

  /** @param {Visto.Message} message @param {boolean} isNews */
  add(message, isNews) {
    this.transcript.add(message, isNews);
    // While the panel is open, its log says the message.
    if (isNews && !this.dialog.open && message.role !== "visitor") {
      this.announcer.replaceChildren(h("p", { lang: message.language, text: message.text }));
    }
  }

  /** @param {string} warning */
  warn(warning, cause = "") {
    this.#warning = warning;
    this.#cause = cause;
    refresh(this.alert);
  }

  /** Take back a warning or a form's refusal whose cause is gone. @param {string} cause */
  retract(cause) {
    const { form } = this.transcript;
    if (this.#cause === cause) this.warn("");
    if (form?.refusal?.code === cause) form.refusal = undefined;
  }

  /** The language has changed. */
  translate() {
    this.transcript.form?.translate();
    refresh(this.dialog);
    this.draw();
  }

  clear() {
    this.transcript.clear();
    this.composer.restore();
    this.composer.tray?.clear();
    this.announcer.replaceChildren();
    this.warn("");
    this.draw();
  }

  /** A phone's keyboard shrinks only the visual viewport, which CSS cannot see. */
  #fit() {
    const seen = visualViewport?.scale === 1 ? visualViewport : null;
    this.dialog.style.setProperty("--seen-top", seen && `${seen.offsetTop}px`);
    this.dialog.style.setProperty("--seen-height", seen && `${seen.height}px`);
  }

  #header() {
    const { page } = this.chat;
    const name = () => {
      const { person } = this.transcript;
      return person ? (person.author ?? t("The team")) : page.settings.name;
    };
    const nature = () => {
      if (this.transcript.person) return t("A person from the team");
      return page.settings.ai ? t("AI assistant") : t("Automatic assistant");
    };
    return h(
      "div",
      { class: "header" },
      h("span", { class: "avatar", "aria-hidden": true, text: () => [...name()][0] }),
      h("div", {}, h("h2", { text: name }), h("p", { test: "nature", text: nature })),
      h(
        "button",
        {
          class: "round",
          test: "close",
          "aria-label": () => t("Close chat"),
          onclick: () => page.show(false),
        },
        icon("close"),
      ),
    );
  }

  #connection() {
    const { chat } = this;
    const trouble = () => {
      if (chat.line === "refused") return t("Please sign in again, or reload the page, to continue.");
      return chat.line === "offline"
        ? t("Reconnecting… Your messages will be sent when the chat is back.")
        : "";
    };
    const asGuest = () => {
      chat.page.identity = undefined;
      chat.identify(true);
    };
    return h(
      "div",
      { class: "connection", test: "connection", role: "status", "data-state": () => chat.line },
      h("span", { text: trouble }),
      h("button", {
        class: "plain",
        hidden: () => chat.line !== "refused",
        text: () => t("Continue as a guest"),
        onclick: asGuest,
      }),
    );
  }
}
