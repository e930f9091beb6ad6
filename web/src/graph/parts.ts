/** Ways to walk a definition and read its settings. */

import type { Part, Transition } from "../api";

export interface PartIndex {
  byId: Map<string, Part>;
  parents: Map<string, Part>;
}

export function descendants(part: Part): Part[] {
  return [part, ...part.children.flatMap(descendants)];
}

export function indexParts(root: Part): PartIndex {
  const all = descendants(root);
  return {
    byId: new Map(all.map((part) => [part.id, part])),
    parents: new Map(all.flatMap((part) => part.children.map((child) => [child.id, part]))),
  };
}

/** The parts around one, innermost first. */
export function ancestors(index: PartIndex, id: string): Part[] {
  const parent = index.parents.get(id);
  return parent ? [parent, ...ancestors(index, parent.id)] : [];
}

/** The value of a line such as "every: 10 ticks"; "" for one that is only the word. */
export function setting(part: Part, word: string): string | undefined {
  const line = part.details.find((detail) => detail === word || detail.startsWith(`${word}: `));
  return line?.slice(word.length + 2);
}

export const isNamed = (part: Part) => ["state", "behavior", "history"].includes(part.kind);

/** Whether a node holds states or behaviors. */
export const isChooser = (part: Part) => part.kind === "machine" || part.kind === "utility";

/** A node's label without its name: "target: player, radius: 2". */
export function argumentsOf(part: Part): string {
  if (!part.label.startsWith(part.name)) return part.label;
  return part.label
    .slice(part.name.length)
    .replace(/^\((.*)\)$/s, "$1")
    .trim();
}

export const destinationOf = ({ targets, returns }: Transition, index: PartIndex) =>
  targets.map((id) => index.byId.get(id)?.name).join(", ") || (returns ? "Previous state" : "Stays");
