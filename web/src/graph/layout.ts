/** Places boxes, arrows and labels with ELK, from the inside out, so that each layer picks its direction. */

import type { ElkNode, ElkPoint, LayoutOptions } from "elkjs/lib/elk-api.js";
import { attempts, bestOf, innerAspects, optionsFor, roomForArrows } from "./attempts";
import { type Box, parentsOf } from "./boxes";
import { runElk } from "./elk";
import type { Link } from "./links";
import { headSize, type Label, labelOf, type Size } from "./measure";

export type Area = ElkPoint & Size;
export type PlacedBox = Area & { box: Box };

export interface PlacedLink {
  link: Link;
  points: ElkPoint[];
  label: (Label & ElkPoint) | null;
}

/** Outer boxes come before those in them. */
export interface Layout extends Size {
  boxes: PlacedBox[];
  links: PlacedLink[];
}

/** A drawing with more boxes than this is laid out with less care, to be quick. */
const LARGE = 100;
/** A compact drawing with up to this many is worth many attempts. */
const SMALL = 30;

/** By box, the settings that it was last laid out with. */
export type LastSettings = Map<string, string>;

interface Options {
  signal: AbortSignal;
  lastSettings: LastSettings | undefined;
  /** Whether to spend more time, and less room, so that the whole can be read at once. */
  isCompact: boolean;
}

export async function layOut(root: Box, links: Link[], options: Options): Promise<Layout> {
  const { signal, lastSettings, isCompact } = options;
  const parents = parentsOf(root);
  const isThorough = isCompact && parents.size <= SMALL;
  const { homes, crossed } = routeThrough(links, parents);

  /** `aspect` is the shape that the boxes directly inside the outermost aim for. */
  async function layOutBox(box: Box, aspect: number): Promise<Layout> {
    const head = headSize(box);
    if (!box.children.length) return { ...head, boxes: [{ x: 0, y: 0, ...head, box }], links: [] };

    // A box that arrows cross is laid out together with its parent. Any other is finished first.
    const joined = new Map([[box.id, box]]);
    const finished = new Map<string, Layout>();
    for (const outer of joined.values()) {
      for (const child of outer.children) {
        if (crossed.has(child.id)) joined.set(child.id, child);
        else finished.set(child.id, await layOutBox(child, box === root || !isCompact ? aspect : 1));
      }
    }
    const own = [...joined.keys()].flatMap((id) => homes.get(id) ?? []);

    function toElk(each: Box, attempt: LayoutOptions): ElkNode {
      const inner = finished.get(each.id);
      if (inner)
        return {
          id: each.id,
          width: inner.width,
          height: inner.height,
          layoutOptions: each.kind === "initial" ? {} : roomForArrows(inner, attempt),
        };
      return {
        id: each.id,
        children: each.children.map((child) => toElk(child, attempt)),
        edges: (homes.get(each.id) ?? []).map(toElkEdge),
        layoutOptions: optionsFor(each, attempt),
      };
    }

    const layouts = new Map<Layout, string>();
    const isOneOfMany = box !== root && parents.size > LARGE;
    const task = {
      boxes: finished.size,
      links: own.length,
      isCrossed: joined.size > 1,
      isOneOfMany,
      isThorough,
    };
    for (const attempt of attempts(task)) {
      signal.throwIfAborted();
      const placed = await runElk(toElk(box, attempt));
      const byId = new Map(own.map((link) => [link.id, link]));
      layouts.set(collect(placed, joined, finished, byId), JSON.stringify(attempt));
    }
    const isAsBefore = (layout: Layout) => layouts.get(layout) === lastSettings?.get(box.id);
    const best = bestOf([...layouts.keys()], box === root ? undefined : aspect, isAsBefore);
    lastSettings?.set(box.id, layouts.get(best) ?? "");
    return best;
  }

  const wholes: Layout[] = [];
  for (const aspect of innerAspects(isThorough)) wholes.push(await layOutBox(root, aspect));
  return bestOf(wholes);
}

/** Finds the box that holds both ends of each link, and the boxes whose borders links cross. */
function routeThrough(links: Link[], parents: Map<string, string>) {
  const around = (id: string): string[] => {
    const parent = parents.get(id);
    return parent === undefined ? [] : [parent, ...around(parent)];
  };
  const homes = new Map<string, Link[]>();
  const crossed = new Set<string>();
  for (const link of links) {
    const [from, to] = [around(link.source), around(link.target)];
    const home = from.find((id) => to.includes(id));
    if (home === undefined) continue;
    homes.set(home, [...(homes.get(home) ?? []), link]);
    for (const chain of [from, to]) for (const id of chain.slice(0, chain.indexOf(home))) crossed.add(id);
  }
  return { homes, crossed };
}

function toElkEdge(link: Link) {
  const label = labelOf(link);
  const layoutOptions = { "elk.edgeLabels.inline": `${link.source !== link.target}` };
  // ELK leaves out a label that has no text.
  const labels = label ? [{ text: link.id, width: label.width, height: label.height, layoutOptions }] : [];
  return { id: link.id, sources: [link.source], targets: [link.target], labels };
}

function collect(
  graph: ElkNode,
  joined: Map<string, Box>,
  finished: Map<string, Layout>,
  links: Map<string, Link>,
): Layout {
  const layout: Layout = { width: graph.width ?? 0, height: graph.height ?? 0, boxes: [], links: [] };
  function visit(node: ElkNode, origin: ElkPoint): void {
    const move = <T extends ElkPoint>(thing: T) => ({
      ...thing,
      x: thing.x + origin.x,
      y: thing.y + origin.y,
    });
    const inner = finished.get(node.id);
    const box = joined.get(node.id) ?? inner?.boxes[0]?.box;
    // Packing may have stretched a finished box.
    if (box) layout.boxes.push({ ...origin, width: node.width ?? 0, height: node.height ?? 0, box });
    layout.boxes.push(...(inner?.boxes.slice(1).map(move) ?? []));
    for (const { link, points, label } of inner?.links ?? []) {
      layout.links.push({ link, points: points.map(move), label: label && move(label) });
    }
    for (const edge of node.edges ?? []) {
      const link = links.get(edge.id) as Link;
      const points = (edge.sections ?? []).flatMap((s) => [
        s.startPoint,
        ...(s.bendPoints ?? []),
        s.endPoint,
      ]);
      const label = labelOf(link);
      const { x = 0, y = 0 } = edge.labels?.[0] ?? {};
      layout.links.push({ link, points, label: label && { ...label, x, y } });
    }
    for (const child of node.children ?? []) visit(child, move({ x: child.x ?? 0, y: child.y ?? 0 }));
  }
  visit(graph, { x: 0, y: 0 });
  return layout;
}
