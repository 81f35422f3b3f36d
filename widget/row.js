/** @import { Conversation } from "./conversation.js" */
/** @import { Page } from "./inner" */
import { withFiles } from "./attaching.js";
import { h, icon, prose, refresh, t } from "./dom.js";
import { isWebAddress, links, rating } from "./messages.js";

const PAUSE = 10 * 60_000;

/** One stored message, under a line that says who wrote it and when. */
export class Row {
  #opens = true;
  #joins = false;
  #isOutdated = false;
  /** Who last answered the visitor, up to and including this row: "" for the agent. */
  answerer = "";
  /** The visitor's last message, up to and including this row. @type {Row | undefined} */
  question;

  /** @param {Conversation} chat @param {Visto.Message} message @param {boolean} isNews @param {Row} [previous] */
  constructor(chat, message, isNews, previous) {
    const { role, kind, author, approval, source } = message;
    const { settings } = chat.page;
    this.message = message;
    const name = () => {
      if (role === "visitor") return t("You");
      return role === "staff" ? (author ?? t("The team")) : settings.name;
    };
    const joined = () =>
      author
        ? t("{name} from the team has joined", { name: author })
        : t("A person from the team has joined");
    const ending = approval?.state === "succeeded" ? "done" : "ended";
    const body = h(
      "div",
      {
        class: `message ${role === "system" ? "note" : source ? "" : "bubble"}`,
        test: "message",
        lang: message.language,
        "data-role": role,
        "data-kind": kind,
        "data-state": approval?.state,
      },
      role === "system" && icon(kind === "outcome" ? ending : "system"),
      approval ? this.#sentence(approval) : prose(message.html),
    );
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
          text: () => `${name()} · ${when(message.at, settings.language)}`,
        }),
      source ? this.#answer(source, body) : body,
      (source || message.rateable) && rating(chat, message),
      message.links && links(message.links),
    );
    this.follow(previous);
    if (message.files) withFiles((all) => all.show(this));
  }

  /** @param {Row} [previous] */
  follow(previous) {
    const { role, author, at, approval } = this.message;
    const before = previous?.answerer ?? "";
    this.answerer = role === "staff" ? `staff ${author}` : role === "agent" ? "" : before;
    this.question = role === "visitor" ? this : previous?.question;
    this.#joins = this.answerer !== before;
    this.#opens =
      this.#joins ||
      previous?.message.role !== role ||
      Date.parse(at) - Date.parse(previous.message.at) > PAUSE;
    if (approval && this.question && this.#cardRepeats(this.question.message, approval)) {
      this.question.element.hidden = true;
    }
    refresh(this.element);
  }

  /** The sentence shows its own data only if the team has changed it since.
   * @param {Visto.Approval["payload"]} payload What the card shows. */
  compare(payload) {
    const own = this.message.approval?.payload ?? {};
    this.#isOutdated = Object.keys({ ...own, ...payload }).some(
      (name) => JSON.stringify(own[name]) !== JSON.stringify(payload[name]),
    );
    refresh(this.element);
  }

  /** Whether the card has all that the visitor sent in a form. A procedure's form may have held more.
   * @param {Visto.Message} sent @param {Visto.Approval} approval */
  #cardRepeats({ submitted, text }, { action, details }) {
    if (!submitted || this.message.kind === "outcome") return false;
    const parts = text.slice(0, -1).split(" · ");
    return submitted === action || parts.every((part) => details.some(({ value }) => part.endsWith(value)));
  }

  /** The server's sentence has the data in brackets, for clients that draw no card.
   * @param {Visto.Approval} approval */
  #sentence({ details }) {
    const literal = (/** @type {string} */ text) => text.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&");
    const pairs = details.map(({ label, value }) => `${literal(label)}.{1,3}${literal(value)}`);
    const parts = this.message.text.split(new RegExp(`( \\(${pairs.join(" · ")}\\))`));
    const hidden = () => !this.#isOutdated;
    return h(
      "p",
      { dir: "auto" },
      ...parts.map((text, index) => (index % 2 ? h("span", { "aria-live": "off", hidden, text }) : text)),
    );
  }

  /** A written answer, under the question that it is for.
   * @param {NonNullable<Visto.Message["source"]>} source @param {HTMLElement} body */
  #answer({ title, url = "", file }, body) {
    const link = isWebAddress(url) && h("a", { href: url, target: "_blank", rel: "noopener" }, title);
    const hidden = () => !link && this.question?.message.text === title;
    return h(
      "div",
      { class: "bubble", lang: this.message.language },
      h("p", { class: "source", test: "source", dir: "auto", hidden }, link || title),
      body,
      file && h("p", { class: "hint", test: "source-file" }, file),
    );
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
