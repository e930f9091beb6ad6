/** Copy, cut and paste. What is copied stays in the page, and can be pasted into another of its files. */

import { type Item, isKeyed, isWithin, nameOf } from "../items";
import {
  beside,
  endOf,
  nearest,
  type Place,
  placeForBehavior,
  placeForNode,
  placeForState,
  putAt,
} from "../places";
import { remove } from "./arranging";
import { type Command, type CommandContext, make, subjectOf } from "./context";

let copied: Item[] = [];

function copy({ store }: CommandContext) {
  const { selected } = store;
  const isOutermost = (item: Item) => !selected.some((other) => other !== item && isWithin(item, other));
  const all = store.now.items.all.filter((item) => selected.includes(item) && isOutermost(item));
  const isAlike = all.every(({ kind }) => kind === all[0]?.kind);
  if (isAlike) copied = all;
  else store.say({ text: "Only parts of one kind can be copied together.", tone: "danger" });
  return isAlike;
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
    offer: (context) => context.store.selected.length > 0 && (() => copy(context) && remove(context)),
  },
  {
    group: "Change",
    keys: ["Mod+v"],
    does: "Paste",
    offer(context) {
      const place = copied[0] && placeFor(context, copied[0]);
      if (!place) return undefined;
      const edits = copied.flatMap((item, offset) => {
        const own = { to: place.to, index: place.index === undefined ? undefined : place.index + offset };
        const name = isKeyed(item) && item.kind !== "node" ? nameOf(item) : undefined;
        return putAt(own, item.value ?? null, name);
      });
      return () => make(context, [...(place.first ?? []), ...edits]);
    },
  },
];
