/** @import { Frame, Line, Page, Refusal, Welcome } from "./inner" */
/** @import { Panel } from "./panel.js" */
import { runInPage } from "./actions.js";
import { Language } from "./language.js";
import { Memory, subject } from "./memory.js";
import { Outbox } from "./outbox.js";
import { Socket } from "./socket.js";

const PAGE = 50;

/** The visitor's side of the protocol. It holds the state, and tells the panel what to draw. */
export class Conversation {
  /** @type {Line} */
  line = "connecting";
  outbox = new Outbox(this);
  language = new Language(this);
  offersMail = false;
  /** @type {Panel} */
  panel = /** @type {any} */ (undefined);
  /** @type {Welcome | undefined} */
  #welcome;
  /** The JWT of the last hello. @type {string | undefined} */
  #greetedAs;
  #seq = 0;
  #told = 0;
  #acknowledged = 0;
  #reply = 0;
  /** @type {number[]} */
  #incoming = [];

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

  /** Connect if the visitor is looking, or has a conversation in which something may happen. */
  wake() {
    if (this.line === "refused") return;
    if (this.page.open || this.memory.kept.told || this.outbox.items.length) this.socket.start();
  }

  /** Follow the page's identity. The chat is kept on signing in, or if `isSamePerson`. */
  identify(isSamePerson = !this.memory.visitor) {
    const visitor = subject(this.page.identity);
    if (visitor === this.memory.visitor) return this.line === "refused" ? this.#reconnect() : this.#renew();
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

  /** Read what another tab has stored. */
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
    this.panel.composer.restore();
    this.panel.transcript.form?.restore();
    this.panel.draw();
  }

  restart() {
    this.socket.stop();
    this.#clear();
    this.wake();
  }

  /** @param {object} frame @returns {boolean} whether the socket was open */
  send(frame) {
    if (this.line !== "online") return false;
    this.socket.probe(); // First, so that the pong does not wait for a busy database.
    this.socket.send(frame);
    return true;
  }

  passContact() {
    const { contact } = this.page;
    if (contact) this.send({ type: "contact", contact });
  }

  markRead() {
    if (this.page.open && !document.hidden) {
      if (this.#seq > (this.memory.kept.read ?? 0)) this.memory.keep({ read: this.#seq });
      if (this.#reply > this.#acknowledged) this.#acknowledge(this.#reply);
    }
    this.#count();
  }

  #count() {
    this.page.count(this.#incoming.filter((seq) => seq > (this.memory.kept.read ?? 0)).length);
  }

  #renew() {
    const { identity } = this.page;
    if (identity !== this.#greetedAs) this.send({ type: "identify", identity });
  }

  /** Unlike `restart`, this keeps what is shown, such as a half-filled form. */
  #reconnect() {
    this.socket.stop();
    this.#drop("connecting");
    this.socket.start();
  }

  #hello() {
    const { identity, temporary, playground } = this.page;
    this.#greetedAs = identity;
    this.socket.send({
      type: "hello",
      token: this.memory.kept.token,
      languages: this.page.languages(),
      identity,
      temporary: temporary || undefined,
      playground,
      acknowledges: true,
      ...(this.#seq ? { after: this.#seq } : { last: PAGE }),
    });
  }

  /** @param {Frame} frame */
  #receive(frame) {
    const { transcript } = this.panel;
    if (frame.type === "delta") return transcript.preview(frame.text);
    if (frame.type === "typing") transcript.showTyping(true);
    else if (frame.type === "welcome") this.#welcomed(frame);
    else if (frame.type === "message") this.#message(frame);
    else if (frame.type === "approval") this.#changed(frame);
    else if (frame.type === "history") transcript.prepend(frame.messages);
    else if (frame.type === "choices") transcript.form?.hear?.(frame);
    else if (frame.type === "error") this.#refused(frame);
    else if (frame.type === "idle") this.#settle(true);
    else if (frame.type === "run") runInPage(this.page, frame).then((result) => this.send(result));
    this.panel.draw();
  }

  /** @param {Welcome} welcome */
  #welcomed(welcome) {
    const { token, conversation, seq } = welcome;
    if (this.#seq && (conversation !== this.#welcome?.conversation || seq < this.#seq)) return this.restart();
    const { kept } = this.memory;
    // A conversation that is new to this browser, or shorter than remembered, has nothing to announce.
    const known = kept.token && (kept.told ?? 0) <= seq;
    this.memory.keep(known ? { token } : { token, told: seq, read: seq, mailed: false, filled: undefined });
    if (!this.#seq) this.#told = kept.told ?? 0;
    this.#welcome = welcome;
    this.line = "online";
    this.offersMail = !!welcome.mail;
    this.socket.probe();
    if (this.#acknowledged) this.#acknowledge(this.#acknowledged); // The last socket may have lost it.
    this.#renew();
    this.passContact();
    this.language.agree(welcome.language);
    this.outbox.flush();
  }

  /** @param {Visto.Message} message */
  #message(message) {
    const { id, seq, role, kind, approval } = message;
    if (id) this.outbox.acknowledged(id);
    if (kind === "outcome") this.#acknowledge(seq);
    if (seq <= this.#seq) return;
    if (kind === "outcome") this.panel.retract("too_many_pending");
    if (message.prove) this.outbox.dropRefusedCode();
    const isNews = seq > this.#told;
    this.#seq = seq;
    if (role === "staff") this.#reply = seq;
    if (role !== "visitor") this.#incoming.push(seq);
    if (seq > (this.#welcome?.seq ?? 0)) this.language.follow(message.language);
    this.panel.add(message, isNews);
    if (seq > (this.memory.kept.told ?? 0)) this.memory.keep({ told: seq });
    this.markRead();
    if (!isNews) return;
    this.page.emit("message", message);
    if (kind === "receipt") this.page.emit("approval:requested", approval);
    if (kind === "outcome") this.page.emit("approval:resolved", approval);
  }

  /** @param {Visto.Approval} approval */
  #changed(approval) {
    this.panel.transcript.update(approval);
    if (approval.state === "executing") this.panel.retract("too_many_pending");
  }

  /** An outcome or a reply that is not acknowledged is mailed. @param {number} seq */
  #acknowledge(seq) {
    this.#acknowledged = seq;
    this.socket.send({ type: "ack", seq });
  }

  /** @param {Refusal} refusal */
  #refused(refusal) {
    const { code, message } = refusal;
    if (code === "bad_identity") {
      if (this.page.identity !== this.#greetedAs) return this.#reconnect();
      this.socket.stop();
      this.#drop("refused");
    } else this.outbox.refused(refusal);
    this.page.emit("error", { code, message });
  }

  /** @param {boolean} accepted */
  #settle(accepted) {
    this.outbox.settle(accepted);
    this.panel.transcript.preview();
  }

  /** @param {number} [code] */
  #lost(code) {
    if (code === 4001) {
      const outbox = this.outbox.items.filter(({ type }) => type === "message");
      this.memory.keep({ token: undefined, told: 0, read: 0, asked: undefined, filled: undefined, outbox });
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
    this.#seq = this.#acknowledged = this.#reply = 0;
    this.#incoming = [];
    this.#drop("connecting");
    this.panel.clear();
    this.#count();
  }

  /** @param {Line} line */
  #drop(line) {
    this.line = line;
    this.#settle(false);
    this.panel.transcript.interrupt();
    this.panel.draw();
  }
}
