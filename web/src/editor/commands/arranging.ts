/** The commands that rename, remove and rearrange parts. */

import type { Edit } from "../api";
import { addressOfField, type Item, isKeyed, isWithin, layerOf, nameOf, siblingsOf } from "../items";
import { isLayer, namesAt } from "../places";
import { pathOf } from "../wording";
import { type Command, type CommandContext, make, onlyOne, selectedStates } from "./context";

const addressesOf = (items: Item[]) => items.map(({ address }) => address);

export const remove = ({ store }: CommandContext) =>
  store.edit([{ do: "delete", at: addressesOf(store.selected) }]);

export const nest = (context: CommandContext, states: Item[], into: Item) =>
  make(context, [{ do: "nest", at: addressesOf(states), into: layerOf(into).address }]);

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
    const item = onlyOne(context);
    if (!item) return undefined;
    const siblings = siblingsOf(context.store.now.items, item);
    const index = siblings.indexOf(item) + step;
    const isListed = isKeyed(item) || typeof item.address.at(-1) === "number";
    return isListed && siblings[index] && (() => make(context, [{ do: "move", at: item.address, index }]));
  },
});

export const ARRANGING: Command[] = [
  RENAME,
  {
    group: "Change",
    keys: ["Mod+d"],
    does: "Duplicate",
    offer(context) {
      // From the end, so that the indices of those still to copy stay right.
      const all = context.store.now.items.all
        .filter((item) => context.store.selected.includes(item))
        .reverse();
      const edits = all.map(({ address }): Edit => ({ do: "duplicate", at: address }));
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
