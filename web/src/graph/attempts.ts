/** The settings that ELK is tried with, and how the best result is told. */

import type { LayoutOptions } from "elkjs/lib/elk-api.js";
import type { Box } from "./boxes";
import type { Layout } from "./layout";
import { headSize, type Size } from "./measure";

/** The shape of the panel, which layouts try to match. */
const ASPECT = 1.5;
const PADDING = 12;
const COMPACT_PADDING = 7;
/** An arrowhead is 8 wide. */
const BETWEEN_ARROWS = 14;
/** A layer with more boxes than this is laid out only once. */
const MOST_TO_COMPARE = 30;
const MOST_LINKS_FOR_CARE = 20;
const FEWEST_TO_WRAP = 6;
/** A drawing that is being edited keeps its direction until another is clearly better. */
const KEEP_DIRECTION = 0.8;

const LAYERED: LayoutOptions = {
  "elk.algorithm": "layered",
  "elk.edgeRouting": "ORTHOGONAL",
  "elk.json.edgeCoords": "ROOT",
  "elk.aspectRatio": `${ASPECT}`,
  "elk.layered.nodePlacement.strategy": "NETWORK_SIMPLEX",
  // States that no arrow joins keep their written order, however their sizes change.
  "elk.layered.considerModelOrder.components": "MODEL_ORDER",
  "elk.spacing.nodeNode": "18",
  "elk.spacing.componentComponent": "16",
  "elk.spacing.edgeNode": "12",
  "elk.spacing.edgeEdge": `${BETWEEN_ARROWS}`,
  "elk.spacing.portPort": `${BETWEEN_ARROWS}`,
  "elk.spacing.nodeSelfLoop": "18",
  "elk.layered.spacing.nodeNodeBetweenLayers": "16",
  "elk.layered.spacing.edgeNodeBetweenLayers": "12",
  "elk.layered.spacing.edgeEdgeBetweenLayers": "8",
};

/** Arrows get long in a large layer, so each guard is also kept beside the state that it leads out of. */
const QUICK: LayoutOptions = {
  "elk.layered.nodePlacement.strategy": "BRANDES_KOEPF",
  "elk.layered.thoroughness": "2",
  "elk.layered.edgeLabels.centerLabelPlacementStrategy": "TAIL_LAYER",
};

const TIGHT: LayoutOptions = {
  "elk.separateConnectedComponents": "false",
  "elk.spacing.nodeNode": "12",
  "elk.spacing.edgeNode": "8",
  "elk.layered.spacing.nodeNodeBetweenLayers": "8",
  "elk.layered.spacing.edgeNodeBetweenLayers": "10",
};

const SQUEEZES: LayoutOptions[] = [
  {},
  { "elk.layered.nodePlacement.strategy": "SIMPLE" },
  { "elk.layered.layering.strategy": "LONGEST_PATH" },
];

const PACKED: LayoutOptions = {
  "elk.algorithm": "rectpacking",
  "elk.spacing.nodeNode": "10",
  "elk.rectpacking.whiteSpaceElimination.strategy": "EQUAL_BETWEEN_STRUCTURES",
};

export interface Task {
  boxes: number;
  links: number;
  /** Whether arrows cross the borders of the boxes inside. */
  isCrossed: boolean;
  /** Whether this is one of the many layers inside a large drawing. */
  isOneOfMany: boolean;
  /** Whether to try many ways to save room. */
  isThorough: boolean;
}

/** Whether wide inner boxes make a smaller whole shows only when both are tried. */
export const innerAspects = (isThorough: boolean) => (isThorough ? [ASPECT, 5] : [ASPECT]);

