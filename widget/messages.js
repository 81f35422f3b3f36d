/** @import { Conversation } from "./conversation.js" */
/** @import { Outgoing } from "./inner" */
import { h, icon, refresh, t } from "./dom.js";

/** @param {string} url */
export const isWebAddress = (url) => /^https?:\/\//i.test(url);

/** A reply that is being written, without the Markdown that the server renders once it is whole. @param {string} text */
export const unmarked = (text) =>
  text
    .replace(/\[([^\]]*)\]\([^)\s]*\)?/g, "$1")
    .replace(/\*\*|\x60|^#+ /gm, "")
    .replace(/^[-*] /gm, "• ");

/** @param {NonNullable<Visto.Message["links"]>} given */
export function links(given) {
  const buttons = given
    .filter(({ url }) => isWebAddress(url))
    .map(({ label, url }) =>
      h(
        "a",
        { class: "button", test: "link", href: url, target: "_blank", rel: "noopener" },
        label,
        icon("out"),
      ),
    );
  return h("div", { class: "buttons" }, ...buttons);
}

/** @param {Conversation} chat @param {string[]} texts */
export function choices(chat, texts) {
  const buttons = texts.map((text) =>
    h("button", {
      class: "button",
      test: "choice",
      text,
      // Another button may take this one's place between the halves of a double click.
      onclick: ({ detail }) => {
        if (detail > 1) return;
        chat.panel.keepFocus(() => element.remove());
        chat.outbox.say(text);
      },
    }),
  );
  const element = h("div", { class: "buttons choices" }, ...buttons);
  return element;
}

/** @param {Conversation} chat @param {Visto.Message} message */
export function rating(chat, { seq, helpful: chosen }) {
  const buttons = [true, false].map((helpful) =>
    h(
      "button",
      {
        class: "plain",
        test: helpful ? "helpful" : "unhelpful",
        "aria-label": () => (helpful ? t("Helpful") : t("Not helpful")),
        "aria-pressed": () => `${chosen === helpful}`,
        onclick: () => {
          if (chat.send({ type: "rate", seq, helpful })) chosen = helpful;
          refresh(element);
        },
      },
      icon("thumb"),
    ),
  );
  const element = h("div", { class: "rating", "aria-live": "off" }, ...buttons);
  return element;
}

/** A message that is on its way, or was refused. @param {Conversation} chat @param {Outgoing} item */
export function unsent(chat, { failed, ...item }) {
  const edit = () => {
    const { composer } = chat.panel;
    composer.write(`${item.text}\n${composer.box.value}`.trim());
    chat.outbox.discard(item.id);
    chat.panel.draw();
  };
  return h(
    "div",
    { class: "row visitor unsent" },
    h("div", {
      class: "message bubble",
      test: "message",
      dir: "auto",
      "data-role": "visitor",
      "data-kind": "text",
      "data-status": failed ? "failed" : "sending",
      text: item.text,
    }),
    failed
      ? h(
          "div",
          { class: "failed" },
          h("p", { class: "fault", role: "alert", text: failed }),
          h("button", {
            class: "plain",
            test: "retry",
            text: () => t("Try again"),
            onclick: () => chat.outbox.say(`${item.text}`, item.id, item.files),
          }),
          h("button", { class: "plain", test: "edit", text: () => t("Edit"), onclick: edit }),
        )
      : h("p", { class: "by sending", text: () => t("Sending…") }),
  );
}
