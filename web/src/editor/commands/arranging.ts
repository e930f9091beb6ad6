/** The commands that rename, remove and rearrange parts. */

import { type Edit, sameAddress } from "../api";
import { addressOfField, type Item, isKeyed, isWithin, layerOf, nameOf, siblingsOf } from "../items";
import { beside, isLayer, namesAt, type Place, statesOf } from "../places";
import { pathOf } from "../wording";
import { type Command, type CommandContext, make, onlyOne, selectedStates, wholeSelection } from "./context";

const addressesOf = (items: Item[]) => items.map(({ address }) => address);

export const remove = ({ store }: CommandContext) =>
  store.edit([{ do: "delete", at: addressesOf(store.selected) }]);

const together = ([first, ...others]: Item[]) => ({ at: first?.address ?? [], also: addressesOf(others) });

/** Makes edits that put `count` parts side by side, and selects them all. */
export async function makeSeveral({ store }: CommandContext, edits: Edit[], count: number) {
  const hasMovedOn = store.watchSelection();
  const isMade = await store.edit(edits, { selects: true });
  const [first] = store.selected;
  if (!isMade || !first || count === 1 || hasMovedOn()) return isMade;
  const siblings = siblingsOf(store.now.items, first);
  store.select(addressesOf(siblings.slice(siblings.indexOf(first)).slice(0, count)));
  return true;
}

export function move(context: CommandContext, parts: Item[], { to, index, first = [] }: Place) {
  // An edit's index is the place that the first has once they have all left their old ones.
  const isBefore = (item: Item) =>
    sameAddress(to, item.address.slice(0, -1)) &&
    siblingsOf(context.store.now.items, item).indexOf(item) < (index ?? 0);
  const after = index === undefined ? undefined : index - parts.filter(isBefore).length;
  return makeSeveral(context, [...first, { do: "move", ...together(parts), to, index: after }], parts.length);
}

export const nest = (context: CommandContext, states: Item[], into: Item) =>
  move(context, states, statesOf(into));

export const canNest = (states: Item[], into: Item) =>
  isLayer(into) &&
  states.every((state) => !isWithin(into, state)) &&
  states.some(({ parent }) => parent !== layerOf(into));

export const RENAME: Command = {
  group: "Change",
  keys: ["F2"],
  does: "Rename",
  offer(context) {
    const item = onlyOne(context);
    if (!item) return undefined;
    const answer = (name: string) =>
      context.store.edit([
        isKeyed(item)
          ? { do: "rename", at: item.address, name }
          : { do: "set", at: addressOfField(item, "name"), value: name },
      ]);
    const initial = nameOf(item);
    const taken = namesAt(context.store.now.items, item.address.slice(0, -1)).filter(
      (name) => name !== initial,
    );
    const isNamed = isKeyed(item) || (item.kind !== "node" && typeof item.value === "object");
    return isNamed && (() => context.prompt({ wants: "name", title: "Rename", initial, taken, answer }));
  },
};

const reorder = (keys: string[], does: string, step: number): Command => ({
  group: "Arrange",
  keys,
  does,
  offer(context) {
    const parts = wholeSelection(context);
    const edge = parts.at(step < 0 ? 0 : -1);
    const siblings = edge ? siblingsOf(context.store.now.items, edge) : [];
    const neighbor =
      edge && parts.every((part) => siblings.includes(part)) && siblings[siblings.indexOf(edge) + step];
    const isListed = neighbor && (isKeyed(edge) || typeof edge.address.at(-1) === "number");
    return isListed && (() => move(context, parts, beside(context.store.now.items, neighbor, step > 0)));
  },
});

export const ARRANGING: Command[] = [
  RENAME,
  {
    group: "Change",
    keys: ["Mod+d"],
    does: "Duplicate",
    offer(context) {
      const all = wholeSelection(context);
      const edits: Edit[] = [{ do: "duplicate", ...together(all) }];
      return all.length > 0 && all.every(({ slot }) => slot !== "root") && (() => make(context, edits));
    },
  },
  {
    group: "Change",
    keys: ["Delete", "Backspace"],
    does: "Delete",
    button: "Delete",
    offer: (context) => context.store.selected.length > 0 && (() => remove(context)),
  },
  reorder(["Alt+ArrowUp"], "Move earlier", -1),
  reorder(["Alt+ArrowDown"], "Move later", 1),
  {
    group: "Arrange",
    keys: ["g"],
    does: "Fold into a sub-machine",
    button: "Fold",
    offer(context) {
      const states = selectedStates(context);
      if (!states) return undefined;
      const taken = namesAt(context.store.now.items, states[0]?.address.slice(0, -1) ?? []);
      const answer = (name: string) => make(context, [{ do: "fold", at: addressesOf(states), name }]);
      return () => context.prompt({ wants: "name", title: "Name of the sub-machine", taken, answer });
    },
  },
  {
    group: "Arrange",
    keys: ["m"],
    does: "Move into another state",
    offer(context) {
      const states = selectedStates(context);
      if (!states) return undefined;
      const choices = context.store.now.items.all
        .filter((into) => canNest(states, into))
        .map((into) => ({ label: pathOf(into), take: () => nest(context, states, into) }));
      return choices.length > 0 && (() => context.prompt({ wants: "choice", title: "Move into", choices }));
    },
  },
  {
    group: "Arrange",
    keys: ["Shift+m"],
    does: "Move out of its parent",
    offer(context) {
      const state = onlyOne(context);
      const isInner = state?.slot === "states" && state.parent?.slot === "states";
      return isInner && (() => make(context, [{ do: "unnest", at: state.address }]));
    },
  },
];