/** The larger the task, the fewer and quicker the ways that are tried. */
export function attempts({ boxes, links, isCrossed, isOneOfMany, isThorough }: Task): LayoutOptions[] {
  const aspects = isOneOfMany ? [ASPECT] : [1, ASPECT, 2.4, ...(isThorough ? [6] : [])];
  if (!links) return aspects.map((aspect) => ({ ...PACKED, "elk.aspectRatio": `${aspect}` }));
  const isQuick = isOneOfMany || links > MOST_LINKS_FOR_CARE;
  const flow = (direction: string, cycles: string): LayoutOptions => ({
    ...(isCrossed && { "elk.hierarchyHandling": "INCLUDE_CHILDREN" }),
    ...(isQuick && QUICK),
    "elk.direction": direction,
    "elk.layered.cycleBreaking.strategy": cycles,
  });
  // Arrows that run downward may enter a box through its title.
  const safe = isCrossed ? "RIGHT" : "DOWN";
  if (boxes > MOST_TO_COMPARE) return [flow(safe, "GREEDY")];
  const asWritten = isCrossed ? "DEPTH_FIRST" : "MODEL_ORDER";
  if (isOneOfMany) return [flow(safe, asWritten)];
  const orders = boxes <= 2 || isQuick ? [asWritten] : [asWritten, "GREEDY"];
  const plain = ["DOWN", "RIGHT"].flatMap((direction) => orders.map((cycles) => flow(direction, cycles)));
  if (isThorough && !isQuick)
    return plain.flatMap((each) =>
      (boxes <= 2 ? [{}] : SQUEEZES).map((more) => ({ ...each, ...TIGHT, ...more })),
    );
  if (isCrossed || isQuick || boxes < FEWEST_TO_WRAP) return plain;
  return [...plain, { ...flow("RIGHT", asWritten), "elk.layered.wrapping.strategy": "MULTI_EDGE" }];
}

/** The options of a box with others in it. */
export function optionsFor(box: Box, attempt: LayoutOptions): LayoutOptions {
  const { width, height } = headSize(box);
  const padding = box.isCompact ? COMPACT_PADDING : PADDING;
  // With boxes in boxes, ELK turns a downward drawing only after it has applied the least size.
  const isTurned = attempt["elk.direction"] === "DOWN" && "elk.hierarchyHandling" in attempt;
  return {
    ...LAYERED,
    ...attempt,
    "elk.padding": `[top=${height + padding - 2},left=${padding},bottom=${padding},right=${padding}]`,
    "elk.nodeSize.constraints": "MINIMUM_SIZE",
    "elk.nodeSize.minimum": isTurned ? `(${height},${width})` : `(${width},${height})`,
  };
}

/** The options of a finished box, which grows if its arrows would otherwise touch. */
export function roomForArrows({ width, height }: Size, attempt: LayoutOptions): LayoutOptions {
  if (attempt["elk.algorithm"] === PACKED["elk.algorithm"]) return {};
  return {
    "elk.nodeSize.constraints": "PORTS MINIMUM_SIZE",
    "elk.nodeSize.minimum": `(${width},${height})`,
  };
}

/** An inner box should be small and near its `aspect`, and the whole should fit the panel. Short arrows read best. */
export function bestOf(layouts: Layout[], aspect?: number, isAsBefore?: (layout: Layout) => boolean): Layout {
  const cost = (layout: Layout) => {
    const toFit = Math.max(layout.width, layout.height * (aspect ?? ASPECT));
    const size = aspect === undefined ? toFit : Math.cbrt(toFit * layout.width * layout.height);
    return (
      (size + meanLength(layout) / 2) *
      (hidesAHead(layout) ? 100 : 1) *
      (isAsBefore?.(layout) ? KEEP_DIRECTION : 1)
    );
  };
  return layouts.reduce((best, layout) => (cost(layout) < cost(best) ? layout : best));
}

function segmentsOf({ links }: Layout) {
  return links.flatMap(({ points }) =>
    points.slice(1).map((to, place) => ({ from: points[place] ?? to, to })),
  );
}

function meanLength(layout: Layout): number {
  const lengths = segmentsOf(layout).map(({ from, to }) => Math.hypot(to.x - from.x, to.y - from.y));
  return lengths.reduce((sum, length) => sum + length, 0) / Math.max(1, layout.links.length);
}

/** Whether a title or a tree is cut short, or has an arrow running through it. */
function hidesAHead(layout: Layout): boolean {
  const segments = segmentsOf(layout);
  return layout.boxes.some(({ box, x, y, width }) => {
    if (!box.children.length) return false;
    const head = headSize(box);
    const crosses = (a: number, b: number, start: number, length: number) =>
      Math.max(a, b) > start + 1 && Math.min(a, b) < start + length - 1;
    return (
      width < head.width - 1 ||
      segments.some(
        ({ from, to }) => crosses(from.x, to.x, x, head.width) && crosses(from.y, to.y, y, head.height),
      )
    );
  });
}
