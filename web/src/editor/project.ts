/** A project's open documents: their texts, one history of undo for all, and whether they match the disk. */

import { go } from "../app/address";
import {
  type Address,
  ApiError,
  type Change,
  type Created,
  type EditorSession,
  getEditorSession,
  getLeftovers,
  getStored,
  keepUnsaved,
  type Leftover,
  type Sharing,
  type SharingAnswer,
  type Stored,
  save,
  sendWithEveryText,
} from "./api";
import { type Place, Store } from "./store";
import type { Tool } from "./Tools";

export interface Document {
  /** Null while there is to be no such file. */
  text: string | null;
  /** The file as it was last read or saved. */
  stored: Stored;
  /** What is on disk now, if that is something else and the page has changes of its own. */
  conflict: Stored | null;
}

type Texts = Map<string, string | null>;

interface Where {
  file: string | undefined;
  place: Place | undefined;
}

/** The texts that a change replaced, and where the user was. */
interface Step extends Where {
  texts: Texts;
}

export interface Message {
  text: string;
  tone: "plain" | "danger";
}

export interface ProjectState {
  session: EditorSession;
  documents: ReadonlyMap<string, Document>;
  /** The file that is shown. */
  store: Store | undefined;
  tool: Tool;
  past: Step[];
  future: Step[];
  /** Changes with any text or file. */
  version: number;
  leftovers: Leftover[];
  /** Why some leftovers cannot be offered. */
  unreadable: string[];
  /** Why the server does not have the unsaved changes. */
  unsafe: string | null;
  question: (Sharing & { answer(answer: SharingAnswer | null): void }) | null;
  message: Message | null;
  isBusy: boolean;
  /** Those that have yet to look at the selection, which the mouse must not move before they have. */
  waitingCommands: number;
  isLost: boolean;
}

const MOST_STEPS = 500;
const LOST = "The editor's server does not answer, so that was not done.";

const textOf = ({ text, revision }: Stored) => (revision === null ? null : text);
const isChanged = ({ text, stored, conflict }: Document) => text !== textOf(stored) || conflict !== null;
const listed = (names: string[]) => new Intl.ListFormat("en").format(names);

export class Project {
  private listeners = new Set<() => void>();
  private stores = new Map<string, Store>();
  private queue = Promise.resolve(true);
  private lastMerge: string | undefined;
  private page = crypto.randomUUID();
  /** What the server has of the unsaved texts. */
  private kept: Change[] = [];
  /** For each job that is not done, the word that merges it with its neighbors. */
  readonly waiting: (string | undefined)[] = [];

  private constructor(public now: ProjectState) {
    sendWithEveryText(() => this.changes.flatMap(({ file, text }) => (text === null ? [] : [[file, text]])));
  }

  static async open(): Promise<Project> {
    const [session, { leftovers, problems }] = await Promise.all([getEditorSession(), getLeftovers()]);
    return new Project({
      ...{ session, leftovers, unreadable: problems, unsafe: null, documents: new Map(), store: undefined },
      ...{ tool: "Problems", past: [], future: [], version: 0, question: null, message: null },
      ...{ isBusy: false, waitingCommands: 0, isLost: false },
    });
  }

  /** What a save would write. */
  get changes() {
    const changed = [...this.now.documents].filter(([, document]) => isChanged(document));
    return changed.map(([file, { text, stored }]) => ({ file, text, stored }));
  }

  entryOf = (file: string) => this.now.session.files.find(({ id }) => id === file);

  nameOf = (file: string) => this.entryOf(file)?.name ?? "A file";

  subscribe = (listener: () => void) => {
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  };

  /** Resolves when all that has been asked for is done. */
  settled = () => this.queue;

  set(changes: Partial<ProjectState>): void {
    this.now = { ...this.now, ...changes };
    for (const listener of this.listeners) listener();
  }

