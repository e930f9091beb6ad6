/** The editor's canvas: the debugger's graph, drawn from what is written. */

import "./board.css";
import { ReactFlowProvider } from "@xyflow/react";
import { type MouseEvent, useMemo, useRef, useState } from "react";
import { keyName, useShortcuts } from "../../app/shortcuts";
import { type Box, isMark, ownerOfMark } from "../../graph/boxes";
import { Canvas } from "../../graph/Canvas";
import type { LastSettings } from "../../graph/layout";
import { type Lights, lightsOf } from "../../graph/lights";
import { indexParts } from "../../graph/parts";
import { type Scene, SceneContext } from "../../graph/scene";
import { ZoomButtons } from "../../graph/Toolbar";
import { useCamera } from "../../graph/useCamera";
import { useFolding } from "../../graph/useFolding";
import { useLayout } from "../../graph/useLayout";
import { useSize } from "../../ui/useSize";
import { COMMANDS, showMenu } from "../commands";
import { isCut } from "../commands/clipboard";
import { type CommandContext, perform } from "../commands/context";
import type { Item } from "../items";
import type { Problems } from "../problems";
import { drawingOf } from "./drawing";

interface Props {
  context: CommandContext;
  opened: Item;
  /** What the outermost box is called, unless it is a state or a behavior. */
  name: string;
  selected: Item[];
  problems: Problems;
  isRunning(item: Item): boolean;
  /** Whether to keep what runs in view. */
  follows: boolean;
}

export const FIT = { group: "Select", keys: ["f"], does: "Show the whole graph" };

const DARK = lightsOf(null);
const PORTS: Record<string, string> = { state: "transitions", any: "any", initial: "initial" };
/** Clicks are handled around the canvas. */
const ignore = () => {};

export function Board(props: Props) {
  return (
    <ReactFlowProvider key={props.opened.key}>
      <Drawing {...props} />
    </ReactFlowProvider>
  );
}

function Drawing({ context, opened, name, selected, problems, isRunning, follows }: Props) {
  const { items } = context.store.now;
  const root = useMemo(() => drawingOf(opened, items), [opened, items]);
  const index = useMemo(() => indexParts(root), [root]);
  const last = selected.at(-1);
  // A transition is no part of the drawing's tree, so its state is what must be unfolded.
  const unfolded = (last?.kind === "transition" ? last.parent : last)?.key ?? null;
  const { folded, toggle, foldOnly } = useFolding(root, index, unfolded, () => false);
  const [lastSettings] = useState<LastSettings>(new Map());
  const { layout, error, isBusy } = useLayout(
    root,
    opened.kind === "node" ? name : root.name,
    index,
    folded,
    { lastSettings },
  );
  const panelRef = useRef<HTMLDivElement>(null);
  const panel = useSize(panelRef);
  const runs = (id: string) => {
    const item = items.byKey(id);
    return item !== undefined && isRunning(item);
  };
  const lights: Lights = { ...DARK, isRunning: runs, status: (id) => (runs(id) ? "running" : undefined) };
  // What is selected by a click stays under the pointer.
  const [clicked, setClicked] = useState<string>();
  const approaches = selected.length === 1 && clicked !== last?.key;
  const camera = useCamera(layout, panel, follows ? lights : DARK, last?.key ?? null, {
    isEdited: true,
    approaches,
  });
  const notePointer = ({ target }: MouseEvent) =>
    setClicked((target as Element).closest<HTMLElement>("[data-item]")?.dataset.item);
  useShortcuts([{ ...FIT, run: camera.fit }]);

  const scene: Scene = {
    lights,
    selected: selected.length === 1 ? (last?.key ?? null) : null,
    select: ignore,
    toggle(id) {
      camera.holdOn(id);
      toggle(id);
    },
    attributes(id) {
      const owner = ownerOfMark(id);
      if (owner) return { "data-item": owner, "data-mark": true };
      const item = items.byKey(id);
      if (!item) return {};
      const own = folded.has(id) ? problems.within(item) : problems.on(item);
      return {
        "data-item": id,
        "data-picked": selected.includes(item),
        "data-cut": isCut(context.store.file, item),
        ...(own[0] && { "data-problem": own[0].tone, title: own.map(({ message }) => message).join("\n") }),
      };
    },
    overlay: (box) => <Port box={box} isOutermost={box.id === root.id} />,
  };

  return (
    <SceneContext value={scene}>
      <div className="graph editor-board" aria-busy={isBusy || (!camera.hasLooked && !error)}>
        <div className="graph-toolbar">
          <Buttons context={context} />
          <div className="graph-buttons editor-view-buttons">
            <ZoomButtons camera={camera} />
            <button type="button" title="Show what is in every box" onClick={() => foldOnly(() => false)}>
              Expand
            </button>
            <button type="button" title="Hide what is in every box" onClick={() => foldOnly(() => true)}>
              Collapse
            </button>
          </div>
        </div>
        <div
          className="graph-panel"
          ref={panelRef}
          onClickCapture={notePointer}
          onContextMenuCapture={notePointer}
          data-ready={camera.hasLooked}
        >
          {layout && <Canvas layout={layout} panel={panel} onUserMove={camera.release} onSelect={ignore} />}
          {isBusy && !layout && <p className="graph-notice">Laying out…</p>}
          {!isBusy && error && <p className="graph-notice">This graph could not be laid out: {error}</p>}
        </div>
      </div>
    </SceneContext>
  );
}

/** What a new transition is dragged from. */
function Port({ box, isOutermost }: { box: Box; isOutermost: boolean }) {
  const slot = PORTS[box.kind];
  if (!slot || isOutermost || (box.part.final && !isMark(box))) return null;
  return <span className="editor-port" data-port={slot} title="Drag to a state to add a transition" />;
}

/** The commands that apply to the selection. */
function Buttons({ context }: { context: CommandContext }) {
  return (
    <div className="graph-buttons editor-commands">
      {COMMANDS.filter((command) => command.button && command.offer(context, 0)).map((command) => (
        <button
          type="button"
          key={command.does}
          title={`${command.does} (${keyName(command.keys[0] ?? "")})`}
          onMouseDown={(event) => event.preventDefault()}
          onClick={() => perform(context, command)}
        >
          {command.button}
        </button>
      ))}
      <button
        type="button"
        title={`All commands (${keyName("Mod+k")})`}
        onClick={({ currentTarget }) => {
          const { left, bottom } = currentTarget.getBoundingClientRect();
          showMenu(context, { x: left, y: bottom });
        }}
      >
        More…
      </button>
    </div>
  );
}
