import "@xyflow/react/base.css";
import "./graph.css";
import "./boxes.css";
import "./links.css";
import { Background, ReactFlow } from "@xyflow/react";
import { type CSSProperties, memo, useMemo, useState } from "react";
import { BoxNode, type BoxNodeType } from "./BoxNode";
import { LEAST_ZOOM, MOST_ZOOM, zoomToFit } from "./camera";
import { LinkEdge, type LinkEdgeType } from "./LinkEdge";
import type { Layout } from "./layout";
import type { Size } from "./measure";
import { Overview } from "./Overview";

const NODE_TYPES = { box: BoxNode };
const EDGE_TYPES = { link: LinkEdge };
/** Below this zoom, details give way to large titles. */
const FAR = 0.48;
/** Below this one, not even those can be read, and the outermost boxes get names of a fixed size. */
const DISTANT = 0.28;

interface CanvasProps {
  layout: Layout;
  panel: Size;
  onUserMove(): void;
  onSelect(id: string | null): void;
}

/** Draws a layout, which can be panned and zoomed. What is lit comes from the `SceneContext`. */
export const Canvas = memo(function Canvas({ layout, panel, onUserMove, onSelect }: CanvasProps) {
  const [zoom, setZoom] = useState(1);
  const { nodes, edges } = useMemo(() => toFlow(layout), [layout]);
  return (
    <ReactFlow
      className={zoom < DISTANT ? "graph-far graph-distant" : zoom < FAR ? "graph-far" : ""}
      data-compact={layout.boxes[0]?.box.isCompact}
      style={{ "--pixel": `${1 / Math.min(FAR, zoom)}px` } as CSSProperties}
      nodes={nodes}
      edges={edges}
      nodeTypes={NODE_TYPES}
      edgeTypes={EDGE_TYPES}
      minZoom={LEAST_ZOOM}
      maxZoom={MOST_ZOOM}
      onMove={(event, viewport) => {
        setZoom(viewport.zoom);
        if (event) onUserMove();
      }}
      onPaneClick={() => onSelect(null)}
      onNodeClick={({ target }, { data: { box } }) => {
        if (target instanceof Element && target.closest("button")) return;
        onSelect(box === layout.boxes[0]?.box ? null : box.part.id);
      }}
      zIndexMode="manual"
      nodesDraggable={false}
      nodesConnectable={false}
      nodesFocusable={false}
      edgesFocusable={false}
      elementsSelectable={false}
      zoomOnDoubleClick={false}
      disableKeyboardA11y
      panActivationKeyCode={null}
      selectionKeyCode={null}
      deleteKeyCode={null}
      attributionPosition="bottom-left"
    >
      <Background gap={20} color="var(--border)" />
      {zoom > zoomToFit(layout, panel) * 1.25 && <Overview onUserMove={onUserMove} />}
    </ReactFlow>
  );
});

function toFlow(layout: Layout) {
  const outermost = new Set(layout.boxes[0]?.box.children);
  const nodes = layout.boxes.map(({ box, x, y, width, height }): BoxNodeType => {
    const isOutermost = outermost.has(box);
    const zIndex = box.children.length ? 0 : 2;
    return { id: box.id, type: "box", position: { x, y }, width, height, zIndex, data: { box, isOutermost } };
  });
  const edges = layout.links.map((placed): LinkEdgeType => {
    const { id, source, target } = placed.link;
    return { id, source, target, type: "link", zIndex: 1, data: { placed } };
  });
  return { nodes, edges };
}
