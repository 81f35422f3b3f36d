/** @import { Conversation } from "../conversation.js" */
/** @import { Row } from "../row.js" */

/** The card in which a guest gives an address, and then its code. Only the latest step has one.
 * This file is loaded when it is first needed, so it is given the chat's functions instead of importing them.
 * @param {Conversation} chat @param {Row} row
 * @param {Pick<typeof import("../dom.js"), "h" | "refresh" | "t">} dom */
export function prove(chat, row, { h, refresh, t }) {
  const { prove: asked, seq } = row.message;
  if (!asked || !row.element.isConnected || chat.memory.visitor) return;
  let step = asked.step;
  let fault = "";
  let busy = false;

  /** @param {object} frame */
  const ask = async (frame) => {
    if (busy) return;
    [busy, fault] = [true, ""];
    refresh(element);
    const accepted = await chat.outbox.ask(frame);
    busy = false;
    if (!accepted && element.isConnected) {
      // The reason belongs under the field, not at the foot of the panel.
      fault = chat.panel.alert.textContent ?? "";
      chat.panel.warn("");
      field().focus();
      field().select();
    }
    refresh(element);
  };
  /** @param {typeof step} next */
  const turnTo = (next) => {
    [step, fault] = [next, ""];
    refresh(element);
    field().focus();
    field().select();
  };
  const isOpen = () => step === "email" || step === "code";
  const field = () => (step === "code" ? code : email);
  const submit = () =>
    field().value.trim() ? ask({ type: "prove", [step]: field().value }) : field().focus();

  /** @param {"email" | "code"} name @param {import("../dom.js").Attributes} attributes */
  const input = (name, attributes) =>
    h("input", {
      id: `prove${seq}-${name}`,
      name,
      test: `prove-${name}`,
      dir: "ltr",
      autocapitalize: "none",
      spellcheck: "false",
      enterkeyhint: "send",
      hidden: () => step !== name,
      "aria-describedby": `prove${seq}-about`,
      "aria-invalid": () => `${!!fault}`,
      ...attributes,
    });
  const email = input("email", {
    inputmode: "email",
    autocomplete: "email",
    value: asked.email ?? chat.page.contact?.email,
  });
  // No maxlength, which would cut a pasted "123 456" short.
  const code = input("code", {
    inputmode: "numeric",
    autocomplete: "one-time-code",
    oninput: () => code.value.replace(/\D/g, "").length === 6 && submit(),
  });
  Object.assign(code.style, { fontSize: "22px", letterSpacing: "0.25em", textAlign: "center" });

  /** @param {string} test @param {() => string} text @param {() => unknown} onclick @param {() => boolean} hidden */
  const link = (test, text, onclick, hidden) => h("button", { class: "plain", test, text, onclick, hidden });
  const another = (/** @type {() => boolean} */ hidden) =>
    link(
      "prove-another",
      () => t("Use another address"),
      () => turnTo("email"),
      hidden,
    );
  const cancel = () => {
    const wasOpen = asked.step === "email" || asked.step === "code";
    if (wasOpen) ask({ type: "cancel", prove: true });
    else chat.panel.keepFocus(() => turnTo(asked.step));
  };
  const links = h(
    "div",
    { class: "buttons", hidden: () => step !== "code" },
    link(
      "prove-resend",
      () => t("Send a new code"),
      () => ask({ type: "prove", email: asked.email }),
      () => false,
    ),
    another(() => false),
  );
  Object.assign(links.style, { justifyContent: "space-between", columnGap: "16px" });

  const form = h(
    "form",
    {
      class: "card",
      novalidate: true,
      hidden: () => !isOpen(),
      onsubmit: (event) => {
        event.preventDefault();
        submit();
      },
    },
    h(
      "div",
      { class: "field" },
      h("label", {
        for: () => field().id,
        text: () => (step === "code" ? t("Six-digit code") : t("Your email address")),
      }),
      email,
      code,
      h(
        "div",
        { id: `prove${seq}-about` },
        h("p", { class: "fault", test: "prove-fault", role: "alert", text: () => fault }),
        h("p", {
          class: "hint",
          text: () => (step === "code" ? t("No email? Look in your spam folder.") : ""),
        }),
      ),
    ),
    h(
      "div",
      { class: "buttons" },
      h("button", {
        class: "button primary",
        test: "prove-submit",
        type: "submit",
        "aria-disabled": () => busy,
        text: () => (step === "code" ? t("Confirm") : t("Send code")),
      }),
      h("button", { class: "button", test: "prove-cancel", text: () => t("Cancel"), onclick: cancel }),
    ),
    links,
  );
  const element = h(
    "div",
    { class: "prove", test: "prove", "aria-live": "off", "data-step": () => step },
    form,
    h(
      "div",
      { class: "mail" },
      another(() => isOpen() || !asked.email),
    ),
  );
  element.style.alignSelf = "stretch";

  const old = chat.panel.transcript.list.querySelector(".prove");
  const hadFocus = old?.querySelector(":focus");
  if (step === "proved") chat.offersMail = false;
  chat.panel.keepFocus(() => {
    row.element.append(element);
    // Moving from one field to the next keeps a phone's keyboard up, which then offers the code.
    if (hadFocus && isOpen()) field().focus();
    old?.remove();
  });
  chat.panel.draw();
}
