/** Copy, cut and paste. What is copied stays in the page, and can be pasted into another of its files. */

import { several } from "../../words";
import type { Copied, Data, Edit } from "../api";
import { type Item, isKeyed, nameOf } from "../items";
import { beside, endOf, nearest, type Place, placeForBehavior, placeForNode, placeForState } from "../places";
import { makeSeveral, move, remove } from "./arranging";
import { type Command, type CommandContext, make, subjectOf, wholeSelection } from "./context";

let copied: Item[] = [];
let source: Omit<Copied, "copied"> | undefined;
/** The file in which they were cut, if they wait there to be pasted. */
let cutIn: string | null = null;

export const isCut = (file: string, { key }: Item) =>
  file === cutIn && copied.some((item) => item.key === key);

function copy(context: CommandContext) {
  const all = wholeSelection(context);
  const isAlike = all.every(({ kind }) => kind === all[0]?.kind);
  const { file, now } = context.store;
  if (isAlike) [copied, source, cutIn] = [all, { file, texts: [now.view.text] }, null];
  context.store.say(
    isAlike ? null : { text: "Only parts of one kind can be copied together.", tone: "danger" },
  );
  return isAlike;
}

/** Transitions, variants and stories name states and behaviors. So these stay, and pasting moves them. */
function cut(context: CommandContext) {
  if (!copy(context)) return;
  if (!copied.every(({ slot }) => slot === "states" || slot === "behaviors")) return remove(context);
  cutIn = context.store.file;
  const what = copied[0] && !copied[1] ? nameOf(copied[0]) : several(copied.length, "part");
  return context.store.say({ text: `Select where ${what} should go, and paste.`, tone: "plain" });
}

async function paste(context: CommandContext, place: Place) {
  const { store } = context;
  const waiting = store.now.items.all.filter((item) => isCut(store.file, item));
  if (waiting.length === copied.length) {
    if (await move(context, waiting, place)) cutIn = null;
    return store.say(store.now.message);
  }
  const { to, index, first = [] } = place;
  if (copied.every((item) => isKeyed(item) && item.kind !== "node")) {
    const named = copied.map((item): [string, Data] => [nameOf(item), item.value ?? null]);
    const edit: Edit = {
      do: "paste",
      to,
      index,
      named,
      ...source,
      copied: copied.map(({ address }) => address),
    };
    const isMade = await makeSeveral(context, [...first, edit], named.length);
    if (isMade && cutIn !== null)
      store.say({ text: "A copy was pasted. The original stays.", tone: "plain" });
    return;
  }
  const edits = copied.map(
    ({ address, value = null }, offset): Edit => ({
      do: "add",
      to,
      index: index === undefined ? undefined : index + offset,
      value,
      ...source,
      copied: [address],
    }),
  );
  await make(context, [...first, ...edits]);
}

function placeFor(context: CommandContext, { kind, address }: Item): Place | undefined {
  const { items } = context.store.now;
  if (kind === "input" || kind === "entry" || kind === "rule") return { to: address.slice(0, 1) };
  const subject = subjectOf(context);
  if (!subject) return kind === "node" ? { to: ["root"] } : undefined;
  if (kind === "node") return placeForNode(items, subject, context.vocabulary);
  if (kind === "state") return placeForState(items, subject);
  if (kind === "behavior") return placeForBehavior(items, subject);
  if (subject.kind === kind) return beside(items, subject, true);
  const owner = nearest(subject, (item) => item.kind === (kind === "transition" ? "state" : "behavior"));
  return owner && kind !== "history" ? endOf(owner, `${kind}s`) : undefined;
}

export const CLIPBOARD: Command[] = [
  {
    group: "Change",
    keys: ["Mod+c"],
    does: "Copy",
    offer: (context) => context.store.selected.length > 0 && (() => copy(context)),
  },
  {
    group: "Change",
    keys: ["Mod+x"],
    does: "Cut",
    offer: (context) => context.store.selected.length > 0 && (() => cut(context)),
  },
  {
    group: "Change",
    keys: ["Mod+v"],
    does: "Paste",
    offer(context) {
      const place = copied[0] && placeFor(context, copied[0]);
      return place && (() => paste(context, place));
    },
  },
];
