/** @import { Conversation } from "./conversation.js" */
/** @import { Files } from "./files/index.js" */
import { t } from "./dom.js";

/** Loads the code for files at their first use, and then gives it to `use`.
 * @type {(use: (files: Files) => unknown) => void} */
export let withFiles;

/** @param {Conversation} chat */
export function useFiles(chat) {
  // A browser remembers a failed import by its address, so each retry has a new one.
  let failures = 0;
  withFiles = (use) =>
    import(`./files/index.js?${failures}`).then(
      ({ start }) => use(start(chat)),
      () => {
        failures++;
        chat.panel.warn(t("There is no connection. Try again in a moment."), "offline");
      },
    );
}

/** Takes the files of a choice, a paste or a drop. @param {any} event */
export function attach(event) {
  const files = [...((event.clipboardData ?? event.dataTransfer ?? event.target).files ?? [])];
  // Office programs copy a picture of the text along with it.
  if (!files.length || event.clipboardData?.getData("text")) return;
  event.preventDefault();
  const { target } = event;
  withFiles((all) => all.take(files, target));
}
