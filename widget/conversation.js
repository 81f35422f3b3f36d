/** @import { Frame, Letter, Line, Page, Refusal, Welcome } from "./inner" */
/** @import { Panel } from "./panel.js" */
import { runInPage } from "./actions.js";
import { t } from "./dom.js";
import { Memory, subject } from "./memory.js";
import { Socket } from "./socket.js";

const PAGE = 50;

/** The visitor's side of the protocol. It holds the state, and tells the panel what to draw. */
export class Conversation {
  /** @type {Line} */
  line = "connecting";
  /** Whether the server is still dealing with something that this page sent. */
  busy = false;
  offersMail = false;
  /** @type {Panel} */
  panel = /** @type {any} */ (undefined);
  /** @type {Welcome | undefined} */
  #welcome;
  #seq = 0;
  #told = 0;
  #spoken = "";
  /** @type {number[]} */
  #incoming = [];
  /** @type {Set<string>} */
  #unanswered = new Set();
  /** @type {((accepted: boolean) => void)[]} */
  #asking = [];

  /** @param {Page} page */
  constructor(page) {
    this.page = page;
    this.memory = new Memory(page, "");
    this.socket = new Socket(page, {
      opened: () => this.#hello(),
      received: (frame) => this.#receive(frame),
      lost: (code) => this.#lost(code),
    });
  }

  get outbox() {
    return this.memory.kept.outbox ?? [];
  }

  /** Connect if the visitor is looking, or has a conversation in which something may happen. */
  wake() {
    if (this.line === "refused") return;
    if (this.page.open || this.memory.kept.told || this.outbox.length) this.socket.start();
  }

  /** Follow the page's identity. The chat comes along on signing in, or if `isSamePerson`. */
  identify(isSamePerson = !this.memory.visitor) {
    const visitor = subject(this.page.identity);
    if (visitor === this.memory.visitor) return this.line === "refused" && this.restart();
    const memory = new Memory(this.page, visitor);
    if (isSamePerson) memory.adopt(this.memory.kept);
    this.memory.forget();
    this.memory = memory;
    this.restart();
  }

  reset() {
    this.memory.forget();
    this.memory = new Memory(this.page, "");
    this.restart();
  }

