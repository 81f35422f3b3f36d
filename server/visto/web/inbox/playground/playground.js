// Points the trace at whichever conversation the widget is in.
import { refresh } from "../scripts/regions.js";

const { Visto } = /** @type {{Visto: (command: string, ...values: unknown[]) => void}} */ (
  /** @type {unknown} */ (window)
);
const trace = /** @type {HTMLElement} */ (document.getElementById("trace"));
const agent = document.querySelector("script[data-playground]")?.getAttribute("data-agent");

Visto("on", "message", follow);
document.addEventListener("inbox:refreshed", follow);
document.getElementById("start-over")?.addEventListener("click", () => {
  Visto("reset");
  follow();
});
// On a narrow screen the chat would cover the page.
if (matchMedia("(width >= 68rem)").matches) Visto("open");
follow();

function follow() {
  if ("fixed" in trace.dataset) return; // Its ticket names the conversation.
  const source = new URL(trace.dataset.source ?? "", location.href);
  const conversation = widgetsConversation();
  if (conversation === (source.searchParams.get("conversation") ?? "")) return;
  source.searchParams.set("conversation", conversation);
  trace.dataset.source = `${source}`;
  trace.dataset.live = `conversation:${conversation}`;
  refresh([trace.dataset.live]);
}

/** The widget keeps its token for the tab, and a token starts with its conversation. */
function widgetsConversation() {
  const key = Object.keys(sessionStorage).find((key) => key.endsWith(` ${agent} playground token`));
  return JSON.parse(sessionStorage.getItem(key ?? "") ?? "{}").token?.split(".")[0] ?? "";
}
