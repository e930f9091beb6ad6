/** What letting go of a dragged part would do. */

import { canNest, move, nest } from "../commands/arranging";
import { canReach, connect, connectToNew, type Slot } from "../commands/connecting";
import { type CommandContext, make, type Point } from "../commands/context";
import { hasStates, type Item, isNode, isWithin, layerOf, nameOf } from "../items";
import { beside, endOf, isLayer, nearest, nodesOf, type Place, putAt } from "../places";
import { titleOf } from "../wording";

export interface DropTarget {
  item: Item;
  /** How far down its row or box the pointer is, from 0 to 1. */
  share: number;
  /** Whether it is over the empty space between the boxes inside the item. */
  isBetween: boolean;
  isInList: boolean;
  at: Point;
}

export interface Drop {
  target: Item;
  side: "before" | "after" | "into";
  /** What it would do, shown beside the pointer. */
  says: string;
  act(): unknown;
}

export function dropOfArrow(
  context: CommandContext,
  from: Item,
  slot: Slot,
  dropTarget: DropTarget,
): Drop | undefined {
  const target = nearest(dropTarget.item, (item) => isLayer(item) || item.kind === "history");
  if (!target || dropTarget.item.kind === "transition") return undefined;
  if (dropTarget.isBetween && hasStates(layerOf(target)) && (slot !== "initial" || isWithin(target, from))) {
    return {
      target,
      side: "into",
      says: "To a new state",
      act: () => connectToNew(context, from, slot, target, dropTarget.at),
    };
  }
  if (!canReach(from, slot, target)) return undefined;
  return {
    target,
    side: "into",
    says: `To ${titleOf(target)}`,
    act: () => connect(context, from, slot, target),
  };
}

/** `dragged` are in written order. Parts of several kinds have no one place to go. */
export function dropOfParts(
  context: CommandContext,
  dragged: Item[],
  dropTarget: DropTarget,
): Drop | undefined {
  const [item] = dragged;
  const isAlike = (each: Item) =>
    item?.slot === "define" ? each.slot === "define" : each.kind === item?.kind && each.slot !== "define";
  if (!item || dragged.some((each) => isWithin(dropTarget.item, each) || !isAlike(each))) return undefined;
  if (item.slot === "define")
    return dropTarget.item.slot === "define"
      ? reordered(context, dragged, dropTarget)
      : dragged.length === 1
        ? used(context, item, dropTarget)
        : undefined;
  if (item.kind === "state") return dropOfStates(context, dragged, dropTarget);
  if (item.kind === "node") return dropOfNode(context, dropTarget, (place) => move(context, dragged, place));
  const sibling = nearest(dropTarget.item, ({ kind }) => kind === item.kind);
  if (sibling) return reordered(context, dragged, { ...dropTarget, item: sibling });
  if (item.kind === "transition") return redirected(context, dragged, dropTarget);
  const takesIt = (each: Item) =>
    item.kind === "behavior"
      ? isNode(each, "utility")
      : item.kind === "consideration" && each.kind === "behavior";
  const target = nearest(dropTarget.item, takesIt);
  if (!target || dragged.every(({ parent }) => parent === target)) return undefined;
  return {
    target,
    side: "into",
    says: `Into ${titleOf(target)}`,
    act: () => move(context, dragged, endOf(target, item.slot)),
  };
}

function dropOfStates(context: CommandContext, states: Item[], dropTarget: DropTarget): Drop | undefined {
  const isAtEdge = dropTarget.isInList && Math.abs(dropTarget.share - 0.5) > 0.25;
  if (isAtEdge && dropTarget.item.slot === "states") return reordered(context, states, dropTarget);
  const target = nearest(dropTarget.item, isLayer);
  if (!target || dropTarget.item.kind === "transition" || !canNest(states, target)) return undefined;
  return { target, side: "into", says: `Into ${titleOf(target)}`, act: () => nest(context, states, target) };
}

function dropOfNode(
  context: CommandContext,
  { item: target, share }: DropTarget,
  put: (place: Place) => unknown,
): Drop | undefined {
  const inside = nodesOf(target, context.vocabulary);
  const hasNeighbors = target.kind === "node" && target.parent !== null;
  if (inside && (!hasNeighbors || Math.abs(share - 0.5) < 0.25))
    return { target, side: "into", says: `Into ${titleOf(target)}`, act: () => put(inside) };
  return hasNeighbors ? nextTo(context, target, share, put) : undefined;
}

function nextTo(context: CommandContext, target: Item, share: number, put: (place: Place) => unknown): Drop {
  const isAfter = share > 0.5;
  return {
    target,
    side: isAfter ? "after" : "before",
    says: `${isAfter ? "After" : "Before"} ${titleOf(target)}`,
    act: () => put(beside(context.store.now.items, target, isAfter)),
  };
}

const reordered = (context: CommandContext, parts: Item[], dropTarget: DropTarget) =>
  nextTo(context, dropTarget.item, dropTarget.share, (place) => move(context, parts, place));

function redirected(context: CommandContext, transitions: Item[], dropTarget: DropTarget): Drop | undefined {
  const target = nearest(dropTarget.item, ({ kind }) => kind === "state" || kind === "history");
  if (!target || !transitions.every(({ parent, slot }) => parent && canReach(parent, slot as Slot, target)))
    return undefined;
  const act = () =>
    context.store.edit(
      transitions.map(({ address }) => ({ do: "retarget", at: address, to: target.address })),
    );
  return { target, side: "into", says: `Lead to ${titleOf(target)}`, act };
}

/** A definition stays where it is, and a `use` of it is made. */
function used(context: CommandContext, definition: Item, dropTarget: DropTarget): Drop | undefined {
  const name = nameOf(definition);
  if (definition.kind === "node")
    return dropOfNode(context, dropTarget, (place) => make(context, putAt(place, { use: name })));
  const holders = { state: isLayer, behavior: (item: Item) => isNode(item, "utility") };
  const { kind } = definition;
  const target = (kind === "state" || kind === "behavior") && nearest(dropTarget.item, holders[kind]);
  if (!target) return undefined;
  const act = () => make(context, putAt(endOf(layerOf(target), `${kind}s`), { use: name }, name));
  return { target, side: "into", says: `Use in ${titleOf(target)}`, act };
}
