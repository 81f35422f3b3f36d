// Served as /widget.js. It draws the launcher and answers `Visto(…)`; the chat itself loads when needed.
(() => {
  /** @type {{Visto?: ((...call: any[]) => void) & {q?: any[], again?: (data: DOMStringMap) => void}}} */
  const global = /** @type {any} */ (window);
  const script = /** @type {HTMLScriptElement} */ (
    document.currentScript ?? document.querySelector("script[data-agent][src*='widget.js']")
  );
  const data = script.dataset;
  if (global.Visto?.again) return global.Visto.again(data);

  const base = new URL(".", script.src);
  const agent = encodeURIComponent(data.agent ?? "");
  const life = new AbortController();
  const queue = [...(global.Visto?.q ?? [])];
  /** @type {Map<string, Set<Function>>} */
  const listeners = new Map();
  /** @type {((change: import("./inner").Change) => void) | undefined} */
  let tell;
  /** @type {Element | null} */
  let opener = null;
  let ready = false;
  let loading = false;
  let unread = 0;
  let asked = 0;
  let failures = 0;
  let given = { ...data };

  if (!customElements.get("visto-chat")) {
    customElements.define(
      "visto-chat",
      class extends HTMLElement {
        connectedCallback() {
          // Turbo restores a page from a clone of its body, and a clone has no shadow root.
          if (!this.shadowRoot) this.remove();
        }
        disconnectedCallback() {
          this.dispatchEvent(new Event("detached"));
        }
      },
    );
  }
  const host = document.createElement("visto-chat");
  const root = host.attachShadow({ mode: "open" });
  const frame = root.appendChild(document.createElement("div"));
  const launcher = document.createElement("button");
  const badge = launcher.appendChild(document.createElement("span"));

  /** @type {import("./inner").Page} */
  const page = {
    base,
    agent,
    host,
    frame,
    open: false,
    reopened: false,
    // The same condition as in styles/1-panel.css.
    phone: matchMedia("(max-width: 520px), (max-height: 480px)"),
    temporary: "temporary" in data && data.temporary !== "false",
    playground: data.playground,
    identity: data.identity || undefined,
    language: data.language || undefined,
    actions: new Map(),
    settings: /** @type {any} */ (undefined),
    prefix: `visto ${base} ${agent} ${data.playground ? "playground" : "chat"} `,
    signal: life.signal,
    storage: () => (page.temporary ? undefined : page.playground ? sessionStorage : localStorage),
    languages: () => [page.language ?? [], navigator.languages].flat().slice(0, 20),
    t: (sentence, values = {}) =>
      (page.settings.sentences[sentence] ?? sentence).replace(/{(\w+)}/g, (_, name) => `${values[name]}`),
    async speak(languages) {
      const turn = ++asked;
      const query = new URLSearchParams({ languages: languages.join() });
      const url = new URL(`widget/agents/${agent}?${query}${loading ? "" : "&launcher"}`, base);
      const response = await fetch(url, { signal: life.signal });
      if (response.status === 404) throw new RangeError(`${url} answered 404. Check data-agent.`);
      if (!response.ok) throw new Error(`${url} answered ${response.status}.`);
      const settings = await response.json();
      if (turn < asked) return;
      page.settings = settings;
      frame.lang = settings.language;
      frame.dir = settings.direction;
      draw();
      tell?.("words");
      if (!ready) begin();
    },
    style(css) {
      // Safari has no constructed sheets before 16.4.
      if (!root.adoptedStyleSheets) return root.appendChild(document.createElement("style")).append(css);
      // A constructed sheet needs no 'unsafe-inline', and stays applied when the element is moved.
      const sheet = new CSSStyleSheet();
      sheet.replaceSync(css);
      root.adoptedStyleSheets = [...root.adoptedStyleSheets, sheet];
    },
    show(open) {
      noteOpen(open);
      page.reopened = false;
      if (open === page.open) return;
      const hadFocus = root.activeElement;
      if (open) opener = document.querySelector(":focus:not(visto-chat)");
      page.open = open;
      draw();
      tell?.("open");
      if (open) load();
      else if (hadFocus) /** @type {HTMLElement} */ (opener?.isConnected ? opener : launcher).focus();
      page.emit(open ? "open" : "close");
    },
    count(count) {
      if (count === unread) return;
      unread = count;
      draw();
      page.emit("unread", count);
    },
    emit(event, detail) {
      for (const listener of [...(listeners.get(event) ?? [])]) safely(() => listener(detail));
    },
  };

  /** @type {Record<string, (...given: any[]) => unknown>} */
  const commands = {
    open: () => page.show(true),
    close: () => page.show(false),
    toggle: () => page.show(!page.open),
    identify(jwt) {
      page.identity = jwt || undefined;
      tell?.("identity");
    },
    reset() {
      page.identity = page.contact = page.draft = undefined;
      for (const key of keys()) page.storage()?.removeItem(key);
      tell?.("reset");
    },
    setLanguage(language) {
      page.language = language || undefined;
      if (tell) tell("language");
      else greet();
    },
    setContact(contact) {
      const told = Object.entries({ ...page.contact, ...contact }).filter(([, value]) => value != null);
      page.contact = Object.fromEntries(told.map(([name, value]) => [name, `${value}`]));
      tell?.("contact");
    },
    prefill(text) {
      page.draft = `${text ?? ""}`;
      tell?.("draft");
    },
    registerAction: (name, run) => page.actions.set(name, run),
    on(event, listener) {
      listeners.set(event, (listeners.get(event) ?? new Set()).add(listener));
      if (event === "ready" && ready) safely(listener);
    },
    off: (event, listener) => (listener ? listeners.get(event)?.delete(listener) : listeners.delete(event)),
    destroy() {
      noteOpen(false);
      life.abort();
      host.remove();
      const q = /** @type {unknown[]} */ ([]);
      global.Visto = Object.assign((/** @type {unknown[]} */ ...call) => void q.push(call), { q });
    },
  };

  /** @param {string} command @param {unknown[]} values */
  function Visto(command, ...values) {
    if (life.signal.aborted) return;
    if (Object.hasOwn(commands, command)) commands[command](...values);
    else
      fail(`There is no command "${command}". Use one of: ${Object.keys(commands).join(", ")}.`, "bad_call");
  }

  /** The script ran again, as it does on each Turbo visit: the visitor may have signed in or out. */
  Visto.again = (/** @type {DOMStringMap} */ now) => {
    if (now.identity !== given.identity) commands.identify(now.identity);
    if (now.language !== given.language) commands.setLanguage(now.language);
    given = { ...now };
  };

  /** The page's own code must not break the chat. @param {Function} run */
  function safely(run) {
    try {
      run();
    } catch (error) {
      reportError(error);
    }
  }

  /** @param {any} cause */
  function fail(cause, code = "unavailable") {
    if (life.signal.aborted) return;
    const message = cause.message ?? cause;
    console.error(`Visto: ${message}`);
    page.emit("error", { code, message });
  }

  /** The server may be restarting, so try again until the launcher is there. */
  function greet() {
    page.speak(page.languages()).catch((error) => {
      if (!failures || ready) fail(error);
      if (!(error instanceof RangeError)) retry(() => ready || greet());
    });
  }

  /** @param {() => unknown} run */
  function retry(run) {
    const pause = Math.min(10_000, 1000 * 2 ** failures++) * (0.5 + Math.random());
    setTimeout(() => life.signal.aborted || run(), pause);
  }

  function keys() {
    try {
      return Object.keys(page.storage() ?? {}).filter((key) => key.startsWith(page.prefix));
    } catch {
      return [];
    }
  }

  /** Each tab has its own note, so that the chat does not spring open in the others.
   * @param {boolean} open @returns {boolean | undefined} whether it was open before */
  function noteOpen(open) {
    if (page.temporary) return;
    try {
      const key = `open ${page.prefix}`;
      const was = key in sessionStorage;
      if (open) sessionStorage.setItem(key, "true");
      else sessionStorage.removeItem(key);
      return was;
    } catch {}
  }

  /** After a reload, or a link within the site. On a phone the chat would cover the page that a link leads to. */
  function reopen() {
    const [arrival] = /** @type {PerformanceNavigationTiming[]} */ (
      performance.getEntriesByType("navigation")
    );
    if (page.open || life.signal.aborted || !noteOpen(false)) return;
    const staysOpen = !page.phone.matches && document.referrer.startsWith(`${location.origin}/`);
    if (!staysOpen && arrival?.type !== "reload") return;
    page.show(true);
    page.reopened = true;
  }

  function draw() {
    if (!page.settings) return;
    const { t } = page;
    launcher.setAttribute("aria-label", page.open ? t("Hide chat") : t("Open chat"));
    launcher.setAttribute("aria-expanded", `${page.open}`);
    badge.setAttribute("aria-label", unread ? t("Unread messages: {count}", { count: unread }) : "");
    badge.textContent = unread > 9 ? "9+" : `${unread || ""}`;
    badge.hidden = !unread;
  }

  function load() {
    if (!ready || loading) return;
    loading = true;
    // A browser remembers a failed import by its address, so each retry has a new one.
    const folder = new URL(`widget/${page.settings.version}${failures ? `-${failures}` : ""}/`, base);
    Promise.all([import(`${folder}chat.js`), fetch(`${folder}chat.css`), page.speak(page.languages())])
      .then(async ([{ start }, styles]) => {
        if (!styles.ok) throw new Error(`${styles.url} answered ${styles.status}.`);
        page.style(await styles.text());
        if (!life.signal.aborted) tell = start(page);
      })
      .catch((error) => {
        loading = false;
        if (!failures || page.open) fail(error);
        page.show(false);
        // Without the chat, a visitor who is waiting for an outcome would not hear of it.
        retry(() => keys().length && load());
      });
  }

  function attach() {
    if (life.signal.aborted || host.isConnected) return;
    (document.body ?? document.documentElement).append(host);
    contrast();
    tell?.("place");
  }

  /** Set the text colour for browsers without relative colours. In others, launcher.css does it. */
  function contrast() {
    const channels = (getComputedStyle(frame).outlineColor.match(/[\d.]+/g) ?? []).slice(0, 3);
    const [r, g, b] = channels.map((value) => ((+value / 255 + 0.055) / 1.055) ** 2.4);
    frame.style.setProperty("--opaque", `rgb(${channels})`);
    frame.style.setProperty("--on-opaque", 0.2126 * r + 0.7152 * g + 0.0722 * b > 0.1791 ? "#000" : "#fff");
  }

  function begin() {
    ready = true;
    failures = 0;
    if (document.body) attach();
    else addEventListener("DOMContentLoaded", attach);
    if (page.open || keys().length) load();
    page.emit("ready");
  }

  // The server puts that file's text in place of its name.
  page.style("launcher.css");
  frame.className = "visto";
  Object.assign(frame.dataset, { theme: data.theme ?? "auto", position: data.position ?? "right" });
  const color = [data.color, `#${data.color}`].find((color) => CSS.supports("color", `${color}`));
  if (color) frame.style.setProperty("--given", color);
  launcher.className = launcher.dataset.testid = "launcher";
  launcher.setAttribute("aria-describedby", "unread");
  launcher.onclick = commands.toggle;
  badge.id = badge.dataset.testid = "unread";
  badge.setAttribute("role", "img");
  if (data.launcher !== "none") frame.append(launcher);
  host.addEventListener("detached", () => queueMicrotask(attach));

  global.Visto = Visto;
  for (const call of queue) safely(() => global.Visto?.(...call));
  reopen();
  addEventListener("online", () => ready || greet(), { signal: life.signal });
  if (!asked) greet();
})();
