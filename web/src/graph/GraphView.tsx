import { ReactFlowProvider } from "@xyflow/react";
import { useEffect, useMemo, useRef, useState } from "react";
import type { Definition, Frame } from "../api";
import { useSize } from "../ui/useSize";
import { isCompactAtFirst } from "./boxes";
import { Canvas } from "./Canvas";
import { readsWhole } from "./camera";
import { Inspector } from "./Inspector";
import { LastTaken } from "./LastTaken";
import { lightsOf } from "./lights";
import { indexParts, isChooser, isNamed } from "./parts";
import { type Scene, SceneContext } from "./scene";
import { Toolbar } from "./Toolbar";
import { useCamera } from "./useCamera";
import { useFolding } from "./useFolding";
import { useLayout } from "./useLayout";

export interface GraphViewProps {
  definition: Definition;
  /** What to light. Without one, only the definition is drawn. */
  frame: Frame | null;
  /** The id of a part of the definition. */
  selected: string | null;
  onSelect(id: string | null): void;
}

/** A definition's machines, utility selectors and trees, nested in one another. */
export function GraphView(props: GraphViewProps) {
  return (
    <ReactFlowProvider key={props.definition.id}>
      <Graph {...props} />
    </ReactFlowProvider>
  );
}

function Graph({ definition, frame, selected, onSelect }: GraphViewProps) {
  const index = useMemo(() => indexParts(definition.root), [definition]);
  const { folded, toggle, foldOnly } = useFolding(definition.root, index, selected, (id) =>
    lightsOf(frame).isRunning(id),
  );
  const [isCompact, setCompact] = useState(() => isCompactAtFirst(definition.root));
  const { layout, error, isBusy } = useLayout(definition.root, definition.name, index, folded, { isCompact });
  const lights = useMemo(
    () => lightsOf(frame?.definition === definition.id ? frame : null),
    [frame, definition],
  );
  const panelRef = useRef<HTMLDivElement>(null);
  const panel = useSize(panelRef);
  const camera = useCamera(layout, panel, lights, selected);

  const scene: Scene = {
    lights,
    selected,
    select: onSelect,
    toggle(id) {
      camera.holdOn(id);
      toggle(id);
    },
  };
  const selectedPart = selected === null ? undefined : index.byId.get(selected);
  // A compact drawing has no row for a node inside a state.
  useEffect(() => {
    if (selectedPart?.path && !isNamed(selectedPart) && !isChooser(selectedPart)) setCompact(false);
  }, [selectedPart]);
  const canCompact = useMemo(() => [...index.byId.values()].some(isNamed), [index]);

  function fit() {
    if (!canCompact || isCompact || !layout || readsWhole(layout, panel)) return camera.fit();
    camera.fitNextLayout();
    setCompact(true);
  }

  return (
    <SceneContext value={scene}>
      <div className="graph" aria-busy={isBusy || !camera.hasLooked}>
        <Toolbar
          camera={{ ...camera, fit }}
          isCompact={canCompact ? isCompact : undefined}
          onCompact={setCompact}
          hasGuards={Boolean(layout?.links.length)}
          onOpenAll={() => foldOnly(() => false)}
          onFoldAll={() => foldOnly(() => true)}
          onOpenActive={() => foldOnly((part) => !lights.isRunning(part.id))}
        />
        <div className="graph-panel" ref={panelRef} data-ready={camera.hasLooked}>
          {layout && <Canvas layout={layout} panel={panel} onUserMove={camera.release} onSelect={onSelect} />}
          {camera.missesTaken && <LastTaken index={index} />}
          {isBusy && <p className="graph-notice">Laying out…</p>}
          {!isBusy && error && <p className="graph-notice">This graph could not be laid out: {error}</p>}
        </div>
        {selectedPart && <Inspector part={selectedPart} index={index} />}
      </div>
    </SceneContext>
  );
}
