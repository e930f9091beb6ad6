/** A curve as an asset writes it, and as the editor handles it. The formulas are on the server alone. */

import type { Data } from "../api";
import { isMapping } from "../items";

type Mapping = { [key: string]: Data };

export interface Key {
  x: number;
  y: number;
  mode?: string;
  arrive?: number;
  leave?: number;
  /** Whether it is written `{x, y}` and not `[x, y]`. */
  isSpelledOut?: boolean;
}

export const KEYED = ["keys", "value_keys"];
export const MODES = ["linear", "cubic", "constant"];
export const DEFAULTS = { slope: 1, exponent: 1, x_shift: 0, y_shift: 0 };
export type Parameter = keyof typeof DEFAULTS;

/** Each formula's parameters, with the ranges of their sliders. */
const MOVES = { slope: [-3, 3], x_shift: [-1, 1], y_shift: [-1, 1] } as const;
const bending = (low: number, high: number) => ({ ...MOVES, exponent: [low, high] as const });
export const FORMULAS: Record<string, Partial<Record<Parameter, readonly [number, number]>>> = {
  linear: MOVES,
  polynomial: bending(0, 8),
  logistic: bending(0, 5),
  logit: MOVES,
  normal: bending(0, 5),
  sine: MOVES,
};

/** No polynomial here is shifted, since a negative number has no fractional power, and its even ones turn over. */
export const PRESETS: [string, Data][] = [
  ["Rising", "linear"],
  ["Falling", { linear: { slope: -1, y_shift: 1 } }],
  ["Rising late", { polynomial: { exponent: 3 } }],
  ["Rising early", { polynomial: { exponent: 0.4 } }],
  ["Falling late", { polynomial: { slope: -1, exponent: 3, y_shift: 1 } }],
  ["Falling early", { polynomial: { slope: -1, exponent: 0.4, y_shift: 1 } }],
  ["Rising S", "logistic"],
  ["Falling S", { logistic: { slope: -1, y_shift: 1 } }],
  ["Bell", "normal"],
  ["Valley", { normal: { slope: -1, y_shift: 1 } }],
  [
    "Step up",
    written([
      { x: 0, y: 0, mode: "constant" },
      { x: 0.5, y: 1 },
    ]),
  ],
  [
    "Step down",
    written([
      { x: 0, y: 1, mode: "constant" },
      { x: 0.5, y: 0 },
    ]),
  ],
];

export function kindOf(curve: Data): string {
  return `${(isMapping(curve) ? Object.keys(curve)[0] : curve) ?? "linear"}`;
}

/** What follows the curve's word. Anything but a mapping is its first field. */
function argumentsOf(curve: Data, first: string): Mapping {
  const given = isMapping(curve) ? (curve[kindOf(curve)] ?? null) : null;
  return isMapping(given) ? given : given === null ? {} : { [first]: given };
}

export const parametersOf = (curve: Data) => argumentsOf(curve, "slope");

/** A parameter at its default is left out. */
export function withParameters(kind: string, parameters: Mapping): Data {
  const kept = Object.entries(parameters).filter(([word, value]) => value !== DEFAULTS[word as Parameter]);
  return kept.length ? { [kind]: Object.fromEntries(kept) } : kind;
}

/** In order of x. Null unless it is a curve of keys that are plain numbers. */
export function keysOf(curve: Data): Key[] | null {
  const given = argumentsOf(curve, "keys").keys;
  if (!KEYED.includes(kindOf(curve)) || !Array.isArray(given)) return null;
  const keys = given.map((key) =>
    Array.isArray(key) ? { x: key[0], y: key[1], mode: key[2] } : { ...(key as Mapping), isSpelledOut: true },
  ) as Key[];
  const isPlain = ({ x, y, arrive, leave }: Key) =>
    [x, y, arrive ?? 0, leave ?? 0].every((value) => typeof value === "number");
  return keys.every(isPlain) ? keys.sort((a, b) => a.x - b.x) : null;
}

export function written(keys: Key[], kind = "keys"): Data {
  const write = ({ isSpelledOut, ...fields }: Key): Data => {
    const given = Object.entries(fields).filter(([, value]) => value !== undefined);
    return given.length === 2 && !isSpelledOut ? [fields.x, fields.y] : Object.fromEntries(given);
  };
  return { [kind]: keys.map(write) };
}

export const rounded = (value: number, digits = 2) => Number(value.toFixed(digits));

const CLOSE_ENOUGH = 0.025;
const MOST_TRACED = 9;

/** The few keys whose straight lines follow a plot: each goes where the lines so far are farthest off. */
export function traced(points: [number, number][]): Key[] {
  const keys = points.filter((_, index) => index === 0 || index === points.length - 1);
  const miss = ([x, y]: [number, number]) => {
    const at = Math.max(
      1,
      keys.findIndex(([keyX]) => keyX >= x),
    );
    const [[x0, y0], [x1, y1]] = keys.slice(at - 1) as [[number, number], [number, number]];
    return Math.abs(y - y0 - ((y1 - y0) * (x - x0)) / (x1 - x0));
  };
  while (keys.length < MOST_TRACED) {
    const worst = points.reduce((one, other) => (miss(other) > miss(one) ? other : one));
    if (miss(worst) < CLOSE_ENOUGH) break;
    keys.push(worst);
    keys.sort((a, b) => a[0] - b[0]);
  }
  return keys.map(([x, y]) => ({ x: rounded(x), y: rounded(y) }));
}
