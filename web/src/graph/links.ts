/** The arrows between the boxes that are shown. */

import type { Part, Transition } from "../api";
import { type Box, briefly, flatten, listedTransitions, markId, parentsOf, plainInitial } from "./boxes";
import { ancestors, type PartIndex } from "./parts";

/** One transition on an arrow. */
export interface DrawnTransition {
  transition: Transition;
  /** The state that has it; for `any` and `initial`, the layer. */
  owner: Part;
  /** Its label, with the ends that are folded away. */
  text: string;
}

/** All the transitions from one box to another. */
export interface Link {
  id: string;
  source: string;
  target: string;
  isCompact: boolean;
  transitions: DrawnTransition[];
}

export function buildLinks(root: Box, index: PartIndex, isCompact: boolean): Link[] {
  const boxes = flatten(root);
  const shown = new Set(boxes.map((box) => box.id));
  const links = new Map<string, Link>();
  const lift = (id: string) =>
    shown.has(id) ? id : ancestors(index, id).find((part) => shown.has(part.id))?.id;

  const listed = listedTransitions(boxes);
  const parents = parentsOf(root);
  const lineage = (id: string): string[] => [...(parents.has(id) ? lineage(parents.get(id) ?? "") : []), id];

  /** The outermost boxes that an arrow leaves and enters. Without crossings, each layer is laid out by itself. */
  function asSiblings(source: string, target: string): [string, string] {
    const [from, to] = [lineage(source), lineage(target)];
    const fork = from.findIndex((id, depth) => id !== to[depth]);
    return from[fork] && to[fork] ? [from[fork], to[fork]] : [source, target];
  }

  function add(from: string, owner: Part, transition: Transition, layer: Part | undefined): void {
    if (listed.has(transition)) return;
    const targets = transition.returns && layer ? [markId("previous", layer)] : transition.targets;
    for (const to of targets) {
      let source = shown.has(from) ? from : lift(owner.id);
      let target = lift(to);
      if (!source || !target || (source === target && source !== from)) continue;
      if (isCompact) [source, target] = asSiblings(source, target);
      const ends = [
        source === from ? "" : `${owner.name}:`,
        isCompact ? briefly(transition) : transition.label,
        target === to ? "" : `→ ${index.byId.get(to)?.name}`,
      ];
      const id = JSON.stringify([source, target]);
      const link = links.get(id) ?? { id, source, target, isCompact, transitions: [] };
      links.set(id, link);
      link.transitions.push({ transition, owner, text: ends.filter(Boolean).join(" ") });
    }
  }

  for (const part of index.byId.values()) {
    if (!plainInitial(part)) for (const each of part.initial) add(markId("initial", part), part, each, part);
    for (const each of part.any) add(markId("any", part), part, each, part);
    for (const each of part.transitions) add(part.id, part, each, index.parents.get(part.id));
  }
  return [...links.values()];
}