  /** Shows the file that the page's address names. `part` is an id that a brain knows. */
  show = (asked: string, part: string | null) =>
    this.enqueue(async () => {
      const file = this.entryOf(asked)?.id ?? this.now.session.first;
      if (file === null) return this.set({ store: undefined });
      const store = await this.activate(file);
      const item = store.now.items.all.find(({ ids }) => part !== null && ids.includes(part));
      if (item) store.reveal(item.address);
    });

  /** Goes to a file, and to a part of it. */
  visit = (file: string, address?: Address) =>
    this.enqueue(async () => {
      const store = await this.activate(file);
      if (address) store.reveal(address);
      this.set({ message: null });
      go({ edit: store.file });
    });

  /** Takes a text that the server has made, as one step of undo, and goes to its file. */
  add = (make: () => Promise<Created>, said: (name: string) => string) =>
    this.enqueue(async () => {
      const { change, name } = await make();
      this.advance([change]);
      await this.refresh();
      const { kind } = this.entryOf(change.file) ?? {};
      if (kind === "scenario") this.set({ tool: "Stories" });
      else go({ edit: (await this.activate(change.file)).file });
      this.set({ message: { text: said(name), tone: "plain" } });
    });

  /** Makes changes one step of undo. Those in a row with the same `merge` are one step together. */
  advance(changes: Change[], merge?: string, where?: Where): void {
    const documents = new Map(this.now.documents);
    for (const { file, stored } of changes) {
      const known = documents.get(file);
      if (!known || !isChanged(known)) documents.set(file, { text: textOf(stored), stored, conflict: null });
    }
    this.now = { ...this.now, documents };
    this.record(new Map(changes.map(({ file, text }) => [file, text])), merge, where);
  }

  /** Takes back the last step, if it is one of `merge`, without showing that. Returns what brings it back. */
  rewind(merge: string | undefined): () => void {
    const [{ past, documents }, last] = [this.now, this.now.past.at(-1)];
    if (!last || merge === undefined || merge !== this.lastMerge) return () => {};
    this.put(last.texts);
    this.now.past = past.slice(0, -1);
    this.lastMerge = undefined;
    return () => this.set({ past, documents });
  }

  /** Resolves to null if the user would rather not make the edit. */
  async ask(sharing: Sharing): Promise<SharingAnswer | null> {
    const answer = await new Promise<SharingAnswer | null>((answer) =>
      this.set({ question: { ...sharing, answer } }),
    );
    this.set({ question: null });
    return answer;
  }

  undo = () => this.travel("past", "future");
  redo = () => this.travel("future", "past");

  /** Saves every changed file or, if one of them has changed on disk, none. */
  save = () => this.enqueue(() => this.write());

  /** Takes over changes on disk, unless that would lose one made here. */
  async watch(): Promise<void> {
    const before = this.now.session;
    const session = await getEditorSession().catch(() => null);
    if (this.now.isLost !== !session) this.set({ isLost: !session });
    // An answer that crossed a save of this page's is no news either.
    const isKnown = [before, this.now.session].some(
      (each) => JSON.stringify(each) === JSON.stringify(session),
    );
    if (session && !isKnown) await this.enqueue(() => this.reread());
  }

  /** Ends a conflict with the disk's text, or one merged from both. If `choose` gives none, the conflict stays. */
  resolve = (
    file: string,
    disk: Stored,
    choose: (mine: Document) => string | null | undefined,
    note: string,
  ) =>
    this.enqueue(async () => {
      const mine = this.now.documents.get(file);
      const text = mine?.conflict ? choose(mine) : undefined;
      if (text === undefined) return;
      this.record(new Map([[file, text]]));
      this.change(file, { stored: disk, conflict: null });
      await this.refresh();
      this.set({ message: { text: note, tone: "plain" } });
    });

  /** Ends a conflict by saving over the disk's text, which becomes the last step of undo. */
  overwrite = (file: string, disk: Stored) =>
    this.enqueue(async () => {
      this.change(file, { stored: disk, conflict: null });
      if (disk.revision !== null) this.set({ past: [...this.now.past, this.step([[file, disk.text]])] });
      if (!(await this.write()) || disk.revision === null) return;
      this.set({ message: { text: "Saved. Undo brings back what was on disk.", tone: "plain" } });
    });

