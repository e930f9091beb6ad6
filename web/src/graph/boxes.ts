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

/** A transition that is a line in a box, and has no arrow. */
export interface Listed {
  transition: Transition;
  icon: IconName;
  text: string;
  /** Says what the icon means. */
  hint: string;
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
  isCompact: boolean;
  badges: Badge[];
  rows: Row[];
  /** Its transitions that lead nowhere and, in a compact drawing, those of `listedIn`. */
  listed: Listed[];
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

/** By the id of each box, that of the box around it. */
export const parentsOf = (root: Box) =>
  new Map(flatten(root).flatMap((box) => box.children.map((child) => [child.id, box.id])));

/** The child that a layer always begins in. It carries a sign, which takes less room than an arrow. */
export function plainInitial(layer: Part): string | undefined {
  const [only, ...others] = layer.initial;
  if (!only || others.length || only.label || only.targets.length !== 1) return undefined;
  return layer.children.find((child) => child.id === only.targets[0])?.id;
}

/** A compact drawing leaves out the trees inside states and behaviors. */
export function buildBoxes(root: Part, name: string, folded: ReadonlySet<string>, isCompact: boolean): Box {
  function boxOf(part: Part, isInitial = false): Box {
    const box = { ...emptyBox(part, layerOf(part)), isCompact };
    box.badges = [
      ...(isInitial ? [INITIAL] : []),
      ...badgesOf(part),
      ...(box.layer === part ? [] : badgesOf(box.layer)),
    ];
    box.listed = staying(part.transitions);
    box.foldable = part !== root && (isCompact ? descendants(part).slice(1).some(isNamed) : canFold(part));
    box.folded = box.foldable && folded.has(part.id);
    if (box.folded) return box;
    const initial = plainInitial(box.layer);
    for (const child of box.layer.children) {
      if (isNamed(child)) {
        const inner = boxOf(child, child.id === initial);
        if (isCompact) inner.listed.unshift(...listedIn(child, box.layer));
        box.children.push(inner);
      } else if (isCompact) box.children.push(...choosersIn(child).map((chooser) => boxOf(chooser)));
      else addRows(box, child, 0);
    }
    box.children = withMarks(box);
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
  const tree = { ...emptyBox(root, root), isCompact, kind: "tree", title: name };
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

/** With more transitions than this, a full drawing is too large to see a state and its guards at once. */
const MOST_TRANSITIONS_IN_FULL = 12;

export const isCompactAtFirst = (root: Part) =>
  isChooser(root) &&
  descendants(root).flatMap((part) => [...part.transitions, ...part.any]).length > MOST_TRANSITIONS_IN_FULL;

/** A folded box has a line for what runs in it, so folding away a lone action would gain nothing. */
export function canFold(part: Part): boolean {
  return isNamed(part) ? descendants(part).length > 2 : part.children.length > 0;
}

const choosersIn = (part: Part): Part[] => (isChooser(part) ? [part] : part.children.flatMap(choosersIn));

const staying = (transitions: Transition[]): Listed[] =>
  transitions
    .filter(({ targets, returns }) => !targets.length && !returns)
    .map((transition) => ({ transition, icon: "repeat", text: transition.label, hint: "Stays" }));

/** What a compact drawing says of a transition. */
export const briefly = ({ cause }: Transition) => cause.replace(/^when /, "");

/** The ways into a state that come from no other state. As lines, they take far less room than arrows. */
function listedIn(state: Part, layer: Part): Listed[] {
  const list = (transitions: Transition[], icon: IconName, hint: string, unguarded: string) =>
    transitions
      .filter(({ targets }) => targets.length === 1 && targets[0] === state.id)
      .map((transition) => ({ transition, icon, hint, text: briefly(transition) || unguarded }));
  return [
    ...list(plainInitial(layer) ? [] : layer.initial, "initial", "Its layer begins here", "otherwise"),
    ...list(layer.any, "any", "From any state", "always"),
    ...list(state.transitions, "repeat", "Back to itself", "always"),
  ];
}

export const listedTransitions = (boxes: Box[]) =>
  new Set(boxes.flatMap((box) => box.listed.map(({ transition }) => transition)));

function layerOf(part: Part): Part {
  const [only, ...others] = part.children;
  return isNamed(part) && only && !others.length && isChooser(only) ? only : part;
}

function emptyBox(part: Part, layer: Part): Box {
  const flags = { foldable: false, folded: false, isCompact: false };
  const contents = { badges: [], rows: [], listed: [], children: [] };
  return { id: part.id, kind: part.kind, title: part.name, part, layer, ...flags, ...contents };
}

function withMarks({ layer, children, isCompact }: Box): Box[] {
  const mark = (kind: Mark, title: string, listed: Listed[] = []): Box => ({
    ...emptyBox(layer, layer),
    ...{ id: markId(kind, layer), kind, title, listed, isCompact },
  });
  const transitions = [...layer.any, ...layer.children.flatMap((child) => child.transitions)];
  const inChildren = listedTransitions(children);
  const needsMark = (own: Transition[]) => own.some((transition) => !inChildren.has(transition));
  return [
    ...(needsMark(layer.initial) && !plainInitial(layer) ? [mark("initial", "")] : []),
    ...(needsMark(layer.any) ? [mark("any", "Any state", staying(layer.any))] : []),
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
