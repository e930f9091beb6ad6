/** One file that is being edited: its texts for undo and redo, what is selected, and whether it matches the disk. */

import {
  type Address,
  ApiError,
  applyEdits,
  type Edit,
  type Edited,
  getStored,
  getView,
  type Stored,
  save,
  startsWith,
  type View,
} from "./api";
import { type Item, type Items, isDrawable, itemsOf, lineage } from "./items";

/** Where the user is. Undo goes back there too. */
interface Place {
  selection: Address[];
  /** The part that fills the canvas. */
  opened: Address;
}

interface Step extends Place {
  text: string;
}

export interface Message {
  text: string;
  tone: "plain" | "danger";
}

export interface Snapshot extends Place {
  view: View;
  items: Items;
  past: Step[];
  future: Step[];
  /** The file as it was last read or saved. */
  stored: Stored;
  /** What is on disk now, if that is something else and the page has changes of its own. */
  conflict: Stored | null;
  message: Message | null;
  isBusy: boolean;
  isLost: boolean;
}

interface EditOptions {
  /** Edits in a row with the same word are one step of undo. */
  merge?: string;
  /** Whether to select what the edit made. */
  selects?: boolean;
}

const ROOT: Address = ["root"];
const MOST_STEPS = 500;
const LOST = "The editor's server does not answer, so that was not done.";

export class Store {
  private listeners = new Set<() => void>();
  private queue = Promise.resolve(true);
  private waiting: EditOptions[] = [];
  private lastMerge: string | undefined;

  private constructor(
    readonly file: string,
    public now: Snapshot,
  ) {}

  static async open(file: string): Promise<Store> {
    const stored = await getStored(file);
    const view = await getView({ file, text: stored.text });
    const calm = { past: [], future: [], conflict: null, message: null, isBusy: false, isLost: false };
    return new Store(file, { view, items: itemsOf(view), stored, selection: [], opened: ROOT, ...calm });
  }

  get isDirty(): boolean {
    return this.now.view.text !== this.now.stored.text || this.now.conflict !== null;
  }

  get selected(): Item[] {
    return this.now.selection.flatMap((address) => this.now.items.at(address) ?? []);
  }

  get opened(): Item | undefined {
    return this.now.items.at(this.now.opened);
  }

  subscribe = (listener: () => void) => {
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  };

  /** Resolves when all that has been asked for is done. */
  settled = () => this.queue;

  select(selection: Address[], opened = this.now.opened): void {
    this.set({ selection, opened });
  }

  /** Selects the part at an address, and opens what holds it if the canvas does not. */
  reveal = (address: Address) => {
    const item = this.now.items.around(address);
    this.select(item ? [item.address] : [], openedFor(item, this.now.opened));
  };

  toggle(item: Item): void {
    const others = this.selected.filter((other) => other !== item);
    this.select([...others, ...(this.selected.includes(item) ? [] : [item])].map(({ address }) => address));
  }

  say(message: Message | null): void {
    this.set({ message });
  }

  /** Resolves to whether the edits were made. */
  edit = (edits: Edit[], options: EditOptions = {}) => {
    const own = { ...options };
    return this.enqueue(async () => {
      if (own.merge && this.waiting[1]?.merge === own.merge) return;
      const edited = await applyEdits({ file: this.file, text: this.now.view.text }, edits);
      const place = placeAfter(this.now, edits, edited);
      const made = own.selects && edited.selected && itemsOf(edited).around(edited.selected);
      if (made) Object.assign(place, { selection: [made.address], opened: openedFor(made, place.opened) });
      this.advance(edited, place, own.merge);
      this.say(edited.notes.length ? { text: edited.notes.join(" "), tone: "plain" } : null);
    }, own);
  };

  undo = () => this.travel("past", "future");
  redo = () => this.travel("future", "past");

  save = () => this.enqueue(() => this.write(this.now.stored.revision));

  /** Takes over a change on disk, unless that would lose one made here. */
  async watch(): Promise<void> {
    const isNewInput = (disk: Stored) => disk.revision !== (this.now.conflict ?? this.now.stored).revision;
    const seen = await getStored(this.file).catch(() => null);
    if (this.now.isLost !== !seen) this.set({ isLost: !seen });
    if (!seen || !isNewInput(seen)) return;
    await this.enqueue(async () => {
      // A save may have come between.
      const disk = await getStored(this.file);
      if (!isNewInput(disk)) return;
      const { view, stored } = this.now;
      if (disk.text === view.text || disk.text === stored.text) this.set({ stored: disk, conflict: null });
      else if (this.isDirty || disk.revision === null) this.set({ conflict: disk });
      else await this.adopt(disk.text, disk, "The file changed on disk, and was read again.");
    });
  }