  /** Takes over what another page left unsaved. A file that has changed since then is in conflict. */
  restore = (leftover: Leftover) =>
    this.enqueue(async () => {
      this.advance(leftover.changes);
      for (const { file, stored } of leftover.changes) this.change(file, { stored, conflict: null });
      await this.reread();
      if (await this.keep()) await this.drop(leftover);
      this.set({ message: { text: `Restored ${listed(leftover.names)}, not saved yet.`, tone: "plain" } });
    });

  discard = (leftover: Leftover) => this.enqueue(() => this.drop(leftover));

  /** The sentence that tells which files an edit changed besides one. */
  alsoChanged(changes: Change[], file: string): string[] {
    const others = changes.filter((change) => change.file !== file).map(({ file }) => this.nameOf(file));
    return others.length
      ? [`${others.length < changes.length ? "Also changed" : "Changed"} ${listed(others)}.`]
      : [];
  }

  /** Each job works on the texts that the one before it left. Resolves to whether it was done. */
  enqueue(job: () => Promise<unknown>, merge?: string): Promise<boolean> {
    this.waiting.push(merge);
    this.set({ isBusy: true });
    this.queue = this.queue
      .then(job)
      .then(
        (result) => result !== false,
        (error) => {
          this.set({ message: { text: error instanceof ApiError ? error.message : LOST, tone: "danger" } });
          return false;
        },
      )
      .finally(async () => {
        if (this.waiting.length === 1) await this.keep();
        this.waiting.shift();
        this.set({ isBusy: this.waiting.length > 0 });
      });
    return this.queue;
  }

  /** A scenario is shown as the stories of its asset. */
  private async activate(file: string): Promise<Store> {
    const { kind, base, name } = this.entryOf(file) ?? {};
    if (kind === "scenario") {
      if (!base || this.entryOf(base)?.kind === "scenario")
        throw new ApiError(`${name} names no asset in this folder; fix it in a text editor.`);
      this.set({ tool: "Stories" });
      return this.activate(base);
    }
    if (!this.now.documents.has(file)) {
      const stored = await getStored(file);
      this.change(file, { text: textOf(stored), stored, conflict: null });
    }
    const known = this.stores.get(file);
    if (known !== this.now.store) await known?.refresh();
    const store = known ?? (await Store.open(this, file));
    this.stores.set(file, store);
    this.set({ store });
    return store;
  }

  private async reread(): Promise<void> {
    const session = await getEditorSession();
    const adopted: Texts = new Map();
    for (const [file, document] of this.now.documents) {
      const { text, stored, conflict } = document;
      const revision = session.files.find(({ id }) => id === file)?.revision ?? null;
      if (revision === (conflict ?? stored).revision) continue;
      // One that can no longer be read is as good as gone.
      const disk = await getStored(file).catch((error) => {
        if (error instanceof ApiError) return { text: "", revision: null };
        throw error;
      });
      const isShown = file === this.now.store?.file;
      if (textOf(disk) === text || textOf(disk) === textOf(stored))
        this.change(file, { stored: disk, conflict: null });
      else if (text !== textOf(stored) || (disk.revision === null && isShown))
        this.change(file, { conflict: disk });
      else {
        adopted.set(file, textOf(disk));
        this.change(file, { stored: disk, conflict: null });
      }
    }
    if (adopted.size) {
      const steps = [...this.now.past, ...this.now.future];
      // Undo must pass through another program's change on the way to an older text, and not skip it unseen.
      const isInHistory = (file: string) =>
        file === this.now.store?.file || steps.some(({ texts }) => texts.has(file));
      if ([...adopted.keys()].some(isInHistory)) this.record(adopted);
      else this.put(adopted);
      const text = `${listed([...adopted.keys()].map(this.nameOf))} changed on disk, and was read again.`;
      this.set({ message: { text, tone: "plain" } });
    }
    await this.refresh();
  }

