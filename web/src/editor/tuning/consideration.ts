/** A consideration as a brain reads it, with whatever it takes from definitions. */

import { type Address, type Data, type View, valueAt } from "../api";
import { bodiesOf, filledIn, keyAmong, substituted, type Written, writtenAt } from "../forms/uses";

export interface Consideration {
  value: string;
  /** What counts as 0 and as 1. */
  range: [Data, Data];
  /** Where each end of it is to be written: with the curve, so that all who share that share its range. */
  rangeAt: [Address, Address];
  /** Whether a function of the game's takes the place of the division by the range. */
  isNormalized: boolean;
  curve: Written | undefined;
}

export function considerationAt(view: View, address: Address): Consideration {
  const data = view.whole ?? view.data;
  const bodies = bodiesOf(data, writtenAt(data, address));
  const field = (key: string) => keyAmong(bodies, key, "value");
  const [written, curve] = [field("value"), field("curve")];
  const value = `${(written && substituted(written, true).value) ?? ""}`.replace(/^=/, "").trim();
  const end = (key: string) => {
    const own = field(key);
    return (own && filledIn(own)) ?? valueAt(data, ["inputs", value, key]);
  };
  const placeOf = (key: string) => {
    const holder = bodies.find(({ value }) =>
      [key, "curve"].some((each) => valueAt(value, [each]) !== undefined),
    );
    return [...(holder?.address ?? address), key];
  };
  return {
    value,
    rangeAt: [placeOf("min"), placeOf("max")],
    range: [end("min") ?? 0, end("max") ?? 1],
    isNormalized: Boolean(field("normalize")?.value),
    curve: curve && bodiesOf(data, curve).at(-1),
  };
}
