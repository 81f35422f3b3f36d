/** @import { Conversation } from "./conversation.js" */
/** @import { Outgoing, Page } from "./inner" */
import { h, icon, newId, prose, refresh, t } from "./dom.js";

const PAUSE = 10 * 60_000;

/** One stored message, under a line that says who wrote it and when. */
export class Row {
  #opens = true;
  #joins = false;
  /** Who last answered the visitor, up to and including this row: "" for the agent. */
  answerer = "";

  /** @param {Page} page @param {Visto.Message} message @param {boolean} isNews @param {Row} [previous] */
  constructor(page, message, isNews, previous) {
    const { role, kind, author, approval } = message;
    this.message = message;
    const name = () => {
      if (role === "visitor") return t("You");
      return role === "staff" ? (author ?? t("The team")) : page.settings.name;
    };
    const joined = () =>
      author
        ? t("{name} from the team has joined", { name: author })
        : t("A person from the team has joined");
    const ending = approval?.state === "succeeded" ? "done" : "ended";
    this.element = h(
      "div",
      // A screen reader is told of news, not of history or of the visitor's own words.
      { class: `row ${role}`, "aria-live": (!isNews || role === "visitor") && "off" },
      role === "staff" &&
        h("p", { class: "aside", test: "joined", hidden: () => !this.#joins, text: joined }),
      role !== "system" &&
        h("p", {
          class: () => (this.#opens ? "by" : "unseen"),
          "aria-live": "off",
          text: () => `${name()} · ${when(message.at, page.settings.language)}`,
        }),
      h(
        "div",
        {
          class: role === "system" ? "message note" : "message bubble",
          test: "message",
          lang: message.language,
          "data-role": role,
          "data-kind": kind,
          "data-state": approval?.state,
        },
        role === "system" && icon(kind === "outcome" ? ending : "system"),
        prose(message.html),
      ),
      message.links && links(message.links),
    );
    this.follow(previous);
  }

  /** @param {Row} [previous] */
  follow(previous) {
    const { role, author, at } = this.message;
    const before = previous?.answerer ?? "";
    this.answerer = role === "staff" ? `staff ${author}` : role === "agent" ? "" : before;
    this.#joins = this.answerer !== before;
    this.#opens =
      this.#joins ||
      previous?.message.role !== role ||
      Date.parse(at) - Date.parse(previous.message.at) > PAUSE;
    refresh(this.element);
  }
}

/** @param {string} at @param {string} language */
function when(at, language) {
  const moment = new Date(at);
  const isToday = moment.toDateString() === new Date().toDateString();
  const region = navigator.languages.find((each) => each.match(/^(\w+)-[A-Z]{2}$/)?.[1] === language);
  return moment.toLocaleString(region ?? language, {
    timeStyle: "short",
    dateStyle: isToday ? undefined : "medium",
  });
}

/** A reply that is being written, without the Markdown that the server renders once it is whole. @param {string} text */
export const unmarked = (text) =>
  text
    .replace(/\[([^\]]*)\]\([^)\s]*\)?/g, "$1")
    .replace(/\*\*|\x60|^#+ /gm, "")
    .replace(/^[-*] /gm, "• ");

/** @param {NonNullable<Visto.Message["links"]>} given */
function links(given) {
  const buttons = given
    .filter(({ url }) => /^https?:\/\//i.test(url))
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
  /** @param {string} text */
  const choose = (text) => {
    chat.panel.keepFocus(() => element.remove());
    chat.outbox.post({ type: "message", id: newId(), text });
  };
  const buttons = texts.map((text) =>
    h("button", { class: "button", test: "choice", text, onclick: () => choose(text) }),
  );
  const element = h("div", { class: "buttons" }, ...buttons);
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
            onclick: () => chat.outbox.post(item),
          }),
          h("button", { class: "plain", test: "edit", text: () => t("Edit"), onclick: edit }),
        )
      : h("p", { class: "by sending", text: () => t("Sending…") }),
  );
}
