/** Types for the global `Visto` function. Copy this file into a TypeScript project; see docs/widget.md. */

declare namespace Visto {
  type State =
    | "unconfirmed"
    | "pending"
    | "approved"
    | "executing"
    | "uncertain"
    | "paused"
    | "succeeded"
    | "failed"
    | "rejected"
    | "expired"
    | "withdrawn"
    | "rehearsed";

  interface Approval {
    id: string;
    action: string;
    state: State;
    payload: Record<string, unknown>;
    title: string;
    details: { label: string; value: string }[];
  }

  interface Wording {
    label: string;
    hint?: string;
    /** Of its choices, by value. */
    labels?: Record<string, string>;
    /** Of an object. */
    fields?: Field[];
    /** What a list of objects or of labelled choices holds. */
    item?: Field;
  }

  interface Field extends Wording {
    name: string;
    type: string;
    /** For a list, the type of its items. */
    of?: string;
    value: unknown;
    required: boolean;
    choices?: string[];
    currency?: string;
    /** Its choices or its currency, or those of a part of it, have to be asked for. */
    looked_up?: boolean;
    /** It takes one of the choices that are asked for. */
    picked?: boolean;
    allow_empty?: boolean;
    secret?: boolean;
    sensitive?: boolean;
  }

  interface Form {
    action: string;
    title: string;
    fields: Field[];
    translations?: Record<string, { title: string; fields: Record<string, Wording> }>;
  }

  interface File {
    id: string;
    name: string;
    type: string;
  }

  interface Message {
    seq: number;
    role: "visitor" | "agent" | "staff" | "system";
    kind: "text" | "confirm" | "receipt" | "notice" | "outcome";
    text: string;
    html: string;
    language: string;
    at: string;
    id?: string;
    author?: string | null;
    approval?: Approval;
    files?: File[];
    choices?: string[];
    links?: { label: string; url: string }[];
    form?: Form;
    prove?: { step: "email" | "code" | "proved" | "cancelled"; email?: string };
    offers_mail?: boolean;
    closes_form?: boolean;
    submitted?: string;
    source?: { title: string; url?: string; file?: string };
    rateable?: boolean;
    helpful?: boolean;
  }

  interface Failure {
    code: string;
    message: string;
  }

  /** Each event, and what its listeners are given. */
  interface Events {
    ready: undefined;
    open: undefined;
    close: undefined;
    message: Message;
    unread: number;
    error: Failure;
    "approval:requested": Approval;
    "approval:resolved": Approval;
  }

  interface Api {
    (command: "open" | "close" | "toggle" | "reset" | "destroy"): void;
    (command: "identify", jwt: string | null): void;
    (command: "setLanguage", language: string): void;
    (command: "setContact", contact: Record<string, string>): void;
    (command: "prefill", text: string): void;
    <Payload = Record<string, unknown>>(
      command: "registerAction",
      name: string,
      run: (payload: Payload) => unknown,
    ): void;
    <Name extends keyof Events>(command: "on", event: Name, listener: (detail: Events[Name]) => void): void;
    <Name extends keyof Events>(command: "off", event: Name, listener?: (detail: Events[Name]) => void): void;
    /** Calls made before the script has loaded. */
    q?: ArrayLike<unknown>[];
  }
}

declare var Visto: Visto.Api;
