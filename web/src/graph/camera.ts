/** Where to look. These only compute viewports. */

import type { Viewport } from "@xyflow/react";
import { listedTransitions } from "./boxes";
import type { Area, Layout } from "./layout";
import type { Lights } from "./lights";
import { rowArea, type Size } from "./measure";

/** The least zoom at which a guard is easy to read. A compact drawing has larger ones. */
export const readableZoom = ({ boxes }: Layout) => (boxes[0]?.box.isCompact ? 0.77 : 0.9);
/** A drawing that almost fits is better seen whole. */
export const readsWhole = (layout: Layout, panel: Size) =>
  zoomToFit(layout, panel) >= 0.8 * readableZoom(layout);
export const LEAST_ZOOM = 0.02;
export const MOST_ZOOM = 2;
const MARGIN = 14;

export function union(areas: Area[]): Area {
  const x = Math.min(...areas.map((area) => area.x));
  const y = Math.min(...areas.map((area) => area.y));
  const right = Math.max(...areas.map((area) => area.x + area.width));
  const bottom = Math.max(...areas.map((area) => area.y + area.height));
  return { x, y, width: right - x, height: bottom - y };
}

export function zoomToFit(area: Size, panel: Size): number {
  return Math.min(1.1, (panel.width - 2 * MARGIN) / area.width, (panel.height - 2 * MARGIN) / area.height);
}

/** The nearest view that shows no empty space beyond the drawing where more of it could be shown. */
export function filled({ x, y, zoom }: Viewport, whole: Size, panel: Size): Viewport {
  const along = (offset: number, side: "width" | "height") => {
    const spare = panel[side] - whole[side] * zoom;
    return Math.round(spare >= 2 * MARGIN ? spare / 2 : Math.min(MARGIN, Math.max(spare - MARGIN, offset)));
  };
  return { x: along(x, "width"), y: along(y, "height"), zoom };
}

/** Centers an area, as far as the view stays filled. */
export function lookAt(area: Area, whole: Size, panel: Size, zoom: number): Viewport {
  const along = (start: number, side: "width" | "height") =>
    Math.max(MARGIN, (panel[side] - area[side] * zoom) / 2) - start * zoom;
  return filled({ x: along(area.x, "width"), y: along(area.y, "height"), zoom }, whole, panel);
}

/** The box that shows a part or that a transition leaves, all there is to see of it, and the least. */
export function locate({ boxes, links }: Layout, id: string) {
  const arrow = links.find(({ link }) => link.transitions.some((drawn) => drawn.transition.id === id));
  for (const placed of boxes) {
    const { box } = placed;
    const row = [...box.rows.map(({ part }) => part), ...listedTransitions([box])].findIndex(
      (each) => each.id === id,
    );
    if (row < 0 && box.id !== id && box.layer.id !== id && box.id !== arrow?.link.source) continue;
    const corner =
      arrow?.label ??
      rowArea({ ...placed, width: row < 0 ? Math.min(placed.width, 120) : Math.min(placed.width, 320) }, row);
    return { placed, whole: union([placed, corner]), corner };
  }
  return undefined;
}

/** The transitions last taken: their labels, and all there is to see of them with the boxes that they leave. */
export function lastTaken(layout: Layout, lights: Lights): { labels: Area[]; wholes: Area[] } {
  const found = lights.taken.flatMap((id) => locate(layout, id) ?? []);
  const bends = layout.links
    .filter(({ link }) => link.transitions.some(({ transition }) => lights.taken.includes(transition.id)))
    .flatMap(({ points }) => points.map((point) => ({ ...point, width: 0, height: 0 })));
  return {
    labels: found.map(({ corner }) => corner),
    wholes: [...found.map(({ whole }) => whole), ...bends],
  };
}

export function isInView(area: Area, { x, y, zoom }: Viewport, panel: Size): boolean {
  const [left, top] = [area.x * zoom + x, area.y * zoom + y];
  return (
    left >= 0 &&
    top >= 0 &&
    left + area.width * zoom <= panel.width &&
    top + area.height * zoom <= panel.height
  );
}
