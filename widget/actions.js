/** @import { Page, Run } from "./inner" */

const MAX_BYTES = 16_000;

/** Run one of the page's own functions for the agent, and give the frame that answers it.
 * @param {Page} page @param {Run} run */
export async function runInPage(page, { id, action, payload, timeout_ms }) {
  let timer = 0;
  try {
    const registered = page.actions.get(action);
    if (!registered) throw new Error(`The page has not registered the action "${action}".`);
    const late = new Promise((_, reject) => {
      timer = setTimeout(reject, timeout_ms, new Error(`The action took longer than ${timeout_ms} ms.`));
    });
    const json = JSON.stringify(await Promise.race([late, (async () => registered(payload))()])) ?? "null";
    if (new Blob([json]).size > MAX_BYTES) throw new Error("The result is over 16 kB of JSON.");
    return { type: "result", id, result: JSON.parse(json) };
  } catch (error) {
    const cause = error instanceof Error ? error.message : String(error);
    return { type: "result", id, error: cause.slice(0, 500) || "The action failed." };
  } finally {
    clearTimeout(timer);
  }
}
