/** The JSON Schema as the forms read it. `x-form` is written by formats/schema_forms.py. */

import type { Data, Vocabulary } from "../api";

export type ValueType = "float" | "int" | "bool" | "str" | "list" | "object";

export type Control =
  | { is: "value"; type: ValueType; dynamic: boolean; choices?: Data[] }
  | { is: "expression"; flag: boolean }
  | { is: "name"; of: "state" | "message" | "entry" | "function" | "definition" | null }
  | { is: "assignments" }
  | { is: "reasons"; codes: string[] }
  | { is: "node"; step: boolean }
  | { is: "list"; item: Control }
  | { is: "part"; of: string; words: string[] }
  | { is: "named"; of: string }
  | { is: "curve" };

export type ControlOf<Is extends Control["is"]> = Extract<Control, { is: Is }>;

export interface Property {
  description?: string;
  default?: Data;
  "x-form"?: Control;
}

/** The keys of a state, a transition or the like, or the arguments of a kind of node. */
export interface Definition {
  description?: string;
  properties?: Record<string, Property>;
  additionalProperties?: boolean;
  "x-form": {
    /** The fields to show at first, in order. */
    shown?: string[];
    /** More of them, for when it has the first of these. */
    together?: string[];
    positional?: string[];
    required?: string[];
    /** For a required field, another that may take its place. */
    instead?: Record<string, string>;
    /** The argument that may be written with no key. */
    first?: string | null;
    waits?: boolean;
    /** In place of fields, as for `set`. */
    whole?: Control;
  };
}

export interface Schema extends Definition {
  definitions: Record<string, Definition & { anyOf?: [{ properties: Record<string, Definition> }] }>;
  "x-form": Definition["x-form"] & {
    actions: string[];
    /** What an expression can read of a message. */
    message: string[];
    functions: Record<string, { signature: string; description: string }>;
  };
}

export const ANY_VALUE: ControlOf<"value"> = { is: "value", type: "object", dynamic: true };
const UNKNOWN: Definition = { additionalProperties: true, "x-form": {} };

export const schemaOf = (vocabulary: Vocabulary) => vocabulary.schema as unknown as Schema;

export const definitionOf = (schema: Schema, name: string): Definition => schema.definitions[name] ?? UNKNOWN;

/** The definition of a `WrittenPart`'s kind, which is named as its class is. */
export const definitionOfPart = (schema: Schema, kind: string) => definitionOf(schema, labelOf(kind));

export function kindsOf(schema: Schema, family = "Node"): [string, Definition][] {
  const properties = schema.definitions[family]?.anyOf?.[0].properties ?? {};
  return Object.entries(properties).filter(([, kind]) => kind["x-form"]);
}

/** An action that the schema does not know takes any arguments. */
export const kindOf = (schema: Schema, word: string, family?: string): Definition =>
  kindsOf(schema, family).find(([known]) => known === word)?.[1] ?? UNKNOWN;

export const controlsOf = (definition: Definition): [string, Control][] =>
  Object.entries(definition.properties ?? {}).flatMap(([word, { "x-form": control }]) =>
    control ? [[word, control] as [string, Control]] : [],
  );

export const itemOf = (control: Control) => (control.is === "list" ? control.item : control);

export const nodeFieldsOf = (definition: Definition) =>
  controlsOf(definition).flatMap(([word, control]) => (itemOf(control).is === "node" ? [word] : []));

/** The arguments of a kind of node that hold other nodes. */
export const childSlots = (vocabulary: Vocabulary, word: string) =>
  nodeFieldsOf(kindOf(schemaOf(vocabulary), word));

export const labelOf = (word: string) => word.charAt(0).toUpperCase() + word.slice(1).replaceAll("_", " ");

export const firstSentence = (text = "") => text.split(/(?<=\.)\s|\n/)[0]?.replaceAll("`", "") ?? "";
