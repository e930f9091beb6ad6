/** Finds where a value is written, when a part takes it from a definition. */

import { type Address, type Data, valueAt } from "../api";
import { isMapping } from "../items";

export interface Written {
  value: Data | undefined;
  address: Address;
  /** What the parameters in it stand for. */
  given: Record<string, Written>;
}

const DEEPEST = 50;

export const writtenAt = (data: Data, address: Address): Written => ({
  value: valueAt(data, address),
  address,
  given: {},
});

const inside = ({ value, address, given }: Written, key: string | number): Written => ({
  value: valueAt(value, [key]),
  address: [...address, key],
  given,
});

const entriesOf = (mapping: Written) =>
  Object.fromEntries(
    Object.keys(isMapping(mapping.value) ? mapping.value : {}).map((key) => [key, inside(mapping, key)]),
  );

/** The argument that `=name` stands for. In an expression, the name needs no sign. */
export function substituted(written: Written, isExpression = false): Written {
  const { value, given } = written;
  const name =
    typeof value === "string" && (isExpression || value[0] === "=") && value.replace(/^=/, "").trim();
  const argument = name && Object.hasOwn(given, name) && given[name];
  return argument ? substituted(argument, isExpression) : written;
}

/** A value with each of its parameters filled in. */
export function filledIn(written: Written): Data {
  const found = substituted(written);
  if (Array.isArray(found.value)) return found.value.map((_, index) => filledIn(inside(found, index)));
  if (!isMapping(found.value)) return found.value ?? null;
  return Object.fromEntries(Object.entries(entriesOf(found)).map(([key, item]) => [key, filledIn(item)]));
}

/** A part, then the definition that it uses, and so on. */
export function bodiesOf(data: Data, part: Written, depth = 0): Written[] {
  const body = substituted(part);
  const use = substituted(inside(body, "use"));
  const name = isMapping(use.value) ? Object.keys(use.value)[0] : use.value;
  const defined = writtenAt(data, ["define", `${name}`]);
  if (name === undefined || defined.value === undefined || depth > DEEPEST) return [body];
  const given = { ...entriesOf(inside(defined, "parameters")), ...entriesOf(inside(use, `${name}`)) };
  return [body, ...bodiesOf(data, { ...defined, given }, depth + 1)];
}

/** The nearest of them that has a key. `first` is the key that a part of one value leaves out. */
export function keyAmong(bodies: Written[], key: string, first?: string): Written | undefined {
  const fieldOf = (body: Written) =>
    isMapping(body.value) || key !== first
      ? inside(body, key)
      : Array.isArray(body.value)
        ? inside(body, 0)
        : body;
  return bodies.map(fieldOf).find(({ value }) => value !== undefined);
}
