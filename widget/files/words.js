/** By language. The server puts them here, so that a chat without files does not load them.
 * @type {Record<string, Record<string, string>>} */
const SENTENCES = {};

/** @type {import("../inner").Page} */
let page;

/** @param {typeof page} given */
export function usePage(given) {
  page = given;
}

/** @param {string} sentence @param {Record<string, unknown>} [values] */
export const t = (sentence, values) =>
  page.t(SENTENCES[page.settings.language]?.[sentence] ?? sentence, values);