  /** Ends a conflict with the disk's text, or one merged from both. */
  resolve = (disk: Stored, text: string, note: string) => this.enqueue(() => this.adopt(text, disk, note));

  /** Ends a conflict by saving over the disk's text, which becomes the last step of undo. */
  overwrite = (disk: Stored) =>
    this.enqueue(async () => {
      if (!(await this.write(disk.revision)) || disk.revision === null) return;
      this.lastMerge = undefined;
      this.set({ past: [...this.now.past, { ...this.step(), text: disk.text }] });
      this.say({ text: "Saved. Undo brings back what was on disk.", tone: "plain" });
    });

  private async write(revision: string | null): Promise<boolean> {
    const { text } = this.now.view;
    const result = await save({ file: this.file, text }, revision);
    this.lastMerge = undefined;
    if (result.saved)
      this.set({ stored: { text, revision: result.revision }, conflict: null, message: null });
    else this.set({ conflict: result.disk });
    return result.saved;
  }

  private async adopt(text: string, stored: Stored, note: string): Promise<void> {
    this.advance(await getView({ file: this.file, text }), this.now);
    this.set({ stored, conflict: null, message: { text: note, tone: "plain" } });
  }

  private travel(from: "past" | "future", to: "past" | "future") {
    return this.enqueue(async () => {
      const step = this.now[from].at(-1);
      if (!step) return;
      const view = await getView({ file: this.file, text: step.text });
      this.lastMerge = undefined;
      const steps = { [from]: this.now[from].slice(0, -1), [to]: [...this.now[to], this.step()] };
      this.set({ ...shown(view, step), ...steps, message: null });
    });
  }

  private advance(view: View, place: Place, merge?: string): void {
    if (view.text !== this.now.view.text) {
      const goesOn = merge !== undefined && merge === this.lastMerge;
      const past = goesOn ? this.now.past : [...this.now.past.slice(-MOST_STEPS), this.step()];
      this.now = { ...this.now, past, future: [] };
      this.lastMerge = merge;
    }
    this.set(shown(view, place));
  }

  private step(): Step {
    const { view, selection, opened } = this.now;
    return { text: view.text, selection, opened };
  }

  /** Each job works on the text that the one before it left. */
  private enqueue(job: () => Promise<unknown>, options: EditOptions = {}): Promise<boolean> {
    this.waiting.push(options);
    this.set({ isBusy: true });
    this.queue = this.queue
      .then(job)
      .then(
        () => true,
        (error) => {
          this.say({ text: error instanceof ApiError ? error.message : LOST, tone: "danger" });
          return false;
        },
      )
      .finally(() => {
        this.waiting.shift();
        this.set({ isBusy: this.waiting.length > 0 });
      });
    return this.queue;
  }

  private set(changes: Partial<Snapshot>): void {
    this.now = { ...this.now, ...changes };
    for (const listener of this.listeners) listener();
  }
}

function openedFor(item: Item | undefined, opened: Address): Address {
  const outermost = item && lineage(item).at(-1);
  return outermost && isDrawable(outermost) && !startsWith(item.address, opened) ? outermost.address : opened;
}

/** What is gone gives its place to the part that was around it. */
function shown(view: View, { selection, opened }: Place) {
  const items = itemsOf(view);
  const kept = selection.flatMap((address) => items.around(address) ?? []);
  return {
    view,
    items,
    selection: [...new Set(kept)].map((item) => item.address),
    opened: items.around(opened)?.address ?? ROOT,
  };
}

/** Follows the selection and the opened part through a rename or a move. */
function placeAfter({ selection, opened }: Place, edits: Edit[], { selected }: Edited): Place {
  const last = edits.at(-1);
  if (last?.do === "delete") {
    const outward = (address: Address) =>
      last.at.find((gone) => startsWith(address, gone))?.slice(0, -1) ?? address;
    return { selection: selection.map(outward), opened: outward(opened) };
  }
  if (!selected || (last?.do !== "rename" && last?.do !== "move")) return { selection, opened };
  const follow = (address: Address) =>
    startsWith(address, last.at) ? [...selected, ...address.slice(last.at.length)] : address;
  return { selection: selection.map(follow), opened: follow(opened) };
}
