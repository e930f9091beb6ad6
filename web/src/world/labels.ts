/** Places the world's labels so that none covers another, or an agent. */

import { clamp } from "../numbers";
import { type Pen, token } from "../ui/canvas";
import type { Size } from "../ui/useSize";
import type { Bounds, Flat } from "./camera";

export interface Label {
  text: string;
  /** The place on the screen that it names, and how far from that it must stay. */
  at: Flat;
  gap: number;
  color: string;
  /** Whether it is drawn even if it has to cover an agent. */
  isNeeded?: boolean;
}

const HEIGHT = 13;
/** Labels with one text that are closer than this name the same thing, as when agents draw one target. */
const SAME_PLACE = 16;
/** Where a label is tried, best first: to which side of its place, and whether above or below. */
const SIDES: Flat[] = [
  [1, 0],
  [-1, 0],
  [0, -1],
  [0, 1],
  [1, -1],
  [1, 1],
  [-1, -1],
  [-1, 1],
];

const overlap = (a: Bounds, b: Bounds) => a[0] < b[2] && b[0] < a[2] && a[1] < b[3] && b[1] < a[3];

/** The first labels get the best places. One with no free place is left out until the view is closer. */
export function paintLabels(pen: Pen, size: Size, labels: Label[], obstacles: Bounds[]) {
  const painted: (Label & { bounds: Bounds })[] = [];
  pen.strokeStyle = token("--bg");
  pen.lineWidth = 4;
  pen.lineJoin = "round";
  for (const label of labels) {
    const { text, gap, color } = label;
    const [x, y] = label.at;
    if (!(x >= 0 && y >= 0 && x <= size.width && y <= size.height)) continue;
    if (
      painted.some(
        (other) => other.text === text && Math.hypot(other.at[0] - x, other.at[1] - y) < SAME_PLACE,
      )
    )
      continue;
    const width = pen.measureText(text).width + 4;
    const free = SIDES.map(([across, down]): Bounds => {
      const away = across && down ? 0.7 * gap : gap;
      const left = clamp(x + across * (away + width / 2) - width / 2, 0, size.width - width);
      const top = clamp(y + down * (away + HEIGHT / 2) - HEIGHT / 2, 0, size.height - HEIGHT);
      return [left, top, left + width, top + HEIGHT];
    }).filter((place) => !painted.some((other) => overlap(place, other.bounds)));
    const covered = free.map((place) => obstacles.filter((obstacle) => overlap(place, obstacle)).length);
    const bounds = free[covered.indexOf(label.isNeeded ? Math.min(...covered) : 0)];
    if (!bounds) continue;
    painted.push({ ...label, bounds });
    // A canvas ignores a color that it cannot read, which leaves the default in place.
    pen.fillStyle = token("--text-dim");
    pen.fillStyle = color;
    pen.strokeText(text, bounds[0] + 2, bounds[1] + HEIGHT / 2);
    pen.fillText(text, bounds[0] + 2, bounds[1] + HEIGHT / 2);
  }
}
