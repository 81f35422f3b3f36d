/** @import { Conversation } from "./conversation.js" */
import { h, icon, refresh, t } from "./dom.js";
import { Form } from "./form.js";
import { mailOffer } from "./mail.js";
import { choices, unmarked, unsent } from "./messages.js";
import { Opening } from "./opening.js";
import { Card } from "./request.js";
import { Row } from "./row.js";
import { Scrolling } from "./scrolling.js";

/** The messages, with their cards, the open form and what is still being written or sent. */
export class Transcript {
  /** @type {Form | undefined} */
  form;
  /** @type {Row[]} */
  #rows = [];
  /** @type {Map<string, Card>} */
  #cards = new Map();
  /** @type {Map<string, HTMLElement>} */
  #unsent = new Map();
  #preview = "";
  #paging = false;
  #missed = false;
  /** While a member is typing, the timer that ends it. */
  #timer = 0;

  /** @param {Conversation} chat */
  constructor(chat) {
    this.chat = chat;
    this.list = h("div");
    this.outbox = h("div", { "aria-live": "off" });
    this.opening = new Opening(
      chat,
      () => this.#hasEarlier,
      () => this.#page(),
    );
    this.typing = h(
      "div",
      {
        class: "bubble typing",
        test: "typing",
        "aria-hidden": true,
        hidden: () => !chat.outbox.busy && !this.#preview && !this.#timer,
      },
      h("span", { dir: "auto", text: () => unmarked(this.#preview) }),
      h("i"),
      h("i"),
      h("i"),
    );
    const content = h("div", { class: "content" }, this.opening.element, this.list, this.outbox, this.typing);
    this.log = h(
      "div",
      { class: "log", test: "transcript", role: "log", tabindex: 0, "aria-label": () => t("Conversation") },
      content,
    );
    this.latest = h(
      "button",
      { class: "button latest", test: "latest", hidden: () => !this.#missed, onclick: () => this.follow() },
      icon("down"),
      h("span", { text: () => t("New replies") }),
    );
    this.element = h("div", { class: "transcript" }, this.log, this.latest);
    this.scrolling = new Scrolling(this.log, content, () => this.#scrolled());
  }

  /** The last message of the person who is answering, if one is. */
  get person() {
    const last = this.#rows.filter(({ message }) => ["agent", "staff"].includes(message.role)).pop()?.message;
    return last?.role === "staff" ? last : undefined;
  }

  get #hasEarlier() {
    return this.#rows[0]?.message.seq > 1;
  }

  follow() {
    this.scrolling.follow();
  }

  /** @param {Visto.Message} message @param {boolean} isNews */
  add(message, isNews) {
    const { role, approval } = message;
    this.#change(() => {
      const row = new Row(this.chat, message, isNews, this.#rows.at(-1));
      this.#rows.push(row);
      this.list.append(row.element);
      if (approval) this.#card(approval).mentioned(approval, row);
      // In another tab no `idle` follows, so there a receipt ends the preview too.
      if (role === "system" ? !this.chat.outbox.busy : role !== "visitor") this.preview();
      if (role === "staff") this.showTyping(false);
      if (role === "visitor") for (const old of this.list.querySelectorAll(".choices")) old.remove();
      // Conversations from version 0.1 have no `closes_form`, but a submission's id names its form.
      const closes = message.closes_form || (this.form && message.id?.startsWith(this.form.prefix));
      if (closes) this.#closeForm(message.seq);
      if (message.choices) row.element.append(choices(this.chat, message.choices));
      if (message.offers_mail) row.element.append(mailOffer(this.chat));
      if (message.form) this.#openForm(message.form, row);
      if (message.prove)
        import("./guests/prove.js").then((it) => it.prove(this.chat, row, { h, refresh, t }));
    });
    this.#missed ||= role !== "visitor" && !this.scrolling.following;
    // A form is tall, and would push the answer that came with it out of sight.
    const reply = this.#rows.at(-2);
    if (isNews && message.form && reply?.message.role === "agent") this.scrolling.keepInSight(reply.element);
  }

  /** @param {Visto.Message[]} messages Older ones, oldest first. */
  prepend(messages) {
    this.#paging = false;
    this.#change(() => {
      for (const message of messages.reverse()) {
        if (message.seq >= this.#rows[0].message.seq) continue;
        const row = new Row(this.chat, message, false);
        this.#rows.unshift(row);
        this.list.prepend(row.element);
        if (message.approval) this.#card(message.approval).mentioned(message.approval, row);
      }
      for (const [index, row] of this.#rows.entries()) row.follow(this.#rows[index - 1]);
      this.opening.draw();
    });
  }

  /** @param {Visto.Approval} approval */
  update(approval) {
    this.#change(() => this.#card(approval).update(approval));
  }

  /** Add to the reply that is being written or, given nothing, drop it. @param {string} [text] */
  preview(text) {
    this.#preview = text === undefined ? "" : this.#preview + text;
    refresh(this.typing);
  }

  /** @param {boolean} isTyping */
  showTyping(isTyping) {
    clearTimeout(this.#timer);
    this.#timer = isTyping ? setTimeout(() => this.showTyping(false), 6000) : 0;
    refresh(this.typing);
  }

  interrupt() {
    this.#paging = false;
  }

  clear() {
    this.#rows = [];
    this.#cards.clear();
    this.form = undefined;
    this.list.replaceChildren();
    this.follow();
  }

  draw() {
    this.scrolling.steady(() => this.#draw());
  }

  #draw() {
    const items = this.chat.outbox.items.filter(({ type }) => type === "message");
    const wanted = new Map(items.map((item) => [`${item.id} ${item.failed}`, item]));
    for (const [key, element] of this.#unsent) {
      if (!wanted.has(key) && this.#unsent.delete(key)) element.remove();
    }
    for (const [key, item] of wanted) {
      if (!this.#unsent.has(key)) this.#unsent.set(key, this.outbox.appendChild(unsent(this.chat, item)));
    }
    const cards = [...this.#cards.values()];
    this.opening.draw();
    for (const part of [this.typing, this.latest]) refresh(part);
    for (const part of [this.form, ...cards]) if (part) refresh(part.element);
  }

  /** @param {() => void} change */
  #change(change) {
    this.chat.panel.keepFocus(() => this.scrolling.steady(change));
  }

  /** Only the latest form stays open. @param {Visto.Form} form @param {Row} row */
  #openForm(form, row) {
    const focused = this.form?.element.querySelector(":focus")?.getAttribute("name");
    this.form?.element.remove();
    this.form = new Form(this.chat, form, row.message.seq, this.form);
    row.element.append(this.form.element);
    this.form.field(focused)?.input.focus({ preventScroll: true });
  }

  /** A replay closes earlier forms too, which must not wipe what is typed in the open one.
   * @param {number} seq */
  #closeForm(seq) {
    const { memory } = this.chat;
    this.form?.element.remove();
    this.form = undefined;
    if ((memory.kept.filled?.seq ?? seq) < seq) memory.keep({ filled: undefined });
  }

  /** A request whose messages are not loaded yet has its card at the top. @param {Visto.Approval} approval */
  #card(approval) {
    let card = this.#cards.get(approval.id);
    if (!card) {
      card = new Card(this.chat, approval);
      this.#cards.set(approval.id, card);
      this.list.prepend(card.element);
    }
    return card;
  }

  #scrolled() {
    if (this.scrolling.following) this.#missed = false;
    else if (this.log.scrollTop < 100) this.#page();
    this.chat.panel.keepFocus(() => refresh(this.latest));
  }

  #page() {
    if (this.#paging || !this.#hasEarlier) return;
    this.#paging = this.chat.send({ type: "history", before: this.#rows[0].message.seq });
  }
}
