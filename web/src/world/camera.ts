/** Maps the game's coordinates to the screen's. */

import type { Point, World } from "../api";
import { clamp } from "../numbers";
import type { Size } from "../ui/useSize";

export type Flat = [number, number];

/** Which of a point's coordinates runs down the screen, and with which sign. */
export const PLANES = {
  "y down": [1, 1],
  "y up": [1, -1],
  "z down": [2, 1],
  "z up": [2, -1],
} as const;

export type Plane = keyof typeof PLANES;

export interface Camera {
  center: Flat;
  /** Pixels to one of the game's units. */
  zoom: number;
}

/** Left, top, right and bottom. */
export type Bounds = [number, number, number, number];

/** The `agent` of the shapes that belong to the level. */
export const SCENERY = 0;

const MARGIN = 22;

export function flatten(point: Point, plane: Plane): Flat {
  const [axis, sign] = PLANES[plane];
  return [Number(point[0]), sign * Number(point[axis] ?? point[1])];
}

export function toScreen({ center, zoom }: Camera, { width, height }: Size, [x, y]: Flat): Flat {
  return [width / 2 + (x - center[0]) * zoom, height / 2 + (y - center[1]) * zoom];
}

export function fromScreen({ center, zoom }: Camera, { width, height }: Size, [x, y]: Flat): Flat {
  return [center[0] + (x - width / 2) / zoom, center[1] + (y - height / 2) / zoom];
}

/** Zoom by a factor, while one place stays where it is on the screen. */
export function zoomed(camera: Camera, factor: number, [x, y]: Flat): Camera {
  const zoom = clamp(camera.zoom * factor, 1e-6, 1e6);
  const kept = camera.zoom / zoom;
  return { zoom, center: [x + (camera.center[0] - x) * kept, y + (camera.center[1] - y) * kept] };
}

/** Bounds that hold the old ones, a world and more points. They are the same object if all fits already. */
export function grown(old: Bounds | null, world: World, more: Point[], plane: Plane): Bounds | null {
  let bounds = old;
  function hold(point: Point, radius: number) {
    const [x, y] = flatten(point, plane);
    if (!Number.isFinite(x + y + radius)) return;
    const own: Bounds = [x - radius, y - radius, x + radius, y + radius];
    const [left, top, right, bottom] = bounds ?? own;
    if (bounds && own[0] >= left && own[1] >= top && own[2] <= right && own[3] <= bottom) return;
    bounds = [
      Math.min(left, own[0]),
      Math.min(top, own[1]),
      Math.max(right, own[2]),
      Math.max(bottom, own[3]),
    ];
  }
  for (const { position } of world.agents) hold(position, 0);
  for (const point of more) hold(point, 0);
  // Where there is a level, it is the frame: a cone of sight that pokes through a wall should not shrink it.
  const scenery = world.shapes.filter(({ agent }) => agent === SCENERY);
  for (const { points, radius } of scenery.length ? scenery : world.shapes)
    for (const point of points) hold(point, Number(radius ?? 0));
  return bounds;
}

export function fitted(bounds: Bounds | null, { width, height }: Size): Camera {
  const [left, top, right, bottom] = bounds ?? [0, 0, 0, 0];
  const across = (pixels: number, units: number) => Math.max(1, pixels - 2 * MARGIN) / units;
  const zoom = Math.min(across(width, right - left), across(height, bottom - top));
  return { center: [(left + right) / 2, (top + bottom) / 2], zoom: Number.isFinite(zoom) ? zoom : 20 };
}