  private async write(): Promise<boolean> {
    const { changes } = this;
    const { revisions } = await save(changes);
    this.lastMerge = undefined;
    if (!revisions) {
      await this.reread();
      this.set({ message: { text: "Nothing was saved, since a file has changed on disk.", tone: "danger" } });
      return false;
    }
    changes.forEach(({ file, text }, index) => {
      this.change(file, { stored: { text: text ?? "", revision: revisions[index] ?? null }, conflict: null });
    });
    const text = `Saved ${listed(changes.map(({ file }) => this.nameOf(file)))}.`;
    const isPlain = changes.every(({ file }) => file === this.now.store?.file);
    this.set({ session: await getEditorSession(), message: isPlain ? null : { text, tone: "plain" } });
    return true;
  }

  private travel(from: "past" | "future", to: "past" | "future") {
    return this.enqueue(async () => {
      const step = this.now[from].at(-1);
      if (!step) return;
      const shown = this.now.store?.file;
      const undoesShown = shown !== undefined && step.texts.get(shown) === null;
      const file = undoesShown ? shown : step.file;
      const back = { ...this.stepBefore(step.texts), file, place: this.stores.get(file ?? "")?.place };
      // A server that has stopped must fail this before anything has changed.
      await getEditorSession();
      this.lastMerge = undefined;
      this.put(step.texts);
      this.set({ [from]: this.now[from].slice(0, -1), [to]: [...this.now[to], back], message: null });
      await this.refresh(step.file === shown ? step.place : undefined);
      if (step.file === shown) return;
      if (step.file === undefined) return this.set({ store: undefined });
      await (await this.activate(step.file)).refresh(step.place);
      go({ edit: step.file });
    });
  }

  private record(texts: Texts, merge?: string, where?: Where): void {
    if ([...texts].every(([file, text]) => text === this.now.documents.get(file)?.text)) return;
    const step = { ...this.stepBefore(texts), ...where };
    const last = merge !== undefined && merge === this.lastMerge ? this.now.past.at(-1) : undefined;
    const past = last
      ? this.now.past.with(-1, { ...last, texts: new Map([...step.texts, ...last.texts]) })
      : [...this.now.past.slice(-MOST_STEPS), step];
    this.lastMerge = merge;
    this.now = { ...this.now, past, future: [] };
    this.put(texts);
  }

  private stepBefore(texts: Texts): Step {
    return this.step([...texts.keys()].map((file) => [file, this.now.documents.get(file)?.text ?? null]));
  }

  private step(texts: [string, string | null][]): Step {
    return { texts: new Map(texts), file: this.now.store?.file, place: this.now.store?.place };
  }

  private put(texts: Texts): void {
    for (const [file, text] of texts) this.change(file, { text });
  }

  /** Listeners hear of it with the view that goes with it. */
  private change(file: string, changes: Partial<Document>): void {
    const document = { ...this.now.documents.get(file), ...changes } as Document;
    this.now = { ...this.now, documents: new Map(this.now.documents).set(file, document) };
    if ("text" in changes) this.now.version += 1;
  }

  /** After a change that did not come with a view. */
  private async refresh(place?: Place): Promise<void> {
    const [session] = await Promise.all([getEditorSession(), this.now.store?.refresh(place)]);
    this.set({ session, version: this.now.version + 1 });
  }

  /** Has the server store the unsaved texts, and tells whether it has them. */
  private async keep(): Promise<boolean> {
    const changes = this.changes.filter((change): change is Change => change.text !== null);
    if (JSON.stringify(changes) === JSON.stringify(this.kept)) return true;
    try {
      await keepUnsaved(this.page, changes, this.kept);
      this.kept = changes;
      this.set({ unsafe: null });
      return true;
    } catch (error) {
      if (error instanceof ApiError) this.set({ unsafe: error.message });
      return false;
    }
  }

  private async drop(leftover: Leftover): Promise<void> {
    await keepUnsaved(leftover.page, [], leftover.changes);
    this.set({ leftovers: this.now.leftovers.filter((other) => other !== leftover) });
  }
}
