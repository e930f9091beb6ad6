/** One of a project's files as it is shown: its parts, and what is selected. Its text is the project's. */

import {
  type Address,
  applyEdits,
  type Edit,
  type Edited,
  getView,
  getVocabulary,
  type SharingAnswer,
  startsWith,
  type View,
  type Vocabulary,
} from "./api";
import { type Item, type Items, isDrawable, itemsOf, keyOf, lineage } from "./items";
import type { Document, Message, Project, ProjectState } from "./project";

/** Where the user is. Undo goes back there too. */
export interface Place {
  selection: Address[];
  /** The part that fills the canvas. */
  opened: Address;
}

interface Shown extends Place {
  view: View;
  items: Items;
}

export type Snapshot = Shown & ProjectState & Pick<Document, "stored">;

interface EditOptions {
  /** Edits in a row with the same word are one step of undo. */
  merge?: string;
  /** Whether to select what the edit made, unless the user has selected something else by then. */
  selects?: boolean;
}

/** What the user has answered about a shared part, once they have. */
interface Answered {
  answer?: SharingAnswer | null;
  merge?: string;
}

const ROOT: Address = ["root"];

export class Store {
  private snapshot: { of: ProjectState; now: Snapshot } | undefined;
  /** By what they are about. One holds for the edits that are made until the user leaves that part. */
  private answers = new Map<string, Answered>();
  private selections = 0;

  private constructor(
    readonly project: Project,
    readonly file: string,
    readonly vocabulary: Vocabulary,
    private shown: Shown,
  ) {}

  static async open(project: Project, file: string): Promise<Store> {
    const [vocabulary, view] = await Promise.all([getVocabulary(file), getView(draftOf(project, file))]);
    const first = view.used_by ? itemsOf(view).all.find(isDrawable) : undefined;
    return new Store(
      project,
      file,
      vocabulary,
      shown(view, { selection: [], opened: first?.address ?? ROOT }),
    );
  }

  get now(): Snapshot {
    const of = this.project.now;
    const stored = of.documents.get(this.file)?.stored ?? { text: "", revision: null };
    if (this.snapshot?.of !== of) this.snapshot = { of, now: { ...of, ...this.shown, stored } };
    return this.snapshot.now;
  }

  get place(): Place {
    return { selection: this.shown.selection, opened: this.shown.opened };
  }

  /** Whether any file of the project has unsaved changes. */
  get isDirty(): boolean {
    return this.project.changes.length > 0;
  }

  get selected(): Item[] {
    return this.now.selection.flatMap((address) => this.now.items.at(address) ?? []);
  }

  get opened(): Item | undefined {
    return this.now.items.at(this.now.opened);
  }

  subscribe = (listener: () => void) => this.project.subscribe(listener);
  settled = () => this.project.settled();
  undo = () => this.project.undo();
  redo = () => this.project.redo();
  save = () => this.project.save();

  select(selection: Address[], opened = this.now.opened): void {
    for (const about of this.answers.keys())
      if (!selection.some((address) => aboutOf(address) === about)) this.answers.delete(about);
    this.selections += 1;
    this.show({ selection, opened });
  }

  /** Returns what tells, later on, whether the user has selected anything since. */
  watchSelection(): () => boolean {
    const { selections } = this;
    return () => this.selections !== selections;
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
    this.project.set({ message });
  }

