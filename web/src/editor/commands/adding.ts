/** The commands that make new parts. */

import type { Data } from "../api";
import { isNode, layerOf } from "../items";
import {
  beside,
  endOf,
  namesAt,
  nearest,
  type Place,
  placeForBehavior,
  placeForNode,
  placeForState,
  putAt,
  statesOf,
} from "../places";
import { type Command, type CommandContext, inField, make, onlyOne, type Point, subjectOf } from "./context";

/** An argument that a new node cannot do without. */
const WANTED =
  ".form-row[data-set=false]:has(> label > span) :is(input, select, textarea), [aria-label='Add entry']";
const ROOT: Place = { to: ["root"] };

const rootWith = (word: string, field: string): Place => ({
  to: ["root", word, field],
  first: [{ do: "set", at: ["root"], value: { [word]: { [field]: {} } } }],
});

export function addNamed(
  context: CommandContext,
  noun: string,
  place: Place,
  value: Data,
  more: { at?: Point; next?: string } = {},
) {
  context.prompt({
    wants: "name",
    title: `New ${noun}`,
    at: more.at,
    taken: namesAt(context.store.now.items, place.to),
    answer: (name) => make(context, putAt(place, value, name), more.next),
  });
}

export function addNode(context: CommandContext, place: Place, isStep = false, at?: Point) {
  const answer = (node: Data) => make(context, putAt(place, node), WANTED);
  context.prompt({ wants: "node", title: isStep ? "New step" : "New node", isStep, at, answer });
}

function addDefinition(context: CommandContext) {
  const named = (name: string) =>
    context.prompt({
      wants: "node",
      title: `What is ${name}?`,
      answer: (node) => make(context, putAt({ to: ["define"] }, node, name), WANTED),
    });
  context.prompt({
    wants: "name",
    title: "New definition",
    taken: namesAt(context.store.now.items, ["define"]),
    answer: named,
  });
}

export const ADD_STATE: Command = {
  group: "Add",
  keys: ["s"],
  does: "Add a state",
  button: "+ State",
  offer(context) {
    const { items } = context.store.now;
    const subject = subjectOf(context);
    const place = subject
      ? (placeForState(items, subject) ??
        (context.store.opened && placeForState(items, context.store.opened)))
      : rootWith("machine", "states");
    return place && (() => addNamed(context, "state", place, {}));
  },
};

export const ADD_BEHAVIOR: Command = {
  group: "Add",
  keys: ["b"],
  does: "Add a behavior",
  button: "+ Behavior",
  offer(context) {
    const subject = subjectOf(context);
    const place = subject
      ? placeForBehavior(context.store.now.items, subject)
      : rootWith("utility", "behaviors");
    return place && (() => addNamed(context, "behavior", place, {}));
  },
};

export const ADD_NODE: Command = {
  group: "Add",
  keys: ["a"],
  does: "Add an action or a node",
  button: "+ Node",
  offer(context) {
    const subject = subjectOf(context);
    const place = subject ? placeForNode(context.store.now.items, subject, context.vocabulary) : ROOT;
    const isStep = nearest(
      subject,
      ({ kind, slot }) => kind !== "node" || slot === "enter" || slot === "exit",
    );
    return place && (() => addNode(context, place, isStep?.kind === "node"));
  },
};

const declare = (noun: string, keys: string[], section: string, value: Data, field: string): Command => ({
  group: "Declare",
  keys,
  does: `Add ${noun === "input" ? "an" : "a"} ${noun}`,
  offer: (context) => () => addNamed(context, noun, { to: [section] }, value, { next: inField(field) }),
});

export const ADD_INPUT = declare("input", ["i"], "inputs", "float", "type");
export const ADD_ENTRY = declare("blackboard entry", ["Shift+i"], "blackboard", null, "default");

export const ADD_DEFINITION: Command = {
  group: "Declare",
  keys: [],
  does: "Add a definition",
  offer: (context) => () => addDefinition(context),
};

export const ADD_RULE: Command = {
  group: "Declare",
  keys: [],
  does: "Add a rule",
  offer: (context) => () =>
    context.prompt({
      wants: "name",
      title: "New rule",
      taken: [],
      answer: (name) => make(context, putAt({ to: ["rules"] }, { name }), inField("from")),
    }),
};

export const ADDING: Command[] = [
  ADD_STATE,
  {
    group: "Add",
    keys: ["Shift+s"],
    does: "Add a state inside",
    button: "+ Inner state",
    offer(context) {
      const item = onlyOne(context);
      const takesOne =
        item && (item.kind === "state" || (item.kind !== "node" && isNode(layerOf(item), "machine")));
      return takesOne && (() => addNamed(context, `state in ${item.address.at(-1)}`, statesOf(item), {}));
    },
  },
  ADD_BEHAVIOR,
  {
    group: "Add",
    keys: ["c"],
    does: "Add a consideration",
    button: "+ Consideration",
    offer(context) {
      const owner = nearest(
        onlyOne(context),
        (item) => item.kind === "behavior" || item.kind === "state" || isNode(item, "find_position"),
      );
      if (!owner || owner.kind === "state") return undefined;
      return () => make(context, putAt(endOf(owner, "considerations"), {}), inField("value"));
    },
  },
  ADD_NODE,
  {
    group: "Add",
    keys: ["Shift+a"],
    does: "Add a node after this one",
    offer(context) {
      const item = onlyOne(context);
      return (
        item?.kind === "node" &&
        item.parent &&
        (() => addNode(context, beside(context.store.now.items, item, true)))
      );
    },
  },
];

export const DECLARING = [ADD_INPUT, ADD_ENTRY, ADD_DEFINITION, ADD_RULE];
