/** Turns a definition into nested boxes. States and behaviors are boxes; a tree is the rows of one. */

import type { Part, Transition } from "../api";
import type { IconName } from "./Icon";
import { descendants, isChooser, isNamed, setting } from "./parts";

export interface Badge {
  icon: IconName;
  text: string;
  hint: string;
}

export interface Row {
  part: Part;
  depth: number;
  foldable: boolean;
  folded: boolean;
}

export interface Box {
  id: string;
  /** A part's kind, "tree", or that of a mark in a layer: "any", "initial" or "previous". */
  kind: string;
  title: string;
  /** For a mark, its layer. */
  part: Part;
  /** The part whose states or behaviors are inside: its own, or the machine or selector that it runs. */
  layer: Part;
  foldable: boolean;
  folded: boolean;
  badges: Badge[];
  rows: Row[];
  /** The transitions that lead nowhere, and so have no arrow. */
  stays: Transition[];
  children: Box[];
}

const INITIAL: Badge = { icon: "initial", text: "", hint: "Initial: its layer begins here" };

type Mark = "any" | "initial" | "previous";

/** No part's id begins with a slash. */
export const markId = (mark: Mark, layer: Part) => `/${mark}/${layer.id}`;

/** The id of the layer that a mark is in. Undefined for the id of anything else. */
export const ownerOfMark = (id: string) => /^\/\w+\/(.*)/s.exec(id)?.[1];

export const isMark = (box: Box) => box.id.startsWith("/");

export const flatten = (box: Box): Box[] => [box, ...box.children.flatMap(flatten)];

/** The child that a layer always begins in. It carries a sign, which takes less room than an arrow. */
export function plainInitial(layer: Part): string | undefined {
  const [only, ...others] = layer.initial;
  if (!only || others.length || only.label || only.targets.length !== 1) return undefined;
  return layer.children.find((child) => child.id === only.targets[0])?.id;
}

export function buildBoxes(root: Part, name: string, folded: ReadonlySet<string>): Box {
  function boxOf(part: Part, isInitial = false): Box {
    const box = emptyBox(part, layerOf(part));
    box.badges = [
      ...(isInitial ? [INITIAL] : []),
      ...badgesOf(part),
      ...(box.layer === part ? [] : badgesOf(box.layer)),
    ];
    box.stays = part.transitions.filter(stays);
    box.foldable = part !== root && canFold(part);
    box.folded = box.foldable && folded.has(part.id);
    if (box.folded) return box;
    const initial = plainInitial(box.layer);
    for (const child of box.layer.children) {
      if (isNamed(child)) box.children.push(boxOf(child, child.id === initial));
      else addRows(box, child, 0);
    }
    box.children = withMarks(box.layer, box.children);
    return box;
  }

  function addRows(box: Box, part: Part, depth: number): void {
    const foldable = !isChooser(part) && part.children.length > 0;
    const row = { part, depth, foldable, folded: foldable && folded.has(part.id) };
    box.rows.push(row);
    if (isChooser(part)) box.children.push(boxOf(part));
    else if (!row.folded) for (const child of part.children) addRows(box, child, depth + 1);
  }

  if (isChooser(root) || isNamed(root)) return { ...boxOf(root), title: name };
  const tree = { ...emptyBox(root, root), kind: "tree", title: name };
  addRows(tree, root, 0);
  return tree;
}

/** The number of rows, with a box counted as three, that can be taken in without folding any. */
const COMFORTABLE = 140;

/** Opens whole levels, from the outside in, for as long as the drawing stays small. */
export function foldedAtFirst(root: Part): Set<string> {
  const inside = (parts: Part[]) => parts.flatMap((part) => (isNamed(part) ? layerOf(part) : part).children);
  const size = (parts: Part[]) => parts.reduce((sum, part) => sum + (isNamed(part) ? 3 : 1), 0);
  let level = root.children;
  let shown = size(level);
  while (level.length) {
    const next = inside(level);
    shown += size(next);
    if (shown > COMFORTABLE) break;
    level = next;
  }
  // A tree in a folded box stays whole, so that one click shows it.
  const deeper = level.flatMap(descendants).filter(isNamed);
  return new Set([...level, ...deeper].filter(canFold).map((part) => part.id));
}

/** A folded box has a line for what runs in it, so folding away a lone action would gain nothing. */
export function canFold(part: Part): boolean {
  return isNamed(part) ? descendants(part).length > 2 : part.children.length > 0;
}

const stays = (transition: Transition) => !transition.targets.length && !transition.returns;

function layerOf(part: Part): Part {
  const [only, ...others] = part.children;
  return isNamed(part) && only && !others.length && isChooser(only) ? only : part;
}

function emptyBox(part: Part, layer: Part): Box {
  const flags = { foldable: false, folded: false };
  const contents = { badges: [], rows: [], stays: [], children: [] };
  return { id: part.id, kind: part.kind, title: part.name, part, layer, ...flags, ...contents };
}

function withMarks(layer: Part, children: Box[]): Box[] {
  const mark = (kind: Mark, title: string, staying: Transition[] = []): Box => ({
    ...emptyBox(layer, layer),
    ...{ id: markId(kind, layer), kind, title, stays: staying },
  });
  const transitions = [...layer.any, ...layer.children.flatMap((child) => child.transitions)];
  return [
    ...(layer.initial.length && !plainInitial(layer) ? [mark("initial", "")] : []),
    ...(layer.any.length ? [mark("any", "Any state", layer.any.filter(stays))] : []),
    ...children,
    ...(transitions.some((transition) => transition.returns) ? [mark("previous", "Previous state")] : []),
  ];
}

function badgesOf(part: Part): Badge[] {
  const badges: Badge[] = [];
  const add = (word: string, icon: IconName, hint: string, text?: string) => {
    const value = setting(part, word);
    if (value !== undefined) badges.push({ icon, text: text ?? value, hint: `${hint} ${value}`.trim() });
  };
  if (part.kind === "utility") badges.push({ icon: "bars", text: "utility", hint: "Chooses by score" });
  if (part.parallel) badges.push({ icon: "parallel", text: "parallel", hint: "All its states are active" });
  if (part.final) badges.push({ icon: "final", text: "final", hint: "Final: it has no transitions" });
  add("use", "use", "Uses");
  add("history", "history", "History:");
  add("every", "clock", "Decides every");
  add("cooldown", "hourglass", "Cooldown:");
  add("uninterruptible", "lock", "Uninterruptible", "");
  add("force", "bolt", "Breaks locks", "");
  return badges;
}
