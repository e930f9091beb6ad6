/** Finds things in a definition by the ids that events and selections use. */

import type { Definition, Part, Transition } from "./api";
import { seriesColor } from "./colors";

export interface Outline {
  parts: Map<string, Part>;
  /** The states and behaviors, in written order. */
  choices: Part[];
  /** By the `node` of an event, and then its `transition`. */
  transitions: Map<string, Map<string, Transition>>;
  /** By the path of each state and behavior. */
  colors: Map<string, string>;
}

const outlines = new WeakMap<Definition, Outline>();

export function outlineOf(definition: Definition): Outline {
  const known = outlines.get(definition);
  if (known) return known;
  const outline: Outline = { parts: new Map(), choices: [], transitions: new Map(), colors: new Map() };
  function visit(part: Part, index: number, parent?: Part) {
    outline.parts.set(part.id, part);
    const transitions = [...part.transitions, ...(parent?.any ?? []), ...part.initial];
    outline.transitions.set(part.id, new Map(transitions.map((each) => [each.key, each])));
    if (isChoice(part)) {
      outline.choices.push(part);
      outline.colors.set(part.path, seriesColor(index));
    }
    const choices = part.children.filter(isChoice);
    for (const child of part.children) visit(child, choices.indexOf(child), part);
  }
  visit(definition.root, 0);
  outlines.set(definition, outline);
  return outline;
}

export function isChoice(part: Part): boolean {
  return part.kind === "state" || part.kind === "behavior";
}
