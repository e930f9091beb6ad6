// The requests to the editor's server. The page holds the texts; the server reads them and edits them.

import { ApiError, request } from "../api";
import type {
  Address,
  Change,
  CheckReport,
  Created,
  Data,
  Edited,
  EditorSession,
  Leftovers,
  Saved,
  Sharing,
  Stored,
  StoryReport,
  View,
  Vocabulary,
} from "./api.generated";

export type * from "./api.generated";
export { ApiError };

/** What most requests carry: one of the session's files, and the text that the page now has for it. */
export interface Draft {
  file: string;
  text: string;
}

// Edits

/** Where each value of an edit was copied, in which file, and its text then. The values keep their comments. */
export interface Copied {
  copied: Address[];
  file: string;
  texts: [string];
}

/**
 * A layer is given by the address of a state, or of a machine (either the node or its `machine` key).
 * An `index` is the place that the item has afterward; without one it goes last.
 */
export type Edit =
  /** Replace or add a value, making the mappings on the way. What is equal in the old and the new is not touched. */
  | { do: "set"; at: Address; value: Data }
  /** Take a key or an item out, and nothing else. If it is not there, nothing happens. */
  | { do: "remove"; at: Address }
  /** Put an item into a list at the index that ends `at`. */
  | { do: "insert"; at: Address; value: Data }
  /**
   * Add to the list at `to` or, with a `name`, to the mapping there. The list or mapping is made if it is
   * missing, a lone item becomes a list first, and a name that is taken gets a number.
   */
  | ({ do: "add"; to: Address; value: Data; name?: string; index?: number } & Partial<Copied>)
  /** Add several by name. Transitions among them stay among them. */
  | ({ do: "paste"; to: Address; named: [string, Data][]; index?: number } & Partial<Copied>)
  /**
   * Reorder or, with `to`, move into another list or mapping as `add` would, with the parts in `also` after it.
   * References to a state follow.
   */
  | { do: "move"; at: Address; also?: Address[]; to?: Address; index?: number }
  /** Rename a key. References to a state, history, behavior, input, entry or definition follow. */
  | { do: "rename"; at: Address; name: string }
  /**
   * Delete parts. Transitions into a deleted state go too, unless `keep_incoming` leaves them as faults.
   * This, "add", "move" and "duplicate" keep the `weights` of `random` in step with its children.
   */
  | { do: "delete"; at: Address[]; keep_incoming?: boolean }
  /** Put a copy after each original. Transitions among the originals lead, in the copies, to the copies. */
  | { do: "duplicate"; at: Address; also?: Address[] }
  /** Put a node's only child in its place. */
  | { do: "unwrap"; at: Address }
  /** Move states into a layer. Every transition still reaches the same state. */
  | { do: "nest"; at: Address[]; into: Address }
  /** Move a state out of its parent, to just after it. */
  | { do: "unnest"; at: Address }
  /** Put sibling states inside a new one. */
  | { do: "fold"; at: Address[]; name: string }
  /** Move a state, behavior or node into `define`, and leave a `use` in its place. */
  | { do: "lift"; at: Address; name: string }
  /** Put a node inside a new one: `{do: "wrap", at, kind: "timeout", with: {seconds: 2}}`. */
  | { do: "wrap"; at: Address; kind: string; with?: { [key: string]: Data } }
  /**
   * Add a transition, with the shortest name that reaches `to`. With the slot "any" or "initial", `from` is a
   * layer; an "initial" with no `when` replaces the layer's default.
   */
  | {
      do: "connect";
      from: Address;
      to: Address;
      slot?: "transitions" | "any" | "initial";
      with?: { [key: string]: Data };
    }
  /** Add a shared file, given by its id, to `include`. */
  | { do: "include"; file: string }
  /** Move a definition or a declaration to a shared file, and include that. */
  | { do: "share"; at: Address; file: string }
  /** Point the transition at `at` to another state. */
  | { do: "retarget"; at: Address; to: Address };

// The client. A refusal is an `ApiError`, whose message is a sentence for the user.

let unsavedTexts = (): [file: string, text: string][] => [];

/** A text is read together with the files that it names, which may not be saved either. */
export function sendWithEveryText(texts: typeof unsavedTexts): void {
  unsavedTexts = texts;
}

const unsaved = (but?: unknown) => Object.fromEntries(unsavedTexts().filter(([file]) => file !== but));

/** Adds the other files' texts as they are now, unless the draft has them from earlier. */
export const withUnsaved = <Body extends { file: unknown }>(draft: Body) => ({
  unsaved: unsaved(draft.file),
  ...draft,
});

/** Send JSON to a route under /api/editor/. */
export function post<T>(path: string, body: object, signal?: AbortSignal): Promise<T> {
  const whole = "file" in body && "text" in body ? withUnsaved(body) : body;
  return request(`editor/${path}`, { method: "POST", body: JSON.stringify(whole), signal });
}

/** Ask every second or so, to learn that the disk has changed. */
export const getEditorSession = () => post<EditorSession>("session", { unsaved: unsaved() });

export const getStored = (file: string) => post<Stored>("read", { file });

export const getView = ({ file, text }: Draft, signal?: AbortSignal) =>
  post<View>("view", { file, text }, signal);

export type SharingAnswer = "everyone" | "alone";

/** All of the edits, in order, or none. The first edit of an empty text adds `cunning: 1`. */
export const applyEdits = ({ file, text }: Draft, edits: Edit[], sharing?: SharingAnswer) =>
  post<Edited | Sharing>("edit", { file, text, edits, sharing });

/** Makes the text of a new file, and writes nothing. `base` is for a variant. */
export const createFile = (kind: "asset" | "variant" | "shared", name: string, base?: string) =>
  post<Created>("create", { kind, name, base, unsaved: unsaved() });

/** A text with faults is saved all the same. One that is null removes its file. */
export const save = (changes: (Omit<Change, "text"> & { text: string | null })[]) =>
  post<Saved>("save", { changes });

/** Stores a page's unsaved texts in place of those that it had stored `before`. */
export const keepUnsaved = (page: string, changes: Change[], before: Change[]) =>
  post<null>("keep_unsaved", { page, changes, were_kept: before.map(({ file }) => file) });

export const getLeftovers = () => post<Leftovers>("leftovers", {});

export const getStories = ({ file, text }: Draft, signal?: AbortSignal) =>
  post<StoryReport>("stories", { file, text }, signal);

/** Makes a story of what a sandbox has done since its last restart. */
export const keepStory = ({ file, text }: Draft, id: string, name: string) =>
  post<Created>("keep_story", { file, text, id, name });

/** This can take a second. A text with faults has no findings. */
export const getCheck = ({ file, text }: Draft, signal?: AbortSignal) =>
  post<CheckReport>("check", { file, text }, signal);

export const getVocabulary = (file: string, signal?: AbortSignal) =>
  post<Vocabulary>("schema", { file }, signal);

export const sameAddress = (a: Address, b: Address) => a.length === b.length && startsWith(a, b);

export const startsWith = (address: Address, prefix: Address) =>
  prefix.length <= address.length && prefix.every((step, index) => step === address[index]);

/** Undefined if nothing is written there. */
export function valueAt(data: Data | undefined, address: Address): Data | undefined {
  let value = data;
  for (const step of address) {
    if (value === null || typeof value !== "object" || !Object.hasOwn(value, step)) return undefined;
    value = (value as { [key: string]: Data })[step];
  }
  return value;
}
