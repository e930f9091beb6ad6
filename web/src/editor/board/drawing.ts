/** Puts the written parts in the form that the debugger's graph draws. A part's id is its item's key. */

import type { Part, Transition } from "../../api";
import { startsWith } from "../api";
import {
  fieldsOf,
  hasStates,
  type Item,
  type Items,
  inSlot,
  isWithin,
  keyOf,
  lineage,
  nameOf,
} from "../items";
import { argumentWords, considerationWords, targetWords, titleOf, triggerWords, words } from "../wording";

const BADGES = ["history", "every", "cooldown", "uninterruptible", "force"];
/** The order of a box's rows: what decides, then what happens. */
const SLOTS = ["considerations", "enter", "", "else", "exit"];

const SETTINGS = { weight: "weight", for_each: "repeat", when: "condition" };

const placeOf = ({ slot }: Item) => SLOTS.indexOf(SLOTS.includes(slot) ? slot : "");

export function drawingOf(opened: Item, items: Items): Part {
  /** One with an end that is not in the drawing has no arrow, and names its target in a row. */
  function transitionOf(item: Item): Transition {
    const isInside = (address: Item["address"]) =>
      startsWith(address, opened.address) && keyOf(address) !== opened.key;
    const hasSource = item.slot !== "transitions" || item.parent !== opened;
    const targets = hasSource ? item.targets.filter(isInside).map(keyOf) : [];
    const to = targetWords(item);
    const returns = hasSource && to === "$previous";
    const isOutside = to && !targets.length && !returns;
    const said = [
      item.slot === "initial" && isOutside && "starts",
      isOutside && `→ ${to}`,
      triggerWords(item),
    ];
    const label = said.filter(Boolean).join(" ") || (item.slot === "initial" ? "" : "always");
    return { id: item.key, key: item.key, targets, returns, label, cause: label };
  }

  /** The transitions that a state has from the definition that it uses. */
  function inheritedTransitions(state: Item): Transition[] {
    const definition =
      state.kind === "state" && state.use && state !== opened && items.at(["define", state.use]);
    if (!definition) return [];
    // Each use of a definition may reach another state by the same name.
    const isNear = (target: Item["address"]) =>
      lineage(state).some((layer) => layer === items.at(target)?.parent);
    return items.all
      .filter(
        (transition) =>
          transition.slot === "transitions" &&
          transition.kind === "transition" &&
          isWithin(transition, definition),
      )
      .filter(({ targets }) => targets.some((target) => !startsWith(target, definition.address)))
      .map((transition) =>
        transitionOf({
          ...transition,
          targets: transition.targets.some(isNear) ? transition.targets.filter(isNear) : transition.targets,
        }),
      );
  }

  function partOf(item: Item): Part {
    const fields = fieldsOf(item);
    const transitions = (slot: string) => inSlot(item, slot).map(transitionOf);
    const inside = item.children.filter(({ kind }) => kind !== "transition" && kind !== "curve");
    const initial = transitions("initial");
    const [name, rest] = headOf(item);
    return {
      id: item.key,
      kind: item.kind === "node" ? item.name : item.kind,
      name,
      label: `${name} ${rest}`.trim(),
      path: "",
      slot: item.slot,
      details: [...BADGES, "use"].flatMap((word) => {
        const value = word === "use" ? item.use : fields[word];
        return value ? [`${word}: ${rateWords(value)}`] : [];
      }),
      children: [...settingsOf(item), ...inside.toSorted((a, b) => placeOf(a) - placeOf(b)).map(partOf)],
      parallel: hasStates(item) && fields.parallel === true,
      final: fields.final === true,
      transitions: [
        ...(item.kind === "history" && item.targets.length
          ? [defaultTransition(item, item.targets.map(keyOf))]
          : []),
        ...initial.filter(({ targets }) => !targets.length),
        ...inheritedTransitions(item),
        ...transitions("transitions"),
      ],
      any: transitions("any"),
      initial: [...initial.filter(({ targets }) => targets.length), ...fallThrough(item)],
      considerations: [],
    };
  }

  return partOf(opened);
}

/** What decides a behavior's score besides its considerations, a row each. */
function settingsOf(item: Item): Part[] {
  const fields = item.kind === "behavior" ? fieldsOf(item) : {};
  return Object.entries(SETTINGS)
    .filter(([word]) => word in fields)
    .map(([word, kind]) => ({
      ...{ id: `${item.key}|${word}`, kind, name: word, label: `${word} ${words(fields[word])}` },
      ...{ path: "", slot: "", parallel: false, final: false, details: [], children: [] },
      ...{ transitions: [], any: [], initial: [], considerations: [] },
    }));
}

function headOf(item: Item): [string, string] {
  if (item.kind === "node") return [item.name, item.use ?? argumentWords(item)];
  if (item.kind !== "consideration") return [nameOf(item), ""];
  return [titleOf(item), item.name ? considerationWords(item) : ""];
}

/** "10 ticks" for `{ticks: 10}`. */
const rateWords = (value: Parameters<typeof words>[0]) =>
  words(value).replace(/^(ticks|seconds): (.*)/, "$2 $1");

const defaultTransition = ({ key }: Item, targets: string[]): Transition => ({
  ...{ id: `${key}|default`, key: "", targets },
  ...{ returns: false, label: "", cause: "" },
});

/** A layer starts in its first state unless `initial` always names another. */
function fallThrough(layer: Item): Transition[] {
  const [first] = inSlot(layer, "states");
  const last = inSlot(layer, "initial").at(-1);
  const isDecided = last && !("when" in fieldsOf(last));
  return first && !isDecided && !fieldsOf(layer).parallel ? [defaultTransition(layer, [first.key])] : [];
}