  /** Take up what another tab has stored. */
  recall() {
    if (!this.memory.recall()) {
      // The visitor signed out there. Reconnecting as them would put their chat back.
      this.page.identity = this.page.contact = undefined;
      this.memory = new Memory(this.page, "");
      return this.restart();
    }
    if (this.#welcome && this.memory.kept.token !== this.#welcome.token) return this.restart();
    this.#count();
    this.wake();
    this.panel.draw();
  }

  restart() {
    this.socket.stop();
    this.#clear();
    this.wake();
  }

  /** Send a message or a form, now or as soon as possible. @param {Letter} letter */
  post(letter) {
    this.memory.keep({ outbox: [...this.outbox.filter(({ id }) => id !== letter.id), letter] });
    this.#deliver(letter);
    this.panel.warn("");
    this.panel.transcript.follow();
  }

  /** @param {string} id */
  discard(id) {
    this.memory.keep({ outbox: this.outbox.filter((letter) => letter.id !== id) });
    this.panel.draw();
  }

  /** Send what must not wait in the outbox, since by then it may no longer be meant.
   * @param {object} frame @returns {Promise<boolean>} whether it was accepted */
  async ask(frame) {
    const online = this.line === "online";
    this.panel.warn(online ? "" : t("There is no connection. Try again in a moment."));
    if (!online) return false;
    this.socket.send(frame);
    this.socket.probe();
    return new Promise((resolve) => this.#asking.push(resolve));
  }

  /** The page has asked for a language. */
  switchLanguage() {
    if (this.memory.kept.asked) this.memory.keep({ asked: undefined });
    this.#speak(this.#passLanguage());
  }

  passContact() {
    const { contact } = this.page;
    if (contact && this.line === "online") this.socket.send({ type: "contact", contact });
  }

  markRead() {
    const unseen = this.#seq > (this.memory.kept.read ?? 0);
    if (unseen && this.page.open && !document.hidden) this.memory.keep({ read: this.#seq });
    this.#count();
  }

  #count() {
    this.page.count(this.#incoming.filter((seq) => seq > (this.memory.kept.read ?? 0)).length);
  }

  #hello() {
    const { identity, temporary, playground } = this.page;
    this.socket.send({
      type: "hello",
      token: this.memory.kept.token,
      languages: this.page.languages(),
      identity,
      temporary: temporary || undefined,
      playground,
      ...(this.#seq ? { after: this.#seq } : { last: PAGE }),
    });
  }

  /** @param {Frame} frame */
  #receive(frame) {
    const { transcript } = this.panel;
    if (frame.type === "delta") return transcript.preview(frame.text);
    if (frame.type === "welcome") this.#welcomed(frame);
    else if (frame.type === "message") this.#message(frame);
    else if (frame.type === "approval") transcript.update(frame);
    else if (frame.type === "history") transcript.prepend(frame.messages);
    else if (frame.type === "error") this.#refused(frame);
    else if (frame.type === "idle") this.#idle();
    else if (frame.type === "run") runInPage(this.page, frame).then((result) => this.socket.send(result));
    this.panel.draw();
  }

  /** @param {Welcome} welcome */
  #welcomed(welcome) {
    const { token, conversation, seq } = welcome;
    if (this.#seq && (conversation !== this.#welcome?.conversation || seq < this.#seq)) return this.restart();
    const { kept } = this.memory;
    // A conversation that is new to this browser, or shorter than remembered, has nothing to announce.
    const known = kept.token && (kept.told ?? 0) <= seq;
    this.memory.keep(known ? { token } : { token, told: seq, read: seq, mailed: false });
    if (!this.#seq) this.#told = kept.told ?? 0;
    this.#welcome = welcome;
    this.line = "online";
    this.offersMail = !!welcome.mail;
    this.passContact();
    this.#speak(this.#passLanguage() ?? welcome.language);
    for (const letter of this.outbox) if (!letter.failed) this.#deliver(letter);
    this.socket.probe();
  }

  /** The page's language is passed on once. After that, the chat follows what the visitor writes. */
  #passLanguage() {
    const language = offered(this.page);
    if (!language || language === this.memory.kept.asked) return;
    if (this.line === "online") {
      this.memory.keep({ asked: language });
      this.socket.send({ type: "language", language });
    }
    return language;
  }

  /** @param {string} [language] */
  #speak(language) {
    if (!language || language === (this.#spoken || this.page.settings.language)) return;
    this.#spoken = language;
    this.page.speak([language]).catch(() => {
      this.#spoken = ""; // The sentences at hand will do until the next message.
    });
  }

  /** @param {Visto.Message} message */
  #message(message) {
    const { id, seq, role, kind, approval } = message;
    if (id) this.#unanswered.delete(id);
    if (this.outbox.some((letter) => letter.id === id)) this.discard(`${id}`);
    if (seq <= this.#seq) return;
    const isNews = seq > this.#told;
    this.#seq = seq;
    if (role !== "visitor") this.#incoming.push(seq);
    if (seq > (this.#welcome?.seq ?? 0)) this.#speak(message.language);
    this.panel.add(message, isNews);
    if (seq > (this.memory.kept.told ?? 0)) this.memory.keep({ told: seq });
    this.markRead();
    if (!isNews) return;
    this.page.emit("message", message);
    if (kind === "receipt") this.page.emit("approval:requested", approval);
    if (kind === "outcome") this.page.emit("approval:resolved", approval);
  }

  /** @param {Refusal} refusal */
  #refused({ code, message, id, fields }) {
    const letter = this.outbox.find((letter) => letter.id === id);
    this.#unanswered.delete(`${id}`);
    if (code === "bad_identity") {
      this.socket.stop();
      this.#drop("refused");
    } else if (letter?.type === "message") {
      letter.failed = message;
      this.memory.keep({});
    } else {
      if (letter) this.discard(letter.id);
      if (!this.panel.transcript.form?.refuse(id, message, fields)) this.panel.warn(message);
      if (!id) this.#answer(false);
    }
    this.page.emit("error", { code, message });
  }

  /** @param {Letter} letter */
  #deliver({ secret, failed, ...frame }) {
    if (this.line === "online") {
      this.#unanswered.add(frame.id);
      this.busy = true;
      this.socket.send(frame);
      this.socket.probe();
    }
    this.panel.draw();
  }

  #idle() {
    this.busy = this.#unanswered.size > 0;
    this.panel.transcript.preview();
    this.#answer(true);
  }

  /** @param {boolean} accepted */
  #answer(accepted) {
    for (const resolve of this.#asking.splice(0)) resolve(accepted);
  }

  /** @param {number} [code] */
  #lost(code) {
    if (code === 4001) {
      const outbox = this.outbox.filter(({ type }) => type === "message");
      this.memory.keep({ token: undefined, told: 0, read: 0, asked: undefined, outbox });
      return this.#clear();
    }
    if (!this.#welcome && !this.page.settings.listed && this.line === "connecting") {
      const message = `Add "${location.origin}" to the agent's origins in visto.toml.`;
      console.error(`Visto: ${message}`);
      this.page.emit("error", { code: "bad_origin", message });
    }
    this.#drop("offline");
  }

  #clear() {
    this.#welcome = undefined;
    this.#seq = 0;
    this.#incoming = [];
    this.#drop("connecting");
    this.panel.clear();
    this.#count();
  }

  /** @param {Line} line */
  #drop(line) {
    this.line = line;
    this.busy = false;
    this.#unanswered.clear();
    this.#answer(false);
    this.panel.transcript.interrupt();
    this.panel.draw();
  }
}

/** The agent's language that matches the page's, with or without its region. @param {Page} page */
function offered({ language = "", settings: { languages } }) {
  const tag = language.toLowerCase().replace("_", "-");
  return (
    languages.find((each) => each.toLowerCase() === tag) ??
    languages.find((each) => each.split("-")[0] === tag.split("-")[0])
  );
}
