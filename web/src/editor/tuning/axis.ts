/** The horizontal axis of a curve. A key is shown and typed in its units, however the key is written. */

import { roundStep } from "../../numbers";
import type { Key } from "./curve";

const tidied = (value: number) => Number(value.toPrecision(12));

export class Axis {
  readonly width: number;
  /** How far an arrow key moves a key. */
  readonly grain: number;

  constructor(
    readonly low: number,
    readonly high: number,
    /** Whether a key's x is written as a value, and not as a share of the range. */
    readonly hasValueKeys: boolean,
  ) {
    this.width = high - low;
    this.grain = roundStep(Math.abs(this.width) / 250);
    // A range from 0 to 1 or to 100 goes in hundredths.
    if (Number.isInteger(Math.log10(Math.abs(this.width)))) this.grain = Math.abs(this.width) / 100;
  }

  /** From a written x to the axis's units. */
  value = (x: number) => (this.hasValueKeys ? x : tidied(this.low + x * this.width));

  /** A share is not rounded, or a step at 7 o'clock might come just after it. */
  x = (value: number) => (this.hasValueKeys ? value : (value - this.low) / this.width);

  share = (x: number) => (this.hasValueKeys ? (x - this.low) / this.width : x);

  /** The x of the round value that is nearest to a share of the axis. */
  near = (share: number) =>
    this.x(tidied(Math.round((this.low + share * this.width) / this.grain) * this.grain));

  /** How far a written x goes across the whole axis, which is what a slope is scaled by. */
  get span(): number {
    return this.hasValueKeys ? this.width : 1;
  }

  /** The same keys, as another axis over the same range writes them. */
  converted(keys: Key[], other: Axis): Key[] {
    const slope = (given: number | undefined) => given && tidied((given * this.span) / other.span);
    return keys.map((key) => ({
      ...key,
      x: other.x(this.value(key.x)),
      arrive: slope(key.arrive),
      leave: slope(key.leave),
    }));
  }
}
