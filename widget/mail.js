/** @import { Conversation } from "./conversation.js" */
import { h, refresh, t } from "./dom.js";

/** The offer to mail a request's outcome or, without `waits`, a person's reply.
 * @param {Conversation} chat @param {() => boolean} [waits] @param {(frame: object) => Promise<boolean>} ask */
export function mailOffer(chat, waits, ask = (frame) => chat.outbox.ask(frame)) {
  let unfolded = false;
  const email = h("input", {
    name: "email",
    inputmode: "email",
    autocomplete: "email",
    autocapitalize: "none",
    "aria-label": () => t("Your email address"),
    placeholder: () => t("Your email address"),
  });
  const unfold = () => {
    unfolded = true;
    email.value ||= chat.page.contact?.email ?? "";
    refresh(element);
    email.focus();
  };
  /** @param {Event} event */
  const submit = async (event) => {
    event.preventDefault();
    if (!email.value.trim()) return email.focus();
    if (await ask({ type: "mail_me", email: email.value.trim() })) chat.memory.keep({ mailed: true });
    chat.panel.keepFocus(() => refresh(chat.panel.transcript.list));
  };
  const element = h(
    "div",
    {
      class: "mail",
      "aria-live": "off",
      hidden: () => !chat.offersMail || waits?.() === false || !!chat.memory.kept.mailed,
    },
    h("button", {
      class: "plain",
      test: "mail-me",
      hidden: () => unfolded,
      text: () => (waits ? t("Get the outcome by email") : t("Get the reply by email")),
      onclick: unfold,
    }),
    h(
      "form",
      { test: "mail-form", hidden: () => !unfolded, onsubmit: submit },
      email,
      h("button", { class: "button primary", type: "submit", text: () => t("Notify me") }),
    ),
  );
  return element;
}
