/** The commands that lead from one state to another. */

import type { Edit } from "../api";
import { type Item, type Items, inSlot, isNode, isWithin, layerOf } from "../items";
import { endOf, isLayer, namesAt, nearest, putAt, statesOf } from "../places";
import { pathOf, titleOf } from "../wording";
import { type Command, type CommandContext, inField, make, onlyOne, type Point, subjectOf } from "./context";

export type Slot = "transitions" | "any" | "initial";

const GUARD = inField("when");

const machineOf = (item: Item) => nearest(item, (each) => isNode(each, "machine"));

/** A transition stays in its machine, and a layer starts in a state of its own. */
export function canReach(from: Item, slot: Slot, to: Item): boolean {
  if (to.kind !== "state" && to.kind !== "history") return false;
  if (slot === "initial" && (to === from || !isWithin(to, from))) return false;
  return to.slot !== "define" && (machineOf(from) ?? machineOf(to)) === machineOf(to);
}

/** Those that share the most with `from` come first. */
function reachable(items: Items, from: Item, slot: Slot): Item[] {
  const distance = (to: Item) => Number(to.parent !== (slot === "transitions" ? from.parent : from));
  return items.all.filter((to) => canReach(from, slot, to)).sort((a, b) => distance(a) - distance(b));
}

const connection = (from: Item, slot: Slot, to: Item["address"]): Edit => ({
  do: "connect",
  from: from.address,
  to,
  slot,
  with: slot === "initial" ? { when: true } : undefined,
});

export const connect = (context: CommandContext, from: Item, slot: Slot, to: Item) =>
  make(context, [connection(from, slot, to.address)], GUARD);

export function connectToNew(context: CommandContext, from: Item, slot: Slot, layer: Item, at?: Point) {
  const place = statesOf(layer);
  context.prompt({
    wants: "name",
    title: "New state",
    at,
    taken: namesAt(context.store.now.items, place.to),
    answer: (name) =>
      make(context, [...putAt(place, {}, name), connection(from, slot, [...place.to, name])], GUARD),
  });
}

const choiceOf = (state: Item, take: () => void) => ({
  label: titleOf(state),
  detail: state.parent?.kind === "state" ? pathOf(state.parent) : undefined,
  take,
});

function askForTarget(context: CommandContext, from: Item) {
  const { parent } = from;
  const bare = (value: { to?: string }) => () =>
    make(context, putAt(endOf(from, "transitions"), value), GUARD);
  const states = reachable(context.store.now.items, from, "transitions");
  const choices = [
    ...states.map((to) => choiceOf(to, () => connect(context, from, "transitions", to))),
    ...(parent
      ? [{ label: "A new state…", take: () => connectToNew(context, from, "transitions", parent) }]
      : []),
    { label: "The previous state", take: bare({ to: "$previous" }) },
    { label: "Nowhere: stay, and run steps", take: bare({}) },
  ];
  context.prompt({ wants: "choice", title: `From ${titleOf(from)} to`, choices });
}

/** A command about the selected state and the layer that it is in. */
function inLayer(
  keys: string[],
  does: string,
  act: (context: CommandContext, layer: Item, state: Item) => unknown,
): Command {
  return {
    group: "Transitions",
    keys,
    does,
    offer(context) {
      const state = onlyOne(context);
      const layer = state?.slot === "states" && state.parent;
      return layer && (() => act(context, layer, state));
    },
  };
}

export const CONNECTING: Command[] = [
  {
    group: "Transitions",
    keys: ["t"],
    does: "Add a transition",
    button: "+ Transition",
    offer(context) {
      const from = nearest(onlyOne(context), (item) => item.kind === "state" || item.slot === "any");
      return from?.kind === "state" && (() => askForTarget(context, from));
    },
  },
  {
    group: "Transitions",
    keys: ["Shift+t"],
    does: "Add a transition from Any state",
    button: "+ Any state",
    offer(context) {
      const subject = subjectOf(context);
      const { parent } = subject ?? {};
      if (subject?.slot === "states" && parent && subject !== context.store.opened)
        return () => connect(context, parent, "any", subject);
      const layer = subject && layerOf(subject);
      if (!layer || !inSlot(layer, "states").length) return undefined;
      const choices = reachable(context.store.now.items, layer, "any").map((to) =>
        choiceOf(to, () => connect(context, layer, "any", to)),
      );
      return () => context.prompt({ wants: "choice", title: "From any state to", choices });
    },
  },
  inLayer(["h"], "Start here", ({ store }, layer, state) =>
    store.edit([{ do: "connect", from: layer.address, to: state.address, slot: "initial" }]),
  ),
  inLayer(["Shift+h"], "Start here on a condition", (context, layer, state) =>
    connect(context, layer, "initial", state),
  ),
  {
    group: "Transitions",
    keys: ["r"],
    does: "Lead to another state",
    button: "Redirect",
    offer(context) {
      const transition = onlyOne(context);
      const from = transition?.kind === "transition" && transition.parent;
      if (!from || !isLayer(from)) return undefined;
      const choices = reachable(context.store.now.items, from, transition.slot as Slot).map((to) =>
        choiceOf(to, () => context.store.edit([{ do: "retarget", at: transition.address, to: to.address }])),
      );
      return () => context.prompt({ wants: "choice", title: "Lead to", choices });
    },
  },
];
