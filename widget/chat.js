/** @import { Change, Page } from "./inner" */
import { useFiles } from "./attaching.js";
import { Conversation } from "./conversation.js";
import { useWords } from "./dom.js";
import { Panel } from "./panel.js";

/** Build the chat, and give the loader the function by which it reports each change.
 * @param {Page} page @returns {(change: Change) => void} */
export function start(page) {
  useWords(page.t);
  const chat = new Conversation(page);
  useFiles(chat);
  const panel = new Panel(chat);
  chat.panel = panel;

  /** @type {Record<Change, (anew?: boolean) => unknown>} */
  const changes = {
    open(anew = false) {
      panel.place(anew);
      chat.wake();
      chat.markRead();
    },
    place: () => panel.place(true),
    identity: () => chat.identify(),
    reset: () => chat.reset(),
    language: () => chat.language.change(),
    contact: () => chat.passContact(),
    words: () => panel.translate(),
    draft: () => panel.composer.restore(),
  };

  const { signal } = page;
  addEventListener("storage", ({ key }) => (!key || chat.memory.owns(key)) && chat.recall(), { signal });
  addEventListener("pageshow", ({ persisted }) => persisted && chat.recall(), { signal });
  document.addEventListener("visibilitychange", () => chat.markRead(), { signal });

  chat.identify();
  panel.clear();
  changes.open(page.reopened);
  return (change) => void (signal.aborted || changes[change]());
}
