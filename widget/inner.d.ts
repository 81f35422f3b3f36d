/** What the widget's own modules pass to each other. */

export interface Settings {
  name: string;
  greeting: string | null;
  ai: boolean;
  language: string;
  languages: string[];
  direction: string;
  message_chars: number;
  sentences: Record<string, string>;
  topics?: string[];
  listed: boolean;
  version: string;
}

/** What the loader holds, and shares with the chat once that is loaded. */
export interface Page {
  base: URL;
  agent: string;
  temporary: boolean;
  playground?: string;
  identity?: string;
  language?: string;
  contact?: Record<string, string>;
  draft?: string;
  actions: Map<string, (payload: unknown) => unknown>;
  open: boolean;
  /** It is open because it was on the last page, so it must not take the focus. */
  reopened: boolean;
  phone: MediaQueryList;
  settings: Settings;
  host: HTMLElement;
  frame: HTMLElement;
  /** Every key of this widget in `storage()` starts with it. */
  prefix: string;
  /** Aborted by `destroy`. */
  signal: AbortSignal;
  storage(): Storage | undefined;
  languages(): string[];
  speak(languages: string[]): Promise<void>;
  t(sentence: string, values?: Record<string, unknown>): string;
  style(css: string): void;
  show(open: boolean): void;
  count(unread: number): void;
  emit(event: keyof Visto.Events, detail?: unknown): void;
}

/** What the loader tells the chat: each names the part of the page that has changed. */
export type Change = "open" | "identity" | "reset" | "language" | "words" | "contact" | "draft" | "place";

export interface Refusal extends Visto.Failure {
  id?: string;
  fields?: Record<string, string>;
}

export interface Run {
  id: string;
  action: string;
  payload: unknown;
  timeout_ms: number;
}

export interface Choices {
  id: string;
  fields: Record<string, { choices?: { value: string; label: string }[]; currency?: string }>;
  depends_on: string[];
  message?: string;
}

/** What a file that is loaded later cannot import, since the chat's modules are served as one. */
export type Kit = Pick<typeof import("./dom.js"), "h" | "t" | "newId" | "refresh"> &
  Pick<typeof import("./field.js"), "Field">;

export interface Welcome {
  token: string;
  conversation: string;
  language: string;
  seq: number;
  mail?: boolean;
}

export type Frame =
  | ({ type: "welcome" } & Welcome)
  | ({ type: "message" } & Visto.Message)
  | ({ type: "approval" } & Visto.Approval)
  | ({ type: "error" } & Refusal)
  | ({ type: "run" } & Run)
  | ({ type: "choices" } & Choices)
  | { type: "delta"; text: string }
  | { type: "history"; messages: Visto.Message[]; more: boolean }
  | { type: "idle" | "pong" | "typing" };

/** A message or a filled form that the server has not acknowledged. */
export interface Outgoing {
  type: "message" | "submit";
  id: string;
  text?: string;
  files?: string[];
  form_edited?: boolean;
  action?: string;
  payload?: Record<string, unknown>;
  /** It holds a credential or a sensitive value, so it is never stored in the browser. */
  secret?: boolean;
  /** Why the server refused it. */
  failed?: string;
}

export interface Kept {
  token?: string;
  /** The last `seq` that the page's listeners were told of, and the last that the visitor saw. */
  told?: number;
  read?: number;
  /** The page's language when it was last passed on to the server. */
  asked?: string;
  draft?: string;
  /** What the visitor has changed in the form of message `seq`, without secret and sensitive fields. */
  filled?: { seq: number; action: string; typed: [string, string | boolean][] };
  outbox?: Outgoing[];
  mailed?: boolean;
}

export type Line = "connecting" | "online" | "offline" | "refused";