  /** Resolves to whether the edits were made. */
  edit = (edits: Edit[], { merge, selects }: EditOptions = {}) => {
    // The user may be elsewhere when its turn comes.
    const [madeAt, hasMovedOn, about] = [this.place, this.watchSelection(), aboutEdits(edits)];
    const answered = this.answers.get(about) ?? {};
    this.answers.set(about, answered);
    return this.project.enqueue(async () => {
      if (merge && this.project.waiting[1] === merge) return;
      // Variants know a transition by its name, so they must not follow that through every keystroke.
      const isName = edits.every(
        (edit) => edit.do === "set" && edit.at.length > 1 && edit.at.at(-1) === "name",
      );
      const putBack = this.project.rewind(isName ? merge : undefined);
      let edited: Edited | undefined;
      try {
        edited = await this.send(edits, merge, answered);
      } finally {
        if (!edited) putBack();
      }
      if (!edited) return false;
      const place = placeAfter(this.now, edits, edited);
      const made = selects && !hasMovedOn() && edited.selected && itemsOf(edited).around(edited.selected);
      if (made) Object.assign(place, { selection: [made.address], opened: openedFor(made, place.opened) });
      // This file's text was made from what the page had read, even if the disk has moved on since.
      const {
        file,
        now: { stored },
      } = this;
      this.project.advance(
        edited.changes.map((change) => (change.file === file ? { ...change, stored } : change)),
        merge,
        { file, place: hasMovedOn() ? madeAt : this.place },
      );
      this.show(shown(edited, place));
      const text = [...this.project.alsoChanged(edited.changes, this.file), ...edited.notes].join(" ");
      this.say(text ? { text, tone: "plain" } : null);
    }, merge);
  };

  /** Shows the project's text as it is now. */
  async refresh(place?: Place): Promise<void> {
    const view = await getView(draftOf(this.project, this.file));
    const isSame = JSON.stringify(view) === JSON.stringify(this.shown.view);
    if (place || !isSame) this.show(shown(view, place ?? this.place));
  }

  /** Nothing comes of it if the edit is of something shared, and the user thinks better of it. */
  private async send(edits: Edit[], merge: string | undefined, known: Answered): Promise<Edited | undefined> {
    const draft = draftOf(this.project, this.file);
    const first = await applyEdits(draft, edits);
    if (!("shared" in first)) return first;
    const isAboutIt = aboutEdits(edits).includes(JSON.stringify(first.shared));
    const holds =
      isAboutIt &&
      (known.answer ? !first.why_not[known.answer] : merge !== undefined && known.merge === merge);
    const answer = holds ? known.answer : await this.project.ask(first);
    if (isAboutIt) Object.assign(known, { answer, merge });
    const second = answer && (await applyEdits(draft, edits, answer));
    return second && !("shared" in second) ? second : undefined;
  }

  private show(changes: Partial<Shown>): void {
    this.shown = { ...this.shown, ...changes };
    this.project.set({});
  }
}

const draftOf = (project: Project, file: string) => ({
  file,
  text: project.now.documents.get(file)?.text ?? "",
});

/** The definition or declaration that an address is in. */
const aboutOf = (address: Address) => keyOf(address.slice(0, 2));

const aboutEdits = ([edit]: Edit[]) =>
  edit && "at" in edit && edit.do !== "rename" ? aboutOf(edit.at.flat()) : "";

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

/** A part of a list has another index once an earlier one is gone, so it is known by its value. */
function movedUp(old: Item | undefined, { all }: Items): Item | undefined {
  const isInPlace = ({ address }: Item) =>
    address.length === old?.address.length &&
    old.address.every((step, at) =>
      typeof step === "number" ? Number(address[at]) <= step : address[at] === step,
    );
  return all.filter(isInPlace).findLast(({ value }) => JSON.stringify(value) === JSON.stringify(old?.value));
}

/** Follows the selection and the opened part through a rename, a move or a deletion. */
function placeAfter({ selection, opened, items }: Shown, edits: Edit[], edited: Edited): Place {
  const [last, { selected }] = [edits.at(-1), edited];
  if (last?.do === "delete") {
    const outward = (address: Address) =>
      last.at.find((gone) => startsWith(address, gone))?.slice(0, -1) ??
      movedUp(items.at(address), itemsOf(edited))?.address ??
      address;
    return { selection: selection.map(outward), opened: outward(opened) };
  }
  if (!selected || (last?.do !== "rename" && last?.do !== "move")) return { selection, opened };
  const follow = (address: Address) =>
    startsWith(address, last.at) ? [...selected, ...address.slice(last.at.length)] : address;
  return { selection: selection.map(follow), opened: follow(opened) };
}
