// Sends a form[data-passkey]: the server's question goes to the device, and its answer to the server.
import { flash } from "../scripts/flash.js";

const PATIENCE_MS = 45_000;

/** Its message is a sentence for the member. */
class Refusal extends Error {}

document.addEventListener(
  "submit",
  async (event) => {
    const form = /** @type {HTMLFormElement} */ (event.target);
    if (!form.dataset.passkey) return;
    event.preventDefault();
    if (form.hasAttribute("data-busy")) return;
    form.toggleAttribute("data-busy", true);
    flash(null);
    try {
      await send(form);
    } catch (error) {
      flash(error instanceof Refusal ? error.message : form.dataset.unreachable, "bad");
    } finally {
      form.removeAttribute("data-busy");
    }
  },
  { capture: true },
);

/** @param {HTMLFormElement} form */
async function send(form) {
  if (location.origin !== form.dataset.origin) throw new Refusal(form.dataset.elsewhere);
  if (!window.PublicKeyCredential) throw new Refusal(form.dataset.unsupported);
  const body = new URLSearchParams([...new FormData(form)].map(([name, value]) => [name, String(value)]));
  const options = await post(form.dataset.options ?? "", body);
  if (options.go) return location.assign(options.go);
  body.set("credential", JSON.stringify(written(await askDevice(form, options))));
  const answer = await post(form.getAttribute("action") ?? "", body);
  if (answer.go) return location.assign(answer.go);
  form.reset();
  flash(answer.message);
}

/**
 * @param {string} address
 * @param {URLSearchParams} body
 */
async function post(address, body) {
  const signal = AbortSignal.timeout(PATIENCE_MS);
  const response = await fetch(address, { method: "POST", headers: { "Visto-Script": "1" }, body, signal });
  const answer = await response.json();
  if (!response.ok) throw new Refusal(answer.message);
  return answer;
}

/**
 * @param {HTMLFormElement} form
 * @param {any} options As JSON, with binary values in base64url.
 */
async function askDevice(form, options) {
  const isNew = form.dataset.passkey === "create";
  const publicKey = { ...options, challenge: bytesOf(options.challenge) };
  if (isNew) publicKey.user.id = bytesOf(options.user.id);
  for (const held of publicKey.excludeCredentials ?? []) held.id = bytesOf(held.id);
  try {
    const { credentials } = navigator;
    const credential = await (isNew ? credentials.create({ publicKey }) : credentials.get({ publicKey }));
    return /** @type {PublicKeyCredential} */ (credential);
  } catch (error) {
    const name = error instanceof Error ? error.name : "";
    const { exists, unsupported, notMade, cancelled } = form.dataset;
    if (name === "InvalidStateError" && isNew) throw new Refusal(exists);
    if (name === "NotSupportedError" || name === "SecurityError") throw new Refusal(unsupported);
    throw new Refusal(isNew ? notMade : cancelled);
  }
}

/**
 * Older browsers and some password managers have no `toJSON`.
 * @param {PublicKeyCredential} credential
 */
function written({ id, type, rawId, response }) {
  const parts = ["clientDataJSON", "attestationObject", "authenticatorData", "signature", "userHandle"]
    .map((name) => [name, Reflect.get(response, name)])
    .filter(([, value]) => value)
    .map(([name, value]) => [name, textOf(value)]);
  return { id, type, rawId: textOf(rawId), response: Object.fromEntries(parts) };
}

/** @param {string} text */
function bytesOf(text) {
  return Uint8Array.from(atob(text.replace(/-/g, "+").replace(/_/g, "/")), (char) => char.charCodeAt(0));
}

/** @param {ArrayBuffer} bytes */
function textOf(bytes) {
  const base64 = btoa(String.fromCharCode(...new Uint8Array(bytes)));
  return base64.replace(/\+/g, "-").replace(/\//g, "_").replace(/=/g, "");
}
